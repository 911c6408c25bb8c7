"""The Tobii source: gaze, head position and notifications, with a watchdog that reconnects."""

import math
import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from typing_extensions import override

from ...configs.trackers import TobiiGaze
from ...core.errors import UserError
from ...core.screen import Screen
from ...core.session_writer import Log, log_row
from ..binocular import EYES, Eye
from ..clock import now_s
from ..recording import CalibrationStep
from ..source import Samples
from ..tracker import OFFSET_EVERY_S, RECONNECTED, Tracker, clock_offset_s, drain, log_notice
from .calibration import TobiiCalibration
from .device import TrackerDisplay, apply_licence, explain, find_tracker, load_sdk, read_licence, set_rate

CREDIT = "Gaze is being recorded. Eye tracking by Tobii."
# Each notification, and what the operator is told of it. Only SDK 2 has the overflow, and only
# SDK 1 the track box.
NOTIFICATIONS = {
    "CONNECTION_LOST": "The tracker's connection was lost.",
    "CONNECTION_RESTORED": "",
    "STREAM_BUFFER_OVERFLOW": "The tracker's buffer overflowed, and samples were lost.",
    "DEVICE_FAULTS": "The tracker reports a fault: {faults}",
    "DEVICE_WARNINGS": "The tracker warns: {warnings}",
    "GAZE_OUTPUT_FREQUENCY_CHANGED": "The tracker's rate changed to {gaze_output_frequency:g} Hz.",
    "DISPLAY_AREA_CHANGED": "The tracker's display set-up changed. Calibrate again.",
    "EYE_TRACKING_MODE_CHANGED": "The tracker's mode changed. Calibrate again.",
    "CALIBRATION_MODE_ENTERED": "",
    "CALIBRATION_MODE_LEFT": "",
    "CALIBRATION_CHANGED": "",
    "TRACK_BOX_CHANGED": "",
}
_RECONNECT_AFTER_S = 2


