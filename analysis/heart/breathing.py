"""Tells a heart that swings with breathing every two to four beats from one with early beats as often.

Both shorten every third interval or so. But early beats are tied to the beats before them, so their dips
all have one form. Breathing keeps its own time: the beats slide along one smooth swing, and its dips take
every form in turn. Breathing that stays exactly in step with the heart cannot be told apart.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .filters import running_mean

# Numbers of beats on either side: for the smoothness of the swing, and for its sliding.
_SMOOTHNESS_BEATS, _SLIDING_BEATS = 32, 150
# Fewer beats than this show neither.
_MIN_BEATS = 30
# The most that a sine may leave unexplained, beside the size of the changes.
_MAX_UNEXPLAINED = 0.4
# Dips of one form agree to 1, and those of all forms to 0.
_MAX_AGREEMENT = 0.7


@njit(cache=True)
def with_breathing(changes: NDArray) -> NDArray:
    """Which of these changes between intervals lie in such a swing."""
    if len(changes) < _MIN_BEATS:
        return np.zeros(len(changes), np.bool_)
    smooth = _smooth(changes)
    return smooth & _sliding(changes, smooth)


@njit(cache=True)
def _smooth(changes: NDArray) -> NDArray:
    """In a sine of any pace, the sum of each value's neighbours is a fixed multiple of that value."""
    sums = np.zeros(len(changes))
    sums[2:-1] = changes[1:-2] + changes[3:]
    power = running_mean(changes**2, _SMOOTHNESS_BEATS) + 1e-12
    explained = running_mean(sums * changes, _SMOOTHNESS_BEATS) ** 2 / power
    unexplained = running_mean(sums**2, _SMOOTHNESS_BEATS) - explained
    return unexplained < _MAX_UNEXPLAINED**2 * power


@njit(cache=True)
def _sliding(changes: NDArray, smooth: NDArray) -> NDArray:
    """A dip's form is how its rise compares with its fall. That goes round a circle as the beats slide."""
    dips, angles = np.zeros(len(changes)), np.zeros(len(changes))
    for i in range(1, len(changes) - 1):
        fall, rise = -changes[i], changes[i + 1]
        if smooth[i] and fall > 0 and rise > 0:
            dips[i] = 1
            angles[i] = np.pi * (rise - fall) / (rise + fall)
    mean_cosine = running_mean(dips * np.cos(angles), _SLIDING_BEATS)
    mean_sine = running_mean(dips * np.sin(angles), _SLIDING_BEATS)
    return np.hypot(mean_cosine, mean_sine) < _MAX_AGREEMENT * running_mean(dips, _SLIDING_BEATS)
