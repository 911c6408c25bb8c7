"""The signals that adgaze measures. Each is a table of the session file and of the rig file."""

from typing import Literal

HeartSignal = Literal["ecg", "ppg"]
# The better one first: an ECG marks the beat itself, and a pulse wave its arrival at the sensor.
HEART_SIGNALS: tuple[HeartSignal, ...] = ("ecg", "ppg")
# The columns that each always has. The second holds NaN where a sample is invalid.
SIGNAL_COLUMNS = {"gaze": ("time_s", "x_px", "y_px"), "ppg": ("time_s", "value"), "ecg": ("time_s", "value")}
SIGNALS = tuple(SIGNAL_COLUMNS)

_DEVICE_NAMES = {"gaze": "the eye tracker", "ppg": "the pulse sensor", "ecg": "the ECG sensor"}


def device_name(stream: str) -> str:
    """What people call the device behind a table. A further stream goes by its label."""
    return _DEVICE_NAMES.get(stream, stream.removeprefix("stream_"))
