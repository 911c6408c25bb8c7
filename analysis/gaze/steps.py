"""Finds small saccades that noise hid from the segmentation. Positions are in degrees.

A Kalman filter that allows for drift also follows a step of about a degree, if noise blurs it. A step still
fits the samples around it better than a straight line does, which tells it from drift and from pursuit.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .segments import NOISE_FLOOR, NOISE_PRIOR_SAMPLES

# With less noise than this on either axis, the segmentation sees every step that matters.
_HIDING_NOISE = 0.15**2
# The samples that are compared on each side of a step: at least and at most.
_MIN_SAMPLES, _MAX_SAMPLES = 6, 12
# By how much a step must fit better than no movement, and than steady movement, in chi-square.
_BEATS_REST, _BEATS_LINE = 30.0, 4.0
# A tracker's wander over this time adds to the error of a step.
_WANDER_S = 0.5


@njit(cache=True, nogil=True, error_model="numpy")
def split_at_steps(
    time: NDArray, position: NDArray, noise: NDArray, wander: NDArray, segments: NDArray, least_step: float
) -> NDArray:
    """The segments, in rows as `best_segments` gives them, with each divided at its steps."""
    parts = np.empty((len(time), 3), np.int64)
    count = 0
    for row in range(len(segments)):
        waiting = [(segments[row, 0], segments[row, 1], segments[row, 2])]
        while waiting:
            first, last, moves = waiting.pop()
            at = _clearest_step(time, position, noise, wander, first, last + 1, least_step)
            if at < 0:
                parts[count, 0], parts[count, 1], parts[count, 2] = first, last, moves
                count += 1
            else:
                waiting.append((at, last, 0))
                waiting.append((first, at - 1, 0))
    return parts[:count]


@njit(cache=True, nogil=True, error_model="numpy")
def _clearest_step(
    time: NDArray, position: NDArray, noise: NDArray, wander: NDArray, first: int, end: int, least_step: float
) -> int:
    """The first sample after it, or -1 if there is none."""
    best_at, best = -1, _BEATS_REST
    for at in range(first + _MIN_SAMPLES, end - _MIN_SAMPLES + 1):
        if min(noise[0, at], noise[1, at]) < _HIDING_NOISE:
            continue
        low, high = max(first, at - _MAX_SAMPLES), min(end, at + _MAX_SAMPLES)
        step_x = position[0, at:high].mean() - position[0, low:at].mean()
        step_y = position[1, at:high].mean() - position[1, low:at].mean()
        if step_x**2 + step_y**2 < least_step**2:
            continue
        over_rest = over_line = 0.0
        for axis in range(2):
            values = position[axis, low:high]
            on_rest, on_line = _gains_of_step(time[low:high], values, at - low, noise[axis, at], wander[axis])
            over_rest += on_rest
            over_line += on_line
        if over_line > _BEATS_LINE and over_rest > best:
            best_at, best = at, over_rest
    return best_at


@njit(cache=True, nogil=True, error_model="numpy")
def _gains_of_step(
    time: NDArray, values: NDArray, at: int, noise: float, wander: float
) -> tuple[float, float]:
    """How much better a step before sample `at` fits one axis than a constant does, and than a line."""
    size = len(values)
    before, after = values[:at].mean(), values[at:].mean()
    mean_time = time.mean()
    squares = products = previous = time_squares = time_products = 0.0
    for i in range(size):
        residual = values[i] - (before if i < at else after)
        squares += residual**2
        products += residual * previous
        previous = residual
        time_squares += (time[i] - mean_time) ** 2
        time_products += (time[i] - mean_time) * (values[i] - before)
    variance = (squares + NOISE_PRIOR_SAMPLES * noise) / (size - 2 + NOISE_PRIOR_SAMPLES) + NOISE_FLOOR
    # Noise that carries over from sample to sample averages out more slowly.
    carry_over = min(max(products / (squares + 1e-12), 0.0), 0.95)
    variance *= (1 + carry_over) / (1 - carry_over)
    weight = at * (size - at) / size
    # The sums of squares that each explains.
    by_step = weight * (after - before) ** 2
    by_line = time_products**2 / time_squares
    return by_step / (variance + weight * wander * _WANDER_S), (by_step - by_line) / variance
