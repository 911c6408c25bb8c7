"""The rig file: the screen, the devices and what a lab has measured about them."""

import ipaddress
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, field_validator, model_validator

from ..core.errors import UserError, suggest
from ..core.screen import Screen
from ..core.signals import SIGNALS
from .devices import NoSource, RealDevice, StandIn
from .model import Model, StudyPath, load_toml
from .rooms import Backup, Rooms
from .trackers import DirectTracker

Share = Annotated[float, Field(ge=0, le=1)]
Milliseconds = Annotated[float, Field(ge=-1000, le=5000)]
# An LSL channel by its label, or by its position counted from 1.
Channel = Annotated[int, Field(ge=1, strict=True)] | str

_GEOMETRY = ("width_px", "height_px", "width_mm", "height_mm", "distance_mm")
# A 5:4 picture stretched over a 16:9 screen is possible. Beyond that it is a slip, such as swapped sizes.
_MOST_STRETCH = 1.5


class ScreenSettings(Model):
    # The lower limits catch centimetres and inches.
    width_px: int = Field(default=1920, ge=100, le=16384)
    height_px: int = Field(default=1080, ge=100, le=16384)
    width_mm: float = Field(default=527, ge=80, le=20_000)
    height_mm: float = Field(default=296, ge=60, le=20_000)
    distance_mm: float = Field(default=650, ge=150, le=20_000)
    number: int = Field(default=0, ge=0)
    fullscreen: bool = True
    refresh_hz: float | None = Field(default=None, ge=20, le=1000)

    @property
    def geometry(self) -> Screen:
        return Screen(*(getattr(self, name) for name in _GEOMETRY))


class SimulatedGaze(StandIn):
    """A good remote tracker, unless a fault is planted."""

    source: Literal["simulated"] = "simulated"
    rate_hz: float = Field(default=60, ge=10, le=2000)
    # RMS of the distance from sample to sample, in each eye.
    noise_deg: float = Field(default=0.1, ge=0, le=10)
    # An error of exactly this size in both eyes, which no calibration removes.
    offset_deg: float | None = Field(default=None, ge=0, le=20)
    # Grows from the start or from the last calibration.
    drift_deg_per_min: float = Field(default=0, ge=0, le=60)
    blinks_per_min: float = Field(default=10, ge=0, le=60)
    # The share of time for which both eyes are lost, beyond blinks, and for which only one is.
    loss: Share = 0.005
    one_eye_loss: Share = 0.01
    # Faults reported of real trackers: pupil size on only some samples, and delivery that stalls.
    pupil_rate_hz: float | None = Field(default=None, gt=0)
    pauses_per_min: float = Field(default=0, ge=0, le=120)


class SimulatedPulse(StandIn):
    """A finger sensor. The resting heart rate and RMSSD follow from the seed unless they are given."""

    source: Literal["simulated"] = "simulated"
    rate_hz: float = Field(default=100, ge=10, le=2000)
    heart_rate_bpm: float | None = Field(default=None, ge=35, le=180)
    rmssd_ms: float | None = Field(default=None, ge=0, le=200)
    # Standard deviation, as a share of the height of a pulse.
    noise: float = Field(default=0.005, ge=0, le=10)
    # The share of time for which the sensor is loose and shows movement, not pulse.
    loose: Share = 0


class SimulatedEcg(SimulatedPulse):
    """A chest strap. Beside a simulated finger sensor, it shows the same heart."""

    rate_hz: float = Field(default=130, ge=100, le=2000)


class MouseGaze(StandIn):
    can_validate = False
    can_publish = False

    source: Literal["mouse"] = "mouse"
    rate_hz: float = Field(default=60, ge=10, le=1000)


class Replay(StandIn):
    can_validate = False

    source: Literal["replay"] = "replay"
    file: StudyPath
    loop: bool = True


class ReplayGaze(Replay):
    # Choose among the recordings of a table that holds several. All that match play in turn.
    participant: str | None = None
    video: str | None = None
    viewing: int | None = None


