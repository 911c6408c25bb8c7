"""A figure as SVG text, marked if its data is simulated."""

import io
import warnings
from collections.abc import Iterator
from copy import deepcopy
from xml.etree.ElementTree import Element, tostring

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text

from .drawing import WIDTH_PT, add_text, height_pt, set_height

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
