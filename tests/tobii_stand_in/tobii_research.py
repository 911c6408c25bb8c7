"""A stand-in for the public interface of `tobii_research`, with the traps that the real one has.

Tests steer a tracker through its `bench`, the only name here that the real package lacks.
"""

import math
import struct
import threading
import time

__version__ = "2.1.0"

CAPABILITY_CAN_DO_SCREEN_BASED_CALIBRATION = "capability_can_do_screen_based_calibration"
CALIBRATION_STATUS_SUCCESS = "calibration_status_success"
CALIBRATION_STATUS_FAILURE = "calibration_status_failure"
VALIDITY_VALID_AND_USED = "validity_valid_and_used"
VALIDITY_INVALID_AND_NOT_USED = "validity_invalid_and_not_used"
LICENSE_EXPIRED = "license_expired"
LICENSE_INVALID_SERIAL_NUMBER = "license_invalid_serial_number"
LICENSE_TAMPERED = "license_tampered"
EYETRACKER_GAZE_DATA = "eyetracker_gaze_data"
EYETRACKER_USER_POSITION_GUIDE = "eyetracker_user_position_guide"
EYETRACKER_STREAM_ERRORS = "eyetracker_stream_errors"
for _name in (
    *("CONNECTION_LOST", "CONNECTION_RESTORED", "STREAM_BUFFER_OVERFLOW", "DEVICE_FAULTS", "DEVICE_WARNINGS"),
    *("GAZE_OUTPUT_FREQUENCY_CHANGED", "DISPLAY_AREA_CHANGED", "EYE_TRACKING_MODE_CHANGED"),
    *("CALIBRATION_MODE_ENTERED", "CALIBRATION_MODE_LEFT", "CALIBRATION_CHANGED"),
):
    globals()[f"EYETRACKER_NOTIFICATION_{_name}"] = f"eyetracker_notification_{_name.lower()}"


class EyeTrackerLicenseError(Exception):
    pass


class EyeTrackerConnectionFailedError(Exception):
    pass


class EyeTrackerInvalidOperationError(Exception):
    pass


def _become_version_1():
    global __version__, EYETRACKER_NOTIFICATION_STREAM_BUFFER_OVERFLOW
    global EYETRACKER_NOTIFICATION_TRACK_BOX_CHANGED
    __version__ = "1.11.0.6"
    del EYETRACKER_NOTIFICATION_STREAM_BUFFER_OVERFLOW
    EYETRACKER_NOTIFICATION_TRACK_BOX_CHANGED = "eyetracker_notification_track_box_changed"


def get_system_time_stamp():
    # Deliberately not LSL's clock, since nobody has shown the two equal on Windows.
    return round((time.perf_counter() + 1234.5) * 1e6)


def find_all_eyetrackers():
    return tuple(tracker for tracker in _trackers if tracker.bench.plugged_in)


class _Fields:
    def __init__(self, *values):
        for name, value in zip(self.__annotations__, values, strict=True):
            setattr(self, name, value)


class DisplayArea(_Fields):
    top_left: tuple
    top_right: tuple
    bottom_left: tuple
    width: float
    height: float


class CalibrationEyeData(_Fields):
    validity: str


class CalibrationSample(_Fields):
    left_eye: CalibrationEyeData
    right_eye: CalibrationEyeData


class CalibrationPoint(_Fields):
    position_on_display_area: tuple
    calibration_samples: tuple


class CalibrationResult(_Fields):
    status: str
    calibration_points: tuple


class FailedLicense(_Fields):
    license_key: object
    validation_result: str


class _Bench:
    """The hardware behind a tracker. Its screen leans back, and lies behind the tracker's front."""

    def __init__(self):
        self.plugged_in, self.licensed, self.obeys_rate = True, True, True
        self.rate_hz, self.size_mm = 60.0, (527, 296)
        self.failing_subscriptions = 0
        # Why each known licence file is refused, or "" if it is good. And the rate that calibration leaves.
        self.licences, self.calibration_rate_hz = {}, None
        self.callbacks, self.fed, self.lock = {}, set(), threading.RLock()
        self.hidden_errors = []
        self.calibrating, self.calibration, self.timing_out, self.compute = False, None, set(), "success"

    def deliver(self, kind, data):
        with self.lock:
            for callback in self.callbacks.get(kind, ()) if kind in self.fed else ():
                try:
                    callback(data)
                except Exception as error:
                    self.hidden_errors.append(error)

    def notify(self, name, **details):
        kind = f"eyetracker_notification_{name}"
        self.deliver(
            kind, {"notification_type": kind, "system_time_stamp": get_system_time_stamp()} | details
        )

    def gaze(self, stamp_us, left=(0.25, 0.5), right=(0.27, 0.5), **changes):
        data = {"system_time_stamp": stamp_us, "device_time_stamp": stamp_us - 10**9}
        guide = {}
        for eye, point, side in (("left", left, -1), ("right", right, 1)):
            blank, flag = (0, 1) if point else (math.nan, 0)
            values = {
                "gaze_point_on_display_area": point or (blank, blank),
                "gaze_point_in_user_coordinate_system": (blank, blank, blank),
                "gaze_origin_in_user_coordinate_system": (32.0 * side + blank, blank, 600.0 + blank),
                "pupil_diameter": 3.5 + blank,
            } | dict.fromkeys(["gaze_point_validity", "gaze_origin_validity", "pupil_validity"], flag)
            if __version__.startswith("1."):
                values["gaze_origin_in_trackbox_coordinate_system"] = (0.5 + blank, 0.4, 0.6)
            data |= {f"{eye}_{key}": value for key, value in values.items()}
            guide[f"{eye}_user_position"] = (0.5 - 0.1 * side + blank, 0.4, 0.6)
            guide[f"{eye}_user_position_validity"] = flag
        self.deliver(EYETRACKER_GAZE_DATA, data | changes)
        self.deliver(EYETRACKER_USER_POSITION_GUIDE, guide)
        return data, guide

    def change_rate(self, rate_hz):
        self.rate_hz = float(rate_hz)
        self.notify("gaze_output_frequency_changed", gaze_output_frequency=self.rate_hz)

    def unplug(self):
        """Loses power: the rate, the calibration, a licence from a file and every subscription."""
        self.notify("connection_lost")
        self.plugged_in, self.rate_hz, self.calibration = False, 60.0, None
        self.licensed = not self.licences
        self.fed.clear()

    def stream(self):
        stamp_us = get_system_time_stamp()
        while True:
            stamp_us += round(1e6 / self.rate_hz)
            time.sleep(max(stamp_us - get_system_time_stamp(), 0) / 1e6)
            self.gaze(stamp_us)