class LslStream(Model):
    """Which stream to take: the one that matches all that is given."""

    name: str | None = None
    type: str | None = None
    source_id: str | None = None
    wait_s: float = Field(default=10, gt=0, le=600)


class GazeChannels(Model):
    x: Channel | None = None
    y: Channel | None = None
    valid: Channel | None = None
    left_x: Channel | None = None
    left_y: Channel | None = None
    left_pupil: Channel | None = None
    left_valid: Channel | None = None
    left_distance: Channel | None = None
    right_x: Channel | None = None
    right_y: Channel | None = None
    right_pupil: Channel | None = None
    right_valid: Channel | None = None
    right_distance: Channel | None = None


class LslDevice(LslStream, RealDevice):
    can_publish = False

    source: Literal["lsl"] = "lsl"


class LslGaze(LslDevice):
    profile: Literal[
        "adgaze", "tobii-pro", "titta", "gazepoint", "eyelink", "pupil-core", "pupil-companion", "custom"
    ] = "adgaze"
    # Each of these replaces the profile's own.
    channels: GazeChannels | None = None
    units: Literal["px", "share"] | None = None
    origin: Literal["top-left", "bottom-left", "centre"] | None = None
    min_valid: float | None = None


class LslPulse(LslDevice):
    profile: Literal["adgaze", "emotibit", "opensignals", "shimmer", "polar-h10", "custom"] = "adgaze"
    channel: Channel | None = None


class LslEcg(LslDevice):
    profile: Literal["adgaze", "polar-h10", "opensignals", "custom"] = "adgaze"
    channel: Channel | None = None


class FurtherStream(LslStream):
    """Any other LSL stream, stored whole as the table `stream_<label>`."""

    label: str = Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")

    @model_validator(mode="after")
    def _is_named(self) -> "FurtherStream":
        if not (self.name or self.type or self.source_id):
            raise ValueError("give the stream's name, type or source_id.")
        return self


class LslSettings(Model):
    hosts: tuple[str, ...] = ()
    network: bool = False
    session_id: str | None = Field(default=None, pattern=r"^[A-Za-z0-9_.-]{1,64}$")
    publish_markers: bool = False

    @field_validator("hosts")
    @classmethod
    def _are_hosts(cls, hosts: tuple[str, ...]) -> tuple[str, ...]:
        # liblsl answers one bad value by falling back on its defaults, which broadcast.
        for host in hosts:
            if re.fullmatch(r"[0-9.]+", host):
                ipaddress.IPv4Address(host)
            elif not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.-]{0,252}", host):
                raise ValueError(f"'{host}' is neither a computer's name nor an IPv4 address.")
        return hosts


class Latency(Model):
    display_ms: Milliseconds = 0
    sound_ms: Milliseconds = 0
    pulse_ms: Milliseconds = 0
    ecg_ms: Milliseconds = 0


class Sound(Model):
    device: str | None = None


class Browser(Model):
    path: StudyPath | None = None


class Console(Model):
    show: Literal["auto", "always", "never"] = "auto"


class Lab(Model):
    """Free text for the methods section."""

    lighting: str | None = None
    head_restraint: str | None = None


GazeDevice = SimulatedGaze | DirectTracker | LslGaze | ReplayGaze | MouseGaze
PulseDevice = SimulatedPulse | LslPulse | Replay
EcgDevice = SimulatedEcg | LslEcg | Replay
DeviceSettings = GazeDevice | PulseDevice | EcgDevice
_SIMULATED: dict[str, type[StandIn]] = {"gaze": SimulatedGaze, "ppg": SimulatedPulse, "ecg": SimulatedEcg}


