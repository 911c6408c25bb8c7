"""The gaze table's columns, from what each eye reports."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .source import Samples

EYES = ("left", "right")
# How columns begin: for both eyes together, and for each.
PREFIXES = ("", "left_", "right_")
_DISPARITY_S = 0.25


class Eye(NamedTuple):
    """One eye's samples. Whatever is missing is NaN."""

    x_px: NDArray
    y_px: NDArray
    pupil_mm: NDArray
    distance_mm: NDArray


def eye_columns(left: Eye, right: Eye) -> Samples:
    columns = {}
    for side, eye in zip(EYES, (left, right), strict=True):
        valid = np.isfinite(eye.x_px + eye.y_px)
        columns |= {
            f"{side}_x_px": np.where(valid, eye.x_px, np.nan),
            f"{side}_y_px": np.where(valid, eye.y_px, np.nan),
            f"{side}_pupil_mm": eye.pupil_mm,
            f"{side}_valid": valid,
            f"{side}_distance_mm": eye.distance_mm,
        }
    return columns


def unknown_eyes(length: int) -> Samples:
    """The per-eye columns of a source that reports only one point of gaze."""
    nothing = Eye(*np.full((4, length), np.nan))
    return eye_columns(nothing, nothing)


class Binocular:
    """Averages the eyes, batch after batch.

    The eyes rarely report the same point, so falling back on one would look like a small saccade.
    A lone eye is therefore moved by half of their mean difference over the last 0.25 s that had both.
    """

    def __init__(self, rate_hz: float) -> None:
        self._differences = np.empty(0, complex)
        self.follow_rate(rate_hz)

    def follow_rate(self, rate_hz: float) -> None:
        self._window = max(round(_DISPARITY_S * rate_hz), 1)

    def columns(self, time_s: NDArray, left: Eye, right: Eye) -> Samples:
        eyes = eye_columns(left, right)
        has_left, has_right = eyes["left_valid"], eyes["right_valid"]
        # A point is the complex number x + 1j * y, so that one step handles both axes.
        left_px = eyes["left_x_px"] + 1j * eyes["left_y_px"]
        right_px = eyes["right_x_px"] + 1j * eyes["right_y_px"]
        both = has_left & has_right
        differences = np.concatenate([self._differences, (right_px - left_px)[both]])
        gaze_px = (left_px + right_px) / 2
        lone = np.flatnonzero(has_left ^ has_right)
        if len(lone):
            end = len(self._differences) + np.cumsum(both)[lone]
            start = np.maximum(end - self._window, 0)
            sums = np.concatenate([[0], np.cumsum(differences)])
            half = (sums[end] - sums[start]) / np.maximum(end - start, 1) / 2
            gaze_px[lone] = np.where(has_left[lone], left_px[lone] + half, right_px[lone] - half)
        self._differences = differences[-self._window :]
        return {"time_s": time_s, "x_px": gaze_px.real, "y_px": gaze_px.imag} | eyes
