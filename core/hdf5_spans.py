"""Where things lie among the bytes of an HDF5 file."""

from collections.abc import Iterable
from typing import Any

import h5py

# The first byte of a stretch, and the one after its last.
Span = tuple[int, int]


def number_spans(file: Any) -> list[Span]:
    """The values of every column but those of text. A chunk that skipped a filter is left out."""
    spans: list[Span] = []
    chunks: list[Any] = []
    for group in file.values():
        for dataset in group.values() if isinstance(group, h5py.Group) else ():
            if not isinstance(dataset, h5py.Dataset) or dataset.dtype.kind == "O":
                continue
            if dataset.chunks:
                dataset.id.chunk_iter(chunks.append)
            elif start := dataset.id.get_offset():
                spans.append((start, start + dataset.nbytes))
    return spans + [(one.byte_offset, one.byte_offset + one.size) for one in chunks if not one.filter_mask]


def spans_between(spans: Iterable[Span], size: int) -> list[Span]:
    """All the rest of a file."""
    between, at = [], 0
    for start, end in [*sorted(spans), (size, size)]:
        if (start := min(start, size)) > at:
            between.append((at, start))
        at = end
    return between
