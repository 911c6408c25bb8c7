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
    types: tuple[str, ...] = ()
    # By our name for it, a channel's label, or its position from 1, or a pattern such as "PPG*".
    channels: dict[str, str | int] = field(default_factory=dict)
    # Channels that are read only if the stream has them all.
    extras: dict[str, str | int] = field(default_factory=dict)
    units: str | None = None
    origin: str = "top-left"
    min_valid: float = 0.5
    # Whether stamps mark capture, so that one missing sample shows. Others jitter with their delivery.
    exact_stamps: bool = False
    # How long the device may take over one packet, where that is long enough to look like silence.
    packet_s: float = 0
    # What to do about a stream that lacks a channel.
    remedy: str = "choose the profile that fits or name the channels"
    # Why the stream cannot be used as it comes.
    unfit: str = ""


def find_channels(labels: Sequence[str], channel: str | int, patterns: bool = True) -> list[int]:
    """The positions of the channels with that number from 1, that label, or else one that fits a pattern."""
    if isinstance(channel, int):
        return [channel - 1] if channel <= len(labels) else []
    labels = [label.casefold() for label in labels]
    wanted = channel.casefold()
    found = [at for at, label in enumerate(labels) if label == wanted]
    if found or not patterns:
        return found
    return [at for at, label in enumerate(labels) if any(fnmatchcase(label, p) for p in wanted.split("|"))]


def _per_eye(**labels: str) -> dict[str, str | int]:
    return {f"{eye}_{role}": label.format(eye=eye) for eye in EYES for role, label in labels.items()}


_SCENE_CAMERA = (
    "gives gaze in the picture of a head-worn camera, not on the screen. "
    "Record it under [[streams]] instead, or name the channels that do hold gaze on the screen"
)

GAZE_PROFILES = {
    "adgaze": Profile(
        name="adgaze-gaze",
        channels={"x": "x_px", "y": "y_px"}
        | _per_eye(x="{eye}_x_px", y="{eye}_y_px", pupil="{eye}_pupil_mm", distance="{eye}_distance_mm"),
        units="px",
        exact_stamps=True,
    ),
    # Before August 2022 its type was Eyetracker.
    "tobii-pro": Profile(
        types=("Gaze", "Eyetracker"),
        channels=_per_eye(x="{eye}_x", y="{eye}_y", pupil="{eye}_pupil"),
        units="share",
        exact_stamps=True,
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
        name="GazepointEyeTracker",
        channels={"x": "BPOGX", "y": "BPOGY", "valid": "BPOGV"},
        extras={
            "left_x": "LPOGX",
            "left_y": "LPOGY",
            "left_valid": "LPOGV",
            "right_x": "RPOGX",
            "right_y": "RPOGY",
            "right_valid": "RPOGV",
        },
        units="share",
        remedy='write source = "gazepoint", which needs no LSL program: FPOGX and FPOGY are not gaze, '
        "but fixations that Gazepoint has filtered",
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
    "pupil-companion": Profile(types=("Gaze",), unfit=_SCENE_CAMERA),
    "custom": Profile(types=("Gaze",)),
}

PULSE_PROFILES = {
    "adgaze": Profile(name="adgaze-ppg", channels={"value": "value"}, exact_stamps=True),
    "emotibit": Profile(name="PPG_GRN", channels={"value": 1}),
    "opensignals": Profile(name="OpenSignals", channels={"value": "BVP*|PULSE*|PPG*"}),
    "shimmer": Profile(channels={"value": "PPG*"}),
    "polar-h10": Profile(unfit="is an electrocardiogram, not a pulse wave. Name it under [ecg] instead"),
    "custom": Profile(types=("PPG",)),
}

ECG_PROFILES = {
    "adgaze": Profile(name="adgaze-ecg", channels={"value": "value"}, exact_stamps=True),
    "polar-h10": Profile(types=("ECG",), channels={"value": 1}, packet_s=73 / 130),
    "opensignals": Profile(name="OpenSignals", channels={"value": "ECG*|EKG*"}),
    "custom": Profile(types=("ECG",)),
}
