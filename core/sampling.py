"""What a column of sorted time stamps says about its device's rate, and about missing samples."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

_MAX_JITTER_S = 0.07
# A Polar H10 sends 73 samples every 0.56 s.
_MAX_BURST_S = 0.8
_MAX_BURST_SAMPLES = 128
# Stamps are often rounded to one of these. The last is the tick of Windows' clock.
_TICKS_S = np.array([0.001, 0.01, 0.015625])
_ENOUGH_SAMPLES = 20_000
_BURSTS_PER_SPAN = 8
_COUNTABLE_STEPS = 10
_RARE_SHARE = 0.02
# Steps that are all this alike hide no gap and no burst.
_EVEN_RATIO = 1.3
# A rate is taken as set where it holds, to within the tolerance, for two windows of so many steps.
_STEADY_STEPS = 16
_STEADY_TOLERANCE = 0.1
_LEAST_CHANGE_OF_RATE = 1.4
# No tracker is set to under 25 Hz, but SMI's slow down to 20 Hz while they search for the eyes.
_LONGEST_SET_STEP_S = 0.041


def rate_runs(time_s: NDArray) -> list[slice]:
    """The stretches of samples that each have one rate. Most recordings are a single one.

    A tracker may be set to another rate between blocks. Its steps are then even at each of the rates,
    which they are not where samples go missing.
    """
    # The windows whose mean step is that of the next. In most recordings these show that there is one rate.
    window_steps_s = np.diff(time_s[::_STEADY_STEPS]) / _STEADY_STEPS
    step_s, next_step_s = window_steps_s[:-1], window_steps_s[1:]
    is_alike = np.abs(next_step_s - step_s) < _STEADY_TOLERANCE / 10 * step_s
    windows = np.flatnonzero(is_alike & (step_s < _LONGEST_SET_STEP_S))
    if not len(windows) or step_s[windows].max() < _LEAST_CHANGE_OF_RATE * step_s[windows].min():
        return [slice(0, len(time_s))]
    steps_s = np.diff(time_s)
    by_window_s = steps_s[: len(window_steps_s) * _STEADY_STEPS].reshape(-1, _STEADY_STEPS)
    is_even = np.ptp(by_window_s, axis=1) < _STEADY_TOLERANCE * window_steps_s
    windows = windows[is_even[windows] & is_even[windows + 1]]
    edges = [0]
    is_change = np.abs(np.diff(np.log(step_s[windows]))) > np.log(_LEAST_CHANGE_OF_RATE)
    for change in np.flatnonzero(is_change):
        before, after = windows[change : change + 2]
        first = before * _STEADY_STEPS
        between_s = steps_s[first : (after + 1) * _STEADY_STEPS]
        at = _step_of_change(between_s, float(step_s[before]), float(step_s[after]))
        edges.append(first + at + 1)
    return [slice(first, end) for first, end in pairwise([*edges, len(time_s)])]


def _step_of_change(steps_s: NDArray, old_step_s: float, new_step_s: float) -> int:
    """The step that leaves most others with their own rate. Of several, the longest, which is a pause."""
    fits_old = np.abs(steps_s / old_step_s - 1) < _STEADY_TOLERANCE
    fits_new = np.abs(steps_s / new_step_s - 1) < _STEADY_TOLERANCE
    fitting_before = np.cumsum(fits_old) - fits_old
    fitting_after = fits_new.sum() - np.cumsum(fits_new)
    return int(np.lexsort([steps_s, fitting_before + fitting_after])[-1])


def sample_intervals_s(time_s: NDArray) -> NDArray:
    """The device's step at each sample."""
    runs = rate_runs(time_s)
    return np.repeat([sample_interval_s(time_s[run]) for run in runs], [run.stop - run.start for run in runs])


def sampling_rate_hz(time_s: NDArray) -> float:
    """The rate at which the device took these samples, or NaN if the stamps do not tell.

    It holds through gaps and lost rows, and for stamps that are rounded, jitter or come in bursts.
    Where the rate changes, it is that of the stretch with most samples.
    """
    longest_run = max(rate_runs(time_s), key=lambda run: run.stop - run.start)
    time_s = time_s[longest_run]
    steps_s = np.diff(time_s)
    if not (steps_s > 0).any():
        return math.nan
    if steps_s.max() < _EVEN_RATIO * steps_s.min():
        return len(steps_s) / float(steps_s.sum())
    rough_s = _rough_step_s(time_s, steps_s)
    step_s = _step_of_capture_s(steps_s, rough_s) or _step_of_arrival_s(time_s, steps_s, rough_s)
    return 1 / step_s


