"""Frames of a video with its viewers' gaze on them: one for each shot, and one for each divergent passage."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from ....stimuli.video import Video
from ....stimuli.video.reader import FrameReader
from ...aoi.pictures import heat_map
from ...divergence.windows import WINDOW_S
from ...report.figures import RED

WIDTH_PX = 204
_MOST_SHOTS, _MOST_DOTS = 24, 200
# The eyes take about this long to answer a cut. Until then they are where the shot before had them.
_GAZE_LAG_S = 0.2
# Things move, so a frame's heat map has only the gaze within this time of it.
_AROUND_S = 0.5

# By their time in the video, and twice as wide as they will be shown, so that dots get smooth edges.
FramesByTime = Mapping[float, Image.Image]


class ShotFrame(NamedTuple):
    number: int
    start_s: float
    end_s: float
    picture: Image.Image


class Shot(NamedTuple):
    number: int
    start_s: float
    end_s: float

    @property
    def middle_s(self) -> float:
        return (self.start_s + self.end_s) / 2


def read_pictures(video: Video, times_s: Iterable[float]) -> FramesByTime:
    """All in one pass, since each may lie hundreds of frames behind its key frame."""
    size_px = 2 * WIDTH_PX, 2 * max(round(WIDTH_PX * video.size_px[1] / video.size_px[0]), 1)
    with closing(FrameReader(video)) as reader:
        return {time_s: reader.picture(time_s, size_px, fine=True) for time_s in sorted(set(times_s))}


def longest_shots(video: Video, shots_s: NDArray) -> list[Shot]:
    """In order."""
    ends_s = np.r_[shots_s[1:], video.duration_s]
    longest = np.argsort(shots_s - ends_s, kind="stable")[:_MOST_SHOTS]
    return [Shot(int(at) + 1, float(shots_s[at]), float(ends_s[at])) for at in np.sort(longest)]


def shot_frames(
    video: Video | None, shots_s: NDArray, epochs: pd.DataFrame, pictures: FramesByTime | None = None
) -> list[ShotFrame]:
    """The longest shots, each at its middle, with a heat map of the first viewing."""
    if not (video and len(shots_s)):
        return []
    shots = longest_shots(video, shots_s)
    pictures = pictures or read_pictures(video, [shot.middle_s for shot in shots])
    first = epochs["samples"][epochs["viewing"] == 1] if len(epochs) else []
    time_s, x_px, y_px = np.concatenate([np.empty((0, 3), np.float32), *first]).T
    frames = []
    for shot in shots:
        from_s = max(shot.middle_s - _AROUND_S, shot.start_s + _GAZE_LAG_S)
        to_s = min(shot.middle_s + _AROUND_S, shot.end_s)
        near = (time_s >= from_s) & (time_s < to_s)
        gaze = {"x_fraction": x_px[near] / video.size_px[0], "y_fraction": y_px[near] / video.size_px[1]}
        picture = heat_map(pictures[shot.middle_s].reduce(2), pd.DataFrame(gaze | {"duration_s": 1.0}))
        frames.append(ShotFrame(shot.number, shot.start_s, shot.end_s, picture))
    return frames


def passage_time_s(start_s: float, end_s: float, dispersion: pd.Series, shots_s: NDArray) -> float:
    """When to show a passage: at its greatest dispersion within the shot that has most of it.

    Its peak is often in the next shot, while the eyes are still on their way. `dispersion` is by the
    middle of each window.
    """
    edges_s = np.unique(np.clip(np.r_[start_s, shots_s, end_s], start_s, end_s))
    # What follows a cut is at first the doing of the shot before.
    longest = (np.diff(edges_s) - _GAZE_LAG_S * np.isin(edges_s[:-1], shots_s[1:])).argmax()
    from_s, to_s = edges_s[longest : longest + 2]
    inside = dispersion.loc[from_s + WINDOW_S / 2 - 1e-6 : to_s - WINDOW_S / 2 + 1e-6].dropna()
    return float(inside.idxmax()) if len(inside) else float(from_s + to_s) / 2


def with_gaze_dots(picture: Image.Image, video: Video, time_s: float, epochs: pd.DataFrame) -> Image.Image:
    """`picture` is from `read_pictures`."""
    picture = picture.copy()
    draw = ImageDraw.Draw(picture)
    for samples in epochs["samples"][:_MOST_DOTS]:
        near = samples[(abs(samples[:, 0] - time_s) < 0.05) & np.isfinite(samples[:, 1])]
        if len(near):
            place_px = near[len(near) // 2, 1:] * picture.width / video.size_px[0]
            draw.circle(tuple(place_px), 6, RED, "white", 2)
    return picture.reduce(2)
