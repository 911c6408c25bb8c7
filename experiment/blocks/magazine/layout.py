"""Where pages and the page-turning corners go on the screen. Everything lies on whole pixels."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PIL.Image import Image

from ....core.scenes import Layer
from ....core.screen import Rect
from ....stimuli.still.editions import Spread
from ....stimuli.still.magazine import Magazine
from ....stimuli.still.pages import Page, cache_page, load_cached
from ...screen.display import Picture
from ...screen.stage import Stage


class ReadingLayout(NamedTuple):
    """The corners lie outside the pages' area, so that they never hide any of an ad."""

    area: Rect
    forward: Rect
    back: Rect


def reading_layout(screen: Rect, magazine: Magazine) -> ReadingLayout:
    side = round(0.07 * min(screen.width, screen.height))
    top = screen.height - side - round(0.03 * screen.height)  # clear of the sign that gaze is being recorded
    between = Rect(side, 0, screen.width - 2 * side, screen.height)
    above = Rect(0, 0, screen.width, top)
    views = magazine.views(magazine.pages[:6], magazine.settings.cover)
    area = max(between, above, key=lambda area: min(_fitting_height(view, area) for view in views))
    left = Rect(0, top, side, side)
    right = Rect(screen.width - side, top, side, side)
    if magazine.bound_right:
        return ReadingLayout(area, forward=left, back=right)
    return ReadingLayout(area, forward=right, back=left)


def _fitting_height(spread: Spread, area: Rect) -> int:
    # Rounding may add half a pixel to each page's width.
    return max(1, math.floor(min(area.height, (area.width - 1) / sum(page.aspect for page in spread))))


def lay_out(
    spread: Spread, area: Rect, zoom: float = 1, focus: tuple[float, float] | None = None
) -> list[Layer]:
    """Pages side by side, as large as fits. Zooming keeps what is at `focus` there, as far as it can."""
    fitting = _fitting_height(spread, area)
    sizes = [page.size_at(fitting * zoom) for page in spread]
    width = sum(page_width for page_width, _ in sizes)
    _, height = sizes[0]
    focus_x, focus_y = focus or area.centre
    x = _start(area.x, area.width, width, focus_x, zoom)
    y = _start(area.y, area.height, height, focus_y, zoom)
    layers = []
    for page, size in zip(spread, sizes, strict=True):
        rect = Rect(x, y, *size)
        clip = rect.intersect(area)
        if clip.width:
            layers.append(Layer(page.id, rect, page.size_px, clip if zoom > 1 else None))
        x += size[0]
    return layers


def rect_of(piece: Page, magazine: Magazine, layers: Sequence[Layer]) -> Rect:
    """Where a page, or a part of one, is among the layers of its spread."""
    page = magazine.page_of[piece.id]
    return piece.rect_on(next(layer.rect for layer in layers if layer.stimulus == page.id))


def _start(low: float, room: float, length: float, focus: float, zoom: float) -> int:
    """Along one axis, where pages of this length begin: centred, or moved by the zoom but leaving no gap."""
    middle = low + room / 2
    slack = max(length - room, 0) / 2
    shift = min(max((middle - focus) * (zoom - 1), -slack), slack)
    return math.floor(middle - length / 2 + shift)


def cached_height_px(screen: Rect, magazine: Magazine) -> int:
    """No page is ever shown taller than this."""
    return round(screen.height * magazine.settings.zoom)


def pictures(stage: Stage, magazine: Magazine, layers: Sequence[Layer]) -> list[Picture]:
    height_px = cached_height_px(stage.screen.rect, magazine)
    folder = stage.study.cache_folder
    result = []
    for layer in layers:
        page = magazine.by_id[layer.stimulus]
        size_px = int(layer.rect.width), int(layer.rect.height)
        result.append(Picture(layer, (page, size_px), partial(_load, page, height_px, folder, size_px)))
    return result


def _load(page: Page, height_px: int, folder: Path, size_px: tuple[int, int]) -> Image:
    return load_cached(cache_page(page, height_px, folder), size_px)
