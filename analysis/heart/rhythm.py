"""Tells beats that are out of step from a heart's own swings.

Size alone cannot do it, since a young heart's sinus arrhythmia is as large as an early beat. But beats out
of step stand apart from the same heart's other swings. Intervals are in seconds.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .breathing import with_breathing
from .filters import running_mean, running_median

# Hearts of 40 to 180 beats a minute, with room for the usual interval and more for a single one.
_USUAL_S, _SINGLE_S = (0.31, 1.65), (0.27, 2.0)
# Sizes are shares of the usual interval. These are the least for an early beat, and for any other jump.
_LEAST_DIP, _LEAST_JUMP = 0.04, 0.2
# A pause of this size is a missed beat in any heart.
_SURE_PAUSE = 0.6
# A beat stands apart at this many times the mean size of the heart's own swings. A pause takes more,
# since a sound heart often slows for a beat or two.
_APART_SWINGS, _PAUSE_SWINGS = 4, 6.5
# The mean change and mean lead assumed among beats in doubt, at one beat a second. Faster hearts swing less.
_ASSUMED_CHANGE, _ASSUMED_LEAD = 0.03, 0.008
# Where under this share of beats stand apart, each must do so by this factor more among its nearest.
_RARE_SHARE, _RARE_FACTOR = 0.04, 1.5
# Up to this many early beats cannot be a swing with breathing.
_FEW_EARLY = 5
# Numbers of beats on either side: for the swings of the moment, and for this heart's usual ones.
_NEAR_BEATS, _FAR_BEATS = 8, 64
# In intervals: a pause, and a run of short ones.
_LONGEST_PAUSE, _LONGEST_RUN = 3, 12
_MAX_ROUNDS = 12
# Next to a spoilt stretch of this many intervals, as many must change by under this many mean swings.
_EDGE_INTERVALS, _EDGE_SWINGS = 3, 3


class _Steps(NamedTuple):
    """Each interval compared with its neighbours, in shares of the usual one."""

    usual_s: NDArray
    # From the interval before.
    changes: NDArray
    # How much shorter it is than both neighbours.
    dips: NDArray
    # How early the beat that ends it is, on a curve through two beats on either side. Breathing hardly shows.
    leads: NDArray
    # Whether its dip is in proportion to that lead. A pause nearby makes a lead too.
    fitting: NDArray


def out_of_step(intervals: NDArray) -> NDArray:
    """The intervals of an early, extra or missed beat. Give only those without a fault of the signal."""
    stray = (intervals < _SINGLE_S[0]) | (intervals > _SINGLE_S[1])
    # A stray interval stays in its place, so that its neighbours are judged beside it.
    return stray | _standing_apart(np.maximum(intervals, 0.1))


@njit(cache=True)
def _standing_apart(intervals: NDArray) -> NDArray:
    """The intervals that this heart's own swings do not explain."""
    count = len(intervals)
    if count < 3:
        return np.zeros(count, np.bool_)
    steps = _steps(intervals)
    assumed_change = _ASSUMED_CHANGE * steps.usual_s
    assumed_lead = _ASSUMED_LEAD * steps.usual_s
    assumed = assumed_change, assumed_lead
    early, doubted, change = _doubts(intervals, steps, assumed)
    if early.sum() > _FEW_EARLY:
        # Where breathing explains the frequent dips, they are this heart's own swings.
        breathing = with_breathing(steps.changes)
        if breathing.any():
            assumed_change[breathing] = running_mean(np.abs(steps.changes), _NEAR_BEATS)[breathing]
            assumed_lead[breathing] = running_mean(np.abs(steps.leads), _NEAR_BEATS)[breathing]
            early, doubted, change = _doubts(intervals, steps, assumed)
    if not doubted.any():
        return doubted
    # A deep breath makes a few large swings together. A lone early beat has calm around it.
    near_change, near_lead = _swings(steps, doubted, _NEAR_BEATS, assumed)
    early_share = running_mean(np.where(early, 1.0, 0.0), _FAR_BEATS)
    frequent = early_share > _RARE_SHARE + 2 / min(count, 2 * _FAR_BEATS + 1)
    early &= frequent | (_earliness(steps, near_change, near_lead) > _RARE_FACTOR)
    return _of_early_beats(early, steps) | _jumps(intervals, steps, np.maximum(change, near_change))


