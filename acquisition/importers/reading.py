"""Chooses the reader for a file, and returns its gaze or pulse in the project's own units."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...core.errors import UserError
from ...core.recordings import RECORDING_COLUMNS, recording_columns
from ...core.screen import Screen
from ...core.session import is_session_file, read_session
from ...core.table_cells import name_key, read_bytes
from ...core.tables import read_header, read_table

if TYPE_CHECKING:
    from ...configs.columns import ColumnMapping


@dataclass
class Recording:
    program: str
    gaze: pd.DataFrame | None
    ppg: pd.DataFrame | None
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
    assert recording.gaze is not None
    return recording.gaze, recording.screen


def read_ppg(path: str | Path, columns: "ColumnMapping | str | Path | None" = None) -> pd.DataFrame:
    """`time_s` and `ppg` from a session file, a plain table, an XDF file or a mapped table."""
    recording = read_recording(Path(path), None, columns, ("ppg",))
    assert recording.ppg is not None
    return recording.ppg


def read_recording(
    path: Path, screen: Screen | None, columns: "ColumnMapping | str | Path | None", signals: tuple[str, ...]
) -> Recording:
    """Those of the signals, "gaze" and "ppg", that the file holds. It must hold at least one."""
    if is_session_file(path):
        session = read_session(path, signals)
        gaze, ppg = session["gaze"], session["ppg"].rename(columns={"value": "ppg"})
        recording = Recording("adgaze", gaze, ppg[["time_s", "ppg"]], session.screen or screen)
    else:
        recording = _read_other(path, screen, columns, signals)
    for signal in ("gaze", "ppg"):
        if signal not in signals or getattr(recording, signal) is None or getattr(recording, signal).empty:
            setattr(recording, signal, None)
    if recording.gaze is None and recording.ppg is None:
        raise UserError(f"{path} holds no {' or '.join(signals)} samples.")
    return recording


def _read_other(
    path: Path, screen: Screen | None, columns: "ColumnMapping | str | Path | None", signals: tuple[str, ...]
) -> Recording:
    from ...configs.columns import ColumnMapping
    from ...configs.model import load_toml
    from . import blocks
    from .export import in_pixels, screen_of
    from .layouts import LANDMARKS, Layout, recognise
    from .table import read_mapped

    mapping = load_toml(columns, ColumnMapping) if isinstance(columns, str | Path) else columns
    head = read_bytes(path, head_only=True)
    if head.startswith(b"XDF:"):
        from .xdf import read_xdf

        export = read_xdf(path, mapping or ColumnMapping(), signals)
    elif blocks.is_eyelink(path, head):
        export = blocks.read_eyelink(path, read_bytes(path))
    elif blocks.is_tobii_controller(head):
        export = blocks.read_tobii_controller(path, read_bytes(path))
        export.mapping = mapping.over(export.mapping) if mapping else export.mapping
    else:
        named = [mapping.time, mapping.ppg, *mapping.gaze_columns.values()] if mapping else []
        header = read_header(path, [*LANDMARKS, *(name for name in named if isinstance(name, str))])
        layout = recognise(header)
        if mapping is None and layout is None:
            return _read_plain(path, header, screen, signals)
        layout = layout or Layout("table", ColumnMapping())
        export = read_mapped(
            path, header, layout._replace(mapping=(mapping or ColumnMapping()).over(layout.mapping))
        )
    screen = screen_of(export, screen)
    gaze = in_pixels(export, export.gaze, screen) if export.gaze is not None and "gaze" in signals else None
    return Recording(export.program, gaze, export.ppg, screen, export.messages)


def _read_plain(path: Path, header: list[str], screen: Screen | None, signals: tuple[str, ...]) -> Recording:
    needs = {"gaze": ["time_s", "x_px", "y_px"], "ppg": ["time_s", "ppg"]}
    keys = {name_key(name) for name in header}
    held = [signal for signal in signals if all(name_key(name) in keys for name in needs[signal])]
    if not held:
        raise UserError(
            f"{path} lacks the columns {' or '.join(', '.join(needs[signal]) for signal in signals)}, and is "
            f"no export that adgaze knows. Its columns are: {', '.join(filter(None, header[:40]))[:600]}. "
            "Rename them, or describe them in a column mapping (--columns)."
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
    if "gaze" in held and (lost := ((table["x_px"] == 0) & (table["y_px"] == 0)).to_numpy()).any():
        table.loc[lost, ["x_px", "y_px"]] = np.nan
    groups = recording_columns(table)
    parts = {
        signal: pd.DataFrame({n: table[n] for n in needs[signal] + groups}, copy=False) for signal in held
    }
    return Recording("table", parts.get("gaze"), parts.get("ppg"), screen)
