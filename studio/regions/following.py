"""Turns the keyframes that a user set into a region that follows its object."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ...configs.regions import Keyframe, Points, Region
from ...core.errors import UserError
from ...stimuli.video import Video, open_video

_DECIMALS = 4


def keyframe_times_s(video: Video) -> list[float]:
    """For each frame. Rounded down, so that a keyframe takes effect on its own frame and not on the next."""
    return (np.floor(video.frame_times_s * 10**_DECIMALS) / 10**_DECIMALS).tolist()


def _frame_of(video: Video, time_s: float) -> int:
    return int(video.frame_at(time_s + 10**-_DECIMALS))


def on_frames(video: Video, keyframes: list[Keyframe]) -> list[Keyframe]:
    """With the very times that the page has for their frames, and points as fine as the page's."""
    times_s = keyframe_times_s(video)
    return [
        Keyframe(
            time_s=times_s[_frame_of(video, one.time_s)], points=_rounded(one.points), visible=one.visible
        )
        for one in keyframes
    ]


def _rounded(points: Points | NDArray) -> Points:
    return [(x, y) for x, y in np.round(points, _DECIMALS).tolist()]


def followed_keyframes(path: Path, region: Region) -> list[Keyframe]:
    """The user's own keyframes as they are, and followed ones between and around them."""
    from ...stimuli.vision.following import follow_region
    from ...stimuli.vision.keyframes import thin_keyframes, unsure_spans_s

    video = open_video(path, cut_ok=True)
    own = {_frame_of(video, one.time_s): one for one in region.keyframes if not one.followed}
    drawn = {frame: one for frame, one in own.items() if one.visible}
    if not drawn:
        raise UserError("Show the region on one frame, and put it on the object that it is to follow.")
    boxes = {frame: _box_px(video, one.points) if one.visible else None for frame, one in own.items()}
    table = follow_region(video, boxes)
    spans = [
        (_frame_of(video, start), _frame_after(video, end)) for start, end in unsure_spans_s(video, table)
    ]
    # A keyframe at each end of an unsure stretch carries its mark. The user's own is never unsure.
    ends = {frame for span in spans for frame in span}
    ends |= {frame + 1 for frame in own if _is_in(spans, frame + 1)}
    keep = sorted(frame for frame in {*own, *ends} if frame < len(video.frame_times_s))
    keyframes = dict(own)
    for one in on_frames(video, thin_keyframes(video, table, keep)):
        frame = _frame_of(video, one.time_s)
        nearest = drawn[min(drawn, key=lambda other: abs(other - frame))]
        points = _fitted(nearest.points, one.points) if region.shape == "polygon" else one.points
        marks = {"points": points, "followed": True, "unsure": _is_in(spans, frame)}
        keyframes.setdefault(frame, one.model_copy(update=marks))
    return [keyframes[frame] for frame in sorted(keyframes)]


def _frame_after(video: Video, end_s: float) -> int:
    return int(np.searchsorted(video.frame_times_s, end_s - 10**-_DECIMALS))


def _is_in(spans: list[tuple[int, int]], frame: int) -> bool:
    return any(first <= frame < stop for first, stop in spans)


def _corner_and_size(points: Points) -> tuple[NDArray, NDArray]:
    return np.min(points, axis=0), np.ptp(points, axis=0)


def _box_px(video: Video, points: Points) -> tuple[float, float, float, float]:
    corner, size = _corner_and_size(points)
    x, y = (corner * video.size_px).tolist()
    width, height = (size * video.size_px).tolist()
    return x, y, width, height


def _fitted(polygon: Points, box: Points) -> Points:
    corner, size = _corner_and_size(polygon)
    new_corner, new_size = _corner_and_size(box)
    return _rounded(new_corner + (polygon - corner) * new_size / size)
