"""The mean dispersion when every viewer's path comes from an independently drawn window.

Two viewers' samples are then independent draws from their whole paths, so the mean needs no
sampling: it is a mean distance between two clouds of points. A distance in the plane is pi / 2 times
its mean projection over all directions, and along one direction the mean distance follows from
two cumulative histograms. The cost therefore grows with the samples, not with their pairs.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .windows import STEPS_PER_WINDOW, Gaze, per_window

_DIRECTIONS = 24
_KNOTS = 512
_ANGLES = (np.arange(_DIRECTIONS) + 0.5) * np.pi / _DIRECTIONS
_AXES = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_PROJECTION_TO_DISTANCE = np.pi / 2 / _DIRECTIONS


class Cloud(NamedTuple):
    """One viewing's samples by group of viewers. A sample weighs as much as the windows that hold it."""

    weight: NDArray
    # The weight below each cell of each direction, and those cells' widths.
    below: NDArray
    widths: NDArray
    # What to add within a viewing, where a viewer's own samples come from one window together.
    own_sum: NDArray
    own_pairs: NDArray


def place_knots(first: Gaze, second: Gaze) -> NDArray:
    """Per direction, even knots across nearly all of the gaze. One wide cell at each end takes the strays."""
    extents = []
    for axis in (np.r_[first.x, second.x], np.r_[first.y, second.y]):
        axis = np.sort(axis) if len(axis) else np.zeros(1)
        extents.append(axis[[0, len(axis) // 500, -1 - len(axis) // 500, -1]])
    # The corners of the box around all of the gaze and of the box around nearly all, along each direction.
    least, low, high, most = np.sort(_AXES[:, :, None] * np.array(extents)).sum(axis=1).T
    room = 1e-6 * (most - least + 1)
    return np.column_stack([least - room, np.linspace(low, high + room, _KNOTS - 2, axis=1), most + 2 * room])


def as_cloud(gaze: Gaze, group_of: NDArray, windows: int, knots: NDArray) -> Cloud:
    groups = int(group_of[-1]) + 1
    below = np.zeros((groups, _DIRECTIONS, _KNOTS - 1))
    weight = np.zeros(groups)
    own = np.zeros((groups, 4))
    # NumPy sorts 16-bit keys in linear time.
    order = np.argsort(gaze.viewer.astype(np.min_scalar_type(len(group_of))), kind="stable")
    bounds = np.r_[0, np.cumsum(np.bincount(gaze.viewer, minlength=len(group_of)))]
    step, x, y = gaze.step[order], gaze.x[order], gaze.y[order]
    _add_paths(step, x, y, bounds, group_of, windows, _AXES, knots, below, weight, own)
    independent_sum, independent_pairs, own_sum, own_pairs = own.T
    # Only windows that hold some gaze are drawn.
    drawn = np.count_nonzero(per_window(gaze.step, windows))
    return Cloud(
        weight,
        below.reshape(groups, -1),
        np.diff(knots).ravel() * _PROJECTION_TO_DISTANCE,
        drawn * own_sum - independent_sum * _PROJECTION_TO_DISTANCE,
        drawn * own_pairs - independent_pairs,
    )


def null_sums(a: Cloud, b: Cloud) -> tuple[NDArray, NDArray]:
    """Expected sum of distances and number of pairs, by two groups, both times the same constant."""
    # Two points are separated by each cell that has just one of them below it.
    sums = (a.below * a.widths) @ (b.weight[:, None] - b.below).T
    sums += ((a.weight[:, None] - a.below) * a.widths) @ b.below.T
    pairs = np.outer(a.weight, b.weight)
    if a is b:
        return sums + np.diag(a.own_sum), pairs + np.diag(a.own_pairs)
    return sums, pairs


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _add_paths(
    steps: NDArray,
    xs: NDArray,
    ys: NDArray,
    bounds: NDArray,
    group_of: NDArray,
    windows: int,
    axes: NDArray,
    knots: NDArray,
    below: NDArray,
    weight: NDArray,
    own: NDArray,
) -> None:
    """Add each viewer's path to their group's `below` and `weight`, as in `Cloud`, and to its `own`.

    `own` has the summed distance and number of a viewer's pairs with themselves: first as if the two
    samples were drawn independently, then for those that share a window.
    """
    for viewer in range(len(group_of)):
        g = group_of[viewer]
        first, end = bounds[viewer], bounds[viewer + 1]
        step, x, y = steps[first:end], xs[first:end], ys[first:end]
        # A sample counts once for each window that holds it, and so does a pair.
        earliest, beyond = np.maximum(step - STEPS_PER_WINDOW + 1, 0), np.minimum(step + 1, windows)
        held = (beyond - earliest).astype(np.float64)
        total = held.sum()
        own_sum = own_pairs = 0.0
        for lag in range(1, len(x)):
            later_x, later_y, later_earliest = x[lag:], y[lag:], earliest[lag:]
            pairs = 0.0
            for i in range(len(later_x)):
                shared = max(beyond[i] - later_earliest[i], 0)
                own_sum += 2 * shared * np.sqrt((x[i] - later_x[i]) ** 2 + (y[i] - later_y[i]) ** 2)
                pairs += 2 * shared
            if pairs == 0:
                break
            own_pairs += pairs
        independent_sum = 0.0
        cells = np.empty(len(x), np.uint32)
        upper = np.empty(len(x))
        for direction in range(len(axes)):
            cos, sin = axes[direction, 0], axes[direction, 1]
            knot = knots[direction]
            low, high = knot[1], knot[-2]
            # Cells per pixel between the even knots, and in the wide cell at each end.
            inner = (_KNOTS - 3) / (high - low)
            under = 1 / (low - knot[0])
            over = 1 / (knot[-1] - high)
            for i in range(len(x)):
                along = x[i] * cos + y[i] * sin
                strays = min(along - low, 0.0) * under + max(along - high, 0.0) * over
                place = min(max(1 + (min(max(along, low), high) - low) * inner + strays, 0.0), _KNOTS - 1.0)
                cells[i] = np.int32(place)
                upper[i] = (place - np.floor(place)) * held[i]
            # Sharing a sample between its two knots keeps every distance exact but those within a cell.
            mass = np.zeros((_KNOTS, 2))
            for i in range(len(x)):
                mass[cells[i], 0] += held[i]
                mass[cells[i], 1] += upper[i]
            reached = 0.0
            for cell in range(_KNOTS - 1):
                reached += mass[cell, 0]
                so_far = reached - mass[cell, 1]
                below[g, direction, cell] += so_far
                independent_sum += 2 * so_far * (total - so_far) * (knot[cell + 1] - knot[cell])
        weight[g] += total
        own[g, 0] += independent_sum
        own[g, 1] += total * total
        own[g, 2] += own_sum
        own[g, 3] += own_pairs
