"""Histograms of oriented gradients, after Felzenszwalb et al. (2010), with each cell's mean colour."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

CELL_PX = 4
_DIRECTIONS = 9
# Signed directions, unsigned directions, lightness and two opponent colours.
CHANNELS = 3 * _DIRECTIONS + 3
# No direction counts for more than this share of its neighbourhood's contrast.
_CLIP = 0.2
# Keeps the noise of a flat area from being raised to full contrast.
_NOISE = 4000.0

_STEPS = np.arange(-255, 256)
_DIRECTION_OF = np.rint(np.arctan2(_STEPS[:, None], _STEPS) * _DIRECTIONS / np.pi) % (2 * _DIRECTIONS)
_DIRECTION_OF = _DIRECTION_OF.astype(np.uint8)


def cell_features(patches: NDArray) -> NDArray:
    """By patch, row and column of cells, and channel. `patches` are RGBA, a whole number of cells large."""
    count, height, width, _ = patches.shape
    rows, columns = height // CELL_PX, width // CELL_PX
    sums = np.zeros((count, rows + 2, columns + 2, 2 * _DIRECTIONS + 3), np.float32)
    energy = np.zeros((count, rows + 2, columns + 2), np.float32)
    features = np.empty((count, rows, columns, CHANNELS), np.float32)
    _vote(patches, _DIRECTION_OF, sums)
    _normalise(sums, energy, features)
    return features


@njit(cache=True, fastmath=True, nogil=True, error_model="numpy")
def _vote(patches: NDArray, direction_of: NDArray, sums: NDArray) -> None:
    """Shares each pixel's gradient among the four nearest cells. `sums` has a border of one cell."""
    count, height, width, _ = patches.shape
    for patch in range(count):
        for y in range(height):
            up, down = max(y - 1, 0), min(y + 1, height - 1)
            row = (y + CELL_PX // 2) // CELL_PX
            lower = np.float32(((y + CELL_PX // 2) % CELL_PX + 0.5) / CELL_PX)
            for x in range(width):
                left, right = max(x - 1, 0), min(x + 1, width - 1)
                strongest = across = downward = 0
                for colour in range(3):
                    dx = np.int64(patches[patch, y, right, colour]) - patches[patch, y, left, colour]
                    dy = np.int64(patches[patch, down, x, colour]) - patches[patch, up, x, colour]
                    if dx * dx + dy * dy > strongest:
                        strongest, across, downward = dx * dx + dy * dy, dx, dy
                    level = patches[patch, y, x, colour]
                    sums[patch, y // CELL_PX + 1, x // CELL_PX + 1, 2 * _DIRECTIONS + colour] += level
                direction = direction_of[downward + 255, across + 255]
                column = (x + CELL_PX // 2) // CELL_PX
                strength = np.sqrt(np.float32(strongest))
                to_right = strength * np.float32(((x + CELL_PX // 2) % CELL_PX + 0.5) / CELL_PX)
                to_left = strength - to_right
                sums[patch, row, column, direction] += to_left - to_left * lower
                sums[patch, row, column + 1, direction] += to_right - to_right * lower
                sums[patch, row + 1, column, direction] += to_left * lower
                sums[patch, row + 1, column + 1, direction] += to_right * lower


@njit(cache=True, fastmath=True, nogil=True, error_model="numpy")
def _normalise(sums: NDArray, energy: NDArray, features: NDArray) -> None:
    count, rows, columns, _ = features.shape
    clip = np.float32(_CLIP)
    for patch in range(count):
        for row in range(rows + 2):
            for column in range(columns + 2):
                for at in range(_DIRECTIONS):
                    both = sums[patch, row, column, at] + sums[patch, row, column, at + _DIRECTIONS]
                    energy[patch, row, column] += both * both
        for row in range(rows):
            for column in range(columns):
                around = _NOISE
                for down in range(3):
                    for across in range(3):
                        weight = (2 - abs(down - 1)) * (2 - abs(across - 1)) / 4
                        around += weight * energy[patch, row + down, column + across]
                gain = np.float32(1 / np.sqrt(around))
                cell, out = sums[patch, row + 1, column + 1], features[patch, row, column]
                for at in range(_DIRECTIONS):
                    one, opposite = cell[at] * gain, cell[at + _DIRECTIONS] * gain
                    out[at] = 2 * min(one, clip)
                    out[at + _DIRECTIONS] = 2 * min(opposite, clip)
                    out[at + 2 * _DIRECTIONS] = 2 * min(one + opposite, clip)
                full = 255 * CELL_PX * CELL_PX
                red, green, blue = cell[-3] / full, cell[-2] / full, cell[-1] / full
                out[-3] = (red + green + blue) / 3
                out[-2] = 2 * (red - green)
                out[-1] = red + green - 2 * blue
