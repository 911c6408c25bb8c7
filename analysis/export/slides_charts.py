"""Native charts and tables. A chart's numbers and intervals lie in a sheet of its own, to be edited."""

import io
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.ticker import MaxNLocator
from pptx.chart.data import CategoryChartData
from pptx.dml.color import RGBColor
from pptx.enum.chart import (
    XL_CHART_TYPE,
    XL_LABEL_POSITION,
    XL_LEGEND_POSITION,
    XL_MARKER_STYLE,
    XL_TICK_LABEL_POSITION,
    XL_TICK_MARK,
)
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.text import MSO_ANCHOR
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.slide import Slide
from pptx.util import Inches, Pt
from typing_extensions import override
from xlsxwriter import Workbook

from .office_text import printable
from .slides_deck import Box, describe, height_in, shortened
from .workbook_sheets import write_text

_ACCENTS = [MSO_THEME_COLOR[f"ACCENT_{number}"] for number in range(1, 7)]
MOST_SERIES = len(_ACCENTS)
_GRID = RGBColor(0xE4, 0xE8, 0xEC)
_TABLE_PT = 11
_LIGHT_STYLE = "{3B4B98B0-60AC-42C2-AFA5-B58CD77FA1E5}"
_MOST_TIME_LABELS = 10


class ChartSeries(NamedTuple):
    """Means with their intervals. Any may be NaN."""

    name: str
    means: Sequence[float]
    lows: Sequence[float]
    highs: Sequence[float]


class Plot(NamedTuple):
    title: str
    categories: Sequence[str]
    series: Sequence[ChartSeries]
    is_share: bool = False
    # The ends of the axis of values, where they are fixed.
    least: float | None = None
    most: float | None = None


class _ChartData(CategoryChartData):
    @property
    @override
    def xlsx_blob(self) -> bytes:
        """The library's own sheet would run a name that begins with = as a formula."""
        content = io.BytesIO()
        with Workbook(content, {"in_memory": True}) as book:
            page = book.add_worksheet()
            words = book.add_format({"quote_prefix": True})
            numbers = book.add_format({"num_format": self.number_format})
            page.set_column(0, len(self), 24)
            for row, category in enumerate(self.categories, 1):
                write_text(page, row, 0, category.label, words)
            for column, series in enumerate(self, 1):
                write_text(page, 0, column, series.name, words)
                page.write_column(1, column, series.values, numbers)
        return content.getvalue()


def axis_ends(
    means: pd.DataFrame, limits: tuple[float, float] = (-math.inf, math.inf)
) -> tuple[float, float]:
    """The measure's own range or, where it has none, round numbers that take in 0 and every interval."""
    numbers = [0.0, *means[["mean", "low", "high"]].stack()]
    highest = max(numbers) if any(numbers) else 1.0
    ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(min(numbers), highest)
    least = limits[0] if math.isfinite(limits[0]) else ticks[0]
    most = limits[1] if math.isfinite(limits[1]) else ticks[-1]
    return float(least), float(most)


def add_bars(slide: Slide, plot: Plot, box: Box, marked: Sequence[int] = ()) -> None:
    """Lying bars, which leave room for long names. Those at the `marked` places stand out."""
    size_pt = 12 if len(plot.categories) * len(plot.series) <= 2.5 * box.height else 10
    label_box = Box(0, 0, 0.4 * box.width, min((box.height - 1) / len(plot.categories), 0.8))
    label_box = label_box._replace(height=max(label_box.height, height_in([""], 1, size_pt)))
    plot = plot._replace(categories=[shortened(one, label_box, size_pt) for one in plot.categories])
    chart = _add_chart(slide, XL_CHART_TYPE.BAR_CLUSTERED, plot, box, size_pt)
    chart.category_axis.reverse_order = True
    chart.value_axis.tick_label_position = XL_TICK_LABEL_POSITION.HIGH
    chart.plots[0].gap_width, chart.plots[0].vary_by_categories = 45, False
    for series, accent in zip(chart.plots[0].series, _ACCENTS, strict=False):
        series.invert_if_negative = False
        _tint(series.format.fill, accent)
        for at in marked:
            _tint(series.points[at].format.fill, _ACCENTS[1])
        labels = series.data_labels
        labels.show_value, labels.position = True, XL_LABEL_POSITION.INSIDE_BASE
        labels.font.size, labels.font.bold = Pt(size_pt), True
    # On white, since an interval may run through them.
    white = f'<c:spPr {nsdecls("c", "a")}><a:solidFill><a:schemeClr val="bg1"/></a:solidFill></c:spPr>'
    for font in chart.element.xpath(".//c:ser/c:dLbls/c:txPr"):
        font.addprevious(parse_xml(white))


