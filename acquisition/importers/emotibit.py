"""Reads the pulse wave of an EmotiBit: a file of its DataParser, or the raw file from its memory card."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...configs.columns import ColumnMapping
from ...core.errors import UserError
from ...core.tables.cells import read_bytes
from ...core.words import counted
from .export import UNIX_TIMES_S, Export, NoRecording
from .file import ExportFile
from .layouts import ColumnNames
from .stamps import seconds
from .table import export_of, mapping_for, recordings

# Green light shows the pulse best, then infrared, then red.
_PULSE_TAGS = ("PG", "PI", "PR")
# Milliseconds, the packet's number, how many values it has, their type, a version and a reliability.
_PACKET = r"(\d{1,12}),\d+,(\d{1,4}),([A-Z][A-Z0-9%]),\d+,\d+,?([^\r\n]*)[\r\n]+"
_RAW_START = re.compile(rb"(\xef\xbb\xbf)?(" + _PACKET.encode() + rb"){2}")
# Clocks that drift apart by more, in seconds a second, were not set by each other.
_MOST_DRIFT = 0.01
_VALUES = re.compile(r"-?\d{1,12}(\.\d+)?(,-?\d{1,12}(\.\d+)?)*")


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
        unix_s = None
        if unix_clock.time and mapping.time == own_clock.time:
            unix_s = _unix_seconds(time_s, seconds(cells, unix_clock))
        export = export_of(file, "EmotiBit", mapping, cells, time_s if unix_s is None else unix_s)
        if unix_s is not None:
            export.zero_unix_s = 0.0
        yield export


def _unix_seconds(own_s: NDArray, unix_s: NDArray) -> NDArray | None:
    """None where the parser had no computer's clock to set the device's by."""
    both = np.isfinite(own_s + unix_s)
    if not both.any() or unix_s[both][0] < UNIX_TIMES_S[0]:
        return None
    lead_s = (unix_s - own_s)[both]
    if np.ptp(lead_s) > _MOST_DRIFT * (1 + np.ptp(own_s[both])):
        return None
    return np.where(both, unix_s, own_s + np.median(lead_s))


def read_raw_emotibit(file: ExportFile) -> Iterator[Export]:
    """Times are on the device's own clock. A packet is stamped with the time of its last sample."""
    lines = read_bytes(file.path).decode("utf-8-sig", "replace").splitlines(keepends=True)
    by_tag: dict[str, list[tuple[float, list[str]]]] = {tag: [] for tag in _PULSE_TAGS}
    export = Export(file.path, "EmotiBit", ColumnMapping())
    damaged = []
    for number, line in enumerate(lines, 1):
        if not (packet := re.fullmatch(_PACKET, line)):
            if line.strip():
                damaged.append(number)
            continue
        stamp, count, tag, content = packet.groups()
        if tag == "UN":  # A note, after the time of day at which it was typed.
            export.messages.append((int(stamp) / 1000, content.partition(",")[2]))
        elif tag in by_tag and _VALUES.fullmatch(content) and content.count(",") + 1 == int(count):
            by_tag[tag].append((int(stamp) / 1000, content.split(",")))
        elif tag in by_tag:
            damaged.append(number)
    if damaged:
        export.notes.append(f"{counted(len(damaged), 'damaged row')} left out, from row {damaged[0]}.")
    packets = next(filter(None, by_tag.values()), [])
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
    export.heart["ppg"] = pulse
    yield export
