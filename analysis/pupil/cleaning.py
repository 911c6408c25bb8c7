"""From a tracker's pupil sizes to one smooth series, after Kret and Sjak-Shie (2019)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import median_filter, uniform_filter1d

from ...core.errors import UserError

HUMAN_MM = (1.5, 9.0)
_FEWEST_SAMPLES = 10
_SPEED_MADS, _TREND_MADS = 16, 8
# Shares of the usual size. In a quiet or coarsely rounded signal, a true light reflex would be an outlier.
_LEAST_SPEED_PER_S, _LEAST_DEVIATION = 2.5, 0.03
_GAP_S = 0.075
# The lid covers part of the pupil on its way, and opens more slowly than it shuts.
_BEFORE_GAP_S, _AFTER_GAP_S = 0.05, 0.1
_TREND_S, _TREND_HZ = 0.7, 50
_LONGEST_BRIDGE_S = 0.6
_SMOOTHING_S = 0.1


def clean_pupil(time_s: ArrayLike, left: ArrayLike, right: ArrayLike | None = None) -> NDArray:
    """The mean size of the two pupils at each time, without blinks and outliers.

    Sizes may be in any unit, and NaN or 0 where the tracker gave none. Gaps of up to 0.6 s are bridged,
    and longer ones are NaN.
    """
    time_s = np.asarray(time_s, float)
    eyes = [np.asarray(eye, float) for eye in (left, right) if eye is not None]
    if time_s.ndim != 1 or any(eye.shape != time_s.shape for eye in eyes):
        raise UserError("Each eye needs one pupil size for each time.")
    if not np.all(np.diff(time_s) >= 0):
        raise UserError("The times of the pupil sizes must rise, and none may be blank.")
    size = _mean_of_eyes(time_s, [_clean_eye(time_s, eye) for eye in eyes])
    is_known = np.isfinite(size)
    known_s = time_s[is_known]
    return resampled(known_s, _smoothed(known_s, size[is_known]), time_s, _LONGEST_BRIDGE_S)


def is_in_mm(size: NDArray) -> bool:
    """Whether these can be human diameters in millimetres. Some trackers give pixels or an area."""
    known = size[np.isfinite(size)]
    return len(known) > 0 and HUMAN_MM[0] <= float(np.median(known)) <= HUMAN_MM[1]


def resampled(known_s: NDArray, values: NDArray, time_s: NDArray, longest_gap_s: float) -> NDArray:
    """Straight lines between known values. NaN beyond them, and within longer gaps."""
    if not len(known_s):
        return np.full(len(time_s), np.nan)
    after = np.searchsorted(known_s, time_s).clip(max=len(known_s) - 1)
    gap_s = np.diff(known_s, prepend=known_s[0])[after]
    is_near = (gap_s <= longest_gap_s) | (known_s[after] == time_s)
    return np.where(is_near, np.interp(time_s, known_s, values, np.nan, np.nan), np.nan)


def _clean_eye(all_s: NDArray, sizes: NDArray) -> NDArray:
    """Also on the samples between, where a tracker gives the pupil at a lower rate than gaze."""
    is_given = np.isfinite(sizes) & (sizes > 0) & (np.diff(all_s, prepend=-np.inf) > 0)
    if is_in_mm(sizes[is_given]):
        is_given &= (sizes >= HUMAN_MM[0]) & (sizes <= HUMAN_MM[1])
    time_s, size = all_s[is_given], sizes[is_given]
    if len(size) < _FEWEST_SAMPLES:
        return np.full(len(all_s), np.nan)
    usual = float(np.median(size))
    step_s = float(np.median(np.diff(time_s)))
    gap_s = max(_GAP_S, 2.5 * step_s)
    is_kept = ~_is_too_quick(time_s, size, usual)
    time_s, size = time_s[is_kept], size[is_kept]
    is_kept = ~_is_beside_gap(time_s, gap_s)
    time_s, size = time_s[is_kept], size[is_kept]
    if len(size) < _FEWEST_SAMPLES:
        return np.full(len(all_s), np.nan)
    is_kept = ~_is_off_trend(time_s, size, usual)
    return resampled(time_s[is_kept], size[is_kept], all_s, gap_s)


def _is_outlier(values: NDArray, mads: float, least: float) -> NDArray:
    middle = np.median(values)
    return values > max(middle + mads * np.median(abs(values - middle)), least)


def _is_too_quick(time_s: NDArray, size: NDArray, usual: float) -> NDArray:
    speed = abs(np.diff(size) / np.diff(time_s))
    either_way = np.maximum(np.r_[0, speed], np.r_[speed, 0])
    return _is_outlier(either_way, _SPEED_MADS, _LEAST_SPEED_PER_S * usual)


def _is_beside_gap(time_s: NDArray, gap_s: float) -> NDArray:
    gaps = np.flatnonzero(np.diff(time_s) > gap_s)
    starts_s, ends_s = np.r_[time_s[gaps], np.inf], np.r_[-np.inf, time_s[gaps + 1]]
    passed = np.searchsorted(starts_s, time_s)
    return (starts_s[passed] - time_s < _BEFORE_GAP_S) | (time_s - ends_s[passed] < _AFTER_GAP_S)


def _is_off_trend(time_s: NDArray, size: NDArray, usual: float) -> NDArray:
    """Finds the dips of half blinks, in which the tracker never lost the eye."""
    # Long gaps are closed up, so that the work does not depend on the times' unit or on a break.
    closed_s = np.cumsum(np.diff(time_s, prepend=time_s[0]).clip(max=_TREND_S))
    grid_s = np.arange(0, closed_s[-1] + 1 / _TREND_HZ, 1 / _TREND_HZ)
    nearest = np.searchsorted((closed_s[1:] + closed_s[:-1]) / 2, grid_s)
    trend = median_filter(size[nearest], round(_TREND_S * _TREND_HZ), mode="nearest")
    deviation = abs(size - np.interp(closed_s, grid_s, trend))
    return _is_outlier(deviation, _TREND_MADS, _LEAST_DEVIATION * usual)


def _mean_of_eyes(time_s: NDArray, eyes: list[NDArray]) -> NDArray:
    """Two pupils differ in size. Where one is lost, the other stands in with that difference taken off."""
    has_both = np.isfinite(eyes[0] + eyes[-1])
    if len(eyes) == 1 or not has_both.any():
        return max(eyes, key=lambda eye: np.isfinite(eye).sum())
    left, right = eyes
    steady = uniform_filter1d((left - right)[has_both], _FEWEST_SAMPLES, mode="nearest")
    half = np.interp(time_s, time_s[has_both], steady) / 2
    return np.where(has_both, (left + right) / 2, np.fmax(left - half, right + half))


def _smoothed(time_s: NDArray, size: NDArray) -> NDArray:
    first = np.searchsorted(time_s, time_s - _SMOOTHING_S / 2)
    stop = np.searchsorted(time_s, time_s + _SMOOTHING_S / 2, "right")
    sums = np.r_[0, np.cumsum(size)]
    return (sums[stop] - sums[first]) / (stop - first)
