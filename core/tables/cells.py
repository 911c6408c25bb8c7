"""Finds the table in a user's file, and returns its cells as text."""

import codecs
import contextlib
import csv
import gzip
import io
import itertools
import re
import zlib
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.csv as arrow_csv

from ..errors import UserError
from ..words import counted
from .headers import Header, extent, find_header, is_number

MAX_BYTES = 2_000_000_000
# Real recordings shrink less than thirtyfold; only a small file may claim more.
MAX_EXPANSION = 100
_SMALL_UNPACKED_BYTES = 50_000_000
HEAD_ROWS = 200
HEAD_BYTES = 1_000_000
GZIP, ZIP = b"\x1f\x8b", b"PK\3\4"
_SEPARATORS = "\t;,|"
_MESSAGE_MARKS = ("MSG", "#")


class TextTable(NamedTuple):
    path: Path
    data: bytes
    separator: str
    header: Header
    # Where in the data the values begin.
    start: int
    # The names by which the header was looked for.
    keys: Collection[str] = ()

    @property
    def is_named(self) -> bool:
        """False for a table without a header, whose columns have their positions as names."""
        return any(name != str(at) for at, name in enumerate(self.header.names, 1))

    @property
    def preamble(self) -> str:
        """The text above the values."""
        return self.data[: self.start].decode("utf-8-sig")


def read_bytes(path: Path, head_only: bool = False) -> bytes:
    """A file's content, unpacked if it is gzipped, within the limits of size."""
    if not path.is_file():
        raise UserError(f"{path} is a folder, not a file." if path.is_dir() else f"{path}: no such file.")
    size = path.stat().st_size
    too_large = f"over the limit of {MAX_BYTES // 10**9} GB. Split it, or export fewer columns."
    if size > MAX_BYTES:
        raise UserError(f"{path} is {too_large}")
    with path.open("rb") as file:
        if not file.peek(2).startswith(GZIP):
            return file.read(HEAD_BYTES if head_only else -1)
        limit = min(MAX_BYTES, max(MAX_EXPANSION * size, _SMALL_UNPACKED_BYTES))
        content = io.BytesIO()
        try:
            unpacked = gzip.GzipFile(fileobj=file)
            while content.tell() <= limit:
                block = unpacked.read(HEAD_BYTES)
                content.write(block)
                if head_only or not block:
                    break
        except (OSError, EOFError, zlib.error) as error:
            raise UserError(f"{path} is a damaged gzip file ({error}). Copy it again.") from error
    if content.tell() > MAX_BYTES:
        raise UserError(f"{path} unpacks to {too_large}")
    if content.tell() > limit:
        raise UserError(
            f"{path} unpacks to over the limit of {MAX_EXPANSION} times its size. Unzip it first."
        )
    return content.getvalue()


def find_table(path: Path, data: bytes, keys: Collection[str]) -> TextTable:
    """The separator and header that give the most of the wanted names, below any title."""
    require_text(path, data)
    head = data[:HEAD_BYTES].decode("utf-8-sig", "ignore")  # It may end within a character.
    mark_bytes = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
    lines = list(itertools.islice(io.StringIO(head, newline=""), HEAD_ROWS))
    tables = []
    # Spaces also stand between words, so they separate cells only where nothing else does.
    separators = [one for one in _SEPARATORS if any(one in line for line in lines)] or [" "]
    for separator in separators:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows, lines_used = [], [0]
        with contextlib.suppress(csv.Error):  # Reading the cells reports it, with its row.
            for row in reader:
                rows.append(row)
                lines_used.append(reader.line_num)
        header = find_header(rows, keys)
        above_values = "".join(lines[: lines_used[header.rows_above]])
        start = mark_bytes + len(above_values.encode())
        tables.append(TextTable(path, data, separator, header, start, keys))
    table = max(tables, key=lambda one: (one.header.matches, sum(one.separator in line for line in lines)))
    if not extent(table.header.names):
        raise UserError(f"{path} is empty. It needs a row of column names and rows of values.")
    return table


