"""Placing layers, and reporting them as site/scene.js does, for the pages that run without a browser."""

from collections.abc import Sequence
from typing import Any

from ...core.screen import Rect

# A video in a feed or on a saved page plays while this share of it is in the window. As in site/creative.js.
PLAYING_SHARE = 0.5


def scene_layer(stimulus: str, rect: Rect, clip: Rect, region: str = "") -> dict[str, Any]:
    return {"stimulus": stimulus, "region": region, "rect": rect, "size": rect[2:], "clip": clip}


def share_in(rect: Rect, clip: Rect) -> float:
    """A sliver of less than a pixel is nothing."""
    shown = rect.intersect(clip)
    if min(shown.width, shown.height) < 1:
        return 0
    return shown.width * shown.height / (rect.width * rect.height)


def moved(rect: Rect, right: float, down: float) -> Rect:
    return rect._replace(x=rect.x + right, y=rect.y + down)


def centred(size: Sequence[float], within: Rect) -> Rect:
    """Its margins are rounded down, as the pages' scripts round them."""
    width, height = size
    return Rect(
        within.x + (within.width - width) // 2, within.y + (within.height - height) // 2, width, height
    )
