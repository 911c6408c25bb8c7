"""All the readers of one ad experience, on a single board."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from ...configs.regions import Regions
from ...configs.study import Study
from ...core.errors import UserError
from ...core.scenes import Layer
from ...core.screen import Rect
from ...stimuli.catalogue import Catalogue
from ...stimuli.web.pictures import PagePictures
from .viewings import Viewing
from .web import WINDOW, layout_of, page_board, web_page

_SAME_SIZE_PX = 3
_MOST_ACROSS = 4
_GAP_PX = 40
# Of the board's width.
_WINDOW_SHARE = 0.32


class Montage(NamedTuple):
    layers: list[Layer]
    regions: Regions
    # Those that are shown, with their gaze on the stimuli of the layers.
    viewings: list[Viewing]
    notes: list[str]


def in_usual_layout(viewings: Sequence[Viewing]) -> list[Viewing]:
    """The readings of a page that had its most common size."""
    usual = Counter(tuple(one.sizes_px[0]) for one in viewings).most_common(1)[0][0]
    alike = [one for one in viewings if abs(one.sizes_px[0] - usual).max() <= _SAME_SIZE_PX]
    return sorted(alike, key=lambda one: tuple(one.sizes_px[0]) != usual)


def other_layouts(readers: int) -> list[str]:
    return [f"Not shown: {readers} who read the page in another layout."] if readers else []


def experience_board(study: Study, viewings: Sequence[Viewing], area: Rect) -> Montage:
    """Each article with its own readers, whoever the advertiser, and one window for what floats over all."""
    catalogue = Catalogue(study)
    by_article = defaultdict(list)
    for one in viewings:
        page = web_page(catalogue, one.stimuli[0])
        by_article[page.page.article if page else one.stimuli[0]].append(one)
    articles = [in_usual_layout(by_article[name]) for name in sorted(by_article)]
    window = _window(catalogue, articles[0][0], area)
    if window:
        area = area._replace(width=window.rect.x - _GAP_PX - area.x)
    layers, markings, shown = [], {}, []
    for own, tile in zip(articles, _tiles(area, len(articles)), strict=True):
        stimulus = own[0].stimuli[0]
        size_px = tuple(own[0].sizes_px[0])
        page = web_page(catalogue, stimulus)
        if page and (layout := layout_of(page, size_px)):
            flowing = layout._replace(parts=[part for part in layout.parts if not part.fixed])
            columns, markings[stimulus] = page_board(page, flowing, tile)
            layers += columns
        else:  # the painter says that the page has no picture
            layers.append(Layer(stimulus, tile.fit(*size_px), size_px))
        shown += [_moved(one, stimulus, window.stimulus if window else "") for one in own]
    notes = other_layouts(len(viewings) - len(shown))
    if any(len({one.stimuli for one in own}) > 1 for own in articles):
        notes.append("Each article is drawn with one advertiser's ads. Some of its readers saw another's.")
    return Montage([*layers, window] if window else layers, Regions(stimuli=markings), shown, notes)


def _window(catalogue: Catalogue, viewing: Viewing, area: Rect) -> Layer | None:
    """At the right of the board, if anything floats."""
    page = web_page(catalogue, viewing.stimuli[0])
    layout = layout_of(page, tuple(viewing.sizes_px[0])) if page else None
    if not (page and layout and any(part.fixed for part in layout.parts)):
        return None
    try:
        size_px = PagePictures(page.web, page.page, layout).screenshot_rect[2:]
    except UserError:
        return None
    rect = area._replace(width=_WINDOW_SHARE * area.width).fit(*size_px)
    return Layer(page.id + WINDOW, rect._replace(x=area.x + area.width - rect.width), layout.size)


def _tiles(area: Rect, count: int) -> list[Rect]:
    rows = math.ceil(count / _MOST_ACROSS)
    columns = math.ceil(count / rows)
    across, down = (area.width + _GAP_PX) / columns, (area.height + _GAP_PX) / rows
    places = (divmod(at, columns) for at in range(count))
    return [
        Rect(area.x + column * across, area.y + row * down, across - _GAP_PX, down - _GAP_PX)
        for row, column in places
    ]


def _moved(viewing: Viewing, page: str, window: str) -> Viewing:
    """Onto the page that stands for its article."""
    own = viewing.stimuli[0]
    stimulus = viewing.samples["stimulus"].astype(object).map({own: page, own + WINDOW: window})
    return viewing._replace(samples=viewing.samples.assign(stimulus=pd.Categorical(stimulus)))
