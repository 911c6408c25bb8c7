"""From session files to one timeline per person."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from ...core.errors import UserError
from ...core.parts import OwnFiles
from ...core.scenes import scene_columns
from ...core.session import Session, read_session

_TIME_COLUMNS = ("time_s", "start_s", "end_s", "onset_s", "offset_s")
_BETWEEN_PARTS_S = 60
_ASSUMED_FRAME_S = 0.04


def load_timeline(paths: Sequence[Path]) -> Session:
    """One person's parts end to end, ready for analysis.

    Only the last attempt at each trial is kept. Scenes are moved by the display's measured latency and
    the pulse by the sensor's, so that all times are those of the light and of the body.
    """
    parts = [read_session(path) for path in paths]
    if len({part.screen for part in parts}) > 1:
        raise UserError(f"{paths[-1].name} was recorded with another screen than {paths[0].name}.")
    end_s, breaks_s = None, []
    for part in parts:
        first_s, last_s = part.extent_s()
        part.tables["scenes"] = _closed_scenes(part, last_s)
        # The clock may have been reset in between, so its readings in two parts cannot be compared.
        shift_s = 0 if end_s is None else end_s + _BETWEEN_PARTS_S - first_s
        for name, table in part.tables.items():
            if by_s := shift_s + part.latency_shifts_s.get(name, 0):
                table[[column for column in _TIME_COLUMNS if column in table]] += by_s
        end_s = last_s + shift_s
        breaks_s.append(end_s + _BETWEEN_PARTS_S / 2)
    names = dict.fromkeys(name for part in parts for name in part.tables)
    tables = parts[0].tables
    if len(parts) > 1:
        tables = {n: pd.concat([p[n] for p in parts if n in p.tables], ignore_index=True) for n in names}
    # The first part that knows a fact gives it: a sensor may have been put on only when the session resumed.
    attrs = {name: value for part in reversed(parts) for name, value in part.attrs.items()}
    attrs |= {"status": parts[-1].attrs.get("status"), "parts": len(parts), "breaks_s": breaks_s[:-1]}
    recorded_id = parts[0].participant or paths[0].stem
    attrs["participant"] = paths.participant if isinstance(paths, OwnFiles) else recorded_id
    return _last_attempts(Session(paths[0], attrs, tables, parts[0].documents))


def declared_rate_hz(session: Session, signal: str) -> float | None:
    """The rate that a device claimed, which may be false. Earlier versions stored it as the rate itself."""
    stored = None if session.attrs.get("origin") == "imported" else session.attrs.get(f"{signal}_rate_hz")
    return session.attrs.get(f"{signal}_declared_rate_hz", stored) or None


def each_part(session: Session, table: str) -> list[pd.DataFrame]:
    """A timeline's samples by session file. After a break, a device may have another rate or polarity."""
    samples = session[table]
    edges = [0, *np.searchsorted(samples["time_s"], session.attrs.get("breaks_s", [])), len(samples)]
    return [samples.iloc[first:stop] for first, stop in pairwise(edges) if stop > first] or [samples]


def _closed_scenes(session: Session, last_s: float) -> pd.DataFrame:
    """The scenes in order of time and ending on an empty one, even if a crash cut them short."""
    scenes = session["scenes"]
    if session.attrs.get("origin") == "imported":
        scenes = _with_running_time(scenes)
    blank = pd.DataFrame(scene_columns([(last_s, [])], ""))
    return (
        pd.concat([scenes.sort_values("time_s", kind="stable"), blank], ignore_index=True)
        if len(scenes)
        else blank
    )


def _with_running_time(scenes: pd.DataFrame) -> pd.DataFrame:
    """An imported video has only an onset. Let it run, in steps, until the next scene."""
    lengths_s = (scenes["time_s"].shift(-1) - scenes["time_s"]).fillna(0)
    running = scenes["media_time_s"].notna() & scenes["frame"].isna()
    steps = np.where(running, np.ceil(lengths_s / _ASSUMED_FRAME_S - 1e-6), 1).clip(1).astype(int)
    scenes = scenes.loc[scenes.index.repeat(steps)]
    since_s = scenes.groupby(level=0).cumcount() * _ASSUMED_FRAME_S
    return scenes.assign(time_s=scenes["time_s"] + since_s, media_time_s=scenes["media_time_s"] + since_s)


def _last_attempts(session: Session) -> Session:
    trials = session.trials
    attempts = trials.groupby("trial", sort=False)["start_s"].transform("size")
    session.trials = (
        trials.assign(attempts=attempts).drop_duplicates("trial", keep="last").reset_index(drop=True)
    )
    repeated_s = session.trials[session.trials["attempts"] > 1].set_index("trial")["start_s"]
    for name, table in session.tables.items():
        if len(repeated_s) and name != "events" and {"trial", "time_s"} <= set(table):
            earlier = table["time_s"] < table["trial"].map(repeated_s)
            if name == "scenes":
                table.loc[earlier, ["trial", "stimulus", "region"]] = ""
            else:
                session.tables[name] = table[~earlier].reset_index(drop=True)
    return session