@njit(cache=True)
def _doubts(
    intervals: NDArray, steps: _Steps, assumed: tuple[NDArray, NDArray]
) -> tuple[NDArray, NDArray, NDArray]:
    """The early beats, all intervals in doubt, and the mean change among the others.

    Beats in doubt are left out of the measure of the heart's swings, so that frequent ones cannot vouch for
    each other. The doubts and the measure are revised in turn until they agree.
    """
    change, lead = assumed
    early = np.zeros(len(intervals), np.bool_)
    doubted = np.ones(len(intervals), np.bool_)
    for _ in range(_MAX_ROUNDS):
        early = _earliness(steps, change, lead) > 1
        before = doubted
        doubted = _of_early_beats(early, steps) | _jumps(intervals, steps, change)
        if (doubted == before).all():
            break
        change, lead = _swings(steps, doubted, _FAR_BEATS, assumed)
    return early, doubted, change


@njit(cache=True)
def _steps(intervals: NDArray) -> _Steps:
    count = len(intervals)
    # Where every second beat is early the median flips between two lengths, which the mean evens out.
    usual = running_mean(running_median(intervals, 11), 2)
    changes, dips, leads = np.zeros(count), np.zeros(count), np.zeros(count)
    for i in range(1, count):
        changes[i] = (intervals[i] - intervals[i - 1]) / usual[i]
    for i in range(1, count - 1):
        dips[i] = min(-changes[i], changes[i + 1])
    for i in range(1, count - 2):
        leads[i] = (2 * changes[i + 1] - changes[i] - changes[i + 2]) / 6
    dips[0] = min(1 - intervals[0] / usual[0], changes[1])
    dips[-1] = min(1 - intervals[-1] / usual[-1], -changes[-1])
    return _Steps(usual, changes, dips, leads, leads < 2.5 * dips)


@njit(cache=True)
def _swings(
    steps: _Steps, doubted: NDArray, half_width: int, assumed: tuple[NDArray, NDArray]
) -> tuple[NDArray, NDArray]:
    """The mean sizes of the changes and of the leads around each interval."""
    assumed_change, assumed_lead = assumed
    change = _mean_size(steps.changes, doubted, 0, half_width, assumed_change)
    lead = _mean_size(steps.leads, doubted, 2, half_width, assumed_lead)
    return change, lead


