"""Layers as site/scene.js reports them, for the pages that run without a browser."""

from typing import Any

from ...core.screen import Rect

# A video in a feed or on a saved page plays while this share of it is in the window. As in site/creative.js.
PLAYING_SHARE = 0.5


def scene_layer(stimulus: str, rect: Rect, clip: Rect, region: str = "") -> dict[str, Any]:
    return {"stimulus": stimulus, "region": region, "rect": rect, "size": rect[2:], "clip": clip}


def share_in(rect: Rect, clip: Rect) -> float:
    """A sliver of less than a pixel is nothing."""
    shown = rect.intersect(clip)
    return shown.width * shown.height / (rect.width * rect.height) if min(shown[2:]) >= 1 else 0
