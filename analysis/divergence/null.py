"""The mean dispersion when every viewer's path comes from an independently drawn window.

Two viewers' samples are then independent draws from their whole paths, so the mean needs no
sampling: it is a mean distance between two clouds of points. A distance in the plane is pi / 2 times
its mean projection over all directions, and along one direction the mean distance follows from
two cumulative histograms. The cost therefore grows with the samples, not with their pairs.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .windows import STEPS_PER_WINDOW, Gaze

_DIRECTIONS = 24
_KNOTS = 512


def null_sums(a: Gaze, b: Gaze, group_of: NDArray, windows: int) -> tuple[NDArray, NDArray]:
    """Expected sum of distances and number of pairs, by two groups, both times the same constant."""
    every = max(len(a.x) // 2000, 1)
    x, y = (np.concatenate([one[::every], other[::every]]) for one, other in ((a.x, b.x), (a.y, b.y)))
    angles = (np.arange(_DIRECTIONS) + 0.5) * np.pi / _DIRECTIONS
    axes = np.column_stack([np.cos(angles), np.sin(angles)])
    # Even knots span nearly all of the gaze. One wide cell at each end takes the strays.
    along = np.sort(axes.astype(np.float32) @ np.array([x, y]))
    low, high = (along[:, at].astype(float) for at in (len(x) // 500, -1 - len(x) // 500))
    reach = 1 + 1.5 * max(float(np.abs(axis).max()) for axis in (a.x, a.y, b.x, b.y))
    knots = np.linspace(low, np.maximum(high, low + 1e-6 * reach), _KNOTS - 2, axis=1)
    knots = np.pad(knots, ((0, 0), (1, 1)), constant_values=(-reach, reach))
    widths = (np.diff(knots) * np.pi / 2 / _DIRECTIONS).ravel()

    below_a, weight_a, own = _describe(a, group_of, windows, axes, knots)
    below_b, weight_b, _ = (
        (below_a, weight_a, own) if a is b else _describe(b, group_of, windows, axes, knots)
    )
    # Two points are separated by each cell that has just one of them below it.
    sums = (below_a * widths) @ (weight_b[:, None] - below_b).T
    sums += ((weight_a[:, None] - below_a) * widths) @ below_b.T
    pairs = np.outer(weight_a, weight_b)
    if a is b:
        # A viewer's own samples are not independent: they come from one window together.
        independent_sum, independent_pairs, own_sum, own_pairs = own.T
        occupied = np.convolve(np.bincount(a.step), np.ones(STEPS_PER_WINDOW))[STEPS_PER_WINDOW - 1 :]
        drawn = np.count_nonzero(occupied[:windows])
        sums += np.diag(drawn * own_sum - independent_sum * np.pi / 2 / _DIRECTIONS)
        pairs += np.diag(drawn * own_pairs - independent_pairs)
    return sums, pairs


def _describe(
    gaze: Gaze, group_of: NDArray, windows: int, axes: NDArray, knots: NDArray
) -> tuple[NDArray, NDArray, NDArray]:
    """Per group: the weight below each cell, the whole weight, and the sums over viewers' own pairs."""
    groups = int(group_of[-1]) + 1
    below, weight, own = np.zeros((groups, _DIRECTIONS, _KNOTS - 1)), np.zeros(groups), np.zeros((groups, 4))
    # NumPy sorts 16-bit keys in linear time.
    order = np.argsort(gaze.viewer.astype(np.min_scalar_type(len(group_of))), kind="stable")
    bounds = np.r_[0, np.cumsum(np.bincount(gaze.viewer, minlength=len(group_of)))]
    step, x, y = gaze.step[order], gaze.x[order], gaze.y[order]
    _add_paths(step, x, y, bounds, group_of, windows, axes, knots, below, weight, own)
    return below.reshape(groups, -1), weight, own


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
    for viewer in range(len(group_of)):
        g, first, end = group_of[viewer], bounds[viewer], bounds[viewer + 1]
        step, x, y = steps[first:end], xs[first:end], ys[first:end]
        # A sample counts once for each window that holds it, and so does a pair.
        held, total, own_sum, own_pairs = np.empty(len(x)), 0.0, 0.0, 0.0
        for i in range(len(x)):
            latest = min(step[i], windows - 1)
            held[i] = latest + 1 - max(step[i] - STEPS_PER_WINDOW + 1, 0)
            total += held[i]
            for j in range(i + 1, len(x)):
                shared = latest + 1 - max(step[j] - STEPS_PER_WINDOW + 1, 0)
                if shared <= 0:
                    break
                own_sum += 2 * shared * np.sqrt((x[i] - x[j]) ** 2 + (y[i] - y[j]) ** 2)
                own_pairs += 2 * shared
        independent_sum, place = 0.0, np.empty(len(x))
        for direction in range(len(axes)):
            cos, sin, knot = axes[direction, 0], axes[direction, 1], knots[direction]
            low, high = knot[1], knot[-2]
            inner, under, over = (_KNOTS - 3) / (high - low), 1 / (low - knot[0]), 1 / (knot[-1] - high)
            for i in range(len(x)):
                along = x[i] * cos + y[i] * sin
                strays = min(along - low, 0.0) * under + max(along - high, 0.0) * over
                place[i] = 1 + (min(max(along, low), high) - low) * inner + strays
            # Sharing a sample between its two knots keeps every distance exact but those within a cell.
            mass = np.zeros(_KNOTS + 1)
            for i in range(len(x)):
                cell = np.uint32(place[i])
                upper = (place[i] - cell) * held[i]
                mass[cell] += held[i] - upper
                mass[cell + np.uint32(1)] += upper
            so_far = 0.0
            for cell in range(_KNOTS - 1):
                so_far += mass[cell]
                below[g, direction, cell] += so_far
                independent_sum += 2 * so_far * (total - so_far) * (knot[cell + 1] - knot[cell])
        weight[g] += total
        own[g, 0] += independent_sum
        own[g, 1] += total * total
        own[g, 2] += own_sum
        own[g, 3] += own_pairs
