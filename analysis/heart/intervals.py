"""Decides which intervals between beats to trust, and applies a person's corrections."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...core.errors import UserError, suggest
from .filters import running_median

# What can be wrong with an interval. The first stands for nothing.
REASONS = (
    "",
    "gap in the signal",
    "distorted pulse",
    "missed, extra or premature beat",
    "rejected by hand",
    "beat of another shape",
)
GAP, DISTORTED, IRREGULAR, REJECTED, ODD_SHAPE = range(1, len(REASONS))
# A little beyond 40 to 180 beats a minute, since single intervals swing about the mean.
SHORTEST_S, LONGEST_S = 0.27, 2.0
# An interval is out of rhythm when it strays from the usual by both this share and this many local spreads.
_STRAY_SHARE, _STRAY_SPREADS = 0.2, 5
_ACTIONS = ("add", "remove", "reject")
_REACH_S = 0.15


class Beats(NamedTuple):
    """The table of beats as arrays. Intervals that are not trusted have a fault, an index into REASONS."""

    time_s: NDArray
    interval_ms: NDArray
    faults: NDArray

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> "Beats":
        """Only `time_s`, `interval_ms` and `interval_ok` are needed."""
        faults = pd.Index(REASONS).get_indexer(pd.Index(table.get("reason", [""] * len(table))))
        faults = np.where(table["interval_ok"].to_numpy(bool), 0, np.where(faults > 0, faults, REJECTED))
        return cls(table["time_s"].to_numpy(float), table["interval_ms"].to_numpy(float), faults)

    def table(self) -> pd.DataFrame:
        columns = {
            "time_s": self.time_s,
            "interval_ms": self.interval_ms,
            "interval_ok": self.faults == 0,
            "reason": np.array(REASONS, object)[self.faults],
        }
        return pd.DataFrame(columns, copy=False)


def judge_rhythm(time_s: NDArray, faults: NDArray) -> Beats:
    """Add the faults of rhythm to those that the signal has against each interval."""
    faults, intervals = faults.copy(), np.empty(len(time_s))
    faults[:1] = GAP
    intervals[1:] = time_s[1:] - time_s[:-1]
    intervals[faults == GAP] = np.nan
    faults[(faults == 0) & ((intervals < SHORTEST_S) | (intervals > LONGEST_S))] = IRREGULAR
    sound = (faults == 0).nonzero()[0]
    faults[sound[_out_of_rhythm(intervals[sound])]] = IRREGULAR
    return Beats(time_s, 1000 * intervals, faults)


def _out_of_rhythm(intervals: NDArray) -> NDArray:
    """Intervals that stray further than this heart's own swings explain.

    The limit follows the local spread, as in Lipponen and Tarvainen (2019), so a deep sinus
    arrhythmia passes while a premature beat in a steady rhythm does not.
    """
    usual = running_median(intervals, 11)
    strays = np.abs(intervals - usual)
    limit = np.maximum(_STRAY_SPREADS * running_median(strays, 61), _STRAY_SHARE * usual)
    return (strays > limit) | (intervals < 0.55 * usual) | (intervals > 1.7 * usual)


def correct_beats(beats: pd.DataFrame, corrections: pd.DataFrame) -> pd.DataFrame:
    """Apply a person's corrections to the table from `detect_beats`, and judge the rhythm anew.

    Parameters
    ----------
    corrections
        Rows of `action` and `time_s`. `add` puts a beat there, `remove` takes away the beat within
        0.15 s, and `reject` distrusts every interval that overlaps the span from there to `end_s`.
    """
    rows = corrections.reindex(columns=["action", "time_s", "end_s"]).astype(
        {"time_s": float, "end_s": float}
    )
    time_s, _, faults = Beats.from_table(beats)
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
        time_s, faults = np.delete(time_s, at), np.delete(faults, at)
    for at_s in rows["time_s"][rows["action"] == "add"]:
        if (np.abs(time_s - at_s) <= _REACH_S).any():
            raise UserError(f"There is already a beat within {_REACH_S} s of {at_s} s. Remove it to move it.")
        at = np.searchsorted(time_s, at_s)
        fault = faults[at] if 0 < at < len(faults) else 0
        if at == 0:
            faults[:1] = 0  # The old first beat now ends an interval.
        time_s, faults = np.insert(time_s, at, at_s), np.insert(faults, at, fault)
    for _, start_s, end_s in rows[rows["action"] == "reject"].itertuples(index=False):
        overlaps = (time_s > start_s) & (np.r_[np.inf, time_s[:-1]] < end_s)
        faults[overlaps & (faults != GAP)] = REJECTED
    return judge_rhythm(time_s, faults).table()
