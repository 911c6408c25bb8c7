"""Fits the sought picture to one place in a frame, and judges how alike they are.

A *placement* is a 3 x 3 homography from the picture, whose edges reach from -0.5 to 0.5, to the frame.
"""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from .edges import climb, fill_directions
from .pyramid import Pyramid
from .sought import MARGIN_PX, ScaledPicture, Sought, distance_from, gradients_of

# The picture is compared at its size in the frame, or at this area's side if it is larger there.
_FINE_PX = 72
_COARSE_PX = 30
_LEAST_LONG_PX = 24
# Likeness is measured in about this many tiles. Edges that all run one way lose this share of their weight.
_TILES = 24
_ONE_WAY_DISCOUNT = 0.9
# Around the picture, in the model's pixels: the room for fitting it, and for finding it after it has moved.
_FITTING_MARGIN_PX = 8
_NEARBY_PX = 48
# So much of the picture has to be uncovered.
_LEAST_VISIBLE = 0.67
# One side of it may be this many times as foreshortened as the other, and this much nearer.
_MOST_FORESHORTENED = 2.2
_MOST_NEARER = 0.6


class Sighting(NamedTuple):
    placement: NDArray
    # From 0 to 1.
    likeness: float


def field_of(sought: Sought, pixels: NDArray) -> NDArray:
    field = np.full((len(sought.colours), 2, *pixels.shape[:2]), 128, np.uint8)
    for colour, (across, down) in zip(sought.colours, field, strict=True):
        fill_directions(distance_from(pixels, colour), across, down)
    return field


@cache
def moves_of(size_px: tuple[int, int]) -> NDArray:
    """Two shifts, a turn, two stretches, a slant, and two tilts in depth."""
    half_width, half_height = np.maximum(size_px, 8) / 2
    radius = max(half_width, half_height)
    moves = np.zeros((8, 3, 3))
    moves[0, 0, 2] = moves[1, 1, 2] = 1
    moves[2, 0, 1], moves[2, 1, 0] = -1 / radius, 1 / radius
    moves[3, 0, 0], moves[4, 1, 1], moves[5, 0, 1] = 1 / half_width, 1 / half_height, 1 / half_height
    moves[6, 2, 0], moves[7, 2, 1] = 1 / (half_width * radius), 1 / (half_height * radius)
    return moves


def shifted(x: float, y: float) -> NDArray:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1.0]])


def box_of(sought: Sought, placement: NDArray) -> NDArray:
    (left, top), (right, bottom) = sought.extent
    outline = np.array([[[left, top], [right, top], [right, bottom], [left, bottom]]])
    placed = cv2.perspectiveTransform(outline, placement)[0] + 0.5
    return np.r_[placed.min(axis=0), np.ptp(placed, axis=0)]


def _local_axes(sought: Sought, placement: NDArray) -> NDArray:
    """At the picture's middle, the steps in the frame for one length of its longer side."""
    at_middle = placement[:2, :2] - np.outer(placement[:2, 2], placement[2, :2])
    return at_middle / sought.size_at(1)


def _model_for(sought: Sought, placement: NDArray, side_px: int) -> ScaledPicture:
    """The picture at its size in the frame, with at most the area of a square of this side."""
    long_px = np.sqrt(abs(np.linalg.det(_local_axes(sought, placement))))
    most_long_px = side_px / np.sqrt(sought.size_at(1).prod())
    return sought.model(np.clip(long_px, _LEAST_LONG_PX, most_long_px))


def _rectified(
    frame: Pyramid, model: ScaledPicture, placement: NDArray, margin_px: int
) -> tuple[NDArray, NDArray]:
    """The frame as it looks with the picture upright at the model's size, and its middle as a pose."""
    width, height = np.add(model.size_px, 2 * margin_px).tolist()
    middle = shifted((width - 1) / 2, (height - 1) / 2)
    from_model = np.diag([1 / model.size_px[0], 1 / model.size_px[1], 1])
    to_frame = placement @ from_model @ np.linalg.inv(middle)
    return frame.warped(to_frame, (width, height)), middle


def _placed(model: ScaledPicture, placement: NDArray, middle: NDArray, pose: NDArray) -> NDArray:
    """The placement that a pose within a rectified patch stands for."""
    to_model = np.diag([*model.size_px, 1.0])
    moved = placement @ np.linalg.inv(middle @ to_model) @ pose @ to_model
    return moved / moved[2, 2]


def fitted(sought: Sought, frame: Pyramid, placement: NDArray, thorough: bool = False) -> Sighting:
    """From a placement that is right within a pixel or two of the coarse model.

    `thorough` also starts from stretched and tilted ones, as a letter may have caught on its neighbour.
    """
    # A small picture has one model for both sides, and is fitted once.
    sizes = {_model_for(sought, placement, side_px).size_px: side_px for side_px in (_COARSE_PX, _FINE_PX)}
    for side_px in sizes.values():
        model = _model_for(sought, placement, side_px)
        patch, middle = _rectified(frame, model, placement, _FITTING_MARGIN_PX)
        field = field_of(sought, patch)
        moves = moves_of(model.size_px)
        poses = [middle.copy()]
        if thorough:
            shift, stretch = moves[0], moves[3]
            # Each change of shape, and a stretch that holds the left or the right edge in place.
            nudges = [*moves[2:], stretch + shift, stretch - shift]
            poses += [middle + step_px * middle @ nudge for nudge in nudges for step_px in (-2.5, 2.5)]
        scores = [climb(field, model.points, pose, moves, np.array([1, 0.5, 0.25])) for pose in poses]
        placement = _placed(model, placement, middle, poses[np.argmax(scores)])
        if not _is_possible(sought, placement):
            return Sighting(placement, 0.0)
    return Sighting(placement, likeness(sought, frame, placement))


