"""Turns a table's cells into numbers, with a decimal point or a decimal comma."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute
from numpy.typing import NDArray

from ..errors import UserError

pc: Any = pyarrow.compute  # Its functions are made at import, so a type checker sees none.

_MISSING = ["", "na", "n/a", "n.a.", "#n/a", "#nv", "<na>", "nan", "-nan", "null", "none", ".", "-", "–", "—"]
_NUMBER = r"^[+-]?(\d+[{mark}]?\d*|[{mark}]\d+)(e[+-]?\d+)?$"
_SPACES = r"'’\pZ"
_GROUPED = r"^[+-]?(\d+|[1-9]\d{{0,2}}([{group}]\d{{3}})+)([{mark}]\d+)?$"
_LIKE_THOUSANDS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
# This many cells nearly always show how a column is written, which saves searching the rest.
_FIRST_CELLS = 300

# Names the place and the value of a column's nth cell.
CellNamer = Callable[[str, int], str]


def parse_numbers(
    columns: Mapping[str, Any], separator: str, place: CellNamer, limits: Mapping[str, float] | None = None
) -> dict[str, NDArray]:
    """Floats for columns of text. A 1.200 that could have decimals or thousands is refused.

    `limits` are sizes that columns cannot reach. They settle that a pupil of 2,514 has decimals.
    """
    limits = limits or {}
    values = {}
    # The marks that some column shows to be decimal ones.
    certain_marks = set()
    # For each column that leaves it open: its mark, and which of its cells have it.
    uncertain = {}
    for name, written in columns.items():
        values[name], cells, mark = _parse_column(name, written, place)
        if _shows_decimals(cells[:_FIRST_CELLS], mark):
            certain_marks.add(mark)
            continue
        marked = pc.match_substring(cells, mark)
        if not pc.any(marked).as_py():
            continue
        largest = np.abs(values[name][marked.fill_null(False).to_numpy()]).max()
        if 1000 * largest > limits.get(name, np.inf) or _shows_decimals(cells, mark):
            certain_marks.add(mark)
        else:
            uncertain[name] = mark, marked
    for name, (mark, marked) in uncertain.items():
        if not certain_marks:
            has_decimals = _is_usual_decimal(mark, marked, separator, limits.get(name, np.inf))
        elif mark in certain_marks:
            has_decimals = len(certain_marks) == 1
        else:  # The table's decimals have the other mark, so this one sets thousands apart.
            values[name] = np.where(marked.fill_null(False), np.round(1000 * values[name]), values[name])
            continue
        if not has_decimals:
            raise UserError(
                f"{place(name, _first(marked))} could have decimals or thousands. Save the numbers "
                "without thousands separators, or with four decimals, or as XLSX."
            )
    return values


def _is_usual_decimal(mark: str, marked: Any, separator: str, limit: float) -> bool:
    """Whether 1.200 can be taken to have decimals, in a table where no number shows what the mark is."""
    usual_mark = "," if separator == ";" else "."
    if mark != usual_mark:
        return False
    if separator == ",":
        return True
    # Beside a 950, a 1.200 may well be a count. So may any in a column that is known to reach the
    # thousands, as pixels do.
    return pc.all(marked).as_py() and not np.isfinite(limit)


def _parse_column(name: str, cells: Any, place: CellNamer) -> tuple[NDArray, Any, str]:
    """The values, the cells that they came from, and the decimal mark."""
    cells = _without(cells, pc.equal(pc.binary_length(cells), 0))
    mark = _commoner_mark(cells[:_FIRST_CELLS])
    values = _floats(cells, mark)
    if values is None:
        cells, divisor = _tidy(name, cells, place)
        cells = _ungrouped(cells)
        mark = _commoner_mark(cells)
        values = _floats(cells, mark)
        if values is None:
            raise _not_a_number(name, cells, mark, place)
        values /= divisor
    if np.isinf(values).any():
        raise UserError(f"{place(name, int(np.isinf(values).argmax()))} is not a finite number. Mend it.")
    return values, cells, mark


def _first(flags: Any) -> int:
    return pc.index(flags, True).as_py()


def _without(cells: Any, missing: Any) -> Any:
    return pc.if_else(missing, None, cells) if pc.any(missing).as_py() else cells


def _commoner_mark(cells: Any) -> str:
    def count(mark: str) -> int:
        return pc.sum(pc.match_substring(cells, mark), min_count=0).as_py()

    return "," if count(",") > count(".") else "."


def _shows_decimals(cells: Any, mark: str) -> bool:
    marked = cells.filter(pc.match_substring(cells, mark))
    return not pc.all(pc.match_substring_regex(marked, _LIKE_THOUSANDS), min_count=0).as_py()


def _floats(cells: Any, mark: str) -> NDArray | None:
    """None unless every cell is a number with that decimal mark."""
    if mark == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = _with_points(cells)
    try:
        return np.require(pc.cast(cells, pa.float64()).to_numpy(), requirements="W")
    except pa.ArrowInvalid:
        return None


def _with_points(cells: Any) -> Any:
    """Commas become points in all the cells' bytes at once, which is much faster than cell by cell."""
    cells = cells.combine_chunks()
    *places, text = cells.buffers()
    text = pa.py_buffer(text.to_pybytes().replace(b",", b"."))
    return pa.chunked_array(
        [pa.Array.from_buffers(cells.type, len(cells), [*places, text], offset=cells.offset)]
    )


def _tidy(name: str, cells: Any, place: CellNamer) -> tuple[Any, float]:
    """Cells without the spellings of missing, minus, true, false and per cent, and what to divide them by."""
    cells = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
    cells = _without(cells, pc.is_in(cells, pa.array(_MISSING)))
    cells = pc.replace_substring(cells, "−", "-")
    for word, digit in (("true", "1"), ("false", "0")):
        cells = pc.if_else(pc.equal(cells, word), digit, cells)
    percent = pc.ends_with(cells, "%")
    if not pc.any(percent).as_py():
        return cells, 1
    if not pc.all(percent).as_py():
        raise UserError(
            f"{place(name, _first(percent))} is a percentage, unlike others in its column. "
            "Write them all one way."
        )
    return pc.utf8_rtrim_whitespace(pc.utf8_slice_codeunits(cells, 0, -1)), 100


def _ungrouped(cells: Any) -> Any:
    """Without thousands separators, as a spreadsheet writes them, if the column can be read only one way."""
    readings = []
    for decimal_mark, thousands_mark in ((".", ","), (",", ".")):
        group_marks = thousands_mark + _SPACES
        fits = pc.match_substring_regex(cells, _GROUPED.format(mark=decimal_mark, group=group_marks))
        if pc.all(fits).as_py():
            readings.append(pc.replace_substring_regex(cells, f"[{group_marks}]", ""))
    return readings[0] if readings and readings[0].equals(readings[-1]) else cells


def _not_a_number(name: str, cells: Any, mark: str, place: CellNamer) -> UserError:
    at = _first(pc.invert(pc.match_substring_regex(cells, _NUMBER.format(mark=mark))))
    if pc.match_substring_regex(cells[at], r"^[+-]?\d[\d.,'’\pZ]*\d$").as_py():
        return UserError(
            f"{place(name, at)} has another decimal mark or thousands separator than its column. "
            "Write all its numbers one way, or save the table as XLSX."
        )
    return UserError(
        f"{place(name, at)} is not a number. Write digits only, or leave the cell empty. "
        "Delete any row of units, notes or totals."
    )
