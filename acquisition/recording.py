"""What the runner may ask of a recording, whether it runs in real time or on the virtual clock."""

from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import datetime
from importlib.metadata import version
from typing import Any, Literal, NamedTuple, Protocol

from numpy.typing import NDArray

from ..configs.rig import Rig
from ..core.errors import UserError
from ..core.session_writer import Log, screen_attrs

# The columns of the plan that `Recording.look` takes.
LOOK_START = 0
LOOK_TARGET = slice(1, 3)
LOOK_VELOCITY = slice(3, 5)
LOOK_COLUMNS = 5


class TargetSequence(NamedTuple):
    """The step that starts a tracker which moves from target to target by itself.

    Such a tracker answers `enter` with `paced`. Each `collect` then ends when the tracker moves on.
    """

    targets_px: list[tuple[float, float]]
    settle_s: float
    sample_s: float


CalibrationStep = Literal["enter", "collect", "discard", "compute", "leave"] | TargetSequence


def opening_attrs(rig: Rig, seed: int) -> dict[str, Any]:
    """The root attributes that every recording starts with."""
    return {
        "seed": seed,
        "started": datetime.now().astimezone().isoformat(timespec="seconds"),
        "adgaze_version": version("adgaze"),
        **{f"latency_{name}": value for name, value in rig.latency},
        **screen_attrs(rig.screen.geometry),
    }


class RecordingStopped(UserError):
    """The recorder died or cannot write. What reached the journal is kept."""


@dataclass(frozen=True)
class Status:
    """The latest word from the recorder."""

    # Seconds by which each stream's next sample is overdue, and its next usable one.
    silent_s: dict[str, float] = field(default_factory=dict)
    invalid_s: dict[str, float] = field(default_factory=dict)
    # As measured, or as declared for the first two seconds.
    rate_hz: dict[str, float] = field(default_factory=dict)
    # For "left" and "right", (x, y, z) from 0 to 1 with 0.5 ideal; absent if unknown.
    # As in a mirror: x grows to the viewer's right, y downward, and z away from the screen.
    head: dict[str, tuple[float, float, float]] = field(default_factory=dict)
    can_calibrate: bool = False
    # A notice that must be on the participant's screen, such as a tracker maker's credit.
    credit: str = ""
    warnings: tuple[str, ...] = ()


class Recording(Log, Protocol):
    """No method waits for the disk or a device, except `close`. All may be called from any thread."""

    def status(self) -> Status:
        """Raises RecordingStopped if nothing is being recorded any more."""
        ...

    def recent(self, stream: str, start_s: float, end_s: float) -> dict[str, NDArray]:
        """A stream's columns between two times within the last 30 s."""
        ...

    def calibrate(self, step: CalibrationStep, x_px: float = 0, y_px: float = 0) -> Future[dict[str, Any]]:
        """One step of the tracker's calibration. The result has `ok`, and `failed_px` after `compute`."""
        ...

    def look(self, looks: NDArray) -> None:
        """Tell simulated eyes where to go; real ones ignore it.

        Each row is (start_s, x_px, y_px, x_px_per_s, y_px_per_s): at start_s a saccade sets off for that
        target, which the eyes then hold or follow until the next row. Replaces any plan from its start on.
        """

    def arouse(self, start_s: float, rmssd_ratio: float) -> None:
        """From start_s on, a simulated heart varies by this multiple of its resting RMSSD."""

    def close(self, status: Literal["complete", "aborted", "screened_out"]) -> None:
        """Stop, and put the session file in place."""
