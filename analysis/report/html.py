"""Turns sections into one HTML file that needs nothing else."""

import base64
import io
import re
import warnings
from collections.abc import Iterator
from copy import deepcopy
from datetime import date
from typing import Any
from xml.etree.ElementTree import Element, tostring

import jinja2
import matplotlib
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL.Image import Image

from .drawing import WIDTH_PT, add_text, height_pt, set_height
from .map_files import jpeg
from .parts import Summary, rounded

_MAX_ROWS = 100
# A cell that holds a number, or a number with its interval.
_FIGURE = re.compile(r"([-−+<>=±%°.,;*()\d ]|to| s\b| points?){0,32}")
_SVG_STYLE = {"svg.fonttype": "none", "svg.hashsalt": "adgaze"}
# Figures of simulated data say so, in a strip that is kept free below them.
_MARK, _MARK_COLOUR = "simulated data", "#a04500"
_MARK_PT, _MARK_STRIP_PT = 7, 10


def svg(figure: Figure | Element, simulated: bool) -> str:
    """Text stays text, so it can be edited, and shows in any alphabet."""
    if isinstance(figure, Element):
        return _drawing_svg(figure, simulated)
    return _plot_svg(figure, simulated)


def _drawing_svg(drawing: Element, simulated: bool) -> str:
    if simulated:
        drawing = deepcopy(drawing)
        bottom_pt = height_pt(drawing)
        mark = add_text(drawing, _MARK, WIDTH_PT, bottom_pt + _MARK_STRIP_PT / 2, _MARK_PT, "end")
        mark.set("fill", _MARK_COLOUR)
        set_height(drawing, bottom_pt + _MARK_STRIP_PT)
    return tostring(drawing, "unicode")


def _plot_svg(figure: Figure, simulated: bool) -> str:
    if simulated and not any(text.get_gid() == "simulated" for text in figure.texts):
        figure.text(1, 0, _MARK, ha="right", va="bottom", size=_MARK_PT, color=_MARK_COLOUR, gid="simulated")
        strip = _MARK_STRIP_PT / 72 / figure.get_figheight()
        figure.set_layout_engine("constrained", rect=(0, strip, 1, 1 - strip))
    for text in _texts(figure):
        if "mathdefault" not in text.get_text():  # a $ in a brand's name is no formula
            text.set_parse_math(text.get_text().count("$") < 2)
    buffer = io.StringIO()
    with matplotlib.rc_context(_SVG_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        # Laid out here, since `savefig` would draw everything twice to do that.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
        figure.set_layout_engine(None)
        figure.savefig(buffer, format="svg", metadata={"Date": None})
        figure.set_layout_engine(engine)
    return buffer.getvalue()


def _texts(artist: Artist) -> Iterator[Text]:
    """Asking a hidden axis for its texts would make all of its ticks, which takes long."""
    if isinstance(artist, Text):
        yield artist
    elif not (isinstance(artist, Axis) and not artist.axes.axison):
        for child in artist.get_children():
            yield from _texts(child)


def _data_url(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def jpeg_url(image: Image) -> str:
    return _data_url("jpeg", jpeg(image.convert("RGB"), 80))


def _cells(column: pd.Series) -> list[str]:
    """A column as text, numbers with the same decimals all the way down."""
    if pd.api.types.is_bool_dtype(column):
        return ["yes" if value else "no" for value in column]
    if not pd.api.types.is_numeric_dtype(column):
        return [_text_cell(value) for value in column]
    digits = _decimals(column.dropna())
    return ["" if pd.isna(value) else rounded(value, digits).replace("-", "−") for value in column]


def _text_cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _decimals(values: pd.Series) -> int:
    largest = values.abs().max()
    if (values % 1 == 0).all() or largest >= 1000:
        return 0
    if largest >= 20:
        return 1
    return 2 if largest >= 1 else 3


def _table(frame: pd.DataFrame) -> dict[str, Any]:
    columns = [frame.iloc[:_MAX_ROWS, index] for index in range(frame.shape[1])]
    cells = [_cells(column) for column in columns]
    numeric = [all(_FIGURE.fullmatch(cell) for cell in column) for column in cells]
    rows = list(zip(*cells, strict=True))
    return {"heads": list(frame.columns), "numeric": numeric, "rows": rows, "more": len(frame) - len(rows)}


def render_page(
    title: str,
    summary: Summary,
    figures: dict[str, str],
    simulated: bool,
    template: str = "report.html",
    **details: Any,
) -> str:
    """`figures` holds the SVG text of each figure by name."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__ or "", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"jpeg_url": jpeg_url, "table": _table, "kind": lambda part: type(part).__name__}
    urls = {name: _data_url("svg+xml", text.encode()) for name, text in figures.items()}
    page = environment.get_template(template)
    return page.render(
        title=title, summary=summary, figures=urls, simulated=simulated, today=date.today(), **details
    )
