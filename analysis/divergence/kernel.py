"""Sums of a Gaussian of the distances between points, in time that grows only with their number.

The Gaussian of the distance between two points is the integral of the product of two narrower ones, one
around each. On a grid that integral is a sum, so a group's points are spread on one grid, and each point
then reads its sum from it. The result is within about 1e-5 of the sum over every pair.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

# In standard deviations.
_CELL = 0.6
# Cells along each side of the patch that a point covers, and of the grid.
_PATCH, _GRID = 12, 256
_PATCH_OFFSETS = np.arange(_PATCH) - (_PATCH // 2 - 1)
_PATCH_SHAPE = np.exp(-((_PATCH_OFFSETS * _CELL) ** 2)) * np.sqrt(_CELL * np.sqrt(2 / np.pi))


class KernelPoints:
    """Points, given in standard deviations. One that lies over 70 from their middle is close to no other."""

    def __init__(self, x: NDArray, y: NDArray) -> None:
        cells = np.column_stack([x - np.median(x), y - np.median(y)]) / _CELL + _GRID // 2
        self._is_near = np.abs(cells - _GRID // 2).max(axis=1) < _GRID // 2 - _PATCH
        self._cells = cells[self._is_near]

    def sums(self, group: NDArray) -> NDArray:
        """For each point, the sum over the other points of its group."""
        group = group[self._is_near]
        order = np.argsort(group, kind="stable")
        bounds = np.r_[0, np.flatnonzero(np.diff(group[order])) + 1, len(order)]
        sums = np.zeros(len(self._is_near))
        sums[self._is_near] = _group_sums(self._cells, order, bounds, _PATCH_SHAPE)
        return sums


@njit(cache=True, nogil=True, fastmath=True)
def _weigh(cell: float, shape: NDArray, weights: NDArray) -> int:
    """Fill in a point's weights along one axis, and give the first cell of its patch."""
    past = (cell - int(cell)) * _CELL
    growth = np.exp(2 * past * _CELL)
    factor = np.exp(-past * past - 2 * past * _CELL * (_PATCH // 2 - 1))
    for at in range(_PATCH):
        weights[at] = factor * shape[at]
        factor *= growth
    return int(cell) - (_PATCH // 2 - 1)


@njit(cache=True, nogil=True, fastmath=True)
def _group_sums(cells: NDArray, order: NDArray, bounds: NDArray, shape: NDArray) -> NDArray:
    sums, grid = np.zeros(len(cells)), np.zeros(_GRID * _GRID)
    across, down = np.empty(_PATCH), np.empty(_PATCH)
    for group in range(len(bounds) - 1):
        points = order[bounds[group] : bounds[group + 1]]
        first_cell, last_cell = len(grid), 0
        for point in points:
            corner = _weigh(cells[point, 1], shape, down) * _GRID + _weigh(cells[point, 0], shape, across)
            first_cell, last_cell = min(first_cell, corner), max(last_cell, corner)
            for row in range(_PATCH):
                start, weight = np.uint64(corner + row * _GRID), down[row]
                for column in range(np.uint64(_PATCH)):
                    grid[start + column] += weight * across[column]
        for point in points:
            corner = _weigh(cells[point, 1], shape, down) * _GRID + _weigh(cells[point, 0], shape, across)
            total, own_down, own_across = 0.0, 0.0, 0.0
            for row in range(_PATCH):
                start, weight = np.uint64(corner + row * _GRID), down[row]
                own_down += weight * weight
                own_across += across[row] * across[row]
                for column in range(np.uint64(_PATCH)):
                    total += grid[start + column] * weight * across[column]
            sums[point] = max(total - own_down * own_across, 0.0)
        for cell in range(first_cell, last_cell + _PATCH * _GRID):
            grid[cell] = 0
    return sums
