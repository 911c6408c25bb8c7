"""Reads a table that the user has described in a column mapping, or that has one of the simple layouts."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ...configs.columns import ColumnMapping
from ...core.errors import UserError
from ...core.tables.headers import is_number
from ...core.tables.parts import Cells
from .export import PER_SECOND, Export
from .file import ExportFile
from .layouts import TableLayout, recognise
from .stamps import holds_dates, seconds
from .table import chosen_rows, export_of, mapping_for, recordings, stated_resolution

_STATED_RATE = re.compile(
    r"sampl(?:e|ing)[ _]?(?:rate|frequency)\W{0,3}(?:hz)?\W{0,6}(\d+(?:\.\d+|,\d\d?\b)?)(?![.,]?\d) ?(k?)",
    re.IGNORECASE,
)


def is_mapped(file: ExportFile) -> bool:
    return file.mapping is not None or recognise(file.header) is not None


def read_mapped(file: ExportFile) -> Iterator[Export]:
    layout = recognise(file.header) or TableLayout("table", ColumnMapping())
    mapping = mapping_for(file, layout.mapping)
    if not (mapping.gaze_columns or mapping.heart_columns):
        raise UserError(
            f"{file.path}: the column mapping names no signal. Give x and y, ppg or ecg. The columns are: "
            f"{', '.join(file.header[:40])[:600]}.",
            arguments=["columns"],
        )
    # Without stamps every row counts, so all columns are read to tell a lost sample from an empty line.
    others = [] if mapping.time else file.header
    for cells in recordings(file, mapping, others, with_messages=True):
        time_s = seconds(cells, mapping) if mapping.time else _counted_seconds(file, mapping, cells)
        export = export_of(file, layout.program, mapping, cells, time_s)
        export.resolution = stated_resolution(file.head)
        export.zero_unix_s = layout.zero_unix_s
        export.messages = _messages(cells, mapping, time_s)
        yield export


def _counted_seconds(file: ExportFile, mapping: ColumnMapping, cells: Cells) -> NDArray:
    rate_hz = mapping.rate_hz
    if rate_hz is None and (stated := _STATED_RATE.search(file.table.preamble)):
        rate_hz = float(stated[1].replace(",", ".")) * (1000 if stated[2] else 1)
    if not rate_hz:
        raise UserError(
            f"{file.path}: in a column mapping, name the column of time stamps as `time`, or give the "
            "samples a second as `rate_hz`.",
            arguments=["columns"],
        )
    is_two_numbers = not file.table.is_named and (cells.separator, len(file.header)) == (",", 2)
    if is_two_numbers and not mapping.gaze_columns and not _has_decimal_point(cells):
        raise UserError(
            f"{file.path}: its rows may each be two numbers, or one with a decimal comma. Name the two "
            "columns in a first row, or write decimal points."
        )
    # An empty line may be a lost sample or nothing at all, and every later time depends on which.
    lines = cells.rows - np.searchsorted([number for number, _ in cells.asides], cells.rows)
    steps = np.diff(lines)
    if len(steps) and steps.max() > steps.min():
        raise UserError(
            f"{file.path}, row {cells.rows[steps.argmax()] + 1} is empty, in a table without time stamps. "
            "Write NaN if a sample was lost, or else delete the row."
        )
    return (np.cumsum(chosen_rows(cells, mapping)) - 1) / rate_hz


def _has_decimal_point(cells: Cells) -> bool:
    return any("." in cells.first(name) for name in cells.columns)


def _messages(cells: Cells, mapping: ColumnMapping, time_s: NDArray) -> list[tuple[float, str]]:
    """A message has its own stamp if one of its cells fits the rows around it, and else the next row's."""
    timed = ~np.isnan(time_s)
    rows, time_s = cells.rows[timed], time_s[timed]
    if not (cells.asides and len(rows)):
        return []
    is_counted = mapping.time and mapping.time_unit and not holds_dates(cells, str(mapping.time))
    per_second = PER_SECOND[str(mapping.time_unit)] if is_counted else np.nan
    messages = []
    for number, row in cells.asides:
        after = min(int(np.searchsorted(rows, number)), len(rows) - 1)
        words = [cell.strip() for cell in row if cell.strip() not in ("", "MSG")]
        stamps_s = {at: _number(word) / per_second for at, word in enumerate(words)}
        earliest_s = time_s[max(after - 1, 0)] - 1 if after else -np.inf
        latest_s = time_s[after] + 1 if rows[after] > number else np.inf
        own = next((at for at, stamp_s in stamps_s.items() if earliest_s <= stamp_s <= latest_s), None)
        text: Sequence[str] = [word for at, word in enumerate(words) if at != own]
        messages.append((float(time_s[after] if own is None else stamps_s[own]), " ".join(text)))
    return messages


def _number(word: str) -> float:
    word = word.replace(",", ".").replace("−", "-")
    return float(word) if is_number(word) and word.count(".") < 2 else np.nan
