"""Finds the table in an Excel workbook, and returns its cells as text."""

import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import openpyxl

from .errors import UserError
from .progress import track
from .table_cells import HEAD_ROWS, MAX_COLUMNS, Cells, find_header, gather

MAX_UNPACKED_BYTES = 200_000_000
_SLOW_BYTES = 500_000
_EXCEL_ROWS = 1_048_576


def _text(cell: Any, is_number: bool = False) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if value % 1:
        # With an exponent, 1.234 cannot be taken for a thousand.
        return f"{value:.17e}" if is_number else repr(value)
    # The format 000 shows the number 7 as the ID 007.
    padded = not is_number and re.fullmatch("0+", cell.number_format)
    return str(int(value)).zfill(len(cell.number_format) if padded else 0)


class SheetTable:
    """The one visible sheet that best matches the wanted columns."""

    separator = ","

    def __init__(self, path: Path, data: bytes, keys: Collection[str]) -> None:
        self.path, self._size = path, len(data)
        with self._reading():
            if (
                sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
                > MAX_UNPACKED_BYTES
            ):
                raise UserError(
                    f"{path} unpacks to over the limit of {MAX_UNPACKED_BYTES // 10**6} MB for a workbook. "
                    "Save the table as 'CSV UTF-8'."
                )
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            found = []
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # type: ignore[attr-defined]  # Some programs state them wrongly.
                head = [[*map(_text, row)] for row in itertools.islice(sheet.iter_rows(), HEAD_ROWS)]
                if sheet.sheet_state == "visible" and any(map(any, head)):
                    matches, index = find_header(head, keys)
                    found.append((matches, sheet, index + 1, head[index]))
        if not found:
            raise UserError(f"{path} is empty. It needs a row of column names and rows of values.")
        matches, self._sheet, self._header_row, self.header = max(found, key=lambda one: one[0])
        rivals = [f"'{one[1].title}'" for one in found if one[0] == matches]
        if matches and len(rivals) > 1:
            raise UserError(
                f"{path}: the sheets {' and '.join(rivals)} hold the same columns. "
                "Save the one that you mean as a file of its own."
            )

    def cells(self, kinds: Mapping[int, str]) -> Cells:
        with self._reading():
            rows = self._sheet.iter_rows(
                min_row=self._header_row + 1, max_col=min(len(self.header), MAX_COLUMNS)
            )
            if self._size > _SLOW_BYTES:
                rows = track(rows, f"Reading {self.path.name}")
            texts = (
                [_text(cell, kinds.get(at) == "number") for at, cell in enumerate(row)]
                for row in itertools.islice(rows, _EXCEL_ROWS)
            )
            return gather(texts, self._header_row + 1, list(kinds))

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # About styles and extensions, which hold no values.
                yield
        except UserError:
            raise
        except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
            raise UserError(
                f"{self.path} is damaged or is no XLSX workbook ({error}). Save it as XLSX or 'CSV UTF-8'."
            ) from error
