"""A web page for many readers at once. Each scrolls at their own pace, so all of it is shown, in columns."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...configs.regions import Marking, Region
from ...core.scenes import Layer
from ...core.screen import Rect
from ...stimuli.catalogue import Catalogue
from ...stimuli.web.layouts import Layout, stored_layouts
from ...stimuli.web.pictures import SCREENSHOT, PagePictures
from ...stimuli.web.stimulus import WebStimulus
from ..aoi.mapping import SceneMap

# Marks the picture of the window, on which gaze at floating ads is drawn. It ends like any screenshot's name.
WINDOW = f"/window{SCREENSHOT}"
# Between columns, as a share of their width.
_GAP = 0.04
_MOST_COLUMNS = 24
_MARGIN_PX = 20


def layout_of(page: WebStimulus, size_px: Sequence[float]) -> Layout | None:
    """The stored page that is most like the one that was read."""
    layouts = [one for one in stored_layouts(page.web, page.page) if abs(one.size[0] - size_px[0]) < 1]
    return min(layouts, key=lambda one: abs(one.size[1] - size_px[1]), default=None)


def web_page(catalogue: Catalogue, stimulus: str) -> WebStimulus | None:
    """None for any other stimulus, a page's screenshot included."""
    found = catalogue.find(stimulus)
    return found if isinstance(found, WebStimulus) and not found.is_screenshot else None


def move_floating(
    catalogue: Catalogue, scenes: SceneMap, row: NDArray, xy_px: NDArray, fractions: NDArray
) -> tuple[NDArray, NDArray]:
    """Gaze on a sticky side rail goes to its place on the page, and gaze on what floats to the window."""
    stimulus, base = scenes.stimulus[row], scenes.base_row[row]
    page = web_page(catalogue, stimulus[0])
    layout = layout_of(page, tuple(scenes.source_size[base[0]])) if page else None
    if not page or not layout:
        return stimulus, fractions
    scale = scenes.size[base[0], 0] / scenes.source_size[base[0], 0]
    scroll_px = (scenes.low[base, 1] - scenes.corner[base, 1]) / scale
    left_px = (scenes.corner[row, 0] - scenes.corner[base, 0]) / scale
    moved = fractions.copy()
    for part in layout.parts:
        own = scenes.layer_region[row] == part.region
        if part.fixed:
            window = PagePictures(page.web, page.page, layout).screenshot_rect
            stimulus[own] = page.id + WINDOW
            moved[own] = (xy_px[own] / scale - window[:2]) / window[2:]
        elif part.pinned:
            own &= abs(left_px - part.rect.x) < 2
            carried_px = (scroll_px[own] - part.pinned[0]).clip(0, max(part.pinned[1] - part.pinned[0], 0))
            moved[own, 1] = fractions[own, 1] - carried_px / layout.size[1]
    return stimulus, moved


def page_board(page: WebStimulus, layout: Layout, area: Rect) -> tuple[list[Layer], Marking]:
    """The page in columns, then the window if ads float; and its ads."""
    window = PagePictures(page.web, page.page, layout).screenshot_rect
    width, height = layout.size
    floats = any(part.fixed for part in layout.parts)
    ads = [
        part.rect.intersect(part.clip or part.rect)
        for part in layout.parts
        if part.region == "ad" and not part.fixed
    ]
    # Empty margins are left off.
    left = max(min(one.x for one in [layout.content, *ads]) - _MARGIN_PX, 0)
    wide = min(max(one.x + one.width for one in [layout.content, *ads]) + _MARGIN_PX, width) - left
    beside_px = window[2:] if floats else (0, 0)
    layers, beside = in_columns(page.id, Rect(left, 0, wide, height), layout.size, area, beside_px)
    if floats:
        layers.append(Layer(page.id + WINDOW, beside, layout.size))
    boxes = [
        np.clip([(x / width, y / height), ((x + w) / width, (y + h) / height)], 0, 1) for x, y, w, h in ads
    ]
    return layers, Marking(regions=[Region(name="ad", points=box.tolist()) for box in boxes])


def in_columns(
    stimulus: str, strip: Rect, size_px: tuple[float, float], area: Rect, beside_px: Sequence[float] = (0, 0)
) -> tuple[list[Layer], Rect]:
    """A strip of a page, cut into the columns that show it largest, and the place for a picture beside it."""
    width, height = size_px
    gap = _GAP * strip.width

    def across(columns: int) -> float:
        strips = columns * strip.width + (columns - 1) * gap
        return strips + gap + beside_px[0] if beside_px[0] else strips

    def fit(columns: int) -> float:
        return min(area.width / across(columns), area.height / max(height / columns, beside_px[1]))

    columns = max(range(1, _MOST_COLUMNS + 1), key=fit)
    scale = fit(columns)
    tall = math.ceil(scale * height / columns)
    x, y = area.centre[0] - scale * across(columns) / 2, area.centre[1] - tall / 2
    layers = []
    for column in range(columns):
        whole = Rect(x - scale * strip.x, y - column * tall, scale * width, scale * height)
        layers.append(Layer(stimulus, whole, size_px, Rect(x, y, scale * strip.width, tall)))
        x += scale * (strip.width + gap)
    beside_width, beside_height = (scale * side for side in beside_px)
    return layers, Rect(x, area.centre[1] - beside_height / 2, beside_width, beside_height)
