"""The append-only journal that a recording goes to first.

After a line that names the format come records of (length, CRC32, payload). A payload is a line of
JSON that says what it is, a line of JSON with its text, and then its numbers, row by row, as
little-endian doubles.
"""

import json
import os
import struct
import sys
import threading
import time
import zlib
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from typing_extensions import override

from ..core.errors import UserError
from ..core.session_writer import Columns, row_count

MAGIC = b"adgaze journal 1\n"
SUFFIX = ".journal"
_FRAME = struct.Struct("<II")
_SYNC_EVERY_S = 0.05
_BATCH_BYTES = 4_000_000
_FLAGS = (bool, np.bool_)
_JSON = json.JSONEncoder(separators=(",", ":"), default=lambda other: other.tolist())


def journal_path(path: Path) -> Path:
    """The journal behind a session file. It exists only until that file is in place."""
    return path.with_name(path.name + SUFFIX)


def _line(value: Any) -> bytes:
    return _JSON.encode(value).encode() + b"\n"


@lru_cache(maxsize=256)
def _heading(table: str, names: tuple[str, ...], kinds: str) -> bytes:
    return _line(["rows", table, names, kinds])


def _record(payload: bytes) -> bytes:
    return _FRAME.pack(len(payload), zlib.crc32(payload)) + payload


class Encoder:
    """A `Log` that turns each call into a record. What a session file cannot hold is refused here."""

    def write(self, record: bytes) -> None:
        raise NotImplementedError

    def append(self, table: str, columns: Columns) -> None:
        if not row_count(table, columns):
            return
        # This runs on the drawing thread, so it makes one array of all the numbers, not one per column.
        kinds = ""  # NumPy's letter for each column: O for text, b for flags and f for numbers.
        texts, numeric = [], []
        for values in columns.values():
            first = next(iter(values))
            if isinstance(first, str):
                kinds += "O"
                texts.append([text.replace("\0", "") for text in values])
            else:
                kinds += "b" if isinstance(first, _FLAGS) and np.asarray(values).dtype == bool else "f"
                numeric.append(values)
        numbers = np.array(numeric, "<f8")
        if numbers.ndim > 2:
            raise ValueError(f"A column of '{table}' has more than one value in a row.")
        heading = _heading(table, tuple(columns), kinds)
        text_line = _line(texts) if texts else b"\n"
        self.write(_record(heading + text_line + numbers.T.tobytes()))

    def set_attrs(self, attrs: Mapping[str, Any]) -> None:
        for name, value in attrs.items():
            if not isinstance(value, str) and np.asarray(value).dtype.kind not in "biuf":
                raise TypeError(f"The attribute '{name}' is neither a number nor text.")
        self._call("set_attrs", dict(attrs))

    def add_document(self, name: str, text: str) -> None:
        self._call("add_document", name, text)

    def set_unit(self, table: str, column: str, unit: str) -> None:
        self._call("set_unit", table, column, unit)

    def _call(self, method: str, *arguments: Any) -> None:
        self.write(_record(_line([method]) + _line(arguments)))


class Nowhere(Encoder):
    """For reading a source whose samples are not stored."""

    @override
    def write(self, record: bytes) -> None:
        pass


