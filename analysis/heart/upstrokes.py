"""Picks the one upstroke of each heartbeat from the slope of a pulse wave, and judges its shape."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .filters import running_median

# A stretch this long holds an upstroke even at 40 beats a minute.
_STRETCH_S = 1.5
_REFRACTORY_S = 0.25
# The wave reflected from the lower body follows the upstroke within this time.
_ECHO_S = 0.6
# Steepness beside that of the beats around: of a plain beat, and of the weakest that may be one.
_PLAIN, _WEAKEST = 0.5, 0.2
_SHAPE_POINTS, _SHAPE_NEIGHBOURS = 24, 15


@njit(cache=True)
def extremes(signal: NDArray, rate_hz: float) -> tuple[NDArray, NDArray]:
    """How far a signal goes above zero and below it in each stretch."""
    size = int(_STRETCH_S * rate_hz)
    highs, lows = np.zeros(len(signal) // size + 1), np.zeros(len(signal) // size + 1)
    for block in range(len(highs)):
        high = low = 0.0
        start = max(min(block * size, len(signal) - size), 0)
        for value in signal[start : start + size]:
            high, low = max(high, value), max(low, -value)
        highs[block], lows[block] = high, low
    return highs, lows


@njit(cache=True)
def _unrivalled(at: NDArray, heights: NDArray, i: int, reach: float) -> bool:
    """Whether this rise is the steepest within reach."""
    for direction in (-1, 1):
        j = i + direction
        while 0 <= j < len(at) and abs(at[j] - at[i]) < reach:
            if heights[i] < heights[j] or (heights[i] == heights[j] and j < i):
                return False
            j += direction
    return True


@njit(cache=True)
def _is_echo(at: NDArray, heights: NDArray, last: int, i: int, following: int, rate_hz: float) -> bool:
    """Whether a rise is the last beat's second hump: soon after it, and less steep.

    A weak beat of a fast heart lies midway between its neighbours, so there it must be much less steep.
    """
    since, until = at[i] - at[last], at[following] - at[i]
    midway = abs(since - until) < 0.1 * (since + until)
    return since < _ECHO_S * rate_hz and heights[i] < (0.6 if midway else 0.85) * heights[last]


@njit(cache=True)
def find_upstrokes(slope: NDArray, rises: NDArray, rate_hz: float) -> tuple[NDArray, NDArray, NDArray]:
    """The sample of each beat's steepest rise, the usual interval there in samples, and its relative height.

    The plain beats give the local rhythm, which then tells weak beats from second humps and noise.
    """
    usual, size = running_median(rises, 7), int(_STRETCH_S * rate_hz)
    at, heights, count = np.empty(len(slope) // 2, np.int64), np.empty(len(slope) // 2), 0
    for i in range(2, len(slope) - 2):
        if slope[i - 1] < slope[i] >= slope[i + 1] and slope[i] > _WEAKEST * usual[i // size] > 0:
            at[count], heights[count] = i, slope[i]
            count += 1
    at, heights = at[:count], heights[:count]

    steep, total = np.empty(count, np.int64), 0
    for i in range(count):
        if heights[i] > _PLAIN * usual[at[i] // size] and _unrivalled(
            at, heights, i, _REFRACTORY_S * rate_hz
        ):
            steep[total] = i
            total += 1
    plain, intervals, found, last = np.zeros(count, np.bool_), np.empty(count), 0, -1
    for n in range(total):
        i = steep[n]
        if last >= 0:
            if _is_echo(at, heights, last, i, steep[min(n + 1, total - 1)], rate_hz):
                continue
            intervals[found] = min(at[i] - at[last], 2 * rate_hz)
            found += 1
        plain[i], last = True, i
    rhythm = running_median(intervals[:found], 15)

    beats, periods, strengths = np.empty(count, np.int64), np.empty(count), np.empty(count)
    kept = passed = 0
    for i in range(count if found else 0):
        period = rhythm[min(passed, found - 1)]
        passed += plain[i]
        reach = max((0.5 if plain[i] else 0.7) * period, _REFRACTORY_S * rate_hz)
        if _unrivalled(at, heights, i, reach):
            beats[kept], periods[kept], strengths[kept] = at[i], period, heights[i] / usual[at[i] // size]
            kept += 1
    return beats[:kept], periods[:kept], strengths[:kept]


@njit(cache=True)
def likeness(slope: NDArray, beats: NDArray, periods: NDArray) -> NDArray:
    """How well each beat's slope correlates with the mean of its neighbours' slopes."""
    shapes = np.zeros((len(beats), _SHAPE_POINTS))
    for i in range(len(beats)):
        mean = norm = 0.0
        for j in range(_SHAPE_POINTS):
            at = min(max(beats[i] + periods[i] * (0.7 * j / _SHAPE_POINTS - 0.25), 0), len(slope) - 2)
            shapes[i, j] = slope[int(at)] + (at - int(at)) * (slope[int(at) + 1] - slope[int(at)])
            mean += shapes[i, j] / _SHAPE_POINTS
        for j in range(_SHAPE_POINTS):
            shapes[i, j] -= mean
            norm += shapes[i, j] ** 2
        for j in range(_SHAPE_POINTS):
            shapes[i, j] /= norm**0.5 + 1e-150
    correlations, total = np.zeros(len(beats)), np.zeros(_SHAPE_POINTS)
    for i in range(-_SHAPE_NEIGHBOURS, len(beats)):
        product = norm = 0.0
        for j in range(_SHAPE_POINTS):
            if i + _SHAPE_NEIGHBOURS < len(beats):
                total[j] += shapes[i + _SHAPE_NEIGHBOURS, j]
            if i > _SHAPE_NEIGHBOURS:
                total[j] -= shapes[i - _SHAPE_NEIGHBOURS - 1, j]
            if i >= 0:
                product += shapes[i, j] * (total[j] - shapes[i, j])
                norm += (total[j] - shapes[i, j]) ** 2
        if i >= 0:
            correlations[i] = product / (norm**0.5 + 1e-9)
    return correlations
