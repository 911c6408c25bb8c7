"""Tells the simulated pupil what is on the screen."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...acquisition.virtual import VirtualRecording
from ...stimuli.light import scene_luminance
from ..screen.stage import Stage
from .effects import effects_on

# What has no known light is mostly a web page.
_UNKNOWN_LUMINANCE = 0.6


def show_to_pupil(stage: Stage, scenes: Mapping[str, Any]) -> None:
    """Only on the virtual clock: in a live rehearsal, measuring a video's light would hold up its frames."""
    pupil = stage.recording.pupil if isinstance(stage.recording, VirtualRecording) else None
    if not pupil:
        return
    background = stage.study.config.appearance.background
    time_s, luminance = scene_luminance(scenes, stage.screen.rect, background, stage.catalogue)
    shown = set(scenes["stimulus"]) - {""}
    dilation_mm = sum(effect.pupil_mm for stimulus in shown for effect in effects_on(stage, stimulus))
    pupil.show(time_s, np.nan_to_num(luminance, nan=_UNKNOWN_LUMINANCE), dilation_mm)
