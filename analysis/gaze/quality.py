"""Accuracy, precision and loss of gaze (Niehorster et al. 2026, doi:10.3758/s13428-026-03039-4)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...core.errors import UserError
from ...core.sampling import longest_step_s, rate_runs, sample_interval_s
from ...core.screen import Screen

_BCEA_SHARE = 0.68
_WINDOW_S = 0.2
_SACCADE_STEPS, _SLOWEST_SACCADE_DEG_PER_S = 5, 30


class GazeQuality(NamedTuple):
    """A figure that the samples cannot support is NaN."""

    accuracy_deg: float
    rms_s2s_deg: float
    std_deg: float
    bcea_deg2: float
    # The share of the received samples that are invalid, and of the samples due that are invalid or absent.
    invalid: float
    loss: float
    effective_rate_hz: float


def gaze_quality(
    time_s: ArrayLike,
    x_px: ArrayLike,
    y_px: ArrayLike,
    screen: Screen,
    *,
    target_px: tuple[float, float] | None = None,
    rate_hz: float | None = None,
    duration_s: float | None = None,
) -> GazeQuality:
    """The quality of gaze while one point was looked at. The loss figures hold for any stretch.

    Parameters
    ----------
    time_s, x_px, y_px
        Samples in order of time, NaN where invalid.
    target_px
        The point. Accuracy is the angle between it and the mean direction of gaze.
    rate_hz, duration_s
        The tracker's rate and the length of the stretch. Both are taken from the stamps unless
        given, and then samples that are absent from either end go unnoticed.

    Notes
    -----
    After Niehorster et al. (2026), except that no sample-to-sample step spans samples that never arrived.
    """
    time, azimuth, elevation = _angles(time_s, x_px, y_px, screen)
    runs = [slice(None)] if rate_hz else rate_runs(time)
    at_rates = [(run, _interval_s(time[run], rate_hz)) for run in runs]
    if duration_s is None:
        _, last_interval_s = at_rates[-1]
        duration_s = float(time[-1] - time[0]) + last_interval_s if len(time) else math.nan
    valid = np.isfinite(azimuth)
    count = int(valid.sum())
    seen_s = sum(valid[run].sum() * interval_s for run, interval_s in at_rates)
    steps = np.concatenate(
        [_squared_steps(time[run], azimuth[run], elevation[run], interval_s) for run, interval_s in at_rates]
    )
    steps = steps[np.isfinite(steps)]
    azimuth, elevation = azimuth[valid], elevation[valid]
    accuracy = math.nan
    if count and target_px is not None:
        gaze = _direction(azimuth, elevation).mean(axis=1)
        target = _direction(*screen.to_degrees(*target_px))
        accuracy = math.degrees(math.atan2(np.linalg.norm(np.cross(gaze, target)), gaze @ target))
    bcea = math.nan
    if count > 2:
        spread = math.sqrt(max(np.linalg.det(np.cov(azimuth, elevation)), 0))
        bcea = -2 * math.pi * math.log(1 - _BCEA_SHARE) * spread
    effective_hz = count / duration_s if duration_s > 0 else math.nan
    seen_share = seen_s / duration_s if duration_s > 0 else math.nan
    return GazeQuality(
        accuracy_deg=accuracy,
        rms_s2s_deg=math.sqrt(steps.mean()) if len(steps) else math.nan,
        std_deg=math.sqrt(azimuth.var() + elevation.var()) if count > 1 else math.nan,
        bcea_deg2=bcea,
        invalid=1 - count / len(time) if len(time) else math.nan,
        loss=float(np.maximum(1 - seen_share, 0)) if count else 1.0,
        effective_rate_hz=effective_hz,
    )


def windowed_precision(
    time_s: ArrayLike,
    x_px: ArrayLike,
    y_px: ArrayLike,
    screen: Screen,
    *,
    window_s: float = _WINDOW_S,
    keep_saccades: bool = False,
) -> tuple[float, float]:
    """RMS-S2S and STD in degrees during free viewing: the median over a window that slides by one sample.

    After Niehorster et al. (2026), whose figures `keep_saccades` gives. They rely on most windows lying
    within a fixation, which fails at three fixations a second. So windows that hold a step of over five
    times the median step and over 30 deg/s are left out, as are those with under half of their samples.
    """
    _, mean_step, variance = _windows(*_angles(time_s, x_px, y_px, screen), window_s, keep_saccades)
    return _median_root(mean_step), _median_root(variance)


def precision_in_spans(gaze: NDArray, screen: Screen, starts_s: NDArray, ends_s: NDArray) -> NDArray:
    """The RMS-S2S of `windowed_precision` in each span of one recording, given as (time_s, x_px, y_px)."""
    time_s, x_px, y_px = gaze
    middle_s, mean_step, _ = _windows(*_angles(time_s, x_px, y_px, screen), _WINDOW_S, keep_saccades=False)
    bounds = np.searchsorted(middle_s, [starts_s, ends_s]).T
    return np.array([_median_root(mean_step[first:stop]) for first, stop in bounds], float)


def _windows(
    time: NDArray, azimuth: NDArray, elevation: NDArray, window_s: float, keep_saccades: bool
) -> NDArray:
    """Three rows: each window's middle time, mean squared step, and variance."""
    return np.hstack(
        [
            _windows_at_one_rate(time[run], azimuth[run], elevation[run], window_s, keep_saccades)
            for run in rate_runs(time)
        ]
    )


