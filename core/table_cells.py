"""Finds the table in a user's file, and returns its cells as text."""

import csv
import gzip
import io
import itertools
import re
import statistics
import unicodedata
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv
from numpy.typing import NDArray

from .errors import UserError

MAX_BYTES = 2_000_000_000
# Real recordings shrink less than thirtyfold; only a small file may claim more.
MAX_EXPANSION = 100
MAX_COLUMNS = 5000
HEAD_ROWS = 200
HEAD_BYTES = 1_000_000
_SEPARATORS = "\t;,| "


@dataclass
class Cells:
    """Columns of text by their position in the header, and the file's own number for each row."""

    columns: dict[int, Any]
    rows: NDArray


def name_key(name: str) -> str:
    """What is left of a column's name without case, spaces and punctuation."""
    name = unicodedata.normalize("NFKC", name).casefold().strip()
    return re.sub(r"[\W_]+", "", name) or name


def read_bytes(path: Path, head_only: bool = False) -> bytes:
    """A file's content, unpacked if it is gzipped, within the limits of size."""
    if not path.is_file():
        raise UserError(f"{path} is a folder, not a file." if path.is_dir() else f"{path}: no such file.")
    size = path.stat().st_size
    too_large = f"over the limit of {MAX_BYTES // 10**9} GB. Split it, or export fewer columns."
    if size > MAX_BYTES:
        raise UserError(f"{path} is {too_large}")
    with path.open("rb") as file:
        if not file.peek(2).startswith(b"\x1f\x8b"):
            return file.read(HEAD_BYTES if head_only else -1)
        limit = min(MAX_BYTES, max(MAX_EXPANSION * size, 50_000_000))
        content = io.BytesIO()
        try:
            unpacked = gzip.GzipFile(fileobj=file)
            while content.tell() <= limit and content.write(unpacked.read(HEAD_BYTES)) and not head_only:
                pass
        except (OSError, EOFError, zlib.error) as error:
            raise UserError(f"{path} is a damaged gzip file ({error}). Copy it again.") from error
    if content.tell() > MAX_BYTES:
        raise UserError(f"{path} unpacks to {too_large}")
    if content.tell() > limit:
        raise UserError(
            f"{path} unpacks to over the limit of {MAX_EXPANSION} times its size. Unzip it first."
        )
    return content.getvalue()


def _extent(row: Sequence[str]) -> int:
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell.strip()), 0)


def find_header(rows: Sequence[Sequence[str]], keys: Collection[str]) -> tuple[int, int]:
    """How many of the names the header holds, and its row: the best match, or else the first full row."""
    extents = [_extent(row) for row in rows]
    best = (0, 0, 0)
    for index, row in enumerate(rows):
        if keys and extents[index] <= MAX_COLUMNS:
            best = max(best, (len({name_key(cell) for cell in row} & {*keys}), extents[index], -index))
        if best[0] == len(keys) > 1:
            break
    if best[0]:
        return best[0], -best[2]
    usual = statistics.median_high([extent for extent in extents if extent] or [0])
    return 0, next((index for index, extent in enumerate(extents) if extent >= usual), 0)


def gather(rows: Iterable[Sequence[str]], first_row: int, chosen: Sequence[int]) -> Cells:
    """The chosen columns of rows that may end early."""
    parts: dict[int, list[Any]] = {position: [] for position in chosen}
    rows, count = iter(rows), 0
    while block := list(itertools.islice(rows, 10_000)):
        count += len(block)
        for at, part in parts.items():
            part.append(pa.array([row[at] if at < len(row) else "" for row in block], pa.string()))
    columns = {at: pa.chunked_array(part, pa.string()) for at, part in parts.items()}
    return Cells(columns, np.arange(count) + first_row)


