"""Reads the pulse wave of an Empatica E4: BVP.csv, or the session's ZIP file that holds it."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath

import numpy as np
import pandas as pd
import pyarrow as pa

from ...configs.columns import ColumnMapping
from ...core.errors import UserError
from ...core.tables.cells import MAX_BYTES, MAX_EXPANSION, ZIP, read_bytes, require_text
from ...core.tables.parts import Cells
from .export import Export, NoRecording
from .file import ExportFile
from .stamps import seconds

# The start, as Unix time or a date and time, and then the rate. A spreadsheet may have added quotes.
_START = re.compile(
    rb'(?:\xef\xbb\xbf)?"?(1\d{9}(?:[.,]\d+)?|20\d\d-\d\d-\d\d[ T][\d:.]+)"?[,;]?\s+'
    rb'"?(\d{1,3}(?:[.,]0*)?)"?[,;]?\s'
)
_PULSE_RATE_HZ = 64
_LARGEST_VALUE = 5000


def is_empatica(file: ExportFile) -> bool:
    if file.head.startswith(ZIP):
        return zipfile.is_zipfile(file.path) and "BVP.csv" in _members(file)
    start = _START.match(file.head)
    # A table of a stamp and a value on each line starts alike, but has both on the first.
    return start is not None and b"\n" in file.head[: start.start(2)].replace(b"\r", b"\n")


def read_empatica(file: ExportFile) -> Iterator[Export]:
    data, tags = _contents(file)
    cells = _lines(file, data)
    if not _START.match(data):
        raise UserError(
            f"{file.path}: BVP.csv does not begin with its start and its rate. Download it again."
        )
    mapping = ColumnMapping(time="1", time_unit="s")
    start_s = seconds(cells.where(slice(0, 1)), mapping)[0]
    values = cells.where(slice(1, None)).numbers({"1": _LARGEST_VALUE})["1"]
    rate_hz, wave = values[0], values[1:]
    if rate_hz != _PULSE_RATE_HZ and "bvp" not in file.path.name.lower():
        raise NoRecording(
            f"{file.path} is an Empatica file at {rate_hz:g} Hz, so it is not the pulse wave. "
            "That is in BVP.csv."
        )
    if not rate_hz:
        raise UserError(f"{file.path} gives a rate of 0 in its second row. Download it again.")
    pulse = pd.DataFrame({"time_s": start_s + np.arange(len(wave)) / rate_hz, "ppg": wave})
    export = Export(file.path, "Empatica E4", ColumnMapping(), heart={"ppg": pulse}, zero_unix_s=0.0)
    if tags.strip():
        end_s = start_s + len(pulse) / rate_hz
        tags_s = seconds(_lines(file, tags), mapping)
        export.messages = [(float(tag_s), "tag") for tag_s in tags_s if start_s <= tag_s <= end_s]
    yield export


def _members(file: ExportFile) -> dict[str, list[zipfile.ZipInfo]]:
    members: dict[str, list[zipfile.ZipInfo]] = {}
    try:
        with zipfile.ZipFile(file.path) as archive:
            for member in archive.infolist():
                members.setdefault(PurePosixPath(member.filename).name, []).append(member)
    except zipfile.BadZipFile:
        return {}
    return members


def _contents(file: ExportFile) -> tuple[bytes, bytes]:
    """The pulse file, and that of the presses of the wristband's button, which may be empty."""
    if not file.head.startswith(ZIP):
        tags = file.path.with_name(file.path.name.replace("BVP", "tags"))
        has_tags = tags != file.path and tags.is_file()
        return read_bytes(file.path), (read_bytes(tags) if has_tags else b"")
    members = _members(file)
    if len(members["BVP.csv"]) > 1:
        raise UserError(f"{file.path} holds several Empatica sessions. Unpack it, and give each BVP.csv.")
    wanted = members["BVP.csv"] + members.get("tags.csv", [])[:1]
    if sum(one.file_size for one in wanted) > min(MAX_BYTES, MAX_EXPANSION * file.path.stat().st_size):
        raise UserError(f"{file.path} unpacks to over the limit of size. Unpack it first.")
    try:
        with zipfile.ZipFile(file.path) as archive:
            data, *tags = (archive.read(member) for member in wanted)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UserError(f"{file.path} cannot be unpacked ({error}). Download it again.") from error
    return data, b"".join(tags)


def _lines(file: ExportFile, data: bytes) -> Cells:
    require_text(file.path, data)
    lines = [line.strip('",; \t') for line in re.split(r"\r*\n|\r", data.decode("utf-8-sig").rstrip())]
    if "" in lines:
        raise UserError(
            f"{file.path}, row {lines.index('') + 1} is empty, in a table without time stamps. "
            "Write NaN if a sample was lost, or else delete the row."
        )
    return Cells(file.path, ",", {"1": pa.chunked_array([lines], pa.string())}, np.arange(len(lines)) + 1)
