"""Follows a region through a video, from the boxes that someone drew on a few of its frames."""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from copy import deepcopy
from itertools import pairwise
from numbers import Real
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...core.errors import UserError
from ...core.progress import track
from ..video import Video
from ..video.reader import given_video
from ..video.shots import thumbnail, transitions
from .boxes import area, box_table, bridged, overlap, stretches, within
from .footage import Footage
from .pyramid import Pyramid
from .tracker import SIDE_PX, SURE, BoxTracker

_SMALLEST_BOX_PX = 4
# Frames are scaled down no further than to this longer side, in case the object shrinks.
_LEAST_FRAME_PX = 960
# An object that is unseen for longer is hidden, and one that is unseen for much longer is given up.
_LONGEST_BRIDGED_S, _LONGEST_SOUGHT_S = 0.4, 3.0
# The end of the shot is looked for this often. It takes this much video on either side to know one.
_CHECK_EVERY_S, _CHECK_MARGIN_S = 5.0, 1.0
# Two boxes that overlap by less than this are not on the same thing.
_AGREEING = 0.3
# A given box whose sides are within this share of the followed ones was moved, and not drawn anew.
_ONLY_MOVED = 0.08
# Below this confidence, the object does not look its usual self.
_USUAL = 0.9
_GUESSED = 0.1


class _Path(NamedTuple):
    """A box and a confidence for each frame of a stretch. NaN and 0 where the object was not seen."""

    boxes: NDArray
    confidence: NDArray
    meets_cut: bool = False

    def reversed(self) -> "_Path":
        return self._replace(boxes=self.boxes[::-1], confidence=self.confidence[::-1])

    def bridged(self, frames_per_s: float) -> "_Path":
        boxes = bridged(self.boxes, round(_LONGEST_BRIDGED_S * frames_per_s))
        confidence = np.where(np.isnan(boxes[:, 0]), 0, np.maximum(self.confidence, _GUESSED))
        return self._replace(boxes=boxes, confidence=confidence)


def follow_region(video: Video | str | Path, boxes: Mapping[int, Sequence[float] | None]) -> pd.DataFrame:
    """`frame, x_px, y_px, width_px, height_px, unsure` for every frame, blank where the object is not seen.

    `boxes` gives left, top, width and height by frame, counted from 0. Each is followed forward and back
    within its shot. None in place of a box hides the region from that frame until the next box.
    """
    video = given_video(video)
    given = _checked(video, boxes)
    drawn = {frame: box for frame, box in given.items() if box is not None}
    count = len(video.frame_times_s)
    found = np.full((count, 4), np.nan)
    is_unsure = np.zeros(count, bool)
    smallest_px = min(float(area(box)) ** 0.5 for box in drawn.values())
    scale = min(max(2 * SIDE_PX / smallest_px, _LEAST_FRAME_PX / max(video.size_px)), 1)
    # Every stretch lies between two given frames, or between one and an end of the video.
    spans = [(first, last) for first, last in pairwise([-1, *given, count]) if first in drawn or first == -1]
    steps = sum((last - first) * ((first in drawn) + (last in drawn)) for first, last in spans)
    progress = track(range(steps), "Following the region")
    with closing(Footage(video, scale)) as footage:
        follower = _Follower(footage, drawn, progress)
        for first, last in spans:
            if first in drawn or last in drawn:
                stop = last + 1 if last in drawn else last
                frames = range(max(first, 0), stop)
                path = follower.between(first, last, frames)
                found[frames], is_unsure[frames] = path.boxes, path.confidence < SURE
    for _ in progress:
        pass  # the frames beyond a cut
    found = within(found, video.size_px).round(2)
    for frame, box in drawn.items():
        found[frame], is_unsure[frame] = box, False
    return box_table(np.arange(count), found, is_unsure & ~np.isnan(found[:, 0]))


def _checked(video: Video, boxes: Mapping[int, Sequence[float] | None]) -> dict[int, NDArray | None]:
    """In order of frame, and cut to the picture."""
    if not isinstance(boxes, Mapping) or all(box is None for box in boxes.values()):
        raise UserError("Give at least one box to follow, as {frame: (x_px, y_px, width_px, height_px)}.")
    checked = {}
    for frame, box in boxes.items():
        if not isinstance(frame, Real) or frame not in range(len(video.frame_times_s)):
            last = len(video.frame_times_s) - 1
            raise UserError(f"{video.path} has no frame {frame!r}. Its frames are 0 to {last}.")
        checked[int(frame)] = None if box is None else _checked_box(video, frame, box)
    return dict(sorted(checked.items()))


