"""Finding a Tobii tracker and setting it up. The SDK's errors share no base class but Exception."""

import importlib
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...configs.trackers import TobiiGaze
from ...core.errors import UserError
from ...core.screen import Screen
from ..clock import now_s

_SIZE_TOLERANCE = 0.05


def load_sdk() -> Any:
    try:
        return importlib.import_module("tobii_research")
    except ImportError as error:
        raise UserError(
            f"A Tobii tracker needs Tobii's tobii-research package, which did not load ({error}). "
            f"It exists for Python 3.10 only, and this is 3.{sys.version_info.minor}. Install adgaze "
            'with its `tobii` extra under Python 3.10, or take the tracker over LSL with source = "lsl".'
        ) from error


def explain(error: Exception) -> str:
    remedy = {
        "EyeTrackerLicenseError": "Apply a licence for analytical use in Eye Tracker Manager.",
        "EyeTrackerConnectionFailedError": "Check its cable and power.",
    }.get(type(error).__name__, "")
    return f"The Tobii tracker reported {type(error).__name__}: {str(error).rstrip('.')}. {remedy}".strip()


def find_tracker(sdk: Any, serial: str | None) -> Any:
    found = sdk.find_all_eyetrackers()
    matching = [
        one for one in found if not serial or one.serial_number.casefold() == serial.strip().casefold()
    ]
    if len(matching) == 1:
        return matching[0]
    if not found:
        raise UserError(
            "No Tobii tracker was found. Check its cable, and that Tobii's Eye Tracker Manager sees it."
        )
    listed = ", ".join(sorted(f"{one.serial_number} ({one.model})" for one in found))
    problem = (
        "Several Tobii trackers were found" if matching else f"No Tobii tracker has the serial '{serial}'"
    )
    raise UserError(f"{problem}. Set gaze.serial in the rig to one of: {listed}.")


def set_rate(tracker: Any, settings: TobiiGaze) -> float:
    """Returns the rate that the tracker says it has."""
    wanted_hz = settings.rate_hz
    if wanted_hz and tracker.get_gaze_output_frequency() != wanted_hz:
        offered = tracker.get_all_gaze_output_frequencies()
        if wanted_hz not in offered:
            listed = ", ".join(f"{hz:g}" for hz in sorted(offered))
            raise UserError(
                f"The rig's gaze.rate_hz is {wanted_hz:g}, but this tracker offers only {listed}."
            )
        tracker.set_gaze_output_frequency(wanted_hz)
    rate_hz = float(tracker.get_gaze_output_frequency())
    if wanted_hz and rate_hz != wanted_hz:
        raise UserError(
            f"The tracker stayed at {rate_hz:g} Hz when asked for {wanted_hz:g}. "
            "Close other programs that use it, or set the rate in Eye Tracker Manager."
        )
    return rate_hz


class Display:
    """The screen as the tracker knows it. Refuses one that is not the rig's."""

    def __init__(self, area: Any, screen: Screen) -> None:
        self.width_mm, self.height_mm = area.width, area.height
        if (
            max(abs(area.width / screen.width_mm - 1), abs(area.height / screen.height_mm - 1))
            > _SIZE_TOLERANCE
        ):
            raise UserError(
                f"The tracker is set up for a screen of {area.width:.0f} x {area.height:.0f} mm, "
                "but the rig says "
                f"{screen.width_mm:g} x {screen.height_mm:g}. Correct the rig's [screen], or the display "
                "set-up in Tobii's Eye Tracker Manager."
            )
        self._corner = np.array(area.top_left)
        normal = np.cross(area.bottom_left - self._corner, area.top_right - self._corner)
        self._normal = normal / np.linalg.norm(normal)

    def distance_mm(self, origins_mm: NDArray) -> NDArray:
        """From the screen's plane, which may lean and lie behind the tracker."""
        return np.abs(((origins_mm - self._corner) * self._normal).sum(axis=1))


def clock_offset_s(sdk: Any) -> float:
    """What to add to Tobii's host clock to get LSL's, from the quickest of several readings."""
    readings = [(now_s(), sdk.get_system_time_stamp(), now_s()) for _ in range(20)]
    before_s, stamp_us, after_s = min(readings, key=lambda reading: reading[2] - reading[0])
    return (before_s + after_s) / 2 - stamp_us / 1e6
