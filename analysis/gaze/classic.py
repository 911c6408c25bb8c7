"""I-VT and I-DT, for comparison with other laboratories."""

import numpy as np
from numba import njit
from numba.extending import register_jitable
from numpy.typing import NDArray

from ...configs.fixations import FixationSettings
from .trace import GUARD_S, Trace, run_means, spans_s


def ivt(trace: Trace, settings: FixationSettings) -> tuple[NDArray, NDArray]:
    """Onsets and offsets by Tobii's I-VT filter (Olsen 2012), from a trace in degrees."""
    time, x, y, lost_s = _fill_gaps(*trace, settings.bridging_limit_s)
    stretch = _number_stretches(lost_s)
    if settings.median_samples > 1:
        x, y = (_moving_median(axis, stretch, settings.median_samples // 2) for axis in (x, y))
    lag = max(int(settings.velocity_window_s / trace.interval_s + 1e-3), 1)
    first, last = _slow_runs(time, x, y, stretch, lag, settings.velocity_deg_s)
    onset, offset = spans_s(Trace(time, x, y, trace.interval_s, lost_s), first, last)
    mean_x, mean_y = run_means(x, first, last + 1), run_means(y, first, last + 1)
    # Entry k says whether run k is merged with the one before it.
    merges = np.zeros(len(first) + 1, bool)
    merges[1:-1] = (
        (onset[1:] - offset[:-1] <= settings.merge_gap_s + GUARD_S)
        & (angle_deg(mean_x[:-1], mean_y[:-1], mean_x[1:], mean_y[1:]) <= settings.merge_distance_deg)
        & (stretch[first[1:]] == stretch[last[:-1]])
    )
    onset, offset = onset[~merges[:-1]], offset[~merges[1:]]
    keep = offset - onset >= settings.shortest_s - GUARD_S
    return onset[keep], offset[keep]


def idt(trace: Trace, settings: FixationSettings) -> tuple[NDArray, NDArray]:
    """Onsets and offsets by dispersion threshold (Salvucci and Goldberg 2000), from a trace in degrees."""
    broken = np.r_[False, trace.lost_s > settings.bridging_limit_s + GUARD_S]
    shortest_s = settings.shortest_s - trace.interval_s - GUARD_S
    first, last = _compact_runs(trace.time_s, trace.x, trace.y, broken, settings.dispersion_deg, shortest_s).T
    return spans_s(trace, first, last)


@register_jitable
def angle_deg(azimuth_a: NDArray, elevation_a: NDArray, azimuth_b: NDArray, elevation_b: NDArray) -> NDArray:
    shrink = np.cos(np.radians((elevation_a + elevation_b) / 2))
    return np.sqrt(((azimuth_b - azimuth_a) * shrink) ** 2 + (elevation_b - elevation_a) ** 2)


@njit(cache=True)
def _fill_gaps(
    time: NDArray, x: NDArray, y: NDArray, interval_s: float, lost_s: NDArray, max_gap_s: float
) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """Time, x, y and the time still lost, with samples interpolated in the short gaps."""
    size = len(time)
    has_short_gap = False
    for gap_s in lost_s:
        if 0 < gap_s <= max_gap_s + GUARD_S:
            size += round(gap_s / interval_s)
            has_short_gap = True
    if not has_short_gap:
        return time, x, y, lost_s
    new_time, new_x, new_y = np.empty(size), np.empty(size), np.empty(size)
    still_lost_s = np.zeros(size - 1)
    new_time[0], new_x[0], new_y[0] = time[0], x[0], y[0]
    at = 0
    for i, gap_s in enumerate(lost_s):
        if gap_s > max_gap_s + GUARD_S:
            still_lost_s[at] = gap_s
        elif gap_s > 0:
            steps = round(gap_s / interval_s) + 1
            for step in range(1, steps):
                at += 1
                new_time[at] = time[i] + (time[i + 1] - time[i]) * step / steps
                new_x[at] = x[i] + (x[i + 1] - x[i]) * step / steps
                new_y[at] = y[i] + (y[i + 1] - y[i]) * step / steps
        at += 1
        new_time[at], new_x[at], new_y[at] = time[i + 1], x[i + 1], y[i + 1]
    return new_time, new_x, new_y, still_lost_s


@njit(cache=True)
def _number_stretches(lost_s: NDArray) -> NDArray:
    """For each sample, the number of losses before it."""
    stretch = np.zeros(len(lost_s) + 1, np.int32)
    for i, gap_s in enumerate(lost_s):
        stretch[i + 1] = stretch[i] + (gap_s > 0)
    return stretch


@njit(cache=True)
def _slow_runs(
    time: NDArray, x: NDArray, y: NDArray, stretch: NDArray, lag: int, velocity_deg_s: float
) -> tuple[NDArray, NDArray]:
    """The first and last sample of each run below the velocity, which is taken over `lag` samples."""
    first, last = np.empty(len(time), np.int64), np.empty(len(time), np.int64)
    count = 0
    was_slow = False
    for a in range(len(time) - lag):
        b = a + lag
        middle = a + (lag + 1) // 2
        limit_deg = velocity_deg_s * (time[b] - time[a])
        # The true angle is no larger than the flat distance, which spares most samples its cosine.
        is_slow = stretch[a] == stretch[b] and (
            (x[b] - x[a]) ** 2 + (y[b] - y[a]) ** 2 < limit_deg**2
            or angle_deg(x[a], y[a], x[b], y[b]) < limit_deg
        )
        if is_slow:
            if not was_slow:
                first[count] = middle
                count += 1
            last[count - 1] = middle
        was_slow = is_slow
    return first[:count], last[:count]


@njit(cache=True)
def _moving_median(values: NDArray, stretch: NDArray, half_width: int) -> NDArray:
    """The window shrinks evenly beside a gap, so that it stays centred."""
    smooth = np.empty_like(values)
    for i in range(len(values)):
        half = min(half_width, i, len(values) - 1 - i)
        while stretch[i - half] != stretch[i + half]:
            half -= 1
        smooth[i] = np.median(values[i - half : i + half + 1])
    return smooth


@njit(cache=True)
def _compact_runs(
    time: NDArray, x: NDArray, y: NDArray, broken: NDArray, dispersion: float, shortest_s: float
) -> NDArray:
    """Rows of the first and last sample of each run whose width plus height stays within `dispersion`."""
    runs = np.empty((len(time), 2), np.int64)
    count = first = 0
    while first < len(time):
        left = right = x[first]
        top = bottom = y[first]
        last = first
        while last + 1 < len(time) and not broken[last + 1]:
            left, right = min(left, x[last + 1]), max(right, x[last + 1])
            top, bottom = min(top, y[last + 1]), max(bottom, y[last + 1])
            if right - left + bottom - top > dispersion:
                break
            last += 1
        if time[last] - time[first] >= shortest_s:
            runs[count, 0], runs[count, 1] = first, last
            count += 1
            first = last
        first += 1
    return runs[:count]
