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

_MOST_LETTERS = 30_000
_MOST_OBJECTS = 5_000
# In letter heights: the margin within which lines join into a block, and the room that is left around one.
_JOINING_MARGIN = 0.4
_PADDING = 0.2
# In letter sizes: the furthest that a line's next letter may be off the line, and along it.
_MOST_OFF_LINE = 0.5
_MOST_ALONG_LINE = 1.7
# A picture covers at least this share of the page. A drawing also has at least this many paths.
_LEAST_PICTURE = 0.015
_LEAST_PATHS = 12
# What is next to a name belongs to its logo if it is at most this many times as large: a plate may be,
# but a large image is the ad's picture.
_LARGEST_PLATE = 8
_LARGEST_EMBLEM = 1.5
# A path that covers this share of the page is its background. Without text, such an image is a scan.
_WHOLE_PAGE = 0.9
# The lines of a headline have type of at least this share of the largest.
_HEADLINE_SHARE = 0.87
_LONGEST_HEADLINE = 300
# PDFium turns points into whole pixels, so it is asked about a page of this many.
_DEVICE_PX = 10_000


class _Graphic(NamedTuple):
    # PDFium's number for an image or a path.
    kind: int
    # Of the part that can be seen.
    box: Any


class Line(NamedTuple):
    text: str
    # A row of (left, bottom, right, top) for each letter.
    letters: NDArray

    @property
    def size(self) -> float:
        """The letters' height, whichever way they are turned."""
        return float(np.median((self.letters[:, 2:] - self.letters[:, :2]).max(axis=1)))

    def box(self, padding: float, start: int = 0, end: int | None = None) -> shapely.Polygon:
        letters = self.letters[start:end]
        room = padding * self.size
        left, bottom = letters[:, :2].min(axis=0) - room
        right, top = letters[:, 2:].max(axis=0) + room
        return shapely.box(left, bottom, right, top)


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
    pictures = [one for one in marking.regions if np.ptp(one.points, axis=0).prod() < _WHOLE_PAGE]
    read = _from_pixels(page, brand) if can_read_text() or not pictures else Marking()
    return Marking(headline=read.headline, regions=[*pictures, *read.regions])


def _from_pixels(page: Page, brand: str) -> Marking:
    scale = LARGEST_PX / max(page.size_px)
    if page.index is None:  # only a PDF can be drawn finer than its own size
        scale = min(scale, 1)
    width, height = page.size_at(page.size_px[1] * scale)
    lines = []
    for text, boxes in read_text(render_page(page, (width, height))):
        left, top, right, bottom = boxes.T
        lines.append(Line(text, np.column_stack([left, -bottom, right, -top])))

    def fractions(box: Any) -> Points:
        left, bottom, right, top = box.bounds
        return [(left / width, abs(top) / height), (right / width, abs(bottom) / height)]

    return _marking(lines, [], shapely.box(0, -height, width, 0), brand, fractions)


