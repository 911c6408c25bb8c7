"""Publishes samples and event markers. An outlet listens on every network interface, with no password."""

import socket
import time
from collections.abc import Sequence

import numpy as np
import pylsl

from ...core.screen import Screen
from ..binocular import EYES
from ..source import Samples, Source
from .profiles import DEVICE_FACTS

# An outlet that is destroyed at once drops what it has not yet sent.
_LINGER_S = 0.3
_CHANNEL_TYPES = {"x_px": "ScreenX", "y_px": "ScreenY", "pupil_mm": "Diameter", "valid": "Confidence"}
_UNITS = {"px": "pixels", "mm": "mm", "s": "seconds", "us": "microseconds"}


def _info(stream: str, type: str, channels: int, rate_hz: float, format: int) -> pylsl.StreamInfo:
    # A fixed source_id lets any recorder rejoin the stream after a restart.
    name = f"adgaze-{stream}"
    return pylsl.StreamInfo(name, type, channels, rate_hz, format, f"{name}@{socket.gethostname()}")


def _eye_and_quantity(column: str) -> tuple[str, str]:
    eye, _, quantity = column.partition("_")
    return (eye, quantity) if eye in EYES else ("both", column)


def linger() -> None:
    time.sleep(_LINGER_S)


class SampleOutlet:
    """One source's columns as doubles, described by the XDF convention."""

    def __init__(self, source: Source, columns: Sequence[str], screen: Screen) -> None:
        self._columns = [name for name in columns if name not in ("time_s", "raw_time_s")]
        is_gaze = source.stream == "gaze"
        type = "Gaze" if is_gaze else source.stream.upper()
        info = _info(source.stream, type, len(self._columns), source.rate_hz, pylsl.cf_double64)
        self.name = info.name()
        channels = info.desc().append_child("channels")
        for name in self._columns:
            channel = channels.append_child("channel").append_child_value("label", name)
            unit_in_name = _UNITS.get(name.rpartition("_")[2], "")
            channel.append_child_value("unit", source.units.get(name) or unit_in_name)
            if is_gaze:
                eye, quantity = _eye_and_quantity(name)
                channel.append_child_value("eye", eye)
                channel.append_child_value("type", _CHANNEL_TYPES.get(quantity, ""))
        about = info.desc().append_child("acquisition")
        for fact, key in DEVICE_FACTS.items():
            about.append_child_value(key, str(source.attrs.get(f"{source.stream}_{fact}", "")))
        about.append_child_value("simulated", str(source.is_simulated).lower())
        about.append_child_value("screen_px", f"{screen.width_px}x{screen.height_px}")
        self._outlet = pylsl.StreamOutlet(info)

    def push(self, samples: Samples) -> None:
        values = np.column_stack([samples[name] for name in self._columns]).astype(float)
        self._outlet.push_chunk(values, samples["time_s"].tolist())


class MarkerOutlet:
    """Each event as `event` or `event/trial`. Details stay out, since they can hold what a person typed."""

    def __init__(self) -> None:
        self._outlet = pylsl.StreamOutlet(
            _info("markers", "Markers", 1, pylsl.IRREGULAR_RATE, pylsl.cf_string)
        )

    def push(self, time_s: float, event: str, trial: str) -> None:
        marker = f"{event}/{trial}" if trial else event
        self._outlet.push_sample([marker.encode(errors="replace").decode()], time_s)
