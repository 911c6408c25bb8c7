"""Reads the text that SR Research's converter makes of an EyeLink file."""

import contextlib
import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...core.errors import UserError
from ...core.tables.cells import read_bytes
from ..binocular import EYES
from .export import Export
from .eyelink_messages import RecordingBlock, eyelink_export, timed_message
from .file import ExportFile

# A stamp, then x, y and pupil size, which are a full stop where the eye was lost.
_SAMPLE = rb"(\d{1,10}(?:\.\d+)?)(?:[ \t]+-?[\d.]+(?:e[-+]\d+)?){3}"
_SAMPLE_LINE = re.compile(_SAMPLE)
_OTHER_LINE = re.compile(rb"\n(?!%s)(?P<line>[^\n]*)" % _SAMPLE)
_STAMPED = re.compile(rb"(MSG|START|END)[ \t]+(\d{1,10}(?:\.\d+)?)(?!\d)(.*)")
_KEYWORD = re.compile(rb"[SE](FIX|SACC|BLINK)\s|(INPUT|BUTTON|V?PRESCALER|PUPIL|EVENTS|SAMPLES)\s|\*\*|>>>")
# The converter's own marks for its samples: three for one eye, five for two.
_FLAGS = re.compile(rb"\s[.A-Z]{3}([.A-Z]{2})?(?:\s|$)")
# A block's first sample and its START line are at most one step of the slowest rate apart.
_START_TOLERANCE_MS = 4


@dataclass
class _BlockLines:
    """One block, as its lines describe it."""

    # None for samples that come without a START line.
    start_ms: float | None = None
    end_ms: float | None = None
    eyes: list[str] = field(default_factory=list)
    prescaler: int = 1
    samples: list[memoryview] = field(default_factory=list)


@dataclass
class _SortedLines:
    # The first is for whatever comes before any START line.
    blocks: list[_BlockLines] = field(default_factory=lambda: [_BlockLines()])
    # The stamp and the lines of each.
    messages: list[tuple[float, list[bytes]]] = field(default_factory=list)
    pupil_is_area: bool = True


class _Half(NamedTuple):
    """A file with only the samples of a recording, or only its events."""

    start_ms: float
    has_samples: bool


def is_asc(file: ExportFile) -> bool:
    return _is_named_asc(file.path) or file.head.startswith(b"** CONVERTED FROM")


def read_asc(file: ExportFile) -> Iterator[Export]:
    """A recording that was converted into a file of samples and one of events is read through the first."""
    path = file.path
    notes = []
    text = _parse(path, read_bytes(path))
    recorded = [block for block in text.blocks if block.samples]
    has_events = len(text.blocks) > 1
    other_half = None if recorded and has_events else _other_half(path, file.head)
    if other_half and not recorded:
        return
    if other_half:
        text = _parse(other_half, read_bytes(other_half))
        first_started = text.blocks[1]
        recorded[0].eyes = first_started.eyes
        recorded[0].prescaler = first_started.prescaler
    if not recorded and not text.messages:
        raise UserError(f"{path} holds no samples. Convert the EDF file again, with samples and events.")
    if recorded and not recorded[0].eyes:
        recorded[0].eyes = _eyes_of_bare_samples(path, recorded[0])
        if len(recorded[0].eyes) == 1:
            notes.append("It does not say which eye was tracked, so the samples are filed as the left eye's.")

    tables = [_samples(path, block) for block in recorded]
    if recorded and not other_half:
        blocks = [RecordingBlock(table["time_s"].iloc[0], table["time_s"].iloc[-1]) for table in tables]
    else:
        blocks = [
            RecordingBlock((block.start_ms or 0) / 1000, (block.end_ms or np.inf) / 1000)
            for block in text.blocks[1:]
        ]
    if tables and blocks[-1].end_s == np.inf:
        blocks[-1] = RecordingBlock(blocks[-1].start_s, tables[-1]["time_s"].iloc[-1])
    messages = [
        timed_message(stamp_ms, b"\n".join(lines).decode("utf-8", "replace"))
        for stamp_ms, lines in text.messages
    ]
    gaze = pd.concat(tables, ignore_index=True) if tables else None
    export = eyelink_export(path, gaze, messages, blocks, text.pupil_is_area)
    for showing in export.showings:
        if showing.offset_s == np.inf:
            showing.offset_s = None
    export.notes = notes
    if not other_half and not (recorded and has_events):
        export.clock = "EyeLink"
    yield export


def _is_named_asc(path: Path) -> bool:
    return path.name.lower().endswith((".asc", ".asc.gz"))


def _as_half(head: bytes) -> _Half | None:
    """None for a file that has both samples and events, or neither."""
    if started := re.search(rb"\nSTART[ \t]+(\d+)([^\n]*)", head):
        return None if b"SAMPLES" in started[2] else _Half(float(started[1]), has_samples=False)
    sample = re.search(rb"(?m)^" + _SAMPLE, head)
    return _Half(float(sample[1]), has_samples=True) if sample else None


def _other_half(path: Path, head: bytes) -> Path | None:
    """The file beside it that starts at the same moment. Different people's clocks overlap."""
    own = _as_half(head)
    if own is None:
        return None
    for other_path in sorted(path.parent.iterdir()):
        if not (_is_named_asc(other_path) and other_path.is_file()):
            continue
        with contextlib.suppress(UserError):  # Another file's faults are not this one's.
            other = _as_half(read_bytes(other_path, head_only=True))
            if other is None or other.has_samples == own.has_samples:
                continue
            if abs(other.start_ms - own.start_ms) <= _START_TOLERANCE_MS:
                return other_path
    return None


