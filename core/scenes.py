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

    @property
    def shown(self) -> Rect:
        """The part of `rect` that its clip leaves."""
        return self.rect.intersect(self.clip or self.rect)


_EMPTY = Layer("", Rect(0, 0, 0, 0), (0, 0))
_RECT_COLUMNS = ("x_px", "y_px", "width_px", "height_px")
_SIZE_COLUMNS = ("source_width_px", "source_height_px")
_CLIP_COLUMNS = ("clip_x_px", "clip_y_px", "clip_width_px", "clip_height_px")
SCENE_COLUMNS = (
    *("time_s", "trial", "layer", "stimulus", "region"),
    *_RECT_COLUMNS,
    *_SIZE_COLUMNS,
    *_CLIP_COLUMNS,
    *("frame", "media_time_s"),
)


def scene_columns(scenes: Sequence[tuple[float, Sequence[Layer]]], trial: str) -> dict[str, Any]:
    """Rows of the `scenes` table for (time_s, layers) pairs. `layer` counts from 0 at the bottom."""
    times_s, indices, layers = [], [], []
    for time_s, stack in scenes:
        for index, layer in enumerate(stack or [_EMPTY]):
            times_s.append(time_s)
            indices.append(index)
            layers.append(layer)
    if not layers:
        return {}
    return {
        "time_s": times_s,
        "trial": [trial] * len(layers),
        "layer": indices,
        "stimulus": [layer.stimulus for layer in layers],
        "region": [layer.region for layer in layers],
        **_columns(_RECT_COLUMNS, [layer.rect for layer in layers]),
        **_columns(_SIZE_COLUMNS, [layer.size_px for layer in layers]),
        **_columns(_CLIP_COLUMNS, [layer.clip or layer.rect for layer in layers]),
        "frame": [layer.frame for layer in layers],
        "media_time_s": [layer.media_time_s for layer in layers],
    }


def _columns(names: Sequence[str], rows: Sequence[Sequence[float]]) -> dict[str, list[float]]:
    columns = zip(*rows, strict=True)
    return {name: list(column) for name, column in zip(names, columns, strict=True)}
