"""Times the edges of fixations, leaving room for saccades that slow or noisy samples barely show."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .trace import Trace, spans_s

# Segments with more flight between them stay apart, even if the gaze came back.
MAX_EXCURSION_S = 0.075
# The main sequence: a saccade lasts 21 ms and 2.2 ms a degree.
_SACCADE_S, _SACCADE_S_PER_DEG, _LARGEST_DEG = 0.021, 0.0022, 30.0
# Gaze then wobbles, by an amount that differs with the person and the tracker. The wobble grows with the root
# of the saccade's size, dies away with this time constant, and has ended when it is this small.
_USUAL_SACCADE_DEG, _WOBBLE_DECAY_S, _AT_REST_DEG = 5.0, 0.018, 0.1
# From a saccade's end, the borders of three windows: the landing, the eye at rest, and a control.
_WOBBLE_WINDOWS_S = np.array([-0.007, 0.023, 0.073, 0.103])
# The usual wobble counts as this many of the recording's saccades, and none counts beyond this many deg^2.
_USUAL_WOBBLE_DEG, _PRIOR_SACCADES, _LARGEST_EXCESS = 0.33, 8, 0.5
# A loss this long with wild samples beside it is a blink, after which the lid takes this long to clear.
_BLINK_S, _REOPENING_S = 0.03, 0.018
# Where a saccade fell in a gap, each neighbour gets this share of the rest of it.
_GAP_SHARE = 1 / 4


def time_edges(
    trace: Trace, first: NDArray, last: NDArray, jumps: NDArray, per_bin: int, limit_s: float
) -> tuple[NDArray, NDArray]:
    """Onsets and offsets of fixations, from their first and last samples in a trace in degrees.

    `jumps` holds where the saccade into each began and ended. The fixations were found in averages of
    `per_bin` samples, and `limit_s` is the bridging limit.
    """
    onset, offset = spans_s(trace, first, last)
    size_deg = np.minimum(np.linalg.norm(jumps[:, 1] - jumps[:, 0], axis=1), _LARGEST_DEG)
    saccade_s = _SACCADE_S + _SACCADE_S_PER_DEG * size_deg
    middle_s = _midpoints(trace.time_s, trace.x, trace.y, first, last, jumps, per_bin - 1)
    start_s, end_s = middle_s - saccade_s / 2, middle_s + saccade_s / 2
    wobble_deg = _wobble_deg(trace.time_s, trace.x, trace.y, trace.lost_s, first, last, end_s, offset)
    own_wobble_deg = wobble_deg * np.sqrt(size_deg / _USUAL_SACCADE_DEG)
    settled_s = end_s + _WOBBLE_DECAY_S * np.log(np.maximum(own_wobble_deg / _AT_REST_DEG, 1))
    _move_edges(
        trace.lost_s, trace.interval_s, first, last, start_s, settled_s, per_bin, limit_s, onset, offset
    )
    return onset, offset


@njit(cache=True, nogil=True, error_model="numpy")
def _midpoints(
    time: NDArray, x: NDArray, y: NDArray, first: NDArray, last: NDArray, jumps: NDArray, margin: int
) -> NDArray:
    """When the saccade into each fixation was half done, looking `margin` samples into its neighbours.

    The share of the jump that is still to go, integrated over time, gives that to a fraction of a sample.
    """
    middle_s = np.full(len(first), np.nan)
    for k in range(1, len(first)):
        a = max(last[k - 1] - margin, first[k - 1])
        b = min(first[k] + margin, last[k])
        x0, y0 = jumps[k, 0, 0], jumps[k, 0, 1]
        dx, dy = jumps[k, 1, 0] - x0, jumps[k, 1, 1] - y0
        middle_s[k] = time[a]
        before = 1.0
        for i in range(a + 1, b + 1):
            gone = ((x[i] - x0) * dx + (y[i] - y0) * dy) / (dx * dx + dy * dy + 1e-12)
            to_go = 1 - min(max(gone, 0.0), 1.0) if i < b else 0.0
            middle_s[k] += (before + to_go) / 2 * (time[i] - time[i - 1])
            before = to_go
    return middle_s


@njit(cache=True, nogil=True, error_model="numpy")
def _wobble_deg(
    time: NDArray,
    x: NDArray,
    y: NDArray,
    lost_s: NDArray,
    first: NDArray,
    last: NDArray,
    end_s: NDArray,
    offset: NDArray,
) -> float:
    """The RMS distance of landing gaze from where it comes to rest, over the recording's saccades.

    The control lies as far after the rest as the landing lies before it, so noise, drift and pursuit add
    the same to both, and cancel. Noise therefore hides the wobble in one saccade but not in their mean.
    """
    total = _PRIOR_SACCADES * _USUAL_WOBBLE_DEG**2
    count = _PRIOR_SACCADES
    for k in range(1, len(first)):
        if lost_s[last[k - 1] : first[k]].any() or end_s[k] + _WOBBLE_WINDOWS_S[-1] >= offset[k]:
            continue
        near = last[k - 1]
        landing, rest, control, end = near + np.searchsorted(
            time[near : last[k] + 1], end_s[k] + _WOBBLE_WINDOWS_S
        )
        if not landing < rest < control < end:
            continue
        rest_x, rest_y = x[rest:control].mean(), y[rest:control].mean()
        excess = 0.0
        for i in range(landing, rest):
            excess += ((x[i] - rest_x) ** 2 + (y[i] - rest_y) ** 2) / (rest - landing)
        for i in range(control, end):
            excess -= ((x[i] - rest_x) ** 2 + (y[i] - rest_y) ** 2) / (end - control)
        total += min(max(excess, -_LARGEST_EXCESS), _LARGEST_EXCESS)
        count += 1
    return np.sqrt(max(total / count, 0.0))


@njit(cache=True, nogil=True, error_model="numpy")
def _move_edges(
    lost_s: NDArray,
    interval_s: float,
    first: NDArray,
    last: NDArray,
    start_s: NDArray,
    settled_s: NDArray,
    per_bin: int,
    limit_s: float,
    onset: NDArray,
    offset: NDArray,
) -> None:
    """Move the edges in place, to the start of each saccade and to where the eye has settled after it."""
    # An edge that was found in averages is uncertain by this much.
    margin_s = (per_bin - 1) * interval_s / 2
    for k in range(1, len(first)):
        # The samples on both sides of the saccade.
        a, b = last[k - 1], first[k]
        if b - a > per_bin and lost_s[a:b].sum() > _BLINK_S:
            onset[k] += _REOPENING_S
        # The time between the fixations that the saccade and its wobble do not account for.
        spare_s = (onset[k] - offset[k - 1]) - (settled_s[k] - start_s[k])
        if lost_s[a:b].max() > limit_s or spare_s > max(limit_s, MAX_EXCURSION_S):
            continue
        if spare_s > 0 and (lost_s[a] or lost_s[b - 1]):
            offset[k - 1] += min(lost_s[a], _GAP_SHARE * spare_s)
            onset[k] -= min(lost_s[b - 1], _GAP_SHARE * spare_s)
        else:
            offset[k - 1] = min(offset[k - 1] + margin_s, start_s[k])
            onset[k] = max(onset[k] - margin_s, settled_s[k])