def add_lines(slide: Slide, plot: Plot, box: Box) -> None:
    """The categories are seconds."""
    chart = _add_chart(slide, XL_CHART_TYPE.LINE, plot, box, 10)
    run = chart.category_axis.axis_title.text_frame.paragraphs[0].add_run()
    run.text, run.font.size, run.font.bold = "Seconds", Pt(10), False
    step = math.ceil(len(plot.categories) / _MOST_TIME_LABELS)
    last = chart.element.xpath(".//c:catAx/c:noMultiLvlLbl")[0]
    last.addprevious(parse_xml(f'<c:tickLblSkip {nsdecls("c")} val="{step}"/>'))
    for series, accent in zip(chart.plots[0].series, _ACCENTS, strict=False):
        series.smooth, series.marker.style = False, XL_MARKER_STYLE.NONE
        series.format.line.width, series.format.line.color.theme_color = Pt(2), accent


def _tint(fill: Any, accent: MSO_THEME_COLOR) -> None:
    """Pale, so that the number and the interval can be read on it."""
    fill.solid()
    fill.fore_color.theme_color, fill.fore_color.brightness = accent, 0.55


def _add_chart(slide: Slide, kind: XL_CHART_TYPE, plot: Plot, box: Box, size_pt: int) -> Any:
    frame: Any = slide.shapes.add_chart(kind, *box.emu, _chart_data(plot))  # type: ignore[arg-type]
    describe(frame, plot.title)
    chart = frame.chart
    _make_error_bars(chart, len(plot.series), is_line=kind == XL_CHART_TYPE.LINE)
    chart.font.size = Pt(size_pt)
    title = chart.chart_title.text_frame.paragraphs[0]
    title.text = shortened(printable(plot.title), box._replace(width=0.9 * box.width, height=0.52), 12)
    for run in title.runs:
        run.font.size, run.font.bold = Pt(12), True
    chart.has_legend = len(plot.series) > 1
    if chart.has_legend:
        chart.legend.position, chart.legend.include_in_layout = XL_LEGEND_POSITION.BOTTOM, False
    values, categories = chart.value_axis, chart.category_axis
    values.minimum_scale, values.maximum_scale = plot.least, plot.most
    values.major_gridlines.format.line.color.rgb = _GRID
    values.format.line.fill.background()
    values.tick_labels.number_format = "0%" if plot.is_share else "General"
    values.major_tick_mark = categories.major_tick_mark = XL_TICK_MARK.NONE
    categories.tick_label_position = XL_TICK_LABEL_POSITION.LOW
    return chart


def _number_format(largest: float) -> str:
    if largest >= 100:
        return "0"
    return "0.0" if largest >= 10 else "0.00"


