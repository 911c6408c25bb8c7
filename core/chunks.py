"""Packs columns of numbers as HDF5's shuffle, gzip and Fletcher-32 filters would, in a fraction of the time.

The low bytes of measured numbers are noise, on which gzip spends most of its time and gains nothing. They go
into the gzip stream unpacked (RFC 1951, section 3.2.4), which any reader accepts.
"""

import math
import struct
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

# An unpacked block holds up to 65,535 bytes, and has one for each row.
CHUNK_ROWS = 16384
# Fletcher-32 accepts a chunk of nothing but zeros. Gzip does not, and has a checksum of its own.
FILTERS = {"shuffle": True, "compression": "gzip", "compression_opts": 1, "fletcher32": True}
_ZLIB_HEADER = b"\x78\x01"
# Bytes that repeat their neighbour less often than this are taken for noise.
_LEAST_REPEATS = 0.25


def even_chunk_rows(rows: int) -> int:
    """The size of chunks that leaves the last one nearly full."""
    return math.ceil(rows / math.ceil(rows / CHUNK_ROWS))


def write_rows(dataset: Any, start: int, values: NDArray) -> None:
    """Write into a dataset that has `FILTERS`. Chunks that are only partly covered are left to HDF5."""
    (chunk_rows,) = dataset.chunks
    end = start + len(values)
    at = start
    while at < end:
        chunk_start = at - at % chunk_rows
        stop = min(chunk_start + chunk_rows, end)
        part = values[at - start : stop - start]
        if at == chunk_start and (stop,) == dataset.maxshape:  # HDF5 stores the last chunk whole too.
            part = np.pad(part, (0, chunk_rows - len(part)))
        if len(part) == chunk_rows:
            dataset.id.write_direct_chunk((at,), _packed(part))
        else:
            dataset[at:stop] = part
        at = stop


def _packed(values: NDArray) -> bytes:
    # Shuffled: every value's first byte, then every value's second, and so on.
    planes = np.ascontiguousarray(values).view(np.uint8).reshape(len(values), -1).T.copy()
    repeats = np.count_nonzero(planes[:, 1:] == planes[:, :-1], axis=1) / len(values)
    packer = zlib.compressobj(1, wbits=-15)
    blocks = [_ZLIB_HEADER]
    for plane, share in zip(planes, repeats, strict=True):
        if share < _LEAST_REPEATS:
            unpacked_header = struct.pack("<BHH", 0, len(plane), len(plane) ^ 0xFFFF)
            blocks += [unpacked_header, plane.tobytes()]
        else:  # a full flush ends on a whole byte, and keeps later blocks from referring back
            blocks += [packer.compress(plane.data), packer.flush(zlib.Z_FULL_FLUSH)]
    blocks.append(packer.flush())
    blocks.append(struct.pack(">I", zlib.adler32(planes.data)))
    stream = b"".join(blocks)
    return stream + fletcher32(stream)


def fletcher32(content: bytes) -> bytes:
    """As HDF5 stores it: over big-endian pairs of bytes, with 65,535 for a remainder of 0."""
    words = np.frombuffer(content + bytes(len(content) % 2), ">u2")
    running = np.cumsum(words, dtype=np.uint64)
    sums = int(running[-1]), int(running.sum())
    return struct.pack("<HH", *((total - 1) % 65535 + 1 if total else 0 for total in sums))
