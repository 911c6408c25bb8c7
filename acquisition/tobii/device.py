"""Finding a Tobii tracker and setting it up. The SDK's errors share no base class but Exception."""

import importlib
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...core.errors import UserError
from ...core.screen import Screen

_SIZE_TOLERANCE = 0.05
_MAX_LICENCE_BYTES = 1_000_000
_OLDER_MODELS = "X2-30, X2-60, X3-120, TX300, T60 and T120"
_LICENCE_FAULTS = {
    "license_expired": "it has expired, or this computer's date is wrong",
    "license_premature": "it is not valid yet, or this computer's date is wrong",
    "license_invalid_serial_number": "it is for a tracker with another serial number",
    "license_invalid_model": "it is for another model",
    "license_tampered": "it is damaged, or is not a licence",
    "license_invalid_process_name": "it is for another program",
    "license_invalid_application_signature": "it is for another program",
    "license_nonsigned_application": "it is for another program",
}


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
    if isinstance(error, UserError):
        return str(error)
    remedy = {
        "EyeTrackerLicenseError": "It needs a licence for analytical use. Name the file in the rig as "
        "gaze.licence_file.",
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
            "No Tobii tracker was found. Check its cable, and that Tobii's Eye Tracker Manager sees it. "
            + _models_not_seen(sdk.__version__)
        )
    listed = ", ".join(sorted(f"{one.serial_number} ({one.model})" for one in found))
    problem = (
        "Several Tobii trackers were found" if matching else f"No Tobii tracker has the serial '{serial}'"
    )
    raise UserError(f"{problem}. Set gaze.serial in the rig to one of: {listed}.")


def _models_not_seen(version: str) -> str:
    if version.startswith("1."):
        return (
            f"Tobii's SDK {version} is installed, which is meant for the {_OLDER_MODELS}. A newer model may "
            "need SDK 2, and a Spectrum then also needs Tobii's Network Runtime. See docs/trackers.md."
        )
    return (
        f"Tobii's SDK {version} is installed. It sees a Spectrum only with Tobii's Network Runtime, and "
        f"never sees the {_OLDER_MODELS}, which need SDK 1.11. See docs/trackers.md."
    )


def read_licence(path: Path) -> bytes:
    if not path.is_file() or not 0 < path.stat().st_size <= _MAX_LICENCE_BYTES:
        raise UserError(
            f"gaze.licence_file must be the licence file from Tobii, of at most "
            f"{_MAX_LICENCE_BYTES // 10**6} MB. {path} is a folder, is empty or is larger."
        )
    return path.read_bytes()


def apply_licence(tracker: Any, licence: bytes) -> None:
    # The SDK returns a refused licence and raises nothing.
    for failed in tracker.apply_licenses(licence):
        fault = _LICENCE_FAULTS.get(failed.validation_result, f"it gave {failed.validation_result}")
        raise UserError(
            f"The {tracker.model} with the serial {tracker.serial_number} refused gaze.licence_file: "
            f"{fault}. Use the file that Tobii issued for this tracker."
        )


def set_rate(tracker: Any, wanted_hz: float | None) -> float:
    """Returns the rate that the tracker says it has."""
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


class TrackerDisplay:
    """The screen as the tracker knows it. Refuses one that is not the rig's."""

    def __init__(self, area: Any, screen: Screen) -> None:
        self.width_mm, self.height_mm = area.width, area.height
        misfit = max(abs(area.width / screen.width_mm - 1), abs(area.height / screen.height_mm - 1))
        if misfit > _SIZE_TOLERANCE:
            raise UserError(
                f"The tracker is set up for a screen of {area.width:.0f} x {area.height:.0f} mm, but the rig "
                f"says {screen.width_mm:g} x {screen.height_mm:g}. Correct the rig's [screen], or the "
                "display set-up in Tobii's Eye Tracker Manager."
            )
        self._corner = np.array(area.top_left)
        normal = np.cross(area.bottom_left - self._corner, area.top_right - self._corner)
        self._normal = normal / np.linalg.norm(normal)

    def distance_mm(self, origins_mm: NDArray) -> NDArray:
        """From the screen's plane, which may lean and lie behind the tracker."""
        return np.abs(((origins_mm - self._corner) * self._normal).sum(axis=1))
