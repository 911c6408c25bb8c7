"""Writes the session file: attributes, text documents, and tables that grow by rows."""

import json
import weakref
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

import h5py
import numpy as np
from numpy.typing import NDArray

from .chunks import CHUNK_ROWS, FILTERS, even_chunk_rows, write_rows
from .errors import UserError
from .files import about, discard, move, sync_file
from .hdf5_output import GuardedOutput
from .hdf5_spans import number_spans
from .seal import add_seal

FORMAT_VERSION = 2
_UNITS = {"s": "s", "ms": "ms", "us": "us", "px": "px", "mm": "mm", "deg": "deg", "hz": "Hz"}
_BUFFER_VALUES = 2_000_000
# The oldest layout of HDF5 whose own structures all have checksums.
_LAYOUT = ("v110", "v110")

Columns = Mapping[str, Any]


class Log(Protocol):
    """Anything that session content can be written to."""

    def append(self, table: str, columns: Columns) -> None:
        """Add rows: equally long lists or arrays of numbers, truth values or text, by column name."""

    def set_attrs(self, attrs: Mapping[str, Any]) -> None:
        """Set root attributes: numbers or text."""

    def add_document(self, name: str, text: str) -> None:
        """Store a whole text, such as the study file."""


def log_row(log: Log, table: str, **values: Any) -> None:
    log.append(table, {name: [value] for name, value in values.items()})


def log_event(log: Log, time_s: float, event: str, trial: str = "", /, **details: Any) -> None:
    text = json.dumps(details, ensure_ascii=False, default=lambda value: value.tolist())
    log_row(log, "events", time_s=time_s, event=event, trial=trial, details=text)


def row_count(table: str, columns: Columns) -> int:
    lengths = set(map(len, columns.values()))
    if len(lengths) > 1:
        raise ValueError(f"The columns of '{table}' differ in length.")
    return max(lengths, default=0)


def as_column(values: Any) -> NDArray:
    """One of the three stored types: float64, bool or text."""
    if len(values) and isinstance(next(iter(values)), str):
        return np.array([text.replace("\0", "") for text in values], dtype=h5py.string_dtype())
    array = np.asarray(values)
    return array if array.dtype == bool else array.astype(float, copy=False)


def _blank(dtype: np.dtype, length: int) -> NDArray:
    return np.full(length, {"f": np.nan, "b": False}.get(dtype.kind, ""), dtype)


def refuse_existing(path: Path) -> None:
    if path.exists():
        raise UserError(f"{path} already exists, and a recording is never overwritten. Choose another name.")


class SessionWriter:
    """A `Log` that becomes an HDF5 file. Memory is bounded, and the name only ever holds a whole file.

    Use it in a `with` block. A column that some rows lack is missing in those rows.
    """

    def __init__(self, path: Path) -> None:
        refuse_existing(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path = path
        self.temporary = path.with_name(path.name + ".partial")
        self._output = GuardedOutput(self.temporary)
        self._file = h5py.File(self._output, "w", track_order=True, libver=_LAYOUT)
        # HDF5 would otherwise close a forgotten file through Python, after Python has ended.
        self._close = weakref.finalize(self, _close, self._file, self._output)
        self._file.attrs["format_version"] = FORMAT_VERSION
        self._waiting: dict[str, list[Columns]] = defaultdict(list)
        self._waiting_values = 0
        self._written: dict[str, int] = defaultdict(int)
        self._groups: dict[str, h5py.Group] = {}
        self._columns: dict[str, dict[str, h5py.Dataset]] = defaultdict(dict)
        self._units: dict[tuple[str, str], str] = {}

    def append(self, table: str, columns: Columns) -> None:
        if rows := row_count(table, columns):
            self._waiting[table].append(columns)
            self._waiting_values += rows * len(columns)
        if self._waiting_values > _BUFFER_VALUES:
            self._flush(last=False)

    def set_attrs(self, attrs: Mapping[str, Any]) -> None:
        self._file.attrs.update(attrs)

    def set_unit(self, table: str, column: str, unit: str) -> None:
        """For a column whose name does not end in its unit. Call it before appending."""
        self._units[table, column] = unit

    def add_document(self, name: str, text: str) -> None:
        documents = self._file.require_group("documents")
        documents.pop(name, None)
        documents[name] = text

    def _flush(self, last: bool) -> None:
        for table, batches in self._waiting.items():
            self._write_table(table, batches, last)
        self._waiting.clear()
        self._waiting_values = 0
        self._require_written()

    def _write_table(self, table: str, batches: list[Columns], last: bool) -> None:
        datasets = self._columns[table]
        lengths = [len(next(iter(batch.values()))) for batch in batches]
        start = self._written[table]
        end = start + sum(lengths)
        self._written[table] = end
        names = dict.fromkeys([*datasets, *(name for batch in batches for name in batch)])
        for name in names:
            parts = [as_column(batch[name]) if name in batch else None for batch in batches]
            if name in datasets:
                dtype = datasets[name].dtype
                datasets[name].resize((end,))
                filled = []
            else:
                dtype = next(part.dtype for part in parts if part is not None)
                datasets[name] = self._new_column(table, name, dtype, end, last)
                filled = [_blank(dtype, start)]  # for the rows that were written before this column came
            for part, length in zip(parts, lengths, strict=True):
                filled.append(_blank(dtype, length) if part is None else part)
            values = np.concatenate(filled).astype(dtype, copy=False)
            first_row = end - len(values)
            if dtype.kind == "O":
                datasets[name][first_row:] = values
            else:
                write_rows(datasets[name], first_row, values)

    def _new_column(self, table: str, name: str, dtype: np.dtype, rows: int, is_whole: bool) -> h5py.Dataset:
        if table not in self._groups:
            self._groups[table] = self._file.create_group(table, track_order=True)
        # HDF5 keeps text outside the chunks, where no filter reaches it.
        storage: dict[str, Any] = {} if dtype.kind == "O" else FILTERS | {"chunks": (even_chunk_rows(rows),)}
        if not is_whole:
            storage |= {"maxshape": (None,), "chunks": (min(max(rows, 256), CHUNK_ROWS),)}
        dataset = self._groups[table].create_dataset(name, (rows,), dtype, **storage)
        unit_in_name = _UNITS.get(name.rpartition("_")[2], "")
        dataset.attrs["unit"] = self._units.get((table, name), unit_in_name)
        return dataset

    def _require_written(self) -> None:
        if error := self._output.error:
            raise about(self.path, error) from error

    def finish(self) -> None:
        """Close and sync the file under its temporary name, so that it can be checked before the move."""
        if self._file:
            self._flush(last=True)
            self._file.flush()
            checked = number_spans(one.id for table in self._columns.values() for one in table.values())
            self._close()
            self._require_written()
            try:
                add_seal(self.temporary, checked)
                sync_file(self.temporary)
            except OSError as error:
                raise about(self.path, error) from error

    def __enter__(self) -> "SessionWriter":
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        try:
            if error_type is None:
                self.finish()
                refuse_existing(self.path)
                move(self.temporary, self.path)
        finally:
            try:
                self._close()
            finally:
                discard(self.temporary)


def _close(file: h5py.File, output: GuardedOutput) -> None:
    file.close()
    output.close()


def screen_attrs(screen: Any) -> dict[str, float]:
    """The root attributes that hold a `Screen`."""
    return {f"screen_{name}": value for name, value in vars(screen).items()}
