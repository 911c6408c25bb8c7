"""A simulated heart with known beats, and what its sensors have in common."""

import bisect
import math

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from typing_extensions import override

from ...configs.stand_ins import SimulatedPulse
from ...core.session_writer import Log
from ...core.signals import HeartSignal
from ..source import Metronome, Samples, Source
from .chance import Episodes, Wander

# The shares of the squared RMSSD that come from breathing, the 0.1 Hz blood-pressure wave and chance.
_BREATHING, _PRESSURE, _CHANCE = 0.7, 0.1, 0.2


class Heart:
    """Its beats are the times at which pulses peak in the finger."""

    def __init__(
        self, rng: Generator, start_s: float, rate_bpm: float | None, rmssd_ms: float | None
    ) -> None:
        drawn_rate_bpm = np.clip(rng.normal(70, 8), 52, 92)
        drawn_rmssd_ms = np.clip(rng.lognormal(3.7, 0.3), 20, 80)
        self.rate_bpm = rate_bpm or float(drawn_rate_bpm)
        self.rmssd_ms = float(drawn_rmssd_ms) if rmssd_ms is None else rmssd_ms
        self.interval_s = 60 / self.rate_bpm
        self.rng, self.start_s = rng, start_s
        self._breath_hz = rng.uniform(0.2, 0.3)
        self._beats_s: list[float] = []
        # Each change, as its time and the multiple of the resting RMSSD from then on.
        self._arousal = [(-math.inf, 1.0)]

    def arouse(self, start_s: float, rmssd_ratio: float) -> None:
        self._arousal = [change for change in self._arousal if change[0] < start_s] + [(start_s, rmssd_ratio)]

    def breath(self, time_s: NDArray) -> NDArray:
        return np.sin(2 * math.pi * self._breath_hz * (time_s - self.start_s))

    def beats_s(self, start_s: float, end_s: float) -> NDArray:
        """The beats between two times, with two before them and one after."""
        if not self._beats_s:
            first_s = self.start_s - self.rng.uniform(0, self.interval_s)
            self._beats_s = [first_s - self.interval_s, first_s]
        # A sine of amplitude a, sampled at steps of p radians, has an RMSSD of a·sqrt(2)·sin(p/2).
        waves = [
            (2 * math.pi * hz, math.sqrt(share / 2) / math.sin(math.pi * hz * self.interval_s))
            for hz, share in ((self._breath_hz, _BREATHING), (0.1, _PRESSURE))
        ]
        while (last_s := self._beats_s[-1]) <= end_s:
            in_force = bisect.bisect(self._arousal, (last_s, math.inf)) - 1
            _, ratio = self._arousal[in_force]
            change = sum(size * math.sin(speed * (last_s - self.start_s)) for speed, size in waves)
            change += math.sqrt(_CHANCE / 2) * self.rng.standard_normal()
            interval_s = self.interval_s + self.rmssd_ms / 1000 * ratio * change
            self._beats_s.append(last_s + max(interval_s, self.interval_s / 2))
        first, last = bisect.bisect(self._beats_s, start_s), bisect.bisect(self._beats_s, end_s)
        return np.array(self._beats_s[first - 2 : last + 1])

    def log_arousal(self, log: Log) -> None:
        """Once, however many sensors ask."""
        start_s, rmssd_ratio = np.reshape(self._arousal[1:], (-1, 2)).T
        log.append("truth_arousal", {"start_s": start_s, "rmssd_ratio": rmssd_ratio})
        self._arousal = self._arousal[:1]


class HeartSensor(Source):
    """Adds wander, noise and spells of a loose sensor to a wave that is 1 high."""

    model: str
    # The table of true beats, and the name of a loose spell in `truth_faults`.
    truth: str
    fault: str
    # How long before a pulse peaks in the finger this sensor shows the beat.
    lead_s = 0.0

    def __init__(self, signal: HeartSignal, settings: SimulatedPulse, heart: Heart, rng: Generator) -> None:
        super().__init__(signal, "simulated", settings.rate_hz, simulated=True, model=self.model)
        self.attrs |= {"truth_heart_rate_bpm": heart.rate_bpm, "truth_rmssd_ms": heart.rmssd_ms}
        self.heart, self._rng, self._noise = heart, rng, settings.noise
        self._stamps = Metronome(heart.start_s, settings.rate_hz)
        self._baseline = Wander(rng, heart.start_s, step_s=3)
        self._movement = Wander(rng, heart.start_s, step_s=0.17)
        self._loose = Episodes(rng, heart.start_s, self.fault, settings.loose, length_s=(3, 12))
        self._logged_until_s = heart.start_s

    def shape(self, since_s: NDArray) -> NDArray:
        """The wave of one beat, at these times from it."""
        raise NotImplementedError

    @override
    def arouse(self, start_s: float, rmssd_ratio: float) -> None:
        self.heart.arouse(start_s, rmssd_ratio)

    @override
    def read(self, now_s: float, log: Log) -> Samples | None:
        time_s = self._stamps.until(now_s)
        if not len(time_s):
            return None
        beats_s = self.heart.beats_s(time_s[0] + self.lead_s, time_s[-1] + self.lead_s) - self.lead_s
        heights = 1 + 0.06 * self.heart.breath(beats_s)
        value = 0.12 * self._baseline(time_s)
        following = beats_s[:-1].searchsorted(time_s, "right")
        for beat in (following - 2, following - 1, following):
            value += heights[beat] * self.shape(time_s - beats_s[beat])
        loose = self._loose.covers(time_s, log)
        if loose.any():
            value[loose] = 0.03 * value[loose] + 1.2 * self._movement(time_s[loose])
        value += self._noise * self._rng.standard_normal(len(time_s))
        passed = (beats_s > self._logged_until_s) & (beats_s <= time_s[-1])
        log.append(self.truth, {"time_s": beats_s[passed]})
        self._logged_until_s = time_s[-1]
        return {"time_s": time_s, "value": value}

    @override
    def finish(self, log: Log) -> None:
        self.heart.log_arousal(log)
