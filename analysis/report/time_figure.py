"""Curves over a video's time, in panels one below the other, written straight to SVG.

A study has two such figures for each video, and matplotlib takes a third of a second for one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike, NDArray

from .drawing import WIDTH_PT, add, add_line, add_text, new_drawing, set_height
from .figures import BLUE, GREY, wrapped

DASHED, DOTTED = "4 2", "1.4 2.3"
# Lengths are in points.
_LEFT_PT, _RIGHT_PT, _LEGEND_PT = 40, 14, 104
_TITLE_PT, _PANEL_PT, _BELOW_PANEL_PT, _TIME_AXIS_PT = 16, 50, 4, 30
_TICK_PT, _LEGEND_LINE_PT = 3.5, 10.5
_LEGEND_LETTERS = 14
# The share of a panel's range that is left free beyond its curves.
_MARGIN = 0.05


class Curve(NamedTuple):
    """NaN leaves a gap."""

    time_s: NDArray
    values: NDArray
    colour: str = BLUE
    dashes: str = ""
    # In the legend, if it has one.
    label: str = ""
    # The low and the high end of its interval.
    band: tuple[NDArray, NDArray] | None = None
    width_pt: float = 1.4


class Panel(NamedTuple):
    title: str
    curves: list[Curve]
    # An end that is not given follows the curves.
    bottom: float | None = None
    top: float | None = None


class Shading(NamedTuple):
    """Stretches that are marked in every panel."""

    # A row of start and end for each.
    spans_s: NDArray
    colour: str


@dataclass(frozen=True)
class Axis:
    """Places values along one direction of the figure."""

    first: float
    last: float
    first_pt: float
    last_pt: float

    def __call__(self, values: NDArray | float) -> NDArray:
        share = (np.asarray(values, float) - self.first) / (self.last - self.first)
        return self.first_pt + share * (self.last_pt - self.first_pt)

    def ticks(self, most_steps: int) -> list[float]:
        ticks = MaxNLocator(most_steps, steps=[1, 2, 2.5, 5, 10]).tick_values(self.first, self.last)
        return [float(tick) for tick in ticks if self.first - 1e-9 <= tick <= self.last + 1e-9]


def level(value: float, duration_s: float, dashes: str = "", label: str = "") -> Curve:
    """A grey line to compare the curves with."""
    return Curve(np.array([0, duration_s]), np.array([value, value]), GREY, dashes, label, width_pt=0.9)


def time_scale(panels: Sequence[Panel], duration_s: float) -> Axis:
    has_legend = any(curve.label for panel in panels for curve in panel.curves)
    return Axis(0, duration_s, _LEFT_PT, WIDTH_PT - (_LEGEND_PT if has_legend else _RIGHT_PT))


def time_figure(
    panels: Sequence[Panel], x_of: Axis, time_title: str, shading: Shading, top_pt: float = 0
) -> Element:
    """`top_pt` is left free above the panels."""
    figure = new_drawing()
    bottom_pt = top_pt
    for panel in panels:
        legend = [(curve, wrapped(curve.label, _LEGEND_LETTERS).splitlines()) for curve in panel.curves]
        legend = [(curve, lines) for curve, lines in legend if lines]
        legend_pt = _LEGEND_LINE_PT * sum(len(lines) for _, lines in legend)
        panel_top_pt = bottom_pt + _BELOW_PANEL_PT + _TITLE_PT
        bottom_pt = panel_top_pt + max(_PANEL_PT, legend_pt)
        y_of = Axis(*_limits(panel), bottom_pt, panel_top_pt)
        _draw_panel(figure, panel, shading, x_of, y_of)
        _draw_legend(figure, legend, x_of.last_pt, (panel_top_pt + bottom_pt - legend_pt) / 2)
    for tick in x_of.ticks(9):
        x_pt = float(x_of(tick))
        add_line(figure, (x_pt, bottom_pt), (x_pt, bottom_pt + _TICK_PT), GREY)
        add_text(figure, _tick_text(tick), x_pt, bottom_pt + 10, anchor="middle")
    add_text(figure, time_title, (x_of.first_pt + x_of.last_pt) / 2, bottom_pt + 23, 10, "middle")
    set_height(figure, bottom_pt + _TIME_AXIS_PT)
    return figure


def _limits(panel: Panel) -> tuple[float, float]:
    drawn = [values for curve in panel.curves for values in (curve.values, *(curve.band or ()))]
    values = np.concatenate(drawn)
    values = values[np.isfinite(values)]
    least, most = (values.min(), values.max()) if len(values) else (0, 0)
    if panel.bottom is not None:
        least = panel.bottom
    margin = _MARGIN * (most - least) or 1
    bottom = least - margin if panel.bottom is None else panel.bottom
    top = most + margin if panel.top is None else panel.top
    return bottom, top


def _draw_panel(figure: Element, panel: Panel, shading: Shading, x_of: Axis, y_of: Axis) -> None:
    left_pt, bottom_pt, top_pt = x_of.first_pt, y_of.first_pt, y_of.last_pt
    add_text(figure, panel.title, left_pt, top_pt - 7)
    for span_s in shading.spans_s:
        add_span(figure, x_of, span_s, top_pt, bottom_pt, shading.colour)
    for curve in panel.curves:
        _draw_curve(figure, curve, x_of, y_of)
    add_line(figure, (left_pt, top_pt), (left_pt, bottom_pt), GREY)
    add_line(figure, (left_pt, bottom_pt), (x_of.last_pt, bottom_pt), GREY)
    for tick in y_of.ticks(3):
        y_pt = float(y_of(tick))
        add_line(figure, (left_pt - _TICK_PT, y_pt), (left_pt, y_pt), GREY)
        add_text(figure, _tick_text(tick), left_pt - 2 * _TICK_PT, y_pt, anchor="end")


def _draw_curve(figure: Element, curve: Curve, x_of: Axis, y_of: Axis) -> None:
    def points(values: NDArray) -> NDArray:
        x_pt = x_of(curve.time_s.clip(x_of.first, x_of.last))
        return np.column_stack([x_pt, y_of(values.clip(y_of.first, y_of.last))])

    if curve.band:
        lows, highs = map(points, curve.band)
        outlines = [np.r_[lows[run], highs[run][::-1]] for run in _known_runs(lows + highs)]
        SubElement(figure, "path", d=_path(outlines), fill=curve.colour, opacity="0.18")
    line = points(curve.values)
    _draw_stroke(figure, [line[run] for run in _known_runs(line)], curve)


def _draw_stroke(figure: Element, runs: Sequence[NDArray], curve: Curve) -> None:
    stroke = {"stroke-width": str(curve.width_pt), "stroke-dasharray": curve.dashes or "none"}
    SubElement(figure, "path", stroke, d=_path(runs), fill="none", stroke=curve.colour)


def _draw_legend(
    figure: Element, legend: Sequence[tuple[Curve, list[str]]], left_pt: float, top_pt: float
) -> None:
    y_pt = top_pt + _LEGEND_LINE_PT / 2
    for curve, lines in legend:
        _draw_stroke(figure, [np.array([(left_pt + 5, y_pt), (left_pt + 17, y_pt)])], curve)
        for line in lines:
            add_text(figure, line, left_pt + 22, y_pt, 8)
            y_pt += _LEGEND_LINE_PT


def _known_runs(points: NDArray) -> list[slice]:
    is_known = np.isfinite(points).all(axis=1)
    edges = np.flatnonzero(np.diff(np.r_[False, is_known, False]))
    return [slice(first, stop) for first, stop in edges.reshape(-1, 2)]


def _path(runs: Sequence[NDArray]) -> str:
    return "".join("M" + " ".join(f"{x:.1f},{y:.1f}" for x, y in run.tolist()) for run in runs)


def _tick_text(tick: float) -> str:
    return f"{round(tick, 9) + 0:g}".replace("-", "−")


def add_span(
    figure: Element, x_of: Axis, span_s: ArrayLike, top_pt: float, bottom_pt: float, colour: str
) -> None:
    left_pt, right_pt = x_of(np.clip(span_s, x_of.first, x_of.last))
    add(figure, "rect", x=left_pt, y=top_pt, width=right_pt - left_pt, height=bottom_pt - top_pt, fill=colour)
