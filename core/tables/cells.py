"""Finds the table in a user's file, and returns its cells as text."""

import codecs
import contextlib
import csv
import gzip
import io
import itertools
import re
import statistics
import unicodedata
import zlib
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.csv as arrow_csv

from ..errors import UserError
from ..words import counted

MAX_BYTES = 2_000_000_000
# Real recordings shrink less than thirtyfold; only a small file may claim more.
MAX_EXPANSION = 100
MAX_COLUMNS = 5000
HEAD_ROWS = 200
HEAD_BYTES = 1_000_000
_SEPARATORS = "\t;,|"


class Header(NamedTuple):
    names: Sequence[str] = ()
    # How many of the wanted names it holds.
    matches: int = 0
    # The number of rows above the first row of values.
    rows_above: int = 0


class TextTable(NamedTuple):
    path: Path
    data: bytes
    separator: str
    header: Header
    # Where in the data the values begin.
    start: int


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


def find_header(rows: Sequence[Sequence[str]], keys: Collection[str]) -> Header:
    """The first row with the most of the wanted names, or else the first full row."""
    best = Header()
    for number, row in enumerate(rows, 1):
        matches = len({name_key(cell) for cell in row[:MAX_COLUMNS]} & {*keys})
        if matches > best.matches and _extent(row) > 1:
            best = Header(row, matches, number)
        # A row of nothing but wanted names is no title, whatever stands below it.
        if matches == len(keys) or matches == _extent(row) > 1:
            break
    if best.matches or not rows:
        return best
    usual_width = statistics.median_high([_extent(row) for row in rows if _extent(row)] or [0])
    at, full = next((at, row) for at, row in enumerate(rows) if _extent(row) >= usual_width)
    if usual_width and re.fullmatch(r"[-+\d.,e ]*", "".join(full)):
        # These are values already, so the columns have only their positions as names.
        return Header([str(position + 1) for position in range(len(full))], 0, at)
    return Header(full, 0, at + 1)


def find_table(path: Path, data: bytes, keys: Collection[str]) -> TextTable:
    """The separator and header that give the most of the wanted names, below any title."""
    try:
        head = data.decode("utf-8-sig")[:HEAD_BYTES]
    except UnicodeDecodeError as error:
        raise _not_text(path, data, error.start) from error
    if b"\0" in data:
        raise _not_text(path, data, data.index(b"\0"))
    mark_bytes = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
    lines = list(itertools.islice(io.StringIO(head, newline=""), HEAD_ROWS))
    tables = []
    # Spaces also stand between words, so they separate cells only where nothing else does.
    for separator in [one for one in _SEPARATORS if any(one in line for line in lines)] or " ":
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        rows, lines_used = [], [0]
        with contextlib.suppress(csv.Error):  # Reading the cells reports it, with its row.
            for row in reader:
                rows.append(row)
                lines_used.append(reader.line_num)
        header = find_header(rows, keys)
        start = mark_bytes + len("".join(lines[: lines_used[header.rows_above]]).encode())
        tables.append(TextTable(path, data, separator, header, start))
    table = max(tables, key=lambda one: (one.header.matches, sum(one.separator in line for line in lines)))
    if not _extent(table.header.names):
        raise UserError(f"{path} is empty. It needs a row of column names and rows of values.")
    return table


def _not_text(path: Path, data: bytes, position: int) -> UserError:
    row = data.count(b"\n", 0, position) + 1
    return UserError(f"{path}, row {row}: this is not UTF-8 text. Save the table as 'CSV UTF-8' or as XLSX.")


def without_unfinished_row(table: TextTable) -> TextTable:
    last = table.data.rfind(b"\n", table.start, len(table.data) - 1) + 1
    if last and table.data.count(table.separator.encode(), last) < _extent(table.header.names) - 1:
        return table._replace(data=table.data[:last])
    return table


def read_cells(table: TextTable, positions: Sequence[int], least_cells: int) -> list[Any]:
    """The columns at these positions. A row that is not empty must have at least so many cells."""
    quoted = table.data.find(b'"', table.start) >= 0
    # Arrow is many times faster, but takes only even rows with well-placed quotes.
    if not (quoted and (table.data.count(b'"') % 2 or f'{table.separator} "'.encode() in table.data)):
        names = [str(at) for at in range(len(table.header.names))]
        with contextlib.suppress(pa.ArrowInvalid):
            return arrow_csv.read_csv(
                pa.py_buffer(table.data)[table.start :],
                arrow_csv.ReadOptions(column_names=names, block_size=1 << 22, use_threads=False),
                arrow_csv.ParseOptions(
                    delimiter=table.separator, newlines_in_values=quoted, ignore_empty_lines=False
                ),
                arrow_csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    include_columns=[names[at] for at in positions],
                    check_utf8=False,
                ),
            ).columns[: len(positions)]
    rows, columns = _uneven_rows(table, least_cells), [[] for _ in positions]
    while block := list(itertools.islice(rows, 10_000)):
        for at, chunks in zip(positions, columns, strict=True):
            chunks.append(pa.array([row[at] if at < len(row) else "" for row in block], pa.string()))
    return [pa.chunked_array(chunks, pa.string()) for chunks in columns]


def _uneven_rows(table: TextTable, least_cells: int) -> Iterator[Sequence[str]]:
    lines = io.TextIOWrapper(io.BytesIO(table.data[table.start :]), "utf-8", newline="")
    number, width = table.header.rows_above, len(table.header.names)
    try:
        for row in csv.reader(lines, delimiter=table.separator, skipinitialspace=True, strict=True):
            number += 1
            if (len(row) < least_cells and _extent(row)) or (len(row) > width and _extent(row) > width):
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
