"""Turns a table's cells into numbers, whichever way its author writes decimals and thousands."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute
from numpy.typing import NDArray

from .errors import UserError

pc: Any = pyarrow.compute  # Its functions are made at import, so a type checker sees none.

_MISSING = ["", "na", "n/a", "n.a.", "#n/a", "#nv", "<na>", "nan", "-nan", "null", "none", ".", "-", "–", "—"]
_OTHER = {".": ",", ",": "."}
_GROUPING = " '’\u00a0\u202f\u2009"
_PATTERNS = {
    mark: rf"^[+-]?((\d+|[1-9]\d{{0,2}}([{other}{_GROUPING}]\d{{3}})+)([{mark}]\d*)?|[{mark}]\d+)"
    r"(e[+-]?\d+)?$"
    for mark, other in _OTHER.items()
}

# Names the place and the value of a column's nth cell.
Place = Callable[[str, int], str]


def parse_numbers(columns: Mapping[str, Any], separator: str, place: Place) -> dict[str, NDArray]:
    """Floats for columns of text. Where 1.234 could be either, the other values in the table decide."""
    done: dict[str, NDArray] = {}
    marks, undecided = set(), {}
    for name, cells in columns.items():
        if quick := _plainly_written(cells):
            done[name], mark = quick
        else:
            cells, divisor = _tidy(cells, name, place)
            mark = _decimal_mark(cells, name, place)
            undecided[name] = cells, divisor, mark
        marks.add(mark)
    marks.discard(None)
    for name, (cells, divisor, mark) in undecided.items():
        mark = mark or (min(marks) if len(marks) == 1 else _customary_mark(cells, separator, name, place))
        plain = pc.replace_substring_regex(cells, f"[{_OTHER[mark]}{_GROUPING}]", "")
        done[name] = _floats(pc.replace_substring(plain, mark, ".")) / divisor
    for name, values in done.items():
        if np.isinf(values).any():
            raise UserError(f"{place(name, int(np.isinf(values).argmax()))} is not a finite number. Mend it.")
    return done


def unit_of(name: str) -> str:
    """The unit that ends a name such as time_s, or else nothing."""
    unit = name.rpartition("_")[2]
    return unit if unit in ("s", "ms", "px", "mm", "deg", "hz") else ""


def _floats(cells: Any) -> NDArray:
    return np.require(pc.cast(cells, pa.float64()).to_numpy(), requirements="W")


def _matches(cells: Any, pattern: str) -> NDArray:
    return pc.fill_null(pc.match_substring_regex(cells, pattern), False).to_numpy()


def _without(cells: Any, missing: Any) -> Any:
    return pc.if_else(missing, None, cells) if pc.any(missing).as_py() else cells


def _plainly_written(cells: Any) -> tuple[NDArray, str | None] | None:
    """The values and decimal mark of a column that a program wrote, without matching every cell."""
    cells = _without(cells, pc.equal(pc.binary_length(cells), 0))
    head = cells[:300] if cells[:300].null_count < 200 else cells.drop_null()[:300]
    point, comma = (_matches(head, _PATTERNS[mark]) for mark in ".,")
    mark = "." if (point & ~comma).any() else "," if (comma & ~point).any() else None
    if mark != "." and pc.any(pc.match_substring(cells, ".")).as_py():
        return None
    try:
        return _floats(pc.replace_substring(cells, ",", ".") if mark == "," else cells), mark
    except pa.ArrowInvalid:
        return None


def _tidy(cells: Any, name: str, place: Place) -> tuple[Any, float]:
    """Cells without the spellings of missing, true, false and per cent, and what to divide them by."""
    cells = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
    cells = _without(cells, pc.is_in(cells, pa.array(_MISSING)))
    cells = pc.replace_substring(cells, "−", "-")
    # As accountants write negatives, and with the unit that the column's name already gives.
    cells = pc.replace_substring_regex(cells, r"^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2")
    if unit := unit_of(name):
        cells = pc.replace_substring_regex(cells, rf"(\d) ?{unit}$", r"\1")
    for word, digit in (("true", "1"), ("false", "0")):
        cells = pc.if_else(pc.equal(cells, word), digit, cells)
    percent = pc.ends_with(cells, "%")
    if not pc.any(percent).as_py():
        return cells, 1
    if not pc.all(percent).as_py():
        raise UserError(
            f"{place(name, pc.index(percent, True).as_py())} is a percentage, unlike others in its column. "
            "Write them all one way."
        )
    return pc.replace_substring_regex(cells, f"[{_GROUPING}]?%$", ""), 100


def _decimal_mark(cells: Any, name: str, place: Place) -> str | None:
    """The mark that a column's own values prove, if any."""
    point, comma = (_matches(cells, _PATTERNS[mark]) for mark in ".,")
    wrong = cells.is_valid().to_numpy() & ~point & ~comma
    if wrong.any():
        raise UserError(
            f"{place(name, int(wrong.argmax()))} is not a number. Write digits only, or leave the cell empty."
        )
    point, comma = point & ~comma, comma & ~point
    if point.any() and comma.any():
        rare, usual = (point, "commas") if point.sum() < comma.sum() else (comma, "points")
        raise UserError(
            f"{place(name, int(rare.argmax()))} stands among numbers with decimal {usual}. "
            "Write them all one way."
        )
    return "." if point.any() else "," if comma.any() else None


def _customary_mark(cells: Any, separator: str, name: str, place: Place) -> str:
    """The mark that goes with the separator, unless the column looks like counts in thousands."""
    mark = "," if separator == ";" else "."
    doubtful = _matches(cells, f"[{_OTHER[mark]}]")
    if separator != "," and _matches(cells, r"^[+-]?\d{2,3}$").any():
        doubtful = _matches(cells, "[.,]")
    if doubtful.any():
        raise UserError(
            f"{place(name, int(doubtful.argmax()))} could have decimals or thousands. Save the numbers "
            "without thousands separators, or with four decimals, or as XLSX."
        )
    return mark
