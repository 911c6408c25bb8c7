"""Reads gaze, pulse, ECG and markers from an XDF file, as LabRecorder writes it."""

import contextlib
import io
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyxdf
from numpy.typing import NDArray

from ...configs.columns import ColumnMapping
from ...core.errors import UserError
from ...core.tables.cells import read_bytes
from ...core.words import counted
from ..binocular import PREFIXES
from ..lsl.profiles import GAZE_PROFILES, PULSE_PROFILES, Profile, find_channels
from .export import Export
from .table import is_valid

_EYELINK_LOST = -32768
_UNITS = {"pixels": "px", "px": "px", "normalized": "share", "mm": "mm"}


@dataclass
class _Stream:
    name: str
    type: str
    # Each channel's label, type, eye and unit, as far as the stream describes them.
    channels: list[dict[str, str]]
    time_s: NDArray
    values: Any

    @property
    def is_signal(self) -> bool:
        return isinstance(self.values, np.ndarray) and len(self.time_s) > 0

    def position(self, channel: str | int) -> int | None:
        """The one channel with that number from 1, that label, or a label that fits patterns such as PPG*."""
        found = find_channels([one["label"] for one in self.channels], channel)
        return found[0] if len(found) == 1 else None

    def __str__(self) -> str:
        labels = ", ".join(one["label"] for one in self.channels[:40] if one["label"])
        channels = counted(len(self.channels), "channel") + (f": {labels}" if labels else "")
        return f"'{self.name}' (type '{self.type}', {len(self.time_s)} samples, {channels})"


def _child(node: Any, name: str) -> Any:
    return (node.get(name) or [None])[0] if isinstance(node, dict) else None


def _load(path: Path) -> list[_Stream]:
    data = read_bytes(path)
    faults: list[logging.LogRecord] = []
    logger = logging.getLogger("pyxdf.pyxdf")

    def collect(record: logging.LogRecord) -> bool:
        faults.extend([record] * (record.levelno >= logging.ERROR))
        return False

    logger.addFilter(collect)
    try:
        # Dejittering would move gaze samples on either side of every one that was dropped.
        with contextlib.redirect_stderr(io.StringIO()):
            loaded, _ = pyxdf.load_xdf(io.BytesIO(data), dejitter_timestamps=False)
    except Exception as error:  # pyxdf passes on whatever its parsers raise.
        raise UserError(f"{path} is a damaged XDF file ({error}). Restore it from a backup.") from error
    finally:
        logger.removeFilter(collect)
    if faults:
        raise UserError(f"{path} is a damaged XDF file ({faults[0].getMessage()}). Restore it from a backup.")
    streams = []
    for stream in loaded:
        info, count = stream["info"], int(_child(stream["info"], "channel_count"))
        nodes = (_child(_child(info, "desc"), "channels") or {}).get("channel", [])
        nodes = nodes if len(nodes) == count else [None] * count
        channels = [{key: _child(n, key) or "" for key in ("label", "type", "eye", "unit")} for n in nodes]
        name, kind = (_child(info, key) or "" for key in ("name", "type"))
        streams.append(_Stream(name, kind, channels, stream["time_stamps"], stream["time_series"]))
    return streams


