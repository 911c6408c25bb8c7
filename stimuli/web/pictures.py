"""Pictures of pages, of their layers and of whole scenes, from the cache and the creatives. No browser."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont, ImageOps

from ...configs.blocks.experience import Experience
from ...core.errors import UserError
from ...core.scenes import Layer
from ...core.screen import Rect
from ..examples.brands import font
from ..typesetting import drawn_lines, has_right_to_left
from .content import Reel, Size, WebPage, creative_folders, reels
from .experiences import AD_FREE, WebContent, known_experiences, study_experiences
from .layouts import Layout, PagePart, stored_layouts
from .virtual import VirtualPage

# Ends the stimulus id of the screenshot that stands beside the questions.
SCREENSHOT = "/screenshot"
_SCREENSHOT_PX = 1366
_OUTLINE = "#e60000"
# How far down a cover its "loading" words stand.
_WAITING_TEXT_PX = 35


def _box(rect: Rect) -> tuple[int, int, int, int]:
    return round(rect.x), round(rect.y), round(rect.x + rect.width), round(rect.y + rect.height)


def _colour(css: str) -> tuple[int, ...]:
    """From rgb(...) or rgba(...)."""
    red, green, blue, *rest = map(float, re.findall(r"[\d.]+", css))
    alpha = rest[0] if rest else 1
    return round(red), round(green), round(blue), round(255 * alpha)


class PagePictures:
    """The pictures of one page, as laid out for one screen."""

    def __init__(self, web: WebContent, page: WebPage, layout: Layout | None = None) -> None:
        layout = layout or next(iter(stored_layouts(web, page)), None)
        known = known_experiences(web) | {AD_FREE: study_experiences(web)[AD_FREE]}
        folders = creative_folders(web)
        if layout is None or page.experience not in known or page.creative not in ("", *folders):
            raise UserError(
                f"{web.study.folder} holds no picture of the page {page.stimulus}. "
                "`adgaze check` stores one for each page that is in the study."
            )
        self.page = page
        self.layout = layout
        self.experience: Experience = known[page.experience]
        self.reels: dict[Size, Reel] = reels(self.experience, folders[page.creative]) if page.creative else {}

    def _blank(self) -> Image.Image:
        with Image.open(self.layout.picture) as picture:
            return picture.convert("RGB")

    def whole(self) -> Image.Image:
        """The page from top to bottom, with the ads that scroll with it."""
        picture = self._blank()
        seen = Counter()
        for part in self.layout.parts:
            if part.region == "ad" and not part.fixed and self.reels:
                frame = self._reel(part.size).frame_at(0, seen[part.size])
                ad = self._ad(part.size, frame, 0).resize((round(part.rect.width), round(part.rect.height)))
                picture.paste(ad, _box(part.rect)[:2], ad)
                seen[part.size] += 1
        return picture

    def _reel(self, size: Sequence[float]) -> Reel:
        return self.reels[round(size[0]), round(size[1])]

    def _ad(self, size: Sequence[float], frame: float, time_s: float) -> Image.Image:
        picture = self._reel(size).picture(round(np.nan_to_num(frame)), float(np.nan_to_num(time_s)))
        return ImageOps.pad(picture, (round(size[0]), round(size[1]))).convert("RGBA")

    def _part(self, part: PagePart) -> Image.Image:
        if not part.fixed and part.during not in ("waiting", "closable"):
            return self._blank().crop(_box(part.rect))
        picture = Image.new("RGBA", (round(part.rect.width), round(part.rect.height)), _colour(part.colour))
        text_y = _WAITING_TEXT_PX if part.region == "waiting" else picture.height / 2
        middle = picture.width / 2, text_y
        # Pillow's basic layout is the one that every system has.
        face = font(15).font_variant(layout_engine=ImageFont.Layout.BASIC)
        lines = drawn_lines(
            part.text, lambda line: face.getlength(line) <= picture.width, True, has_right_to_left(part.text)
        )
        ImageDraw.Draw(picture).text(middle, "\n".join(lines), _colour(part.ink), face, "mm", align="center")
        return picture

    def layer(self, layer: Layer) -> Image.Image:
        """What a layer showed, to be stretched over its rectangle. A backdrop may be see-through."""
        if not layer.region:
            return self._blank()
        if layer.region == "ad":
            return self._ad(layer.size_px, layer.frame, layer.media_time_s)
        return self._part(next(part for part in self.layout.parts if part.region == layer.region))

    def screenshot(self) -> Image.Image:
        """The window with the ads in view, and outlined in red."""
        view = self.layout.view._replace(scale=1)
        scene = VirtualPage(self.layout, self.experience, self.reels).showcase()
        canvas = Image.new("RGB", view.screen)
        outlines = []
        for layer in view.layers(self.page.stimulus, scene):
            shown = layer.shown
            if min(shown.width, shown.height) >= 1:
                picture = self.layer(layer).resize((round(layer.rect.width), round(layer.rect.height)))
                piece = picture.crop(_box(shown._replace(x=shown.x - layer.rect.x, y=shown.y - layer.rect.y)))
                canvas.paste(piece, _box(shown)[:2], piece if piece.mode == "RGBA" else None)
                if layer.region == "ad":
                    outlines.append(shown)
        line = 4 if view.phone else 10
        for x, y, width, height in outlines:
            around = Rect(x - line, y - line, width + 2 * line, height + 2 * line).intersect(view.viewport)
            ImageDraw.Draw(canvas).rectangle(_box(around), outline=_OUTLINE, width=line)
        return canvas.crop(_box(self.screenshot_rect))

    @property
    def screenshot_rect(self) -> Rect:
        """The window without its empty margins, so that the ads come out larger beside the questions."""
        window = self.layout.view.viewport
        width = window.width
        if self.experience.place != "takeover":
            ad_widths = [(part.clip or part.rect).width for part in self.layout.parts if part.region == "ad"]
            width = min(width, max([_SCREENSHOT_PX, *ad_widths]))
        return window._replace(x=round(window.centre[0] - width / 2), width=width)