class EyeTracker:
    model, firmware_version, serial_number = "Tobii Pro Stand-in", "1.2.3", ""
    device_capabilities = (CAPABILITY_CAN_DO_SCREEN_BASED_CALIBRATION,)

    def __init__(self, address):
        self.serial_number, self.bench = address, _Bench()

    def get_all_gaze_output_frequencies(self):
        return (60.0, 120.0)

    def get_gaze_output_frequency(self):
        return self.bench.rate_hz

    def set_gaze_output_frequency(self, gaze_output_frequency):
        if self.bench.obeys_rate:
            self.bench.change_rate(gaze_output_frequency)

    def apply_licenses(self, license_key_ring):
        if fault := self.bench.licences.get(license_key_ring, LICENSE_TAMPERED):
            return (FailedLicense(license_key_ring, fault),)
        self.bench.licensed = True
        return ()

    def get_display_area(self):
        width, height = self.bench.size_mm
        top = (0.96 * height, -20 - 0.28 * height)
        return DisplayArea((-width / 2, *top), (width / 2, *top), (-width / 2, 0, -20), width, height)

    def retrieve_calibration_data(self):
        return self.bench.calibration

    def apply_calibration_data(self, calibration_data):
        self.bench.calibration = calibration_data

    def subscribe_to(self, subscription_type, callback, as_dictionary=False):
        assert as_dictionary
        bench = self.bench
        with bench.lock:
            callbacks = bench.callbacks.setdefault(subscription_type, [])
            if callback in callbacks:
                raise EyeTrackerInvalidOperationError("already subscribed")
            callbacks.append(callback)  # and stays registered if what follows fails
            if len(callbacks) > 1:
                return
            if subscription_type == EYETRACKER_GAZE_DATA:
                if not bench.licensed:
                    raise EyeTrackerLicenseError("insufficient license")
                if bench.failing_subscriptions:
                    bench.failing_subscriptions -= 1
                    raise EyeTrackerConnectionFailedError("failed")
            bench.fed.add(subscription_type)

    def unsubscribe_from(self, subscription_type, callback=None):
        with self.bench.lock:
            self.bench.callbacks.pop(subscription_type, None)
            self.bench.fed.discard(subscription_type)


class ScreenBasedCalibration:
    def __init__(self, eyetracker):
        self._bench, self._targets = eyetracker.bench, []

    def _need(self, calibrating):
        if not self._bench.plugged_in:
            raise EyeTrackerConnectionFailedError("gone")
        if self._bench.calibrating != calibrating:
            raise EyeTrackerInvalidOperationError("wrong mode")

    def enter_calibration_mode(self):
        self._need(False)
        self._bench.calibrating = True
        if self._bench.calibration_rate_hz:
            self._bench.change_rate(self._bench.calibration_rate_hz)

    def leave_calibration_mode(self):
        self._need(True)
        self._bench.calibrating = False

    def collect_data(self, x, y):
        self._need(True)
        time.sleep(0.05)
        if (x, y) not in self._bench.timing_out:
            self._targets.append((x, y))
        return CALIBRATION_STATUS_SUCCESS  # even after a time-out

    def discard_data(self, x, y):
        self._need(True)
        self._targets = [target for target in self._targets if target != (x, y)]

    def compute_and_apply(self):
        self._need(True)
        if self._bench.compute == "failure":
            return CalibrationResult(CALIBRATION_STATUS_FAILURE, ())
        if not self._targets:
            raise ValueError("no points")
        self._bench.calibration = repr(self._targets).encode()
        sample = CalibrationSample(
            CalibrationEyeData(VALIDITY_VALID_AND_USED), CalibrationEyeData(VALIDITY_INVALID_AND_NOT_USED)
        )
        single = [struct.unpack("2f", struct.pack("2f", *target)) for target in self._targets]
        return CalibrationResult(
            CALIBRATION_STATUS_SUCCESS, tuple(CalibrationPoint(p, (sample,)) for p in single)
        )


_trackers = [EyeTracker("TPS-1")]
if __name__ == "tobii_research":  # imported in the package's place, it streams by itself
    threading.Thread(target=_trackers[0].bench.stream, daemon=True).start()
