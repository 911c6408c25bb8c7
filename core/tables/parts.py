"""Reads some columns of a long table, one recording at a time, without holding the file in memory."""

import io
import itertools
import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..errors import UserError
from . import column_texts, is_data
from .cells import GZIP, ZIP, TextTable, read_bytes, read_cells, require_text, without_unfinished_row
from .numbers import parse_numbers, pc
from .sheets import sheet_as_csv

BLOCK_BYTES = 4_000_000
# Arrow parses these on other cores, while the recording before them is being written.
_BLOCKS_AHEAD = 8
_THREADS = 2
_MAX_LINES_IN_CELL = 100


@dataclass
class Cells:
    """Rows of a table as text, by the names of their columns."""

    path: Path
    separator: str
    columns: dict[str, Any]
    # The file's own row numbers.
    rows: NDArray
    # Rows of messages that stood between them, with their numbers.
    asides: list[tuple[int, Sequence[str]]] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.rows)

    def _named(self, names: Sequence[str] | None) -> dict[str, Any]:
        if names is None:
            return dict(self.columns)
        return {name: self.columns[name] for name in names}

    def where(self, keep: NDArray | slice, names: Sequence[str] | None = None) -> "Cells":
        """The rows of a slice or a mask, in these columns or in all."""
        columns = self._named(names)
        if isinstance(keep, slice):
            columns = {name: column[keep] for name, column in columns.items()}
        elif not keep.all():
            mask = pa.array(keep)
            columns = {name: column.filter(mask) for name, column in columns.items()}
        return replace(self, columns=columns, rows=self.rows[keep])

    def taken(self, places: NDArray, names: Sequence[str] | None = None) -> "Cells":
        """The rows at these places, in these columns or in all."""
        columns = {name: column.take(places) for name, column in self._named(names).items()}
        return replace(self, columns=columns, rows=self.rows[places])

    def place(self, name: str, index: int) -> str:
        value = self.columns[name][index].as_py()[:60]
        return f"{self.path}, row {self.rows[index]}, column {name}: '{value}'"

    def numbers(self, limits: Mapping[str, float]) -> dict[str, NDArray]:
        """Columns as floats. Each is named with a size that its values cannot reach, or infinity."""
        columns = {name: self.columns[name] for name in limits}
        return parse_numbers(columns, self.separator, self.place, limits)

    def texts(self, name: str) -> NDArray:
        return column_texts(self.columns[name])

    def labels(self, name: str) -> tuple[NDArray, list[str]]:
        """A number for each row, and the texts that the numbers stand for."""
        encoded = pc.dictionary_encode(self.columns[name]).combine_chunks()
        texts = column_texts(pa.chunked_array([encoded.dictionary]))
        return encoded.indices.to_numpy(), list(texts)

    def matching(self, name: str, pattern: str) -> NDArray:
        """The rows whose text holds the pattern, whatever its case."""
        codes, texts = self.labels(name)
        return np.array([bool(re.search(pattern, text, re.IGNORECASE)) for text in texts], bool)[codes]

    def filled(self, name: str) -> NDArray:
        return pc.binary_length(self.columns[name]).to_numpy() > 0

    def first(self, name: str | None) -> str:
        """A column's first text, or "" if there is no such column or it is empty."""
        if name is None:
            return ""
        column = self.columns[name]
        if not (len(column) and column[0].as_py()):
            column = column.filter(pa.array(self.filled(name)))
        return column_texts(column[:1])[0] if len(column) else ""


def read_parts(
    head: TextTable, positions: Mapping[str, int], by: Sequence[str] = (), least_cells: int = 0
) -> Iterator[Cells]:
    """The cells at these positions, for each run of rows that agree in the columns `by`.

    A row with fewer than `least_cells` is a message if it holds a word, and is refused otherwise.
    """
    pending: list[Cells] = []
    current: tuple[str, ...] = ()
    finished = set()
    for block in _read_blocks(head, positions, least_cells):
        for key, run in _runs(block, by):
            # A row that does not say whose it is goes with those before it.
            if any(current) and any(new and new != old for new, old in zip(key, current, strict=True)):
                if key in finished:
                    raise UserError(
                        f"{head.path}, row {run.rows[0]}: the rows of {', '.join(key)} start again after "
                        "another recording's. Export the recordings again, without sorting their rows."
                    )
                finished.add(current)
                yield _joined(pending)
                pending = []
                current = key
            elif not any(current):
                current = key
            pending.append(run)
    if pending:
        yield _joined(pending)


