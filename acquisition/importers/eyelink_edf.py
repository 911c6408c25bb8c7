"""Reads EyeLink's binary files through SR Research's library, which the optional eyelinkio carries."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...core.errors import UserError
from ...core.tables.cells import read_bytes
from .export import Export
from .eyelink_messages import RecordingBlock, eyelink_export, timed_message
from .file import ExportFile

_COLUMNS = ["time_s", "left_x", "right_x", "left_y", "right_y", "left_pupil", "right_pupil"]
# What the library gives for an eye that was not tracked, and for one that was lost.
_UNTRACKED, _LOST = -32768, 1e8
_LONGEST_STEP_S = 10
_CONVERT = "convert it to ASC with SR Research's EDF2ASC"


def is_edf(file: ExportFile) -> bool:
    return file.head.startswith(b"SR_RESEARCH")


def read_edf(file: ExportFile) -> Iterator[Export]:
    """Times are those of eyelinkio and MNE-Python: they start at 0, and leave out pauses."""
    content = _through_library(file.path)
    samples = content["samples"]
    if len(samples) < 2:
        raise UserError(f"{file.path} is an EyeLink EDF file without samples, which adgaze needs.")
    samples[:, 0] /= 1000
    signals = samples[:, 1:]
    signals[(signals == _UNTRACKED) | (signals >= _LOST)] = np.nan
    edges = np.unique([0, *content["firsts"], len(samples)])
    # The library takes whatever follows a damaged place for samples.
    steps_s = np.diff(samples[:, 0])
    if steps_s.min() < 0 or np.delete(steps_s, edges[1:-1] - 1).max(initial=0) > _LONGEST_STEP_S:
        raise UserError(f"{file.path} is a damaged EyeLink EDF file: its clock jumps. Copy it again.")
    blocks = [RecordingBlock(samples[first, 0], samples[end - 1, 0]) for first, end in pairwise(edges)]
    texts = content["texts"].tobytes().decode("utf-8", "replace").split("\0")[:-1]
    messages = list(map(timed_message, content["stamps_ms"].tolist(), texts))
    gaze = pd.DataFrame(samples, columns=_COLUMNS)
    export = eyelink_export(file.path, gaze, messages, blocks, bool(content["pupil_is_area"]))
    _close_pauses(export, gaze, edges[1:-1])
    if content["is_cut_short"]:
        export.notes.append("It breaks off during a recording. What comes before that has been read.")
    yield export


def _through_library(path: Path) -> dict[str, NDArray]:
    if find_spec("eyelinkio") is None:
        raise UserError(
            f"{path} is an EyeLink EDF file, which only SR Research's own library can read. Install the "
            f"package eyelinkio, which carries it (pip install eyelinkio), or {_CONVERT}."
        )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "recording.edf").write_bytes(read_bytes(path))
        # Not by its path, which would put this folder's modules before the standard ones.
        code = "import runpy, sys; runpy.run_path(sys.argv[1], run_name='__main__')"
        program = Path(__file__).with_name("eyelink_library.py")
        run = subprocess.run([sys.executable, "-c", code, program], cwd=folder, capture_output=True)
        if run.returncode:
            reason = run.stderr.decode("utf-8", "replace").strip().rpartition("\n")[2] or "it crashed"
            raise UserError(
                f"{path} is an EyeLink EDF file, but SR Research's library could not read it ({reason}). "
                f"Copy it again from the tracker, or {_CONVERT}."
            )
        with np.load(Path(folder, "recording.npz")) as saved:
            return dict(saved)


def _close_pauses(export: Export, gaze: pd.DataFrame, firsts: NDArray) -> None:
    """Move each block up to the one before. `firsts` are the rows at which the later blocks begin."""
    tracker_s = gaze["time_s"].to_numpy()
    steps_s = np.diff(tracker_s, prepend=tracker_s[0])
    steps_s[firsts] = np.minimum(steps_s[firsts], steps_s[firsts - 1])
    time_s = np.cumsum(steps_s).round(4)
    message_s = np.interp([time for time, _ in export.messages], tracker_s, time_s)
    export.messages = list(zip(message_s.tolist(), (text for _, text in export.messages), strict=True))
    for showing in export.showings:
        span_s = np.interp([showing.onset_s, showing.offset_s or np.inf], tracker_s, time_s)
        showing.onset_s, showing.offset_s = span_s.tolist()
    gaze["time_s"] = time_s
    if len(firsts):  # Nothing else now shows where a stimulus or a fixation must end.
        gaze["block"] = 1 + np.searchsorted(firsts, np.arange(len(gaze)), side="right")