def _checked_box(video: Video, frame: int, box: Sequence[float]) -> NDArray:
    try:
        numbers = np.asarray_chkfinite(box, float).reshape(4)
    except (TypeError, ValueError) as error:
        raise UserError(
            f"The box of frame {frame} is not four numbers: x_px, y_px, width_px and height_px."
        ) from error
    if numbers[2:].min() < _SMALLEST_BOX_PX:
        raise UserError(
            f"The box of frame {frame} is {numbers[2]:g} by {numbers[3]:g} pixels. To be followed, it must "
            f"be at least {_SMALLEST_BOX_PX} pixels wide and high."
        )
    inside = within(numbers, video.size_px)
    if not inside[2:].min() >= _SMALLEST_BOX_PX / 2:
        width, height = video.size_px
        raise UserError(f"The box of frame {frame} is outside the picture, of {width} by {height} pixels.")
    return inside


class _Follower:
    """Takes the stretches between the given boxes in order."""

    def __init__(self, footage: Footage, drawn: dict[int, NDArray], progress: Iterator[int]) -> None:
        self._footage, self._drawn, self._progress = footage, drawn, progress
        self._to_footage = np.tile(np.divide(footage.size_px, footage.video.size_px), 2)
        # By frame: a tracker that stands at its given box.
        self._waiting: dict[int, BoxTracker] = {}

    def between(self, first: int, last: int, frames: range) -> _Path:
        if first not in self._drawn:
            return self._follow(self._tracker_at(last), frames[::-1]).reversed()
        tracker = self._tracker_at(first)
        forward = self._follow(tracker, frames)
        if last not in self._drawn:
            return forward
        # A box that was only moved may still be the wrong size, and one on a blurred frame makes a poor
        # model. After either, what was learnt from earlier boxes is kept.
        is_only_moved = np.allclose(forward.boxes[-1, 2:], self._drawn[last][2:], rtol=_ONLY_MOVED)
        is_unusual = forward.confidence[-1] < _USUAL and overlap(forward.boxes[-1], self._drawn[last]) > 0.1
        if is_only_moved or is_unusual:
            tracker.correct(self._footage[last], self._drawn[last] * self._to_footage)
            self._waiting = {last: tracker}
        backward = self._follow(self._tracker_at(last), frames[::-1])
        path = _joined(_led_to(forward, self._drawn[last]), _led_to(backward, self._drawn[first]).reversed())
        if forward.meets_cut or backward.meets_cut:
            return path
        return path.bridged(self._footage.video.frames_per_s)

    def _tracker_at(self, frame: int) -> BoxTracker:
        if frame not in self._waiting:
            self._waiting = {frame: BoxTracker(self._footage[frame], self._drawn[frame] * self._to_footage)}
        return deepcopy(self._waiting[frame])

    def _follow(self, tracker: BoxTracker, frames: range) -> _Path:
        """From the first of these frames, until the shot ends or the object is given up."""
        frames_per_s = self._footage.video.frames_per_s
        path = _Path(np.full((len(frames), 4), np.nan), np.zeros(len(frames)))
        path.boxes[0], path.confidence[0] = self._drawn[frames[0]], 1
        shot = _ShotWatch(frames_per_s)
        shot.add(self._footage[frames[0]], tracker.box)
        last_seen = 0
        for at in range(1, len(frames)):
            next(self._progress)
            pixels = self._footage[frames[at]]
            path.confidence[at] = tracker.step(pixels)
            if path.confidence[at]:
                path.boxes[at], last_seen = tracker.box / self._to_footage, at
            shot.add(pixels, tracker.box)
            is_last = at == len(frames) - 1 or at - last_seen > _LONGEST_SOUGHT_S * frames_per_s
            if (stop := shot.end(is_last)) is not None:
                path.boxes[stop:], path.confidence[stop:] = np.nan, 0
                path = path._replace(meets_cut=True)
            if is_last or path.meets_cut:
                break
        # A glimpse that was never sure, after the object was lost, is something else.
        for start, stop in stretches(path.confidence > 0):
            if path.confidence[start:stop].max() < SURE:
                path.boxes[start:stop], path.confidence[start:stop] = np.nan, 0
        return path.bridged(frames_per_s)