class Journal(Encoder):
    """Writes records to a new file. A thread syncs it, so that a slow disk never delays an append."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("xb", buffering=0)
        self._waiting = [MAGIC]
        self._lock = threading.Lock()
        self._unsynced_since_s: float | None = None
        self._sync_error: OSError | None = None
        self._closing = threading.Event()
        # The longest that anything has waited between being written and being safe from a power cut.
        self.worst_unsynced_s = 0.0
        self._syncer = threading.Thread(target=self._keep_syncing, args=(path.parent,), daemon=True)
        self._syncer.start()

    @override
    def write(self, record: bytes) -> None:
        self._waiting.append(record)

    def flush(self) -> None:
        """Hand the waiting records to the system. From then on, no crash of a program can lose them."""
        if self._sync_error:
            raise self._sync_error
        data = memoryview(b"".join(self._waiting))
        self._waiting = []
        if not data:
            return
        started_s = time.monotonic()
        while data:
            data = data[self._file.write(data) :]
        with self._lock:
            self._unsynced_since_s = self._unsynced_since_s or started_s

    def _keep_syncing(self, folder: Path) -> None:
        _sync_folder(folder)
        closing = False
        took_s = 0.0
        while not closing:
            closing = self._closing.wait(max(_SYNC_EVERY_S - took_s, 0))
            started_s = time.monotonic()
            with self._lock:
                since_s, self._unsynced_since_s = self._unsynced_since_s, None
            if since_s is not None:
                try:
                    _sync(self._file.fileno())
                except OSError as error:
                    self._sync_error = error
                self.worst_unsynced_s = max(self.worst_unsynced_s, time.monotonic() - since_s)
            took_s = time.monotonic() - started_s

    def close(self) -> None:
        """Sync what was flushed, and let go of the file."""
        self._closing.set()
        self._syncer.join()
        self._file.close()


def _sync(descriptor: int) -> None:
    if sys.platform == "darwin":  # where fsync stops at the drive's cache
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
        except OSError:
            pass  # network drives lack it
    os.fsync(descriptor)


def _sync_folder(folder: Path) -> None:
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError:
        pass  # Windows and some network drives cannot, and need not


class _Batch(NamedTuple):
    """Successive records of one table that have the same columns."""

    heading: bytes
    texts: list[bytes]
    numbers: list[bytes]


class JournalReader:
    """Reads up to the first record that is short, empty or fails its checksum."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.unread_bytes = 0

    def _payloads(self) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            start = file.read(len(MAGIC))
            if not MAGIC.startswith(start.rstrip(b"\0")):
                raise UserError(f"{self.path} is not a journal that this version of adgaze can read.")
            self.unread_bytes = os.fstat(file.fileno()).st_size - len(start)
            while len(frame := file.read(_FRAME.size)) == _FRAME.size:
                length, checksum = _FRAME.unpack(frame)
                if not 0 < length <= self.unread_bytes:
                    return
                payload = file.read(length)
                if zlib.crc32(payload) != checksum:
                    return
                self.unread_bytes -= _FRAME.size + length
                yield payload

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        """The `Log` calls as (method, arguments). Each table's rows come in order, in large batches."""
        batches: dict[str, _Batch] = {}
        table_of_heading: dict[bytes, str] = {}
        held_bytes = 0
        for payload in self._payloads():
            heading, texts, numbers = payload.split(b"\n", 2)
            if heading not in table_of_heading:
                method, *details = json.loads(heading)
                if method != "rows":
                    yield method, json.loads(texts)
                    continue
                table_of_heading[heading] = details[0]
            table = table_of_heading[heading]
            if table in batches and batches[table].heading != heading:
                yield "append", _decode(batches.pop(table))
            if table not in batches:
                batches[table] = _Batch(heading, [], [])
            batches[table].texts.append(texts)
            batches[table].numbers.append(numbers)
            held_bytes += len(payload)
            if held_bytes > _BATCH_BYTES:
                yield from (("append", _decode(batch)) for batch in batches.values())
                batches = {}
                held_bytes = 0
        yield from (("append", _decode(batch)) for batch in batches.values())


def _decode(batch: _Batch) -> tuple[str, dict[str, NDArray]]:
    _, table, names, kinds = json.loads(batch.heading)
    numbers_per_row = max(len(kinds) - kinds.count("O"), 1)
    number_columns = iter(np.frombuffer(b"".join(batch.numbers), "<f8").reshape(-1, numbers_per_row).T)
    # Each record has a list for each column of text. One call parses all the records.
    records = json.loads(b"[" + b",".join(filter(None, batch.texts)) + b"]")
    text_columns = zip(*records, strict=True)
    columns = {}
    for name, kind in zip(names, kinds, strict=True):
        if kind == "O":
            columns[name] = np.array([text for part in next(text_columns) for text in part], object)
        else:
            columns[name] = next(number_columns).astype(bool if kind == "b" else float)
    return table, columns
