"""What the console shows. This runs beside the drawing, so it must stay well under a frame."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...acquisition.recording import Recording, RecordingStopped
from ...analysis.gaze.quality import windowed_precision
from ...core.sampling import sampling_rate_hz
from ...core.signals import HEART_SIGNALS
from ...stimuli.web.stimulus import WebStimulus
from ..calibration import Calibration
from ..calibration.head_position import is_well_placed
from ..calibration.validation import Validation
from ..screen.display import Item
from ..screen.mirror import described, layer_pictures
from ..screen.stage import Stage
from ..session.alarms import alarms, stutter_warning
from ..session.controls import Controls
from ..session.keys import KEYS

_TRAIL_S, _QUALITY_S, _HEART_S = 0.5, 3, 6
_TRAIL_POINTS, _HEART_STRETCHES = 30, 240
# A share of dropped frames means little before a video has played this long.
_JUDGED_S = 2


def _plain(values: ArrayLike, digits: int) -> Any:
    """For JSON, which has no NaN."""
    array = np.round(np.asarray(values, float), digits)
    return np.where(np.isfinite(array), array, None).tolist()  # type: ignore[call-overload]


def shown_items(stage: Stage) -> Sequence[Item]:
    """A web page is in the browser's window, so it is put together from the study's stored pictures."""
    if (
        stage.items
        or not stage.layers
        or not isinstance(stage.catalogue.find(stage.layers[0].stimulus), WebStimulus)
    ):
        return stage.items
    return layer_pictures(stage.catalogue, stage.layers)


def live_state(controls: Controls) -> dict[str, Any]:
    """What changes from moment to moment."""
    stage = controls.stage
    items = shown_items(stage)
    state = {
        "activity": controls.activity,
        "trial": stage.trial if controls.in_trial else "",
        "done": controls.trials_done,
        "total": controls.trials_total,
        "left_s": controls.left_s,
        "decision": controls.decision and controls.decision._asdict(),
        "pending": sorted(controls.pending.copy()),
        "offered": [command for command in KEYS if controls.offers(command)],
        "prompt": controls.prompt(),
        "draft": controls.notes.draft,
        "items": [described(item) for item in items],
        "video": next((layer.rect for layer in stage.layers if not items), None),
        "recording": False,
        "alarms": {},
    }
    if stage.recording and controls.activity != "Saving":
        try:
            state |= _signals(stage, stage.recording)
        except RecordingStopped as error:
            state["alarms"] = {"recorder": str(error)}
    return state


def _signals(stage: Stage, recording: Recording) -> dict[str, Any]:
    status, now_s = recording.status(), stage.now()
    gaze = recording.recent("gaze", now_s - _TRAIL_S, math.inf)
    step = len(gaze["time_s"]) // (_TRAIL_POINTS + 1) + 1
    return {
        "recording": True,
        "streams": list(status.rate_hz),
        "alarms": alarms(status),
        "warnings": status.warnings,
        "credit": status.credit,
        "gaze": _plain(np.column_stack([gaze["x_px"][::step], gaze["y_px"][::step]]), 0),
        "head": {eye: _plain(place, 3) for eye, place in status.head.items()},
        "well_placed": is_well_placed(status.head),
    }


def heart_trace(stage: Stage) -> list[Any]:
    """The ECG or else the pulse, as pairs of a share of the way across the plot and a value."""
    signal = next((name for name in HEART_SIGNALS if name in stage.rig.devices), None)
    if not (stage.recording and signal):
        return []
    start_s = stage.now() - _HEART_S
    recent = stage.recording.recent(signal, start_s, math.inf)
    if not len(recent["time_s"]):
        return []
    kept = _extremes(recent["value"], _HEART_STRETCHES)
    across, values = (recent["time_s"][kept] - start_s) / _HEART_S, recent["value"][kept]
    if np.isfinite(values).any():
        low, high = np.nanmin(values), np.nanmax(values)
        values = (values - low) / (high - low) if high > low else values * 0 + 0.5
    return _plain(np.column_stack([across, values]), 3)


def _extremes(values: NDArray, stretches: int) -> NDArray:
    """Where each stretch is lowest and highest. Taking every nth sample would miss most R peaks."""
    length = math.ceil(len(values) / stretches)
    rows = np.pad(values, (0, -len(values) % length), "edge").reshape(-1, length)
    starts = length * np.arange(len(rows))
    return np.union1d(starts + rows.argmin(axis=1), starts + rows.argmax(axis=1))


def stutter(stage: Stage) -> str:
    """A warning once frames are dropped as they are in viewings that the analysis leaves out."""
    dropped = [
        playback.dropped
        for playback in list(stage.display.playbacks)
        if playback.played_s >= min(_JUDGED_S, playback.video.duration_s)
    ]
    return stutter_warning(dropped, stage.study.config.exclusions.max_dropped_frames)


def quality(stage: Stage, calibration: Calibration) -> dict[str, Any]:
    """The last few seconds of gaze, and the latest validation."""
    figures: dict[str, Any] = {"validation": calibration.latest and _validation(calibration.latest)}
    gaze = stage.recording.recent("gaze", stage.now() - _QUALITY_S, math.inf) if stage.recording else {}
    if len(time_s := gaze.get("time_s", np.empty(0))) > 1:
        distance_mm = np.concatenate([gaze.get(f"{eye}_distance_mm", []) for eye in ("left", "right")])
        figures |= {
            "valid": float(np.isfinite(gaze["x_px"]).mean()),
            "rate_hz": _plain(sampling_rate_hz(time_s), 0),
            "rms_s2s_deg": _plain(windowed_precision(time_s, gaze["x_px"], gaze["y_px"], stage.screen)[0], 2),
            "distance_mm": _plain(_mean(distance_mm), 0),
        }
    return figures


def _mean(values: NDArray) -> float:
    values = values[np.isfinite(values)]
    return float(values.mean()) if len(values) else math.nan


def _validation(validation: Validation) -> dict[str, Any]:
    figures = ("accuracy_deg", "rms_s2s_deg", "loss")
    return {
        "purpose": validation.purpose,
        "attempt": validation.attempt,
        "passed": not validation.fault,
        "limit_deg": validation.limit_deg,
        "eyes": {
            eye: _plain([validation.mean(figure, eye) for figure in figures], 2)
            for eye in validation.targets[0].quality
        },
        "targets": _plain([(*one.point, one.quality["both"].accuracy_deg) for one in validation.targets], 2),
    }
