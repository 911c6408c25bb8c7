"""The default detector: segments the gaze, joins segments with no saccade between, and times the edges."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ...configs.fixations import FixationSettings
from .edges import MAX_EXCURSION_S, time_edges
from .segments import NOISE_FLOOR, NOISE_PRIOR_SAMPLES, best_segments, local_noise, tracker_wander
from .steps import split_at_steps
from .trace import GUARD_S, Trace

# Faster recordings are averaged down to about this rate, so one set of constants serves them all.
_WORKING_RATE_HZ = 60
# Anything briefer or faster is part of a saccade or a blink.
_MIN_SEGMENT_S, _MAX_PURSUIT_DEG_S = 0.04, 40.0
# A jump is measured from this much of each segment, and must stand clear of its standard error.
_END_S = 0.15
_JUMP_Z = 3.0
# A few noisy samples must not imply a pursuit much faster than this.
_LIKELY_PURSUIT_DEG_S = 10
_MIN_SEEN_SHARE = 0.25


def adaptive(trace: Trace, settings: FixationSettings) -> tuple[NDArray, NDArray]:
    """Onsets and offsets of fixation and pursuit, from a trace in degrees."""
    limit_s = settings.bridging_limit_s + GUARD_S
    # The samples that follow a loss too long to bridge.
    broken = np.r_[True, trace.lost_s > limit_s]
    per_bin = max(round(1 / trace.interval_s / _WORKING_RATE_HZ), 1)
    step_s = per_bin * trace.interval_s
    time, position, starts = _binned(trace, broken, per_bin)
    fast_noise = np.array([local_noise(axis) for axis in position])
    # Averaging removes fast noise but not the slow kind that mimics saccades, so it is given no credit.
    noise = fast_noise * per_bin
    wander = tracker_wander(position, broken[starts], step_s, per_bin)
    segments = best_segments(time, position, noise, wander, broken[starts], step_s, limit_s)
    segments = split_at_steps(time, position, fast_noise, wander, segments, settings.merge_distance_deg)
    stretch = np.cumsum(broken)[starts]
    spans, jumps = _join(
        time, position, noise, stretch, segments, step_s, limit_s, settings.merge_distance_deg
    )
    ends = np.r_[starts[1:], len(broken)]
    first = starts[spans[:, 0]]
    last = ends[spans[:, 1]] - 1
    onset, offset = time_edges(trace, first, last, jumps, per_bin, limit_s)
    duration_s = offset - onset
    seen_s = (last + 1 - first) * trace.interval_s
    is_long_enough = duration_s >= max(settings.shortest_s - GUARD_S, GUARD_S)
    keep = is_long_enough & (seen_s >= _MIN_SEEN_SHARE * duration_s)
    return onset[keep], offset[keep]


def _binned(trace: Trace, broken: NDArray, per_bin: int) -> tuple[NDArray, NDArray, NDArray]:
    """Time and position averaged in bins of `per_bin` intervals, and the first sample of each bin."""
    time = trace.time_s
    position = np.array([trace.x, trace.y])
    if per_bin == 1:
        return time, position, np.arange(len(time))
    bins = np.floor((time - time[0]) / (per_bin * trace.interval_s) + 1e-3)
    starts = np.flatnonzero(broken | (np.diff(bins, prepend=0) > 0))
    sizes = np.diff(starts, append=len(time))
    return np.add.reduceat(time, starts) / sizes, np.add.reduceat(position, starts, axis=1) / sizes, starts


@njit(cache=True, nogil=True, error_model="numpy")
def _join(
    time: NDArray,
    position: NDArray,
    noise: NDArray,
    stretch: NDArray,
    segments: NDArray,
    step_s: float,
    limit_s: float,
    merge_distance: float,
) -> tuple[NDArray, NDArray]:
    """Each fixation's first and last sample, and where the saccade into it began and ended."""
    spans = np.empty((len(segments), 2), np.int64)
    jumps = np.zeros((len(segments), 2, 2))  # by fixation, start or end, and axis
    count = 0
    before_first = before_last = 0
    before_moves = False
    for row in range(len(segments)):
        first, last = segments[row, 0], segments[row, 1]
        moves = segments[row, 2] > 0
        length_s = time[last] - time[first]
        travel = np.hypot(position[0, last] - position[0, first], position[1, last] - position[1, first])
        if length_s + step_s < _MIN_SEGMENT_S or (moves and travel > _MAX_PURSUIT_DEG_S * length_s):
            continue
        joins = False
        if count and stretch[first] == stretch[before_last]:
            at = (time[before_last] + time[first]) / 2
            size = 0.0  # of the jump, squared, where 1 is the least that counts as a saccade
            for axis in range(2):
                values, variance = position[axis], noise[axis]
                start, start_error = _end(time, values, variance, before_last, before_first, before_moves, at)
                end, end_error = _end(time, values, variance, first, last, moves, at)
                jumps[count, 0, axis], jumps[count, 1, axis] = start, end
                size += (end - start) ** 2 / (merge_distance**2 + _JUMP_Z**2 * (start_error + end_error))
            in_flight = first - before_last - 1
            # Wild samples in the middle of a blink do not make it two short gaps.
            between_s = time[first] - time[before_last] - step_s
            too_long = in_flight > 0 and between_s > max(limit_s, MAX_EXCURSION_S)
            joins = size < 1 and in_flight * step_s < MAX_EXCURSION_S and not too_long
        if not joins:
            spans[count, 0] = first
            count += 1
        spans[count - 1, 1] = last
        if not joins or moves or before_moves:
            before_first = first
        before_last, before_moves = last, moves
    return spans[:count], jumps[:count]


@njit(cache=True, nogil=True, error_model="numpy")
def _end(
    time: NDArray, values: NDArray, noise: NDArray, edge: int, far: int, moves: bool, at: float
) -> tuple[float, float]:
    """Where the end of a segment at sample `edge` puts the gaze at time `at`, and the variance of that."""
    # Sums over the samples near the edge, of their times t and values v.
    n = sum_t = sum_v = sum_tt = sum_tv = sum_vv = 0.0
    direction = 1 if far > edge else -1
    for i in range(edge, far + direction, direction):
        if abs(time[i] - time[edge]) > _END_S + GUARD_S:
            break
        t = time[i] - at
        v = values[i] - values[edge]
        n += 1
        sum_t += t
        sum_v += v
        sum_tt += t * t
        sum_tv += t * v
        sum_vv += v * v
    prior = noise[edge] + NOISE_FLOOR
    place = sum_v / n
    leverage = 1 / n
    residual = sum_vv - sum_v * sum_v / n
    if moves:
        # A ridge regression on time.
        time_squares = sum_tt - sum_t * sum_t / n + prior / _LIKELY_PURSUIT_DEG_S**2
        products = sum_tv - sum_t * sum_v / n
        place -= sum_t / n * products / time_squares
        leverage += (sum_t / n) ** 2 / time_squares
        residual -= products**2 / time_squares
    variance = (residual + NOISE_PRIOR_SAMPLES * prior) / (n - 1 + NOISE_PRIOR_SAMPLES)
    return values[edge] + place, variance * leverage
