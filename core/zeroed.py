"""Finds stretches that a disk replaced with zeros in a session file of format 1, which has no checksums."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

# Disks lose whole sectors, and the smallest holds 64 numbers, of which it may cut through one.
_SECTOR_VALUES = 63
_EYES = ("left_", "right_")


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
