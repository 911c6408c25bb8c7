"""The default detector: segments the gaze, joins what no saccade parts, and times the edges."""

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
_MIN_SEEN_SHARE = 0.25


def adaptive(trace: Trace, settings: FixationSettings) -> tuple[NDArray, NDArray]:
    """Onsets and offsets of fixation and pursuit, from a trace in degrees."""
    limit_s = settings.bridging_limit_s + GUARD_S
    broken = np.r_[True, trace.lost_s > limit_s]
    per_bin = max(round(1 / trace.interval_s / _WORKING_RATE_HZ), 1)
    step_s = per_bin * trace.interval_s
    time, position, starts = trace.time_s, np.array([trace.x, trace.y]), np.arange(len(broken))
    if per_bin > 1:
        tick = np.floor((time - time[0]) / step_s + 1e-3)
        starts = np.flatnonzero(broken | (np.diff(tick, prepend=0) > 0))
        sizes = np.diff(starts, append=len(time))
        time, position = (np.add.reduceat(values, starts, axis=-1) / sizes for values in (time, position))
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
    first, last = starts[spans[:, 0]], np.r_[starts[1:], len(broken)][spans[:, 1]] - 1
    onset, offset = time_edges(trace, first, last, jumps, per_bin, limit_s)
    duration, seen = offset - onset, (last + 1 - first) * trace.interval_s
    keep = (duration >= max(settings.shortest_s - GUARD_S, GUARD_S)) & (seen >= _MIN_SEEN_SHARE * duration)
    return onset[keep], offset[keep]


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
    spans, jumps = np.empty((len(segments), 2), np.int64), np.zeros((len(segments), 2, 2))
    count, before_first, before_last, before_moves = 0, 0, 0, False
    for row in range(len(segments)):
        first, last, moves = segments[row, 0], segments[row, 1], segments[row, 2] > 0
        lasts = time[last] - time[first]
        travel = np.hypot(position[0, last] - position[0, first], position[1, last] - position[1, first])
        if lasts + step_s < _MIN_SEGMENT_S or (moves and travel > _MAX_PURSUIT_DEG_S * lasts):
            continue
        joins = False
        if count and stretch[first] == stretch[before_last]:
            at, size = (time[before_last] + time[first]) / 2, 0.0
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
    n = st = sv = stt = stv = svv = 0.0
    way = 1 if far > edge else -1
    for i in range(edge, far + way, way):
        if abs(time[i] - time[edge]) > _END_S + GUARD_S:
            break
        t, v = time[i] - at, values[i] - values[edge]
        n, st, sv, stt, stv, svv = n + 1, st + t, sv + v, stt + t * t, stv + t * v, svv + v * v
    prior = noise[edge] + NOISE_FLOOR
    place, leverage, residual = sv / n, 1 / n, svv - sv * sv / n
    if moves:
        # The ridge keeps a few noisy samples from implying more than about 10 degrees a second.
        spread, together = stt - st * st / n + prior / 10**2, stv - st * sv / n
        place -= st / n * together / spread
        leverage += (st / n) ** 2 / spread
        residual -= together**2 / spread
    variance = (residual + NOISE_PRIOR_SAMPLES * prior) / (n - 1 + NOISE_PRIOR_SAMPLES)
    return values[edge] + place, variance * leverage
