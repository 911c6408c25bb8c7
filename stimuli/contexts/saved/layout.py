"""A saved page as the browser lays it out: its slots, what floats over it, and its pictures.

It is measured once, so simulated cohorts and replays need no browser. Lengths are CSS pixels.
"""

import io
import json
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from ....configs.blocks.page import PageBlock
from ....configs.study import Study
from ....core.cached import read_cached_json
from ....core.errors import UserError
from ....core.files import replace_text
from ....core.progress import track
from ....core.screen import Rect
from ...browser import in_own_thread
from ...examples.brands import font
from ...shown.store import content_hash, copy_file, digest
from ...web.site_server import GUEST, ORIGIN, PageRequest, unseen_site
from ...web.view import View
from ..layers import moved
from ..surrounds import Surround, cache_surround, cached_picture, is_cached, site_code
from .request import require_short
from .source import cached_path
from .watchdog import refusing_frozen_scripts

if TYPE_CHECKING:
    from playwright.sync_api import Page as Tab

# An empty slot, as in site/saved.css, and its outline and name.
_BLANK = "#f1f2f4"
_MARK = "#68737d"
_POSE = "pose => import('/contexts/site/saved.js').then((module) => module.pose(pose))"


class Piece(NamedTuple):
    """A slot, or something that floats over the page as a sticky header does."""

    # A slot's own, or the id of the picture of what floats.
    name: str
    # From the corner of the window, before any scrolling.
    rect: Rect
    # Rows of a scroll offset and how far down the page the piece has been carried by then.
    track: list[list[float]]
    # Pieces lie on each other in this order. A slot has the level of whatever floats with it inside, or 0.
    level: int

    def at(self, scroll: float) -> Rect:
        """From the corner of the page."""
        scrolls, carried = np.transpose(self.track)
        return moved(self.rect, 0, round(float(np.interp(scroll, scrolls, carried))))


class SavedLayout(NamedTuple):
    # All that scrolls: the saved page, the margins beside it and the button under it.
    page: Surround
    # The id of its picture for pooled gaze, which has the slots marked and what floats at rest.
    overview: str
    # The same without the margins and without the drawn slots, for drawing them.
    drawing: str
    slots: list[Piece]
    floating: list[Piece]
    # What it asked for and did not get.
    missing: list[str]
    # Whether something floats over most of the window.
    is_covered: bool

    @property
    def surrounds(self) -> list[Surround]:
        return [
            self.page,
            self.page._replace(id=self.overview),
            *(Surround(one.name, one.rect[2:], {}) for one in self.floating),
        ]


def _known(study: Study, record: Path) -> SavedLayout | None:
    if not (data := read_cached_json(record)):
        return None

    def pieces(kind: str) -> list[Piece]:
        return [Piece(one["name"], Rect(*one["rect"]), one["track"], one["level"]) for one in data[kind]]

    parts = {name: Rect(*data[name]) for name in ("sheet", "finish")}
    layout = SavedLayout(
        page=Surround(data["id"], tuple(data["size"]), parts),
        overview=data["overview"],
        drawing=data["drawing"],
        slots=pieces("slots"),
        floating=pieces("floating"),
        missing=data["missing"],
        is_covered=data["is_covered"],
    )
    pictures = [layout.drawing, *(one.id for one in layout.surrounds)]
    return layout if all(is_cached(study, one) for one in pictures) else None


def offer_for_drawing(study: Study, block: PageBlock, layout: SavedLayout) -> None:
    """Put the page's picture where the catalogue lists it for the region editor."""
    source = cached_picture(study, layout.drawing)
    path = cached_path(study, block, ".png")
    if not path.is_file() or content_hash(study, path) != content_hash(study, source):
        copy_file(source, path)


def lay_out(
    study: Study, block: PageBlock, view: View, program: Path | None, request: PageRequest
) -> SavedLayout:
    """The browser starts only if the page, its settings or the screen have changed."""
    hashes = [(name, content_hash(study, path)) for name, path in request.files.items()]
    key = digest(site_code(), request.spec, hashes)
    record = cached_path(study, block, f"-{key[:20]}.json")
    layout = _known(study, record)
    if layout is None:
        data = in_own_thread(lambda: _measure(study, block, view, program, request))
        replace_text(record, json.dumps(data))
        layout = _known(study, record)
    assert layout
    return layout


