"""Heart rate and RMSSD over several spans of time together, such as a reader's visits to one page."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...configs.pulse import PulseSettings
from ..heart.intervals import Beats
from ..heart.variability import MIN_DIFFERENCES, hrv_spans


class Pooled(NamedTuple):
    duration_s: float
    heart_rate_bpm: float
    rmssd_ms: float
    # Why too little of the time has trusted beats, if that is so.
    fault: str


def pooled_hrv(beats: pd.DataFrame, groups: Sequence[NDArray], settings: PulseSettings) -> list[Pooled]:
    """For each group of spans, which are rows of (onset_s, offset_s).

    For a single span the figures are those of `hrv_spans`. No interval reaches from one span to another.
    """
    spans_s = np.concatenate([np.empty((0, 2)), *groups])
    owner = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    each = hrv_spans(beats, spans_s[:, 0], spans_s[:, 1], settings)
    durations_s = spans_s[:, 1] - spans_s[:, 0]
    lost_s = durations_s * (1 - each["usable_share"].to_numpy())
    reasons = each["reason"].to_numpy()

    heart = Beats.from_table(beats)
    first, stop = heart.time_s.searchsorted(spans_s.T)
    intervals_ms = np.where(heart.faults == 0, heart.interval_ms, np.nan)
    squares_ms2 = np.diff(intervals_ms, prepend=np.nan) ** 2

    def sums(values: NDArray, skipped: int) -> NDArray:
        running = np.r_[0, np.nancumsum(values)]
        return np.bincount(owner, running[stop] - running[np.minimum(first + skipped, stop)], len(groups))

    # A span's first beat ends an interval that began outside it, and its second a difference with that.
    intervals = sums(np.isfinite(intervals_ms), 1)
    length_ms = sums(intervals_ms, 1)
    differences = sums(np.isfinite(squares_ms2), 2)
    summed_ms2 = sums(squares_ms2, 2)
    pooled = []
    for at in range(len(groups)):
        own = owner == at
        duration_s = durations_s[own].sum()
        fault = ""
        if lost_s[own].sum() > (1 - settings.min_usable_share) * duration_s:
            worst_span = np.argmax(np.where(own & (reasons != ""), lost_s, -1))
            fault = reasons[worst_span]
        rate_bpm = 60_000 * intervals[at] / length_ms[at] if intervals[at] else math.nan
        has_enough = differences[at] >= MIN_DIFFERENCES
        rmssd_ms = math.sqrt(summed_ms2[at] / differences[at]) if has_enough else math.nan
        pooled.append(Pooled(duration_s, rate_bpm, rmssd_ms, fault))
    return pooled
