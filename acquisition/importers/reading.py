"""Chooses the reader for a file, and returns its gaze, pulse or ECG in the project's own units."""

import re
import warnings
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...core.errors import UserError
from ...core.positions import is_position
from ...core.recordings import RECORDING_COLUMNS, recording_columns
from ...core.screen import Screen
from ...core.session import is_session_file, read_session
from ...core.signals import HEART_SIGNALS, HeartSignal
from ...core.tables import read_table
from ...core.tables.cells import name_key

if TYPE_CHECKING:
    from ...configs.columns import ColumnMapping

# An ECG's column may also name its lead and its unit, as in "ECG II (mV)".
_ECG_NAME = re.compile(r"(raw)?(ecg|ekg)(raw|signal|lead)?(i{1,3}|\d)?([muμ]?v)?")


@dataclass
class ImportedRecording:
    program: str
    # By signal. A heart signal's values are in a column of its name.
    samples: dict[str, pd.DataFrame]
    screen: Screen | None
    messages: list[tuple[float, str]] = field(default_factory=list)


def read_gaze(
    path: str | Path, screen: Screen | None = None, columns: "ColumnMapping | str | Path | None" = None
) -> tuple[pd.DataFrame, Screen | None]:
    """Gaze from a session file, a plain table, or a tracker's export.

    Parameters
    ----------
    screen
        For a file that lacks its geometry. What the file itself states comes first.
    columns
        A column mapping, or its TOML file, for a table of any other layout.

    Returns
    -------
    gaze, screen
        `time_s` on the file's clock, and `x_px, y_px` from the top left, NaN where lost. Each eye's
        columns follow where known, and a plain table's `participant`, `video` and `viewing`.
    """
    recording = read_recording(Path(path), screen, columns, ("gaze",))
    return recording.samples["gaze"], recording.screen


def read_heart(
    path: str | Path, columns: "ColumnMapping | str | Path | None" = None, signal: HeartSignal | None = None
) -> pd.DataFrame:
    """An ECG or a pulse wave from a session file, a plain table, an XDF file or a mapped table.

    Parameters
    ----------
    columns
        As for `read_gaze`.
    signal
        "ecg" or "ppg". By default the one that `columns` names, or else the ECG if the file has both.

    Returns
    -------
    DataFrame
        `time_s`, one column named `ecg` or `ppg`, and a plain table's `participant`, `video` and `viewing`.
    """
    if signal is not None and signal not in HEART_SIGNALS:
        raise UserError(f"There is no heart signal '{signal}'. Choose ecg or ppg.")
    mapping = _load_mapping(columns)
    signals = (signal,) if signal else HEART_SIGNALS
    if mapping and not signal:
        named = [one for one in signals if one in mapping.heart_columns or mapping.stream(one)]
        signals = tuple(named) or signals
    tables = read_recording(Path(path), None, mapping, signals).samples
    # A sensor that was never attached leaves an empty column, which must not hide the other one.
    measured = [table for name, table in tables.items() if table[name].notna().any()]
    return (measured or list(tables.values()))[0]


def read_ppg(path: str | Path, columns: "ColumnMapping | str | Path | None" = None) -> pd.DataFrame:
    """`time_s` and `ppg`, as `read_heart` gives them."""
    return read_heart(path, columns, "ppg")


def read_recording(
    path: Path, screen: Screen | None, columns: "ColumnMapping | str | Path | None", signals: tuple[str, ...]
) -> ImportedRecording:
    """Those of the signals that the file holds, in the order asked for. It must hold at least one."""
    if is_session_file(path):
        recording = _read_session_file(path, screen, signals)
    else:
        recording = _read_other(path, screen, _load_mapping(columns), signals)
    held = [signal for signal in signals if len(recording.samples.get(signal, ()))]
    if not held:
        raise UserError(f"{path} holds no {' or '.join(signals)} samples.")
    recording.samples = {signal: recording.samples[signal] for signal in held}
    return recording


def _load_mapping(columns: "ColumnMapping | str | Path | None") -> "ColumnMapping | None":
    if not isinstance(columns, str | Path):
        return columns
    from ...configs.columns import ColumnMapping
    from ...configs.model import load_toml

    return load_toml(columns, ColumnMapping)


def _read_session_file(path: Path, screen: Screen | None, signals: tuple[str, ...]) -> ImportedRecording:
    session = read_session(path, signals)
    samples = {"gaze": session["gaze"]}
    for signal in HEART_SIGNALS:
        samples[signal] = pd.DataFrame(
            {"time_s": session[signal]["time_s"], signal: session[signal]["value"]}
        )
    return ImportedRecording("adgaze", samples, session.screen or screen)


def _read_other(
    path: Path, screen: Screen | None, mapping: "ColumnMapping | None", signals: tuple[str, ...]
) -> ImportedRecording:
    from .export import in_pixels, screen_of
    from .file import ExportFile
    from .readers import reader_of

    file = ExportFile(path, mapping, signals)
    reader = reader_of(file)
    if reader is None:
        return _read_plain(path, file.header, screen, signals)
    exports = iter(reader.read(file))
    export = next(exports, None)
    if export is None:
        raise UserError(f"{path} holds no samples.")
    names = [export.recording, *(other.recording for other in islice(exports, 4))]
    if len(names) > 1:
        raise UserError(
            f"{path} holds several recordings ({', '.join(map(str, names))}). Import it into a study."
        )
    for note in export.notes:
        warnings.warn(f"{path}: {note}", stacklevel=2)
    screen = screen_of(export, screen)
    samples = dict(export.heart)
    if export.gaze is not None and "gaze" in signals:
        samples["gaze"] = in_pixels(export, export.gaze, screen)
    return ImportedRecording(export.program, samples, screen, export.messages)


def _ecg_column(path: Path, header: list[str]) -> str:
    names = [name for name in header if _ECG_NAME.fullmatch(name_key(name))]
    if len(names) > 1 and "ecg" not in map(name_key, names):
        raise UserError(f"{path} has several ECG columns ({', '.join(names)}). Name the one to use ecg.")
    return names[0] if len(names) == 1 else "ecg"


def _read_plain(
    path: Path, header: list[str], screen: Screen | None, signals: tuple[str, ...]
) -> ImportedRecording:
    ecg = _ecg_column(path, header) if "ecg" in signals else "ecg"
    needs = {"gaze": ["time_s", "x_px", "y_px"], "ppg": ["time_s", "ppg"], "ecg": ["time_s", ecg]}
    keys = {name_key(name) for name in header}
    held = [signal for signal in signals if all(name_key(name) in keys for name in needs[signal])]
    if not held:
        raise UserError(
            f"{path} lacks the columns {' or '.join(', '.join(needs[signal]) for signal in signals)}, and is "
            f"no export that adgaze knows. Its columns are: {', '.join(filter(None, header[:40]))[:600]}. "
            "Rename them, or describe them in a column mapping.",
            arguments=["columns"],
        )
    numbers = [*(name for signal in held for name in needs[signal]), "viewing"]
    table = read_table(
        path, numbers, RECORDING_COLUMNS[:2], RECORDING_COLUMNS, others=False, row_numbers=True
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
    return ImportedRecording("table", samples, screen)
