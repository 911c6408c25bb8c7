"""Gaze, pulse, ECG and further streams that arrive over LSL."""

import re

import numpy as np
import pylsl
from numpy.typing import NDArray
from typing_extensions import override

from ...configs.lsl import FurtherStream, LslEcg, LslGaze, LslPulse, LslStream
from ...core.errors import UserError
from ...core.screen import Screen
from ...core.session_writer import Log
from ...core.signals import SIGNALS
from ..binocular import PREFIXES, Binocular, Eye, unknown_eyes
from ..source import Samples, Source
from .inlet import Inlet
from .profiles import DEVICE_FACTS, ECG_PROFILES, GAZE_PROFILES, PULSE_PROFILES, Profile, find_channels

# How late a device that stamps on delivery may be with no sample missing.
_JITTER_S = 0.2
# Further from the screen than this many of its sizes is a code for "lost", such as EyeLink's -32768.
_FARTHEST_SCREENS = 4


class _LslSource(Source):
    def __init__(self, stream: str, settings: LslStream, profile: Profile) -> None:
        self._inlet = inlet = Inlet(stream, settings, profile.name, profile.types)
        info = inlet.info
        about = info.desc().child("acquisition")
        facts = {name: value for name, key in DEVICE_FACTS.items() if (value := about.child_value(key))}
        rate_hz = info.nominal_srate()
        if stream in SIGNALS:
            if info.channel_format() == pylsl.cf_string:
                raise UserError(f"The LSL stream '{info.name()}' carries text, so it cannot be {stream}.")
            rate_hz = rate_hz or inlet.measure_rate_hz()
        simulated = about.child_value("simulated") == "true"
        super().__init__(stream, "lsl", rate_hz, simulated=simulated, lsl_name=info.name(), **facts)
        self.jitter_s = 0 if profile.exact_stamps else _JITTER_S
        self.packet_s = profile.packet_s
        self._remedy = profile.remedy
        self.warnings = inlet.warnings
        self.documents[f"lsl_{stream}.xml"] = info.as_xml()

    def _position(self, channel: str | int, patterns: bool = False) -> int:
        labels = self._inlet.labels
        found = find_channels(labels, channel, patterns)
        if len(found) != 1:
            listed = ", ".join(f"{index} '{label}'" for index, label in enumerate(labels[:60], 1))
            how_many = "more than one" if found else "no"
            raise UserError(
                f"The LSL stream '{self._inlet.info.name()}' has {how_many} channel {channel!r}. "
                f"It has: {listed}. In the rig's [{self.stream}], {self._remedy}."
            )
        return found[0]

    def _columns(self, time_s: NDArray, values: NDArray) -> Samples:
        raise NotImplementedError

    @override
    def read(self, now_s: float, log: Log) -> Samples | None:
        pulled = self._inlet.pull(now_s, log)
        if pulled is None:
            return None
        return self._columns(pulled.time_s, pulled.values) | {"raw_time_s": pulled.raw_time_s}

    @override
    def release(self) -> None:
        self._inlet.release()


def _refuse_unfit(stream: str, name: str, profile: Profile) -> None:
    if profile.unfit:
        raise UserError(f"The rig's {stream}.profile is '{name}', whose stream {profile.unfit}.")


def _points(channels: dict[str, str | int]) -> list[str]:
    """The prefixes of the points of gaze that these channels give."""
    return [prefix for prefix in PREFIXES if f"{prefix}x" in channels and f"{prefix}y" in channels]


