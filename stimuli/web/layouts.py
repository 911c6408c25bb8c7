"""Pages as the real browser lays them out, measured once and cached with their pictures."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ...configs.blocks.experience import Experience
from ...configs.rig import Rig
from ...configs.study import Study
from ...core.cached import is_whole_picture, read_cached_json
from ...core.errors import UserError
from ...core.files import replace_text, replacing, safe_name
from ...core.progress import track
from ...core.screen import Rect
from ..browser import in_own_thread
from ..shown.earlier import KeptLayout
from ..shown.store import copy_file, digest, store_folder
from .content import WebPage, article_files
from .experiences import AD_FREE, WebContent, study_experiences
from .site_server import SITE, PageRequest, page_request, unseen_site, view_of
from .view import View

MAX_DENSITY_ERROR = 0.02
# A button above an ad is taller than this only if its text has wrapped.
_ONE_LINE_PX = 40
_NARROWEST_PART_PX = 20
# Layout rounds, so a part may seem to stick out of the window by this much.
_SLACK_PX = 0.5


class PagePart(NamedTuple):
    """Something on a page that is a layer of its own, in CSS pixels from the page's corner."""

    region: str
    # The state of timeline.js in which alone it shows; empty for always.
    during: str
    rect: Rect
    size: tuple[float, float]
    clip: Rect | None
    # It stays where it is on the screen: always, or while the page is scrolled between two offsets.
    fixed: bool
    pinned: list[float] | None
    colour: str
    ink: str
    text: str


class Layout(NamedTuple):
    """A page in its final form, once a reflowing ad has arrived."""

    view: View
    size: tuple[float, float]
    # The article and its side columns.
    content: Rect
    # The ad that acts when the reader comes to it, and what it pushes down.
    trigger: Rect | None
    shifts: list[Rect]
    lines: list[Rect]
    parts: list[PagePart]
    # Some ad is too large for its column.
    cramped: bool
    # Of the whole page, with its ads blank.
    picture: Path


def ad_density(ads: list[Rect], content: Rect, phone: bool) -> float:
    """The ads' share of a page's content: by height in a phone's single column, and otherwise by area.

    As in Ad Experience Research Group (2016), the header and the margins at the sides do not count.
    """
    inside = [ad.intersect(content) for ad in ads]
    if phone:
        return sum(ad.height for ad in inside) / content.height
    return sum(ad.width * ad.height for ad in inside) / (content.width * content.height)


def _file(web: WebContent, view: View, page: WebPage) -> Path:
    screen = f"{view.screen[0]}x{view.screen[1]}"
    return web.layouts_folder / screen / safe_name(page.experience) / f"{safe_name(page.article)}.json"


def load_layout(web: WebContent, view: View, page: WebPage) -> Layout:
    """The layout that `measure_pages` stored for this view."""
    files = layout_files(web, view, page)
    if files is None:
        raise UserError(f"The page {page.stimulus} has not been laid out for this screen. Check the study.")
    return _read(files, files.measurements.stat().st_mtime_ns)


def layout_files(web: WebContent, view: View, page: WebPage) -> KeptLayout | None:
    return _with_picture(_file(web, view, page))


def _with_picture(path: Path) -> KeptLayout | None:
    """None if either file is missing or cut off."""
    if not path.exists():
        return None
    name = _picture_name(path, path.stat().st_mtime_ns)
    picture = path.parents[1] / name
    return KeptLayout(path, picture) if name and is_whole_picture(picture) else None


@lru_cache(maxsize=2048)
def _picture_name(path: Path, _version: int) -> str:
    return read_cached_json(path).get("picture", "")


def _on_every_screen(folder: Path, page: WebPage) -> list[KeptLayout]:
    paths = sorted(folder.glob(f"*/{safe_name(page.experience)}/{safe_name(page.article)}.json"))
    return [files for path in paths if (files := _with_picture(path))]


def stored_layouts(web: WebContent, page: WebPage) -> list[Layout]:
    """A page's layouts as people had them or else as measured today, the largest screen first."""
    kept = web.earlier.layouts.get((page.experience, page.article), [])
    found = [one for one in kept if read_cached_json(one.measurements) and is_whole_picture(one.picture)]
    found = found or _on_every_screen(web.layouts_folder, page)
    layouts = [_read(files, files.measurements.stat().st_mtime_ns) for files in found]
    return sorted(layouts, key=lambda one: one.view.screen, reverse=True)


def released_layouts(study: Study, page: WebPage) -> list[KeptLayout]:
    """Those of release 0.1.0, whose sessions do not say which they had."""
    return _on_every_screen(store_folder(study) / "web", page)


def rescue_released_layouts(study: Study) -> None:
    """That release had the pages as they were read only in the cache, where an edit replaces them."""
    cache, store = study.cache_folder / "web", store_folder(study) / "web"
    for path in cache.glob("*/*/[!.]*.json"):
        if (store / path.relative_to(cache)).exists() or "format" in read_cached_json(path):
            continue
        if files := _with_picture(path):
            # The measurements go last, since they are the sign that a page has been rescued.
            for source in (files.picture, files.measurements):
                copy = store / source.relative_to(cache)
                if not copy.exists():
                    copy_file(source, copy)


