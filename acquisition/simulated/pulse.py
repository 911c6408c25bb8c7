"""A simulated finger pulse with known beats."""

import bisect
import math

import numpy as np
from numpy.typing import NDArray

from ...configs.rig import SimulatedPulse
from ...core.session_writer import Log
from ..source import Metronome, Samples, Source
from .chance import Episodes, Wander

# One pulse, in units of the mean interval, with its systolic peak at 0.
_FIRST, _LAST, _STEPS = -0.35, 1.15, 15000
# The shares of the squared RMSSD that come from breathing, the 0.1 Hz blood-pressure wave and chance.
_BREATHING, _PRESSURE, _CHANCE = 0.7, 0.1, 0.2


def _pulse_shape(second_hump: float) -> NDArray:
    """A steep rise, a slower fall, and the wave reflected from the lower body as a second hump."""
    phase = np.linspace(_FIRST, _LAST, _STEPS)
    systolic = np.exp(-0.5 * (phase / np.where(phase < 0, 0.065, 0.11)) ** 2)
    reflected = np.exp(-0.5 * ((phase - 0.33) / np.where(phase < 0.33, 0.075, 0.2)) ** 2)
    shape = systolic + second_hump * reflected
    shape[[0, -1]] = 0
    return shape


class SimulatedHeart(Source):
    """`truth_beats` holds the systolic peak of every pulse, before wander and noise are added."""

    def __init__(self, settings: SimulatedPulse, start_s: float, seed: int) -> None:
        super().__init__(
            "ppg", "simulated", settings.rate_hz, simulated=True, model="Simulated finger sensor"
        )
        self._rng = rng = np.random.default_rng([seed, 3])
        self._noise = settings.noise
        own_bpm, own_ms = np.clip(rng.normal(70, 8), 52, 92), np.clip(rng.lognormal(3.7, 0.3), 20, 80)
        rate_bpm = settings.heart_rate_bpm or float(own_bpm)
        rmssd_ms = float(own_ms) if settings.rmssd_ms is None else settings.rmssd_ms
        self.attrs |= {"truth_heart_rate_bpm": rate_bpm, "truth_rmssd_ms": rmssd_ms}
        self._interval_s, self._rmssd_s = 60 / rate_bpm, rmssd_ms / 1000
        self._breath_hz = rng.uniform(0.2, 0.3)
        self._shape = _pulse_shape(rng.uniform(0.3, 0.45))
        self._start_s, self._stamps = start_s, Metronome(start_s, settings.rate_hz)
        self._baseline, self._movement = Wander(rng, start_s, 3), Wander(rng, start_s, 0.17)
        self._loose = Episodes(rng, start_s, "loose_sensor", settings.loose, (3, 12))
        first_s = start_s - rng.uniform(0, self._interval_s)
        self._beats_s = [first_s - self._interval_s, first_s]
        self._logged_until_s = start_s
        self._arousal = [(-math.inf, 1.0)]

    def arouse(self, start_s: float, rmssd_ratio: float) -> None:
        self._arousal = [change for change in self._arousal if change[0] < start_s] + [(start_s, rmssd_ratio)]

    def _beat_until(self, end_s: float) -> None:
        # A sine of amplitude a, sampled at steps of p radians, has an RMSSD of a·sqrt(2)·sin(p/2).
        waves = [
            (2 * math.pi * hz, math.sqrt(share / 2) / math.sin(math.pi * hz * self._interval_s))
            for hz, share in ((self._breath_hz, _BREATHING), (0.1, _PRESSURE))
        ]
        while (last_s := self._beats_s[-1]) <= end_s:
            ratio = self._arousal[bisect.bisect(self._arousal, (last_s, math.inf)) - 1][1]
            change = sum(size * math.sin(speed * (last_s - self._start_s)) for speed, size in waves)
            change += math.sqrt(_CHANCE / 2) * self._rng.standard_normal()
            interval_s = self._interval_s + self._rmssd_s * ratio * change
            self._beats_s.append(last_s + max(interval_s, self._interval_s / 2))

    def read(self, now_s: float, log: Log) -> Samples | None:
        time_s = self._stamps.until(now_s)
        if not len(time_s):
            return None
        self._beat_until(time_s[-1])
        beats_s = np.array(self._beats_s)
        heights = 1 + 0.06 * np.sin(2 * math.pi * self._breath_hz * (beats_s - self._start_s))
        value = 0.12 * self._baseline(time_s)
        following = beats_s.searchsorted(time_s, "right")
        for beat in (following - 2, following - 1, following):
            phase = (time_s - beats_s[beat]) / self._interval_s
            step = ((phase - _FIRST) * ((_STEPS - 1) / (_LAST - _FIRST)) + 0.5).astype(np.intp)
            value += heights[beat] * self._shape.take(step, mode="clip")
        if (loose := self._loose.covers(time_s, log)).any():
            value[loose] = 0.03 * value[loose] + 1.2 * self._movement(time_s[loose])
        value += self._noise * self._rng.standard_normal(len(time_s))
        log.append(
            "truth_beats", {"time_s": beats_s[(beats_s > self._logged_until_s) & (beats_s <= time_s[-1])]}
        )
        self._logged_until_s, self._beats_s = time_s[-1], self._beats_s[following[-1] - 2 :]
        return {"time_s": time_s, "value": value}

    def finish(self, log: Log) -> None:
        changes = np.reshape(self._arousal[1:], (-1, 2))
        log.append("truth_arousal", {"start_s": changes[:, 0], "rmssd_ratio": changes[:, 1]})
