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
# Steepness relative to the beats around: of a strong beat, and of the weakest that may be one.
_STRONG, _WEAKEST = 0.5, 0.2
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
def _is_steepest(at: NDArray, heights: NDArray, i: int, radius: float) -> bool:
    """Whether this rise is the steepest within `radius` samples."""
    for direction in (-1, 1):
        j = i + direction
        while 0 <= j < len(at) and abs(at[j] - at[i]) < radius:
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
    since = at[i] - at[last]
    until = at[min(i + 1, len(at) - 1)] - at[i]
    is_midway = abs(since - until) <= 0.1 * (since + until)
    if not is_midway:
        return since < _ECHO_S * rate_hz and heights[i] < 0.85 * heights[last]
    if since < _ECHO_S * rate_hz and heights[i] < 0.6 * heights[last]:
        return True
    share = 0.9 if since < _FASTEST_S * rate_hz else 0.8
    return since < _RING_S * rate_hz and _alternates(heights, i, share)


@njit(cache=True)
def _alternates(heights: NDArray, i: int, share: float) -> bool:
    """Whether this rise is one of a row in which every second is under that share of both neighbours."""
    row = 0
    for direction in (-2, 2):
        j = i
        while 0 < j < len(heights) - 1 and heights[j] < share * min(heights[j - 1], heights[j + 1]):
            row += 1
            j += direction
            if row > _ALTERNATIONS:
                return True
    return False


@njit(cache=True)
def find_upstrokes(slope: NDArray, rises: NDArray, rate_hz: float) -> tuple[NDArray, NDArray, NDArray]:
    """The sample of each beat's steepest rise, the usual interval there in samples, and its relative height.

    The strong beats give the local rhythm, which then tells weak beats from second humps and noise.
    `rises` has the steepest rise of each stretch.
    """
    at, usual = _candidates(slope, rises, rate_hz)
    heights = slope[at]
    is_alone = np.zeros(len(at), np.bool_)
    for i in range(len(at)):
        is_alone[i] = _is_steepest(at, heights, i, _REFRACTORY_S * rate_hz)
    alone = np.flatnonzero(is_alone)
    # A fast heart's humps are told by their steepness alone, as echoes.
    humps = alone[tied_humps(slope, at[alone], heights[alone], _FASTEST_S * rate_hz)]
    heights[humps] = 0

    steep = alone[heights[alone] > _STRONG * usual[alone]]
    strong = steep[_not_echoes(at[steep], heights[steep], rate_hz)]
    if len(strong) < 2:
        return at[:0], np.empty(0), np.empty(0)
    intervals = np.minimum(at[strong[1:]] - at[strong[:-1]], 2 * rate_hz)
    rhythm = running_median(intervals, 15)

    is_beat = np.zeros(len(at), np.bool_)
    periods = np.empty(len(at))
    passed = 0  # strong beats
    for i in range(len(at)):
        periods[i] = rhythm[min(passed, len(rhythm) - 1)]
        share = 0.7
        if passed < len(strong) and strong[passed] == i:
            share = 0.5
            passed += 1
        radius = max(share * periods[i], _REFRACTORY_S * rate_hz)
        is_beat[i] = heights[i] > 0 and _is_steepest(at, heights, i, radius)
    beats = np.flatnonzero(is_beat)
    return at[beats], periods[beats], heights[beats] / usual[beats]


@njit(cache=True)
def _candidates(slope: NDArray, rises: NDArray, rate_hz: float) -> tuple[NDArray, NDArray]:
    """The peaks of the slope that are steep enough for a weak beat, and the usual steepness at each."""
    usual = running_median(rises, 7)
    size = int(_STRETCH_S * rate_hz)
    at = np.empty(len(slope) // 2, np.int64)
    count = 0
    for i in range(2, len(slope) - 2):
        if slope[i - 1] < slope[i] >= slope[i + 1] and slope[i] > _WEAKEST * usual[i // size] > 0:
            at[count] = i
            count += 1
    return at[:count], usual[at[:count] // size]


@njit(cache=True)
def _not_echoes(at: NDArray, heights: NDArray, rate_hz: float) -> NDArray:
    is_kept = np.zeros(len(at), np.bool_)
    last = -1
    for i in range(len(at)):
        if last < 0 or not _is_echo(at, heights, last, i, rate_hz):
            is_kept[i] = True
            last = i
    return is_kept