def _rough_step_s(time_s: NDArray, steps_s: NDArray) -> float:
    """Near enough to the device's step to tell which way its samples were stamped."""
    lag = max(min(_MAX_BURST_SAMPLES, len(steps_s) // 2), 1)
    # Over a run that outlasts a burst. The lower quartile, since gaps only ever lengthen a run.
    rough_s = float(np.quantile(_some(time_s[lag:] - time_s[:-lag]), 0.25)) / lag
    # Among few samples, one pause lies in every run.
    is_pause = steps_s > _MAX_BURST_S
    if len(steps_s) < 4 * _MAX_BURST_SAMPLES and 0 < is_pause.mean() < _RARE_SHARE:
        unpaused_s = float(steps_s[~is_pause].mean())
        if 0 < unpaused_s < rough_s:
            return unpaused_s
    return rough_s


def sample_interval_s(time_s: NDArray) -> float:
    """The device's step, from no more of a long recording than it takes."""
    first = max(len(time_s) - _ENOUGH_SAMPLES, 0) // 2
    rate_hz = sampling_rate_hz(time_s[first : first + _ENOUGH_SAMPLES])
    return 1 / rate_hz if rate_hz > 0 else 0.0


def _some(values: NDArray) -> NDArray:
    """Enough values for a quantile. The stride is a prime, so that it does not fall in step with bursts."""
    return values[::61] if len(values) > 5 * _ENOUGH_SAMPLES else values


def _step_of_capture_s(steps_s: NDArray, rough_s: float) -> float | None:
    """The mean step between neighbours, if each stamp tells when its sample was taken."""
    step_s = float(np.quantile(_some(steps_s), 0.5, method="lower"))
    # Within a burst, stamps follow each other far sooner than samples were taken.
    if step_s <= 0 or step_s < 0.15 * rough_s or np.mean(steps_s < 0.45 * step_s) > _RARE_SHARE:
        return None
    # Twice, since the median of rounded steps is itself rounded.
    for tolerance in (0.55, 0.5):
        is_single_step = np.abs(steps_s - step_s) <= tolerance * step_s
        step_s = float(steps_s[is_single_step].mean())
    if _has_ticks_or_packets(steps_s, step_s, rough_s):
        return None
    # Short gaps are counted in samples, so that the rounding of the stamps cancels along the run.
    counts = np.rint(steps_s / step_s)
    short = counts <= _COUNTABLE_STEPS
    is_no_whole_count = np.abs(steps_s[short] / step_s - counts[short]) > 0.35
    if is_no_whole_count.mean() > 0.05:
        return None
    return float(steps_s[short].sum() / counts[short].sum())


def _has_ticks_or_packets(steps_s: NDArray, step_s: float, rough_s: float) -> bool:
    """Samples go missing by chance. Long steps that recur evenly come from rounding or from packets."""
    spacings = np.diff(np.flatnonzero(steps_s > 1.5 * step_s))
    if len(spacings) < 3:
        return False
    usual_spacing = np.median(spacings)
    recur_evenly = np.mean(np.abs(spacings - usual_spacing) <= 1) > 0.8
    is_tick = np.isclose(step_s, _TICKS_S, rtol=0.003).any() and usual_spacing < _MAX_BURST_SAMPLES
    is_within_packet = step_s < 0.6 * rough_s
    return bool(recur_evenly and (is_tick or is_within_packet))


def _step_of_arrival_s(time_s: NDArray, steps_s: NDArray, rough_s: float) -> float:
    """Time over count between the last samples of bursts, which have waited least to be stamped."""
    lasts = np.flatnonzero(steps_s > 0.6 * rough_s)
    if len(lasts) < 2:
        return float(steps_s.mean())
    lag = max(min(_BURSTS_PER_SPAN, len(lasts) // 4), 1)
    counts = lasts[lag:] - lasts[:-lag]
    spans_s = time_s[lasts[lag:]] - time_s[lasts[:-lag]]
    step_s = float(np.median(_some(spans_s / counts)))
    # A span that is too long for its count has lost samples.
    excess_s = np.abs(spans_s - counts * step_s)
    whole = excess_s <= max(4 * float(np.median(_some(excess_s))), 1.2 * step_s)
    return float(spans_s[whole].sum() / counts[whole].sum())


def longest_jitter_s(time_s: NDArray, interval_s: float) -> float:
    """A longer step than this means absent rows. Uneven stamps give themselves away by short steps too."""
    steps = np.diff(time_s[:_ENOUGH_SAMPLES])
    if np.mean(steps < 0.75 * interval_s) < _RARE_SHARE:
        return 1.5 * interval_s
    return max(2 * interval_s, min(1.2 * float(np.quantile(steps, 0.98)), _MAX_JITTER_S))


def usual_wait_s(time_s: NDArray) -> float:
    """The median step or, where samples are stamped in bursts, the usual wait from one burst to the next."""
    steps_s = np.diff(time_s)
    odd_stride = len(steps_s) // 2000 * 2 + 1  # An even one would fall in step with pairs of samples.
    median_s = np.median(steps_s[::odd_stride])
    # Over runs that outlast a burst, and the median of those, which gaps do not lengthen.
    run = min(len(steps_s), 2 * _MAX_BURST_SAMPLES)
    mean_s = np.median(np.diff(time_s[::run])) / run
    comes_in_bursts = median_s < mean_s / 4 and (steps_s > mean_s).any()
    if comes_in_bursts:
        return min(float(np.median(steps_s[steps_s > mean_s])), _MAX_BURST_S)
    return float(median_s)


def longest_step_s(time_s: NDArray, interval_s: float) -> float:
    """The longest step that jitter or delivery in bursts explains."""
    wait_s = usual_wait_s(time_s)
    return max(1.8 * wait_s, longest_jitter_s(time_s, min(wait_s, interval_s)))


def sample_durations_s(time_s: NDArray) -> NDArray:
    """Each sample stands for the time until the next, unless samples are missing in between."""
    return np.concatenate([_durations_at_one_rate_s(time_s[run]) for run in rate_runs(time_s)])


def _durations_at_one_rate_s(time_s: NDArray) -> NDArray:
    if len(time_s) < 2:
        return np.zeros(len(time_s))
    steps_s = np.diff(time_s, append=np.inf)
    interval_s = sample_interval_s(time_s)
    return np.where(steps_s < longest_step_s(time_s, interval_s), steps_s, interval_s)


def dropped_share(frames_shown: ArrayLike, frames_due: ArrayLike) -> NDArray:
    """The share of a video's frames that were due and did not reach the screen."""
    return np.maximum(np.subtract(frames_due, frames_shown), 0) / np.maximum(frames_due, 1)
