"""How much light the screen gave off: its mean sRGB luminance, from 0 for black to 1 for white."""

import math
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from ..core.errors import UserError
from ..core.screen import Rect
from .catalogue import Catalogue
from .kept_arrays import Arrays, kept_arrays, kept_path
from .still.pages import Page, render_page
from .stimulus import StillStimulus, VideoStimulus
from .video.flashing import luminance_of
from .video.survey import survey_video

# A still's light is kept as this many cells a side, since zooming shows only a part of it.
_CELLS = 32
# It is measured at this size. Shrinking blends code values, which dims finer patterns.
_STILL_PX = 8 * _CELLS
_PLACE = ("x_px", "y_px", "width_px", "height_px")


def scene_luminance(
    scenes: Mapping[str, Any], screen: Rect, background: str, catalogue: Catalogue
) -> tuple[NDArray, NDArray]:
    """The time and the luminance of each scene, from the columns of the `scenes` table.

    The background fills whatever the layers leave. NaN where a layer's light is unknown, as a web page's is.
    """
    names = np.asarray(scenes["stimulus"], object)
    media_s = np.asarray(scenes["media_time_s"], float)
    places = np.column_stack([scenes[prefix + name] for prefix in ("", "clip_") for name in _PLACE])
    behind = float(luminance_of(np.array(ImageColor.getrgb(background))))
    # The frames of a video follow each other in one place, and are taken together.
    differs = (names[1:] != names[:-1]) | (places[1:] != places[:-1]).any(axis=1)
    run_starts = [0, *(np.flatnonzero(differs) + 1)]
    # Of each layer: the share of the screen that it covers, and its light.
    shares = np.zeros(len(names))
    lights = np.zeros(len(names))
    find = lru_cache(maxsize=None)(catalogue.find)
    cache = catalogue.study.cache_folder
    for first, stop in pairwise([*run_starts, len(names)]):
        rect, clip = (Rect(*place) for place in places[first].reshape(2, 4).tolist())
        seen = rect.intersect(clip).intersect(screen)
        if seen.width > 0 and seen.height > 0:
            shares[first:stop] = seen.width * seen.height / (screen.width * screen.height)
            stimulus = find(names[first]) if names[first] else None
            lights[first:stop] = _layer_light(stimulus, rect, seen, media_s[first:stop], cache)
    scene_starts = np.flatnonzero(np.asarray(scenes["layer"]) == 0)
    luminance = behind + np.add.reduceat(shares * (lights - behind), scene_starts)
    layers_overlap = np.add.reduceat(shares, scene_starts) > 1.01
    luminance[layers_overlap] = np.nan
    return np.asarray(scenes["time_s"], float)[scene_starts], luminance.clip(0, 1)


def _layer_light(stimulus: object, rect: Rect, seen: Rect, media_s: NDArray, cache: Path) -> NDArray | float:
    with suppress(UserError, FileNotFoundError):  # a file that is damaged or lost has no known light
        if isinstance(stimulus, VideoStimulus):
            frames = survey_video(stimulus.path, cache).lights
            return frames.take(stimulus.video.frame_at(media_s), mode="clip")
        if isinstance(stimulus, StillStimulus):
            page = stimulus.page
            cells = kept_arrays(_cell_lights, page, kept_path(page, page.path, cache))["lights"]
            down = _cell_shares(seen.y - rect.y, seen.height, rect.height)
            across = _cell_shares(seen.x - rect.x, seen.width, rect.width)
            return float(down @ cells @ across)
    return math.nan


def _cell_shares(start_px: float, length_px: float, whole_px: float) -> NDArray:
    edges_px = (np.arange(_CELLS + 1) * whole_px / _CELLS).clip(start_px, start_px + length_px)
    return np.diff(edges_px) / length_px


def _cell_lights(page: Page) -> Arrays:
    pixels = luminance_of(np.asarray(render_page(page, (_STILL_PX, _STILL_PX))))
    side_px = _STILL_PX // _CELLS
    return {"lights": pixels.reshape(_CELLS, side_px, _CELLS, side_px).mean(axis=(1, 3))}
