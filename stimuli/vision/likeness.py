"""How much a followed box looks like the given ones, by which trails that differ are judged."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from .pyramid import Pyramid

_SIDE_PX = 32
_COLOUR_BINS = 8**3
# The rim of a box is often background.
_TAPER = np.sqrt(np.outer(*[np.hanning(_SIDE_PX + 2)[1:-1]] * 2)).ravel()


class Look(NamedTuple):
    """What a box holds, as two vectors of length 1. The first tells its framing, the second its object."""

    pattern: NDArray
    colours: NDArray


def look_of(frame: Pyramid, box: NDArray) -> Look:
    axes = np.diag(box[2:] / _SIDE_PX)[None]
    patch = frame.patches(box[:2] + box[2:] / 2, axes, (_SIDE_PX, _SIDE_PX))[0]
    coarse = cv2.resize(patch, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)[..., :3]
    pattern = (coarse - coarse.mean(axis=(0, 1))).ravel()
    bins = (patch[..., :3] >> 5) @ np.array([64, 8, 1])
    colours = np.sqrt(np.bincount(bins.ravel(), _TAPER, _COLOUR_BINS) / _TAPER.sum())
    return Look(pattern / (np.linalg.norm(pattern) + 1e-6), colours)


class GivenLooks:
    def __init__(self, by_frame: dict[int, Look]) -> None:
        self._rows = {frame: row for row, frame in enumerate(by_frame)}
        self._patterns = np.array([one.pattern for one in by_frame.values()])
        self._colours = np.array([one.colours for one in by_frame.values()])

    def compare(self, frame: Pyramid, box: NDArray, own_frame: int) -> tuple[float, float]:
        """From 0 to 1: the likeness to all given boxes, and the correlation with the one of `own_frame`."""
        if len(self._rows) == 1:
            return 1, 1  # there is no other trail to be judged against
        look = look_of(frame, box)
        patterns = np.maximum(self._patterns @ look.pattern, 0)
        likeness = (patterns.mean() + 2 * (self._colours @ look.colours).mean()) / 3
        return float(likeness), float(patterns[self._rows[own_frame]])
