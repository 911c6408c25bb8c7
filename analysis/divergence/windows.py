"""Exact sums of the distances between gaze samples that share a window.

Time is cut into steps of 50 ms and a window is five of them, so each distance is taken once and
added to every window that holds both samples. Sums are kept apart for each two groups of viewers,
which lets any reweighting of the viewers be worked out afterwards without touching a sample.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

STEP_S = 0.05
STEPS_PER_WINDOW = 5
WINDOW_S = STEP_S * STEPS_PER_WINDOW
# Distances are added in single precision for this many samples at most, then in double.
_BATCH = 64


class Gaze(NamedTuple):
    """One viewing's valid samples, sorted by step and then by viewer."""

    step: NDArray
    viewer: NDArray
    x: NDArray
    y: NDArray

    def take(self, rows: NDArray) -> "Gaze":
        return Gaze(*(column[rows] for column in self))


class BinnedSamples(NamedTuple):
    """Samples of step `s` and group `g` are those from `bounds[s * groups + g]` to the next bound."""

    x: NDArray
    y: NDArray
    bounds: NDArray
    groups: int


def in_cells(gaze: Gaze, group_of: NDArray, windows: int) -> BinnedSamples:
    """`group_of` gives each viewer's group, and must not decrease."""
    groups = int(group_of[-1]) + 1
    cell = gaze.step * groups + group_of[gaze.viewer]
    bounds = np.searchsorted(cell, np.arange((windows + STEPS_PER_WINDOW - 1) * groups + 1))
    return BinnedSamples(gaze.x, gaze.y, bounds, groups)


def per_window(step: NDArray, windows: int) -> NDArray:
    """How many of these samples each window holds."""
    by_step = np.bincount(step, minlength=windows + STEPS_PER_WINDOW - 1)
    return np.convolve(by_step, np.ones(STEPS_PER_WINDOW), "valid")[:windows]


def sample_counts(cells: BinnedSamples, start: int, stop: int) -> NDArray:
    """Samples by window and group."""
    bounds = cells.bounds[start * cells.groups : (stop + STEPS_PER_WINDOW - 1) * cells.groups + 1]
    by_step = np.diff(bounds).reshape(-1, cells.groups).astype(float)
    return np.add.reduce([by_step[lag : lag + stop - start] for lag in range(STEPS_PER_WINDOW)])


def distance_sums(a: BinnedSamples, b: BinnedSamples, start: int, stop: int) -> NDArray:
    """Summed distance over the ordered pairs of a sample of `a` and one of `b`, by window and two groups.

    Only the sum of entries (g, h) and (h, g) has a meaning.
    """
    sums = np.zeros((stop - start, a.groups, a.groups))
    _add_forward(a.x, a.y, a.bounds, b.x, b.y, b.bounds, start, sums)
    if a is b:
        return 2 * sums
    _add_forward(b.x, b.y, b.bounds, a.x, a.y, a.bounds, start, sums)
    return sums


@njit(cache=True, nogil=True, fastmath=True)
def _add_forward(
    ax: NDArray,
    ay: NDArray,
    a_at: NDArray,
    bx: NDArray,
    by: NDArray,
    b_at: NDArray,
    start: int,
    sums: NDArray,
) -> None:
    """Add the pairs whose `b` sample is in a later step, and half of those that share a step."""
    windows, groups = sums.shape[0], sums.shape[1]
    end = start + windows + STEPS_PER_WINDOW - 1
    for step in range(start, end):
        lags = min(STEPS_PER_WINDOW, end - step)
        base, top = b_at[step * groups], b_at[(step + lags) * groups]
        own = a_at[step * groups]
        if own == a_at[(step + 1) * groups]:
            continue
        # Measured from a sample in these windows, single precision errs in proportion to their dispersion.
        x = np.empty(top - base, np.float32)
        y = np.empty(top - base, np.float32)
        totals = np.empty(top - base, np.float32)
        x0, y0 = ax[own], ay[own]
        for j in range(np.uint64(len(totals))):
            x[j], y[j] = bx[np.uint64(base) + j] - x0, by[np.uint64(base) + j] - y0
        for g in range(groups):
            first, last = a_at[step * groups + g], a_at[step * groups + g + 1]
            for batch in range(first, last, _BATCH):
                for j in range(len(totals)):
                    totals[j] = 0
                for i in range(batch, min(batch + _BATCH, last)):
                    xi, yi = np.float32(ax[i] - x0), np.float32(ay[i] - y0)
                    for j in range(len(totals)):
                        dx, dy = x[j] - xi, y[j] - yi
                        totals[j] += np.sqrt(dx * dx + dy * dy)
                for lag in range(lags):
                    earliest = max(step + lag - STEPS_PER_WINDOW + 1 - start, 0)
                    for h in range(groups):
                        cell, total = (step + lag) * groups + h, 0.0
                        for j in range(np.uint64(b_at[cell] - base), np.uint64(b_at[cell + 1] - base)):
                            total += totals[j]
                        for window in range(earliest, min(step - start + 1, windows)):
                            sums[window, g, h] += total if lag else total / 2
