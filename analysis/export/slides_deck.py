"""A 16:9 deck with its own few layouts, and text that fits their placeholders."""

import io
import math
import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from datetime import datetime, timezone
from typing import Any, NamedTuple

from PIL.Image import Image
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.slide import Slide
from pptx.util import Inches, Pt

from ..report.figures import PALETTE
from .office_text import SIMULATED, printable, width_em


class Box(NamedTuple):
    """In inches."""

    left: float
    top: float
    width: float
    height: float

    @property
    def emu(self) -> tuple[Any, Any, Any, Any]:
        return Inches(self.left), Inches(self.top), Inches(self.width), Inches(self.height)

    def grid(self, count: int, columns: int, gap: float = 0.12) -> list["Box"]:
        rows = math.ceil(count / columns)
        width, height = (self.width + gap) / columns, (self.height + gap) / rows
        boxes = []
        for at in range(count):
            row, column = divmod(at, columns)
            boxes.append(Box(self.left + column * width, self.top + row * height, width - gap, height - gap))
        return boxes

    def left_and_right(self, width: float, gap: float = 0.15) -> tuple["Box", "Box"]:
        left = self._replace(width=width - gap)
        right = self._replace(left=self.left + width, width=self.width - width)
        return left, right

    def above_and_below(self, height: float) -> tuple["Box", "Box"]:
        return self._replace(height=height), self._replace(top=self.top + height, height=self.height - height)


class Paragraph(NamedTuple):
    text: str
    is_heading: bool = False


class SlideLayout(NamedTuple):
    name: str
    title: Box
    body: Box
    title_pt: int
    body_pt: int


_TITLE = Box(0.5, 0.3, 12.33, 1.0)
CONTENT = Box(0.5, 1.4, 12.33, 5.5)
ABOVE_NOTE = Box(0.5, 1.35, 12.33, 5.0)
BESIDE_TEXT = Box(5.3, 1.4, 7.53, 5.5)
COVER = SlideLayout("Title", Box(0.9, 1.6, 11.5, 2.3), Box(0.9, 4.0, 11.5, 2.4), 40, 20)
TEXT = SlideLayout("Text", _TITLE, CONTENT, 26, 16)
TEXT_AND_FIGURE = SlideLayout("Text and figure", _TITLE, CONTENT._replace(width=4.6), 26, 16)
FIGURE = SlideLayout("Figure and note", _TITLE, Box(0.5, 6.4, 12.33, 0.6), 26, 12)
_LAYOUTS = (COVER, TEXT, TEXT_AND_FIGURE, FIGURE)
_FOOTER, _NUMBER = Box(0.5, 7.02, 11.2, 0.35), Box(11.83, 7.02, 1.0, 0.35)
_SMALLEST_TITLE_PT, _SMALLEST_PT = 16, 10
_WARNING = RGBColor(0xA0, 0x45, 0x00)
# What a text box keeps free at its sides, and above and below.
_SIDE_MARGINS_IN, _END_MARGINS_IN = 0.2, 0.1
_SPACE_EM = 0.3
_LINE_EM, _GAP_EM = 1.2, 0.45
_CAPTION_IN = 0.42
# The longer side of a picture: sharp at the size that a slide gives it, and small enough to send 60 ads.
PICTURE_PX = 800


def line_count(text: str, width_in: float, size_pt: float) -> int:
    room_em = (width_in - _SIDE_MARGINS_IN) * 72 / size_pt
    lines = 0
    for line in text.split("\n"):
        lines += 1
        used_em = 0.0
        for word in line.split(" "):
            word_em = width_em(word)
            if used_em and used_em + word_em > room_em:
                lines += 1
                used_em = 0.0
            # A word that is longer than a line is broken.
            further_lines, rest_em = divmod(used_em + word_em, room_em)
            lines += int(further_lines)
            used_em = rest_em + _SPACE_EM
    return lines


def height_in(texts: Sequence[str], width_in: float, size_pt: float) -> float:
    lines = sum(line_count(text, width_in, size_pt) for text in texts)
    return (lines * _LINE_EM + (len(texts) - 1) * _GAP_EM) * size_pt / 72 + _END_MARGINS_IN


