"""Reads samples from a table, by a known layout or a user's column mapping."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ...configs.columns import ColumnMapping
from ...core.errors import UserError
from ...core.tables import read_table
from ...core.tables.cells import read_bytes
from ...core.tables.numbers import pc
from ..binocular import PREFIXES
from .export import PER_SECOND, Export
from .layouts import TableLayout

# The Tobii SDK writes a point as one cell, "(x, y)" or "(x, y, z)".
_PLACE_IN_POINT = {"x": 0, "y": 1, "distance": 2}
_NUMBER = r"[-+]?(?:\d+\.?\d*(?:e[-+]?\d+)?|nan)"


def read_mapped(path: Path, header: Sequence[str], layout: TableLayout) -> Export:
    mapping = layout.mapping
    if mapping.time is None:
        raise UserError(
            f"{path}: name the column of time stamps, as `time` in a column mapping.", arguments=["columns"]
        )
    parts = {"time": mapping.time} | mapping.gaze_columns | mapping.heart_columns
    parts = {part: _column_name(path, header, column) for part, column in parts.items()}
    in_points = any(parts.get(f"{eye}x", 0) == parts.get(f"{eye}y") for eye in PREFIXES)
    points = [part for part in parts if in_points and part.rpartition("_")[2] in _PLACE_IN_POINT]
    flags = [part for part in parts if part.endswith("valid")]
    notes = [*layout.resolution, *filter(None, (layout.sensor, layout.recording))]
    numbers = [parts[part] for part in parts if part not in (*points, *flags)]
    text = [parts[part] for part in (*points, *flags)] + notes
    table = read_table(
        path, [*numbers, *filter(None, [layout.ticks])], text, others=False, row_numbers=True, cut_short=True
    )

    if layout.recording and len(names := [*filter(None, table[layout.recording].unique())]) > 1:
        raise UserError(
            f"{path} holds several recordings ({', '.join(names[:5])}). Export one file for each."
        )
    resolution = stated_resolution(read_bytes(path, head_only=True))
    if layout.resolution and len(table):
        sizes = re.findall(r"\d+", " ".join(table[list(layout.resolution)].iloc[0]))
        resolution = (int(sizes[0]), int(sizes[1])) if len(sizes) == 2 else None
    table = table.loc[_sample_rows(table, layout, parts, flags)]

    samples = {}
    for part, column in parts.items():
        if part in flags:
            samples[part] = is_valid(path, table[column], mapping)
        elif part in points:
            samples[part] = _coordinate(path, table[column], _PLACE_IN_POINT[part.rpartition("_")[2]])
        else:
            samples[part] = table[column].to_numpy()
    samples["time_s"] = _seconds(path, samples.pop("time"), layout)
    if layout.ticks and (np.diff(samples["time_s"]) < 0).any():
        ticks = table[layout.ticks].to_numpy()
        samples["time_s"] = samples["time_s"][0] + (ticks - ticks[0]) / int(re.sub(r"\D", "", layout.ticks))
    export = Export(path, layout.program, mapping, resolution=resolution)
    for signal in mapping.heart_columns:
        export.heart[signal] = pd.DataFrame({"time_s": samples["time_s"], signal: samples.pop(signal)})
    if mapping.x or mapping.left_x or mapping.right_x:
        export.gaze = pd.DataFrame(samples, copy=False)
    return export


def stated_resolution(head: bytes) -> tuple[int, int] | None:
    """From the preamble that Tobii Studio and psychopy_tobii_controller write."""
    found = re.search(rb"Recording resolution:?\s+([1-9]\d{1,4}) ?x ?([1-9]\d{1,4})", head[:10_000])
    return (int(found[1]), int(found[2])) if found else None


def _column_name(path: Path, header: Sequence[str], column: int | str) -> str:
    if isinstance(column, str):
        return column
    if column > len(header):
        raise UserError(f"{path} has {len(header)} columns, so the mapping cannot use number {column}.")
    return header[column - 1]


def _sample_rows(
    table: pd.DataFrame, layout: TableLayout, parts: dict[str, str], flags: list[str]
) -> pd.Series:
    """Tobii's programs put events and other sensors between the samples. Those are not lost gaze."""
    keep = table[parts["time"]].notna()
    if layout.mapping.heart_columns:
        return keep
    if layout.sensor:
        keep &= table[layout.sensor].isin(
            [name for name in table[layout.sensor].unique() if "Tracker" in name]
        )
    if flags and layout.program.startswith("Tobii"):
        keep &= (table[[parts[flag] for flag in flags]] != "").any(axis=1)
    return keep


def is_valid(path: Path, flags: pd.Series, mapping: ColumnMapping) -> NDArray:
    """Whether each flag is one of the mapping's `valid_values`."""
    if mapping.valid_values is None:
        raise UserError(
            f"{path}: trackers differ on whether 0 or 1 is good in a column such as {flags.name}. "
            "Say which in the column mapping, such as valid_values = [1]."
        )

    def plain(flag: object) -> str:
        word = re.sub(r"[.,]0+$", "", str(flag).lower())
        return {"true": "1", "false": "0"}.get(word, word)

    good = {plain(value) for value in mapping.valid_values}
    return flags.isin([flag for flag in flags.unique() if plain(flag) in good]).to_numpy()


def _coordinate(path: Path, cells: pd.Series, place: int) -> NDArray:
    pattern = rf"(?i)^[(\[](?:{_NUMBER}, ?){{{place}}}(?P<value>{_NUMBER})[,)\]]"
    found = pc.struct_field(pc.extract_regex(pa.array(cells, pa.string()), pattern), "value")
    wrong = cells[np.asarray(found.is_null()) & (cells != "")]
    if len(wrong):
        raise UserError(
            f"{path}, row {wrong.index[0]}, column {cells.name}: '{wrong.iloc[0][:60]}' is not a point "
            "such as (0.25, 0.5). Mend it, or empty the cell."
        )
    return np.asarray(pc.cast(found, pa.float64()))


def _seconds(path: Path, stamps: NDArray, layout: TableLayout) -> NDArray:
    unit = layout.mapping.time_unit
    if unit is None and layout.program == "Tobii Pro Lab":
        # It writes ms or µs without saying which. Its trackers' steps are at most 34 ms and at least 833 µs.
        unit = "us" if len(stamps) > 1 and np.median(np.diff(stamps)) > 200 else "ms"
    if unit is None:
        raise UserError(
            f"{path} does not say its unit of time. Give time_unit (s, ms, us or ns) in the column mapping."
        )
    return stamps / PER_SECOND[unit]