def _measure(
    study: Study, block: PageBlock, view: View, program: Path | None, request: PageRequest
) -> dict[str, Any]:
    from playwright.sync_api import Error

    missing: list[str] = []
    with unseen_site(view, program) as site, ExitStack() as watching:
        tab = site.tab
        if block.scripts:
            watching.enter_context(refusing_frozen_scripts(tab, study.place_of(block)))
        tab.on("requestfailed", lambda failed: missing.append(failed.url.removeprefix(ORIGIN + GUEST)))
        try:
            site.build(request)
        except Error as error:
            reason = error.message.splitlines()[0].rpartition("Error: ")[2]
            raise UserError(f"{study.place_of(block)}: {reason}") from error
        data = tab.evaluate("site.layout()")
        require_short(block, Rect(*data["sheet"]).height)
        floating = [_floating_picture(tab, view, piece) for piece in data["floating"]]
        whole = _page_picture(tab, view, data["size"])
    for piece, picture in zip(data["floating"], floating, strict=True):
        piece["name"] = cache_surround(study, _png(picture))
    return data | _cache_pictures(study, block, data, whole, floating) | {"missing": sorted(set(missing))}


def _cache_pictures(
    study: Study, block: PageBlock, data: dict[str, Any], bare: Image.Image, floating: list[Image.Image]
) -> dict[str, str]:
    """The page as it scrolls, the page at rest with its slots marked, and the one that slots are drawn on."""
    scrolling = bare.copy()
    at_rest = bare
    for piece, picture in zip(data["floating"], floating, strict=True):
        at_rest.alpha_composite(picture, _box(piece["rect"])[:2])
    drawn = [slot for slot in data["slots"] if slot["name"] not in {one.name for one in block.slots}]
    for slot in data["slots"]:
        if slot["is_blanked"]:
            scrolling.paste(_BLANK, _box(slot["rect"]))
        if slot not in drawn:
            _mark(at_rest, slot)
    drawing = at_rest.crop(_box(data["sheet"])).convert("RGB")
    for slot in drawn:
        _mark(at_rest, slot)
    pictures = {"id": scrolling, "overview": at_rest, "drawing": drawing}
    return {name: cache_surround(study, _png(picture)) for name, picture in pictures.items()}


def _box(rect: Sequence[float]) -> tuple[int, int, int, int]:
    x, y, width, height = map(round, rect)
    return x, y, x + width, y + height


def _mark(picture: Image.Image, slot: dict[str, Any]) -> None:
    draw = ImageDraw.Draw(picture)
    draw.rectangle(_box(slot["rect"]), _BLANK, _MARK, 2)
    draw.text(Rect(*slot["rect"]).centre, slot["name"], _MARK, font(20, "DejaVuSans"), "mm")


def _png(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "PNG", compress_level=3)
    return file.getvalue()


def _window(tab: "Tab", view: View, scroll: float, floating: int | None = None) -> tuple[Image.Image, int]:
    """With only this one of the things that float. Also how far the page could be scrolled."""
    reached = tab.evaluate(_POSE, {"scroll": scroll, "floating": floating})
    window: Any = view.viewport._asdict()
    return Image.open(io.BytesIO(tab.screenshot(clip=window, scale="css"))).convert("RGBA"), round(reached)


def _page_picture(tab: "Tab", view: View, size: list[float]) -> Image.Image:
    """A window at a time, since a page may be laid out by the window's height."""
    whole = Image.new("RGBA", (round(size[0]), round(size[1])))
    for scroll in track(range(0, whole.height, round(view.viewport.height)), "Laying out the saved page"):
        picture, reached = _window(tab, view, scroll)
        whole.paste(picture, (0, reached))
    return whole


def _floating_picture(tab: "Tab", view: View, piece: dict[str, Any]) -> Image.Image:
    x, y, width, height = map(round, piece["rect"])
    picture, reached = _window(tab, view, piece["best_scroll"], piece["index"])
    on_page = Piece("", Rect(x, y, width, height), piece["track"], level=0).at(reached)
    top = round(on_page.y) - reached
    return picture.crop((x, top, x + width, top + height))
