"""Follows one object from frame to frame."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from .filters import CELLS, POSE_OFFSETS, ColourModel, EdgeFilter, PoseFilter
from .gradients import CELL_PX, cell_features
from .pyramid import Pyramid

# The object is looked at with the area of a square of this side, and at most this much wider than high.
SIDE_PX = 44
_MOST_STRETCH = 2.5
_WIDE_CELLS = 96
# A confidence is a match as a share of what has been usual. Below `SURE` the search widens.
SURE = 0.65
_LOST = 0.4
# A box with nothing in it matches equally poorly everywhere, which must not pass for usual.
_LEAST_USUAL = 0.1
# The share of the edges' model that a frame replaces. Colours change sooner.
_RATE = 0.04
# Until this many frames have been seen, each is learnt from. After that, every second one is.
_EARLY_FRAMES = 10
_SMALLEST_PX = 8
# A place far away must match this many times as well as the expected one.
_FAR_ADVANTAGE = 1.25
# After it has been lost for more frames than this, only a sure match finds the object again.
_BRIEFLY_LOST_FRAMES = 3
# The share of its velocity that a lost object keeps in each frame.
_COASTING = 0.8
# The shares of the velocity, and of the usual quality, that each frame replaces.
_VELOCITY_RATE = 0.6
_USUAL_RATE = 0.05
# Above this confidence, shape and turn are each measured only on every second frame.
_STEADY = 0.8


class _Match(NamedTuple):
    centre: NDArray
    quality: float


def _axes(poses: NDArray) -> NDArray:
    """From rows of log width, log height and turn, the matrices whose columns are the box's sides."""
    width, height = np.exp(poses[:, :2]).T
    cos, sin = np.cos(poses[:, 2]), np.sin(poses[:, 2])
    return np.array([[width * cos, -height * sin], [width * sin, height * cos]]).transpose(2, 0, 1)


def _vertex(before: float, peak: float, after: float) -> float:
    """How far from the middle of three values a parabola through them peaks."""
    bend = 2 * peak - before - after
    return float(np.clip((after - before) / (2 * bend), -0.5, 0.5)) if bend > 0 else 0.0