class _ShotWatch:
    """Finds the end of the shot among the frames that were followed, so that no others need be decoded."""

    def __init__(self, frames_per_s: float) -> None:
        self._frames_per_s = frames_per_s
        self._margin = round(_CHECK_MARGIN_S * frames_per_s)
        # Of the latest frames only: the whole picture, and what the box holds.
        kept = round(_CHECK_EVERY_S * frames_per_s) + self._margin + 2
        self._thumbnails: deque[NDArray] = deque(maxlen=kept)
        self._objects: deque[NDArray] = deque(maxlen=kept)
        self._count = self._checked = 0

    def add(self, pixels: NDArray, box: NDArray) -> None:
        frame = Pyramid(pixels)
        self._count += 1
        self._thumbnails.append(thumbnail(frame.level(2 if pixels.shape[1] > 256 else 0)))
        self._objects.append(frame.patches(box[:2] + box[2:] / 2, np.diag(box[2:] / 12)[None], (12, 12))[0])

    def end(self, is_last: bool) -> int | None:
        """How many of the frames so far are in the first one's shot, once it is known to have ended."""
        count, margin = self._count, self._margin
        if not is_last and count - self._checked < _CHECK_EVERY_S * self._frames_per_s:
            return None
        start = count - len(self._thumbnails)
        known_until = count if is_last else count - margin
        cuts, gradual = transitions(np.array(self._thumbnails), self._frames_per_s)
        ends = [start + at for at in cuts]
        ends += [start + at for at in gradual if not self._outlasts(at, margin // 2)]
        ends = [at for at in ends if self._checked <= at < known_until]
        self._checked = known_until
        return min(ends, default=None)

    def _outlasts(self, at: int, half_window: int) -> bool:
        """Whether the box holds the same thing after a gradual change, which may be a swift pan."""
        before = self._objects[max(at - half_window, 0)]
        after = self._objects[min(at + half_window, len(self._objects) - 1)]
        return cv2.matchTemplate(before, after, cv2.TM_CCOEFF_NORMED).item() > 0.5


def _led_to(path: _Path, end: NDArray) -> _Path:
    """A path that arrives near the next given box is bent to meet it. One that misses it went astray."""
    if overlap(path.boxes[-1], end) > _AGREEING:
        # The error grew mostly where the match was poor.
        doubt = np.cumsum(np.clip(1 - path.confidence, 0.1, 0.6) ** 2)
        along = doubt / doubt[-1]
        last = path.boxes[-1]
        shift = (end[:2] + end[2:] / 2 - last[:2] - last[2:] / 2) / last[2:]
        size = path.boxes[:, 2:] * (end[2:] / last[2:]) ** along[:, None]
        centre = path.boxes[:, :2] + path.boxes[:, 2:] * (0.5 + along[:, None] * shift)
        return _Path(np.c_[centre - size / 2, size], path.confidence)
    if np.isnan(path.boxes[-1, 0]):
        return path
    # Most likely it did so where it was least sure.
    slip = int(np.argmin(path.confidence[1:])) + 1
    return _Path(path.boxes, np.r_[path.confidence[:slip], path.confidence[slip:] / 4])


def _joined(forward: _Path, backward: _Path) -> _Path:
    """Their mean where they agree, weighted to the nearer given box. Elsewhere, the more credible one."""
    along = np.linspace(0, 1, len(forward.boxes))
    forward_weight = np.minimum(forward.confidence, 1) * (1.2 - along)
    backward_weight = np.minimum(backward.confidence, 1) * (0.2 + along)
    is_forward = forward_weight >= backward_weight
    boxes = np.where(is_forward[:, None], forward.boxes, backward.boxes)
    confidence = np.where(is_forward, forward.confidence, backward.confidence)
    agree = overlap(forward.boxes, backward.boxes) > _AGREEING
    share = (along * backward_weight)[agree] / (along * backward_weight + (1 - along) * forward_weight)[agree]
    boxes[agree] = forward.boxes[agree] + share[:, None] * (backward.boxes - forward.boxes)[agree]
    confidence[agree] = np.maximum(forward.confidence, backward.confidence)[agree]
    # Two paths that are both sure of different places cannot both be right.
    confidence[~agree & (np.minimum(forward.confidence, backward.confidence) >= SURE)] = 0
    return _Path(boxes, confidence)
