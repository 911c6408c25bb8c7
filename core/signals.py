"""The signals that adgaze measures. Each is a table of the session file and of the rig file."""

from typing import Literal, NamedTuple


class SignalType(NamedTuple):
    # What people call the device that gives it.
    device: str
    # The columns that it always has. The second holds NaN where a sample is invalid.
    columns: tuple[str, ...] = ("time_s", "value")


_TYPES = {
    "gaze": SignalType("the eye tracker", ("time_s", "x_px", "y_px")),
    "ppg": SignalType("the pulse sensor"),
    "ecg": SignalType("the ECG sensor"),
}
SIGNALS = tuple(_TYPES)
SIGNAL_COLUMNS = {name: signal.columns for name, signal in _TYPES.items()}

HeartSignal = Literal["ecg", "ppg"]
# The better one first: an ECG marks the beat itself, and a pulse wave its arrival at the sensor.
HEART_SIGNALS: tuple[HeartSignal, ...] = ("ecg", "ppg")


def device_name(stream: str) -> str:
    """What people call the device behind a table. A further stream goes by its label."""
    return _TYPES[stream].device if stream in SIGNALS else stream.removeprefix("stream_")
