"""From a box for each frame to the few keyframes that a region needs."""

from collections.abc import Collection
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...configs.regions import Keyframe
from ..video import Video
from ..video.reader import given_video
from .boxes import COLUMNS, corners, stretches

# Between keyframes, no edge strays by more than this share of the box's size, or else by this many pixels.
_TOLERANCE = 0.05
_LEAST_TOLERANCE_PX = 1.5


def thin_keyframes(
    video: Video | str | Path, table: pd.DataFrame, keep: Collection[int] = ()
) -> list[Keyframe]:
    """A rectangle's keyframes, from the table of `follow_region` or `find_picture`.

    The region is hidden in frames that have no box. The frames in `keep` stay keyframes.
    """
    video = given_video(video)
    boxes = table.set_index("frame")[COLUMNS].reindex(range(len(video.frame_times_s))).to_numpy(float)
    points = (corners(boxes).reshape(-1, 2, 2) / video.size_px).round(5)

    def keyframe(frame: int, box_of: int, visible: bool) -> Keyframe:
        time_s = float(video.frame_times_s[frame])
        return Keyframe(time_s=round(time_s, 7), points=points[box_of].tolist(), visible=visible)

    keyframes = []
    for start, stop in stretches(~np.isnan(boxes.sum(axis=1))):
        fixed = sorted({start, stop - 1, *(frame for frame in keep if start <= frame < stop)})
        keyframes += [keyframe(frame, frame, True) for frame in _needed(video.frame_times_s, boxes, fixed)]
        if stop < len(boxes):
            keyframes.append(keyframe(stop, stop - 1, False))
    return keyframes


def _needed(times_s: NDArray, boxes: NDArray, fixed: list[int]) -> list[int]:
    """Adds the frame that is furthest off a straight path, until none is too far (Douglas and Peucker)."""
    edges = corners(boxes)
    tolerance_px = np.tile(np.maximum(_TOLERANCE * boxes[:, 2:], _LEAST_TOLERANCE_PX), 2)
    needed = list(fixed)
    spans = list(pairwise(fixed))
    while spans:
        first, last = spans.pop()
        along = (times_s[first:last] - times_s[first]) / (times_s[last] - times_s[first])
        straight = edges[first] + along[:, None] * (edges[last] - edges[first])
        excess = (abs(edges[first:last] - straight) / tolerance_px[first:last]).max(axis=1)
        if excess.max() > 1:
            furthest = first + int(excess.argmax())
            needed.append(furthest)
            spans += [(first, furthest), (furthest, last)]
    return sorted(needed)


def unsure_spans_s(video: Video | str | Path, table: pd.DataFrame) -> list[tuple[float, float]]:
    """The start and end of each stretch that someone should look at."""
    video = given_video(video)
    is_unsure = np.isin(np.arange(len(video.frame_times_s)), table["frame"][table["unsure"]])
    edges_s = np.r_[video.frame_times_s, video.duration_s]
    return [(float(edges_s[start]), float(edges_s[stop])) for start, stop in stretches(is_unsure)]
