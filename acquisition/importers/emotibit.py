"""Reads the pulse wave of an EmotiBit: a file of its DataParser, or the raw file from its memory card."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...configs.columns import ColumnMapping
from ...core.errors import UserError
from ...core.tables.cells import read_bytes
from .export import Export, NoRecording
from .file import ExportFile
from .layouts import ColumnNames
from .stamps import seconds
from .table import export_of, mapping_for, recordings

# Green light shows the pulse best, then infrared, then red.
_PULSE_TAGS = ("PG", "PI", "PR")
# Milliseconds, the packet's number, how many values it has, their type, a version and a reliability.
_PACKET = r"(\d{1,12}),\d+,(\d{1,4}),%s,\d+,\d+"
_RAW_START = re.compile(rb"(\xef\xbb\xbf)?(" + (_PACKET % "[A-Z][A-Z0-9%]").encode() + rb"[^\n]*\n){2}")


def is_raw_emotibit(file: ExportFile) -> bool:
    return _RAW_START.match(file.head) is not None


def is_parsed_emotibit(file: ExportFile) -> bool:
    return ColumnNames(file.header).find("emotibittimestamp") is not None


def read_parsed_emotibit(file: ExportFile) -> Iterator[Export]:
    names = ColumnNames(file.header)
    own_clock = ColumnMapping(time=names.find("emotibittimestamp"), time_unit="ms")
    unix_clock = ColumnMapping(time=names.find("localtimestamp", "epochtimestamp"), time_unit="s")
    pulse = names.find(*map(str.lower, _PULSE_TAGS))
    mapping = mapping_for(file, own_clock.model_copy(update={"ppg": pulse}))
    if not mapping.heart_columns:
        raise NoRecording(
            f"{file.path} holds an EmotiBit's {file.header[-1]}, not its pulse wave. That is in the file "
            "whose name ends in _PG.csv."
        )
    for cells in recordings(file, mapping, [str(unix_clock.time)] if unix_clock.time else []):
        time_s = seconds(cells, mapping)
        is_unix = False
        if unix_clock.time and mapping.time == own_clock.time:
            unix_s = seconds(cells, unix_clock)
            # Without a computer to set its clock by, the parser has no time of day to give.
            is_unix = bool(
                unix_s[0] > 1e9 and np.isclose(np.ptp(unix_s), np.ptp(time_s), rtol=0.01, atol=0.01)
            )
            time_s = unix_s if is_unix else time_s
        export = export_of(file, "EmotiBit", mapping, cells, time_s)
        export.zero_unix_s = 0.0 if is_unix else None
        yield export


def read_raw_emotibit(file: ExportFile) -> Iterator[Export]:
    """Times are on the device's own clock. A packet is stamped with the time of its last sample."""
    text = read_bytes(file.path).decode("utf-8-sig", "replace")
    packets = next(filter(None, (_packets(text, tag) for tag in _PULSE_TAGS)), [])
    if len(packets) < 2:
        raise UserError(f"{file.path} is from an EmotiBit, but holds no pulse wave.")
    stamps_s = np.array([stamp_s for stamp_s, _ in packets])
    counts = np.array([len(values) for _, values in packets])
    steps_s = np.diff(stamps_s, prepend=-np.inf) / counts
    usual_s = float(np.median(steps_s[1:]))
    # A packet's samples reach back to the last packet, unless others were lost in between.
    steps_s = np.where((steps_s < 0) | (steps_s > 1.2 * usual_s), usual_s, steps_s)
    to_last = np.repeat(np.cumsum(counts), counts) - np.arange(counts.sum()) - 1
    time_s = np.repeat(stamps_s, counts) - to_last * np.repeat(steps_s, counts)
    pulse = pd.DataFrame({"time_s": time_s, "ppg": [float(one) for _, values in packets for one in values]})
    notes = re.findall("^" + _PACKET % "UN" + r",[^,\n]*,([^\r\n]*)", text, re.MULTILINE)
    messages = [(int(stamp) / 1000, note) for stamp, _, note in notes]
    yield Export(file.path, "EmotiBit", ColumnMapping(), heart={"ppg": pulse}, messages=messages)


def _packets(text: str, tag: str) -> list[tuple[float, list[str]]]:
    """The whole ones. A packet that was cut short or garbled leaves a gap, as a lost one does."""
    found = re.findall("^" + _PACKET % tag + r"((?:,-?\d{1,12}(?:\.\d+)?)+)\r*\n", text, re.MULTILINE)
    packets = [(int(stamp) / 1000, int(count), values[1:].split(",")) for stamp, count, values in found]
    return [(stamp_s, values) for stamp_s, count, values in packets if len(values) == count]
