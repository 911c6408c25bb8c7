"""The mouse pointer in place of gaze, for trying a study by hand."""

import numpy as np
from numpy.typing import NDArray

from ..configs.stand_ins import MouseGaze
from ..core.screen import Screen
from ..core.session_writer import Log
from .binocular import Binocular, Eye
from .source import Metronome, Samples, Source


class Mouse(Source):
    """Both eyes are wherever `look` last put the pointer."""

    def __init__(self, settings: MouseGaze, screen: Screen, start_s: float) -> None:
        super().__init__("gaze", "mouse", settings.rate_hz, simulated=True, model="Mouse")
        self._stamps = Metronome(start_s, settings.rate_hz)
        self._binocular = Binocular(settings.rate_hz)
        self._moves = np.array([[-np.inf, *screen.rect.centre]])

    def look(self, looks: NDArray) -> None:
        if len(looks):
            self._moves = np.vstack([self._moves[self._moves[:, 0] < looks[0, 0]], looks[:, :3]])

    def read(self, now_s: float, log: Log) -> Samples | None:
        time_s = self._stamps.until(now_s)
        if not len(time_s):
            return None
        move = self._moves[:, 0].searchsorted(time_s, "right") - 1
        eye = Eye(self._moves[move, 1], self._moves[move, 2], *np.full((2, len(time_s)), np.nan))
        self._moves = self._moves[move[-1] :]
        self._moves[0, 0] = -np.inf
        return self._binocular.columns(time_s, eye, eye)