def read_xdf(path: Path, mapping: ColumnMapping, signals: tuple[str, ...]) -> Export:
    """Streams are found by the profiles of live LSL devices, by XDF's channel types, or by the mapping."""
    streams = _load(path)
    export = Export(path, "XDF", mapping)
    listing = (
        "It holds:\n" + "\n".join(f"  {stream}" for stream in streams) if streams else "It holds no streams."
    )

    def choose(signal: str, describe: Any) -> Any:
        name = mapping.stream(signal)
        found = [(s, describe(s, mapping)) for s in streams if s.is_signal and name in (None, s.name)]
        found = [pair for pair in found if pair[1] is not None]
        if len(found) > 1:
            raise UserError(
                f"{path} has several streams of {signal}. Name one as {signal}_stream in a column mapping. "
                f"{listing}",
                arguments=["columns"],
            )
        if not found and (name or (mapping.gaze_columns if signal == "gaze" else getattr(mapping, signal))):
            raise UserError(
                f"{path} has no stream with the {signal} channels of the column mapping. {listing}"
            )
        return found[0] if found else None

    if "gaze" in signals and (gaze := choose("gaze", _gaze_profile)):
        export.gaze, export.mapping = _gaze(path, gaze[0], gaze[1], mapping)
    for signal, find_channel in (("ppg", _pulse_position), ("ecg", _ecg_position)):
        if signal in signals and (found := choose(signal, find_channel)):
            stream, position = found
            values = stream.values[:, position].astype(float)
            export.heart[signal] = pd.DataFrame({"time_s": stream.time_s, signal: values})
    if export.gaze is None and not export.heart:
        raise UserError(
            f"{path} has no stream that adgaze knows as {' or '.join(signals)}. If it has one, name the "
            f"stream and its channels in a column mapping. {listing}",
            arguments=["columns"],
        )
    for stream in streams:
        if isinstance(stream.values, list):
            export.messages += zip(stream.time_s.tolist(), map(" ".join, stream.values), strict=True)
    return export


def _gaze_profile(stream: _Stream, mapping: ColumnMapping) -> Profile | None:
    if mapping.gaze_columns:
        fits = all(stream.position(channel) is not None for channel in mapping.gaze_columns.values())
        return Profile(channels=mapping.gaze_columns, origin="") if fits else None
    if any(profile.unfit and profile.name == stream.name for profile in GAZE_PROFILES.values()):
        return None
    # Gazepoint's best point of gaze is the raw one; the live profile's is smoothed within fixations.
    best = Profile(channels={"x": "BPOGX", "y": "BPOGY", "valid": "BPOGV"}, units="share")
    for profile in (best, *GAZE_PROFILES.values()):
        channels = {
            part: name for part, name in profile.channels.items() if stream.position(name) is not None
        }
        if any({f"{eye}x", f"{eye}y"} <= {*channels} for eye in PREFIXES):
            return Profile(channels=channels, units=profile.units, origin=profile.origin)
    channels, units = {}, set()
    for number, channel in enumerate(stream.channels, 1):
        if channel["type"] in ("ScreenX", "ScreenY"):
            eye = {"left": "left_", "right": "right_"}.get(channel["eye"].lower(), "")
            channels[eye + channel["type"][-1].lower()] = number
            units.add(_UNITS.get(channel["unit"].lower()))
    return (
        Profile(channels=channels, units=units.pop() if len(units) == 1 else None, origin="")
        if channels
        else None
    )


def _gaze(path: Path, stream: _Stream, profile: Profile, mapping: ColumnMapping) -> tuple[Any, ColumnMapping]:
    gaze = pd.DataFrame({"time_s": stream.time_s})
    for part, channel in profile.channels.items():
        values = pd.Series(stream.values[:, stream.position(channel)], name=channel, dtype=float)
        if part.endswith("valid"):
            values = is_valid(path, values, mapping) if mapping.gaze_columns else values >= profile.min_valid
        gaze[part] = values
    known = {"units": profile.units, "origin": profile.origin or None, "lost_value": _EYELINK_LOST}
    return gaze, ColumnMapping.model_validate(known | mapping.model_dump(exclude_none=True))


def _ecg_position(stream: _Stream, mapping: ColumnMapping) -> int | None:
    if mapping.ecg:
        return stream.position(mapping.ecg)
    if len(stream.channels) == 1 and (mapping.ecg_stream or stream.type.upper() == "ECG"):
        return 0
    return stream.position("ECG*|EKG*")


def _pulse_position(stream: _Stream, mapping: ColumnMapping) -> int | None:
    if mapping.ppg:
        return stream.position(mapping.ppg)
    if len(stream.channels) == 1 and (mapping.ppg_stream or stream.type.upper() == "PPG"):
        return 0
    # A device with a stream for each colour of light is known by one of them only.
    if (
        stream.type.startswith("PPG")
        and stream.type != "PPG"
        and stream.name != PULSE_PROFILES["emotibit"].name
    ):
        return None
    known = (p for p in PULSE_PROFILES.values() if p.channels and p.name in (None, stream.name))
    return next((at for p in known if (at := stream.position(p.channels["value"])) is not None), None)
