"""Compiled loops that lay a picture's edge points over another picture's edges.

A *field* holds, by plane, axis, row and column, the direction of the gradient, with 128 for none. A *pose* is
a 3 x 3 homography from the points to the field's pixels.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

_compiled = njit(cache=True, fastmath=True, nogil=True, error_model="numpy")
# A Sobel gradient of this size, which is a step of 12 levels, counts half.
_HALF_EDGE = 48.0
TEMPLATES = 2**16


@_compiled
def fill_directions(plane: NDArray, across: NDArray, down: NDArray) -> None:
    for y in range(1, plane.shape[0] - 1):
        above, row, below = plane[y - 1], plane[y], plane[y + 1]
        out_across, out_down = across[y, 1:], down[y, 1:]
        for x in range(plane.shape[1] - 2):
            falling = np.float32(below[x + 2]) - np.float32(above[x])
            rising = np.float32(above[x + 2]) - np.float32(below[x])
            dx = falling + rising + np.float32(2) * (np.float32(row[x + 2]) - np.float32(row[x]))
            dy = falling - rising + np.float32(2) * (np.float32(below[x + 1]) - np.float32(above[x + 1]))
            gain = np.float32(127) / (np.sqrt(dx * dx + dy * dy) + np.float32(_HALF_EDGE))
            out_across[x] = np.int32(dx * gain + np.float32(128.5))
            out_down[x] = np.int32(dy * gain + np.float32(128.5))


@_compiled
def scan(votes: NDArray, offsets: NDArray, total: NDArray, best: NDArray) -> None:
    """For each cell, the most votes that a template gathers there, times `TEMPLATES`, plus its number.

    All is flat. `votes` are below 32. `offsets` has a row for each template, whose length is a multiple of
    8. `total` is room for the run of cells that is worked on at once.
    """
    for start in range(0, len(best), len(total)):
        # Without a sign, an index needs no check for being counted from the end.
        count, base = np.uint64(min(len(total), len(best) - start)), np.uint64(start)
        for template in range(len(offsets)):
            for x in range(count):
                total[x] = 0
            for first in range(0, offsets.shape[1], 8):
                # Eight at once keep the sum in a byte, of which the processor adds 32 in a step.
                at = offsets[template, first:]
                a, b, c, d = base + at[0], base + at[1], base + at[2], base + at[3]
                e, f, g, h = base + at[4], base + at[5], base + at[6], base + at[7]
                for x in range(count):
                    four = votes[a + x] + votes[b + x] + votes[c + x] + votes[d + x]
                    total[x] += np.uint8(four + votes[e + x] + votes[f + x] + votes[g + x] + votes[h + x])
            for x in range(count):
                best[base + x] = max(best[base + x], np.uint32(total[x] * TEMPLATES + template))


@_compiled
def agreement(field: NDArray, points: NDArray, pose: NDArray) -> float:
    """The mean cosine between the points' normals and the edges under them, each weighted by its clarity."""
    height, width = field.shape[2:]
    total = 0.0
    for at in range(len(points)):
        u, v, plane = points[at, 0], points[at, 1], int(points[at, 4])
        nearness = 1 / (pose[2, 0] * u + pose[2, 1] * v + pose[2, 2])
        x = (pose[0, 0] * u + pose[0, 1] * v + pose[0, 2]) * nearness
        y = (pose[1, 0] * u + pose[1, 1] * v + pose[1, 2]) * nearness
        if not (0 <= x < width - 1 and 0 <= y < height - 1):
            continue
        column, row = np.uint32(x), np.uint32(y)
        right, lower = x - column, y - row
        normal_x, normal_y = points[at, 2], points[at, 3]
        for axis in range(2):
            top = field[plane, axis, row, column] * (1 - right) + field[plane, axis, row, column + 1] * right
            low = field[plane, axis, row + 1, column] * (1 - right)
            low += field[plane, axis, row + 1, column + 1] * right
            normal = normal_y if axis else normal_x
            total += normal * (top + (low - top) * lower - 128)
    return total / (127 * len(points))


@_compiled
def climb(field: NDArray, points: NDArray, pose: NDArray, moves: NDArray, steps_px: NDArray) -> float:
    """Changes the pose in place for as long as one of the `moves` raises the agreement, which it gives.

    A move is a 3 x 3 matrix that shifts the outermost points by about a pixel. The normals are not turned.
    """
    best = agreement(field, points, pose)
    tried = pose.copy()
    for step_px in steps_px:
        for _ in range(6):
            before = best
            for move in moves:
                for signed_px in (step_px, -step_px):
                    for row in range(3):
                        for column in range(3):
                            change = pose[row, 0] * move[0, column] + pose[row, 1] * move[1, column]
                            change += pose[row, 2] * move[2, column]
                            tried[row, column] = pose[row, column] + signed_px * change
                    score = agreement(field, points, tried)
                    if score > best:
                        best = score
                        for at in range(9):
                            pose.flat[at] = tried.flat[at]
                        break
            if best < before + 1e-3:
                break
    return best
