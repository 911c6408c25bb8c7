"""Decides which intervals between beats to trust, and applies a person's corrections."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...core.errors import UserError, suggest
from .running import running_quantile

# What can be wrong with an interval. The first stands for nothing.
REASONS = ("", "gap in the signal", "distorted pulse", "missed, extra or premature beat", "rejected by hand")
GAP, DISTORTED, IRREGULAR, REJECTED = range(1, 5)
# A little beyond 40 to 180 beats a minute, since single intervals swing about the mean.
SHORTEST_S, LONGEST_S = 0.27, 2.0
_ACTIONS = ("add", "remove", "reject")
_REACH_S = 0.15


def beat_table(time_s: NDArray, faults: NDArray, error_ms: NDArray | None = None) -> pd.DataFrame:
    """The table of beats, given what the signal says against each interval. The rhythm is judged here."""
    intervals = np.diff(time_s, prepend=np.nan)
    faults = faults.copy()
    faults[:1] = GAP
    intervals[faults == GAP] = np.nan
    faults[(faults == 0) & ((intervals < SHORTEST_S) | (intervals > LONGEST_S))] = IRREGULAR
    sound = np.flatnonzero(faults == 0)
    faults[sound[_out_of_rhythm(intervals[sound])]] = IRREGULAR
    columns = {
        "time_s": time_s,
        "interval_ms": 1000 * intervals,
        "interval_ok": faults == 0,
        "reason": np.array(REASONS, object)[faults],
        "timing_error_ms": np.zeros(len(time_s)) if error_ms is None else error_ms,
    }
    return pd.DataFrame(columns, copy=False)


def _out_of_rhythm(intervals: NDArray) -> NDArray:
    ratio = intervals / running_quantile(intervals, 11)
    return (ratio < 0.6) | (ratio > 1.6)


def correct_beats(beats: pd.DataFrame, corrections: pd.DataFrame) -> pd.DataFrame:
    """Apply a person's corrections to the table from `detect_beats`, and judge the rhythm anew.

    Parameters
    ----------
    corrections
        Rows of `action` and `time_s`. `add` puts a beat there, `remove` takes away the beat within
        0.15 s, and `reject` distrusts every interval that overlaps the span from there to `end_s`.
    """
    rows = corrections.reindex(columns=["action", "time_s", "end_s"])
    time_s = beats["time_s"].to_numpy(float)
    error_ms = beats["timing_error_ms"].to_numpy(float)
    faults = pd.Index(REASONS).get_indexer(pd.Index(beats["reason"]))
    faults[faults == IRREGULAR] = 0
    rows["action"] = rows["action"].astype(str).str.strip().str.lower()
    for action, at_s, end_s in rows.itertuples(index=False):
        if action not in _ACTIONS:
            raise UserError(f"'{action}' is not a correction of beats. {suggest(action, _ACTIONS)}")
        if not np.isfinite(at_s) or (action == "reject" and not end_s > at_s):
            raise UserError(
                f"The correction '{action}' at {at_s} s needs a time_s, and 'reject' a later end_s."
            )
    # Removing comes first, so that a beat can be moved whatever the order of the rows.
    for at_s in rows["time_s"][rows["action"] == "remove"]:
        distance = np.abs(time_s - at_s)
        if not (distance <= _REACH_S).any():
            raise UserError(f"There is no beat within {_REACH_S} s of {at_s} s to remove. Check that time.")
        at = distance.argmin()
        if at + 1 < len(faults) and faults[at] in (GAP, REJECTED):
            faults[at + 1] = faults[at]
        time_s, faults, error_ms = (np.delete(column, at) for column in (time_s, faults, error_ms))
    for at_s in rows["time_s"][rows["action"] == "add"]:
        if (np.abs(time_s - at_s) <= _REACH_S).any():
            raise UserError(f"There is already a beat within {_REACH_S} s of {at_s} s. Remove it to move it.")
        at = np.searchsorted(time_s, at_s)
        fault = faults[at] if 0 < at < len(faults) else 0
        faults[: at == 0] = 0
        time_s, faults = np.insert(time_s, at, at_s), np.insert(faults, at, fault)
        error_ms = np.insert(error_ms, at, 0)
    for _, start_s, end_s in rows[rows["action"] == "reject"].itertuples(index=False):
        overlaps = (time_s > start_s) & (np.r_[np.inf, time_s[:-1]] < end_s)
        faults[overlaps & (faults != GAP)] = REJECTED
    return beat_table(time_s, faults, error_ms)
