"""Reads a plain table: one whose columns have adgaze's own names and units."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...configs.columns import ColumnMapping
from ...core.errors import UserError, naming
from ...core.names import require_one_spelling
from ...core.positions import is_position
from ...core.recordings import RECORDING_COLUMNS, recording_columns
from ...core.tables import read_table
from ...core.tables.headers import name_key
from .export import Export, NoRecording
from .file import ExportFile

# An ECG's column may also name its lead and its unit, as in "ECG II (mV)".
_ECG_NAME = re.compile(r"(raw)?(ecg|ekg)(raw|signal|lead)?(i{1,3}|\d)?([muμ]?v)?")


def plain_samples(file: ExportFile) -> dict[str, pd.DataFrame]:
    """By signal, each with any of `participant`, `video` and `viewing`."""
    path, header, signals = file.path, file.header, file.signals
    ecg = _ecg_column(file) if "ecg" in signals else "ecg"
    needs = {"gaze": ["time_s", "x_px", "y_px"], "ppg": ["time_s", "ppg"], "ecg": ["time_s", ecg]}
    keys = {name_key(name) for name in header}
    held = [signal for signal in signals if all(name_key(name) in keys for name in needs[signal])]
    if not held:
        raise NoRecording(
            f"{path} lacks the columns {' or '.join(', '.join(needs[signal]) for signal in signals)}, and is "
            f"no export that adgaze knows. Its columns are: {', '.join(filter(None, header[:40]))[:600]}. "
            "Rename them, or describe them in a column mapping.",
            arguments=["columns"],
        )
    numbers = [*(name for signal in held for name in needs[signal]), "viewing"]
    table = read_table(
        path,
        numbers,
        text=("participant", "video"),
        optional=RECORDING_COLUMNS,
        others=False,
        row_numbers=True,
    )
    if table["time_s"].hasnans:
        raise UserError(
            f"{path}, row {table['time_s'].isna().idxmax()}: time_s is empty. Mend or remove the row."
        )
    table.index = pd.RangeIndex(len(table))
    if "gaze" in held:
        lost = ~is_position(table["x_px"].to_numpy(), table["y_px"].to_numpy())
        for axis in ("x_px", "y_px"):
            table[axis] = np.where(lost, np.nan, table[axis])
    groups = recording_columns(table)
    samples = {}
    for signal in held:
        columns = {"ecg" if name == ecg else name: table[name] for name in needs[signal] + groups}
        samples[signal] = pd.DataFrame(columns, copy=False)
    return samples


def _ecg_column(file: ExportFile) -> str:
    names = [name for name in file.header if _ECG_NAME.fullmatch(name_key(name))]
    if len(names) > 1 and "ecg" not in map(name_key, names):
        raise UserError(f"{file.path} has several ECG columns ({', '.join(names)}). Name the one to use ecg.")
    return names[0] if len(names) == 1 else "ecg"


def read_plain(file: ExportFile) -> Iterator[Export]:
    """One recording for each participant."""
    samples = plain_samples(file)
    table = next(iter(samples.values()))
    rows_of: dict = {None: slice(None)}
    if "participant" in table:
        rows_of = table.groupby("participant", sort=False).indices
        with naming(file.path):
            require_one_spelling(rows_of, "participant")
    for participant, rows in rows_of.items():
        own = {signal: one.iloc[rows].drop(columns=recording_columns(one)) for signal, one in samples.items()}
        gaze = own.pop("gaze").rename(columns={"x_px": "x", "y_px": "y"}) if "gaze" in own else None
        mapping = ColumnMapping(units="px", origin="top-left")
        yield Export(file.path, "table", mapping, gaze, own, participant=participant or None)
