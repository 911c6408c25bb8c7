"""A saved page as the browser lays it out: its slots, what floats over it, and its pictures.

It is measured once, so simulated cohorts and replays need no browser. Lengths are CSS pixels.
"""

import io
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from PIL import Image

from ....configs.blocks.page import PageBlock
from ....configs.study import Study
from ....core.cached import is_whole_picture, read_cached_json
from ....core.errors import UserError
from ....core.files import replace_text, replacing
from ....core.progress import track
from ....core.screen import Rect
from ...shown.store import content_hash, digest
from ...web.newsroom import GUEST, ORIGIN, PageRequest, unseen_newsroom
from ...web.view import View
from ..surrounds import Surround, cache_surround, is_cached, site_code
from .request import require_short
from .source import cached_path

if TYPE_CHECKING:
    from playwright.sync_api import Page as Tab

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
        return self.rect._replace(y=self.rect.y + round(float(np.interp(scroll, *np.transpose(self.track)))))


class SavedLayout(NamedTuple):
    # All that scrolls: the saved page, the margins beside it and the button under it.
    page: Surround
    slots: list[Piece]
    floating: list[Piece]
    # What it asked for and did not get.
    missing: list[str]
    # Whether something floats over most of the window.
    is_walled: bool

    @property
    def surrounds(self) -> list[Surround]:
        return [self.page, *(Surround(one.name, one.rect[2:], {}) for one in self.floating)]


def last_layout(study: Study, block: PageBlock, key: str | None = None) -> SavedLayout | None:
    """As it was last measured. None if it never was, or not for this key."""
    data = read_cached_json(cached_path(study, block, ".json"))
    if not data or key not in (None, data["key"]):
        return None
    page = Surround(
        data["id"], tuple(data["size"]), {name: Rect(*data[name]) for name in ("sheet", "finish")}
    )
    slots, floating = (
        [Piece(one["name"], Rect(*one["rect"]), one["track"], one["level"]) for one in data[kind]]
        for kind in ("slots", "floating")
    )
    layout = SavedLayout(page, slots, floating, data["missing"], data["is_walled"])
    has_pictures = all(is_cached(study, one.id) for one in layout.surrounds)
    return layout if has_pictures and is_whole_picture(cached_path(study, block, ".png")) else None


def lay_out(
    study: Study, block: PageBlock, view: View, program: Path | None, order: PageRequest
) -> SavedLayout:
    """The browser starts only if the page, its settings or the screen have changed."""
    key = digest(
        site_code(), order.spec, [(name, content_hash(study, one)) for name, one in order.files.items()]
    )
    if not (layout := last_layout(study, block, key)):
        # Playwright refuses to start in a thread that has an event loop, as a notebook's has.
        with ThreadPoolExecutor(1) as thread:
            data = thread.submit(_measure, study, block, view, program, order).result()
        replace_text(cached_path(study, block, ".json"), json.dumps(data | {"key": key}))
        layout = last_layout(study, block)
    assert layout
    return layout


def _measure(
    study: Study, block: PageBlock, view: View, program: Path | None, order: PageRequest
) -> dict[str, Any]:
    from playwright.sync_api import Error

    missing: list[str] = []
    with unseen_newsroom(view, program) as newsroom:
        tab = newsroom.tab
        tab.on("requestfailed", lambda request: missing.append(request.url.removeprefix(ORIGIN + GUEST)))
        try:
            newsroom.build(order)
        except Error as error:
            reason = error.message.splitlines()[0].rpartition("Error: ")[2]
            raise UserError(f"{study.place_of(block)}: {reason}") from error
        data = tab.evaluate("site.layout()")
        require_short(block, data["sheet"][3])
        for piece in data["floating"]:
            picture = _floating_picture(tab, view, piece)
            piece["name"] = cache_surround(study, _png(picture))
            piece["picture"] = picture
        whole = _page_picture(tab, view, data["size"])
    data["id"] = cache_surround(study, _png(whole))
    for piece in data["floating"]:
        whole.alpha_composite(piece.pop("picture"), (round(piece["rect"][0]), round(piece["rect"][1])))
    left, top, width, height = map(round, data["sheet"])
    with replacing(cached_path(study, block, ".png")) as temporary:
        whole.crop((left, top, left + width, top + height)).convert("RGB").save(
            temporary, "PNG", compress_level=3
        )
    return data | {"missing": sorted(set(missing))}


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
    top = round(Piece("", Rect(x, y, width, height), piece["track"], 0).at(reached).y) - reached
    return picture.crop((x, top, x + width, top + height))
