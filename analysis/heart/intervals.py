"""Decides which intervals between beats to trust, and applies a person's corrections."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...core.errors import UserError, suggest
from .erratic import erratic
from .rhythm import out_of_step, unsettled_edges

# What can be wrong with an interval. The first stands for nothing.
REASONS = (
    "",
    "gap in the signal",
    "distorted pulse",
    "missed, extra or premature beat",
    "rejected by hand",
    "beat of another shape",
    "intervals too erratic to measure",
    "noisy signal",
    "no pulse found",
    "pulses alternate in shape",
)
NO_FAULT, GAP, DISTORTED, IRREGULAR, REJECTED, ODD_SHAPE, ERRATIC, NOISY, NO_PULSE, ALTERNATING = range(10)
# The faults of the recording, as against those of the rhythm that it shows.
UNREADABLE = (GAP, DISTORTED, NOISY, NO_PULSE)
_ACTIONS = ("add", "remove", "reject")
# A correction this close to a beat is about that beat.
_SAME_BEAT_S = 0.15


class Beats(NamedTuple):
    """The table of beats as arrays. Intervals that are not trusted have a fault, an index into REASONS."""

    time_s: NDArray
    interval_ms: NDArray
    faults: NDArray

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> "Beats":
        """Only `time_s`, `interval_ms` and `interval_ok` are needed."""
        stated = pd.Index(REASONS).get_indexer(pd.Index(table.get("reason", [""] * len(table))))
        # An interval that is distrusted without a known reason was rejected by a person.
        faults = np.where(stated > NO_FAULT, stated, REJECTED)
        faults[table["interval_ok"].to_numpy(bool)] = NO_FAULT
        return cls(table["time_s"].to_numpy(float), table["interval_ms"].to_numpy(float), faults)

    def table(self) -> pd.DataFrame:
        columns = {
            "time_s": self.time_s,
            "interval_ms": self.interval_ms,
            "interval_ok": self.faults == NO_FAULT,
            "reason": np.array(REASONS, object)[self.faults],
        }
        return pd.DataFrame(columns, copy=False)


NO_BEATS = Beats(np.empty(0), np.empty(0), np.empty(0, int))


def with_irregular(time_s: NDArray, faults: NDArray) -> NDArray:
    """The faults of the signal, and IRREGULAR for the intervals of early, extra and missed beats."""
    faults = faults.copy()
    faults[:1] = GAP  # The first beat ends no interval.
    readable = (faults == NO_FAULT).nonzero()[0]
    is_irregular = out_of_step(time_s[readable] - time_s[readable - 1])
    faults[readable[is_irregular]] = IRREGULAR
    return faults


def judge_rhythm(time_s: NDArray, faults: NDArray) -> Beats:
    """Add the faults of the rhythm to those of the signal."""
    faults = with_irregular(time_s, faults)
    intervals_s = np.empty(len(time_s))
    intervals_s[1:] = time_s[1:] - time_s[:-1]
    intervals_s[faults == GAP] = np.nan
    readable = ((faults == NO_FAULT) | (faults == IRREGULAR)).nonzero()[0]
    faults[readable[erratic(intervals_s[readable])]] = ERRATIC
    spoilt = (faults == DISTORTED) | (faults == NOISY)
    if spoilt.any():
        faults[unsettled_edges(intervals_s, faults == NO_FAULT, spoilt)] = IRREGULAR
    return Beats(time_s, 1000 * intervals_s, faults)


def correct_beats(beats: pd.DataFrame, corrections: pd.DataFrame, *, strict: bool = True) -> pd.DataFrame:
    """Apply a person's corrections to a table of beats, and judge the rhythm anew.

    A stretch that was too erratic to measure stays so: the part of it that is left may look calm by chance.

    Parameters
    ----------
    corrections
        Rows of `action` and `time_s`. `add` puts a beat there, `remove` takes away the beat within
        0.15 s, and `reject` distrusts every interval that overlaps the span from there to `end_s`.
    strict
        Whether to refuse adding a beat that is there, or removing one that is not. Corrections that
        were saved against another version's beats may be met already.
    """
    rows = _checked(corrections)
    time_s, _, faults = Beats.from_table(beats)
    faults[faults == IRREGULAR] = NO_FAULT
    # Removing comes first, so that a beat can be moved whatever the order of the rows.
    for at_s in rows["time_s"][rows["action"] == "remove"]:
        distance = np.abs(time_s - at_s)
        if (distance <= _SAME_BEAT_S).any():
            time_s, faults = _without_beat(time_s, faults, int(distance.argmin()))
        elif strict:
            raise UserError(
                f"There is no beat within {_SAME_BEAT_S} s of {at_s} s to remove. Check that time."
            )
    for at_s in rows["time_s"][rows["action"] == "add"]:
        if not (np.abs(time_s - at_s) <= _SAME_BEAT_S).any():
            time_s, faults = _with_beat(time_s, faults, at_s)
        elif strict:
            raise UserError(
                f"There is already a beat within {_SAME_BEAT_S} s of {at_s} s. Remove it to move it."
            )
    # The rhythm is judged from all the beats, so that rejecting some cannot make others trusted.
    judged = judge_rhythm(time_s, np.where(faults == ERRATIC, NO_FAULT, faults))
    judged.faults[faults == ERRATIC] = ERRATIC
    for _, start_s, end_s in rows[rows["action"] == "reject"].itertuples(index=False):
        overlaps = (time_s > start_s) & (np.r_[np.inf, time_s[:-1]] < end_s)
        judged.faults[overlaps & (judged.faults != GAP)] = REJECTED
    return judged.table()


def _checked(corrections: pd.DataFrame) -> pd.DataFrame:
    rows = corrections.reindex(columns=["action", "time_s", "end_s"])
    rows = rows.astype({"time_s": float, "end_s": float})
    rows["action"] = rows["action"].astype(str).str.strip().str.lower()
    for action, at_s, end_s in rows.itertuples(index=False):
        if action not in _ACTIONS:
            raise UserError(f"'{action}' is not a correction of beats. {suggest(action, _ACTIONS)}")
        if not np.isfinite(at_s) or (action == "reject" and not end_s > at_s):
            raise UserError(
                f"The correction '{action}' at {at_s} s needs a time_s, and 'reject' a later end_s."
            )
    return rows


def _without_beat(time_s: NDArray, faults: NDArray, at: int) -> tuple[NDArray, NDArray]:
    """Its two intervals become one, which keeps any fault that removing a beat cannot mend."""
    if at + 1 < len(faults) and faults[at] in (GAP, REJECTED, ERRATIC) and faults[at + 1] != GAP:
        faults[at + 1] = faults[at]
    return np.delete(time_s, at), np.delete(faults, at)


def _with_beat(time_s: NDArray, faults: NDArray, at_s: float) -> tuple[NDArray, NDArray]:
    """Both parts of the interval that it divides keep that interval's fault."""
    at = int(np.searchsorted(time_s, at_s))
    fault = faults[at] if 0 < at < len(faults) else NO_FAULT
    if at == 0:
        faults[:1] = NO_FAULT  # The old first beat now ends an interval.
    return np.insert(time_s, at, at_s), np.insert(faults, at, fault)
