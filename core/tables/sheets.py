"""Turns the sheet of an Excel workbook that holds a table into CSV."""

import csv
import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import openpyxl

from ..errors import UserError
from ..progress import track
from .cells import HEAD_ROWS
from .headers import MAX_COLUMNS, find_header

MAX_UNPACKED_BYTES = 200_000_000
_SLOW_BYTES = 500_000
_EXCEL_ROWS = 1_048_576


def sheet_as_csv(path: Path, data: bytes, keys: Collection[str], head_only: bool) -> bytes:
    """The one visible sheet that best matches the wanted columns."""
    text = io.StringIO()
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and extensions, which hold no values.
            sheet, width = _choose_sheet(path, data, keys)
            rows = _rows(sheet, HEAD_ROWS if head_only else _EXCEL_ROWS, min(width, MAX_COLUMNS + 1))
            is_slow = len(data) > _SLOW_BYTES and not head_only
            csv.writer(text).writerows(track(rows, f"Reading {path.name}") if is_slow else rows)
    except UserError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise UserError(
            f"{path} is damaged or is no XLSX workbook ({error}). Save it as XLSX or 'CSV UTF-8'."
        ) from error
    return text.getvalue().encode()


def _choose_sheet(path: Path, data: bytes, keys: Collection[str]) -> tuple[Any, int]:
    """The sheet, and the width of its header."""
    if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_BYTES:
        raise UserError(
            f"{path} unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**6} MB for a workbook. "
            "Save the table as 'CSV UTF-8'."
        )
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    headers = {sheet: find_header(list(_rows(sheet, HEAD_ROWS)), keys) for sheet in visible}
    best = max(visible, key=lambda sheet: (headers[sheet].matches, any(headers[sheet].names)))
    rivals = [f"'{sheet.title}'" for sheet in visible if headers[sheet].matches == headers[best].matches > 0]
    if len(rivals) > 1:
        raise UserError(
            f"{path}: the sheets {' and '.join(rivals)} hold the same columns. "
            "Save the one that you mean as a file of its own."
        )
    return best, len(headers[best].names)


def _rows(sheet: Any, count: int, width: int | None = None) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some programs state them wrongly.
    return ([_text(cell) for cell in row] for row in itertools.islice(sheet.iter_rows(max_col=width), count))


def _text(cell: Any) -> str:
    # The format 000 shows the number 7 as the ID 007.
    if type(cell.value) in (int, float) and cell.value % 1 == 0:
        is_padded = re.fullmatch("0+", cell.number_format)
        return str(int(cell.value)).zfill(len(cell.number_format) if is_padded else 0)
    return "" if cell.value is None else str(cell.value)
