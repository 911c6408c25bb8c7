"""I-VT and I-DT, for comparison with other laboratories."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ...configs.fixations import FixationSettings
from .trace import GUARD_S, Trace, spans_s


def ivt(trace: Trace, settings: FixationSettings) -> tuple[NDArray, NDArray]:
    """Onsets and offsets by Tobii's I-VT filter (Olsen 2012), from a trace in degrees."""
    trace = _fill_gaps(trace, settings.bridging_limit_s)
    lost_s = np.r_[0, trace.lost_s]
    stretch = np.cumsum(lost_s > 0)
    if settings.median_samples > 1:
        x, y = (_moving_median(axis, stretch, settings.median_samples // 2) for axis in (trace.x, trace.y))
        trace = trace._replace(x=x, y=y)
    time, x, y, interval_s, _ = trace
    lag = max(int(settings.velocity_window_s / interval_s + 1e-3), 1)
    distance = angle_deg(x[:-lag], y[:-lag], x[lag:], y[lag:])
    slow = distance < settings.velocity_deg_s * (time[lag:] - time[:-lag])
    still = np.zeros(len(time), bool)
    still[(lag + 1) // 2 :][: len(slow)] = slow & (stretch[lag:] == stretch[:-lag])
    joined = still[1:] & still[:-1] & (lost_s[1:] == 0)
    first, last = np.flatnonzero(still & ~np.r_[False, joined]), np.flatnonzero(still & ~np.r_[joined, False])
    onset, offset = spans_s(trace, first, last)
    if len(first) > 1:
        sums = (np.r_[0, np.cumsum(axis)] for axis in (x, y))
        x, y = ((total[last + 1] - total[first]) / (last + 1 - first) for total in sums)
        apart = (
            (onset[1:] - offset[:-1] > settings.merge_gap_s + GUARD_S)
            | (angle_deg(x[:-1], y[:-1], x[1:], y[1:]) > settings.merge_distance_deg)
            | (stretch[first[1:]] != stretch[last[:-1]])
        )
        onset, offset = onset[np.r_[True, apart]], offset[np.r_[apart, True]]
    keep = offset - onset >= settings.shortest_s - GUARD_S
    return onset[keep], offset[keep]


def idt(trace: Trace, settings: FixationSettings) -> tuple[NDArray, NDArray]:
    """Onsets and offsets by dispersion threshold (Salvucci and Goldberg 2000), from a trace in degrees."""
    broken = np.r_[False, trace.lost_s > settings.bridging_limit_s + GUARD_S]
    shortest_s = settings.shortest_s - trace.interval_s - GUARD_S
    first, last = _compact_runs(trace.time_s, trace.x, trace.y, broken, settings.dispersion_deg, shortest_s).T
    return spans_s(trace, first, last)


def angle_deg(azimuth_a: NDArray, elevation_a: NDArray, azimuth_b: NDArray, elevation_b: NDArray) -> NDArray:
    shrink = np.cos(np.radians((elevation_a + elevation_b) / 2))
    return np.hypot((azimuth_b - azimuth_a) * shrink, elevation_b - elevation_a)


def _fill_gaps(trace: Trace, max_gap_s: float) -> Trace:
    filled = trace.lost_s <= max_gap_s + GUARD_S
    missing = np.where(filled, np.rint(trace.lost_s / trace.interval_s), 0).astype(int)
    place = np.r_[0, np.cumsum(missing + 1)]
    time, x, y = (np.interp(np.arange(place[-1] + 1), place, values) for values in trace[:3])
    return Trace(time, x, y, trace.interval_s, np.repeat(np.where(filled, 0, trace.lost_s), missing + 1))


@njit(cache=True)
def _moving_median(values: NDArray, stretch: NDArray, reach: int) -> NDArray:
    """The window shrinks evenly beside a gap, so that it stays centred."""
    smooth = np.empty_like(values)
    for i in range(len(values)):
        half = min(reach, i, len(values) - 1 - i)
        while stretch[i - half] != stretch[i + half]:
            half -= 1
        smooth[i] = np.median(values[i - half : i + half + 1])
    return smooth


@njit(cache=True)
def _compact_runs(
    time: NDArray, x: NDArray, y: NDArray, broken: NDArray, dispersion: float, shortest_s: float
) -> NDArray:
    runs, count, first = np.empty((len(time), 2), np.int64), 0, 0
    while first < len(time):
        left, right, top, bottom, last = x[first], x[first], y[first], y[first], first
        while last + 1 < len(time) and not broken[last + 1]:
            left, right = min(left, x[last + 1]), max(right, x[last + 1])
            top, bottom = min(top, y[last + 1]), max(bottom, y[last + 1])
            if right - left + bottom - top > dispersion:
                break
            last += 1
        if time[last] - time[first] >= shortest_s:
            runs[count, 0], runs[count, 1] = first, last
            count, first = count + 1, last
        first += 1
    return runs[:count]
