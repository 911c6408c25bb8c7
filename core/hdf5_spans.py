"""Where things lie among the bytes of an HDF5 file."""

from collections.abc import Iterable
from typing import Any

import h5py

# The first byte of a stretch, and the one after its last.
ByteSpan = tuple[int, int]


def number_spans(columns: Iterable[Any]) -> list[ByteSpan]:
    """The values of those low-level datasets that hold no text. A chunk that skipped a filter is left out."""
    spans: list[ByteSpan] = []
    chunks: list[Any] = []
    for column in columns:
        if column.dtype.kind == "O":
            continue
        if start := column.get_offset():
            spans.append((start, start + column.get_storage_size()))
        elif column.get_create_plist().get_layout() == h5py.h5d.CHUNKED:
            column.chunk_iter(chunks.append)
    return spans + [(one.byte_offset, one.byte_offset + one.size) for one in chunks if not one.filter_mask]


def spans_between(spans: Iterable[ByteSpan], size: int) -> list[ByteSpan]:
    """All the rest of a file."""
    between = []
    at = 0
    for start, end in [*sorted(spans), (size, size)]:
        start = min(start, size)
        if start > at:
            between.append((at, start))
        at = end
    return between
