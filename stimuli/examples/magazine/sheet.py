"""Writes a PDF with live text, through PDFium. Boxes are in points from the page's top left."""

import ctypes
import io
import math
import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pypdfium2
from PIL import Image, ImageColor
from pypdfium2 import raw

from ....core.screen import Rect
from ..brands import font

# 7.9 by 10.4 inches, about the page of the magazine in Aribarg, Pieters and Wedel.
WIDTH, HEIGHT = 568, 748
PAGE = Rect(0, 0, WIDTH, HEIGHT)
SANS, SANS_BOLD = "DejaVuSans", "DejaVuSans-Bold"
SERIF, SERIF_BOLD, ITALIC = "STIXGeneral", "STIXGeneralBol", "STIXGeneralItalic"

Paint = Callable[[], Image.Image]


def _as_jpeg(paint: Paint) -> io.BytesIO:
    file = io.BytesIO()
    paint().save(file, "JPEG", quality=88)
    return file


def text_width(text: str, size: float, face: str) -> float:
    return font(200, face).getlength(text) * size / 200


def wrap(text: str, width: float, size: float, face: str) -> list[str]:
    lines = []
    for paragraph in text.split("\n"):
        words: list[str] = []
        used = 0.0
        for word in paragraph.split():
            needed = text_width(f" {word}", size, face)
            if words and used + needed > width:
                lines.append(" ".join(words))
                words = []
                used = 0.0
            words.append(word)
            used += needed
        lines.append(" ".join(words))
    return lines


class Sheets:
    """Draws on the newest page, each thing over the last."""

    def __init__(self) -> None:
        self._pdf = pypdfium2.PdfDocument.new()
        self._fonts: dict[str, Any] = {}
        self._pages: list[Any] = []
        self._painters = ThreadPoolExecutor(os.cpu_count())
        # Each picture's place in the PDF, and its JPEG file to come.
        self._pictures: list[tuple[Any, Future[io.BytesIO]]] = []

    def __len__(self) -> int:
        return len(self._pages)

    def new_page(self) -> None:
        self._pages.append(self._pdf.new_page(WIDTH, HEIGHT))

    def save(self, path: Path) -> None:
        with self._painters:
            for placed, jpeg in self._pictures:
                placed.load_jpeg(jpeg.result(), inline=True)
        for page in self._pages:
            page.gen_content()
        self._pdf.save(path)
        for loaded in self._fonts.values():
            raw.FPDFFont_Close(loaded)
        self._pdf.close()

    def _add(self, thing: Any, colour: str) -> None:
        raw.FPDFPageObj_SetFillColor(thing, *ImageColor.getcolor(colour, "RGBA"))  # type: ignore[misc]
        raw.FPDFPage_InsertObject(self._pages[-1], thing)

    def polygon(self, points: list[tuple[float, float]], colour: str) -> None:
        path = raw.FPDFPageObj_CreateNewPath(points[0][0], HEIGHT - points[0][1])
        for x, y in points[1:]:
            raw.FPDFPath_LineTo(path, x, HEIGHT - y)
        raw.FPDFPath_Close(path)
        raw.FPDFPath_SetDrawMode(path, raw.FPDF_FILLMODE_WINDING, False)
        self._add(path, colour)

    def fill(self, box: Rect, colour: str) -> None:
        x, y, width, height = box
        self.polygon([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], colour)

    def picture(self, paint: Paint, box: Rect) -> None:
        """It is painted in another thread, while the pages are laid out."""
        placed = pypdfium2.PdfImage.new(self._pdf)
        self._pictures.append((placed, self._painters.submit(_as_jpeg, paint)))
        placed.set_matrix(pypdfium2.PdfMatrix().scale(*box[2:]).translate(box.x, HEIGHT - box.y - box.height))
        self._pages[-1].insert_obj(placed)

    def line(self, text: str, x: float, baseline: float, size: float, face: str, colour: str) -> None:
        if face not in self._fonts:
            data = Path(str(font(200, face).path)).read_bytes()
            buffer = (ctypes.c_ubyte * len(data)).from_buffer_copy(data)
            self._fonts[face] = raw.FPDFText_LoadFont(
                self._pdf, buffer, len(data), raw.FPDF_FONT_TRUETYPE, True
            )
        thing = raw.FPDFPageObj_CreateTextObj(self._pdf, self._fonts[face], size)
        wide = ctypes.create_string_buffer(f"{text}\0".encode("utf-16-le"))
        raw.FPDFText_SetText(thing, ctypes.cast(wide, raw.FPDF_WIDESTRING))
        raw.FPDFPageObj_Transform(thing, 1, 0, 0, 1, x, HEIGHT - baseline)
        self._add(thing, colour)

    def text(
        self,
        text: str,
        box: Rect,
        size: float,
        face: str,
        colour: str,
        *,
        centred: bool = False,
        columns: int = 1,
    ) -> Rect:
        """Set text in a box, smaller if it would not fit. Returns the part of the box that it took."""
        gutter = 20
        width = (box.width - gutter * (columns - 1)) / columns
        while True:
            lines = wrap(text, width, size, face)
            leading = size * (1.15 if size > 22 else 1.38)
            rows = math.ceil(len(lines) / columns)
            widths = [text_width(line, size, face) for line in lines]
            if rows * leading <= box.height and max(widths) <= width:
                break
            size *= 0.95
        for index, line in enumerate(lines):
            column, row = divmod(index, rows)
            x = box.x + column * (width + gutter)
            if centred:
                x += (width - widths[index]) / 2
            if line:
                self.line(line, x, box.y + row * leading + 0.92 * size, size, face, colour)
        taken = box.width if columns > 1 else max(widths)
        indent = (box.width - taken) / 2 if centred else 0
        return Rect(box.x + indent, box.y, taken, rows * leading)
