"""Chooses the reader for a file, and returns its gaze, pulse or ECG in the project's own units."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

import h5py
import pandas as pd

from ...core.errors import UserError
from ...core.screen import Screen
from ...core.session import is_session_file, read_session
from ...core.signals import HEART_SIGNALS, HeartSignal

if TYPE_CHECKING:
    from ...configs.columns import ColumnMapping

# By signal. A heart signal's values are in a column of its name.
SignalTables = dict[str, pd.DataFrame]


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
        columns follow where known, and a plain table's `participant`, `video` and `viewing`. An export's
        several recordings are told apart by `participant`.
    """
    samples, screen = _read_samples(Path(path), screen, columns, ("gaze",))
    return samples["gaze"], screen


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
    mapping = load_mapping(columns)
    signals = (signal,) if signal else HEART_SIGNALS
    if mapping and not signal:
        named = [one for one in signals if one in mapping.heart_columns or mapping.stream(one)]
        signals = tuple(named) or signals
    tables, _ = _read_samples(Path(path), None, mapping, signals)
    # A sensor that was never attached leaves an empty column, which must not hide the other one.
    measured = [table for name, table in tables.items() if table[name].notna().any()]
    return (measured or list(tables.values()))[0]


def read_ppg(path: str | Path, columns: "ColumnMapping | str | Path | None" = None) -> pd.DataFrame:
    """`time_s` and `ppg`, as `read_heart` gives them."""
    return read_heart(path, columns, "ppg")


def _read_samples(
    path: Path, screen: Screen | None, columns: "ColumnMapping | str | Path | None", signals: tuple[str, ...]
) -> tuple[SignalTables, Screen | None]:
    """Those of the signals that the file holds, in the order asked for. It must hold at least one."""
    if is_own_session(path):
        samples, screen = _read_session_file(path, screen, signals)
    else:
        samples, screen = _read_other(path, screen, load_mapping(columns), signals)
    held = [signal for signal in signals if len(samples.get(signal, ()))]
    if not held:
        raise UserError(f"{path} holds no {' or '.join(signals)} samples.")
    return {signal: samples[signal] for signal in held}, screen


def is_own_session(path: Path) -> bool:
    """Other programs' files end in .h5 too. A damaged one is left to the session's reader to report."""
    if not is_session_file(path):
        return False
    try:
        with h5py.File(path, "r") as file:
            return "format_version" in file.attrs
    except OSError:
        return True


def load_mapping(columns: "ColumnMapping | str | Path | None") -> "ColumnMapping | None":
    if not isinstance(columns, str | Path):
        return columns
    from ...configs.columns import ColumnMapping
    from ...configs.model import load_toml

    return load_toml(columns, ColumnMapping)


def _read_session_file(
    path: Path, screen: Screen | None, signals: tuple[str, ...]
) -> tuple[SignalTables, Screen | None]:
    session = read_session(path, signals)
    samples = {"gaze": session["gaze"]}
    for signal in HEART_SIGNALS:
        samples[signal] = pd.DataFrame(
            {"time_s": session[signal]["time_s"], signal: session[signal]["value"]}
        )
    return samples, session.screen or screen


def _read_other(
    path: Path, screen: Screen | None, mapping: "ColumnMapping | None", signals: tuple[str, ...]
) -> tuple[SignalTables, Screen | None]:
    from .export import screen_of
    from .file import ExportFile
    from .plain import plain_samples
    from .recordings import find_reader, labels_of, samples_of, warn_of_notes

    file = ExportFile(path, mapping, signals)
    if (reader := find_reader(file)) is None:
        return plain_samples(file), screen
    names, recordings, screens = [], [], set()
    for export in reader.read(file):
        warn_of_notes(export)
        own_screen = screen_of(export, screen)
        screens.add(own_screen)
        recordings.append(samples_of(export, own_screen, signals))
        names.append((export.participant, export.recording))
    if len(screens) > 1:
        raise UserError(f"The recordings in {path} have different screens. Import the file into a study.")
    samples = recordings[0] if len(recordings) == 1 else _stacked(labels_of(names), recordings)
    return samples, next(iter(screens), screen)


def _stacked(labels: list[str], recordings: list[SignalTables]) -> SignalTables:
    """Told apart by `participant`, as in a plain table."""
    tables = defaultdict(list)
    for label, samples in zip(labels, recordings, strict=True):
        for signal, table in samples.items():
            tables[signal].append(table.assign(participant=label))
    return {signal: pd.concat(own, ignore_index=True) for signal, own in tables.items()}
