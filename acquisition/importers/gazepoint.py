"""Reads the `all_gaze` export of Gazepoint Analysis, with the project that it lies in."""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...configs.columns import ColumnMapping
from ...core.errors import UserError
from ...core.tables import read_table
from ...core.tables.headers import name_key
from .export import Export, NoRecording, Showing
from .file import ExportFile
from .gazepoint_project import Project, project_of, stated_resolution, user_variables
from .table import column_at

# The best point of gaze is the raw one. FPOG is smoothed within Gazepoint's own fixations.
_GAZE = ColumnMapping.model_construct(x="BPOGX", y="BPOGY", valid="BPOGV", units="share", origin="top-left")
_PUPILS = {"left_pupil": "LPMM", "right_pupil": "RPMM"}
_MEDIA = ["MEDIA_ID", "MEDIA_NAME"]
# Between media whose distance in time is not known. No fixation is bridged across it.
_UNKNOWN_GAP_S = 0.25


def is_gazepoint(file: ExportFile) -> bool:
    has_own_clock = file.mapping is not None and file.mapping.time is not None
    keys = set(map(name_key, file.header))
    return not has_own_clock and {"bpogx", "bpogy"} <= keys and _column(file, r"time\d*") is not None


def _column(file: ExportFile, pattern: str) -> str | None:
    """The names of the clocks go on with the date, or the rate."""
    return next((name for name in file.header if re.fullmatch(pattern, name_key(name))), None)


def read_gazepoint(file: ExportFile) -> Iterator[Export]:
    mapping = file.mapping.over(_GAZE) if file.mapping else _GAZE
    given = mapping.gaze_columns | mapping.heart_columns
    parts = {part: column_at(file, one) if isinstance(one, int) else one for part, one in given.items()}
    time = _column(file, r"time\d*") or "TIME"
    # Ticks are of use only with their rate, as in TIMETICK(f=10000000).
    ticks = _column(file, r"timetickf[1-9]\d*")
    extras = ["CNT", "BPOGV", *_PUPILS.values(), *(f"{name}V" for name in _PUPILS.values())]
    if ticks:
        extras.append(ticks)
    numbers = list(dict.fromkeys([time, *parts.values(), *extras]))
    text = [*_MEDIA, "USER"]
    table = read_table(file.path, numbers, text, [*extras, *text], others=False, cut_short=True)
    table = table.dropna(subset=time).reset_index(drop=True)
    if len(table) < 2:
        raise UserError(f"{file.path} holds too few samples. Export the recording again.")
    if "CNT" in table and table["CNT"].diff().median() > 3:
        raise NoRecording(f"{file.path} holds Gazepoint's fixations, not samples. Use its all_gaze file.")

    table = _on_one_clock(table, time, ticks)
    time_s = table["time_s"].to_numpy()
    export = Export(file.path, "Gazepoint", mapping, gaze=_gaze(table, parts, mapping))
    for signal in mapping.heart_columns:
        export.heart[signal] = pd.DataFrame({"time_s": time_s, signal: table[parts[signal]]})
    if "USER" in table:
        marked = table[(table["USER"] != table["USER"].shift()) & ~table["USER"].isin(["", "0"])]
        export.messages = list(zip(marked["time_s"], marked["USER"], strict=True))
    if named := re.fullmatch(r"(.+)_all_gaze(\.\w+)+", file.path.name, re.IGNORECASE):
        export.recording = named[1]
    if "MEDIA_NAME" in table:
        project = project_of(file.path, set(table["MEDIA_NAME"].unique()))
        export.showings = _showings(table, project)
        export.media_folder = project.media_folder
        export.resolution = stated_resolution(project)
        export.variables = user_variables(project, export.recording or "")
    yield export


def _on_one_clock(table: pd.DataFrame, time: str, ticks: str | None) -> pd.DataFrame:
    """With `time_s`, and a number for each `showing`. TIME may start again with each; the ticks run on."""
    own_s = table[time].to_numpy()
    is_first = np.diff(own_s, prepend=np.inf) < 0
    has_restarts = is_first[1:].any()
    for name in table.columns.intersection(_MEDIA):
        is_first |= (table[name] != table[name].shift()).to_numpy()
    showing = np.cumsum(is_first) - 1
    if not has_restarts:
        return table.assign(time_s=own_s, showing=showing)

    firsts = np.flatnonzero(is_first)
    lasts = np.r_[firsts[1:], len(table)] - 1
    lengths_s = own_s[lasts] - own_s[firsts]
    starts_s = None
    if ticks:
        ticks_per_s = int(re.sub(r"\D", "", ticks))
        starts_s = _starts_by_ticks(table[ticks].to_numpy()[firsts] / ticks_per_s, lengths_s)
    if starts_s is None:
        starts_s = np.r_[0, np.cumsum(lengths_s + _UNKNOWN_GAP_S)[:-1]]
    shifts_s = starts_s - own_s[firsts]
    earliest_s = own_s[firsts[starts_s.argmin()]]  # The first showing keeps its own times.
    table = table.assign(time_s=own_s + shifts_s[showing] + earliest_s, showing=showing)
    # Media that were shown in a random order may be exported in that of the list.
    return table.sort_values("time_s", kind="stable", ignore_index=True)


def _starts_by_ticks(ticks_s: NDArray, lengths_s: NDArray) -> NDArray | None:
    """None if media would overlap, as when a spreadsheet has rounded the ticks."""
    order = np.argsort(ticks_s)
    is_in_turn = np.diff(ticks_s[order]) >= lengths_s[order][:-1]
    return ticks_s - ticks_s.min() if is_in_turn.all() else None


def _gaze(table: pd.DataFrame, parts: dict[str, str], mapping: ColumnMapping) -> pd.DataFrame | None:
    if not mapping.gaze_columns:
        return None
    gaze = {"time_s": table["time_s"]}
    for part, name in _PUPILS.items():
        if name in table:
            gaze[part] = table[name].where(table[f"{name}V"] == 1) if f"{name}V" in table else table[name]
    for part in mapping.gaze_columns:
        if parts[part] in table:
            gaze[part] = table[parts[part]] == 1 if part.endswith("valid") else table[parts[part]]
    return pd.DataFrame(gaze)


def _showings(table: pd.DataFrame, project: Project) -> list[Showing]:
    time_s = table["time_s"].to_numpy()
    step_s = float(np.median(np.diff(time_s)))
    edges = [*np.flatnonzero(np.diff(table["showing"], prepend=-1)), len(table)]
    showings = []
    for first, stop in pairwise(edges):
        row = table.iloc[first]
        if not (name := row["MEDIA_NAME"]):
            continue
        namesakes = [one for one in project.media if one.get("Name") == name]
        medium = max(namesakes, key=lambda one: one.get("Id") == row.get("MEDIA_ID"), default={})
        showings.append(
            Showing(
                name if len(namesakes) < 2 else f"{name} {medium.get('Id')}",
                time_s[first],
                time_s[stop - 1] + step_s,
                file=medium.get("Path") or None,
                placement="actual" if medium.get("Scale") == "0" else "fit",
            )
        )
    return showings
