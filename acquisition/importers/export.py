"""What every reader of another program's file returns, and its conversion to seconds and pixels."""

import warnings
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...configs.columns import ColumnMapping
from ...core.errors import UserError
from ...core.positions import is_known_code, is_position
from ...core.sampling import sampling_rate_hz
from ...core.screen import Rect, Screen
from ..binocular import EYES, Binocular, Eye

PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
MIN_RATE_HZ, MAX_RATE_HZ = 10, 20_000
GIVE_SCREEN = "Give the screen's size in pixels and in millimetres, and its distance."
SCREEN_ARGUMENTS = ("screen_px", "screen_mm", "distance_mm")
# Of PsychoPy's units, only pixels reach this far from the centre.
PIXELS_EXTENT = 100
# No clock but the time of day reads this: the years 2001 to 2096.
UNIX_TIMES_S = (1e9, 4e9)

# As large as fits on the screen, or pixel for pixel.
Placement = Literal["fit", "actual"]


class NoRecording(UserError):
    """A file that holds no samples that adgaze can read. Among a project's files, it is passed over."""


@dataclass
class Showing:
    """One appearance of a stimulus, in seconds on the clock of the samples."""

    name: str
    onset_s: float
    # None if the file does not say. It then lasts until the next showing, or to the last sample.
    offset_s: float | None = None
    # The name of its picture or video, where the file gives one besides the stimulus's own name.
    file: str | None = None
    # "other" is what has no picture or video of its own: instructions, questions, a screen recording.
    kind: Literal["picture", "video", "other"] | None = None
    # Where it was drawn, in screen pixels from the top left. It may reach beyond the screen.
    rect: Rect | None = None
    # The size at which it was drawn, for a file that gives no place. It is taken to be centred.
    size_px: tuple[float, float] | None = None
    # For one drawn at its file's own size: where its top left corner, or else its centre, was.
    corner_px: tuple[float, float] | None = None
    centre_px: tuple[float, float] | None = None
    # For one of which the file says no more than how it was sized. It is taken to be centred. With a
    # `rect`, "fit" keeps its shape within that.
    placement: Placement | None = None


@dataclass
class Export:
    """One recording, with its samples in the file's own units of position.

    `gaze` has `time_s` and columns named as the parts of a `ColumnMapping`, such as `left_x` and
    `left_pupil`, with truth values for validity, and `block` where the times leave out pauses. Each table in
    `heart` has `time_s` and a column named as its signal. A file of events alone has neither. All times
    are seconds on one clock.
    """

    path: Path
    program: str
    mapping: ColumnMapping
    gaze: pd.DataFrame | None = None
    heart: dict[str, pd.DataFrame] = field(default_factory=dict)
    resolution: tuple[int, int] | None = None
    # Messages, markers and other events, as time and text.
    messages: list[tuple[float, str]] = field(default_factory=list)
    # The program's own record of what was on the screen.
    showings: list[Showing] = field(default_factory=list)
    # Where the program keeps the files that it showed.
    media_folder: Path | None = None
    participant: str | None = None
    # What the program calls this recording. It must differ between the recordings of one file.
    recording: str | None = None
    # What is known of the participant, such as age or group.
    variables: dict[str, str] = field(default_factory=dict)
    # A diameter in millimetres, or a diameter or an area in the camera's own units.
    pupil_unit: Literal["mm", "diameter", "area"] = "mm"
    screen_mm: tuple[float, float] | None = None
    distance_mm: float | None = None
    # Parts of a recording in separate files are joined if they overlap in time on a clock of the same
    # name, such as "EyeLink". A clock that starts anew with each recording has no name.
    clock: str | None = None
    # The Unix time at which `time_s` is 0, if the file gives it in UTC. It joins pulse to gaze.
    zero_unix_s: float | None = None
    # What the user should know of how the file was read, in whole sentences.
    notes: list[str] = field(default_factory=list)


def screen_of(export: Export, given: Screen | None) -> Screen | None:
    """The given screen, at the resolution in which the file's positions count. Or else the file's own."""
    if given is None and export.resolution and export.screen_mm and export.distance_mm:
        return Screen(*export.resolution, *export.screen_mm, export.distance_mm)
    if given is None or export.resolution in (None, (given.width_px, given.height_px)):
        return given
    width, height = export.resolution or (0, 0)
    warnings.warn(
        f"{export.path} was recorded at {width}x{height} pixels, which replaces the given "
        f"{given.width_px}x{given.height_px}.",
        stacklevel=2,
    )
    return replace(given, width_px=width, height_px=height)


