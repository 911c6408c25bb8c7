"""Turns the sheet of an Excel workbook that holds a table into CSV."""

import csv
import datetime
import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ..errors import UserError
from ..progress import track
from ..words import in_words
from .cells import HEAD_ROWS
from .headers import MAX_COLUMNS, find_header

MAX_UNPACKED_BYTES = 1_000_000_000
_SLOW_BYTES = 2_000_000
_EXCEL_ROWS = 1_048_576
# calamine sets memory aside for every cell up to the farthest, however empty the sheet is.
_MOST_CELLS = 40_000_000
_SCAN_BYTES = 4_000_000
_ERROR_VALUE = b' t="e"'
_PADDED_FORMAT = re.compile(rb'formatCode="00+"')
_LAST_CELL = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')

# Gives a sheet's rows from the first, each time that it is called.
RowSource = Callable[[], Iterator[list[Any]]]


def sheet_as_csv(path: Path, data: bytes, keys: Collection[str], head_only: bool) -> bytes:
    """The one visible sheet that best matches the wanted columns."""
    content = io.BytesIO()
    text = io.TextIOWrapper(content, "utf-8", newline="")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and extensions, which hold no values.
            sheet, width = _choose_sheet(path, _visible_sheets(path, data), keys)
            rows = itertools.islice(sheet(), HEAD_ROWS if head_only else _EXCEL_ROWS)
            rows = (row[:width] + [""] * (width - len(row)) for row in rows)
            is_slow = len(data) > _SLOW_BYTES and not head_only
            csv.writer(text).writerows(track(rows, f"Reading {path.name}") if is_slow else rows)
    except UserError:
        raise
    except Exception as error:  # Both libraries pass on whatever their zip and XML readers raise.
        raise UserError(
            f"{path} is damaged or is no XLSX workbook ({error}). Copy it again, or save it as XLSX or "
            "'CSV UTF-8'."
        ) from error
    text.flush()
    return content.getvalue()


def _choose_sheet(path: Path, sheets: dict[str, RowSource], keys: Collection[str]) -> tuple[RowSource, int]:
    """The sheet, and the width of its header."""
    headers = {
        title: find_header([list(map(str, row)) for row in itertools.islice(rows(), HEAD_ROWS)], keys)
        for title, rows in sheets.items()
    }
    best = max(headers, key=lambda title: (headers[title].matches, any(headers[title].names)))
    rivals = [f"'{title}'" for title in headers if headers[title].matches == headers[best].matches > 0]
    if len(rivals) > 1:
        raise UserError(
            f"{path}: the sheets {in_words(rivals)} hold the same columns. "
            "Save the one that you mean as a file of its own."
        )
    return sheets[best], min(len(headers[best].names), MAX_COLUMNS + 1)


def _visible_sheets(path: Path, data: bytes) -> dict[str, RowSource]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise UserError(
            f"{path} unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**9} GB for a workbook. "
            "Export the table as TSV, or save it as 'CSV UTF-8'."
        )
    if _has_only_plain_values(archive):
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return {
            one.name: partial(_plain_rows, book.get_sheet_by_name(one.name))
            for one in book.sheets_metadata
            if one.visible == SheetVisibleEnum.Visible and one.typ == SheetTypeEnum.WorkSheet
        }
    import openpyxl  # It is slow to import.

    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    return {
        one.title: partial(_formatted_rows, one) for one in book.worksheets if one.sheet_state == "visible"
    }


def _has_only_plain_values(archive: zipfile.ZipFile) -> bool:
    """As programs export them. calamine is much the faster, but would read #DIV/0! as empty, and 007 as 7."""
    for name in archive.namelist():
        if name.endswith("styles.xml") and _PADDED_FORMAT.search(archive.read(name)):
            return False
        if "worksheets/" in name:
            with archive.open(name) as sheet:
                block = sheet.read(_SCAN_BYTES)
                if _stated_cells(block[:10_000]) > _MOST_CELLS:
                    return False
                while block:
                    if _ERROR_VALUE in block:
                        return False
                    following = sheet.read(_SCAN_BYTES)
                    if not following:
                        break
                    block = block[-len(_ERROR_VALUE) :] + following  # The mark may lie across two blocks.
    return True


def _stated_cells(sheet_head: bytes) -> int:
    last_cell = _LAST_CELL.search(sheet_head)
    if not last_cell:
        return 0
    letters, rows = last_cell.groups()
    columns = 0
    for letter in letters:  # A is 1, Z is 26 and AA is 27.
        columns = 26 * columns + letter - ord("A") + 1
    return columns * int(rows)


def _plain_rows(sheet: Any) -> Iterator[list[Any]]:
    if sheet.start is None:
        return
    empty_columns = [""] * sheet.start[1]
    for row in sheet.iter_rows():
        yield empty_columns + [cell if type(cell) is str else _plain(cell) for cell in row]


def _plain(value: Any) -> Any:
    if type(value) is float:
        return int(value) if value.is_integer() else value
    # A stamp at midnight comes as a date alone.
    return f"{value} 00:00:00" if type(value) is datetime.date else value


def _formatted_rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some programs state them wrongly.
    return ([_formatted(cell) for cell in row] for row in sheet.iter_rows())


def _formatted(cell: Any) -> str:
    # The format 000 shows the number 7 as the ID 007.
    if type(cell.value) in (int, float) and cell.value % 1 == 0:
        is_padded = re.fullmatch("0+", cell.number_format)
        return str(int(cell.value)).zfill(len(cell.number_format) if is_padded else 0)
    return "" if cell.value is None else str(cell.value)