def require_text(path: Path, data: bytes, rows_above: int = 0) -> None:
    position = data.find(b"\0")
    try:
        if not data.isascii():
            data.decode()
    except UnicodeDecodeError as error:
        position = error.start
    if position < 0:
        return
    # Text in any encoding has hardly any of these control codes.
    if len(re.findall(rb"[\1-\10\16-\32]", data[:2000])) > 5 and not data.startswith(codecs.BOM_UTF16_LE):
        raise UserError(
            f"{path} is a binary file, not a table. Export a table from the program that made it."
        )
    row = rows_above + data.count(b"\n", 0, position) + 1
    raise UserError(f"{path}, row {row}: this is not UTF-8 text. Save the table as 'CSV UTF-8' or as XLSX.")


def without_unfinished_row(table: TextTable) -> TextTable:
    last = table.data.rfind(b"\n", table.start, len(table.data) - 1) + 1
    is_short = table.data.count(table.separator.encode(), last) < extent(table.header.names) - 1
    if last and is_short and not table.data.startswith(b"MSG", last):
        return table._replace(data=table.data[:last])
    return table


Asides = list[tuple[int, Sequence[str]]]


def read_cells(
    table: TextTable, positions: Sequence[int], least_cells: int, asides: Asides | None = None
) -> list[Any]:
    """The columns at these positions. A row that is not empty must have at least so many cells.

    Given `asides`, rows of messages are put there with their numbers, and are empty in the columns.
    """
    quoted = table.data.find(b'"', table.start) >= 0
    # Arrow is many times faster, but takes only even rows with well-placed quotes.
    spaced_quote = f'{table.separator} "'.encode()
    has_misplaced_quotes = quoted and (table.data.count(b'"') % 2 or spaced_quote in table.data)
    has_messages = asides is not None and any(
        table.data.startswith(mark.encode(), table.start) or f"\n{mark}".encode() in table.data
        for mark in _MESSAGE_MARKS
    )
    if not (has_misplaced_quotes or has_messages):
        with contextlib.suppress(pa.ArrowInvalid):
            return _even_columns(table, positions, quoted)
    rows = _uneven_rows(table, least_cells, asides)
    columns = [[] for _ in positions]
    while block := list(itertools.islice(rows, 10_000)):
        for at, chunks in zip(positions, columns, strict=True):
            chunks.append(pa.array([row[at] if at < len(row) else "" for row in block], pa.string()))
    return [pa.chunked_array(chunks, pa.string()) for chunks in columns]


def _even_columns(table: TextTable, positions: Sequence[int], quoted: bool) -> list[Any]:
    names = [str(at) for at in range(len(table.header.names))]
    # Unlike this, `read_csv` looks through all of Python's objects on each call.
    reader = arrow_csv.open_csv(
        pa.py_buffer(table.data)[table.start :],
        arrow_csv.ReadOptions(column_names=names, block_size=1 << 22, use_threads=False),
        arrow_csv.ParseOptions(
            delimiter=table.separator,
            quote_char='"' if quoted else False,  # Not looking for quotes is faster.
            newlines_in_values=quoted,
            ignore_empty_lines=False,
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            include_columns=[names[at] for at in positions],
            check_utf8=False,
        ),
    )
    return reader.read_all().columns[: len(positions)]


def _is_message(row: Sequence[str], least_cells: int) -> bool:
    if row and (row[0].strip() == "MSG" or re.match("#(?!N/A|NV)", row[0])):
        return True
    return len(row) < least_cells and any(re.search(r"[^\W\d]", cell) and not is_number(cell) for cell in row)


def _uneven_rows(table: TextTable, least_cells: int, asides: Asides | None) -> Iterator[Sequence[str]]:
    lines = io.TextIOWrapper(io.BytesIO(table.data[table.start :]), "utf-8", newline="")
    number = table.header.rows_above
    width = len(table.header.names)
    try:
        for row in csv.reader(lines, delimiter=table.separator, skipinitialspace=True, strict=True):
            number += 1
            if asides is not None and _is_message(row, least_cells):
                asides.append((number, row))
                row = []
            is_short = len(row) < least_cells and extent(row) > 0
            is_long = len(row) > width and extent(row) > width
            if is_short or is_long:
                raise UserError(
                    f"{table.path}, row {number}: '{table.separator.join(row)[:80]}' has "
                    f"{counted(len(row), 'cell')}, but the header has {width}. Give each row a cell for "
                    f"every column, and put quotes around a value that holds {table.separator!r}. Delete "
                    "any row of notes."
                )
            yield row
    except csv.Error as error:
        raise UserError(
            f"{table.path}, row {number + 1}: a quotation mark is not closed, or a cell is too long "
            f"({error}). Mend that row."
        ) from error