class TextTable:
    """A table of separated values, with whatever lies above its header."""

    def __init__(self, path: Path, data: bytes, keys: Collection[str]) -> None:
        self.path, self._data = path, data
        try:
            head = data.decode("utf-8-sig")[:HEAD_BYTES]
        except UnicodeDecodeError as error:
            row = data.count(b"\n", 0, error.start) + 1
            raise UserError(
                f"{path}, row {row}: this is not UTF-8 text. Save the table as 'CSV UTF-8' or as XLSX."
            ) from error
        if b"\0" in data:
            row = data.count(b"\n", 0, data.index(b"\0")) + 1
            raise UserError(
                f"{path}, row {row}: a zero byte, so the file is damaged or is not UTF-8 text. "
                "Save the table as 'CSV UTF-8' or as XLSX."
            )
        lines = list(itertools.islice(io.StringIO(head, newline=""), HEAD_ROWS))
        layouts = [self._layout(lines, separator, keys) for separator in _SEPARATORS]
        _, self.separator, self.header, self._header_row, used = max(layouts, key=lambda layout: layout[0])
        self._start = len("".join(lines[:used]).encode()) + 3 * data.startswith(b"\xef\xbb\xbf")

    @staticmethod
    def _layout(lines: list[str], separator: str, keys: Collection[str]) -> tuple[Any, ...]:
        """How well a separator fits, and the header that it gives."""
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows, ends = [], []
        if any(separator in line for line in lines) or separator == "\t":
            try:
                for row in reader:
                    rows.append(row)
                    ends.append(reader.line_num)
            except csv.Error:
                pass  # The rows so far may hold the header; reading the cells reports the fault.
        if not rows:
            return (-1,), separator, [], 0, 0
        matches, index = find_header(rows, keys)
        below = [len(row) > 1 for row in rows[index:] if row]
        splits = separator != " " and len(rows[index]) > 1 and 2 * sum(below) > len(below)
        # Spaces also split the words of a title, and of names such as "Ad name".
        matches *= separator != " " or (matches > 1 and len(rows[index]) == len(rows[-1]))
        return (matches, splits, -index), separator, rows[index], index + 1, ends[index]

    def drop_unfinished_row(self) -> None:
        last = self._data.rfind(b"\n", self._start, len(self._data) - 1) + 1
        if last and self._data.count(self.separator.encode(), last) < _extent(self.header) - 1:
            self._data = self._data[:last]

    def cells(self, kinds: Mapping[int, str]) -> Cells:
        """The columns at these positions. Every row must reach those that have a kind, number or text."""
        chosen, needed = list(kinds), [at for at, kind in kinds.items() if kind]
        body = pa.py_buffer(self._data)[self._start :]
        quoted = self._data.find(b'"', self._start) >= 0
        # Arrow is many times faster, but takes only even rows with well-placed quotes.
        if not quoted or (
            self._data.count(b'"', self._start) % 2 == 0 and f'{self.separator} "'.encode() not in self._data
        ):
            names = [str(at) for at in range(len(self.header))]
            try:
                table = arrow_csv.read_csv(
                    body,
                    arrow_csv.ReadOptions(column_names=names, block_size=1 << 22, use_threads=False),
                    arrow_csv.ParseOptions(
                        delimiter=self.separator, newlines_in_values=quoted, ignore_empty_lines=False
                    ),
                    arrow_csv.ConvertOptions(
                        column_types=dict.fromkeys(names, pa.string()),
                        include_columns=[names[at] for at in chosen],
                        check_utf8=False,
                    ),
                )
                columns = dict(zip(chosen, table.columns, strict=False))
                return Cells(columns, np.arange(len(table)) + self._header_row + 1)
            except pa.ArrowInvalid:
                pass
        return gather(self._uneven_rows(max(needed, default=0) + 1), self._header_row + 1, chosen)

    def _uneven_rows(self, least: int) -> Iterator[Sequence[str]]:
        source = io.BytesIO(self._data)
        source.seek(self._start)
        lines = io.TextIOWrapper(source, "utf-8", newline="")
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        number, width = self._header_row, len(self.header)
        try:
            for row in reader:
                number += 1
                if len(row) != width and (not _extent(row) or row[0].startswith("# ")):
                    row = []
                elif len(row) < least or (len(row) > width and _extent(row) > width):
                    raise UserError(
                        f"{self.path}, row {number}: '{self.separator.join(row)[:80]}' has {len(row)} "
                        f"cell(s), but the header has {width}. Give each row a cell for every column, and "
                        f"put quotes around a value that holds {self.separator!r}."
                    )
                yield row
        except csv.Error as error:
            raise UserError(
                f"{self.path}, row {number + 1}: a quotation mark is not closed, or a cell is too long "
                f"({error}). Mend that row."
            ) from error
