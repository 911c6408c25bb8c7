"""Control's calibration, with its own window hidden and adgaze's targets in its place.

Control takes all the targets first and then moves through them by itself, so each `collect` only waits until
it moves on. The steps block, and run on a thread of their own.
"""

import math
from typing import Any

from ...core.errors import UserError
from ...core.screen import Screen
from ..recording import CalibrationStep, TargetSequence
from .connection import ANSWER_S, Connection
from .messages import Message

# A target appears a few frames after Control has moved on to it, and the eyes still get their whole time.
_DRAWING_S = 0.2
_SAME_TARGET = 1e-3


class GazepointCalibration:
    def __init__(self, screen: Screen) -> None:
        self._screen = screen
        self._targets_px: list[tuple[float, float]] = []
        self._wait_s = ANSWER_S
        self._error = ""
        # The connection on which a calibration is under way.
        self._connection: Connection | None = None

    def step(self, connection: Connection, step: CalibrationStep, x_px: float, y_px: float) -> dict[str, Any]:
        try:
            if step == "enter":
                self._targets_px = []
                self._error = ""
                self._connection = connection
                self._stop(connection)  # a run that crashed never did
                return {"ok": True, "paced": True}
            if step == "leave":
                self._leave()
            elif self._error or not self._connection:
                raise UserError(self._error or "The tracker is not in calibration mode.")
            elif isinstance(step, TargetSequence):
                self._start(self._connection, step)
            elif step == "collect" and (x_px, y_px) in self._targets_px:
                number = self._targets_px.index((x_px, y_px)) + 1
                self._expect(self._connection, "CALIB_RESULT_PT", number)
            elif step == "compute":
                return self._result(self._connection)
            else:
                raise UserError("Gazepoint Control cannot add or repeat a single target.")
        except UserError as error:
            # The remaining targets then fail at once, and not each after its own wait.
            self._error = str(error)
            return {"ok": False, "failed_px": self._targets_px, "error": self._error}
        return {"ok": True}

    def _leave(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            self._stop(connection)

    def _stop(self, connection: Connection) -> None:
        connection.set("CALIBRATE_SHOW", STATE=0)
        connection.set("CALIBRATE_START", STATE=0)

    def _share(self, target_px: tuple[float, float]) -> tuple[float, float]:
        return target_px[0] / self._screen.width_px, target_px[1] / self._screen.height_px

    def _start(self, connection: Connection, sequence: TargetSequence) -> None:
        self._targets_px = list(sequence.targets_px)
        delay_s = sequence.settle_s + _DRAWING_S
        self._wait_s = delay_s + sequence.sample_s + ANSWER_S
        connection.set("CALIBRATE_DELAY", VALUE=delay_s)
        connection.set("CALIBRATE_TIMEOUT", VALUE=sequence.sample_s)
        connection.set("CALIBRATE_CLEAR")
        for x, y in map(self._share, self._targets_px):
            connection.set("CALIBRATE_ADDPOINT", X=x, Y=y)
        connection.forget_replies()
        connection.set("CALIBRATE_START", STATE=1)
        self._expect(connection, "CALIB_START_PT", 1)

    def _expect(self, connection: Connection, name: str, number: int) -> None:
        """Wait for word of a target, counted from 1."""
        message = connection.expect(lambda one: one.id == name and one.number("PT") == number, self._wait_s)
        place = message.number("CALX"), message.number("CALY")
        if not math.dist(place, self._share(self._targets_px[number - 1])) < _SAME_TARGET:
            raise UserError("Gazepoint Control used other targets than those that were shown.")

    def _result(self, connection: Connection) -> dict[str, Any]:
        # Not CALIBRATE_RESULT_SUMMARY, which can still hold the last person's figures.
        result = connection.expect(lambda one: one.id == "CALIB_RESULT", self._wait_s)
        failed = [target for number, target in enumerate(self._targets_px, 1) if not _is_used(result, number)]
        return {"ok": len(failed) < len(self._targets_px), "failed_px": failed}


def _is_used(result: Message, number: int) -> bool:
    return result.is_set(f"LV{number}") or result.is_set(f"RV{number}")
