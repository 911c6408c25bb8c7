"""The mouse pointer in place of gaze, for trying a study by hand."""

import numpy as np
from numpy.typing import NDArray
from typing_extensions import override

from ..configs.stand_ins import MouseGaze
from ..core.screen import Screen
from ..core.session_writer import Log
from .binocular import Binocular, Eye
from .recording import LOOK_START, LOOK_TARGET
from .source import Metronome, Samples, Source


class Mouse(Source):
    """Both eyes are wherever `look` last put the pointer."""

    def __init__(self, settings: MouseGaze, screen: Screen, start_s: float) -> None:
        super().__init__("gaze", "mouse", settings.rate_hz, simulated=True, model="Mouse")
        self._stamps = Metronome(start_s, settings.rate_hz)
        self._binocular = Binocular(settings.rate_hz)
        # When the pointer moved, and where to. The first is where it was before any sample that is to come.
        self._moved_s = np.array([-np.inf])
        self._points_px = np.array([screen.rect.centre])

    @override
    def look(self, looks: NDArray) -> None:
        if len(looks):
            is_earlier = self._moved_s < looks[0, LOOK_START]
            self._moved_s = np.concatenate([self._moved_s[is_earlier], looks[:, LOOK_START]])
            self._points_px = np.concatenate([self._points_px[is_earlier], looks[:, LOOK_TARGET]])

    @override
    def read(self, now_s: float, log: Log) -> Samples | None:
        time_s = self._stamps.until(now_s)
        if not len(time_s):
            return None
        move = self._moved_s.searchsorted(time_s, "right") - 1
        x_px, y_px = self._points_px[move].T
        unknown = np.full(len(time_s), np.nan)
        eye = Eye(x_px, y_px, pupil_mm=unknown, distance_mm=unknown)
        self._moved_s = self._moved_s[move[-1] :]
        self._points_px = self._points_px[move[-1] :]
        self._moved_s[0] = -np.inf
        return self._binocular.columns(time_s, eye, eye)
