"""Finds second humps that lie midway between beats, however slow the heart and however high the hump.

A heart varies all its intervals alike. A hump is tied to its own beat, so if it were counted as a beat,
every second interval would carry all the variation.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .filters import running_mean

# A hump is tied to its beat if the time since that changes by under this share of the time until the next.
# A row of n humps must undercut that by a factor of exp(_CHANCE_MARGIN / √n).
_TIED_SHARE, _CHANCE_MARGIN = 0.85, 2.5
# Earlier in the cycle than this share, a weak rise that is tied to the last beat may be a premature one.
_MIDWAY = 0.47
# A row has at least this many humps. Among as many on either side, this share is every second rise.
_MIN_HUMPS, _MIN_PAIRED_SHARE = 15, 0.8
# A rise is timed by the part of it that has this share of its steepness.
_FOOT = 0.3


@njit(cache=True)
def tied_humps(slope: NDArray, at: NDArray, heights: NDArray, soonest: float) -> NDArray:
    """Which of these rises are such humps, in rows that lag their beats by at least `soonest` samples."""
    humps = np.zeros(len(at), np.bool_)
    weak = 1 + np.flatnonzero(heights[1:-1] < np.minimum(heights[:-2], heights[2:]))
    if len(weak) < _MIN_HUMPS:
        return humps
    paired = np.ones(len(weak))
    paired[1:] = weak[1:] - weak[:-1] == 2
    in_a_row = running_mean(paired, _MIN_HUMPS) > _MIN_PAIRED_SHARE
    first = 0
    for stop in range(len(weak) + 1):
        if stop == len(weak) or not in_a_row[stop]:
            if stop - first >= _MIN_HUMPS:
                humps[weak[first:stop]] = _tied(slope, at, weak[first:stop], soonest)
            first = stop + 1
    return humps


@njit(cache=True)
def _tied(slope: NDArray, at: NDArray, row: NDArray, soonest: float) -> NDArray:
    """Which weak rises of one row are humps. `since` and `until` are the times to the rises beside each."""
    since, until = np.empty(len(row)), np.empty(len(row))
    for n in range(len(row)):
        before, own, after = at[row[n] - 1 : row[n] + 2]
        centre = _centre(slope, own)
        since[n] = centre - _centre(slope, before)
        until[n] = _centre(slope, after) - centre
    midway = np.median(since / (since + until)) > _MIDWAY and np.median(since) >= soonest
    limit = _TIED_SHARE * np.exp(-_CHANCE_MARGIN / np.sqrt(len(row)))
    tied = np.median(np.abs(np.diff(since))) < limit * np.median(np.abs(np.diff(until)))
    # Where a hump is absent, the weak rise is a true beat, and comes twice as late.
    return (since < 1.4 * np.median(since)) & (midway and tied)


@njit(cache=True)
def _centre(slope: NDArray, at: int) -> float:
    """The centre of gravity of a rise, which noise moves less than its steepest point."""
    foot = _FOOT * slope[at]
    weight = slope[at] - foot
    moment = 0.0
    for direction in (-1, 1):
        i = at + direction
        while 0 <= i < len(slope) and slope[i] > foot:
            weight = weight + slope[i] - foot
            moment += (slope[i] - foot) * (i - at)
            i += direction
    return at + moment / weight