def _runs(block: Cells, by: Sequence[str]) -> Iterator[tuple[tuple[str, ...], Cells]]:
    if not (by and len(block)):
        yield ("",) * len(by), block
        return
    changes = np.zeros(len(block) - 1, bool)
    for name in by:
        changes |= pc.not_equal(block.columns[name][1:], block.columns[name][:-1]).to_numpy()
    for start, end in itertools.pairwise([0, *(np.flatnonzero(changes) + 1), len(block)]):
        run = block.where(slice(start, end))
        yield tuple(column_texts(run.columns[name][:1])[0] for name in by), run


def _joined(runs: list[Cells]) -> Cells:
    columns = {
        name: pa.chunked_array([chunk for run in runs for chunk in run.columns[name].chunks], pa.string())
        for name in runs[0].columns
    }
    rows = np.concatenate([run.rows for run in runs])
    return replace(runs[0], columns=columns, rows=rows, asides=[one for run in runs for one in run.asides])


def _read_blocks(head: TextTable, positions: Mapping[str, int], least_cells: int) -> Iterator[Cells]:
    def parse(data: bytes, rows_above: int) -> tuple[Cells, int]:
        require_text(head.path, data, rows_above)
        table = head._replace(data=data, start=0, header=head.header._replace(rows_above=rows_above))
        asides = [] if least_cells else None
        columns = read_cells(table, list(positions.values()), least_cells, asides)
        cells = Cells(
            head.path,
            head.separator,
            dict(zip(positions, columns, strict=True)),
            np.arange(len(columns[0])) + rows_above + 1,
            asides or [],
        )
        names = [head.header.names[at] for at in positions.values()] if head.is_named else None
        return cells.where(is_data(columns, names)), len(cells)

    rows_above = head.header.rows_above
    with _opened(head) as file, ThreadPoolExecutor(_THREADS) as pool:
        blocks = _blocks(head, file)
        ahead = deque()
        while True:
            for data in itertools.islice(blocks, _BLOCKS_AHEAD - len(ahead)):
                ahead.append((data, pool.submit(parse, data, 0)))
            if not ahead:
                return
            data, parsed = ahead.popleft()
            if isinstance(parsed.exception(), UserError):
                parse(data, rows_above)  # Again, now that the fault's row can be given its number.
            cells, length = parsed.result()
            asides = [(number + rows_above, row) for number, row in cells.asides]
            yield replace(cells, rows=cells.rows + rows_above, asides=asides)
            rows_above += length


def _opened(head: TextTable) -> BinaryIO:
    with head.path.open("rb") as file:
        is_packed = file.read(4).startswith((GZIP, ZIP))
    if not is_packed:
        return head.path.open("rb")
    data = read_bytes(head.path)
    if data.startswith(ZIP):
        data = sheet_as_csv(head.path, data, head.keys, head_only=False)
    return io.BytesIO(data)


def _blocks(head: TextTable, file: BinaryIO) -> Iterator[bytes]:
    """Whole rows, without a last one that was cut short."""
    size = file.seek(0, io.SEEK_END)
    start = head.start
    while start < size:
        file.seek(start + BLOCK_BYTES)
        file.readline()
        end = min(file.tell(), size)
        file.seek(start)
        data = file.read(end - start)
        if b'"' in data and data.count(b'"') % 2:  # The block may end within a quoted cell.
            for line in itertools.islice(file, _MAX_LINES_IN_CELL):
                data += line
                if line.count(b'"') % 2:
                    break
        start += len(data)
        if start >= size:
            data = without_unfinished_row(head._replace(data=data, start=0)).data
        yield data
