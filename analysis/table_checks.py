"""Checks on the tables that users rank and scale, with messages that name the row."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from ..core.errors import UserError, suggest
from ..core.names import require_one_spelling
from ..core.words import quoted

MAX_ITEMS = 2000
_LABELS = ["participant", "trial", "group", "condition", "test"]


def has_columns(table: pd.DataFrame, columns: Iterable[str]) -> bool:
    return set(columns) <= set(table.columns)


def require_columns(table: pd.DataFrame, *layouts: Sequence[str]) -> Sequence[str]:
    """The first of the layouts whose columns the table has, every cell of them filled in."""
    columns = next((layout for layout in layouts if has_columns(table, layout)), None)
    if columns is None:
        wanted = " or the columns ".join(", ".join(layout) for layout in layouts)
        raise UserError(f"The table needs the columns {wanted}. It has {quoted(table.columns)}.")
    if table.empty:
        raise UserError("The table has no rows.")
    for column in columns:
        empty = table[column].isna()
        if not pd.api.types.is_numeric_dtype(table[column]):
            empty |= table[column].isin([""])
        refuse_rows(table, empty.to_numpy(), f"{column} is empty. Fill it in or remove the row.")
    for column in table.columns.intersection(_LABELS):
        require_one_spelling(table[column].dropna().unique(), column)
    return columns


def refuse_rows(table: pd.DataFrame, bad: np.ndarray, problem: str) -> None:
    if bad.any():
        raise UserError(f"Row {table.index[int(bad.argmax())]}: {problem}")


def numbers_in(table: pd.DataFrame, column: str) -> np.ndarray:
    values = np.asarray(pd.to_numeric(table[column], errors="coerce"), dtype=float)
    refuse_rows(table, ~np.isfinite(values), f"{column} must be a number.")
    return values


def counts_in(table: pd.DataFrame, column: str) -> np.ndarray:
    """A column of counts. Halves are allowed, for ties; proportions would falsify every standard error."""
    values = numbers_in(table, column)
    refuse_rows(table, values < 0, f"{column} is a count, so it cannot be negative.")
    refuse_rows(table, values * 2 % 1 != 0, f"{column} must be a count, not a proportion or a mean.")
    return values


def counts_or_ones(table: pd.DataFrame, cell: list[str]) -> np.ndarray:
    """The `count` column, or 1 for each row unless the rows look like cells whose counts are misnamed."""
    if "count" in table:
        return counts_in(table, "count")
    if "participant" not in table and not table.duplicated(cell).any():
        raise UserError(
            f"Each combination of {' and '.join(cell)} is there once, but no column is named count. "
            "Give that name to the column of counts, or have a row for every single answer."
        )
    return np.ones(len(table))


def people_in(table: pd.DataFrame) -> np.ndarray | None:
    if "participant" not in table:
        return None
    require_columns(table, ["participant"])
    return pd.factorize(table["participant"])[0]


def numbered(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """A number for each row and the names that the numbers stand for, in order of appearance."""
    codes, values = pd.factorize(column)
    names = [str(value) for value in values]
    require_one_spelling(names, str(column.name or "item"))
    if len(names) > MAX_ITEMS:
        raise UserError(f"The table names {len(names)} items; the limit is {MAX_ITEMS}.")
    return codes, names


def item_number(name: str, names: Sequence[str], role: str) -> int:
    if name not in names:
        raise UserError(f"The {role} '{name}' is not among the items. {suggest(name, names)}")
    return names.index(name)


def choose(value: str, known: Sequence[str], kind: str) -> None:
    if value not in known:
        raise UserError(f"There is no {kind} '{value}'. {suggest(value, known)}")