def shortened(text: str, box: Box, size_pt: float) -> str:
    """Cut in the middle, since the versions of an ad often differ only in how their names end."""
    short, kept = text, len(text)
    while kept > 8 and height_in([short], box.width, size_pt) > box.height:
        kept = int(kept * 0.95)
        short = f"{text[: kept // 2]}…{text[-(kept // 2) :]}"
    return short


class Deck:
    def __init__(self, title: str, simulated: bool) -> None:
        self.file: Any = Presentation()
        self.simulated = simulated
        self._footer = SIMULATED if simulated else shortened(printable(title), _FOOTER, 11)
        self.file.slide_width = Inches(40 / 3)
        self.file.slide_height = Inches(7.5)
        about = self.file.core_properties
        about.title = printable(title)[:255]
        about.author = about.last_modified_by = "adgaze"
        about.comments = SIMULATED if simulated else ""
        about.created = about.modified = datetime.now(timezone.utc)
        _set_master(self.file)

    def add(self, layout: SlideLayout, title: str, paragraphs: Sequence[Paragraph | str]) -> Slide:
        own_layout = self.file.slide_layouts[_LAYOUTS.index(layout)]
        slide = self.file.slides.add_slide(own_layout)
        body = [Paragraph(one) if isinstance(one, str) else one for one in paragraphs if one]
        _fill(
            slide, slide.shapes.title, [Paragraph(title)], layout.title, layout.title_pt, _SMALLEST_TITLE_PT
        )
        _fill(slide, slide.placeholders[1], body, layout.body, layout.body_pt, _SMALLEST_PT)
        # The library copies neither the footer nor the slide's number from the layout.
        for shape in list(own_layout.placeholders)[2:]:
            slide.shapes.element.append(deepcopy(shape.element))
        footer = _placeholder(slide, PP_PLACEHOLDER.FOOTER).text_frame
        footer.text = self._footer
        if self.simulated:
            font = footer.paragraphs[0].runs[0].font
            font.bold, font.color.rgb = True, _WARNING
        return slide

    def add_text(self, title: str, paragraphs: Sequence[Paragraph], size_pt: int) -> None:
        """On as many slides as it takes to keep the letters at least this large."""
        pages = list(_pages(paragraphs, size_pt))
        for number, page in enumerate(pages, 1):
            self.add(TEXT, numbered(title, number, len(pages)), page)


def numbered(title: str, number: int, count: int) -> str:
    return f"{title} ({number} of {count})" if count > 1 else title


def _pages(paragraphs: Sequence[Paragraph], size_pt: int) -> Iterator[list[Paragraph]]:
    page: list[Paragraph] = []
    for paragraph in paragraphs:
        is_full = height_in([one.text for one in (*page, paragraph)], CONTENT.width, size_pt) > CONTENT.height
        if is_full and not all(one.is_heading for one in page):
            heading = [page.pop()] if page[-1].is_heading else []
            yield page
            page = heading
        page.append(paragraph)
    if page:
        yield page


def add_note(slide: Slide, text: str) -> None:
    """For the speaker."""
    notes: Any = slide.notes_slide.notes_text_frame
    notes.text = f"{notes.text}\n{printable(text)}".strip()


def _fill(
    slide: Slide, shape: Any, paragraphs: list[Paragraph], box: Box, usual_pt: int, smallest_pt: int
) -> None:
    """Smaller letters if need be. What still does not fit is shortened, and stands whole in the notes."""
    texts = [printable(one.text) for one in paragraphs]
    sizes = range(usual_pt, smallest_pt - 1, -1)
    size_pt = next((one for one in sizes if height_in(texts, box.width, one) <= box.height), smallest_pt)
    if height_in(texts, box.width, size_pt) > box.height:
        add_note(slide, "\n".join(texts))
        own_box = box._replace(height=box.height / len(texts))
        texts = [shortened(text, own_box, size_pt) for text in texts]
    frame = shape.text_frame
    for at, (text, (_, is_heading)) in enumerate(zip(texts, paragraphs, strict=True)):
        paragraph = frame.add_paragraph() if at else frame.paragraphs[0]
        paragraph.text = text
        for run in paragraph.runs:
            if size_pt != usual_pt:
                run.font.size = Pt(size_pt)
            if is_heading:
                run.font.bold, run.font.color.theme_color = True, MSO_THEME_COLOR.ACCENT_1


