"""Finds the row that names a table's columns, among titles, comments and values."""

import re
import statistics
import unicodedata
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

MAX_COLUMNS = 5000
_NUMBER = re.compile(r"[-+−]?(\d[\d.,]*|[.,]\d+)(e[-+]?\d+)?|nan", re.IGNORECASE)
# A number with decimals or a sign, or a time, which nobody would give a column as its name.
_MEASURED = re.compile(r"-\d.*|\d+[.,]\d+|[\d/.T -]*\d:\d\d.*|\d{8}_\d+")

Row = Sequence[str]


class Header(NamedTuple):
    names: Sequence[str] = ()
    # How many of the wanted names it holds.
    matches: int = 0
    # The number of rows above the first row of values.
    rows_above: int = 0


@lru_cache(4096)
def name_key(name: str) -> str:
    """What is left of a column's name without case, spaces and punctuation."""
    name = unicodedata.normalize("NFKC", name).casefold().strip()
    return re.sub(r"[\W_]+", "", name) or name


def extent(row: Row) -> int:
    """The number of cells up to the last that holds anything."""
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell.strip()), 0)


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def find_header(rows: Sequence[Row], keys: Collection[str]) -> Header:
    """The first row with the most of the wanted names, or else the first full row."""
    best = Header()
    for at, row in enumerate(rows):
        matched = {name_key(cell) for cell in row[:MAX_COLUMNS]} & {*keys}
        # Comments may describe each column by its name, above the header itself.
        follows_comment = 0 < len(matched) == best.matches and _is_comment(best.names)
        is_better = len(matched) > best.matches or follows_comment
        if is_better and extent(row) > 1 and not _only_mentions(rows, at, matched):
            best = Header(row, len(matched), at + 1)
            # A row of nothing but wanted names is no title, whatever stands below it.
            if len(matched) in (len(keys), extent(row)) and not _is_comment(row):
                break
    return best if best.matches or not rows else _first_full_row(rows)


def _is_comment(row: Row) -> bool:
    return bool(row) and row[0].startswith("#")


def _only_mentions(rows: Sequence[Row], at: int, matched: set[str]) -> bool:
    """Whether the wanted names in a row are values, as the items A and B are beneath a row of names."""
    row = rows[at]
    if not any(extent(above) >= extent(row) and not _is_comment(above) for above in rows[:at]):
        return False
    places = [place for place, cell in enumerate(row) if name_key(cell) in matched]
    below = [other for other in rows[at + 1 :] if other != row and len(other) == len(row)]
    recurs = any(other[place] == row[place] for other in below for place in places)
    return recurs or any(map(is_number, row))


def _first_full_row(rows: Sequence[Row]) -> Header:
    widths = [extent(row) for row in rows if extent(row) and not _is_comment(row)]
    usual_width = statistics.median_high(widths or [0])
    at = next(at for at, row in enumerate(rows) if extent(row) >= usual_width and not _is_note(row, widths))
    if not (usual_width and _holds_values(rows[at])):
        return Header(rows[at], 0, at + 1)
    # The first samples may be lost ones, whose cells are empty.
    while at and len(rows[at - 1]) == len(rows[at]) and _holds_values(rows[at - 1]):
        at -= 1
    # These are values already, so the columns have only their positions as names.
    return Header([str(position + 1) for position in range(len(rows[at]))], 0, at)


def _is_note(row: Row, widths: list[int]) -> bool:
    """A comment may be the header, as NumPy writes it, but only with a name for each column."""
    return _is_comment(row) and bool(widths) and (max(widths) == 1 or extent(row) not in widths)


def _holds_values(row: Row) -> bool:
    return is_number(row[0]) or any(_MEASURED.fullmatch(cell.strip()) for cell in row)
