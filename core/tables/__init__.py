"""Reading users' tables and writing tidy ones."""

import contextlib
import re
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ..errors import UserError
from ..files import replacing
from .cells import (
    HEAD_BYTES,
    ZIP,
    TextTable,
    find_table,
    read_bytes,
    read_cells,
    without_unfinished_row,
)
from .headers import MAX_COLUMNS, name_key
from .numbers import CellNamer, parse_numbers, pc
from .sheets import sheet_as_csv

# Text that a spreadsheet would run as a formula, or that already looks guarded against that.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_ROWS_WRITTEN_AT_ONCE = 100_000
_TOTALS = {"total", "totals", "grandtotal", "sum", "summe", "gesamt", "totaal", "totale", "somme", "suma"}


def read_table(
    path: str | Path,
    numbers: Sequence[str] = (),
    text: Sequence[str] = (),
    optional: Sequence[str] = (),
    *,
    others: bool = True,
    row_numbers: bool = False,
    cut_short: bool = False,
) -> pd.DataFrame:
    """Read a CSV, TSV, gzipped or XLSX table as people and spreadsheets save it.

    Parameters
    ----------
    numbers, text
        Columns to read as floats (missing is NaN) and as text (missing is ""). Headers match them
        whatever their case, spaces and punctuation.
    optional
        Those of them that may be absent.
    others
        Also return the remaining columns, named in lower case with underscores: as floats where
        all their values are numbers, and otherwise as text.
    row_numbers
        Index the result by the file's own row numbers, for messages.
    cut_short
        Leave out an unfinished last row, as a recording that was stopped abruptly has.
    """
    path = Path(path)
    wanted = {name_key(name): name for name in (*optional, *numbers, *text)}
    source = _open(path, wanted, head_only=False)
    header = source.header.names
    names = _column_names(path, header, wanted)
    named = (*numbers, *text)
    missing = [name for name in named if name not in (*names.values(), *optional)]
    if missing:
        raise no_column(path, header, missing)
    names = {at: name for at, name in names.items() if others or name_key(name) in wanted}
    least_cells = 1 + max((at for at, name in names.items() if name in named), default=0)
    if cut_short:
        source = without_unfinished_row(source)
    cells = read_cells(source, list(names), least_cells)
    kept = is_data(cells, [header[at] for at in names] if source.is_named else None)
    if not kept.all():
        cells = [column.filter(kept) for column in cells]
    columns = dict(zip(names.values(), cells, strict=True))
    rows = np.flatnonzero(kept) + source.header.rows_above + 1

    def place(name: str, index: int) -> str:
        return f"{path}, row {rows[index]}, column {name}: '{columns[name][index].as_py()[:60]}'"

    number_columns = {name: column for name, column in columns.items() if name in numbers}
    values = parse_numbers(number_columns, source.separator, place)
    for name, column in columns.items():
        if name in numbers:
            continue
        if name in text:
            values[name] = column_texts(column)
        else:
            values[name] = _numbers_or_texts(name, column, source.separator, place)
    table = pd.DataFrame(
        {name: values[name] for name in columns}, index=rows if row_numbers else None, copy=False
    )
    if len(table) > 2 and _ends_in_totals(table):
        raise UserError(
            f"{path}, row {rows[-1]} seems to hold the totals of the rows above. Delete it or, "
            "if it holds data, move it higher up."
        )
    return table


def read_header(path: str | Path, expected: Sequence[str] = ()) -> list[str]:
    """A table's column names as written, without reading it all. `expected` helps to find their row."""
    return [cell.strip() for cell in read_head(path, expected).header.names]


def read_head(path: str | Path, expected: Sequence[str] = ()) -> TextTable:
    """The start of a table, with its header and whatever stands above that."""
    return _open(Path(path), {name_key(name) for name in expected}, head_only=True)


def no_column(path: Path, header: Sequence[str], missing: Sequence[str]) -> UserError:
    found = ", ".join(cell.strip()[:40] for cell in header[:40] if cell.strip())
    return UserError(
        f"{path} has no column named {' or '.join(missing)}. Its columns are: {found}. "
        "Name the columns in a row above the values."
    )


def _open(path: Path, keys: Collection[str], head_only: bool) -> TextTable:
    data = read_bytes(path, head_only)
    if data.startswith(ZIP):
        data = sheet_as_csv(path, read_bytes(path), keys, head_only)
    elif head_only and len(data) == HEAD_BYTES:  # It must not end within a character.
        data = data[: data.rfind(b"\n") + 1] or data
    return find_table(path, data, keys)


