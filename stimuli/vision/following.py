"""Follows a region through a video, from the boxes that someone drew on a few of its frames."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import pairwise, zip_longest
from numbers import Real
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...core.errors import UserError
from ...core.progress import track
from ..video import Video
from ..video.reader import given_video
from .boxes import area, box_table, within
from .footage import Footage
from .joining import joined, oddness
from .likeness import GivenDescriptors, descriptor_of
from .pyramid import Pyramid
from .tracker import SIDE_PX, SURE
from .trails import Leg, Trail, with_gaps_bridged

_SMALLEST_BOX_PX = 4
# Frames are scaled down no further than to this longer side, in case the object shrinks.
_LEAST_FRAME_PX = 960
# A given box that a trail overlaps by this much only confirms it.
_CONFIRMING = 0.75
# It takes this long to tell whether a new trail is better than an old one.
_TRIAL_S = 1.0
# No more trails than this go on past a given box, which bounds the time.
_MOST_OLDER = 2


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
    spans = _spans(given, count)
    forward = [frames for frames in spans if frames[0] in drawn]
    backward = [frames[::-1] for frames in reversed(spans) if frames[-1] in drawn]
    progress = track(range(sum(len(frames) - 1 for frames in forward + backward)), "Following the region")
    legs: dict[range, list[Leg]] = {frames: [] for frames in spans}
    with closing(Footage(video, scale)) as footage:
        to_footage = np.tile(np.divide(footage.size_px, video.size_px), 2)
        follower = _Follower(footage, {frame: box * to_footage for frame, box in drawn.items()}, progress)
        for frames, leg in follower.sweep(forward):
            legs[frames].append(leg)
        for frames, leg in follower.sweep(backward):
            legs[frames[::-1]].append(leg.reversed())
    for _ in progress:
        pass  # the frames beyond a cut
    oddness_by_frame = {frame: oddness(frame, legs) for frame in drawn}
    for frames, own in legs.items():
        path, confidence = joined(own, oddness_by_frame)
        if not any(leg.meets_cut for leg in own):
            path, confidence = with_gaps_bridged(path, confidence, video.frames_per_s)
        found[frames], is_unsure[frames] = path / to_footage, confidence < SURE
    found = within(found, video.size_px).round(2)
    for frame, box in drawn.items():
        found[frame], is_unsure[frame] = box, False
    return box_table(np.arange(count), found, is_unsure & ~np.isnan(found[:, 0]))


def _spans(given: Mapping[int, NDArray | None], count: int) -> list[range]:
    """The stretches to follow: between two given frames, or between one and an end of the video."""
    given_frames = list(given)
    spans = []
    if given[given_frames[0]] is not None:
        spans.append(range(given_frames[0] + 1))
    for first, last in pairwise([*given_frames, count]):
        if given[first] is not None:
            ends_on_box = given.get(last) is not None
            spans.append(range(first, last + 1 if ends_on_box else last))
    return [frames for frames in spans if len(frames) > 1]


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
    if np.isnan(inside).any() or inside[2:].min() < _SMALLEST_BOX_PX / 2:
        width, height = video.size_px
        raise UserError(f"The box of frame {frame} is outside the picture, of {width} by {height} pixels.")
    return inside


class _Follower:
    """Boxes are in the footage's pixels."""

    def __init__(self, footage: Footage, drawn: dict[int, NDArray], progress: Iterator[int]) -> None:
        self._footage = footage
        self._drawn = drawn
        self._progress = progress
        self._frames_per_s = footage.video.frames_per_s
        self._descriptors = GivenDescriptors(
            {at: descriptor_of(Pyramid(footage[at]), box) for at, box in drawn.items()}
        )

    def sweep(self, spans: Sequence[range]) -> Iterator[tuple[range, Leg]]:
        """Takes stretches that all run one way, each with its first box's trail and some older ones."""
        older: list[Trail] = []
        for frames, following in zip_longest(spans, spans[1:]):
            start = frames[0]
            frame = Pyramid(self._footage[start])
            trails = [Trail(start, frame, self._drawn[start], self._descriptors, self._frames_per_s), *older]
            self._follow(trails, frames)
            for trail in trails:
                yield frames, trail.finish(self._drawn.get(frames[-1]))
            older = []
            if following and following[0] == frames[-1]:
                older = self._carried_on(trails, following)

    def _follow(self, trails: Sequence[Trail], frames: range) -> None:
        """Until the shot ends or the object is given up. The newest trail comes first."""
        for trail in trails:
            trail.begin(frames)
        for number in frames[1:]:
            going = [trail for trail in trails if not trail.has_ended]
            if not going:
                break
            next(self._progress)
            frame = Pyramid(self._footage[number])
            for trail in going:
                trail.step(frame, trails[0])

    def _carried_on(self, trails: Sequence[Trail], frames: range) -> list[Trail]:
        """Those that go on past a given box, in case that box makes a poor model."""
        going = [trail for trail in trails if not trail.has_ended]
        if frames[-1] in self._drawn:
            # The stretch gets two new trails, which are enough where the given box is an ordinary one.
            going = [trail for trail in going if trail.overlap(self._drawn[frames[0]]) < _CONFIRMING]
        if len(going) > _MOST_OLDER:
            # A young trail looks like its own box whatever it is worth, so it cannot oust an old one.
            is_tried = len(going[0].leg.boxes) > _TRIAL_S * self._frames_per_s
            going.remove(min(going, key=lambda trail: trail.leg.likeness.mean()) if is_tried else going[0])
        return going
