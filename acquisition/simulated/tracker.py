"""A remote eye tracker watching the simulated eyes, with its errors and faults."""

import cmath
import math
from concurrent.futures import Future
from typing import Any

import numpy as np
from numpy.typing import NDArray
from typing_extensions import override

from ...configs.rig import SimulatedGaze
from ...core.screen import Screen
from ...core.session_writer import Log, log_row
from ..binocular import EYES, Binocular, Eye
from ..recording import CalibrationStep
from ..source import Metronome, Samples, Source, finished
from .chance import Episodes, Wander
from .eyes import Eyes
from .pupil import Pupil

_BLINK_S = (0.1, 0.25)
_PAUSE_S = (0.1, 0.16)
_UNCALIBRATED_DEG = (0.35, 0.5)
_CALIBRATED_DEG = (0.2, 0.35)
# Each eye is off the common error by this much, in opposite directions.
_HALF_DISPARITY_DEG = 0.1


class SimulatedTracker(Source):
    """Errors in degrees are complex numbers: rightward plus 1j times downward."""

    def __init__(self, settings: SimulatedGaze, screen: Screen, start_s: float, seed: int) -> None:
        super().__init__("gaze", "simulated", settings.rate_hz, simulated=True, model="Simulated tracker")
        self.can_calibrate = True
        self._settings, self._screen = settings, screen
        self._rng = rng = np.random.default_rng([seed, 1])
        self._stamps = Metronome(start_s, settings.rate_hz)
        self._eyes = Eyes(screen, np.random.default_rng([seed, 2]), start_s)
        self._binocular = Binocular(settings.rate_hz)
        self._pupil_mm = rng.uniform(3, 4.5)
        self.pupil = Pupil(np.random.default_rng([seed, 7]), start_s)
        self._dilation = Wander(rng, start_s, step_s=1.5)
        self._sway = Wander(rng, start_s, step_s=4)
        blinking = settings.blinks_per_min / 60 * sum(_BLINK_S) / 2
        self._blinks = Episodes(rng, start_s, "blink", blinking, _BLINK_S)
        self._losses = Episodes(rng, start_s, "loss", settings.loss, (0.02, 0.4))
        self._lost_eye = [
            Episodes(rng, start_s, f"{side}_lost", settings.one_eye_loss / 2, (0.02, 0.5)) for side in EYES
        ]
        pausing = settings.pauses_per_min / 60 * sum(_PAUSE_S) / 2
        self._pauses = Episodes(rng, start_s, "pause", pausing, _PAUSE_S)
        self._drift = settings.drift_deg_per_min / 60 * self._direction()
        self._disparity = _HALF_DISPARITY_DEG * self._direction()
        if settings.offset_deg is not None:
            self._disparity = 0j
        self._offset = self._direction() * (
            rng.uniform(*_UNCALIBRATED_DEG) if settings.offset_deg is None else settings.offset_deg
        )
        self._calibrated_s: float | None = None
        self._collected: dict[tuple[float, float], bool] = {}
        self._count = 0

    def _direction(self) -> complex:
        return cmath.rect(1, self._rng.uniform(0, 2 * math.pi))

    @override
    def look(self, looks: NDArray) -> None:
        self._eyes.look(looks)

    @override
    def read(self, now_s: float, log: Log) -> Samples | None:
        time_s = self._stamps.until(self._pauses.start_of(now_s))
        if not len(time_s):
            return None
        self._pauses.covers(time_s, log)
        x_px, y_px = self._with_offset(time_s, *self._eyes.positions(time_s, log), log)
        lost = self._blinks.covers(time_s, log) | self._losses.covers(time_s, log) | np.isnan(x_px + y_px)
        pupil_mm = self._pupil_mm + self.pupil.change_mm(time_s) + 0.12 * self._dilation(time_s)
        if self._settings.pupil_rate_hz:
            every = max(round(self.rate_hz / self._settings.pupil_rate_hz), 1)
            pupil_mm[(self._count + np.arange(len(time_s))) % every > 0] = np.nan
        self._count += len(time_s)
        distance_mm = self._screen.distance_mm + 4 * self._sway(time_s)
        x_per_deg = self._screen.px_per_deg
        y_per_deg = (
            self._screen.distance_mm * math.radians(1) * self._screen.height_px / self._screen.height_mm
        )
        # White noise of SD s on two axes moves the point by an RMS of 2s from sample to sample.
        noise_deg = self._settings.noise_deg / 2
        eyes = []
        for sign, lost_eye in zip((-1, 1), self._lost_eye, strict=True):
            # Added to a value, this makes it missing wherever the eye is lost.
            blank = np.where(lost | lost_eye.covers(time_s, log), np.nan, 0)
            x_noise, y_noise, pupil_noise = self._rng.standard_normal((3, len(time_s))) + blank
            eye = Eye(
                x_px + (sign * self._disparity.real + noise_deg * x_noise) * x_per_deg,
                y_px + (sign * self._disparity.imag + noise_deg * y_noise) * y_per_deg,
                pupil_mm + 0.015 * pupil_noise,
                distance_mm + blank,
            )
            eyes.append(eye)
        return self._binocular.columns(time_s, *eyes)

    def _with_offset(
        self, time_s: NDArray, x_px: NDArray, y_px: NDArray, log: Log
    ) -> tuple[NDArray, NDArray]:
        if self._calibrated_s is None:
            self._calibrated_s = time_s[0]
            offset, drift = self._offset, self._drift * 60
            log_row(
                log, "truth_offsets", time_s=time_s[0], x_deg=offset.real, y_deg=offset.imag,
                drift_x_per_min_deg=drift.real, drift_y_per_min_deg=drift.imag,
            )  # fmt: skip
        error = self._offset + self._drift * (time_s - self._calibrated_s) if self._drift else self._offset
        azimuth, elevation = self._screen.to_degrees(x_px, y_px)
        # Lines of azimuth converge away from the horizon; dividing keeps the error's true angle.
        azimuth = azimuth + error.real / np.cos(np.radians(elevation))
        return self._screen.to_pixels(np.clip(azimuth, -80, 80), np.clip(elevation + error.imag, -80, 80))

    @override
    def head(self, now_s: float) -> dict[str, tuple[float, float, float]]:
        if self._settings.loss == 1:
            return {}
        depth, across, down = (0.5 + 0.012 * self._sway(now_s + np.array([0.0, 1000, 2000]))).tolist()
        return {"left": (across - 0.07, down, depth), "right": (across + 0.07, down, depth)}

    @override
    def calibrate(self, step: CalibrationStep, x_px: float, y_px: float) -> Future[dict[str, Any]]:
        result: dict[str, Any] = {"ok": True}
        if step == "enter":
            self._collected.clear()
        elif step == "collect":
            # A target fails only if the eyes are lost for all of the several tries that a tracker makes.
            is_seen = bool(self._rng.random() >= self._settings.loss**3)
            self._collected[x_px, y_px] = is_seen
            result["ok"] = is_seen
        elif step == "discard":
            self._collected.pop((x_px, y_px), None)
        elif step == "compute":
            failed = [target for target, seen in self._collected.items() if not seen]
            result = {"ok": len(failed) < len(self._collected), "failed_px": failed}
            if result["ok"]:
                self._calibrated_s = None
                if self._settings.offset_deg is None:
                    self._offset = self._rng.uniform(*_CALIBRATED_DEG) * self._direction()
        return finished(result)

    @override
    def finish(self, log: Log) -> None:
        self._eyes.finish(log)
