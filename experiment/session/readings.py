"""The latest of a recording's signals, for a page to draw. This must stay well under a frame."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...acquisition.recording import Recording
from ...analysis.gaze.quality import windowed_precision
from ...configs.rig import Rig
from ...core.sampling import sampling_rate_hz
from ...core.screen import Screen
from ...core.signals import HEART_SIGNALS
from ..calibration.head_position import is_well_placed
from .alarms import alarms

_TRAIL_S, _QUALITY_S, _HEART_S = 0.5, 3, 6
_TRAIL_POINTS, _HEART_STRETCHES = 30, 240


def for_json(values: ArrayLike, digits: int) -> Any:
    """For JSON, which has no NaN."""
    array = np.round(np.asarray(values, float), digits)
    return np.where(np.isfinite(array), array, None).tolist()  # type: ignore[call-overload]


def signal_state(recording: Recording, now_s: float) -> dict[str, Any]:
    status = recording.status()
    gaze = recording.recent("gaze", now_s - _TRAIL_S, math.inf)
    step = len(gaze["time_s"]) // (_TRAIL_POINTS + 1) + 1
    return {
        "recording": True,
        "streams": list(status.rate_hz),
        "alarms": alarms(status),
        "warnings": status.warnings,
        "credit": status.credit,
        "gaze": for_json(np.column_stack([gaze["x_px"][::step], gaze["y_px"][::step]]), 0),
        "head": {eye: for_json(place, 3) for eye, place in status.head.items()},
        "well_placed": is_well_placed(status.head),
    }


def heart_points(recording: Recording, rig: Rig, now_s: float) -> list[Any]:
    """The ECG or else the pulse, as pairs of a share of the way across the plot and a value."""
    signal = next((name for name in HEART_SIGNALS if name in rig.devices), None)
    if not signal:
        return []
    start_s = now_s - _HEART_S
    recent = recording.recent(signal, start_s, math.inf)
    if not len(recent["time_s"]):
        return []
    kept = _extremes(recent["value"], _HEART_STRETCHES)
    across = (recent["time_s"][kept] - start_s) / _HEART_S
    values = recent["value"][kept]
    if np.isfinite(values).any():
        low, high = np.nanmin(values), np.nanmax(values)
        # A flat line goes through the middle, and keeps its gaps.
        values = (values - low) / (high - low) if high > low else values - low + 0.5
    return for_json(np.column_stack([across, values]), 3)


def _extremes(values: NDArray, stretches: int) -> NDArray:
    """Where each stretch is lowest and highest. Taking every nth sample would miss most R peaks."""
    length = math.ceil(len(values) / stretches)
    rows = np.pad(values, (0, -len(values) % length), "edge").reshape(-1, length)
    starts = length * np.arange(len(rows))
    return np.union1d(starts + rows.argmin(axis=1), starts + rows.argmax(axis=1))


def gaze_figures(recording: Recording, screen: Screen, now_s: float) -> dict[str, Any]:
    """Of the last few seconds."""
    gaze = recording.recent("gaze", now_s - _QUALITY_S, math.inf)
    time_s = gaze.get("time_s", np.empty(0))
    if len(time_s) < 2:
        return {}
    distance_mm = np.concatenate([gaze.get(f"{eye}_distance_mm", []) for eye in ("left", "right")])
    return {
        "valid": float(np.isfinite(gaze["x_px"]).mean()),
        "rate_hz": for_json(sampling_rate_hz(time_s), 0),
        "rms_s2s_deg": for_json(windowed_precision(time_s, gaze["x_px"], gaze["y_px"], screen)[0], 2),
        "distance_mm": for_json(_mean(distance_mm), 0),
    }


def _mean(values: NDArray) -> float:
    values = values[np.isfinite(values)]
    return float(values.mean()) if len(values) else math.nan
