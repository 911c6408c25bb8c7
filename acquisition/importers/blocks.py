"""Reads the text files that hold samples in blocks: EyeLink ASC and psychopy_tobii_controller."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ...configs.columns import ColumnMapping
from ...core.errors import UserError
from .export import Export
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
            na_values=["."],
            skipinitialspace=True,
            quoting=csv.QUOTE_NONE,
        )
    except ValueError as error:
        raise UserError(f"{path} has a damaged line of samples ({error}). Export it again.") from error
    return table.set_axis(list(columns), axis=1)


def is_eyelink(path: Path, head: bytes) -> bool:
    return ".asc" in path.name.lower()[-7:] or head.startswith(b"** CONVERTED FROM")


def read_eyelink(path: Path, data: bytes) -> Export:
    """The blocks share one clock, so the pauses between them stay as they were."""
    export = Export(path, "EyeLink", ColumnMapping(units="px", origin="top-left"))
    export.messages = [
        (float(stamp) / 1000, text.decode("utf-8", "replace").strip())
        for stamp, text in re.findall(rb"\nMSG\s+(\d+\.?\d*)[ \t]([^\n]*)", data)
    ]
    blocks = [_eyelink_block(path, block) for block in data.split(b"\nSTART\t")[1:]]
    blocks = [block for block in blocks if len(block)]
    if not blocks:
        raise UserError(f"{path} holds no samples. Convert the EDF file again, with samples and events.")
    export.gaze = gaze = pd.concat(blocks, ignore_index=True)
    corners = rb"_COORDS[ =]+" + rb" +".join([rb"(-?\d+)\.?\d*"] * 4)
    stated = re.findall(b"GAZE" + corners, data) or re.findall(b"DISPLAY" + corners, data)
    if len(set(stated)) > 1:
        raise UserError(f"{path} changes its screen coordinates between blocks. Export the parts apart.")
    if stated:
        left, top, right, bottom = map(int, stated[0])
        # The last pixel is meant, as in 1919, but many scripts send the size, as in 1920.
        width, height = (size + size % 2 for size in (abs(right - left), abs(bottom - top)))
        export.resolution = (width, height) if width and height else None
        for axis, start, end in (("_x", left, right), ("_y", top, bottom)):
            for name in gaze.columns[gaze.columns.str.endswith(axis)]:
                gaze[name] = (gaze[name] - start) * (-1 if end < start else 1)
    return export


def _eyelink_block(path: Path, block: bytes) -> pd.DataFrame:
    found = re.search(rb"\nSAMPLES\t(\w+)([^\n]*)", block)
    if not found:
        return pd.DataFrame()
    if found[1] != b"GAZE":
        raise UserError(f"{path} holds {found[1].decode()} samples. Convert the EDF file with gaze (-sg).")
    eyes = [side for side in ("left", "right") if side.upper().encode() in found[2].split()]
    columns = ["time_s", *(f"{side}_{part}" for side in eyes for part in ("x", "y", "size"))]
    # A file that was cut short ends in part of a line.
    end = block.find(b"\nEND\t")
    samples = _sample_lines(path, block[found.end() : end if end >= 0 else block.rfind(b"\n")], columns)
    if re.search(rb"RATE\s+2000", found[2]):  # Whole milliseconds then come twice.
        samples["time_s"] += 0.5 * samples["time_s"].duplicated()
    samples["time_s"] /= 1000
    if scaler := re.search(rb"\nPRESCALER\s+([1-9]\d*)", block[: found.start()]):
        samples[columns[1:]] /= int(scaler[1])
    # Pupil size is in the camera's own units, not in millimetres.
    return samples.drop(columns=[f"{side}_size" for side in eyes])


def is_tobii_controller(head: bytes) -> bool:
    return b"\nSession Start" in head[:1000] and b"GazePointXLeft" in head[:1000]


def read_tobii_controller(path: Path, data: bytes) -> Export:
    """Each block's clock starts at 0, so the blocks are laid end to end."""
    columns = ["time_s", *(f"{s}_{part}" for s in ("left", "right") for part in ("x", "y", "pupil", "valid"))]
    blocks, messages, start_s = [], [], 0.0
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
    # Positions are in the unit of the PsychoPy window, which is not stated. Only pixels reach 100.
    reach = np.abs(gaze[["left_x", "left_y", "right_x", "right_y"]]).max(axis=1).quantile(0.9)
    mapping = ColumnMapping(units="px" if reach > 100 else None, origin="centre-y-up")
    return Export(path, "psychopy_tobii_controller", mapping, gaze, {}, stated_resolution(data), messages)
