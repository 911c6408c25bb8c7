"""The Gazepoint source: each eye's unfiltered gaze, with a watchdog that reconnects."""

import math
import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import numpy as np
from typing_extensions import override

from ...configs.trackers import GazepointGaze
from ...core.errors import UserError
from ...core.screen import Screen
from ...core.session_writer import Log, log_row
from ..binocular import EYES
from ..recording import CalibrationStep
from ..source import Samples
from ..tracker import OFFSET_EVERY_S, RECONNECTED, Tracker, drain, log_notice
from .calibration import GazepointCalibration
from .clock import CaptureClock
from .connection import Connection
from .messages import Message
from .records import column, head_position, read_eye

# For a version of Control that does not say.
_USUAL_RATE_HZ = 60
# In a real recording, stamps were up to 10 ms late. A single lost record shows in the numbers instead.
_JITTER_S = 0.017
_RETRY_S = 0.25


class Gazepoint(Tracker):
    def __init__(self, settings: GazepointGaze, screen: Screen) -> None:
        self._port, self._screen = settings.port, screen
        self._connection = connection = Connection(settings.port)
        facts = {name: reply.fields.get("VALUE", "") for name, reply in connection.facts.items()}
        declared_hz = connection.facts["PRODUCT_ID"].number("RATE")
        super().__init__(
            "gazepoint",
            declared_hz if declared_hz > 0 else _USUAL_RATE_HZ,
            maker="Gazepoint",
            model=facts["PRODUCT_ID"],
            serial=facts["SERIAL_ID"],
            sdk_version=f"Open Gaze API {facts['API_ID']}".strip(),
        )
        self.jitter_s = _JITTER_S
        self.can_calibrate = True
        self._check_screen(connection.facts["SCREEN_SIZE"])
        self._calibration = GazepointCalibration(screen)
        self._worker = ThreadPoolExecutor(1)
        # Every connection that may still hold records, the oldest first.
        self._unread = deque([connection])
        self._clock: CaptureClock | None = None
        self._last_s = self._offset_logged_s = -math.inf
        self._released = threading.Event()
        threading.Thread(target=self._keep_connected, daemon=True).start()

    def _check_screen(self, size: Message) -> None:
        width_px, height_px = size.number("WIDTH"), size.number("HEIGHT")
        if width_px > 0 and (width_px, height_px) != (self._screen.width_px, self._screen.height_px):
            self._warn(
                f"Gazepoint Control is set to a screen of {width_px:g} x {height_px:g} pixels, but the rig's "
                f"has {self._screen.width_px} x {self._screen.height_px}. Select that screen in Control."
            )

    def _keep_connected(self) -> None:
        while not self._released.wait(_RETRY_S):
            if self._connection.is_open:
                continue
            self._warn("The connection to Gazepoint Control was lost. See that it is running.")
            with suppress(UserError):  # it is still away
                self._connection = Connection(self._port)
                self._unread.append(self._connection)
                self._warn(RECONNECTED)
                self._check_screen(self._connection.facts["SCREEN_SIZE"])
        self._connection.close()

    @override
    def read(self, now_s: float, log: Log) -> Samples | None:
        if len(self._unread) > 1 and not self._unread[0].received:
            self._unread.popleft()
            self._clock = None
            log_notice(log, now_s, "connection_restored", {})
        connection = self._unread[0]
        records, stamps_s = [], []
        for arrived_s, message in drain(connection.received):
            if message.tag != "REC":
                self._note(message, arrived_s, log)
                continue
            time_s = self._stamp_s(message.number("TIME_TICK") / connection.ticks_per_s, arrived_s, log)
            if time_s > self._last_s:
                self._last_s = time_s
                records.append(message)
                stamps_s.append(time_s)
        if not records:
            return None
        self._head, self._head_s = head_position(records[-1]), now_s
        eyes = [read_eye(records, eye, self._screen) for eye in EYES]
        return self._binocular.columns(np.array(stamps_s), *eyes) | {
            "raw_time_s": column(records, "TIME_TICK") / connection.ticks_per_s,
            # This one starts again at every calibration, so it cannot place a sample.
            "device_time_s": column(records, "TIME"),
            "record_number": column(records, "CNT"),
        }

    def _stamp_s(self, tick_s: float, arrived_s: float, log: Log) -> float:
        if math.isnan(tick_s):
            return math.nan
        if self._clock is None or not self._clock.can_place(tick_s, arrived_s):
            self._clock = CaptureClock(tick_s, arrived_s)
            self._offset_logged_s = -math.inf
            if not self._clock.is_shared:
                self._warn(
                    "Gazepoint Control's clock is not this computer's, so gaze is stamped a little late."
                )
        time_s = self._clock.place_s(tick_s, arrived_s)
        if arrived_s - self._offset_logged_s > OFFSET_EVERY_S:
            self._offset_logged_s = arrived_s
            log_row(log, "clock_offsets", stream="gaze", time_s=arrived_s, offset_s=self._clock.offset_s)
        return time_s

    def _note(self, message: Message, arrived_s: float, log: Log) -> None:
        log_notice(log, arrived_s, (message.id or message.tag).lower(), message.fields)
        if message.tag == "UPDATE":
            self._warn("Gazepoint Control switched to another tracker or screen. Calibrate again.")

    @override
    def calibrate(self, step: CalibrationStep, x_px: float, y_px: float) -> Future[dict[str, Any]]:
        return self._worker.submit(self._calibration.step, self._connection, step, x_px, y_px)

    @override
    def release(self) -> None:
        with suppress(Exception):
            self.calibrate("leave", 0, 0).result(5)
        self._released.set()
        self._connection.close()
        self._worker.shutdown(wait=False)