def _windows_at_one_rate(
    time: NDArray, azimuth: NDArray, elevation: NDArray, window_s: float, keep_saccades: bool
) -> NDArray:
    interval_s = _interval_s(time, None)
    if not interval_s > 0:
        return np.empty((3, 0))
    length = max(round(window_s / interval_s), 3)
    if len(time) < length:
        return np.empty((3, 0))
    steps = _squared_steps(time, azimuth, elevation, interval_s)
    mean_step = _sliding_mean(steps, length - 1)
    variance = sum(_sliding_mean(a**2, length) - _sliding_mean(a, length) ** 2 for a in (azimuth, elevation))
    windows = np.array([time[length // 2 :][: len(mean_step)], mean_step, variance])
    if keep_saccades:
        return windows
    # Where a tracker repeats samples or smooths them, a slow movement is still no saccade.
    limit_deg = max(_SACCADE_STEPS * _median_root(steps), _SLOWEST_SACCADE_DEG_PER_S * interval_s)
    saccade_share = _sliding_mean((steps > limit_deg**2).astype(float), length - 1)
    return windows[:, saccade_share == 0]


def _angles(
    time_s: ArrayLike, x_px: ArrayLike, y_px: ArrayLike, screen: Screen
) -> tuple[NDArray, NDArray, NDArray]:
    time, x, y = (np.asarray(values, float) for values in (time_s, x_px, y_px))
    if not (time.ndim == 1 and time.shape == x.shape == y.shape):
        raise UserError("Gaze quality needs time_s, x_px and y_px as equally long columns.")
    valid = np.isfinite(x) & np.isfinite(y)
    return time, *screen.to_degrees(np.where(valid, x, np.nan), y)


def _interval_s(time: NDArray, rate_hz: float | None) -> float:
    if rate_hz:
        return 1 / rate_hz
    return sample_interval_s(time) or math.nan


def _direction(azimuth_deg: NDArray, elevation_deg: NDArray) -> NDArray:
    azimuth, elevation = np.radians(azimuth_deg), np.radians(elevation_deg)
    return np.array(
        [np.cos(elevation) * np.sin(azimuth), np.sin(elevation), np.cos(elevation) * np.cos(azimuth)]
    )


def _squared_steps(time: NDArray, azimuth: NDArray, elevation: NDArray, interval_s: float) -> NDArray:
    steps = np.diff(azimuth) ** 2 + np.diff(elevation) ** 2
    if len(time) < 2:
        return steps
    return np.where(np.diff(time) < longest_step_s(time, interval_s), steps, np.nan)


def _sliding_mean(values: NDArray, length: int) -> NDArray:
    """NaN for a window in which under half of the values are known."""
    valid = np.isfinite(values)
    sums = np.concatenate([[0], np.cumsum(np.where(valid, values, 0))])
    counts = np.concatenate([[0], np.cumsum(valid)])
    sums, counts = sums[length:] - sums[:-length], counts[length:] - counts[:-length]
    return sums / np.where(2 * counts >= length, counts, np.nan)


def _median_root(squares: NDArray) -> float:
    squares = squares[np.isfinite(squares)]
    return float(np.median(np.sqrt(np.maximum(squares, 0)))) if len(squares) else math.nan
