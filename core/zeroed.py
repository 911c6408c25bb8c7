"""Finds stretches that a disk replaced with zeros in a session file of format 1, which has no checksums."""

import re
import struct
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .hdf5_spans import number_spans, spans_between
from .signals import SIGNALS

# Disks lose whole sectors, and the smallest holds 64 numbers, of which it may cut through one.
_SECTOR_VALUES = 63
_EYES = ("left_", "right_")
# HDF5 keeps text in "global heaps". A heap starts with its size, and each entry with its number and size.
_HEAP = re.compile(rb"GCOL\x01\0\0\0(.{8})", re.DOTALL)
_ENTRY = struct.Struct("<H6xQ")


def has_zeroed_text(path: Path, file: h5py.File) -> bool:
    """Ask before reading any text: HDF5 never returns from a heap with zeros in place of an entry."""
    # The streams are nearly all of a large file, and need not be searched.
    streams = [name for name in map(str, file) if name in SIGNALS or name.startswith("stream_")]
    groups = [h5py.h5g.open(file.id, name.encode()) for name in streams]
    columns = (h5py.h5d.open(group, name) for group in groups for name in group)
    with path.open("rb") as raw:
        for start, end in spans_between(number_spans(columns), path.stat().st_size):
            raw.seek(start)
            content = raw.read(end - start)
            for heap in _HEAP.finditer(content):
                heap_size = int.from_bytes(heap[1], "little")
                if _has_zeros(content[heap.end() : heap.start() + heap_size]):
                    return True
    return False


def _has_zeros(entries: bytes) -> bool:
    at = 0
    while at + _ENTRY.size <= len(entries):
        number, size = _ENTRY.unpack_from(entries, at)
        if number == 0:  # the free space, which is all the rest
            return size != len(entries) - at
        at += _ENTRY.size
        if 0 in entries[at : at + size]:
            return True
        padding = -size % 8
        at += size + padding
    return False


def zero_runs(values: NDArray) -> list[slice]:
    is_zero = values == 0
    if np.count_nonzero(is_zero) < _SECTOR_VALUES:
        return []
    edges = np.flatnonzero(np.diff(is_zero, prepend=False, append=False)).reshape(-1, 2)
    return [slice(start, end) for start, end in edges if end - start >= _SECTOR_VALUES]


def evident_damage(name: str, table: pd.DataFrame) -> str:
    """What no device or importer can have written into this table; empty if there is nothing."""
    if "time_s" in table and zero_runs(table["time_s"].to_numpy()):
        return f"time stamps of {name} are zeros"
    if name != "gaze":
        return ""
    for axis in table.columns.intersection(["x_px", "y_px"]):
        for run in zero_runs(table[axis].to_numpy()):
            eyes = table.iloc[run].reindex(columns=[eye + axis for eye in _EYES])
            if (eyes.abs() > 0).any(axis=1).mean() > 0.5:  # combined gaze is the eyes' mean
                return "gaze is zeros where the eyes were seen elsewhere"
    return ""


def drop_zeroed_gaze(gaze: pd.DataFrame) -> int:
    """Blank positions that stay at exactly 0 on one axis only, and count them.

    That is damage, or else a device that holds gaze at the screen's edge. Zeros on both axes are how
    some devices say that gaze was lost, and stay.
    """
    dropped = np.zeros(len(gaze), bool)
    for prefix in ("", *_EYES):
        pair = [f"{prefix}x_px", f"{prefix}y_px"]
        if not set(pair) <= set(gaze.columns):
            continue
        rows = np.zeros(len(gaze), bool)
        for own, other in (pair, pair[::-1]):
            for run in zero_runs(gaze[own].to_numpy()):
                if gaze[other].to_numpy()[run].any():
                    rows[max(run.start - 1, 0) : run.stop + 1] = True  # the neighbours may be half zeros
        if rows.any():
            gaze.loc[rows, pair] = np.nan
            dropped |= rows
    return int(dropped.sum())