class BoxTracker:
    def __init__(self, frame: Pyramid, box: NDArray) -> None:
        """`frame` is RGBA, and `box` is left, top, width and height."""
        self._centre = box[:2] + box[2:] / 2
        self._pose = np.r_[np.log(box[2:]), 0.0]
        self._least_log_size = np.log(np.minimum(box[2:], _SMALLEST_PX))
        self._velocity = np.zeros(2)
        stretch = np.sqrt(np.clip(box[2] / box[3], 1 / _MOST_STRETCH, _MOST_STRETCH))
        self._model_px = SIDE_PX * np.array([stretch, 1 / stretch])
        self._edges, self._colours = EdgeFilter(self._model_px), ColourModel(self._model_px)
        self._size = PoseFilter((0.04, 0.04, 0), gain=1)
        self._shape = PoseFilter((0.04, -0.04, 0), gain=0.5)
        self._turn = PoseFilter((0, 0, 0.08), gain=1)
        self._frames_seen = self._frames_unsure = self._frames_lost = 0
        likelihood = self._learn(frame, 1.0)
        self._learn_pose(frame, 1.0)
        self._first_spread = self._colours.log_spread(likelihood)
        self._distinctness = self._colours.distinctness(likelihood)
        # No later frame matches as well as the one that was learnt.
        self._usual_quality = max(0.8 * self._search(frame, CELLS).quality, _LEAST_USUAL)

    @property
    def box(self) -> NDArray:
        """Upright. A turned object is taken to be between a rectangle and an ellipse."""
        sides = abs(_axes(self._pose[None])[0])
        size = (sides.sum(axis=1) + np.hypot(*sides.T)) / 2
        return np.r_[self._centre - size / 2, size]

    def step(self, frame: Pyramid) -> float:
        """Moves on to this frame, and gives the confidence. That is 0 if the object is not seen."""
        match = self._search(frame, CELLS)
        # The wide search takes several times as long, so a lasting doubt gets it only now and then.
        is_due = self._frames_unsure < 4 or self._frames_unsure % 3 == 0
        if match.quality < SURE * self._usual_quality and is_due:
            far = self._search(frame, _WIDE_CELLS)
            if far.quality > max(_FAR_ADVANTAGE * match.quality, SURE * self._usual_quality):
                match = far
        confidence = match.quality / self._usual_quality
        self._frames_unsure = self._frames_unsure + 1 if confidence < SURE else 0
        is_inside = ((match.centre >= 0) & (match.centre <= frame.size_px)).all()
        least_confidence = SURE if self._frames_lost > _BRIEFLY_LOST_FRAMES else _LOST
        if confidence < least_confidence or not is_inside:
            self._frames_lost += 1
            self._velocity *= _COASTING
            self._centre = np.clip(self._centre + self._velocity, 0, frame.size_px)
            return 0.0
        self._frames_lost = 0
        self._frames_seen += 1
        self._velocity += _VELOCITY_RATE * (match.centre - self._centre - self._velocity)
        self._centre = match.centre
        self._usual_quality += _USUAL_RATE * (match.quality - self._usual_quality)
        self._usual_quality = max(self._usual_quality, _LEAST_USUAL)
        self._adapt(frame, confidence)
        return confidence

    def _adapt(self, frame: Pyramid, confidence: float) -> None:
        is_even = self._frames_seen % 2 == 0
        due = [self._shape, self._turn]
        if confidence > _STEADY:
            due = [self._turn] if is_even else [self._shape]
        for one in (self._size, *due):
            self._pose += one.change(self._pose_features(frame, one))
        if is_even or self._frames_seen < _EARLY_FRAMES:
            rate = max(_RATE, 0.6 / (self._frames_seen + 3))
            likelihood = self._learn(frame, rate)
            self._learn_pose(frame, 0.75 * rate)
            distinctness = self._colours.distinctness(likelihood)
            self._distinctness += 0.1 * (distinctness - self._distinctness)
            # Colours keep the measure of a thing that bends or tumbles, which its edges do not.
            growth = np.clip(self._colours.log_spread(likelihood) - self._first_spread, -0.4, 0.4)
            self._pose[:2] += 0.3 * distinctness * growth
        self._pose[:2] = np.clip(self._pose[:2], self._least_log_size, np.log(2 * max(frame.size_px)))

    def _patch(self, frame: Pyramid, centre: NDArray, cells: int) -> NDArray:
        axes = _axes(self._pose[None]) / self._model_px
        return frame.patches(centre, axes, (cells * CELL_PX, cells * CELL_PX))[0]

    def _pose_features(self, frame: Pyramid, one: PoseFilter) -> NDArray:
        width, height = (CELL_PX * round(8 * side / SIDE_PX) for side in self._model_px)
        # Only the box itself: with a margin, the background draws the box ever wider.
        axes = _axes(self._pose + POSE_OFFSETS[:, None] * one.step) / (width, height)
        return cell_features(frame.patches(self._centre, axes, (width, height)))

    @staticmethod
    def _features(patch: NDArray, likelihood: NDArray) -> NDArray:
        gradients = cell_features(patch[None])[0]
        by_cell = cv2.resize(likelihood, gradients.shape[:2], interpolation=cv2.INTER_AREA)
        return np.concatenate([gradients, 1.5 * by_cell[..., None]], axis=2)

    def _learn(self, frame: Pyramid, rate: float) -> NDArray:
        """Gives the likelihood of the colours around the object."""
        patch = self._patch(frame, self._centre, CELLS)
        self._colours.learn(patch, 2 * rate)
        likelihood = self._colours.likelihood(patch)
        features = self._features(patch, likelihood)
        self._edges.learn(features, np.ascontiguousarray(features[..., -1]), rate)
        return likelihood

    def _learn_pose(self, frame: Pyramid, rate: float) -> None:
        for one in (self._size, self._shape, self._turn):
            one.learn(self._pose_features(frame, one), rate)

    def _search(self, frame: Pyramid, cells: int) -> _Match:
        expected = self._centre + self._velocity / 2
        patch = self._patch(frame, expected, cells)
        likelihood = self._colours.likelihood(patch)
        edges = self._edges.response(self._features(patch, likelihood))
        # The likelihood has a value for every second pixel, so this is an odd number near the box's size.
        width, height = (2 * round(0.225 * side) + 1 for side in self._model_px)
        rows, columns = self._edges.shape
        mean_likelihood = cv2.blur(likelihood, (width, height))
        colours = mean_likelihood[rows : rows + edges.shape[0], columns : columns + edges.shape[1]]
        colour_share = 0.35 + 0.3 * self._distinctness
        match = (1 - colour_share) * edges + colour_share * colours
        down_px, across_px = (2.0 * (np.arange(count) - count // 2) for count in match.shape)
        radius_px = SIDE_PX * cells / CELLS
        nearness = 1 / (1 + (across_px**2 + down_px[:, None] ** 2) / (2 * radius_px**2))
        inner = (match * nearness)[1:-1, 1:-1]
        y, x = np.add(np.unravel_index(np.argmax(inner), inner.shape), 1)
        between = _vertex(*match[y, x - 1 : x + 2]), _vertex(*match[y - 1 : y + 2, x])
        shift_px = np.array([across_px[x], down_px[y]]) + 2 * np.array(between)
        centre = expected + _axes(self._pose[None])[0] @ (shift_px / self._model_px)
        return _Match(centre, max(float(match[y, x] - colour_share * colours.mean()), 1e-6))
