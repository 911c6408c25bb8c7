"""The rig file: the screen, the devices and what a lab has measured about them."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, field_validator, model_validator

from ..core.errors import suggest
from ..core.screen import Screen
from ..core.signals import SIGNALS
from .devices import NoSource, RealDevice, StandIn
from .lsl import FurtherStream, LslEcg, LslGaze, LslPulse, LslSettings
from .model import Model, StudyPath, load_toml
from .problems import Problem, invalid_settings
from .rooms import Backup, Rooms
from .stand_ins import MouseGaze, Replay, ReplayGaze, SimulatedEcg, SimulatedGaze, SimulatedPulse
from .trackers import DirectTracker

Milliseconds = Annotated[float, Field(ge=-1000, le=5000)]

_GEOMETRY = ("width_px", "height_px", "width_mm", "height_mm", "distance_mm")
# A 5:4 picture stretched over a 16:9 screen is possible. Beyond that it is a slip, such as swapped sizes.
_MOST_STRETCH = 1.5


class ScreenSettings(Model):
    # The lower limits catch centimetres and inches.
    width_px: int = Field(
        default=1920, ge=100, le=16384, title="Width (px)", description="The screen's resolution."
    )
    height_px: int = Field(
        default=1080, ge=100, le=16384, title="Height (px)", description="The screen's resolution."
    )
    width_mm: float = Field(
        default=527, ge=80, le=20_000, title="Width (mm)", description="Of the lit area, without its frame."
    )
    height_mm: float = Field(
        default=296, ge=60, le=20_000, title="Height (mm)", description="Of the lit area, without its frame."
    )
    distance_mm: float = Field(
        default=650,
        ge=150,
        le=20_000,
        title="Distance (mm)",
        description="From the eyes to the middle of the screen.",
    )
    number: int = Field(
        default=0, ge=0, title="Monitor", description="The participant's: 0 is the first, 1 the second."
    )
    fullscreen: bool = Field(
        default=True, title="Full screen", description="Otherwise the session runs in a window."
    )
    refresh_hz: float | None = Field(
        default=None, ge=20, le=1000, title="Refresh rate (Hz)", description="What the checks should expect."
    )

    @property
    def geometry(self) -> Screen:
        return Screen(*(getattr(self, name) for name in _GEOMETRY))


class Latency(Model):
    display_ms: Milliseconds = Field(
        default=0, title="Display (ms)", description="From a flip until the light changes, as measured."
    )
    sound_ms: Milliseconds = Field(
        default=0, title="Sound (ms)", description="The delay of sound, as measured."
    )
    pulse_ms: Milliseconds = Field(
        default=0, title="Pulse (ms)", description="The delay of the pulse sensor's samples, as measured."
    )
    ecg_ms: Milliseconds = Field(
        default=0, title="ECG (ms)", description="The delay of the ECG's samples, as measured."
    )


class Sound(Model):
    device: str | None = Field(
        default=None, title="Sound device", description="The system's default unless named."
    )


class Browser(Model):
    path: StudyPath | None = Field(
        default=None, title="Browser", description="Its program file. It is found by itself unless named."
    )


class Console(Model):
    show: Literal["auto", "always", "never"] = Field(
        default="auto",
        title="Show the console",
        description="With auto, it opens if there is a second screen.",
    )


class Lab(Model):
    """Free text for the methods section."""

    lighting: str | None = Field(
        default=None, title="Lighting", description="Such as: No daylight; 300 lux at the eyes."
    )
    head_restraint: str | None = Field(
        default=None, title="Head restraint", description="Such as a chin rest, or none."
    )


GazeDevice = SimulatedGaze | DirectTracker | LslGaze | ReplayGaze | MouseGaze
PulseDevice = SimulatedPulse | LslPulse | Replay
EcgDevice = SimulatedEcg | LslEcg | Replay
DeviceSettings = GazeDevice | PulseDevice | EcgDevice
_SIMULATED: dict[str, type[StandIn]] = {"gaze": SimulatedGaze, "ppg": SimulatedPulse, "ecg": SimulatedEcg}


class Rig(Model):
    """With no arguments, a rig whose devices are all simulated."""

    screen: ScreenSettings = Field(
        default_factory=ScreenSettings, title="Screen", description="Every visual angle depends on it."
    )
    gaze: GazeDevice | NoSource = Field(
        default_factory=SimulatedGaze,
        discriminator="source",
        title="Eye tracker",
        description="Where gaze comes from.",
    )
    ppg: PulseDevice | NoSource = Field(
        default_factory=SimulatedPulse,
        discriminator="source",
        title="Pulse sensor",
        description="Where the pulse wave comes from.",
    )
    ecg: EcgDevice | NoSource = Field(
        default_factory=NoSource,
        discriminator="source",
        title="ECG",
        description="Times heartbeats more exactly than a pulse sensor.",
    )
    streams: tuple[FurtherStream, ...] = Field(
        default=(), title="Further streams", description="Other LSL streams to record alongside."
    )
    lsl: LslSettings = Field(
        default_factory=LslSettings, title="LSL", description="Where streams are looked for."
    )
    latency: Latency = Field(
        default_factory=Latency, title="Latencies", description="Delays that you have measured."
    )
    sound: Sound = Field(default_factory=Sound, title="Sound", description="Where it is played.")
    browser: Browser = Field(
        default_factory=Browser, title="Browser", description="For web pages and the console."
    )
    console: Console = Field(
        default_factory=Console, title="Console", description="The operator's view of a session."
    )
    lab: Lab = Field(default_factory=Lab, title="Lab", description="Free text for the methods section.")
    rooms: Rooms = Field(
        default_factory=Rooms, title="Rooms", description="For a study that runs in several at once."
    )
    backup: Backup = Field(
        default_factory=Backup, title="Backup", description="Where each session is copied to."
    )

    @model_validator(mode="before")
    @classmethod
    def _tidy_sources(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        data = dict(data)
        for name in SIGNALS:
            table = data.get(name)
            if not isinstance(table, dict):
                continue
            if "source" not in table:
                raise ValueError(f'{name}.source is missing. Name the device, such as source = "lsl".')
            source = str(table["source"]).strip().lower()
            data[name] = table | {"source": source}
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
    if problem := next(screen_problems(rig), None):
        raise invalid_settings(Path(path), [problem])
    return rig


def screen_problems(rig: Rig) -> Iterator[Problem]:
    """A rig made in Python may leave its screen to the defaults. One in a file must have been measured."""
    screen = rig.screen
    missing = [name for name in _GEOMETRY if name not in screen.model_fields_set]
    if missing and isinstance(rig.gaze, RealDevice):
        remedy = (
            "Every visual angle depends on them, "
            "so measure the lit area of the screen and its distance from the eyes."
        )
        lacking = f"lacks {', '.join(missing)}. {remedy}"
        yield Problem(("screen", missing[0]), f"[screen] {lacking}", f"the screen {lacking}")
    stretch = screen.width_mm / screen.width_px / (screen.height_mm / screen.height_px)
    is_measured = screen.model_fields_set >= {"width_mm", "height_mm"}
    if is_measured and not 1 / _MOST_STRETCH < stretch < _MOST_STRETCH:
        fault = (
            f"{screen.width_px} x {screen.height_px} pixels on {screen.width_mm:g} x "
            f"{screen.height_mm:g} mm would be pixels that are not square. Check the four sizes"
        )
        yield Problem(("screen", "height_mm"), f"{fault} in [screen].", f"{fault}.")
