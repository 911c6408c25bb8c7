"""What the browser is told about a saved page, and the rules under which it gets the page's files."""

from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from ....configs.blocks.page import PageBlock
from ....configs.study import Study
from ....core.errors import UserError
from ....core.screen import Rect
from ...ids import block_prefix
from ...shown.earlier import study_regions
from ...still.pages import cache_exact
from ...stimulus import StillStimulus
from ...web.site_server import GUEST, ORIGIN
from ...web.view import View
from .source import is_screenshot, page_picture, picture_name, saved_files

MAX_HEIGHT_PX = 20_000
_USUAL_WIDTH_PX = 1280
_AROUND_A_SCREENSHOT = Path(__file__).parents[1] / "site" / "screenshot.html"


class SavedPage(NamedTuple):
    """For site/saved.js."""

    spec: dict[str, Any]
    # By address.
    files: dict[str, Path]
    headers: dict[str, str]


def saved_page(study: Study, block: PageBlock, view: View) -> SavedPage:
    screenshot = page_picture(study, block) if is_screenshot(block) else None
    width_px = _width_px(study, block, view, screenshot)
    scale = 1.0
    # Any page but a screenshot is as high as it turns out to be.
    height_px = None
    if screenshot:
        if block.hide or block.scripts or any(slot.selector for slot in block.slots):
            raise UserError(
                f"{study.place_of(block)}: a screenshot has no elements, so it takes no selector, hide or "
                "scripts. Give each slot a rect_px, or draw it in the region editor."
            )
        scale = width_px / screenshot.size_px[0]
        height_px = scale * screenshot.size_px[1]
        require_short(block, height_px)
        size_px = round(width_px * view.scale), round(height_px * view.scale)
        copy = cache_exact(screenshot.page, size_px, study.cache_folder)
        entry, files = "index.html", {"index.html": _AROUND_A_SCREENSHOT, "page.png": copy}
    else:
        entry, files = saved_files(study, block)
    slots = [slot.model_dump() for slot in block.slots]
    for slot in slots:
        if slot["rect_px"]:
            slot["rect_px"] = [round(scale * value) for value in slot["rect_px"]]
    spec = {
        "url": f"/{GUEST}{quote(entry)}",
        "width_px": width_px,
        "scripts": block.scripts,
        "hide": block.hide,
        "slots": slots,
        "height_px": height_px,
        "drawn": drawn_slots(study, block),
        "finish": block.texts.finish,
    }
    return SavedPage(spec, {GUEST + name: path for name, path in files.items()}, _headers(block))


def _width_px(study: Study, block: PageBlock, view: View, screenshot: StillStimulus | None) -> int:
    room_px = round(view.viewport.width)
    if view.phone:
        return room_px
    if block.width_px and block.width_px > room_px:
        raise UserError(
            f"{study.place_of(block)}: the window is {room_px} pixels wide. Lower width_px or scale."
        )
    natural_px = round(screenshot.size_px[0]) if screenshot else _USUAL_WIDTH_PX
    return block.width_px or min(natural_px, room_px)


def require_short(block: PageBlock, height_px: float) -> None:
    if height_px > MAX_HEIGHT_PX:
        raise UserError(
            f"{block.page} is {height_px:.0f} pixels long as it is shown, and the limit is {MAX_HEIGHT_PX}. "
            "Crop it, or hide a part such as its comments."
        )


def drawn_slots(study: Study, block: PageBlock) -> list[dict[str, Any]]:
    """The rectangles on the page's picture in regions.toml, each in fractions of the page."""
    marked = study_regions(study).stimuli
    name = picture_name(block)
    marking = marked.get(block_prefix(block.name) + name) or marked.get(name)
    if marking is None:
        return []
    slots = []
    taken = {slot.name.casefold() for slot in block.slots}
    for region in marking.regions:
        if region.shape != "rectangle" or region.keyframes:
            raise UserError(f"'{region.name}' on {name} is a slot for an ad, so draw it as a rectangle.")
        if region.name.casefold() in taken:
            raise UserError(
                f"Two slots of '{block.name}' are called '{region.name}'. Rename the one on {name}."
            )
        taken.add(region.name.casefold())
        (x1, y1), (x2, y2) = region.points
        box = Rect(min(x1, x2), min(y1, y2), abs(x2 - x1), abs(y2 - y1)).intersect(Rect(0, 0, 1, 1))
        slots.append({"name": region.name, "box": box})
    return slots


def _headers(block: PageBlock) -> dict[str, str]:
    """Keeps the page to its own files. SiteServer also serves no others, and the browser resolves no name."""
    own = f"{ORIGIN}{GUEST} data: blob: 'unsafe-inline'"
    rules = [
        f"default-src {own}",
        f"script-src {own} 'unsafe-eval'" if block.scripts else "script-src 'none'",
        # SiteServer leaves other frames blank, where this policy would fill them with an error.
        "frame-src http: https:",
        *(f"{name} 'none'" for name in ("object-src", "worker-src", "form-action", "base-uri")),
    ]
    return {"Content-Security-Policy": "; ".join(rules), "X-DNS-Prefetch-Control": "off"}
