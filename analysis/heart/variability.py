"""Heart rate and its variability within spans of time, and their change from rest."""

import math

import numpy as np
import pandas as pd
from numba import njit
from numpy.typing import ArrayLike, NDArray

from ...configs.pulse import PulseSettings
from ...core.errors import UserError
from ...core.signals import HeartSignal
from .beats import find_beats
from .ecg import find_ecg_beats
from .intervals import GAP, NO_FAULT, NO_PULSE, REASONS, Beats

MIN_DIFFERENCES = 4
MAX_WINDOWS = 1_000_000
_FINDERS = {"ecg": find_ecg_beats, "ppg": find_beats}
_MEASURES = ("rmssd_ms", "sdnn_ms", "pnn50", "heart_rate_bpm")


def hrv_spans(
    beats: pd.DataFrame, starts_s: ArrayLike, ends_s: ArrayLike, settings: PulseSettings | None = None
) -> pd.DataFrame:
    """Time-domain heart rate variability in each span [start, end) (Task Force of the ESC, 1996).

    Only trusted intervals with both beats inside count, and no difference is taken across any other.

    Returns
    -------
    DataFrame
        `start_s, end_s, rmssd_ms, sdnn_ms, pnn50, heart_rate_bpm, beats, usable_share, reason`.
        `pnn50` is in per cent. A span that cannot be trusted has NaN for all four, and a reason.
    """
    starts, ends = np.array(starts_s, float, ndmin=1), np.array(ends_s, float, ndmin=1)
    if starts.shape != ends.shape or not (ends > starts).all():
        raise UserError("Each span needs one start and one later end.")
    return _spans(Beats.from_table(beats), starts, ends, settings or PulseSettings())


def _spans(beats: Beats, starts: NDArray, ends: NDArray, settings: PulseSettings) -> pd.DataFrame:
    first, stop = beats.time_s.searchsorted(starts), beats.time_s.searchsorted(ends)
    ok = beats.faults == NO_FAULT
    measures, pairs = _measures(beats.interval_ms, ok, first, stop)
    covered_s = np.where(ok, beats.interval_ms, 0).cumsum() / 1000
    share = _covered_share(beats.time_s, covered_s, starts, ends)
    reasons = np.full(len(starts), "", object)
    too_few = pairs < MIN_DIFFERENCES
    unusable = share < settings.min_usable_share
    reasons[too_few] = "too few beats in a row"
    for span in unusable.nonzero()[0].tolist():
        reasons[span] = _why_unusable(beats, slice(first[span], stop[span]), float(ends[span] - starts[span]))
    measures[:, too_few | unusable] = np.nan
    columns = {"start_s": starts, "end_s": ends} | dict(zip(_MEASURES, measures, strict=True))
    columns |= {"beats": stop - first, "usable_share": share, "reason": reasons}
    return pd.DataFrame(columns, copy=False)


@njit(cache=True, error_model="numpy")
def _measures(intervals_ms: NDArray, ok: NDArray, first: NDArray, stop: NDArray) -> tuple[NDArray, NDArray]:
    """Each span's _MEASURES, and its number of differences."""
    measures = np.empty((len(_MEASURES), len(first)))
    pair_counts = np.zeros(len(first))
    for span in range(len(first)):
        count = pairs = length_ms = squares = squared_differences = over_50_ms = 0.0
        # A span's first beat ends an interval that began outside it, and its second a difference with that.
        for i in range(first[span] + 1, stop[span]):
            if ok[i]:
                count += 1
                length_ms += intervals_ms[i]
                squares += intervals_ms[i] ** 2
            if ok[i] and ok[i - 1] and i > first[span] + 1:
                difference = intervals_ms[i] - intervals_ms[i - 1]
                pairs += 1
                squared_differences += difference**2
                over_50_ms += abs(difference) > 50
        mean = length_ms / count
        rmssd_ms = math.sqrt(squared_differences / pairs)
        sdnn_ms = math.sqrt(max(squares - count * mean**2, 0.0) / max(count - 1, 1.0))
        pnn50 = 100 * over_50_ms / pairs
        heart_rate_bpm = 60_000 / mean
        for row, value in enumerate((rmssd_ms, sdnn_ms, pnn50, heart_rate_bpm)):
            measures[row, span] = value
        pair_counts[span] = pairs
    return measures, pair_counts


def _covered_share(time_s: NDArray, covered_s: NDArray, starts: NDArray, ends: NDArray) -> NDArray:
    if not len(time_s):
        return np.zeros(len(starts))
    inside = np.interp(ends, time_s, covered_s) - np.interp(starts, time_s, covered_s)
    return np.minimum(inside / (ends - starts), 1)


