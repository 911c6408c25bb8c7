"""Writes tables onto sheets, a row at a time, within Excel's limits."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from ...core.progress import track
from ..report.figures import BLUE, RED
from .office_text import SIMULATED, printable, width_em

# Excel's limits: for a sheet, for a cell's text, and for a sheet's name.
MAX_ROWS, MAX_COLUMNS = 1_048_576, 16_384
MAX_CHARACTERS = 32_767
_MAX_NAME = 31
_CUT = " [cut here: a cell holds no more]"
_NARROWEST, _WIDEST = 9, 55
# Excel measures a column's width in digits.
_DIGIT_EM = 0.56
_TALLEST_ROW_PT = 409
# A longer heading wraps.
_WIDEST_HEADING = 32
_LINE_PT = 15
_ROWS_AT_ONCE = 100
# Set in, so that a number does not touch the text in the next cell.
_NUMBER_LOOK = {"valign": "top", "align": "right", "indent": 1}
_P_VALUE = '[<0.001]"<0.001";0.000'


class Sheet(NamedTuple):
    name: str
    about: str
    table: pd.DataFrame
    frozen_columns: int = 0
    # Those at the left that a table which is too wide for one sheet repeats on the next.
    repeated_columns: int = 1
    # By column: a number format for each row, in place of the one that suits the whole column.
    formats: Mapping[str, Sequence[str]] = {}
    # For a program, which must find nothing but plain numbers.
    is_plain: bool = False


def within_limits(sheets: Sequence[Sheet], taken: Sequence[str] = ()) -> Iterator[Sheet]:
    """With names that Excel takes. A table that is too long or too wide goes on over further sheets."""
    names = {"history", *map(str.casefold, taken)}  # Excel keeps the first for itself
    for sheet in sheets:
        parts = list(_parts(sheet))
        for number, part in enumerate(parts, 1):
            name = next(one for one in _names(sheet.name) if one.casefold() not in names)
            names.add(name.casefold())
            which = f" Part {number} of {len(parts)}: one sheet cannot hold it all." if len(parts) > 1 else ""
            yield part._replace(name=name, about=sheet.about + which)


def _names(wanted: str) -> Iterator[str]:
    plain = re.sub(r"[\[\]:*?/\\'\n]", " ", printable(wanted))
    yield plain[:_MAX_NAME].strip()
    for number in count(2):
        yield f"{plain[: _MAX_NAME - len(f' {number}')].strip()} {number}"


def _parts(sheet: Sheet) -> Iterator[Sheet]:
    height, width = sheet.table.shape
    if height < MAX_ROWS and width <= MAX_COLUMNS:
        yield sheet
        return
    repeated = min(sheet.repeated_columns, MAX_COLUMNS // 2)
    for left in range(repeated, width, MAX_COLUMNS - repeated):
        columns = [*range(repeated), *range(left, min(left + MAX_COLUMNS - repeated, width))]
        for top in range(0, max(height, 1), MAX_ROWS - 1):
            rows = slice(top, top + MAX_ROWS - 1)
            formats = {name: own[rows] for name, own in sheet.formats.items()}
            yield sheet._replace(table=sheet.table.iloc[rows, columns], formats=formats)


def new_page(book: Workbook, name: str, simulated: bool) -> Worksheet:
    page = book.add_worksheet(name)
    page.set_landscape()
    page.set_footer("&L&A&R&P")
    if simulated:
        page.set_tab_color(RED)
        page.set_header(f"&C{SIMULATED}")
    return page


def write_text(page: Worksheet, row: int, column: int, text: str, style: Format) -> None:
    text = printable(text)
    # Excel counts units of UTF-16, of which an emoji takes two.
    encoded = text.encode("utf-16-le")
    if len(encoded) > 2 * MAX_CHARACTERS:
        text = encoded[: 2 * (MAX_CHARACTERS - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
    if text.startswith("<r>") and text.endswith("</r>"):
        text += " "  # or the library would take it for markup of its own
    if text:
        page.write_string(row, column, text, style)


def row_height_pt(text: str, width: float, size_pt: float = 11) -> float:
    """For text that wraps in a column. Not every program fits rows to their text when it opens a file."""
    room_em = width * _DIGIT_EM * 11 / size_pt
    lines = sum(max(math.ceil(width_em(line) / room_em), 1) for line in text[:5000].split("\n"))
    return min(lines * _LINE_PT * size_pt / 11, _TALLEST_ROW_PT)


def write_sheet(book: Workbook, sheet: Sheet, simulated: bool) -> None:
    page, table = new_page(book, sheet.name, simulated), sheet.table
    columns = [
        column if column.dtype.kind in "fiub" else column.astype(object) for _, column in table.items()
    ]
    own_formats = [_number_format(column, sheet.is_plain) for column in columns]
    every_format = {*own_formats, *(one for own in sheet.formats.values() for one in own)}
    styles = {one: book.add_format({"num_format": one} | _NUMBER_LOOK) for one in sorted(every_format)}
    # The prefix keeps a cell text even after someone has clicked into it.
    words = book.add_format({"quote_prefix": True, "valign": "top", "text_wrap": not sheet.is_plain})
    widths = [_width(column) for column in columns]
    _write_heading(book, page, columns, widths)
    heights_pt = np.zeros(len(table)) if sheet.is_plain else _row_heights_pt(columns, widths)
    page.freeze_panes(1, sheet.frozen_columns)
    if not sheet.is_plain:
        page.autofilter(0, 0, len(table), len(columns) - 1)
        page.fit_to_pages(1, 0)
    column_styles = [styles[one] for one in own_formats]
    by_row = {table.columns.get_loc(name): own for name, own in sheet.formats.items() if name in table}
    arrays = [column.to_numpy() for column in columns]
    for top in track(range(0, len(table), _ROWS_AT_ONCE), f"Writing the sheet {sheet.name}"):
        rows = zip(*(array[top : top + _ROWS_AT_ONCE].tolist() for array in arrays), strict=True)
        for row, cells in enumerate(rows, top):
            if heights_pt[row] > _LINE_PT:
                page.set_row(row + 1, float(heights_pt[row]))
            for at, own in by_row.items():
                column_styles[at] = styles[own[row]]  # type: ignore[index]
            _write_row(page, row + 1, cells, column_styles, words)


def _write_row(page: Worksheet, row: int, cells: Sequence[Any], styles: list[Format], words: Format) -> None:
    for at, cell in enumerate(cells):
        if isinstance(cell, str):
            write_text(page, row, at, cell, words)
        elif isinstance(cell, float) and math.isfinite(cell):
            page.write_number(row, at, cell, styles[at])
        elif isinstance(cell, bool | np.bool_):
            page.write_boolean(row, at, bool(cell), styles[at])
        elif isinstance(cell, int | np.integer):
            page.write_number(row, at, int(cell), styles[at])
        elif pd.isna(cell) is not True:  # of a list it would give an array
            write_text(page, row, at, str(cell), words)


def _write_heading(book: Workbook, page: Worksheet, columns: list[pd.Series], widths: list[int]) -> None:
    look = {"bold": True, "font_color": "white", "bg_color": BLUE, "text_wrap": True, "valign": "top"}
    style = book.add_format(look)
    named = list(zip((str(column.name) for column in columns), widths, strict=True))
    page.set_row(0, max(row_height_pt(name, width - 2) for name, width in named) + 3)
    page.repeat_rows(0)
    for at, (name, width) in enumerate(named):
        page.set_column(at, at, width)
        write_text(page, 0, at, name, style)


def _row_heights_pt(columns: list[pd.Series], widths: list[int]) -> np.ndarray:
    heights_pt = np.zeros(len(columns[0]))
    for column, width in zip(columns, widths, strict=True):
        if column.dtype == object:
            codes, texts = pd.factorize(column.astype(str))
            own_pt = np.array([row_height_pt(text, width) for text in texts])
            heights_pt = np.maximum(heights_pt, own_pt[codes])
    return heights_pt


def _width(column: pd.Series) -> int:
    """In digits, with room for the filter's button. The longest tenth of the texts may wrap."""
    heading = min(len(str(column.name)) + 4, _WIDEST_HEADING)
    if column.dtype == object:
        codes, texts = pd.factorize(column.dropna().astype(str))
        sizes = np.array([width_em(text[: 2 * _WIDEST]) / _DIGIT_EM for text in texts])[codes]
        is_narrow = sizes.max(initial=0) <= _WIDEST_HEADING
        longest = math.ceil(sizes.max(initial=0) if is_narrow else max(np.quantile(sizes, 0.9), 20))
    else:
        longest = len(f"{_finite_sizes(column).max(initial=0):.3f}") + 2
    return min(max(heading, longest + 2, _NARROWEST), _WIDEST)


def _finite_sizes(column: pd.Series) -> np.ndarray:
    sizes = np.abs(column.to_numpy(float, na_value=np.nan))
    return sizes[np.isfinite(sizes)]


def _number_format(column: pd.Series, is_plain: bool) -> str:
    """Only how it is shown: cells keep their full precision."""
    if column.dtype.kind == "b":
        return '"TRUE";"TRUE";"FALSE"'  # LibreOffice would show 1 and 0
    if column.dtype.kind != "f":
        return "General"
    if not is_plain and column.name in ("p", "p_holm"):
        return _P_VALUE
    sizes = _finite_sizes(column)
    if (sizes % 1 == 0).all():
        return "0"
    if np.median(sizes) >= 100:
        return "0.0"
    return "0.00" if sizes.max() >= 1.5 else "0.000"
