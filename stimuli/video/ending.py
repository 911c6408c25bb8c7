"""Signs of an unfinished copy in the formats that do not reliably state their length."""

import struct
from collections import deque
from pathlib import Path
from typing import Any, BinaryIO

from av.error import FFmpegError
from numpy.typing import NDArray

_BLANK_BYTES = 4096
# Enough to hold the longest stretch of picture or sound that states its length.
_TS_TAIL_BYTES = 200_000
# Where a transport stream's last packet has its sync byte, from the end; and the size of its packets.
_TS_PACKETS = ((188, 188), (188, 192), (204, 204))
_TS_SYNC = 0x47
_TS_BYTES = 188
_OGG_PAGE = struct.Struct("<4sxB20xB")
_OGG_LAST_PAGE = 4
# Frames are stored out of order, so the one that was cut may be shown this long before the last.
_REORDERED_FRAMES = 8


def sign_of_cut(path: Path, container: Any, frame_times_s: NDArray, damaged: list[int]) -> str:
    """What shows that the file lacks its end; empty if nothing does. `damaged` lists frames by number."""
    kind = container.format.name
    size = path.stat().st_size
    with path.open("rb") as file:
        if kind == "asf":
            return _asf_sign(file, size, container, frame_times_s)
        if kind == "ogg":
            return "" if _ogg_is_closed(file, size) else "the mark that closes an Ogg file is missing"
        if kind not in ("mpeg", "mpegts"):
            return ""
        file.seek(max(size - _TS_TAIL_BYTES, 0))
        tail = file.read()
    if not any(tail[-_BLANK_BYTES:]):
        return "its end is blank"  # Windows gives a copy its full size first, and fills it afterwards
    if kind == "mpegts" and not _ts_is_closed(tail):
        return "it ends within a packet"
    if damaged and damaged[-1] >= len(frame_times_s) - _REORDERED_FRAMES:
        return "its last picture is incomplete"
    return "its last packet is incomplete" if _ends_within_packet(container) else ""


def _asf_sign(file: BinaryIO, size: int, container: Any, frame_times_s: NDArray) -> str:
    """The header and the data each state their size, after a name of 16 bytes. A live recording states 0."""
    stated = 0
    for _ in ("header", "data"):
        file.seek(min(stated + 16, size))
        stated += int.from_bytes(file.read(8), "little")
    if stated > size:
        return f"it has {size:,} of {stated:,} bytes"
    # Padding is blank too, but then the pictures last as long as the header says.
    file.seek(max(stated - _BLANK_BYTES, 0))
    is_short = frame_times_s[-1] < (container.duration or 0) / 1e6 - 0.5
    return "its end is blank" if is_short and not any(file.read()) else ""


def _ogg_is_closed(file: BinaryIO, size: int) -> bool:
    closed = False
    while len(header := file.read(_OGG_PAGE.size)) == _OGG_PAGE.size:
        mark, flags, segments = _OGG_PAGE.unpack(header)
        if mark != b"OggS":
            break
        end = file.seek(sum(file.read(segments)), 1)
        closed = bool(flags & _OGG_LAST_PAGE) and end <= size
    return closed


def _ts_is_closed(tail: bytes) -> bool:
    """Whether the last packet is whole, and each stream's last unit (PES) as long as it says."""
    fitting = [(last, step) for last, step in _TS_PACKETS if set(tail[-last::-step][:4]) == {_TS_SYNC}]
    if not fitting:
        return False
    last, step = fitting[0]
    lacking: dict[int, int] = {}
    for start in range((len(tail) - last) % step, len(tail) - last + 1, step):
        packet = tail[start : start + _TS_BYTES]
        stream = int.from_bytes(packet[1:3], "big") & 0x1FFF
        begins_unit = packet[1] & 0x40
        is_padded = packet[3] & 0x20
        payload = packet[5 + packet[4] :] if is_padded else packet[4:]
        if begins_unit and payload.startswith(b"\0\0\1"):
            lacking[stream] = 6 + int.from_bytes(payload[4:6], "big")  # picture may state 0, for unknown
        lacking[stream] = lacking.get(stream, 0) - len(payload)
    return max(lacking.values()) <= 0


def _ends_within_packet(container: Any) -> bool:
    """Whether the demuxer ran out of bytes, or the last frame of sound is a fragment."""
    last: deque[bool] = deque(maxlen=3)
    sound = None
    for packet in container.demux():
        if packet.size:
            last.append(packet.is_corrupt)
            if packet.stream.type == "audio":
                sound = packet
    try:
        if sound and sound.stream.codec_context and sound.stream.codec_context.name in ("mp2", "mp3", "ac3"):
            sound.decode()
    except FFmpegError:
        return True
    return any(last)
