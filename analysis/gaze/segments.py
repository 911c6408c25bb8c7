"""The likeliest division of gaze into still stretches, steadily moving ones and samples in flight.

Every sample opens two hypotheses, that a fixation starts here and that pursuit does. Each follows
the gaze with a Kalman filter per axis and learns its own noise. Dynamic programming keeps the
cheapest account of the samples so far. Costs are minus twice the log-likelihood, so they scale with
the noise by themselves. Positions are in degrees.
"""

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

# The cost of a saccade, of a pursuit rather than a fixation, and of a sample in flight.
_SACCADE_COST = 14.0
_PURSUIT_COST = 4.0
_FLIGHT_COST = 9.5
# Short fixations are rare. This extra cost falls to nothing at the usual duration.
_BRIEF_COST = 20.0
_USUAL_S = 0.2
# A fixation beside a loss may have gone on unseen, so this share of the loss counts towards its duration.
_UNSEEN_SHARE = 0.5
# One wild sample can cost no more than this on an axis, and does not move the filter.
_OUTLIER_COST = 13.0
# How far the signal wanders during a fixation, in deg^2/s. Eyelids and pupil size disturb y more.
_DRIFT = (0.1, 0.25)
# The variance of the speed of pursuit at its start, and its growth, which is faster in fast pursuit.
_FIRST_SPEED_VARIANCE = 8.0**2
_SPEED_DRIFT, _SPEED_DRIFT_RATE = 30.0, 4.0
NOISE_FLOOR = 0.04**2
# The noise around a segment counts as this many of its own samples.
NOISE_PRIOR_SAMPLES = 8
_NOISE_BLOCK = 30
# Slow noise is measured over this many samples either way, in at most so many places.
_WANDER_LAG, _WANDER_PLACES = 3, 5000
# The eye's own drift adds up to this to the variance at that lag, and chance a share of 10 / sqrt(places).
_EYE_VARIANCE, _CHANCE = 0.1**2, 10.0
# A random walk that explained all the rest would have 1.5. Trackers' noise turns back, and so goes less far.
_WANDER_SHARE = 0.7
# A second difference has six times the variance, and the median of a squared normal is 0.455.
_MEDIAN_PER_VARIANCE = 6 * 0.455
_HYPOTHESES = 8
_RULED_OUT = 1e300
# The state of a Kalman filter: its estimates, their covariance, and the noise that it has learnt.
_PLACE, _SPEED, _PLACE_VARIANCE, _COVARIANCE, _SPEED_VARIANCE, _NOISE = range(6)