def best_of(*sightings: Sighting) -> Sighting:
    return max(sightings, key=lambda one: one.likeness)


def nearby(sought: Sought, frame: Pyramid, placement: NDArray) -> NDArray:
    """The same placement, shifted to where the picture's edges best fit within about its own size."""
    # Without its tilt, which would put the horizon into so large a patch.
    flat = np.eye(3)
    flat[:2] = np.c_[_local_axes(sought, placement) * sought.size_at(1), placement[:2, 2]]
    model = _model_for(sought, placement, _COARSE_PX)
    patch, _ = _rectified(frame, model, flat, _NEARBY_PX + MARGIN_PX)
    field = field_of(sought, patch).astype(np.float32) - 128
    wanted = model.gradients * model.is_own[..., None]
    wanted = wanted / (np.linalg.norm(wanted, axis=-1, keepdims=True) + 100)
    fit = sum(
        cv2.matchTemplate(field[plane, axis], np.ascontiguousarray(wanted[plane, ..., axis]), cv2.TM_CCORR)
        for plane, axis in np.ndindex(field.shape[:2])
    )
    _, _, _, best_px = cv2.minMaxLoc(np.asarray(fit))
    shift = np.subtract(best_px, _NEARBY_PX) / model.size_px
    x, y = flat[:2, :2] @ shift
    return shifted(x, y) @ placement


def _is_possible(sought: Sought, placement: NDArray) -> bool:
    axes = _local_axes(sought, placement)
    longer, shorter = np.linalg.svd(axes, compute_uv=False)
    is_flat_enough = longer < _MOST_FORESHORTENED * shorter and abs(placement[2, :2]).max() < _MOST_NEARER
    return bool(is_flat_enough and np.linalg.det(axes) > 0 and longer > _LEAST_LONG_PX)


def likeness(sought: Sought, frame: Pyramid, placement: NDArray) -> float:
    """The correlation of the two pictures' gradients, tile by tile, where nothing may be covering it."""
    model = _model_for(sought, placement, _FINE_PX)
    patch, _ = _rectified(frame, model, placement, MARGIN_PX)
    seen = np.array([gradients_of(distance_from(patch, colour)) for colour in sought.colours])
    seen, wanted = (_compressed(one) * model.is_own[..., None] for one in (seen, model.gradients))
    columns = int(np.clip(round(np.sqrt(_TILES * sought.aspect)), 1, _TILES))
    grid = columns, round(_TILES / columns)

    def by_tile(one: NDArray, other: NDArray) -> NDArray:
        products = np.einsum("pyxa,pyxa->yx", one, other)
        return cv2.resize(products, grid, interpolation=cv2.INTER_AREA).ravel()

    energy = by_tile(wanted, wanted)
    correlation = by_tile(seen, wanted) / np.sqrt((by_tile(seen, seen) + 0.5) * (energy + 1e-6))
    # A tile whose edges all run one way, as along a ring or a frame, tells less than one with lettering.
    across, down = wanted[..., :1], wanted[..., 1:]
    one_way = np.hypot(2 * by_tile(across, across) - energy, 2 * by_tile(across, down))
    weights = energy - _ONE_WAY_DISCOUNT * one_way
    orders = _uncovering_orders(grid)
    # In each order, tiles count until they make up the share that has to be visible.
    least_weight = _LEAST_VISIBLE * weights.sum() + 1e-6
    counted = np.minimum(np.cumsum(weights[orders], axis=1) / least_weight, 1)
    # Squared, so that one wrong letter weighs more than a blur over all of them.
    misfit = ((1 - correlation[orders]) ** 2 * np.diff(counted, prepend=0)).sum(axis=1)
    # Few pixels are alike by chance.
    smallness = np.interp(max(model.size_px), (_LEAST_LONG_PX, 2 * _LEAST_LONG_PX), (0.12, 0))
    return float(1 - np.sqrt(misfit.min()) - smallness) if energy.any() else 0.0


@cache
def _uncovering_orders(grid: tuple[int, int]) -> NDArray:
    """For each way of being covered, from a side or across the middle: the tiles, the last covered first."""
    columns, rows = grid
    row, column = np.indices((rows, columns)).reshape(2, -1)
    x = (column + 0.5) / columns - 0.5
    y = (row + 0.5) / rows - 0.5
    from_sides = [x * np.cos(angle) + y * np.sin(angle) for angle in np.arange(8) * np.pi / 4]
    across = [-abs(x - place) for place in (-0.18, 0, 0.18)]
    return np.argsort([*from_sides, *across, -abs(y), -np.hypot(x, y)], axis=1, kind="stable")


def _compressed(gradients: NDArray) -> NDArray:
    """With the root of their size, so that no one strong edge decides."""
    size = np.sqrt(gradients[..., :1] ** 2 + gradients[..., 1:] ** 2)
    return gradients / np.sqrt(size + 30)