def _marking(
    lines: list[Line],
    drawn: list[_Graphic],
    paper: Any,
    brand: str,
    fractions: Callable[[Any], Points],
) -> Marking:
    brands, prose = _brands(lines, brand, drawn)
    blocks = _groups([line.box(_JOINING_MARGIN) for line in prose])
    found = {
        "pictorial": [box for box in _pictures(drawn, paper) if not any(logo.covers(box) for logo in brands)],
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
    text = ""
    boxes = []
    follows_space = False
    with closing(opened.get_textpage()) as page:
        for at in range(min(page.count_chars(), _MOST_LETTERS)):
            code = raw.FPDFText_GetUnicode(page, at)
            is_character = code < 0xD800 or 0xE000 <= code <= 0x10FFFF
            letter = chr(code) if is_character else "?"
            if letter.isspace():
                follows_space = True
                continue
            box = page.get_charbox(at, loose=True)
            if boxes and not _follows(boxes[-1], box):
                yield Line(text, np.array(boxes))
                text, boxes = "", []
            added = letter if letter.isprintable() else "-"
            if follows_space and text:
                added = " " + added
            text += added
            follows_space = False
            boxes += [box] * len(added)
    if text:
        yield Line(text, np.array(boxes))


def _follows(last: Sequence[float], box: Sequence[float]) -> bool:
    size = max(box[2] - box[0], box[3] - box[1])
    steps = abs(box[0] - last[0]), abs(box[1] - last[1])
    return min(steps) < _MOST_OFF_LINE * size and max(steps) < _MOST_ALONG_LINE * size


def _graphics(things: list[Any], matrix: PdfMatrix, clip: Any) -> Iterator[_Graphic]:
    """Each image and path, also inside placed artwork."""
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
            yield _Graphic(kind, visible)


def _frames(thing: Any) -> Iterator[list[float]]:
    """The bounds of each path that crops this. Layout programs keep the whole photo behind its frame."""
    clip = raw.FPDFPageObj_GetClipPath(thing)
    if not clip:
        return
    x, y = ctypes.c_float(), ctypes.c_float()
    for path in range(raw.FPDFClipPath_CountPaths(clip)):
        points = []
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


def _pictures(drawn: list[_Graphic], paper: Any) -> list[Any]:
    """Images, whose tiles are joined, and drawings of many paths that lie on no image."""
    images = [box for kind, box in drawn if kind == raw.FPDF_PAGEOBJ_IMAGE]
    paths = [
        box for kind, box in drawn if kind == raw.FPDF_PAGEOBJ_PATH and box.area < _WHOLE_PAGE * paper.area
    ]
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


def _brands(lines: list[Line], brand: str, drawn: list[_Graphic]) -> tuple[list[Any], list[Line]]:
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
        is_only_the_name = bool(places) and not name.sub("", text).strip(" .®™©")
        if is_only_the_name:
            boxes.append(_logo_around(line, drawn))
        else:
            boxes += [line.box(_PADDING, *place) for place in places]
            prose.append(line)
    return boxes, prose


def _logo_around(name: Line, drawn: list[_Graphic]) -> shapely.Polygon:
    """The name with the plate behind it and the emblem beside it."""
    word = name.box(_PADDING)
    parts = [word]
    for kind, box in drawn:
        largest = _LARGEST_EMBLEM if kind == raw.FPDF_PAGEOBJ_IMAGE else _LARGEST_PLATE
        if box.distance(word) < name.size / 2 and box.area < largest * word.area:
            parts.append(box)
    return _around(parts)


def _headline(lines: list[Line], blocks: list[list[int]]) -> str:
    """The largest type on the page, leaving aside a lone initial."""
    sizes = [line.size if len(line.text) > 1 else 0 for line in lines]
    if not any(sizes):
        return ""
    largest = int(np.argmax(sizes))
    block = next(block for block in blocks if largest in block)
    # A PDF may store lines in any order, so they are read downward from the way that the letters run.
    start = lines[largest].letters[0, :2]
    right, up = lines[largest].letters[-1, :2] - start
    down = np.array([up, -right]) / (np.hypot(right, up) * sizes[largest] or 1)

    def half_lines_down(line: Line) -> float:
        return float(np.rint(2 * (line.letters[0, :2] - start) @ down))

    own = [lines[at] for at in block if sizes[at] > _HEADLINE_SHARE * sizes[largest]]
    return " ".join(line.text for line in sorted(own, key=half_lines_down))[:_LONGEST_HEADLINE]


def _fractions(opened: Any, box: Any) -> list[tuple[float, float]]:
    """Two corners as fractions of the page as it is shown: cropped, and turned upright."""
    corners = []
    x, y = ctypes.c_int(), ctypes.c_int()
    for corner in (box.bounds[:2], box.bounds[2:]):
        raw.FPDF_PageToDevice(opened, 0, 0, _DEVICE_PX, _DEVICE_PX, 0, *corner, x, y)
        corners.append((x.value / _DEVICE_PX, y.value / _DEVICE_PX))
    (x1, y1), (x2, y2) = corners
    return [(min(x1, x2), min(y1, y2)), (max(x1, x2), max(y1, y2))]
