"""A checksum of everything in an HDF5 file that HDF5's own filters leave out: text, attributes, structure.

It follows the file's HDF5 content, where readers do not look. It is checked before HDF5 parses anything,
since damage in those parts can make the library hang or crash. HDF5 cuts it off when it writes to the file,
so a file that someone edited on purpose still opens, with HDF5's checksums alone.
"""

import os
import struct
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from .hdf5_spans import ByteSpan, spans_between

_MAGIC = b"adgaze seal\n"
_SPAN = struct.Struct("<QQ")
# After the spans: how many there are, and the CRC-32 of them and of the bytes that they cover.
_END = struct.Struct(f"<II{len(_MAGIC)}s")
# The start of HDF5's superblock from its version 2 on: the version, and where the content ends.
_SUPERBLOCK = struct.Struct("<8xB19xQ")
_BLOCK_BYTES = 1 << 20


def add_seal(path: Path, checked: Iterable[ByteSpan]) -> None:
    """Seal all of a closed file but the spans that have checksums of their own."""
    with path.open("r+b") as file:
        size = file.seek(0, os.SEEK_END)
        spans = spans_between(checked, size)
        listed = b"".join(_SPAN.pack(*span) for span in spans)
        checksum = _checksum(file, listed)
        file.seek(size)
        file.write(listed + _END.pack(len(spans), checksum, _MAGIC))


def is_seal_broken(path: Path) -> bool:
    """False also for a file that has no seal."""
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        if size < _SUPERBLOCK.size:
            return False
        file.seek(size - _END.size)
        count, checksum, magic = _END.unpack(file.read(_END.size))
        if magic != _MAGIC:
            return _has_trailer(file, size)
        start = size - _END.size - count * _SPAN.size
        if start < 0:
            return True
        file.seek(start)
        listed = file.read(count * _SPAN.size)
        edges = [0, *(edge for span in _SPAN.iter_unpack(listed) for edge in span), start]
        return edges != sorted(edges) or _checksum(file, listed) != checksum


def _has_trailer(file: BinaryIO, size: int) -> bool:
    """Whether anything follows the HDF5 content, as what is left of a damaged seal does."""
    file.seek(0)
    start = file.read(_SUPERBLOCK.size)
    version, end = _SUPERBLOCK.unpack(start)
    return start.startswith(b"\x89HDF") and version >= 2 and end < size


def _checksum(file: BinaryIO, listed: bytes) -> int:
    checksum = zlib.crc32(listed)
    for start, end in _SPAN.iter_unpack(listed):
        file.seek(start)
        for at in range(start, end, _BLOCK_BYTES):
            checksum = zlib.crc32(file.read(min(_BLOCK_BYTES, end - at)), checksum)
    return checksum