class LslGazeSource(_LslSource):
    def __init__(self, settings: LslGaze, screen: Screen) -> None:
        profile = GAZE_PROFILES[settings.profile]
        own = settings.channels.model_dump(exclude_none=True) if settings.channels else {}
        if not own:
            _refuse_unfit("gaze", settings.profile, profile)
        channels = profile.channels | own
        self._units = settings.units or profile.units
        if not _points(channels) or not self._units:
            raise UserError(
                'In the rig\'s [gaze], give `units` ("px" or "share") and `channels` with x and y, '
                "or with left_x, left_y, right_x and right_y."
            )
        super().__init__("gaze", settings, profile)
        if not own and all(find_channels(self._inlet.labels, one) for one in profile.extras.values()):
            channels |= profile.extras
        self._points = _points(channels)
        self._positions = {role: self._position(channel) for role, channel in channels.items()}
        self._screen = screen
        self._origin = settings.origin or profile.origin
        self._min_valid = profile.min_valid if settings.min_valid is None else settings.min_valid
        self._binocular = Binocular(self.rate_hz)
        theirs = self._inlet.info.desc().child("acquisition").child_value("screen_px")
        ours = f"{screen.width_px}x{screen.height_px}"
        if theirs and theirs != ours:
            raise UserError(
                f"The LSL gaze is for a screen of {theirs} pixels, but this rig's has {ours}. "
                "Give both rig files the same [screen]."
            )

    @override
    def follow_rate(self, rate_hz: float) -> None:
        self._binocular.follow_rate(rate_hz)

    def _eye(self, prefix: str, values: NDArray) -> Eye:
        def channel(role: str) -> NDArray:
            position = self._positions.get(prefix + role)
            return np.full(len(values), np.nan) if position is None else values[:, position].astype(float)

        width, height = self._screen.width_px, self._screen.height_px
        x, y = channel("x"), channel("y")
        if self._units == "share":
            x, y = x * width, y * height
        if self._origin == "bottom-left":
            y = height - y
        elif self._origin == "centre":
            x, y = width / 2 + x, height / 2 - y
        valid = (np.abs(x) < _FARTHEST_SCREENS * width) & (np.abs(y) < _FARTHEST_SCREENS * height)
        for flag in {"valid", prefix + "valid"} & self._positions.keys():
            valid &= values[:, self._positions[flag]] >= self._min_valid
        pupil_mm, distance_mm = channel("pupil"), channel("distance")
        return Eye(
            x_px=np.where(valid, x, np.nan),
            y_px=np.where(valid, y, np.nan),
            pupil_mm=np.where(pupil_mm > 0, pupil_mm, np.nan),
            distance_mm=np.where(distance_mm > 0, distance_mm, np.nan),
        )

    @override
    def _columns(self, time_s: NDArray, values: NDArray) -> Samples:
        if self._points == [""]:
            columns = unknown_eyes(len(time_s))
        else:
            columns = self._binocular.columns(time_s, self._eye("left_", values), self._eye("right_", values))
        if "" not in self._points:
            return columns
        both = self._eye("", values)
        point = {"time_s": time_s, "x_px": both.x_px, "y_px": both.y_px}
        return point | {name: column for name, column in columns.items() if name not in point}


class LslPulseSource(_LslSource):
    """One channel of a pulse wave or of an ECG."""

    def __init__(self, settings: LslPulse | LslEcg) -> None:
        signal, profiles = ("ecg", ECG_PROFILES) if isinstance(settings, LslEcg) else ("ppg", PULSE_PROFILES)
        profile = profiles[settings.profile]
        if settings.channel is None:
            _refuse_unfit(signal, settings.profile, profile)
        super().__init__(signal, settings, profile)
        channel = settings.channel or profile.channels.get("value", "*")
        self._value = self._position(channel, patterns=settings.channel is None)
        self.units["value"] = self._inlet.units[self._value] or self.units["value"]

    @override
    def _columns(self, time_s: NDArray, values: NDArray) -> Samples:
        return {"time_s": time_s, "value": values[:, self._value].astype(float)}


class FurtherSource(_LslSource):
    """Every channel of any stream, under its own label."""

    def __init__(self, settings: FurtherStream) -> None:
        super().__init__(f"stream_{settings.label}", settings, Profile())
        self._names: list[str] = []
        for position, label in enumerate(self._inlet.labels, 1):
            name = re.sub(r"[^\w-]+", "_", label).strip("_") or f"channel_{position}"
            while name in (*self._names, "time_s", "raw_time_s"):
                name += f"_{position}"
            self._names.append(name)
        self.units = dict(zip(self._names, self._inlet.units, strict=True))

    @override
    def _columns(self, time_s: NDArray, values: NDArray) -> Samples:
        if values.dtype == object:
            texts = [value.decode("utf-8", "replace") for value in values.flat]
            values = np.array(texts, object).reshape(values.shape)
        return {"time_s": time_s} | dict(zip(self._names, values.T, strict=True))