def _column_names(path: Path, header: Sequence[str], wanted: dict[str, str]) -> dict[int, str]:
    """The name to return for each position in the header that has one."""
    if len(header) > MAX_COLUMNS:
        raise UserError(f"{path} is over the limit of {MAX_COLUMNS} columns. Remove those not needed.")
    positions: dict[str, int] = {}
    for at, cell in enumerate(header):
        key = name_key(cell)
        plain = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", cell).lower()).strip("_")
        name = wanted.get(key, plain or key)
        if name in positions and (key in wanted or not wanted):
            raise UserError(f"{path} has two columns named {name}. Rename or remove one.")
        if name:
            positions[f"{name}_{at + 1}" if name in positions else name] = at
    return {at: name for name, at in positions.items()}


def is_data(columns: list[Any], header: list[str] | None) -> NDArray:
    """False for empty rows, and for the repeats of the header that joining files leaves."""
    empty = np.ones(len(columns[0]) if columns else 0, bool)
    can_repeat = header is not None and len(columns) > 1
    repeat = np.full(len(empty), can_repeat)
    for at, column in enumerate(columns):
        if empty.any():
            empty &= pc.equal(pc.utf8_trim_whitespace(column), "").to_numpy()
        if header and repeat.any():
            repeat &= pc.equal(column, header[at]).to_numpy()
    return ~(empty | repeat)


def _ends_in_totals(table: pd.DataFrame) -> bool:
    """A brand may be called Total, so the last row must have no other text, and most numbers must add up."""
    labels = {name_key(cell) for cell in table.iloc[-1] if isinstance(cell, str) and cell}
    if not labels or not labels <= _TOTALS:
        return False
    numbers = table.select_dtypes(float).to_numpy()
    numbers = numbers[:, np.nan_to_num(numbers[-1]) != 0]
    adds_up = np.isclose(np.nansum(numbers[:-1], axis=0), numbers[-1], rtol=1e-3)
    return adds_up.sum() > len(adds_up) / 2


def column_texts(column: Any) -> NDArray:
    encoded = pc.dictionary_encode(column).combine_chunks()
    words = [
        unicodedata.normalize("NFC", word.strip().replace("\xa0", " "))
        for word in encoded.dictionary.to_pylist()
    ]
    words = [word[1:] if word[:1] == "'" and _FORMULA.match(word) else word for word in words]
    return np.array(words, object)[encoded.indices.to_numpy()]


def _numbers_or_texts(name: str, column: Any, separator: str, place: CellNamer) -> NDArray:
    """Numbers if the column holds nothing else, and none with a leading zero as IDs have."""
    with contextlib.suppress(UserError):
        values = parse_numbers({name: column}, separator, place)[name]
        if not pc.any(pc.match_substring_regex(column, r"^\s*0\d")).as_py():
            return values
    return column_texts(column)


def write_table(table: pd.DataFrame, path: str | Path) -> None:
    """Write a CSV file that Excel, R and pandas read alike.

    Numbers keep every digit and missing values are empty. Text that a spreadsheet would run as a
    formula gets a leading apostrophe, which `read_table` takes off again.
    """
    header = ",".join(_cell(str(name)) for name in table.columns)
    columns = [table.iloc[:, at] for at in range(table.shape[1])]
    # Excel needs the byte-order mark to show accents; plain text is safer without it.
    plain = header.isascii() and all(map(_is_ascii, columns))
    with replacing(Path(path)) as temporary, temporary.open("wb") as file:
        file.write(f"{header}\n".encode("utf-8" if plain else "utf-8-sig"))
        for start in range(0, len(table) if columns else 0, _ROWS_WRITTEN_AT_ONCE):
            parts = [_written(column.iloc[start : start + _ROWS_WRITTEN_AT_ONCE]) for column in columns]
            rows = pc.binary_join_element_wise(*parts, ",").to_pylist()
            lines = "\n".join(row or '""' for row in rows)  # Readers would pass over an empty line.
            file.write(f"{lines}\n".encode())


def _is_ascii(column: pd.Series) -> bool:
    return column.dtype.kind in "fiub" or pc.all(pc.string_is_ascii(_written(column)), min_count=0).as_py()


def _written(column: pd.Series) -> Any:
    if column.dtype.kind in "fiu":
        return pc.fill_null(pc.cast(pa.array(column, from_pandas=True), pa.string()), "")
    if pd.api.types.infer_dtype(column) not in ("string", "boolean"):
        return pa.array([_cell(value) for value in column], pa.string())
    codes, values = pd.factorize(column)  # A missing value has the code -1.
    return pa.array(["", *map(_cell, values)], pa.string()).take(codes + 1)


def _cell(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "TRUE" if value else "FALSE"
    if pd.isna(value) is True:
        return ""
    if isinstance(value, int | float | np.number):
        return str(value)
    text = str(value)
    if _FORMULA.match(text):
        text = "'" + text
    if re.search(r'[",;\t\r\n]', text):
        return '"' + text.replace('"', '""') + '"'
    return text
