"""What the console shows. This runs beside the drawing, so it must stay well under a frame."""

from collections.abc import Sequence
from typing import Any

from ...acquisition.recording import RecordingStopped
from ...stimuli.web.stimulus import WebStimulus
from ..calibration import Calibration
from ..calibration.validation import Validation
from ..screen.display import Item
from ..screen.mirror import described, layer_pictures
from ..screen.stage import Stage
from ..session.alarms import stutter_warning
from ..session.controls import Controls
from ..session.keys import KEYS
from ..session.readings import for_json, gaze_figures, heart_points, signal_state

# A share of dropped frames means little before a video has played this long.
_JUDGED_S = 2


def shown_items(stage: Stage) -> Sequence[Item]:
    """A web page is in the browser's window, so it is put together from the study's stored pictures."""
    # The thread that draws may replace them at any moment, so they are read once.
    items, layers = stage.items, stage.layers
    if items or not layers:
        return items
    is_web_page = isinstance(stage.catalogue.find(layers[0].stimulus), WebStimulus)
    return layer_pictures(stage.catalogue, layers) if is_web_page else items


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
            state |= signal_state(stage.recording, stage.now())
        except RecordingStopped as error:
            state["alarms"] = {"recorder": str(error)}
    return state


def stutter(stage: Stage) -> str:
    """A warning once frames are dropped as they are in viewings that the analysis leaves out."""
    dropped = [
        playback.dropped
        for playback in list(stage.display.playbacks)
        if playback.played_s >= min(_JUDGED_S, playback.video.duration_s)
    ]
    return stutter_warning(dropped, stage.study.config.exclusions.max_dropped_frames)


def heart_trace(stage: Stage) -> list[Any]:
    return heart_points(stage.recording, stage.rig, stage.now()) if stage.recording else []


def quality(stage: Stage, calibration: Calibration) -> dict[str, Any]:
    """The last few seconds of gaze, and the latest validation."""
    figures = gaze_figures(stage.recording, stage.screen, stage.now()) if stage.recording else {}
    return figures | {"validation": calibration.latest and _validation(calibration.latest)}


def _validation(validation: Validation) -> dict[str, Any]:
    figures = ("accuracy_deg", "rms_s2s_deg", "loss")
    return {
        "purpose": validation.purpose,
        "attempt": validation.attempt,
        "passed": not validation.fault,
        "limit_deg": validation.limit_deg,
        "eyes": {
            eye: for_json([validation.mean(figure, eye) for figure in figures], 2)
            for eye in validation.targets[0].quality
        },
        "targets": for_json(
            [(*one.point, one.quality["both"].accuracy_deg) for one in validation.targets], 2
        ),
    }
