"""Regions proposed from a PDF page's own layout, or from the text that can be read in a picture.

Until the end, boxes are in PDF points or in the picture's pixels, with y upward.
"""

import ctypes
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from pypdfium2 import PdfMatrix, raw

from ...configs.regions import Marking, Points, Region
from ..vision.text import LARGEST_PX, can_read_text, read_text
from .pages import Page, open_pdf_page, render_page

_MOST_LETTERS, _MOST_OBJECTS = 30_000, 5_000
# In letter heights: how far lines reach out to form a block, and the room that is left around one.
_REACH, _PADDING = 0.4, 0.2
# A picture covers at least this share of the page. A drawing also has at least this many paths.
_LEAST_PICTURE, _LEAST_PATHS = 0.015, 12
# What is next to a name belongs to its logo if it is at most this many times as large: a plate may be,
# but a large image is the ad's picture.
_LARGEST_PLATE, _LARGEST_EMBLEM = 8, 1.5
# On a page without text, an image that covers this share is the scan of that page.
_LEAST_SCAN = 0.9
_DEVICE_PX = 10_000


class Line(NamedTuple):
    text: str
    # A row of (left, bottom, right, top) for each letter.
    letters: NDArray

    @property
    def size(self) -> float:
        """The letters' height, whichever way they are turned."""
        return float(np.median((self.letters[:, 2:] - self.letters[:, :2]).max(axis=1)))

    def box(self, padding: float, start: int = 0, end: int | None = None) -> shapely.Polygon:
        letters, room = self.letters[start:end], padding * self.size
        return shapely.box(*letters[:, :2].min(axis=0) - room, *letters[:, 2:].max(axis=0) + room)


def propose(page: Page, brand: str = "") -> Marking:
    """Pictures, blocks of text, each place where the brand is named, and the likely headline."""
    if page.index is None:
        return _from_pixels(page, brand)
    with open_pdf_page(page) as opened:
        paper = shapely.box(*opened.get_bbox())
        lines = [line for line in _lines(opened) if paper.intersects(line.box(0))]
        top = [raw.FPDFPage_GetObject(opened, at) for at in range(raw.FPDFPage_CountObjects(opened))]
        drawn = list(islice(_graphics(top, PdfMatrix(), paper), _MOST_OBJECTS))
        marking = _marking(lines, drawn, paper, brand, partial(_fractions, opened))
    if lines or not drawn:
        return marking
    # It is a scan, whose one image is no picture of the ad's, or its type was turned into outlines.
    pictures = [one for one in marking.regions if np.ptp(one.points, axis=0).prod() < _LEAST_SCAN]
    read = _from_pixels(page, brand) if can_read_text() or not pictures else Marking()
    return Marking(headline=read.headline, regions=[*pictures, *read.regions])


def _from_pixels(page: Page, brand: str) -> Marking:
    # Only a PDF can be drawn finer than its own size.
    scale = min(LARGEST_PX / max(page.size_px), 1 if page.index is None else np.inf)
    width, height = page.size_at(page.size_px[1] * scale)
    lines = [
        Line(text, boxes[:, [0, 3, 2, 1]] * (1, -1, 1, -1))
        for text, boxes in read_text(render_page(page, (width, height)))
    ]

    def fractions(box: Any) -> Points:
        left, bottom, right, top = box.bounds
        return [(left / width, abs(top) / height), (right / width, abs(bottom) / height)]

    return _marking(lines, [], shapely.box(0, -height, width, 0), brand, fractions)


def _marking(
    lines: list[Line],
    drawn: list[tuple[int, Any]],
    paper: Any,
    brand: str,
    fractions: Callable[[Any], Points],
) -> Marking:
    brands, prose = _brands(lines, brand, drawn)
    blocks = _groups([line.box(_REACH) for line in prose])
    found = {
        "pictorial": [box for box in _pictures(drawn, paper) if not any(b.covers(box) for b in brands)],
        "text": [_around([prose[at].box(_PADDING) for at in block]) for block in blocks],
        "brand": brands,
    }
    regions = [
        Region(name=name, points=fractions(box & paper))
        for name, boxes in found.items()
        for box in boxes
        if (box & paper).area
    ]
    return Marking(headline=_headline(prose, blocks), regions=regions)


def _lines(opened: Any) -> Iterator[Line]:
    """Runs of letters. A run ends at a line break, and at a gap such as that between columns."""
    text, boxes, space = "", [], False
    with closing(opened.get_textpage()) as page:
        for at in range(min(page.count_chars(), _MOST_LETTERS)):
            code = raw.FPDFText_GetUnicode(page, at)
            letter = chr(code) if code < 0xD800 or 0xE000 <= code <= 0x10FFFF else "?"
            if letter.isspace():
                space = True
                continue
            box = page.get_charbox(at, loose=True)
            if boxes and not _follows(boxes[-1], box):
                yield Line(text, np.array(boxes))
                text, boxes = "", []
            added = letter if letter.isprintable() else "-"
            if space and text:
                added = " " + added
            text, space = text + added, False
            boxes += [box] * len(added)
    if text:
        yield Line(text, np.array(boxes))


def _follows(last: Sequence[float], box: Sequence[float]) -> bool:
    size = max(box[2] - box[0], box[3] - box[1])
    steps = abs(box[0] - last[0]), abs(box[1] - last[1])
    return min(steps) < 0.5 * size and max(steps) < 1.7 * size


