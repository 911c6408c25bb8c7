"""How much a followed box looks like the given ones, by which trails that differ are judged."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from .pyramid import Pyramid

_SIDE_PX = 32
_COLOUR_BINS = 8**3
# The rim of a box is often background.
_HANN = np.hanning(_SIDE_PX + 2)[1:-1]
_TAPER = np.sqrt(np.outer(_HANN, _HANN)).ravel()


class Descriptor(NamedTuple):
    """What a box holds, as two vectors of length 1. The first tells its framing, the second its object."""

    pattern: NDArray
    colours: NDArray


def descriptor_of(frame: Pyramid, box: NDArray) -> Descriptor:
    patch = frame.box_patch(box, _SIDE_PX)
    coarse = cv2.resize(patch, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)[..., :3]
    pattern = (coarse - coarse.mean(axis=(0, 1))).ravel()
    bins = (patch[..., :3] >> 5) @ np.array([64, 8, 1])
    colours = np.sqrt(np.bincount(bins.ravel(), _TAPER, _COLOUR_BINS) / _TAPER.sum())
    return Descriptor(pattern / (np.linalg.norm(pattern) + 1e-6), colours)


class GivenDescriptors:
    def __init__(self, by_frame: dict[int, Descriptor]) -> None:
        self._rows = {frame: row for row, frame in enumerate(by_frame)}
        self._patterns = np.array([one.pattern for one in by_frame.values()])
        self._colours = np.array([one.colours for one in by_frame.values()])

    def compare(self, frame: Pyramid, box: NDArray, own_frame: int) -> tuple[float, float]:
        """From 0 to 1: the likeness to all given boxes, and the correlation with the one of `own_frame`."""
        if len(self._rows) == 1:
            return 1, 1  # there is no other trail to be judged against
        descriptor = descriptor_of(frame, box)
        patterns = np.maximum(self._patterns @ descriptor.pattern, 0)
        likeness = (patterns.mean() + 2 * (self._colours @ descriptor.colours).mean()) / 3
        return float(likeness), float(patterns[self._rows[own_frame]])