class Rig(Model):
    """With no arguments, a rig whose devices are all simulated."""

    screen: ScreenSettings = Field(default_factory=ScreenSettings)
    gaze: GazeDevice | NoSource = Field(default_factory=SimulatedGaze, discriminator="source")
    ppg: PulseDevice | NoSource = Field(default_factory=SimulatedPulse, discriminator="source")
    ecg: EcgDevice | NoSource = Field(default_factory=NoSource, discriminator="source")
    streams: tuple[FurtherStream, ...] = ()
    lsl: LslSettings = Field(default_factory=LslSettings)
    latency: Latency = Field(default_factory=Latency)
    sound: Sound = Field(default_factory=Sound)
    browser: Browser = Field(default_factory=Browser)
    console: Console = Field(default_factory=Console)
    lab: Lab = Field(default_factory=Lab)
    rooms: Rooms = Field(default_factory=Rooms)
    backup: Backup = Field(default_factory=Backup)

    @model_validator(mode="before")
    @classmethod
    def _tidy_sources(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        data = dict(data)
        for name in SIGNALS:
            if not isinstance(table := data.get(name), dict):
                continue
            if "source" not in table:
                raise ValueError(f'{name}.source is missing. Name the device, such as source = "lsl".')
            data[name] = table | {"source": (source := str(table["source"]).strip().lower())}
            kinds = get_args(cls.model_fields[name].annotation)
            known = {kind.model_fields["source"].default: kind for kind in kinds}
            if source not in known:
                raise ValueError(f"{name}.source cannot be '{source}'. {suggest(source, known)}")
            # A lab that lists a real device has no others than it lists, rather than simulated ones.
            if issubclass(known[source], RealDevice):
                data = {other: {"source": "none"} for other in SIGNALS} | data
        return data

    @field_validator("streams")
    @classmethod
    def _labels_differ(cls, streams: tuple[FurtherStream, ...]) -> tuple[FurtherStream, ...]:
        if len({stream.label for stream in streams}) < len(streams):
            raise ValueError("two streams have the same label. Give each its own.")
        return streams

    @property
    def devices(self) -> dict[str, DeviceSettings]:
        """The settings of each signal that is recorded."""
        settings = {name: getattr(self, name) for name in SIGNALS}
        return {name: one for name, one in settings.items() if not isinstance(one, NoSource)}

    @property
    def is_simulated(self) -> bool:
        """Whether any signal comes from something other than a person."""
        return not all(device.is_real for device in self.devices.values())

    @property
    def has_real_device(self) -> bool:
        return any(device.is_real for device in self.devices.values())

    def without_devices(self) -> "Rig":
        return self.model_copy(update=dict.fromkeys(SIGNALS, NoSource()) | {"streams": ()})

    def with_simulated(self, signals: Iterable[str]) -> "Rig":
        """These signals are simulated. One that already is keeps its planted faults."""
        replaced = [name for name in signals if not isinstance(getattr(self, name), _SIMULATED[name])]
        stand_ins = {name: _SIMULATED[name].model_validate({}) for name in replaced}
        return self.model_copy(update=stand_ins | {"streams": ()})


def load_rig(path: str | Path) -> Rig:
    """Read and check a rig file."""
    rig = load_toml(path, Rig)
    missing = [name for name in _GEOMETRY if name not in rig.screen.model_fields_set]
    if missing and isinstance(rig.gaze, RealDevice):
        raise UserError(
            f"{path}: [screen] lacks {', '.join(missing)}. Every visual angle depends on them, "
            "so measure the lit area of the screen and its distance from the eyes."
        )
    screen = rig.screen
    stretch = screen.width_mm / screen.width_px / (screen.height_mm / screen.height_px)
    if (
        screen.model_fields_set >= {"width_mm", "height_mm"}
        and not 1 / _MOST_STRETCH < stretch < _MOST_STRETCH
    ):
        raise UserError(
            f"{path}: {screen.width_px} x {screen.height_px} pixels on {screen.width_mm:g} x "
            f"{screen.height_mm:g} mm would be pixels that are not square. Check the four sizes in [screen]."
        )
    return rig
