"""The example magazine's own pages: the cover, the contents, and three pages for each article."""

from collections.abc import Sequence
from typing import TypedDict

from numpy.random import Generator

from ....core.screen import Rect
from .ads import PX_PER_PT
from .scenery import DARK_SCENES, Colours, palette, sketch, smoothed
from .sheet import HEIGHT, ITALIC, PAGE, SANS, SANS_BOLD, SERIF, SERIF_BOLD, WIDTH, Sheets


class ArticleText(TypedDict):
    """As in articles.toml."""

    section: str
    title: str
    scene: str
    opening: str
    body: str
    tips: list[str]


_TITLE = "Daylight"
_INK = "#1d1d1f"
_MARGIN = 46
_INSIDE = WIDTH - 2 * _MARGIN
_HUES = {"hills": 120, "leaves": 140, "sea": 198, "night": 228, "peaks": 212, "table": 8}


def _colours(article: ArticleText) -> Colours:
    own = sum(article["title"].encode())
    return palette(_HUES[article["scene"]] + own % 24 if article["scene"] in _HUES else own)


def _illustrate(sheets: Sheets, article: ArticleText, box: Rect, rng: Generator) -> None:
    size_px = round(box.width * PX_PER_PT), round(box.height * PX_PER_PT)
    rough = sketch(article["scene"], size_px, _colours(article), rng)
    sheets.picture(lambda: smoothed(rough), box)


def _running_lines(sheets: Sheets, section: str, colour: str) -> None:
    sheets.line(section.upper(), _MARGIN, 40, 9, SANS_BOLD, colour)
    sheets.fill(Rect(_MARGIN, 47, _INSIDE, 0.8), colour)
    folio = f"{len(sheets)}   {_TITLE}"
    sheets.line(folio, WIDTH - _MARGIN - 56 if len(sheets) % 2 else _MARGIN, HEIGHT - 22, 8, SANS, "#666666")


def cover(sheets: Sheets, articles: Sequence[ArticleText], rng: Generator) -> None:
    _illustrate(sheets, articles[0], PAGE, rng)
    dark = _colours(articles[0]).dark
    sheets.text(_TITLE, Rect(20, 14, WIDTH - 40, 160), 132, SERIF_BOLD, dark, centred=True)
    sheets.text("THE MAGAZINE OF EVERYDAY PLEASURES", Rect(0, 172, WIDTH, 20), 12, SANS, dark, centred=True)
    for index, article in enumerate(articles[1:4]):
        sheets.line(article["section"].upper(), 36, 232 + 62 * index, 10, SANS_BOLD, "#b5451b")
        sheets.text(article["title"], Rect(36, 237 + 62 * index, 330, 32), 22, SERIF_BOLD, dark)
    sheets.text(articles[0]["title"], Rect(36, 610, 440, 110), 46, SERIF_BOLD, "#ffffff")


def contents(sheets: Sheets, entries: Sequence[tuple[ArticleText, int]]) -> None:
    _running_lines(sheets, "In this issue", _INK)
    sheets.line("Contents", _MARGIN, 122, 56, SERIF_BOLD, _INK)
    for index, (article, page) in enumerate(entries):
        column, row = divmod(index, (len(entries) + 1) // 2)
        x, y = _MARGIN + 246 * column, 160 + 68 * row
        colours = _colours(article)
        sheets.line(str(page), x, y + 24, 24, SERIF_BOLD, colours.accent)
        sheets.line(article["section"].upper(), x + 40, y + 9, 8, SANS_BOLD, colours.dark)
        sheets.text(article["title"], Rect(x + 40, y + 14, 186, 44), 15, SERIF, _INK)


def opening(sheets: Sheets, article: ArticleText, rng: Generator) -> None:
    _illustrate(sheets, article, PAGE, rng)
    ink = "#ffffff" if article["scene"] in DARK_SCENES else _colours(article).dark
    sheets.line(article["section"].upper(), _MARGIN, 52, 11, SANS_BOLD, ink)
    title = sheets.text(article["title"], Rect(_MARGIN, 66, _INSIDE, 130), 52, SERIF_BOLD, ink)
    sheets.text(article["opening"], Rect(_MARGIN, title.y + title.height + 12, 420, 76), 18, ITALIC, ink)


def body(sheets: Sheets, article: ArticleText, rng: Generator) -> None:
    colours = _colours(article)
    picture_first = rng.random() < 0.5
    _running_lines(sheets, article["section"], colours.dark)
    _illustrate(sheets, article, Rect(_MARGIN, 62 if picture_first else 466, _INSIDE, 236), rng)
    top = 316 if picture_first else 66
    sheets.text(article["title"], Rect(_MARGIN, top, _INSIDE, 34), 25, SERIF_BOLD, colours.dark)
    text = article["body"].replace("\n", "\n\n")
    sheets.text(text, Rect(_MARGIN, top + 44, _INSIDE, 346), 18, SERIF, _INK, columns=2)


def closing(sheets: Sheets, article: ArticleText, rng: Generator) -> None:
    colours = _colours(article)
    sheets.fill(PAGE, colours.light)
    _running_lines(sheets, article["section"], colours.dark)
    quote = article["body"].rsplit("\n", 1)[1].split(". ")[-1]
    sheets.text(f"“{quote}”", Rect(_MARGIN, 76, _INSIDE, 170), 32, ITALIC, colours.dark, centred=True)
    _illustrate(sheets, article, Rect(_MARGIN, 270, 236, 430), rng)
    sheets.line("Try it yourself", 306, 292, 22, SERIF_BOLD, colours.dark)
    for index, tip in enumerate(article["tips"]):
        y = 322 + 126 * index
        sheets.fill(Rect(306, y, 216, 0.8), colours.accent)
        sheets.line(str(index + 1), 306, y + 42, 38, SERIF_BOLD, colours.accent)
        sheets.text(tip, Rect(342, y + 14, 180, 100), 15, SERIF, _INK)
