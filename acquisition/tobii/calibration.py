"""A Tobii tracker's own calibration. Its calls block, so they run on a thread of their own."""

import math
from contextlib import suppress
from typing import Any

from ...core.screen import Screen
from ..recording import CalibrationStep
from .device import explain

# Targets come back in single precision.
_SAME_TARGET = 1e-3


class TobiiCalibration:
    def __init__(self, sdk: Any, screen: Screen) -> None:
        self._sdk, self._screen = sdk, screen
        self._mode: Any = None
        self._targets_px: dict[tuple[float, float], None] = {}
        # The last good calibration, to put back after the tracker has lost its power.
        self.saved: bytes | None = None

    def step(self, tracker: Any, step: CalibrationStep, x_px: float, y_px: float) -> dict[str, Any]:
        try:
            if step == "enter":
                self._enter(tracker)
            elif step == "leave":
                self.leave()
            elif self._mode is None:
                return self._failure("The tracker is not in calibration mode.")
            elif step == "collect":
                return {"ok": self._collect(x_px, y_px)}
            elif step == "discard":
                self._targets_px.pop((x_px, y_px), None)
                self._mode.discard_data(*self._share(x_px, y_px))
            else:
                return self._compute(tracker)
        except Exception as error:
            return self._failure(explain(error))
        return {"ok": True}

    def _failure(self, error: str) -> dict[str, Any]:
        return {"ok": False, "failed_px": list(self._targets_px), "error": error}

    def _share(self, x_px: float, y_px: float) -> tuple[float, float]:
        return x_px / self._screen.width_px, y_px / self._screen.height_px

    def _enter(self, tracker: Any) -> None:
        self._targets_px.clear()
        mode = self._sdk.ScreenBasedCalibration(tracker)
        try:
            mode.enter_calibration_mode()
        except self._sdk.EyeTrackerInvalidOperationError:  # a run that crashed never left it
            mode.leave_calibration_mode()
            mode.enter_calibration_mode()
        self._mode = mode

    def leave(self) -> None:
        mode, self._mode = self._mode, None
        if mode is not None:
            with suppress(self._sdk.EyeTrackerInvalidOperationError):
                mode.leave_calibration_mode()

    def _collect(self, x_px: float, y_px: float) -> bool:
        target = self._share(x_px, y_px)
        if (x_px, y_px) in self._targets_px:
            self._mode.discard_data(*target)
        self._targets_px[x_px, y_px] = None
        return self._mode.collect_data(*target) == self._sdk.CALIBRATION_STATUS_SUCCESS

    def _compute(self, tracker: Any) -> dict[str, Any]:
        try:
            result = self._mode.compute_and_apply()
        except ValueError:  # how the SDK reports a success that has no points
            result = None
        if result is None or result.status != self._sdk.CALIBRATION_STATUS_SUCCESS:
            return self._failure("The tracker could not compute a calibration.")
        # The SDK reports a collection that timed out as a success, so only the result tells the truth.
        used = [
            point.position_on_display_area
            for point in result.calibration_points
            if any(
                eye.validity == self._sdk.VALIDITY_VALID_AND_USED
                for sample in point.calibration_samples
                for eye in (sample.left_eye, sample.right_eye)
            )
        ]
        failed = [
            target
            for target in self._targets_px
            if not any(math.dist(self._share(*target), position) < _SAME_TARGET for position in used)
        ]
        self.saved = None
        with suppress(Exception):
            self.saved = tracker.retrieve_calibration_data()
        return {"ok": len(failed) < len(self._targets_px), "failed_px": failed}