@lru_cache(maxsize=512)
def _read(files: KeptLayout, _version: int) -> Layout:
    data = json.loads(files.measurements.read_text(encoding="utf-8"))
    scale, screen, viewport, phone = data["view"]

    def optional_rect(values: list[float] | None) -> Rect | None:
        return Rect(*values) if values else None

    def part(stored: dict[str, Any]) -> PagePart:
        places = {
            "rect": Rect(*stored["rect"]),
            "clip": optional_rect(stored["clip"]),
            "size": tuple(stored["size"]),
        }
        return PagePart(**(stored | places))

    return Layout(
        view=View(scale, tuple(screen), Rect(*viewport), phone),
        size=tuple(data["size"]),
        content=Rect(*data["content"]),
        trigger=optional_rect(data["trigger"]),
        shifts=[Rect(*one) for one in data["shifts"]],
        lines=[Rect(*one) for one in data["lines"]],
        parts=[part(one) for one in data["parts"]],
        cramped=data["cramped"],
        picture=files.picture,
    )


def _digest(*things: object) -> str:
    return digest(*things)[:20]


def measure_pages(web: WebContent, rig: Rig) -> None:
    """Measure every page that is not in the cache yet, and refuse any that the screen cannot show."""
    experiences = study_experiences(web)
    view = view_of(web, rig.screen.geometry, experiences[AD_FREE].device)
    code = _digest(*(path.read_text(encoding="utf-8") for path in sorted(SITE.iterdir())))
    pages = [WebPage(name, article) for name in experiences for article in article_files(web)]
    rescue_released_layouts(web.study)
    missing = []
    for page in pages:
        request = page_request(web, view, page, experiences[page.experience])
        path = _file(web, view, page)
        if read_cached_json(path).get("key") != _digest(code, request.spec) or not _with_picture(path):
            missing.append((path, request))
    if missing:
        in_own_thread(lambda: _measure(missing, view, code, rig.browser.path))
    for page in pages:
        if fault := _fault(load_layout(web, view, page), experiences[page.experience]):
            raise UserError(f"{web.study.settings_path}: '{page.experience}' on '{page.article}' {fault}")


def _measure(pages: list[tuple[Path, PageRequest]], view: View, code: str, program: Path | None) -> None:
    with unseen_site(view, program) as site:
        tab = site.tab
        for path, request in track(pages, "Laying out the web pages"):
            site.build(request)
            data = tab.evaluate("site.layout()")
            # Many experiences differ only in what floats above the page, and so share its picture.
            flowing = [
                part["rect"] for part in data["parts"] if not part["fixed"] and part["region"] != "waiting"
            ]
            words = {key: value for key, value in request.spec.items() if key not in ("experience", "sizes")}
            picture = path.parents[1] / f"{_digest(code, words, data['size'], flowing)}.jpg"
            if not is_whole_picture(picture):
                tab.evaluate("site.unroll()")
                whole: Any = Rect(view.viewport.x, view.viewport.y, *data["size"])._asdict()
                jpeg = tab.screenshot(type="jpeg", quality=90, full_page=True, clip=whole, scale="css")
                with replacing(picture) as temporary:
                    temporary.write_bytes(jpeg)
            data |= {"format": 2, "key": _digest(code, request.spec), "view": view, "picture": picture.name}
            replace_text(path, json.dumps(data))


def _sticks_out(rect: Rect, window: Rect, is_fixed: bool) -> bool:
    """`rect` counts from the page's corner. What scrolls may lie below the window."""
    if min(rect.x, rect.y) < -_SLACK_PX or rect.x + rect.width > window.width + _SLACK_PX:
        return True
    return is_fixed and rect.y + rect.height > window.height + _SLACK_PX


def _fault(layout: Layout, experience: Experience) -> str:
    """Why the page is not the experience that it should be; empty if it is."""
    window = layout.view.viewport
    for part in layout.parts:
        shown = part.clip or part.rect
        sticks_out = _sticks_out(shown, window, part.fixed)
        if sticks_out and part.region in ("close", "countdown") and shown.height > _ONE_LINE_PX:
            words = part.text or "the countdown"
            return f"has no room for the button that says '{words}'. Shorten that text under [web.site]."
        if sticks_out or shown.width < _NARROWEST_PART_PX or layout.content.x < 0:
            return (
                f"does not fit a window of {window.width:g} x {window.height:g} CSS pixels. Lower web.scale, "
                "or use smaller ads."
            )
    ads = [part.rect for part in layout.parts if part.region == "ad"]
    if layout.cramped or (experience.fill and not ads):
        return "has an ad that is too large for its column. Use a smaller ad, or a longer article."
    if experience.place == "spread":
        density = ad_density(ads, layout.content, layout.view.phone)
        if abs(density - experience.density) > MAX_DENSITY_ERROR:
            return f"reaches a density of {density:.0%}, not {experience.density:.0%}. Use a longer article."
    return ""
