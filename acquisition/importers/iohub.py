"""Reads the HDF5 file in which PsychoPy's ioHub keeps the events of one session or several."""

import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...configs.columns import ColumnMapping
from ...core.errors import UserError
from . import hdf5
from .export import PIXELS_EXTENT, Export, NoRecording
from .file import ExportFile

_EVENTS = "data_collection/events"
_SAMPLE_TABLES = ("BinocularEyeSampleEvent", "GazepointSampleEvent", "MonocularEyeSampleEvent")
_FIELDS = re.compile(
    r"time|session_id|filter_id|status|eye|(left_|right_)?(gaze_[xy]|pupil_measure\d(_type)?)"
)
# ioHub's EyeTrackerConstants for the eyes, and for the kinds of pupil size in order of preference.
_EYE_PREFIXES = {21: "left_", 22: "right_"}
_PUPIL_UNITS: dict[int, Any] = {77: "mm", 71: "diameter", 70: "area"}
# The status of a sample of two eyes in which this eye was found.
_FOUND = {"left_": (0, 2), "right_": (0, 20)}


def is_iohub(file: ExportFile) -> bool:
    return hdf5.holds(file, _EVENTS)


def read_iohub(file: ExportFile) -> Iterator[Export]:
    path = file.path
    exports = []
    with hdf5.opened(path, "ioHub") as content:
        events = content[_EVENTS]
        sessions = hdf5.array(path, content["data_collection/session_meta_data"])
        tables = [events.get(f"eyetracker/{name}") for name in _SAMPLE_TABLES]
        tables = [
            hdf5.array(path, table, list(filter(_FIELDS.fullmatch, table.dtype.names)))
            for table in tables
            if table is not None
        ]
        for session_row in sessions:
            # A filter's output is stored among the tracker's own samples.
            own = [
                rows[(rows["session_id"] == session_row["session_id"]) & (rows["filter_id"] == 0)]
                for rows in tables
            ]
            if any(map(len, own)):
                samples = max(own, key=len)
                export = _export(file, samples[np.argsort(samples["time"], kind="stable")], session_row)
                export.messages = _messages(path, events, session_row["session_id"])
                if len(sessions) > 1:
                    export.recording = f"{_text(session_row['code'])} ({session_row['session_id']})"
                exports.append(export)
    if not exports:
        raise NoRecording(
            f"{path} is an ioHub file without gaze samples. The eye tracker was never recording."
        )
    yield from exports


def _export(file: ExportFile, samples: NDArray, session_row: Any) -> Export:
    """Positions count from the centre, in the unit of the experiment's window, which is not stored."""
    gaze = pd.DataFrame({"time_s": samples["time"].astype(float)})
    export = Export(file.path, "ioHub", ColumnMapping(), gaze)
    # How our columns begin, by how ioHub's do. Its table of one eye has no prefix, and a field for the eye.
    if "gaze_x" in (samples.dtype.names or ()):
        eyes = {"": _EYE_PREFIXES.get(int(samples["eye"][0]), "")}
    else:
        eyes = {prefix: prefix for prefix in _FOUND}
    extent = 0.0
    for theirs, ours in eyes.items():
        is_found = np.isin(samples["status"], _FOUND.get(theirs, 0))
        gaze[f"{ours}valid"] = is_found
        for axis in "xy":
            gaze[ours + axis] = samples[f"{theirs}gaze_{axis}"].astype(float)
        from_centre = gaze.loc[is_found, [f"{ours}x", f"{ours}y"]].abs().max(axis=1)
        extent = max(extent, from_centre.quantile(0.9))
        if is_found.any() and (pupil := _pupil(samples, theirs, int(is_found.argmax()))):
            gaze[f"{ours}pupil"], export.pupil_unit = pupil

    units = file.mapping.units if file.mapping else None
    if units is None and not extent > PIXELS_EXTENT:
        raise UserError(
            f"{file.path} gives gaze in the units of the experiment's window, but does not say which. "
            'In a column mapping, give units = "height" (Builder\'s default), "norm" or "px".',
            arguments=["columns"],
        )
    export.mapping = ColumnMapping(units=units or "px", origin="centre-y-up")
    with contextlib.suppress(ValueError, AttributeError):
        variables = json.loads(_text(session_row["user_variables"]))
        export.variables = {name: str(value) for name, value in variables.items()}
    export.participant = export.variables.pop("participant", None)
    return export


def _pupil(samples: NDArray, prefix: str, found_row: int) -> tuple[NDArray, Any] | None:
    for kind, unit in _PUPIL_UNITS.items():
        for field in (f"{prefix}pupil_measure1", f"{prefix}pupil_measure2"):
            if samples[f"{field}_type"][found_row] == kind and samples[field][found_row] > 0:
                return samples[field].astype(float), unit
    return None


def _messages(path: Path, events: Any, session_id: int) -> list[tuple[float, str]]:
    if "experiment/MessageEvent" not in events:
        return []
    rows = hdf5.array(path, events["experiment/MessageEvent"], ["session_id", "time", "msg_offset", "text"])
    rows = rows[rows["session_id"] == session_id]
    return sorted((float(row["time"] + row["msg_offset"]), _text(row["text"])) for row in rows)


def _text(stored: bytes) -> str:
    return stored.decode("utf-8", "replace").strip()
