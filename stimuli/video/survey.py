"""One pass over a video's frames, for its light and its shots."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..kept_arrays import Arrays, kept_arrays, kept_path
from . import open_video, read_frames
from .flashing import luminance_of
from .shots import READ_PX, first_frames, thumbnail


class Survey(NamedTuple):
    # Each frame's mean luminance, from 0 to 1. Shrinking blends code values, which dims finer patterns.
    lights: NDArray
    # The number of each shot's first frame.
    shot_starts: NDArray


def survey_video(path: Path, cache_folder: Path) -> Survey:
    return Survey(**kept_arrays(_survey, path, kept_path(path, path, cache_folder)))


def is_surveyed(path: Path, cache_folder: Path) -> bool:
    return kept_path(path, path, cache_folder).exists()


def _survey(path: Path) -> Arrays:
    video = open_video(path, cut_ok=True)
    lights = []
    thumbnails = []
    for pixels in read_frames(video, READ_PX):
        lights.append(luminance_of(pixels).mean())
        thumbnails.append(thumbnail(pixels))
    return Survey(np.array(lights), first_frames(video, thumbnails))._asdict()
