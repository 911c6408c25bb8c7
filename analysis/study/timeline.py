"""From session files to one timeline per person."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...core.errors import UserError
from ...core.parts import OwnFiles
from ...core.scenes import scene_columns
from ...core.screen import Screen
from ...core.session import Session, read_session
from ...stimuli.shown.edition import edition_key
from ...stimuli.shown.translation import Translation

_TIME_COLUMNS = ("time_s", "start_s", "end_s", "onset_s", "offset_s")
_BETWEEN_PARTS_S = 60
_ASSUMED_FRAME_S = 0.04


class Stretch(NamedTuple):
    """A span of a timeline that was recorded with one screen."""

    screen: Screen
    start_s: float
    end_s: float


def load_timeline(paths: Sequence[Path], translations: Mapping[str, Translation] = {}) -> Session:
    """One person's parts end to end, ready for analysis.

    Only the last attempt at each trial is kept. Scenes are moved by the display's measured latency and
    the pulse by the sensor's, so that all times are those of the light and of the body.
    `translations` put each part in the terms of today's study, and are by edition.
    """
    parts = [read_session(path) for path in paths]
    screens = [part.screen for part in parts]
    if None in screens and any(screens):
        raise UserError(
            f"{paths[screens.index(None)].name} lacks the screen's size. Import it again with that."
        )
    end_s = None
    breaks_s = []
    for part in parts:
        first_s, last_s = part.extent_s()
        if translation := translations.get(edition_key(part.documents)):
            translation.apply(part)
        part.tables["scenes"] = _closed_scenes(part, last_s)
        if part.screen and len(set(screens)) > 1:
            part.tables["scenes"] = _on_own_screen(part["scenes"], part.screen)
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
        tables = {
            name: pd.concat([part[name] for part in parts if name in part.tables], ignore_index=True)
            for name in names
        }
    # The first part that knows a fact gives it: a sensor may have been put on only when the session resumed.
    attrs = {name: value for part in reversed(parts) for name, value in part.attrs.items()}
    attrs |= {"status": parts[-1].attrs.get("status"), "parts": len(parts), "breaks_s": breaks_s[:-1]}
    recorded_id = parts[0].participant or paths[0].stem
    attrs["participant"] = paths.participant if isinstance(paths, OwnFiles) else recorded_id
    attrs["screens"] = screens
    session = _last_attempts(Session(paths[0], attrs, tables, parts[0].documents))
    if len(parts) > 1:
        _ask_about_what_was_seen(session)
    return session


def stretches(session: Session) -> list[Stretch]:
    """One for each part or, if they all had the same screen, one for all. None without a screen."""
    screens = [screen for screen in session.attrs.get("screens", [session.screen]) if screen]
    if len(set(screens)) <= 1:
        return [Stretch(screen, -np.inf, np.inf) for screen in screens[:1]]
    edges_s = pairwise([-np.inf, *session.attrs["breaks_s"], np.inf])
    return [Stretch(screen, *span_s) for screen, span_s in zip(screens, edges_s, strict=True)]


def screen_at(session: Session, time_s: float) -> Screen | None:
    return next((one.screen for one in stretches(session) if time_s < one.end_s), None)


def _on_own_screen(scenes: pd.DataFrame, screen: Screen) -> pd.DataFrame:
    """With all that depends on the screen written into each row."""
    clips = {}
    for start, side, limit_px in (("x", "width", screen.width_px), ("y", "height", screen.height_px)):
        room_px = (limit_px - scenes[f"clip_{start}_px"]).clip(lower=0)
        clips[f"clip_{side}_px"] = np.minimum(scenes[f"clip_{side}_px"], room_px)
    return scenes.assign(px_per_deg=screen.px_per_deg, **clips)


def _ask_about_what_was_seen(session: Session) -> None:
    """A stimulus may have been replaced in the break between it and the questions about it."""
    trials, answers = session.trials, session["answers"]
    seen = trials["about"].map(dict(zip(trials["trial"], trials["stimulus"], strict=True))).fillna("")
    for at in trials.index[(trials["role"] == "questions") & (seen != trials["stimulus"])]:
        asked_about = str(trials.at[at, "stimulus"])
        # An earlier stimulus has the name of its heir, and a mark after it.
        heir = seen[at].partition("@")[0]
        if heir and heir == asked_about.partition("@")[0]:
            own = (answers["trial"] == trials.at[at, "trial"]) & (answers["stimulus"] == asked_about)
            answers.loc[own, "stimulus"] = seen[at]
            trials.at[at, "stimulus"] = seen[at]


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
    if scenes.empty:
        return blank
    return pd.concat([scenes.sort_values("time_s", kind="stable"), blank], ignore_index=True)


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
    trials = trials.assign(attempts=attempts).drop_duplicates("trial", keep="last")
    session.trials = trials.reset_index(drop=True)
    repeated_s = trials[trials["attempts"] > 1].set_index("trial")["start_s"]
    if repeated_s.empty:
        session.attrs["shown_before"] = set()
        return session
    scenes = session["scenes"]
    before = (scenes["time_s"] < scenes["trial"].map(repeated_s)) & (scenes["stimulus"] != "")
    # The trials whose stimuli an earlier attempt had already put on the screen.
    session.attrs["shown_before"] = set(scenes["trial"][before])
    for name, table in session.tables.items():
        if name != "events" and {"trial", "time_s"} <= set(table):
            earlier = table["time_s"] < table["trial"].map(repeated_s)
            if name == "scenes":
                table.loc[earlier, ["trial", "stimulus", "region"]] = ""
            else:
                session.tables[name] = table[~earlier].reset_index(drop=True)
    return session
