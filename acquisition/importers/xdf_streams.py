"""Loads the streams of an XDF file, and mends what a crash or a reconnection did to them."""

import contextlib
import io
import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pyxdf
from numpy.typing import NDArray

from ...core.errors import UserError
from ...core.tables.cells import read_bytes
from ...core.words import counted
from ..lsl.profiles import find_channels

_BOUNDARY = bytes.fromhex("43a546dccbf5410fb30ed5467383cbe4")
# Copies of one sample differ by the error of their clock corrections.
_SAME_SAMPLE_S = 2e-4
_ZEROED_TAIL = bytes(64)
_CHANNEL_FACTS = ("label", "type", "eye", "unit", "coordinate_system")
# Programs that stamp a packet on arrival step back by less than its length. More is another clock.
_MAX_BACKSTEP_S = 1.0


@dataclass
class Stream:
    name: str
    type: str
    maker: str
    # 0 for a stream without a regular rate.
    declared_rate_hz: float
    # Each channel's facts, as far as the stream describes them.
    channels: list[dict[str, str]]
    time_s: NDArray
    # A row for each sample, of numbers or of text.
    values: NDArray
    # Its place among streams of one name that ran at the same time, from 1.
    number: int | None = None

    @property
    def is_text(self) -> bool:
        return self.values.dtype == object

    @property
    def title(self) -> str:
        return f"{self.name}#{self.number}" if self.number else self.name

    def position(self, channel: str | int) -> int | None:
        """The one channel with that number from 1, that label, or a label that fits patterns such as PPG*."""
        found = find_channels([one["label"] for one in self.channels], channel)
        return found[0] if len(found) == 1 else None

    def __str__(self) -> str:
        labels = ", ".join(one["label"] for one in self.channels[:40] if one["label"])
        channels = counted(len(self.channels), "channel") + (f": {labels}" if labels else "")
        return f"'{self.title}' (type '{self.type}', {counted(len(self.time_s), 'sample')}, {channels})"


def load_streams(path: Path) -> tuple[list[Stream], bool]:
    """The streams on the recorder's clock, and whether the file was cut short."""
    data = read_bytes(path)
    end = _end_of_whole_chunks(data)
    # Zeros are what a power cut leaves where writing had not finished, perhaps inside a chunk.
    if data.endswith(_ZEROED_TAIL) or data[end : end + 1] == b"\0":
        end = _end_of_whole_chunks(data.rstrip(b"\0"))
    if data.find(_BOUNDARY, end + 32) >= 0:
        raise _damaged(path, f"nothing makes sense at byte {end}")
    streams = _joined([_stream(loaded) for loaded in _load(path, data[:end])])
    for stream in streams:
        namesakes = [id(other) for other in streams if other.name == stream.name]
        stream.number = namesakes.index(id(stream)) + 1 if len(namesakes) > 1 else None
    return streams, end < len(data)


def _end_of_whole_chunks(data: bytes) -> int:
    """pyxdf fills a chunk that breaks off with made-up samples, so it must not see one."""
    end = len(b"XDF:")
    # A chunk starts with the number of bytes in its length, and then that length.
    while end < len(data) and data[end] in (1, 4, 8):
        content = end + 1 + data[end]
        length = int.from_bytes(data[end + 1 : content], "little")
        if length < 2 or content + length > len(data):
            break
        end = content + length
    return end


def _damaged(path: Path, reason: object) -> UserError:
    return UserError(f"{path} is a damaged XDF file ({reason}). Restore it from a backup.")


def _load(path: Path, data: bytes) -> list[dict[str, Any]]:
    faults: list[str] = []
    logger = logging.getLogger("pyxdf.pyxdf")

    def collect(record: logging.LogRecord) -> bool:
        # A footer only repeats what the samples show.
        if record.levelno >= logging.ERROR and "footer" not in record.getMessage():
            faults.append(record.getMessage())
        return False

    logger.addFilter(collect)
    try:
        # Dejittering would move gaze samples on either side of every one that was dropped.
        with contextlib.redirect_stderr(io.StringIO()), np.errstate(all="ignore"):
            loaded, _ = pyxdf.load_xdf(io.BytesIO(data), dejitter_timestamps=False)
    except Exception as error:  # pyxdf passes on whatever its parsers raise.
        raise _damaged(path, error) from error
    finally:
        logger.removeFilter(collect)
    if faults:
        raise _damaged(path, faults[0])
    return loaded


def _child(node: Any, *names: str) -> Any:
    for name in names:
        node = (node.get(name) or [None])[0] if isinstance(node, dict) else None
    return node


def _text(node: Any, *names: str) -> str:
    text = _child(node, *names)
    return text if isinstance(text, str) else ""


def _stream(loaded: dict[str, Any]) -> Stream:
    info, time_s, values = loaded["info"], loaded["time_stamps"], loaded["time_series"]
    count = int(_text(info, "channel_count"))
    described = _child(info, "desc", "channels")
    nodes = described.get("channel", []) if isinstance(described, dict) else []
    nodes = nodes if len(nodes) == count else [None] * count
    if isinstance(values, list):
        values = np.array(values, object).reshape(len(time_s), count)
    is_timed = np.isfinite(time_s)
    if not is_timed.all():
        time_s, values = time_s[is_timed], values[is_timed]
    return Stream(
        name=_text(info, "name"),
        type=_text(info, "type"),
        maker=_text(info, "desc", "acquisition", "manufacturer"),
        declared_rate_hz=float(_text(info, "nominal_srate")),
        channels=[{fact: _text(node, fact) for fact in _CHANNEL_FACTS} for node in nodes],
        time_s=time_s,
        values=values,
    )


def forward_times_s(stream: Stream) -> NDArray:
    """A signal's samples came in the order of the file, so where a stamp steps back, the stamp is wrong."""
    if -_MAX_BACKSTEP_S <= np.diff(stream.time_s).min(initial=0) < 0:
        return np.sort(stream.time_s)
    return stream.time_s


def _joined(streams: list[Stream]) -> list[Stream]:
    """A device that reconnects starts a stream anew, and one on two networks is recorded twice."""
    joined: list[Stream] = []
    for stream in sorted(streams, key=lambda stream: stream.time_s[0] if len(stream.time_s) else np.inf):
        at = next((at for at, earlier in enumerate(joined) if _continues(earlier, stream)), None)
        if at is None:
            joined.append(stream)
        elif len(stream.time_s):
            earlier = joined[at]
            is_new = stream.time_s > earlier.time_s[-1] + _SAME_SAMPLE_S
            joined[at] = replace(
                earlier,
                time_s=np.concatenate([earlier.time_s, stream.time_s[is_new]]),
                values=np.concatenate([earlier.values, stream.values[is_new]]),
            )
    return joined


def _continues(earlier: Stream, later: Stream) -> bool:
    def kind(stream: Stream) -> tuple[Any, ...]:
        return stream.name, stream.type, stream.channels, stream.is_text

    if kind(earlier) != kind(later):
        return False
    if not len(later.time_s) or later.time_s[0] > earlier.time_s[-1]:
        return True
    # While both ran, it is the same device only if it sent the same values.
    first = np.abs(earlier.time_s - later.time_s[0]).argmin()
    theirs = earlier.values[first : first + len(later.values)]
    is_copy = np.array_equal(theirs, later.values[: len(theirs)], equal_nan=not later.is_text)
    return is_copy and abs(earlier.time_s[first] - later.time_s[0]) < 0.01
