"""Turns sections into one HTML file that needs nothing else."""

import base64
import re
from datetime import date
from typing import Any

import jinja2
import pandas as pd
from PIL.Image import Image

from .map_files import jpeg
from .parts import Summary, rounded

_MAX_ROWS = 100
# A cell that holds a number, or a number with its interval.
_FIGURE = re.compile(r"([-−+<>=±%°.,;*()\d ]|to| s\b| points?){0,32}")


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
