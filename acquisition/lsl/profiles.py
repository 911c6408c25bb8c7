"""How known devices name their LSL streams and channels."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from ..binocular import EYES

# What is known of a device, by our name for it and by its name in a stream's description.
DEVICE_FACTS = {
    "maker": "manufacturer",
    "model": "model",
    "serial": "serial_number",
    "firmware": "firmware_version",
}


@dataclass(frozen=True)
class Profile:
    name: str | None = None
    type: str | None = None
    # By our name for it, a channel's label, or its position from 1, or a pattern such as "PPG*".
    channels: dict[str, str | int] = field(default_factory=dict)
    units: str | None = None
    origin: str = "top-left"
    min_valid: float = 0.5
    # Whether stamps mark capture, so that one missing sample shows. Others jitter with their delivery.
    exact_stamps: bool = False
    # Why the stream cannot be used as it comes.
    unfit: str = ""


def find_channels(labels: Sequence[str], channel: str | int, patterns: bool = True) -> list[int]:
    """The positions of the channels with that number from 1, that label, or else one that fits a pattern."""
    if isinstance(channel, int):
        return [channel - 1] * (channel <= len(labels))
    labels, wanted = [label.casefold() for label in labels], channel.casefold()
    found = [at for at, label in enumerate(labels) if label == wanted]
    if found or not patterns:
        return found
    return [at for at, label in enumerate(labels) if any(fnmatchcase(label, p) for p in wanted.split("|"))]


def _per_eye(**labels: str) -> dict[str, str | int]:
    return {f"{eye}_{role}": label.format(eye=eye) for eye in EYES for role, label in labels.items()}


_SCENE_CAMERA = "gives gaze in the picture of a head-worn camera, not on the screen"

GAZE_PROFILES = {
    "adgaze": Profile(
        name="adgaze-gaze",
        channels={"x": "x_px", "y": "y_px"}
        | _per_eye(x="{eye}_x_px", y="{eye}_y_px", pupil="{eye}_pupil_mm", distance="{eye}_distance_mm"),
        units="px",
        exact_stamps=True,
    ),
    "tobii-pro": Profile(
        type="Gaze", channels=_per_eye(x="{eye}_x", y="{eye}_y", pupil="{eye}_pupil"), units="share"
    ),
    "titta": Profile(
        name="Tobii_gaze",
        channels=_per_eye(
            x="x.position_on_display_area.gaze_point.{eye}_eye",
            y="y.position_on_display_area.gaze_point.{eye}_eye",
            valid="valid.gaze_point.{eye}_eye",
            pupil="diameter.pupil.{eye}_eye",
            distance="z.position_in_user_coordinates.gaze_origin.{eye}_eye",
        ),
        units="share",
        exact_stamps=True,
    ),
    # The stream calls its unit percent, but its values run from 0 to 1.
    "gazepoint": Profile(
        name="GazepointEyeTracker", channels={"x": "FPOGX", "y": "FPOGY", "valid": "FPOGV"}, units="share"
    ),
    # Its pupil channels hold an area in no fixed unit, which is 0 while the eye is lost.
    "eyelink": Profile(
        name="EyeLink",
        channels=_per_eye(x="{eye}EyeX", y="{eye}EyeY") | {"left_valid": 5, "right_valid": 6},
        units="px",
    ),
    "pupil-core": Profile(
        name="pupil_capture", units="share", origin="bottom-left", min_valid=0.6, unfit=_SCENE_CAMERA
    ),
    "pupil-companion": Profile(type="Gaze", unfit=_SCENE_CAMERA),
    "custom": Profile(type="Gaze"),
}

PULSE_PROFILES = {
    "adgaze": Profile(name="adgaze-ppg", channels={"value": "value"}, exact_stamps=True),
    "emotibit": Profile(name="PPG_GRN", channels={"value": 1}),
    "opensignals": Profile(name="OpenSignals", channels={"value": "BVP*|PULSE*|PPG*"}),
    "shimmer": Profile(channels={"value": "PPG*"}),
    "polar-h10": Profile(type="ECG", unfit="is an electrocardiogram, not a pulse wave"),
    "custom": Profile(type="PPG"),
}