def _chart_data(plot: Plot) -> _ChartData:
    """The means, and then how far each interval reaches above and below its mean."""
    largest = max((abs(mean) for one in plot.series for mean in one.means if math.isfinite(mean)), default=0)
    data = _ChartData("0%" if plot.is_share else _number_format(largest))
    data.categories = [printable(one) for one in plot.categories]
    name_box = Box(0, 0, 3.5, 0.3)
    columns = [(shortened(printable(one.name), name_box, 10), one.means) for one in plot.series]
    for name, means, lows, highs in plot.series:
        above = [high - mean for mean, high in zip(means, highs, strict=True)]
        below = [mean - low for low, mean in zip(lows, means, strict=True)]
        columns += [(f"{name}: interval above", above), (f"{name}: interval below", below)]
    for name, values in columns:
        data.add_series(printable(name), [float(one) if math.isfinite(one) else None for one in values])
    return data


def _make_error_bars(chart: Any, count: int, is_line: bool) -> None:
    """The library has none. So the series that hold the intervals are turned into them, cells and all."""
    elements = chart.element.xpath(".//c:ser")
    for at, series in enumerate(elements[:count]):
        direction = '<c:errDir val="y"/>' if is_line else ""
        colour = f"accent{at + 1}" if is_line else "tx1"
        opacity = '<a:alpha val="45000"/>' if is_line else ""
        bars = parse_xml(
            f'<c:errBars {nsdecls("c", "a")}>{direction}<c:errBarType val="both"/><c:errValType val="cust"/>'
            f'<c:noEndCap val="{int(is_line)}"/><c:plus/><c:minus/><c:spPr><a:ln w="12700"><a:solidFill>'
            f'<a:schemeClr val="{colour}">{opacity}</a:schemeClr></a:solidFill></a:ln></c:spPr></c:errBars>'
        )
        for side, source in zip(("c:plus", "c:minus"), elements[count + 2 * at :], strict=False):
            bars.find(qn(side)).append(source.find(qn("c:val")).find(qn("c:numRef")))
            source.getparent().remove(source)
        series.find(qn("c:cat")).addprevious(bars)


TableRow = Sequence[str]


def _fitted(row: TableRow, widths_in: Sequence[float]) -> tuple[list[str], float]:
    """A row's cells, of three lines at most, and its height."""
    boxes = [Box(0, 0, width, 0.66) for width in widths_in]
    cells = [shortened(printable(cell), box, _TABLE_PT) for cell, box in zip(row, boxes, strict=True)]
    return cells, max(height_in([cell], box.width, _TABLE_PT) for cell, box in zip(cells, boxes, strict=True))


def _widths_in(weights: Sequence[float], box: Box) -> list[float]:
    return [box.width * weight / sum(weights) for weight in weights]


def table_pages(
    head: TableRow, rows: Sequence[TableRow], weights: Sequence[float], box: Box
) -> Iterator[list[TableRow]]:
    """The rows, as many at a time as fit the box."""
    widths_in = _widths_in(weights, box)
    room_in = box.height - _fitted(head, widths_in)[1]
    page, used_in = [], 0.0
    for row in rows:
        row_in = _fitted(row, widths_in)[1]
        if page and used_in + row_in > room_in:
            yield page
            page, used_in = [], 0.0
        page.append(row)
        used_in += row_in
    if page:
        yield page


def add_table(
    slide: Slide, head: TableRow, rows: Sequence[TableRow], weights: Sequence[float], box: Box
) -> None:
    frame = slide.shapes.add_table(1 + len(rows), len(head), *box.emu)
    frame.element.xpath(".//a:tableStyleId")[0].text = _LIGHT_STYLE
    table, widths_in = frame.table, _widths_in(weights, box)
    for at, width_in in enumerate(widths_in):
        table.columns[at].width = Inches(width_in)
    for at, row in enumerate([head, *rows]):
        texts, row_in = _fitted(row, widths_in)
        own = table.rows[at]
        own.height = Inches(row_in)
        for cell, text in zip(own.cells, texts, strict=True):
            cell.vertical_anchor = MSO_ANCHOR.MIDDLE
            paragraph = cell.text_frame.paragraphs[0]
            paragraph.text = text or " "  # An empty cell would have the height of larger letters.
            for run in paragraph.runs:
                run.font.size = Pt(_TABLE_PT)
