"""A simulated pupil. Its model is not the analysis's, which must not be able to fit it exactly."""

import math

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

_STEP_S = 0.1
_FIELD_DEG2 = 1000
_DILATION_LAG_S = 0.8


def steady_mm(luminance_cd_m2: NDArray | float) -> NDArray | float:
    """The formula of Stanley and Davies (1995)."""
    flux = (luminance_cd_m2 * _FIELD_DEG2 / 846) ** 0.41
    return 7.75 - 5.75 * flux / (flux + 2)


class Pupil:
    """A nerve signal, which rises at once with light and fades slowly, pulls on a sluggish iris."""

    def __init__(self, rng: Generator, start_s: float) -> None:
        self._white_cd_m2, self._room_cd_m2 = rng.uniform(120, 250), rng.uniform(2, 12)
        self._gain = rng.uniform(0.6, 1.1)
        self._latency_s = rng.uniform(0.2, 0.35)
        time_constants_s = rng.uniform(0.8, 2.5), rng.uniform(0.25, 0.5), _DILATION_LAG_S
        self._rates = [1 - math.exp(-_STEP_S / one) for one in time_constants_s]
        self._usual_mm = steady_mm(self._room_cd_m2 + 0.1 * self._white_cd_m2)
        # Rows of (time_s, what the light asks for, what the stimulus adds), the first of them in force.
        self._plan = [np.array([[-math.inf, 0, 0]])]
        # The last two steps, and the state at the second.
        self._steps_s = np.array([start_s - _STEP_S, start_s])
        self._sizes_mm = np.zeros(2)
        self._state_mm = 0.0, 0.0, 0.0

    def show(self, time_s: NDArray, luminance: NDArray, dilation_mm: float) -> None:
        asked_mm = self._gain * (steady_mm(self._room_cd_m2 + luminance * self._white_cd_m2) - self._usual_mm)
        self._plan.append(np.c_[time_s + self._latency_s, asked_mm, np.full(len(time_s), dilation_mm)])

    def change_mm(self, time_s: NDArray) -> NDArray:
        """From the usual size, for rising times after those of the last call."""
        count = max(math.ceil((time_s[-1] - self._steps_s[-1]) / _STEP_S), 0)
        steps_s = self._steps_s[-1] + _STEP_S * np.arange(1, count + 1)
        plan = np.concatenate(self._plan)
        rows = plan[:, 0].searchsorted(steps_s - _STEP_S / 2, "right") - 1
        fading, moving, following = self._rates
        nerve_mm, reflex_mm, dilation_mm = self._state_mm
        sizes_mm = []
        for asked_mm, added_mm in plan[rows, 1:].tolist():
            nerve_mm += (asked_mm - nerve_mm) * (1 if asked_mm < nerve_mm else fading)
            reflex_mm += (nerve_mm - reflex_mm) * moving
            dilation_mm += (added_mm - dilation_mm) * following
            sizes_mm.append(reflex_mm + dilation_mm)
        self._state_mm = nerve_mm, reflex_mm, dilation_mm
        self._plan = [plan[rows[-1] if count else 0 :]]
        known_s, known_mm = np.r_[self._steps_s, steps_s], np.r_[self._sizes_mm, sizes_mm]
        self._steps_s, self._sizes_mm = known_s[-2:], known_mm[-2:]
        return np.interp(time_s, known_s, known_mm)
