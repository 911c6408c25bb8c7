"""Scenes: what was where on the screen, from each moment until the next.

A scene is a stack of layers, bottom first. It is stored as one row per layer, and an empty
screen as one row whose stimulus is "".
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from .screen import Rect


class Layer(NamedTuple):
    """One stimulus, or one named part of it that moves by itself, placed on the screen."""

    stimulus: str
    # The whole extent in screen pixels. Zoom and scrolling take it beyond the screen.
    rect: Rect
    # The layer's own size: video pixels, page pixels or CSS pixels.
    size_px: tuple[float, float]
    # The part of the screen that it may paint, and where it hides what lies beneath. None is all of `rect`.
    clip: Rect | None = None
    # Names a part that the runner itself measured, such as a web ad. Drawn regions come from the study.
    region: str = ""
    frame: float = math.nan
    media_time_s: float = math.nan


_EMPTY = Layer("", Rect(0, 0, 0, 0), (0, 0))
SCENE_COLUMNS = (
    *("time_s", "trial", "layer", "stimulus", "region"),
    *("x_px", "y_px", "width_px", "height_px", "source_width_px", "source_height_px"),
    *("clip_x_px", "clip_y_px", "clip_width_px", "clip_height_px", "frame", "media_time_s"),
)


def scene_columns(scenes: Sequence[tuple[float, Sequence[Layer]]], trial: str) -> dict[str, Any]:
    """Rows of the `scenes` table for (time_s, layers) pairs. `layer` counts from 0 at the bottom."""
    rows = [
        (time_s, trial, index, one.stimulus, one.region, *one.rect, *one.size_px)
        + (*(one.clip or one.rect), one.frame, one.media_time_s)
        for time_s, layers in scenes
        for index, one in enumerate(layers or [_EMPTY])
    ]
    return dict(zip(SCENE_COLUMNS, map(list, zip(*rows, strict=True)), strict=False))
