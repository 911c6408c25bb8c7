"""Places a beat that is added by hand at the same point of its wave as the detected beats around it."""

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline

from ...core.signals import HeartSignal
from .edits import Declined

REACH_S = 0.15
_STEP_S = 0.0005
_POINTS_PER_BEAT = 49
# Of the wave on each side, so that the ends of its spline do not matter.
_MARGIN_S = 0.2
_NEIGHBOURS = 12
# The steep part of each signal, which times a beat, and the span over which its slope is taken.
_STEEP_S: dict[HeartSignal, tuple[float, float, float]] = {
    "ppg": (-0.25, 0.1, 0.06),
    "ecg": (-0.06, 0.06, 0.012),
}
_MIN_LIKENESS = 0.6


def snap_beat(
    time_s: NDArray, values: NDArray, beats_s: NDArray, near_s: float, signal: HeartSignal
) -> float:
    """The time within 0.15 s at which the wave is most like that of the nearest of `beats_s`."""
    if not len(beats_s):
        raise Declined("No beat of this recording is trusted, so there is none to match a new one to.")
    before_s, after_s, span_s = _STEEP_S[signal]
    offsets_s = np.linspace(before_s, after_s, _POINTS_PER_BEAT)

    def slopes(at_s: NDArray) -> NDArray:
        """A row for each time, less its mean and of length 1."""
        grid_s = at_s[:, None] + offsets_s
        first, stop = time_s.searchsorted([grid_s.min() - _MARGIN_S, grid_s.max() + _MARGIN_S])
        if stop - first < 4:
            return np.zeros(grid_s.shape)
        wave = CubicSpline(time_s[first:stop], values[first:stop])
        rows = wave(grid_s + span_s / 2) - wave(grid_s - span_s / 2)
        rows -= rows.mean(axis=1, keepdims=True)
        return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)

    nearest_s = beats_s[np.argsort(np.abs(beats_s - near_s))[:_NEIGHBOURS]]
    usual = np.mean([slopes(np.array([beat_s]))[0] for beat_s in nearest_s], axis=0)
    tried_s = near_s + np.arange(-REACH_S, REACH_S, _STEP_S)
    likeness = slopes(tried_s) @ usual / np.linalg.norm(usual)
    best = int(likeness.argmax())
    if likeness[best] < _MIN_LIKENESS or best in (0, len(tried_s) - 1):
        raise Declined(
            "No beat was added: the wave there is not like this person's beats. "
            "Click nearer to a peak, or drag over the stretch to reject it."
        )
    return round(float(tried_s[best]), 4)