def checked_rate_hz(path: Path, time_s: NDArray) -> float:
    """The sampling rate of times that run forward, which also catches a wrong unit."""
    if len(time_s) < 2:
        raise UserError(f"{path} holds too few samples. Export the samples, not only events or fixations.")
    steps = np.diff(time_s)
    if steps.min() < 0:
        at = steps.argmin()
        raise UserError(
            f"{path}: time goes back from {time_s[at]:.6f} s to {time_s[at + 1]:.6f} s. "
            "Export each recording as a file of its own, with its rows in order."
        )
    if time_s[-1] == time_s[0]:
        raise UserError(f"{path} gives every sample the same time. Export the times with more digits.")
    rate_hz = sampling_rate_hz(time_s)
    if not MIN_RATE_HZ * 0.99 <= rate_hz <= MAX_RATE_HZ * 1.01:
        raise UserError(
            f"{path} has a row every {1 / rate_hz:.4g} s, outside {MIN_RATE_HZ} to {MAX_RATE_HZ} samples "
            "a second. Check the unit of time (time_s is in seconds, not milliseconds), and export "
            "every sample, not only fixations."
        )
    return rate_hz


def in_pixels(export: Export, gaze: pd.DataFrame, screen: Screen | None) -> pd.DataFrame:
    """The session file's gaze table: pixels from the top left, and NaN wherever an eye was lost."""
    time_s = gaze["time_s"].to_numpy(float)
    rate_hz = checked_rate_hz(export.path, time_s)
    (x_scale, y_scale), (x_shift, y_shift) = _transform(export, screen)
    nothing = np.full(len(gaze), np.nan)

    def column(name: str) -> NDArray:
        return np.asarray(gaze.get(name, nothing), float)

    def position(prefix: str) -> tuple[NDArray, NDArray]:
        if f"{prefix}x" not in gaze:
            return nothing, nothing
        x, y = column(f"{prefix}x"), column(f"{prefix}y")
        lost = _is_lost(x, y, export.mapping)
        for flag in {"valid", f"{prefix}valid"} & {*gaze}:
            lost |= ~gaze[flag].to_numpy(bool)
        x = np.where(lost, np.nan, x * x_scale + x_shift)
        y = np.where(lost, np.nan, y * y_scale + y_shift)
        lost = ~is_position(x, y)
        x[lost] = y[lost] = np.nan
        return x, y

    joint_px = position("")

    def eye(side: str) -> Eye:
        x, y = position(f"{side}_")
        # An eye that has no position of its own was seen whenever gaze was.
        is_seen = np.isfinite(x if f"{side}_x" in gaze else joint_px[0])

        def measured(part: str) -> NDArray:
            # What is given once stands for both eyes.
            values = column(f"{side}_{part}" if f"{side}_{part}" in gaze else part)
            return np.where(is_seen & (values > 0), values, np.nan)

        return Eye(x, y, pupil_mm=measured("pupil"), distance_mm=measured("distance"))

    columns = Binocular(rate_hz).columns(time_s, eye("left"), eye("right"))
    if "x" in gaze:
        columns["x_px"], columns["y_px"] = joint_px
    if export.pupil_unit != "mm":
        for side in EYES:
            columns[f"{side}_pupil_{export.pupil_unit}"] = columns[f"{side}_pupil_mm"]
            columns[f"{side}_pupil_mm"] = nothing.copy()
    if "block" in gaze:
        columns["block"] = column("block")
    return pd.DataFrame(columns, copy=False)


def _is_lost(x: NDArray, y: NDArray, mapping: ColumnMapping) -> NDArray:
    lost = ~np.isfinite(x + y)
    if mapping.lost_value is not None:
        lost |= (x == mapping.lost_value) | (y == mapping.lost_value)
    # Only in whole pixels from the centre is a code such as (0, 0) a real place.
    if not (str(mapping.origin).startswith("centre") and (x[~lost] % 1 == 0).all()):
        lost |= is_known_code(x, y)
    return lost


def _transform(export: Export, screen: Screen | None) -> tuple[NDArray, NDArray]:
    """The factors and offsets that turn the file's positions into pixels from the top left."""
    units, origin = export.mapping.units, export.mapping.origin
    if units is None or origin is None:
        raise UserError(
            f"{export.path} does not say how it measures gaze. In a column mapping, give units "
            "(px, mm, share, or PsychoPy's height or norm) and origin (top-left, bottom-left, centre-y-up "
            "or centre-y-down).",
            arguments=["columns"],
        )
    if (units, origin) == ("px", "top-left"):
        return np.ones(2), np.zeros(2)
    size = (screen.width_px, screen.height_px) if screen else export.resolution
    if size is None or (units == "mm" and screen is None):
        unit = {"px": "pixels", "mm": "millimetres"}.get(units, "shares of the screen")
        raise UserError(
            f"{export.path} gives gaze in {unit} from the {origin.partition('-y')[0]}, but not the size of "
            f"the screen. {GIVE_SCREEN}",
            arguments=SCREEN_ARGUMENTS,
        )
    size_px = np.array(size, float)
    px_per_unit = {"px": np.ones(2), "share": size_px, "height": np.full(2, size_px[1]), "norm": size_px / 2}
    if screen:
        px_per_unit["mm"] = size_px / (screen.width_mm, screen.height_mm)
    origin_share = {"top-left": (0, 0), "bottom-left": (0, 1)}.get(origin, (0.5, 0.5))
    y_sign = -1 if origin in ("bottom-left", "centre-y-up") else 1
    return px_per_unit[units] * (1, y_sign), size_px * origin_share