def add_picture(slide: Slide, image: Image, caption: str, box: Box) -> None:
    """As large as the box allows, with a caption under it."""
    scale = min(box.width / image.width, (box.height - _CAPTION_IN) / image.height)
    width, height = scale * image.width, scale * image.height
    content = io.BytesIO()
    image.convert("RGB").save(content, "JPEG", quality=85)
    place = Box(box.left + (box.width - width) / 2, box.top, width, height)
    picture = slide.shapes.add_picture(content, *place.emu)
    picture.line.color.rgb = RGBColor(0xCC, 0xD2, 0xD8)
    describe(picture, caption)
    below = Box(box.left, box.top + height, box.width, _CAPTION_IN + 0.03)
    frame = slide.shapes.add_textbox(*below.emu).text_frame
    frame.word_wrap = True
    paragraph = frame.paragraphs[0]
    paragraph.text = shortened(printable(caption), below, _SMALLEST_PT)
    paragraph.alignment = PP_ALIGN.CENTER
    for run in paragraph.runs:
        run.font.size = Pt(_SMALLEST_PT)


def describe(shape: Any, text: str) -> None:
    """Its alternative text, which a screen reader speaks."""
    shape.element.xpath(".//p:cNvPr")[0].set("descr", printable(text))


def _placeholder(owner: Any, kind: PP_PLACEHOLDER) -> Any:
    return next(one for one in owner.placeholders if one.placeholder_format.type == kind)


def _set_master(file: Any) -> None:
    """The library's own template is 4:3. Colours go into the theme, so that a lab can swap in its own."""
    master = file.slide_master
    del file.element.sldSz.attrib["type"]
    theme = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    for number, colour in enumerate(PALETTE[:6], 1):
        accent = f'<a:accent{number}><a:srgbClr val="{colour[1:].upper()}"/>'
        theme.blob = re.sub(rf"<a:accent{number}>\s*<[^>]*>".encode(), accent.encode(), theme.blob)
    # Every system has Arial or a font of the same widths, so that lines break where they were expected to.
    theme.blob = theme.blob.replace(b'<a:latin typeface="Calibri"', b'<a:latin typeface="Arial"')
    for owner in (master, *file.slide_layouts):
        date = _placeholder(owner, PP_PLACEHOLDER.DATE).element
        date.getparent().remove(date)
    _arrange(master, TEXT)
    _place(_placeholder(master, PP_PLACEHOLDER.FOOTER), _FOOTER, 11)
    _place(_placeholder(master, PP_PLACEHOLDER.SLIDE_NUMBER), _NUMBER, 11, align="r")
    for unused in list(file.slide_layouts)[len(_LAYOUTS) :]:
        file.slide_layouts.remove(unused)
    title_and_content = file.slide_layouts[1].shapes.element
    for layout, own in zip(_LAYOUTS, file.slide_layouts, strict=True):
        if layout not in (COVER, TEXT):
            del own.element.attrib["type"]
            own.shapes.element[:] = list(deepcopy(title_and_content))
    for layout, own in zip(_LAYOUTS, file.slide_layouts, strict=True):
        own.name = layout.name
        _arrange(own, layout)


def _arrange(owner: Any, layout: SlideLayout) -> None:
    title, body = list(owner.placeholders)[:2]
    _place(title, layout.title, layout.title_pt, is_bold=True)
    title.text_frame.vertical_anchor = MSO_ANCHOR.BOTTOM if layout == COVER else MSO_ANCHOR.MIDDLE
    _place(body, layout.body, layout.body_pt)


def _place(shape: Any, box: Box, size_pt: int, is_bold: bool = False, align: str = "l") -> None:
    shape.left, shape.top, shape.width, shape.height = box.emu
    style = parse_xml(
        f'<a:lstStyle {nsdecls("a")}><a:lvl1pPr marL="0" indent="0" algn="{align}">'
        f'<a:spcBef><a:spcPct val="{0 if is_bold else 35000}"/></a:spcBef><a:buNone/>'
        f'<a:defRPr sz="{100 * size_pt}" b="{int(is_bold)}">'
        '<a:solidFill><a:schemeClr val="tx1"/></a:solidFill>'
        "</a:defRPr></a:lvl1pPr></a:lstStyle>"
    )
    old = shape.element.xpath(".//a:lstStyle")[0]
    old.getparent().replace(old, style)
