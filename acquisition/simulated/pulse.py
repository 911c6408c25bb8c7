"""A simulated finger pulse with known beats."""

import numpy as np
from numpy.typing import NDArray
from typing_extensions import override

from ...configs.stand_ins import SimulatedPulse
from .heart import Heart, HeartSensor

# One pulse, in units of the mean interval, with its systolic peak at 0.
_FIRST_PHASE, _LAST_PHASE = -0.35, 1.15
_STEPS = 15000
_STEPS_PER_INTERVAL = (_STEPS - 1) / (_LAST_PHASE - _FIRST_PHASE)


def _pulse_shape(second_hump: float) -> NDArray:
    """A steep rise, a slower fall, and the wave reflected from the lower body as a second hump."""
    phase = np.linspace(_FIRST_PHASE, _LAST_PHASE, _STEPS)
    systolic = np.exp(-0.5 * (phase / np.where(phase < 0, 0.065, 0.11)) ** 2)
    reflected = np.exp(-0.5 * ((phase - 0.33) / np.where(phase < 0.33, 0.075, 0.2)) ** 2)
    shape = systolic + second_hump * reflected
    shape[[0, -1]] = 0
    return shape


class SimulatedHeart(HeartSensor):
    """`truth_beats` holds the systolic peak of every pulse, before wander and noise are added."""

    model = "Simulated finger sensor"
    truth = "truth_beats"
    fault = "loose_sensor"

    def __init__(self, settings: SimulatedPulse, start_s: float, seed: int) -> None:
        rng = np.random.default_rng([seed, 3])
        heart = Heart(rng, start_s, settings.heart_rate_bpm, settings.rmssd_ms)
        self._shape = _pulse_shape(rng.uniform(0.3, 0.45))
        super().__init__("ppg", settings, heart, rng)

    @override
    def shape(self, since_s: NDArray) -> NDArray:
        phase = since_s / self.heart.interval_s
        step = ((phase - _FIRST_PHASE) * _STEPS_PER_INTERVAL + 0.5).astype(np.intp)
        return self._shape.take(step, mode="clip")
