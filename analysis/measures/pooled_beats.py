"""Heart rate and RMSSD over several spans of time together, such as a reader's visits to one page."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...configs.pulse import PulseSettings
from ..heart.intervals import Beats
from ..heart.variability import MIN_DIFFERENCES, hrv_spans


def pooled_hrv(
    beats: pd.DataFrame, spans: pd.DataFrame, by: list[str], settings: PulseSettings
) -> pd.DataFrame:
    """`duration_s, heart_rate_bpm, rmssd_ms, fault` for each group of spans with `onset_s, offset_s`.

    For a single span they are those of `hrv_spans`. No interval or difference reaches from one to another.
    """
    spans = spans[spans["offset_s"] > spans["onset_s"]]
    each = hrv_spans(beats, spans["onset_s"], spans["offset_s"], settings)
    heart = Beats.from_table(beats)
    first, stop = heart.time_s.searchsorted(each["start_s"]), heart.time_s.searchsorted(each["end_s"])
    intervals_ms = np.where(heart.faults == 0, heart.interval_ms, np.nan)
    squares_ms2 = np.diff(intervals_ms, prepend=np.nan) ** 2

    def sums(values: NDArray, skipped: int) -> NDArray:
        running = np.r_[0, np.nancumsum(values)]
        return running[stop] - running[np.minimum(first + skipped, stop)]

    duration_s = (each["end_s"] - each["start_s"]).to_numpy()
    # A span's first beat ends an interval that began outside it, and its second a difference with that.
    parts = spans[by].assign(
        duration_s=duration_s,
        lost_s=duration_s * (1 - each["usable_share"].to_numpy()),
        intervals=sums(np.isfinite(intervals_ms), 1),
        length_ms=sums(intervals_ms, 1),
        differences=sums(np.isfinite(squares_ms2), 2),
        squares_ms2=sums(squares_ms2, 2),
    )
    total = parts.groupby(by).sum()
    worst = parts.assign(reason=each["reason"].to_numpy()).sort_values("lost_s")
    worst_reason = worst[worst["reason"] != ""].groupby(by)["reason"].last().reindex(total.index)
    is_usable = 1 - total["lost_s"] / total["duration_s"] >= settings.min_usable_share
    differences = total["differences"].where(total["differences"] >= MIN_DIFFERENCES)
    return total[["duration_s"]].assign(
        heart_rate_bpm=60_000 * total["intervals"] / total["length_ms"],
        rmssd_ms=np.sqrt(total["squares_ms2"] / differences),
        fault=worst_reason.where(~is_usable, ""),
    )