def _parse(path: Path, data: bytes) -> _SortedLines:
    """Sorts the lines. Only those that are no samples are looked at one by one."""
    # With a line break before every line. A file that was cut short ends in part of a line, which goes.
    whole = data.rfind(b"\n") + 1
    if _FLAGS.search(data, whole) or _STAMPED.match(data, whole):
        whole = len(data)
    data = b"".join([b"\n", memoryview(data)[:whole], b"\n"])
    text = _SortedLines()
    view = memoryview(data)
    message: list[bytes] | None = None
    position = 0
    for other in _OTHER_LINE.finditer(data):
        block = text.blocks[-1]
        # A message's further lines, as in a report of the calibration, may be nothing but numbers.
        while message is not None and position < other.start() and not _is_due(data, position, block):
            end = data.index(b"\n", position + 1)
            message.append(data[position:end].strip())
            position = end
        if position < other.start():
            block.samples.append(view[position : other.start()])
            message = None
        position = other.end()
        line = other["line"].rstrip()
        if stamped := _STAMPED.match(line):
            message = _take_stamped(text, stamped)
        elif _KEYWORD.match(line):
            message = None
            _take_setting(path, text, line.split())
        elif message is not None and line:
            message.append(line)
        elif line[:1].isdigit() and block.samples and block.end_ms is None:
            row = data.count(b"\n", 0, position)
            shown = line[:60].decode("utf-8", "replace")
            raise UserError(f"{path}, line {row}: '{shown}' is a damaged sample. Convert the EDF file again.")
    if len(text.blocks) > 1:
        text.blocks[0].samples.clear()
    return text


def _is_due(data: bytes, position: int, block: _BlockLines) -> bool:
    """Whether the line after this position, which looks like a sample, can be one of this block."""
    sample = _SAMPLE_LINE.match(data, position + 1)
    if sample is None or block.end_ms is not None:
        return False
    if block.start_ms is None:
        return data.startswith(b"\t", sample.end(1))
    return float(sample[1]) >= block.start_ms - _START_TOLERANCE_MS


def _take_stamped(text: _SortedLines, stamped: re.Match[bytes]) -> list[bytes] | None:
    """Returns the lines of a message, which may go on."""
    keyword, stamp_ms, rest = stamped[1], float(stamped[2]), stamped[3]
    if keyword == b"MSG":
        text.messages.append((stamp_ms, [rest]))
        return text.messages[-1][1]
    if keyword == b"START":
        text.blocks.append(_BlockLines(stamp_ms, eyes=_eyes(rest.split())))
    else:
        text.blocks[-1].end_ms = stamp_ms
    return None


def _take_setting(path: Path, text: _SortedLines, words: list[bytes]) -> None:
    match words:
        case [b"SAMPLES", b"GAZE", *others]:
            text.blocks[-1].eyes = _eyes(others) or text.blocks[-1].eyes
        case [b"SAMPLES", b"HREF" | b"PUPIL" | b"RAW" as kind, *_]:
            raise UserError(f"{path} holds {kind.decode()} samples. Convert the EDF file with gaze (-sg).")
        case [b"PRESCALER", number] if re.fullmatch(rb"[1-9]\d{0,3}", number):
            text.blocks[-1].prescaler = int(number)
        case [b"PUPIL", unit]:
            text.pupil_is_area = unit == b"AREA"


def _eyes(words: list[bytes]) -> list[str]:
    return [eye for eye in EYES if eye.upper().encode() in words]


def _eyes_of_bare_samples(path: Path, block: _BlockLines) -> list[str]:
    line = bytes(block.samples[0][:500]).split(b"\n")[1]
    if flags := _FLAGS.search(line):
        return list(EYES) if flags[1] else ["left"]
    if len(line.split()) < 7:  # a stamp, and three values for each eye
        return ["left"]
    # One eye's speed and resolution fill the same columns, but do not follow its position.
    both = _samples(path, _BlockLines(eyes=list(EYES), samples=block.samples)).dropna()
    apart_px = (both["left_x"] - both["right_x"]).abs() + (both["left_y"] - both["right_y"]).abs()
    is_second_eye = apart_px.median() < 300 and both["right_pupil"].median() > 127
    return list(EYES) if is_second_eye else ["left"]


def _samples(path: Path, block: _BlockLines) -> pd.DataFrame:
    eyes = block.eyes or _eyes_of_bare_samples(path, block)
    names = ["time_s", *(f"{eye}_{part}" for eye in eyes for part in ("x", "y", "pupil"))]
    try:
        values = pd.read_csv(
            io.BytesIO(b"".join(block.samples)),
            sep=r"\s+",
            header=None,
            usecols=range(len(names)),
            dtype=float,
            na_values=["."],
            quoting=csv.QUOTE_NONE,
            encoding="latin-1",
        ).to_numpy()
    except ValueError as error:
        raise UserError(
            f"{path} has a damaged line of samples ({error}). Convert the EDF file again."
        ) from error
    # At 2000 Hz, each whole millisecond comes twice.
    repeated = np.diff(values[:, 0], prepend=np.nan) == 0
    if repeated.mean() > 0.3:
        values[repeated, 0] += 0.5
        if not repeated[1]:
            values[0, 0] += 0.5
    values[:, 0] /= 1000
    values[:, 1::3] /= block.prescaler  # each eye's x
    values[:, 2::3] /= block.prescaler  # and its y
    return pd.DataFrame(values, columns=names)
