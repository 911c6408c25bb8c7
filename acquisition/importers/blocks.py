"""Reads the text files of psychopy_tobii_controller, which hold their samples in blocks."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ...configs.columns import ColumnMapping
from ...core.errors import UserError
from ..binocular import EYES
from .export import PIXELS_EXTENT, Export
from .table import stated_resolution

# Long enough that no fixation is bridged from one block to the next.
BLOCK_GAP_S = 0.25


def _sample_lines(path: Path, block: bytes, columns: Sequence[str]) -> pd.DataFrame:
    """The leading columns of the lines that start with a digit."""
    lines = re.sub(rb"\n[^\d\n][^\n]*", b"", block).partition(b"\n")[2]
    if not lines.strip():
        return pd.DataFrame(columns=list(columns), dtype=float)
    try:
        table = pd.read_csv(
            io.BytesIO(lines),
            sep="\t",
            header=None,
            usecols=range(len(columns)),
            dtype=float,
            quoting=csv.QUOTE_NONE,
        )
    except ValueError as error:
        raise UserError(f"{path} has a damaged line of samples ({error}). Export it again.") from error
    return table.set_axis(list(columns), axis=1)


def is_tobii_controller(head: bytes) -> bool:
    return b"\nSession Start" in head[:1000] and b"GazePointXLeft" in head[:1000]


def read_tobii_controller(path: Path, data: bytes) -> Export:
    """Each block's clock starts at 0, so the blocks are laid end to end."""
    columns = ["time_s", *(f"{eye}_{part}" for eye in EYES for part in ("x", "y", "pupil", "valid"))]
    blocks, messages = [], []
    start_s = 0.0
    for block in data.split(b"\nSession Start")[1:]:
        samples = _sample_lines(path, re.split(rb"\nTimeStamp\tEvent", block)[0], columns)
        samples = samples.dropna(subset="left_valid")  # Events, where they are embedded
        if len(samples):
            for stamp, text in re.findall(rb"\n(-?\d+\.?\d*)\t+([^\t\n]+)(?=\n)", block):
                messages.append((start_s + float(stamp) / 1000, text.decode("utf-8", "replace").strip()))
            blocks.append(samples.assign(time_s=start_s + samples["time_s"] / 1000))
            start_s = blocks[-1]["time_s"].iloc[-1] + BLOCK_GAP_S
    if not blocks:
        raise UserError(f"{path} holds no samples.")
    gaze = pd.concat(blocks, ignore_index=True)
    for flag in ("left_valid", "right_valid"):
        gaze[flag] = gaze[flag] == 1
    # Positions are in the unit of the PsychoPy window, which is not stated.
    extent = np.abs(gaze[["left_x", "left_y", "right_x", "right_y"]]).max(axis=1).quantile(0.9)
    mapping = ColumnMapping(units="px" if extent > PIXELS_EXTENT else None, origin="centre-y-up")
    resolution = stated_resolution(data)
    return Export(path, "psychopy_tobii_controller", mapping, gaze, resolution=resolution, messages=messages)
