"""How much light the screen gave off: its mean sRGB luminance, from 0 for black to 1 for white."""

import hashlib
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from PIL import ImageColor

from ..core.errors import UserError
from ..core.files import replacing
from ..core.screen import Rect
from .catalogue import Catalogue
from .still.pages import Page, render_page
from .stimulus import StillStimulus, VideoStimulus
from .video import open_video, read_frames
from .video.flashing import luminance_of

# A still's light is kept as this many cells a side, since zooming shows only a part of it.
_CELLS = 32
# Pictures are measured at these sizes. Shrinking blends code values, which dims finer patterns.
_STILL_PX = 8 * _CELLS
_FRAME_PX = (128, 72)
_PLACE = ("x_px", "y_px", "width_px", "height_px")
# Raise it when the kept numbers would change.
_METHOD = 1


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
    cache = catalogue.study.cache_folder / "light"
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
            frames = _kept(_frame_lights, stimulus.path, _version(stimulus.path), cache)
            return frames.take(stimulus.video.frame_at(media_s), mode="clip")
        if isinstance(stimulus, StillStimulus):
            cells = _kept(_cell_lights, stimulus.page, _version(stimulus.page.path), cache)
            down = _cell_shares(seen.y - rect.y, seen.height, rect.height)
            across = _cell_shares(seen.x - rect.x, seen.width, rect.width)
            return float(down @ cells @ across)
    return math.nan


def _cell_shares(start_px: float, length_px: float, whole_px: float) -> NDArray:
    edges_px = (np.arange(_CELLS + 1) * whole_px / _CELLS).clip(start_px, start_px + length_px)
    return np.diff(edges_px) / length_px


def _frame_lights(path: Path) -> NDArray:
    frames = read_frames(open_video(path, cut_ok=True), _FRAME_PX)
    return np.array([luminance_of(frame).mean() for frame in frames])


def _cell_lights(page: Page) -> NDArray:
    pixels = luminance_of(np.asarray(render_page(page, (_STILL_PX, _STILL_PX))))
    side_px = _STILL_PX // _CELLS
    return pixels.reshape(_CELLS, side_px, _CELLS, side_px).mean(axis=(1, 3))


def _version(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return _METHOD, status.st_mtime_ns, status.st_size


@lru_cache(maxsize=2048)
def _kept(measure: Callable[[Any], NDArray], source: Path | Page, version: object, cache: Path) -> NDArray:
    """Measured once, for all of a study's processes and analyses."""
    key = hashlib.sha256(repr((source, version)).encode()).hexdigest()
    path = cache / f"{key[:32]}.npz"
    # An archive has a checksum, so a damaged file is measured again.
    with suppress(OSError, ValueError, EOFError, KeyError, BadZipFile), path.open("rb") as file:
        return np.load(file)["lights"]
    lights = measure(source)
    # Another process may be putting the same file in place.
    with suppress(OSError, UserError), replacing(path) as temporary, temporary.open("wb") as file:
        np.savez(file, lights=lights)
    return lights
