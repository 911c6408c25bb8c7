"""Finds the channels of an XDF stream that hold gaze on the screen."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from ...configs.columns import ColumnMapping
from ..binocular import PREFIXES
from ..lsl.profiles import GAZE_PROFILES, Profile
from .table import is_valid
from .xdf_streams import Stream, forward_times_s

_EYELINK_LOST = -32768
_UNITS = {"pixels": "px", "px": "px", "normalized": "share", "mm": "mm"}
_HEAD_WORN = re.compile(r"pupil[ _-]?(labs|capture|core|invisible|companion)|neon|glasses", re.IGNORECASE)
_ON_SCREEN = re.compile(r"surf|screen", re.IGNORECASE)


def is_surface_mapped(stream: Stream) -> bool:
    """Whether a head-worn tracker's gaze was mapped onto a surface with markers, such as the screen."""
    return "surface" in stream.name.lower() and "gaze" in (stream.name + stream.type).lower()


def is_head_camera(stream: Stream, mapping: ColumnMapping) -> bool:
    """Whether its gaze, or the channels that the mapping names, count in the picture of a worn camera."""
    if is_surface_mapped(stream):
        return False
    named = [stream.position(channel) for part, channel in mapping.gaze_columns.items() if part[-1] in "xy"]
    if _HEAD_WORN.search(f"{stream.name} {stream.maker}"):
        labels = [stream.channels[at]["label"] for at in named if at is not None]
        is_gaze = bool(labels) or "gaze" in (stream.name + stream.type).lower()
        return is_gaze and not (labels and all(map(_ON_SCREEN.search, labels)))
    # Some trackers under a screen use this word too, so the user or a known device's channels overrule it.
    in_image = any(
        channel["type"] == "ScreenX" and channel["coordinate_system"] == "image-space"
        for channel in stream.channels
    )
    return in_image and not named and _known_profile(stream) is None


def gaze_profile(stream: Stream, mapping: ColumnMapping) -> Profile | None:
    """By the mapping, as surface-mapped gaze, by the profiles of live devices, or by XDF's channel types."""
    if is_head_camera(stream, mapping):
        return None
    if mapping.gaze_columns:
        fits = all(stream.position(channel) is not None for channel in mapping.gaze_columns.values())
        return Profile(channels=mapping.gaze_columns, origin="") if fits else None
    if is_surface_mapped(stream):
        return _surface_profile(stream)
    return _known_profile(stream) or _typed_profile(stream)


def _surface_profile(stream: Stream) -> Profile | None:
    """Pupil Labs' software maps gaze to shares of the surface, from its bottom left."""
    x, y = (stream.position(f"{axis}|*_{axis}|{axis}_norm*") for axis in "xy")
    if len(stream.channels) >= 2 and not any(channel["label"] for channel in stream.channels):
        x, y = 0, 1
    if x is None or y is None:
        return None
    channels: dict[str, str | int] = {"x": x + 1, "y": y + 1}
    if stream.position("confidence") is not None:
        channels["valid"] = "confidence"
    extent = pd.Series(np.abs(stream.values[:, [x, y]]).max(axis=1)).median()
    if extent > 2:
        return Profile(channels=channels, origin="")
    return replace(GAZE_PROFILES["pupil-core"], channels=channels)


def _known_profile(stream: Stream) -> Profile | None:
    for profile in GAZE_PROFILES.values():
        channels = {
            part: name for part, name in profile.channels.items() if stream.position(name) is not None
        }
        if any({f"{eye}x", f"{eye}y"} <= {*channels} for eye in PREFIXES):
            return Profile(channels=channels, units=profile.units, origin=profile.origin)
    return None


def _typed_profile(stream: Stream) -> Profile | None:
    channels: dict[str, str | int] = {}
    units = set()
    for number, channel in enumerate(stream.channels, 1):
        if channel["type"] in ("ScreenX", "ScreenY"):
            eye = {"left": "left_", "right": "right_"}.get(channel["eye"].lower(), "")
            channels[eye + channel["type"][-1].lower()] = number
            units.add(_UNITS.get(channel["unit"].lower()))
    if not channels:
        return None
    return Profile(channels=channels, units=units.pop() if len(units) == 1 else None, origin="")


def read_gaze_stream(
    path: Path, stream: Stream, profile: Profile, mapping: ColumnMapping
) -> tuple[pd.DataFrame, ColumnMapping]:
    """The samples, and the mapping completed by what the profile knows."""
    gaze = pd.DataFrame({"time_s": forward_times_s(stream)})
    for part, channel in profile.channels.items():
        values = pd.Series(stream.values[:, stream.position(channel)], name=channel, dtype=float)
        if part.endswith("valid"):
            values = is_valid(path, values, mapping) if mapping.gaze_columns else values >= profile.min_valid
        gaze[part] = values
    known = {"units": profile.units, "origin": profile.origin or None, "lost_value": _EYELINK_LOST}
    return gaze, ColumnMapping.model_validate(known | mapping.model_dump(exclude_none=True))