def _why_unusable(beats: Beats, inside: slice, length_s: float) -> str:
    """The fault that cost the most time. Time that no interval covers is a gap."""
    faults = beats.faults[inside]
    if not len(faults):
        return REASONS[NO_PULSE]
    lost_ms = np.bincount(faults[1:], np.nan_to_num(beats.interval_ms[inside][1:]), len(REASONS))
    lost_ms[GAP] = 1000 * length_s - lost_ms.sum()
    return REASONS[1 + lost_ms[1:].argmax()]


def window_edges(time_s: ArrayLike, window_s: float) -> NDArray:
    """The edges of whole windows, back to back from the first sample."""
    if not 0 < window_s < math.inf:
        raise UserError(f"The window must be a positive number of seconds, not {window_s}.")
    time_s = np.asarray(time_s, float)
    if len(time_s) and not math.isfinite(time_s[-1] - time_s[0]):
        time_s = time_s[np.isfinite(time_s)]
    if len(time_s) < 2:
        return np.empty(0)
    # The last sample stands for a step of its own, and a recording cut a few samples short still counts.
    count = (time_s[-1] - time_s[0] + min(0.15, window_s / 100)) // window_s
    if count > MAX_WINDOWS:
        raise UserError(f"That makes over the limit of {MAX_WINDOWS} windows. Check the window and time_s.")
    return time_s[0] + window_s * np.arange(count + 1)


def hrv_windows(
    time_s: ArrayLike,
    ppg: ArrayLike,
    window_s: float = 30,
    settings: PulseSettings | None = None,
    signal: HeartSignal = "ppg",
) -> pd.DataFrame:
    """`hrv_spans` for whole windows of a pulse wave, back to back from its first sample.

    With `signal="ecg"`, the values are an ECG's.
    """
    if signal not in _FINDERS:
        raise UserError(f"There is no heart signal '{signal}'. Choose ecg or ppg.")
    edges = window_edges(time_s, window_s)
    settings = settings or PulseSettings()
    return _spans(_FINDERS[signal](time_s, ppg, settings), edges[:-1].copy(), edges[1:], settings)


def change_from_baseline(
    beats: pd.DataFrame,
    baseline: tuple[float, float],
    starts_s: ArrayLike,
    ends_s: ArrayLike,
    settings: PulseSettings | None = None,
) -> pd.DataFrame:
    """Percent change of RMSSD from rest in each span (Christoforou et al., 2015), with its uncertainty.

    Returns
    -------
    DataFrame
        The columns of `hrv_spans`, and:

        - `baseline_rmssd_ms`, `change_pct`: against the whole baseline, as in the paper.
        - `matched_rmssd_ms`, `matched_change_pct`: against the geometric mean of the
          `baseline_windows` stretches of rest that are as long as the span.
        - `matched_change_low_pct`, `matched_change_high_pct`: a 95% interval from the scatter among
          those stretches. It needs three, and holds 0 for a span that is no different from rest.
    """
    from scipy.special import stdtrit

    table = hrv_spans(beats, starts_s, ends_s, settings)
    rmssd = table["rmssd_ms"].to_numpy()
    whole = hrv_spans(beats, *baseline, settings).iloc[0]
    table["baseline_rmssd_ms"] = whole["rmssd_ms"]
    table["change_pct"] = 100 * (rmssd / (whole["rmssd_ms"] or np.nan) - 1)
    if whole["reason"]:
        table["reason"] = table["reason"].replace("", f"baseline: {whole['reason']}")

    edges = [window_edges(baseline, length) for length in table["end_s"] - table["start_s"]]
    starts = np.concatenate([[], *(own[:-1] for own in edges)])
    ends = np.concatenate([[], *(own[1:] for own in edges)])
    rest = hrv_spans(beats, starts, ends, settings)["rmssd_ms"]
    owner = np.repeat(table.index, [len(own) - 1 for own in edges])
    logs = pd.Series(np.log(rest.where(rest > 0))).groupby(owner).agg(["mean", "std", "count"])
    mean, spread, count = logs.reindex(table.index).to_numpy(float).T
    enough = np.where(count >= 3, count, np.nan)
    margin = stdtrit(enough - 1, 0.975) * spread * np.sqrt(1 + 1 / enough)
    table["matched_rmssd_ms"] = np.exp(mean)
    for name, shift in (("", 0), ("_low", -margin), ("_high", margin)):
        table[f"matched_change{name}_pct"] = 100 * (rmssd * np.exp(shift - mean) - 1)
    table["baseline_windows"] = np.nan_to_num(count).astype(int)
    return table