class Tobii(Tracker):
    """Every callback is a queue's own `append`: it cannot be slow, and raises nothing for the SDK to hide."""

    def __init__(self, settings: TobiiGaze, screen: Screen) -> None:
        self._sdk = sdk = load_sdk()
        self._screen = screen
        self._gaze: deque[dict[str, Any]] = deque()
        self._notices: deque[dict[str, Any]] = deque()
        self._guide: deque[dict[str, Any]] = deque(maxlen=1)
        self._subscribed: list[str] = []
        self._licence = read_licence(settings.licence_file) if settings.licence_file else None
        try:
            self._tracker = tracker = find_tracker(sdk, settings.serial)
            rate_hz = self._set_up(tracker, settings.rate_hz)
            self._display = TrackerDisplay(tracker.get_display_area(), screen)
            super().__init__(
                "tobii", rate_hz, maker="Tobii", model=tracker.model,
                serial=tracker.serial_number, firmware=tracker.firmware_version, sdk_version=sdk.__version__,
                display_width_mm=self._display.width_mm, display_height_mm=self._display.height_mm,
            )  # fmt: skip
            self._subscribe()
        except Exception as error:
            self._unsubscribe()
            raise UserError(explain(error)) from error
        # The rate as the tracker names it, which need not be the one that it delivers.
        self._serial, self._declared_hz = tracker.serial_number, rate_hz
        self.credit = CREDIT
        self.can_calibrate = sdk.CAPABILITY_CAN_DO_SCREEN_BASED_CALIBRATION in tracker.device_capabilities
        self._calibration = TobiiCalibration(sdk, screen)
        self._worker = ThreadPoolExecutor(1)
        self._offset_s = 0.0
        self._offset_read_s = -math.inf
        self._arrived_s = now_s()
        self._calibrating_until_s = -math.inf
        self._released = threading.Event()
        self._watchdog = threading.Thread(target=self._keep_connected, daemon=True)
        self._watchdog.start()

    def _set_up(self, tracker: Any, wanted_hz: float | None) -> float:
        """Returns the rate. A tracker forgets its licence along with the connection."""
        if self._licence:
            apply_licence(tracker, self._licence)
        return set_rate(tracker, wanted_hz)

    def _subscribe(self) -> None:
        sdk = self._sdk
        names = [f"EYETRACKER_NOTIFICATION_{name}" for name in NOTIFICATIONS]
        notices = [getattr(sdk, name) for name in names if hasattr(sdk, name)]
        queues = dict.fromkeys([*notices, sdk.EYETRACKER_STREAM_ERRORS], self._notices)
        queues |= {sdk.EYETRACKER_USER_POSITION_GUIDE: self._guide, sdk.EYETRACKER_GAZE_DATA: self._gaze}
        for kind, queue in queues.items():
            error = self._try_subscribing(kind, queue)
            if error:
                error = self._try_subscribing(kind, queue)
            if error and queue is self._gaze:
                raise error
            if error:
                self._warn(f"The tracker does not offer {kind}. {explain(error)}")

    def _try_subscribing(self, kind: str, queue: deque[dict[str, Any]]) -> Exception | None:
        try:
            self._tracker.subscribe_to(kind, queue.append, as_dictionary=True)
        except Exception as error:
            with suppress(Exception):  # a failed subscription stays registered, and blocks the next
                self._tracker.unsubscribe_from(kind)
            return error
        self._subscribed.append(kind)
        return None

    def _unsubscribe(self) -> None:
        while self._subscribed:
            with suppress(Exception):
                self._tracker.unsubscribe_from(self._subscribed.pop())

    def _keep_connected(self) -> None:
        """Nothing promises that gaze resumes after a connection is restored, so silence starts it afresh."""
        while not self._released.wait(0.25):
            if now_s() - self._arrived_s < _RECONNECT_AFTER_S or self._gaze:
                continue
            with suppress(Exception):  # it is still away
                self._reconnect(find_tracker(self._sdk, self._serial))

    def _reconnect(self, tracker: Any) -> None:
        self._unsubscribe()
        self._tracker = tracker
        try:
            self._set_up(tracker, self._declared_hz)
        except UserError as error:  # gaze at another rate is still better than none
            self._warn(str(error))
        self._subscribe()
        self._arrived_s = now_s()
        self._warn(RECONNECTED)
        if self._calibration.saved:
            tracker.apply_calibration_data(self._calibration.saved)

    @override
    def read(self, now_s: float, log: Log) -> Samples | None:
        if now_s - self._offset_read_s > OFFSET_EVERY_S:
            self._offset_s = clock_offset_s(lambda: self._sdk.get_system_time_stamp() / 1e6)
            self._offset_read_s = now_s
            log_row(log, "clock_offsets", stream="gaze", time_s=now_s, offset_s=self._offset_s)
        for notice in drain(self._notices):
            self._note(notice, now_s, log)
        if not (rows := drain(self._gaze)):
            return None
        self._arrived_s = now_s

        def column(key: str, flag: str = "") -> NDArray:
            values = np.array([row[key] for row in rows], float)
            if flag:
                values[np.array([not row[flag] for row in rows])] = np.nan
            return values

        raw_s = column("system_time_stamp") / 1e6
        more = {"raw_time_s": raw_s, "device_time_s": column("device_time_stamp") / 1e6}
        eyes = []
        for eye in EYES:
            point = column(f"{eye}_gaze_point_on_display_area", f"{eye}_gaze_point_validity")
            origin_mm = column(f"{eye}_gaze_origin_in_user_coordinate_system", f"{eye}_gaze_origin_validity")
            pupil_mm = column(f"{eye}_pupil_diameter", f"{eye}_pupil_validity")
            x_px, y_px = point[:, 0] * self._screen.width_px, point[:, 1] * self._screen.height_px
            eyes.append(Eye(x_px, y_px, pupil_mm, self._display.distance_mm(origin_mm)))
            more |= {f"{eye}_origin_{axis}_mm": origin_mm[:, index] for index, axis in enumerate("xyz")}
        return self._binocular.columns(raw_s + self._offset_s, *eyes) | more

    def _note(self, notice: dict[str, Any], now_s: float, log: Log) -> None:
        details = dict(notice)
        kind = str(details.pop("notification_type", "stream_error")).removeprefix("eyetracker_notification_")
        stamp_us = details.pop("system_time_stamp", None)
        time_s = now_s if stamp_us is None else stamp_us / 1e6 + self._offset_s
        log_notice(log, time_s, kind, details)
        # Faults and warnings are also sent, empty or as "ok", when they clear.
        states = [str(details[key]).strip().lower() for key in ("faults", "warnings") if key in details]
        if states and states[0] in ("", "ok"):
            return
        rate_hz = details.get("gaze_output_frequency")
        if rate_hz and (rate_hz == self._declared_hz or time_s < self._calibrating_until_s):
            return
        with suppress(KeyError, ValueError, TypeError):
            if text := NOTIFICATIONS.get(kind.upper(), "The tracker reports an error: {message}"):
                self._warn(text.format_map(details))

    @override
    def head(self, now_s: float) -> dict[str, tuple[float, float, float]]:
        for guide in drain(self._guide):
            self._head, self._head_s = {}, now_s
            for eye in EYES:
                x, y, z = guide[f"{eye}_user_position"]
                if guide[f"{eye}_user_position_validity"] and math.isfinite(x + y + z):
                    self._head[eye] = (1 - x, y, z)  # Tobii's x is as the tracker sees it
        return super().head(now_s)

    @override
    def calibrate(self, step: CalibrationStep, x_px: float, y_px: float) -> Future[dict[str, Any]]:
        return self._worker.submit(self._calibrate, step, x_px, y_px)

    def _calibrate(self, step: CalibrationStep, x_px: float, y_px: float) -> dict[str, Any]:
        if step == "enter":
            self._calibrating_until_s = math.inf
        result = self._calibration.step(self._tracker, step, x_px, y_px)
        if step == "leave" and self._calibrating_until_s == math.inf:
            self._restore_rate()
            self._calibrating_until_s = now_s()
        return result

    def _restore_rate(self) -> None:
        """A Spark can fall to 33 Hz in calibration mode, and stay there."""
        try:
            set_rate(self._tracker, self._declared_hz)
        except Exception as error:
            self._warn(f"The tracker's rate could not be restored after the calibration. {explain(error)}")

    @override
    def release(self) -> None:
        self._released.set()
        self._watchdog.join(2)
        with suppress(Exception):
            self.calibrate("leave", 0, 0).result(5)
        self._worker.shutdown(wait=False)
        self._unsubscribe()
