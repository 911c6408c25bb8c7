"""Reads the samples of a table by a column mapping, whether a reader's own or the user's."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ...configs.columns import ColumnMapping
from ...core.errors import UserError, suggest
from ...core.tables import no_column
from ...core.tables.headers import MAX_COLUMNS, name_key
from ...core.tables.numbers import pc
from ...core.tables.parts import Cells, read_parts
from ..binocular import PREFIXES
from .export import Export
from .file import ExportFile
from .layouts import ColumnNames
from .sensor_rows import SOURCE_NAMES, rows_by_source, rows_by_timing

# The Tobii SDK writes a point as one cell, "(x, y)" or "(x, y, z)".
_PLACE_IN_POINT = {"x": 0, "y": 1, "distance": 2}
_NUMBER = r"[-+]?(?:\d+\.?\d*(?:e[-+]?\d+)?|nan)"
# What no value reaches. It tells the decimals of 2,514 from thousands.
_LIMITS = {"x": 20_000, "y": 20_000, "distance": 20_000, "pupil": 100}
_LARGEST_PUPIL_MM = 15


def mapping_for(file: ExportFile, known: ColumnMapping) -> ColumnMapping:
    """The user's mapping over a known one, with each column by its name in the file's header."""
    if len(file.header) > MAX_COLUMNS:
        raise UserError(f"{file.path} is over the limit of {MAX_COLUMNS} columns. Remove those not needed.")
    given = file.mapping or ColumnMapping()
    columns = given.gaze_columns | given.heart_columns
    if given.time:
        columns["time"] = given.time
    named: dict[str, object] = {part: _column_name(file, column) for part, column in columns.items()}
    if given.rows:
        named["rows"] = {_column_name(file, column): values for column, values in given.rows.items()}
    return given.model_copy(update=named).over(known)


def column_at(file: ExportFile, number: int) -> str:
    """The name of the column at a position that is counted from 1."""
    if number > len(file.header):
        raise UserError(
            f"{file.path} has {len(file.header)} columns, so the mapping cannot use number {number}."
        )
    return file.header[number - 1]


def _column_name(file: ExportFile, column: int | str) -> str:
    if isinstance(column, int):
        return column_at(file, column)
    written = zip(file.header, file.table.header.names, strict=True)
    names = [name for name, cell in written if name_key(cell) == name_key(column)]
    if not names:
        raise no_column(file.path, file.header, [column])
    if len(names) > 1:
        raise UserError(f"{file.path} has two columns named {column}. Give the position of the one to use.")
    return names[0]


def recordings(
    file: ExportFile,
    mapping: ColumnMapping,
    others: Iterable[str | None] = (),
    by: Iterable[str | None] = (),
    with_messages: bool = False,
) -> Iterator[Cells]:
    """The mapped columns and the others, for each recording that the columns `by` tell apart."""
    keys = [name for name in by if name]
    mapped = [mapping.time, *mapping.gaze_columns.values(), *mapping.heart_columns.values()]
    mapped = [str(name) for name in mapped if name]
    names = [*mapped, *(mapping.rows or ()), *keys, source_column(file), *others]
    positions = {name: file.header.index(name) for name in names if name is not None}
    least_cells = 1 + max(positions[name] for name in mapped) if with_messages else 0
    found: dict[str, set[str]] = {column: set() for column in mapping.rows or ()}
    is_chosen = not found
    for cells in read_parts(file.table, positions, keys, least_cells):
        for column, values in found.items():
            values.update(cells.labels(column)[1])
        if chosen_rows(cells, mapping).any():
            is_chosen = True
            yield cells
    if not is_chosen:
        held = " ".join(f"{column}: {suggest('', sorted(values))}" for column, values in found.items())
        raise UserError(f"{file.path} has no row with the values that the mapping gives as rows. {held}")


def source_column(file: ExportFile) -> str | None:
    return ColumnNames(file.header).find(*SOURCE_NAMES)


def chosen_rows(cells: Cells, mapping: ColumnMapping) -> NDArray:
    chosen = np.ones(len(cells), bool)
    for column, values in (mapping.rows or {}).items():
        wanted = {_plain(value) for value in ([values] if isinstance(values, str) else values)}
        codes, labels = cells.labels(column)
        is_wanted = [any(_plain(one) in wanted for one in (label, *label.split("|"))) for label in labels]
        chosen &= np.array(is_wanted, bool)[codes]
    return chosen


def export_of(
    file: ExportFile,
    program: str,
    mapping: ColumnMapping,
    cells: Cells,
    time_s: NDArray,
    own_rows: Mapping[str, NDArray | None] | None = None,
) -> Export:
    """The gaze and heart signals in a recording's rows. `own_rows` gives each signal's, where known."""
    export = Export(file.path, program, mapping)
    own_rows = own_rows or {}
    usable = ~np.isnan(time_s) & chosen_rows(cells, mapping)

    def samples(columns: dict, own: NDArray | None, measured: Sequence[str]) -> pd.DataFrame:
        """Indexed by their places among the cells."""
        rows = usable if own is None else usable & own
        values = _values(cells.where(rows, list(columns.values())), mapping, columns)
        table = pd.DataFrame({"time_s": time_s[rows]} | values, np.flatnonzero(rows), copy=False)
        if own is not None:
            return table
        signal = table[list(measured)].to_numpy(float)
        if (source := source_column(file)) and source not in (mapping.rows or ()):
            own = rows_by_source(cells.where(rows, [source]), source, signal)
        return table.loc[rows_by_timing(time_s[rows], signal) if own is None else own]

    axes = [part for part in mapping.gaze_columns if part.endswith(("x", "y"))]
    if axes and "gaze" in file.signals:
        export.gaze = samples(mapping.gaze_columns, own_rows.get("gaze"), axes)
        _check_pupils(export, export.gaze)
    for signal, column in mapping.heart_columns.items():
        is_named = file.mapping is not None and signal in file.mapping.heart_columns
        if signal in file.signals and (is_named or cells.filled(str(column)).any()):
            export.heart[signal] = samples({signal: column}, own_rows.get(signal), [signal])
    return export


def _values(cells: Cells, mapping: ColumnMapping, columns: dict[str, str]) -> dict[str, NDArray]:
    in_points = any(f"{eye}x" in columns and columns[f"{eye}x"] == columns.get(f"{eye}y") for eye in PREFIXES)
    values, limits = {}, {}
    for part, column in columns.items():
        kind = part.rpartition("_")[2]
        if kind == "valid":
            codes, flags = cells.labels(column)
            values[part] = is_valid(cells.path, pd.Series(flags, name=column, dtype=object), mapping)[codes]
        elif in_points and kind in _PLACE_IN_POINT:
            values[part] = _coordinate(cells, column, _PLACE_IN_POINT[kind])
        else:
            is_share = kind in ("x", "y") and mapping.units in ("share", "height", "norm")
            limits[column] = 100 if is_share else _LIMITS.get(kind, np.inf)
    numbers = cells.numbers(limits)
    return {part: values[part] if part in values else numbers[column] for part, column in columns.items()}


def _check_pupils(export: Export, gaze: pd.DataFrame) -> None:
    """Some trackers give the pupil in the camera's pixels, and a spreadsheet may turn 2,514 into 2514."""
    columns = [name for name in gaze if str(name).endswith("pupil")]
    sizes = gaze[columns].to_numpy()
    if np.sum(sizes > _LARGEST_PUPIL_MM) > 0.05 * np.sum(sizes > 0):
        export.gaze = gaze.drop(columns=columns)
        export.notes.append(
            f"Pupil sizes reach {np.nanmax(sizes):g}, which is not in mm, so they are left out."
        )


