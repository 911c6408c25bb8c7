"""Upright boxes, as left, top, width and height along the last axis. NaN stands for none."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

COLUMNS = ["x_px", "y_px", "width_px", "height_px"]


def corners(boxes: NDArray) -> NDArray:
    """Left, top, right and bottom."""
    return np.concatenate([boxes[..., :2], boxes[..., :2] + boxes[..., 2:]], axis=-1)


def intersection(one: NDArray, other: NDArray) -> NDArray:
    low = np.maximum(one[..., :2], other[..., :2])
    high = np.minimum(corners(one)[..., 2:], corners(other)[..., 2:])
    return np.concatenate([low, np.maximum(high - low, 0)], axis=-1)


def area(boxes: NDArray) -> NDArray:
    return boxes[..., 2] * boxes[..., 3]


def overlap(one: NDArray, other: NDArray) -> NDArray:
    """Intersection over union, and 0 where there is no box."""
    shared = area(intersection(one, other))
    return np.nan_to_num(shared / (area(one) + area(other) - shared))


def within(boxes: NDArray, size_px: tuple[int, int]) -> NDArray:
    """The part of each that is in the picture."""
    inside = intersection(boxes, np.array([0, 0, *size_px]))
    return np.where(area(inside)[..., None] > 0, inside, np.nan)


def stretches(is_in: NDArray) -> NDArray:
    """A row of start and stop for each unbroken run of true values."""
    return np.flatnonzero(np.diff(np.r_[False, is_in, False])).reshape(-1, 2)


def bridged(boxes: NDArray, longest_gap: int) -> NDArray:
    """With each gap of up to this many rows filled by a straight path between its ends."""
    filled = boxes.copy()
    for start, stop in stretches(np.isnan(boxes[:, 0])):
        if start > 0 and stop < len(boxes) and stop - start <= longest_gap:
            filled[start - 1 : stop + 1] = np.linspace(boxes[start - 1], boxes[stop], stop - start + 2)
    return filled


def box_table(frames: ArrayLike, boxes: NDArray, is_unsure: ArrayLike) -> pd.DataFrame:
    return pd.DataFrame({"frame": frames, **dict(zip(COLUMNS, boxes.T, strict=True)), "unsure": is_unsure})
