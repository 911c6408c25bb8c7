"""Picks the one upstroke of each heartbeat from the slope of a pulse wave."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .filters import running_median
from .humps import tied_humps

# A stretch this long holds an upstroke even at 40 beats a minute.
_STRETCH_S = 1.5
_REFRACTORY_S = 0.25
# The wave reflected from the lower body follows the upstroke within this time. A sensor that rings puts a
# hump midway between beats, which may be later.
_ECHO_S, _RING_S = 0.45, 0.55
# Beats closer than this would be more than 180 a minute.
_FASTEST_S = 0.33
# Steepness beside that of the beats around: of a plain beat, and of the weakest that may be one.
_PLAIN, _WEAKEST = 0.5, 0.2
# Breathing cannot weaken every second beat so many times in a row.
_ALTERNATIONS = 4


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
def _is_echo(at: NDArray, heights: NDArray, last: int, i: int, rate_hz: float) -> bool:
    """Whether a steep rise is the last beat's second hump: soon after it, and less steep.

    A weak beat of a fast heart lies midway between its neighbours. There a hump must be much less
    steep, or come after every beat.
    """
    since, until = at[i] - at[last], at[min(i + 1, len(at) - 1)] - at[i]
    if abs(since - until) > 0.1 * (since + until):
        return since < _ECHO_S * rate_hz and heights[i] < 0.85 * heights[last]
    if since < _ECHO_S * rate_hz and heights[i] < 0.6 * heights[last]:
        return True
    return since < _RING_S * rate_hz and _alternates(heights, i, 0.9 if since < _FASTEST_S * rate_hz else 0.8)


@njit(cache=True)
def _alternates(heights: NDArray, i: int, share: float) -> bool:
    """Whether this rise is one of a row in which every second is under that share of both neighbours."""
    row = 0
    for direction in (-2, 2):
        j = i
        while 0 < j < len(heights) - 1 and heights[j] < share * min(heights[j - 1], heights[j + 1]):
            row, j = row + 1, j + direction
            if row > _ALTERNATIONS:
                return True
    return False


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

    alone, total = np.empty(count, np.int64), 0
    for i in range(count):
        if _unrivalled(at, heights, i, _REFRACTORY_S * rate_hz):
            alone[total] = i
            total += 1
    alone = alone[:total]
    # A fast heart's humps are told by their steepness alone, further on.
    humps = alone[tied_humps(slope, at[alone], heights[alone], _FASTEST_S * rate_hz)]
    heights[humps] = 0

    steep, total = np.empty(count, np.int64), 0
    for i in alone:
        if heights[i] > _PLAIN * usual[at[i] // size]:
            steep[total] = i
            total += 1
    plain, intervals, found, last = np.zeros(count, np.bool_), np.empty(count), 0, -1
    steep_at, steep_heights = at[steep[:total]], heights[steep[:total]]
    for n in range(total):
        if last >= 0:
            if _is_echo(steep_at, steep_heights, last, n, rate_hz):
                continue
            intervals[found] = min(steep_at[n] - steep_at[last], 2 * rate_hz)
            found += 1
        plain[steep[n]], last = True, n
    rhythm = running_median(intervals[:found], 15)

    beats, periods, strengths = np.empty(count, np.int64), np.empty(count), np.empty(count)
    kept = passed = 0
    for i in range(count if found else 0):
        period = rhythm[min(passed, found - 1)]
        passed += plain[i]
        reach = max((0.5 if plain[i] else 0.7) * period, _REFRACTORY_S * rate_hz)
        if heights[i] > 0 and _unrivalled(at, heights, i, reach):
            beats[kept], periods[kept], strengths[kept] = at[i], period, heights[i] / usual[at[i] // size]
            kept += 1
    return beats[:kept], periods[:kept], strengths[:kept]