def local_noise(values: NDArray) -> NDArray:
    """Noise variance at each sample. The median second difference ignores saccades and pursuit."""
    second_differences = np.diff(values, 2) ** 2
    if not len(second_differences):
        return np.zeros(len(values))
    width = min(3 * _NOISE_BLOCK, len(second_differences))
    firsts = np.clip(
        np.arange(0, len(values), _NOISE_BLOCK) - _NOISE_BLOCK, 0, len(second_differences) - width
    )
    around = np.sort(sliding_window_view(second_differences, width)[firsts])
    median = (around[:, width // 2] + around[:, (width - 1) // 2]) / 2
    return np.repeat(median / _MEDIAN_PER_VARIANCE, _NOISE_BLOCK)[: len(values)]


def tracker_wander(position: NDArray, broken: NDArray, step_s: float, per_bin: int) -> NDArray:
    """For each axis, how far the tracker's own error wanders, in deg^2/s. Mostly it is 0.

    A tracker that smooths its signal makes slow swings of its noise, which would pass for small saccades.
    They show in second differences that grow with the lag between saccades, as those of white noise do not.
    """
    steps = np.abs(np.diff(position))
    if steps.shape[1] < 2 * _WANDER_LAG:
        return np.zeros(2)
    every = steps.shape[1] // _WANDER_PLACES + 1
    # Six median steps are four standard deviations.
    is_jump = (steps > 6 * np.median(steps[:, ::every], axis=1, keepdims=True) + 0.05).any(axis=0)
    jumps_so_far = np.r_[0, np.cumsum(is_jump | broken[1:])]
    is_steady = jumps_so_far[2 * _WANDER_LAG :] == jumps_so_far[: -2 * _WANDER_LAG]
    middles = np.flatnonzero(is_steady)[::every] + _WANDER_LAG
    if len(middles) < _NOISE_BLOCK:
        return np.zeros(2)

    def variance(lag: int) -> NDArray:
        second_differences = (
            position[:, middles - lag] - 2 * position[:, middles] + position[:, middles + lag]
        )
        return np.median(second_differences**2, axis=1) / _MEDIAN_PER_VARIANCE

    chance = 1 + _CHANCE / np.sqrt(len(middles))
    expected = variance(1) * per_bin * chance + _EYE_VARIANCE
    return _WANDER_SHARE * np.maximum(variance(_WANDER_LAG) - expected, 0) / step_s


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def best_segments(
    time: NDArray,
    position: NDArray,
    noise: NDArray,
    wander: NDArray,
    broken: NDArray,
    step_s: float,
    limit_s: float,
) -> NDArray:
    """Rows of first sample, last sample and whether it moves.

    No segment runs into a `broken` sample, or passes over wild samples for longer than `limit_s`.
    """
    # By hypothesis.
    cost = np.zeros(_HYPOTHESES)
    first = np.zeros(_HYPOTHESES, np.int64)
    moving = np.zeros(_HYPOTHESES, np.int64)
    last_trusted = np.zeros(_HYPOTHESES, np.int64)  # the latest sample that was no outlier
    filters = np.zeros((_HYPOTHESES, 2, 6))  # one for each axis
    # The cheapest account of the samples up to i ends with a segment from here, or with -1 for flight.
    chosen_first = np.full(len(time), -1)
    chosen_moving = np.zeros(len(time), np.bool_)
    # Entry i is for the loss before sample i.
    unseen_s = np.zeros(len(time) + 1)
    for i in range(1, len(time)):
        unseen_s[i] = _UNSEEN_SHARE * min(max(time[i] - time[i - 1] - step_s, 0.0), limit_s)
    best = 0.0
    alive = 0
    for i in range(len(time)):
        if broken[i]:
            alive = 0
            dt = step_s
        else:
            dt = time[i] - time[i - 1]
        so_far = best + np.log((noise[0, i] + NOISE_FLOOR) * (noise[1, i] + NOISE_FLOOR))
        best = so_far + _FLIGHT_COST

        # Carry each hypothesis on to this sample.
        for k in range(alive):
            if last_trusted[k] < i - 1 and time[i] - time[last_trusted[k]] - step_s > limit_s:
                cost[k] = _RULED_OUT
            determinant = 1.0
            is_outlier = False
            for axis in range(2):
                drift = _DRIFT[axis] + wander[axis]
                state = filters[k, axis]
                surprise, variance = _update(state, position[axis, i], dt, drift, moving[k], i - first[k])
                cost[k] += surprise
                determinant *= variance
                is_outlier |= surprise >= _OUTLIER_COST
            if not is_outlier:
                last_trusted[k] = i
            cost[k] += np.log(determinant)
            duration_s = unseen_s[first[k]] + time[i] - time[first[k]] + step_s + unseen_s[i + 1]
            total = cost[k] + _BRIEF_COST * max(1 - duration_s / _USUAL_S, 0.0)
            if total < best:
                best = total
                chosen_first[i] = first[k]
                chosen_moving[i] = moving[k] > 0

        # Open two more. When there is no room, each replaces the costliest of the older ones.
        for moves in range(2):
            k = alive
            if alive < _HYPOTHESES:
                alive += 1
            else:
                k = 0 if first[0] < i else 1
                for other in range(alive):
                    if first[other] < i and cost[other] > cost[k]:
                        k = other
            # Each lost sample is one more chance for a saccade to have happened.
            cost[k] = so_far + _SACCADE_COST + moves * _PURSUIT_COST - np.log(max(dt / step_s, 1.0))
            first[k] = last_trusted[k] = i
            moving[k] = moves
            for axis in range(2):
                _start(filters[k, axis], position[axis, i], noise[axis, i], moves)
    return _trace_back(chosen_first, chosen_moving)


@njit(inline="always")
def _start(state: NDArray, value: float, noise: float, moves: int) -> None:
    state[_PLACE] = value
    state[_SPEED] = 0.0
    state[_PLACE_VARIANCE] = noise + NOISE_FLOOR
    state[_COVARIANCE] = 0.0
    state[_SPEED_VARIANCE] = moves * _FIRST_SPEED_VARIANCE
    state[_NOISE] = noise


@njit(inline="always")
def _update(
    state: NDArray, value: float, dt: float, drift: float, moves: int, samples: int
) -> tuple[float, float]:
    """Give a filter that has had so many `samples` one more.

    Returns the squared error of its prediction, in variances and capped, and that variance.
    """
    noise = state[_NOISE] + NOISE_FLOOR
    place_variance = state[_PLACE_VARIANCE] + dt * (
        2 * state[_COVARIANCE] + dt * state[_SPEED_VARIANCE] + drift
    )
    covariance = state[_COVARIANCE] + dt * state[_SPEED_VARIANCE]
    speed_drift = moves * (_SPEED_DRIFT + _SPEED_DRIFT_RATE * state[_SPEED] ** 2)
    speed_variance = state[_SPEED_VARIANCE] + speed_drift * dt
    state[_PLACE] += dt * state[_SPEED]

    error = value - state[_PLACE]
    variance = place_variance + noise
    surprise = min(error * error / variance, _OUTLIER_COST)
    gain = 1 / variance if surprise < _OUTLIER_COST else 0.0
    state[_PLACE] += gain * place_variance * error
    state[_SPEED] += gain * covariance * error
    state[_PLACE_VARIANCE] = place_variance - gain * place_variance * place_variance
    state[_COVARIANCE] = covariance - gain * place_variance * covariance
    state[_SPEED_VARIANCE] = speed_variance - gain * covariance * covariance
    state[_NOISE] += (surprise * noise - state[_NOISE]) / (NOISE_PRIOR_SAMPLES + samples)
    return surprise, variance


@njit(cache=True, nogil=True)
def _trace_back(chosen_first: NDArray, chosen_moving: NDArray) -> NDArray:
    """The segments of the cheapest account of all the samples, read from its end."""
    segments = np.empty((len(chosen_first) // 2, 3), np.int64)
    row = len(segments)
    i = len(chosen_first) - 1
    while i >= 0:
        if chosen_first[i] >= 0:
            row -= 1
            segments[row, 0], segments[row, 1], segments[row, 2] = chosen_first[i], i, chosen_moving[i]
            i = chosen_first[i]
        i -= 1
    return segments[row:]
