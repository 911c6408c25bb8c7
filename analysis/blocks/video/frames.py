"""Frames of a video with its viewers' gaze on them: one for each shot, and one for each divergent passage."""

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


class ShotFrame(NamedTuple):
    number: int
    start_s: float
    end_s: float
    picture: Image.Image


def shot_frames(video: Video, shots_s: NDArray, epochs: pd.DataFrame) -> list[ShotFrame]:
    """The longest shots in order, each at its middle, with a heat map of the first viewing."""
    first = epochs["samples"][epochs["viewing"] == 1] if len(epochs) else []
    time_s, x_px, y_px = np.concatenate([np.empty((0, 3), np.float32), *first]).T
    ends_s = np.r_[shots_s[1:], video.duration_s]
    frames = []
    with closing(FrameReader(video)) as reader:
        for at in np.sort(np.argsort(shots_s - ends_s, kind="stable")[:_MOST_SHOTS]):
            start_s, end_s = float(shots_s[at]), float(ends_s[at])
            middle_s = (start_s + end_s) / 2
            from_s = max(middle_s - _AROUND_S, start_s + _GAZE_LAG_S)
            to_s = min(middle_s + _AROUND_S, end_s)
            near = (time_s >= from_s) & (time_s < to_s)
            gaze = {"x_fraction": x_px[near] / video.size_px[0], "y_fraction": y_px[near] / video.size_px[1]}
            picture = reader.picture(middle_s, _size_px(video, WIDTH_PX), fine=True)
            picture = heat_map(picture, pd.DataFrame(gaze).assign(duration_s=1.0))
            frames.append(ShotFrame(int(at) + 1, start_s, end_s, picture))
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


def with_gaze_dots(video: Video, time_s: float, epochs: pd.DataFrame) -> Image.Image:
    with closing(FrameReader(video)) as reader:
        image = reader.picture(time_s, _size_px(video, 2 * WIDTH_PX), fine=True)
    draw = ImageDraw.Draw(image)
    for samples in epochs["samples"][:_MOST_DOTS]:
        near = samples[(abs(samples[:, 0] - time_s) < 0.05) & np.isfinite(samples[:, 1])]
        if len(near):
            draw.circle(tuple(near[len(near) // 2, 1:] * image.width / video.size_px[0]), 6, RED, "white", 2)
    return image.reduce(2)


def _size_px(video: Video, width_px: int) -> tuple[int, int]:
    return width_px, max(round(width_px * video.size_px[1] / video.size_px[0]), 1)