def stated_resolution(head: bytes) -> tuple[int, int] | None:
    """From the preamble that Tobii Studio and psychopy_tobii_controller write."""
    found = re.search(rb"Recording resolution:?\s+([1-9]\d{1,4}) ?x ?([1-9]\d{1,4})", head[:10_000])
    return (int(found[1]), int(found[2])) if found else None


def _plain(flag: object) -> str:
    word = re.sub(r"[.,]0+$", "", str(flag).strip().lower())
    return {"true": "1", "false": "0"}.get(word, word)


def is_valid(path: Path, flags: pd.Series, mapping: ColumnMapping) -> NDArray:
    """Whether each flag is one of the mapping's `valid_values`."""
    if mapping.valid_values is None:
        raise UserError(
            f"{path}: trackers differ on whether 0 or 1 is good in a column such as {flags.name}. "
            "Say which in the column mapping, such as valid_values = [1]."
        )
    good = {_plain(value) for value in mapping.valid_values}
    return flags.isin([flag for flag in flags.unique() if _plain(flag) in good]).to_numpy()


def _coordinate(cells: Cells, column: str, place: int) -> NDArray:
    pattern = rf"(?i)^\s*[(\[](?:{_NUMBER}, ?){{{place}}}(?P<value>{_NUMBER})[,)\]]"
    found = pc.struct_field(pc.extract_regex(cells.columns[column], pattern), "value")
    if (wrong := found.is_null().to_numpy() & cells.filled(column)).any():
        raise UserError(
            f"{cells.place(column, int(wrong.argmax()))} is not a point such as (0.25, 0.5). Mend it, or "
            "empty the cell."
        )
    return pc.cast(found, pa.float64()).to_numpy()
