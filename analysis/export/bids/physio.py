"""Gaze, its events, pulse and ECG as BIDS physiological recordings."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ....configs.fixations import FixationSettings
from ....core.errors import UserError
from ....core.recordings import unpaused
from ....core.sampling import rate_runs, sampling_rate_hz, usual_wait_s
from ....core.session import Session
from ....core.signals import HEART_SIGNALS
from ...gaze.detect import detect_events
from ...study.timeline import declared_rate_hz
from .text import DescribedTable, column

MAX_ROWS = 30_000_000
# The recording's label, the eye, and how its columns begin in the session file.
_EYES = (("eye1", "left", "left_"), ("eye2", "right", "right_"), ("eye3", "cyclopean", ""))
_EYE_COLUMNS = {
    "x_px": "x_coordinate",
    "y_px": "y_coordinate",
    "pupil_mm": "pupil_size",
    "distance_mm": "eye_distance",
}
_TOLERANCE_STEPS = 1.5
_TOLERANCE_S = 0.025
# The steps that are tried next, as shares of the device's own.
_FINER = (0.999, 0.99, 0.9, 0.75, 0.5, 0.25)
_COLUMNS = {
    "timestamp": column(
        "When the sample was taken, on the events' clock. Interpolated where none was received.",
        "s",
    ),
    "x_coordinate": column("Gaze, rightward from the screen's left edge.", "pixel"),
    "y_coordinate": column("Gaze, downward from the screen's top edge.", "pixel"),
    "pupil_size": column("Pupil diameter.", "mm"),
    "eye_distance": column("Distance of the eye, as the tracker reports it.", "mm"),
    "received": column("1 for a sample that the device sent, 0 for a row that stands in for a missing one."),
}
_CARDIAC = {
    "ppg": column("Photoplethysmogram, unfiltered, on the sensor's own scale.", "arbitrary"),
    "ecg": column("Electrocardiogram, one lead, unfiltered, on the sensor's own scale.", "arbitrary"),
}
_EVENT_COLUMNS = {
    "onset": column("Start, on the clock of the recording's timestamp column.", "s"),
    "duration": column("Length.", "s"),
    "trial_type": column("fixation, saccade, or blink (75 to 500 ms of lost gaze)."),
    "x_coordinate": column("A fixation's mean, or a saccade's start, from the left edge.", "pixel"),
    "y_coordinate": column("A fixation's mean, or a saccade's start, from the top edge.", "pixel"),
    "end_x_coordinate": column("A saccade's end, from the left edge.", "pixel"),
    "end_y_coordinate": column("A saccade's end, from the top edge.", "pixel"),
    "amplitude": column("A saccade's size as a visual angle.", "deg"),
}

# By the end of their file names.
RunFiles = dict[str, DescribedTable]


class SampleGrid(NamedTuple):
    rate_hz: float
    # The row of each sample, and the furthest that any sample lies from its row's time.
    rows: NDArray
    error_s: float


def regular_grid(time_s: NDArray) -> SampleGrid:
    """Rows at an even rate for ordered samples. Each keeps a row of its own, and gaps get empty rows.

    BIDS readers time a row by its number, so a gap that was closed up would shift all that follows.
    Where the stamps are too uneven for the device's own rate, the rate is raised until they fit.
    """
    since_s = time_s - time_s[0]
    index = np.arange(len(time_s))
    # Where the rate changes between blocks, only the highest has a row for every sample.
    step_s = 1 / max(sampling_rate_hz(time_s[run]) for run in rate_runs(time_s))
    mean_s = since_s[-1] / index[-1]
    # Samples that came in one packet were still taken evenly, so a faster grid would only tear them apart.
    tolerance_s = max(_TOLERANCE_STEPS * max(step_s, usual_wait_s(time_s)), _TOLERANCE_S)
    grids = []
    for tried_s in (step_s, mean_s, *(step_s * factor for factor in _FINER)):
        rate_hz = float(f"{1 / tried_s:.9g}")
        # The empty rows before each sample. They never grow fewer, or two samples would share a row.
        skipped = np.maximum.accumulate(np.rint(since_s * rate_hz) - index)
        rows = index + skipped.astype(np.int64)
        grids.append(SampleGrid(rate_hz, rows, float(np.abs(rows / rate_hz - since_s).max())))
        if grids[-1].error_s <= tolerance_s:
            break
    return min(grids, key=lambda grid: grid.error_s)


def _on_grid(session: Session, stream: str) -> DescribedTable | None:
    """A stream with a row for every step of time, and what its sidecar says of that and of the device."""
    samples = session[stream].dropna(subset="time_s").sort_values("time_s", kind="stable")
    time_s = samples["time_s"].to_numpy()
    if len(time_s) < 2 or time_s[-1] == time_s[0]:
        return None
    grid = regular_grid(time_s)
    if grid.rows[-1] >= MAX_ROWS:
        raise UserError(
            f"{session.path.name}: {stream} spans {(time_s[-1] - time_s[0]) / 3600:.0f} hours, which is over "
            f"the limit of {MAX_ROWS:,} rows. Its clock may have jumped."
        )
    every = np.arange(grid.rows[-1] + 1)
    table = samples.select_dtypes("float").set_index(grid.rows).reindex(every)
    table["received"] = table["time_s"].notna()
    table["timestamp"] = np.interp(every, grid.rows, time_s).round(6)
    sidecar = {
        "SamplingFrequency": grid.rate_hz,
        "StartTime": round(float(time_s[0]), 6),
        "NominalSamplingFrequency": declared_rate_hz(session, stream),
        "MaxTimestampDeviation": round(grid.error_s, 6),
        "Manufacturer": session.attrs.get(f"{stream}_maker"),
        "ManufacturersModelName": session.attrs.get(f"{stream}_model"),
        "SoftwareVersions": session.attrs.get(f"{stream}_firmware"),
    }
    return DescribedTable(table, sidecar)


def _described(
    table: pd.DataFrame, sidecar: dict[str, Any], columns: dict[str, Any] = _COLUMNS
) -> DescribedTable:
    own_columns = {name: columns[name] for name in table.columns}
    return DescribedTable(table, sidecar | {"Columns": list(table)} | own_columns)


def heart_files(session: Session) -> RunFiles:
    files = {}
    for signal in HEART_SIGNALS:
        if found := _on_grid(session, signal):
            table = found.table.rename(columns={"value": "cardiac"})[["timestamp", "cardiac", "received"]]
            sidecar = found.sidecar | {"PhysioType": "generic"}
            columns = _COLUMNS | {"cardiac": _CARDIAC[signal]}
            files[f"recording-{signal}_physio"] = _described(table, sidecar, columns)
    return files


def gaze_files(session: Session, settings: FixationSettings) -> RunFiles:
    found = _on_grid(session, "gaze")
    if found is None:
        return {}
    samples, shared = found
    shared |= {"PhysioType": "eyetrack", "SampleCoordinateSystem": "gaze-on-screen"} | _calibration(session)
    files = {}
    for label, eye, prefix in _EYES:
        own = samples.reindex(columns=[prefix + name for name in _EYE_COLUMNS])
        own = own.set_axis(list(_EYE_COLUMNS.values()), axis=1)
        known = own.columns[own.notna().any()]
        if prefix and known.empty:
            continue
        # BIDS requires the coordinates, even where none is known.
        own = own[list(dict.fromkeys(["x_coordinate", "y_coordinate", *known]))]
        table = pd.concat([samples["timestamp"], own.round(4), samples["received"]], axis=1)
        files[f"recording-{label}_physio"] = _described(table, shared | {"RecordedEye": eye})
    files["recording-eye3_physio"].sidecar.update(_accuracy(session))
    if len(events := _gaze_events(session, settings)):
        sidecar = {
            "Description": "Found by adgaze in the combined gaze, before any exclusion.",
            "OnsetSource": "timestamp",
            "DetectionSettings": settings.model_dump(),
        }
        files["recording-eye3_physioevents"] = _described(events, sidecar, _EVENT_COLUMNS)
    return files


def _gaze_events(session: Session, settings: FixationSettings) -> pd.DataFrame:
    found = [
        detect_events(gaze["time_s"], gaze["x_px"], gaze["y_px"], session.screen, settings)
        for gaze in unpaused(session["gaze"])
    ]
    events = pd.concat(found, ignore_index=True)
    own = ["onset_s", "duration_s", "event", "x_px", "y_px", "end_x_px", "end_y_px", "amplitude_deg"]
    return events.reindex(columns=own).set_axis(list(_EVENT_COLUMNS), axis=1).round(6)


def _calibration(session: Session) -> dict[str, Any]:
    done = session.events("calibration")
    if done.empty:
        return {}
    targets_px = done["targets_px"].iloc[-1]
    return {"CalibrationCount": len(done), "CalibrationPosition": targets_px, "CalibrationUnit": "pixel"}


def _accuracy(session: Session) -> dict[str, float]:
    """From the validation of the last calibration."""
    checks = session.events("validation").reindex(columns=["purpose", "accuracy_deg"])
    opening = checks["accuracy_deg"][checks["purpose"] == "opening"].tail(1).dropna()
    return {"AverageCalibrationError": round(float(opening.iloc[0]), 4)} if len(opening) else {}