@njit(cache=True)
def _mean_size(values: NDArray, doubted: NDArray, ahead: int, half_width: int, assumed: NDArray) -> NDArray:
    """Of the values that rest on no doubted interval. The fewer they are, the more `assumed` counts.

    A value rests on its own interval, the one before, and `ahead` (0 or 2) after it.
    """
    sizes, clear = np.zeros(len(values)), np.zeros(len(values))
    for i in range(1, len(values) - ahead):
        if not (doubted[i - 1] or doubted[i] or doubted[i + ahead // 2] or doubted[i + ahead]):
            sizes[i] = abs(values[i])
            clear[i] = 1
    sizes, clear = running_mean(sizes, half_width), running_mean(clear, half_width)
    weights = (1 - clear) ** 2 / 2 + 1 / min(len(values), 2 * half_width + 1)
    return (sizes + weights * assumed) / (clear + weights)


@njit(cache=True, error_model="numpy")
def _earliness(steps: _Steps, change: NDArray, lead: NDArray) -> NDArray:
    """Over 1 where the beat that ends an interval stands apart as early, with or without a pause after it."""
    # A few seconds cannot show how far this heart swings, so there only a deeper dip counts.
    least_dip = _LEAST_DIP + 0.5 / len(change)
    earliness = np.zeros(len(change))
    for i, dip in enumerate(steps.dips):
        if dip > least_dip:
            by_lead = steps.leads[i] / lead[i] if steps.fitting[i] else 0.0
            earliness[i] = max(dip / change[i], by_lead) / _APART_SWINGS
    return earliness


@njit(cache=True)
def _of_early_beats(early: NDArray, steps: _Steps) -> NDArray:
    """The intervals on both sides of each early beat."""
    affected = early.copy()
    for i in np.flatnonzero(early):
        affected[i : i + 2] = True
        # A late beat makes the next look early, and has lengthened the interval before.
        if i > 1 and min(steps.changes[i - 1], -steps.changes[i] - steps.dips[i]) > steps.dips[i] / 2:
            affected[i - 1] = True
    return affected


@njit(cache=True)
def _jumps(intervals: NDArray, steps: _Steps, change: NDArray) -> NDArray:
    """Pauses that end as suddenly as they began, and runs of short intervals with the one that follows."""
    last = len(intervals) - 1
    usual = steps.usual_s
    jumps = np.zeros(len(intervals), np.bool_)
    for i, interval in enumerate(intervals):
        before = intervals[i - 1] if i > 0 else usual[i]
        limit = max(_LEAST_JUMP, _APART_SWINGS * change[i]) * usual[i]
        is_near_usual = 0.55 * usual[i] < interval < 1.7 * usual[i]
        if not (is_near_usual and _USUAL_S[0] < usual[i] < _USUAL_S[1]):
            jumps[i] = True
        pause = min(max(_LEAST_JUMP, _PAUSE_SWINGS * change[i]), _SURE_PAUSE) * usual[i]
        if interval - max(before, usual[i]) > pause:
            for stop in range(i + 1, min(i + _LONGEST_PAUSE, last + 1) + 1):
                after = intervals[stop] if stop <= last else usual[i]
                excess = intervals[i:stop] - max(before, after)
                if excess.max() > pause and excess.min() > pause / 2 and after - usual[i] < pause / 2:
                    jumps[i:stop] = True
        # A heart can slow within one beat, but from its usual pace it quickens only by degrees.
        level = min(before, usual[max(i - 6, 0)])
        if level - interval > limit:
            end = i
            while end < min(last, i + _LONGEST_RUN) and level - intervals[end] > limit / 2:
                end += 1
            jumps[i : end + 1] = True
    return jumps


@njit(cache=True)
def unsettled_edges(intervals: NDArray, trusted: NDArray, spoilt: NDArray) -> NDArray:
    """The trusted intervals at the edge of a spoilt stretch that are not yet in step with those beyond.

    This takes every interval, with whether movement or noise has spoilt it.
    """
    count = len(intervals)
    found = np.zeros(count, np.bool_)
    paired = np.flatnonzero(trusted[1:] & trusted[:-1]) + 1
    if not len(paired):
        return found
    changes = running_mean(np.abs(intervals[paired] - intervals[paired - 1]), _FAR_BEATS)
    start = 0
    while start < count:
        stop = start
        while stop < count and not trusted[stop]:
            stop += 1
        if stop - start >= _EDGE_INTERVALS and spoilt[start:stop].any():
            limit = _EDGE_SWINGS * changes[min(np.searchsorted(paired, start), len(paired) - 1)]
            for edge, direction in ((start - 1, -1), (stop, 1)):
                for depth in range(_EDGE_INTERVALS):
                    at = edge + direction * depth
                    beyond = at + direction
                    if not (0 <= beyond < count and trusted[at]):
                        break
                    if not trusted[beyond] or abs(intervals[at] - intervals[beyond]) > limit:
                        found[min(edge, at) : max(edge, at) + 1] = True
        start = stop + 1
    return found
