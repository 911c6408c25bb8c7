"""What departed from the plan in a session: the operator's doings, and devices that fell silent."""

import json
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...core.session import Session
from ...core.signals import device_name

# Shorter ones count in the quality figures, but would crowd a list.
SHORTEST_LISTED_GAP_S = 1.0
_CHECKS = {"opening": "validation", "closing": "closing validation"}


class Incident(NamedTuple):
    time_s: float
    incident: str
    trial: str = ""
    text: str = ""
    duration_s: float = np.nan


def find_incidents(session: Session) -> pd.DataFrame:
    """`time_s, incident, trial, text, duration_s`, in order of time."""
    finders = (_notes, _pauses, _attempts, _calibrations, _breaks, _gaps)
    table = pd.DataFrame(
        [row for find in finders for row in find(session)], columns=pd.Index(Incident._fields)
    ).astype({"time_s": float, "duration_s": float})
    return table.sort_values("time_s", kind="stable", ignore_index=True)


def _events(session: Session, event: str, *details: str) -> Iterator[tuple]:
    """The time, the trial and the named details of each. A table for each kind would take far longer."""
    events = session["events"]
    for at in np.flatnonzero(events["event"].to_numpy() == event):
        known = json.loads(str(events["details"].iat[at]))
        yield (
            events["time_s"].iat[at],
            events["trial"].iat[at],
            *(known.get(name, np.nan) for name in details),
        )


def _notes(session: Session) -> Iterator[Incident]:
    for time_s, trial, text in _events(session, "note", "text"):
        yield Incident(time_s, "note", trial, text)


def _pauses(session: Session) -> Iterator[Incident]:
    pauses = list(_events(session, "paused", "reason"))
    if not pauses:
        # Earlier versions logged only the request.
        yield from _requests(session, "pause", "pause")
        return
    # A pause that a crash cut short has no end, and must not take that of a later one.
    marks = session["events"][session["events"]["event"].isin(["paused", "pause_ended", "resumed"])]
    ends_s = marks["time_s"].where(marks["event"] == "pause_ended").shift(-1)[marks["event"] == "paused"]
    for (time_s, trial, reason), end_s in zip(pauses, ends_s, strict=True):
        yield Incident(time_s, "pause", trial, "for a note" if reason == "note" else "", end_s - time_s)


def _requests(session: Session, asked: str, incident: str) -> Iterator[Incident]:
    """A request waits for the trial's end, and `continue` before then takes it back."""
    commands = list(_events(session, "operator", "command"))
    for at, (time_s, trial, command) in enumerate(commands):
        taken_back = trial and any(later[1:] == (trial, "continue") for later in commands[at + 1 :])
        if command == asked and not taken_back:
            yield Incident(time_s, incident, trial, "asked for")


def _attempts(session: Session) -> Iterator[Incident]:
    begun = set()
    for time_s, trial in _events(session, "trial_start"):
        if trial in begun:
            yield Incident(time_s, "repeat", trial, "only the last attempt is analysed")
        begun.add(trial)
    for time_s, trial, outcome in _events(session, "trial_end", "outcome"):
        if outcome == "skipped":
            yield Incident(time_s, "skip", trial)


def _calibrations(session: Session) -> Iterator[Incident]:
    yield from _requests(session, "recalibrate", "recalibration")
    for time_s, trial, purpose, error_deg, overridden in _events(
        session, "validation", "purpose", "accuracy_deg", "overridden"
    ):
        if overridden is True:
            error = "no gaze" if pd.isna(error_deg) else f"an error of {error_deg:.2f}°"
            text = f"a failed {_CHECKS.get(purpose, 'drift check')} was let pass, with {error}"
            yield Incident(time_s, "override", trial, text)


def _breaks(session: Session) -> Iterator[Incident]:
    for time_s, trial, reason in _events(session, "ended_early", "reason"):
        yield Incident(time_s, "early end", trial, "by the operator" if reason == "operator" else reason)
    for time_s, trial in _events(session, "resumed"):
        yield Incident(time_s, "resume", trial)


def _gaps(session: Session) -> Iterator[Incident]:
    gaps = session["gaps"].reindex(columns=["stream", "start_s", "end_s"])
    trials = session.trials
    for stream, start_s, end_s in gaps.itertuples(index=False):
        if end_s - start_s >= SHORTEST_LISTED_GAP_S:
            during = trials["trial"][(trials["start_s"] < end_s) & (trials["end_s"] > start_s)]
            text = f"nothing from {device_name(stream)}"
            yield Incident(start_s, "gap", next(iter(during), ""), text, end_s - start_s)