def _graphics(things: list[Any], matrix: PdfMatrix, clip: Any) -> Iterator[tuple[int, Any]]:
    """The kind and the visible box of each image and path, also inside placed artwork."""
    for thing in things:
        kind = raw.FPDFPageObj_GetType(thing)
        edges = [ctypes.c_float() for _ in range(4)]
        if kind == raw.FPDF_PAGEOBJ_TEXT or not raw.FPDFPageObj_GetBounds(thing, *edges):
            continue
        visible = clip
        for bounds in ([edge.value for edge in edges], *_frames(thing)):
            visible &= shapely.box(*matrix.on_rect(*bounds))
        if kind == raw.FPDF_PAGEOBJ_FORM:
            own = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(thing, own)
            inside = [
                raw.FPDFFormObj_GetObject(thing, at) for at in range(raw.FPDFFormObj_CountObjects(thing))
            ]
            yield from _graphics(inside, PdfMatrix.from_raw(own).multiply(matrix), visible)
        elif visible.area:
            yield kind, visible


def _frames(thing: Any) -> Iterator[list[float]]:
    """The bounds of each path that crops this. Layout programs keep the whole photo behind its frame."""
    clip = raw.FPDFPageObj_GetClipPath(thing)
    for path in range(raw.FPDFClipPath_CountPaths(clip) if clip else 0):
        points, x, y = [], ctypes.c_float(), ctypes.c_float()
        for at in range(raw.FPDFClipPath_CountPathSegments(clip, path)):
            raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(clip, path, at), x, y)
            points.append((x.value, y.value))
        if points:
            yield [*np.min(points, axis=0), *np.max(points, axis=0)]


def _groups(boxes: Sequence[Any]) -> list[list[int]]:
    """The boxes that touch each other, directly or through others."""
    tree = shapely.STRtree(boxes)
    return [sorted(tree.query(part, "intersects")) for part in shapely.get_parts(shapely.union_all(boxes))]


def _around(boxes: Sequence[Any]) -> shapely.Polygon:
    return shapely.box(*shapely.total_bounds(boxes))


def _pictures(drawn: list[tuple[int, Any]], paper: Any) -> list[Any]:
    """Images, whose tiles are joined, and drawings of many paths that lie on no image."""
    images = [box for kind, box in drawn if kind == raw.FPDF_PAGEOBJ_IMAGE]
    paths = [box for kind, box in drawn if kind == raw.FPDF_PAGEOBJ_PATH and box.area < 0.9 * paper.area]
    pictures = []
    for boxes, least in ((images, 1), (paths, _LEAST_PATHS)):
        for group in _groups([box.buffer(0.5, join_style="mitre") for box in boxes]):
            box = _around([boxes[at] for at in group])
            is_new = all((box & other).area < box.area / 2 for other in pictures)
            if len(group) >= least and box.area >= _LEAST_PICTURE * paper.area and is_new:
                pictures.append(box)
    return pictures


def _plain(text: str) -> str:
    """In lower case and without accents, letter for letter."""
    return "".join(unicodedata.normalize("NFKD", letter.replace("’", "'").lower())[0] for letter in text)


def _brands(lines: list[Line], brand: str, drawn: list[tuple[int, Any]]) -> tuple[list[Any], list[Line]]:
    """Where the brand is named, and the lines that are more than its name."""
    letters = _plain("".join(brand.split()))
    if not letters:
        return [], lines
    # Logos are often spaced out letter by letter. Scripts that have no spaces have no word edges either.
    name = re.compile(rf"(?<![a-z0-9]){' ?'.join(map(re.escape, letters))}(?![a-z0-9])")
    boxes, prose = [], []
    for line in lines:
        text = _plain(line.text)
        places = [match.span() for match in name.finditer(text)]
        if places and len(name.sub("", text).strip(" .®™©")) == 0:
            word = line.box(_PADDING)
            logo = [
                box
                for kind, box in drawn
                if box.distance(word) < line.size / 2
                and box.area
                < word.area * (_LARGEST_EMBLEM if kind == raw.FPDF_PAGEOBJ_IMAGE else _LARGEST_PLATE)
            ]
            boxes.append(_around([word, *logo]))
        else:
            boxes += [line.box(_PADDING, *place) for place in places]
            prose.append(line)
    return boxes, prose


def _headline(lines: list[Line], blocks: list[list[int]]) -> str:
    """The largest type on the page, leaving aside a lone initial."""
    sizes = [line.size if len(line.text) > 1 else 0 for line in lines]
    if not any(sizes):
        return ""
    largest = int(np.argmax(sizes))
    block = next(block for block in blocks if largest in block)
    # A PDF may store lines in any order, so they are read downward from the way that the letters run.
    right, up = lines[largest].letters[-1, :2] - lines[largest].letters[0, :2]
    down = np.array([up, -right]) / (np.hypot(right, up) * sizes[largest] or 1)
    own = [lines[at] for at in block if sizes[at] > 0.87 * sizes[largest]]
    own.sort(key=lambda line: np.rint(2 * (line.letters[0, :2] - lines[largest].letters[0, :2]) @ down))
    return " ".join(line.text for line in own)[:300]


def _fractions(opened: Any, box: Any) -> list[tuple[float, float]]:
    """Two corners as fractions of the page as it is shown: cropped, and turned upright."""
    corners, x, y = [], ctypes.c_int(), ctypes.c_int()
    for corner in (box.bounds[:2], box.bounds[2:]):
        raw.FPDF_PageToDevice(opened, 0, 0, _DEVICE_PX, _DEVICE_PX, 0, *corner, x, y)
        corners.append((x.value / _DEVICE_PX, y.value / _DEVICE_PX))
    xs, ys = map(sorted, zip(*corners, strict=True))
    return list(zip(xs, ys, strict=True))
