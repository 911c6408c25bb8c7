"""A simulated electrocardiogram with known beats."""

import math

import numpy as np
from numpy.typing import NDArray
from typing_extensions import override

from ...configs.stand_ins import SimulatedEcg
from .heart import Heart, HeartSensor

# The P, Q, R and S waves: height in mV, then time from the R peak and width in seconds.
_WAVES = ((0.12, -0.16, 0.022), (-0.1, -0.03, 0.008), (1.0, 0.0, 0.011), (-0.2, 0.032, 0.008))
# The T wave at 60 beats a minute. It comes sooner in a faster heart, by the root of the interval (Bazett).
_T_MV, _T_S, _T_WIDTH_S = 0.3, 0.28, 0.05


class SimulatedStrap(HeartSensor):
    """`truth_r_peaks` holds every R peak, before wander and noise are added."""

    model = "Simulated chest strap"
    truth = "truth_r_peaks"
    fault = "loose_strap"
    lead_s = 0.3

    def __init__(self, settings: SimulatedEcg, start_s: float, seed: int, heart: Heart | None = None) -> None:
        """`heart` is that of a finger sensor on the same person."""
        rng = np.random.default_rng([seed, 3])
        heart = heart or Heart(rng, start_s, settings.heart_rate_bpm, settings.rmssd_ms)
        super().__init__("ecg", settings, heart, np.random.default_rng([seed, 4]))
        self.units["value"] = "mV"
        root = math.sqrt(heart.interval_s)
        self._waves = (*_WAVES, (_T_MV, _T_S * root, _T_WIDTH_S * root))

    @override
    def shape(self, since_s: NDArray) -> NDArray:
        value_mv = np.zeros(len(since_s))
        for height_mv, at_s, width_s in self._waves:
            near = np.abs(since_s - at_s) < 5 * width_s
            value_mv[near] += height_mv * np.exp(-0.5 * ((since_s[near] - at_s) / width_s) ** 2)
        return value_mv
