"""Reads gaze, pulse, ECG and markers from an XDF file, as LabRecorder writes it."""

import re
from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np
import pandas as pd

from ...configs.columns import ColumnMapping
from ...core.errors import UserError
from ..lsl.profiles import ECG_PROFILES, PULSE_PROFILES
from .export import Export
from .file import ExportFile
from .xdf_gaze import gaze_profile, is_head_camera, is_surface_mapped, read_gaze_stream
from .xdf_streams import Stream, forward_times_s, load_streams

Channels = TypeVar("Channels")

_MARKERS = re.compile(r"marker|trigger|event", re.IGNORECASE)
# A device that dropped out at once leaves fewer samples than this, and a small share of what others sent.
_FEW_SAMPLES, _SMALL_SHARE = 100, 0.05


def read_xdf(file: ExportFile) -> Iterator[Export]:
    path, mapping = file.path, file.mapping or ColumnMapping()
    streams, is_cut_short = load_streams(path)
    export = Export(path, "XDF", mapping)
    if is_cut_short:
        export.notes.append("It was cut short, as by a crash. All that was written whole has been read.")

    if "gaze" in file.signals and (gaze := _choose(export, streams, "gaze", gaze_profile)):
        stream, profile = gaze
        export.gaze, export.mapping = read_gaze_stream(path, stream, profile, mapping)
        if is_surface_mapped(stream):
            export.notes.append(f"Gaze is from '{stream.title}', whose surface is taken to be the screen.")
    for signal, find_channel in (("ppg", _pulse_position), ("ecg", _ecg_position)):
        if signal in file.signals and (found := _choose(export, streams, signal, find_channel)):
            stream, position = found
            values = stream.values[:, position].astype(float)
            export.heart[signal] = pd.DataFrame({"time_s": forward_times_s(stream), signal: values})
    worn = [stream for stream in streams if "gaze" in file.signals and is_head_camera(stream, mapping)]
    if export.gaze is None and worn:
        if not export.heart:
            raise UserError(f"{path}: {_in_head_camera(worn[0])}")
        export.notes.append(_in_head_camera(worn[0]))
    if export.gaze is None and not export.heart:
        raise UserError(
            f"{path} has no stream that adgaze knows as {' or '.join(file.signals)}. If it has one, name the "
            f"stream and its channels in a column mapping. {_listing(streams)}",
            arguments=["columns"],
        )
    export.messages = sorted((one for stream in streams for one in _markers(stream)), key=lambda one: one[0])
    yield export


def _listing(streams: list[Stream]) -> str:
    if not streams:
        return "It holds no streams."
    return "\n  ".join(["It holds:", *map(str, streams)])


def _in_head_camera(stream: Stream) -> str:
    return (
        f"The stream '{stream.title}' gives gaze in the picture of a head-worn camera, not on the screen, "
        "so it is not read. Record gaze that is mapped onto the screen as a surface."
    )


def _choose(
    export: Export,
    streams: list[Stream],
    signal: str,
    find_channels: Callable[[Stream, ColumnMapping], Channels | None],
) -> tuple[Stream, Channels] | None:
    """The one stream that holds a signal, and where in it."""
    path, mapping = export.path, export.mapping
    name = mapping.stream(signal)
    numeric = [stream for stream in streams if not stream.is_text]
    longest = max((len(stream.time_s) for stream in numeric), default=0)
    allowed = [stream for stream in numeric if name in (None, stream.name, stream.title)]
    found = []
    for stream in allowed:
        channels = find_channels(stream, mapping)
        if channels is None:
            continue
        if len(stream.time_s) < max(2, min(_FEW_SAMPLES, _SMALL_SHARE * longest)):
            export.notes.append(f"The stream {stream} is nearly empty, and was left out.")
        else:
            found.append((stream, channels))
    if len(found) > 1:
        titles = " or ".join(f'"{stream.title}"' for stream, _ in found)
        raise UserError(
            f"{path} has several streams of {signal}. In a column mapping, give {signal}_stream = {titles}. "
            f"{_listing(streams)}",
            arguments=["columns"],
        )
    if found:
        return found[0]
    if name or (mapping.gaze_columns if signal == "gaze" else getattr(mapping, signal)):
        if signal == "gaze" and (worn := [one for one in allowed if is_head_camera(one, mapping)]):
            raise UserError(f"{path}: {_in_head_camera(worn[0])}")
        raise UserError(
            f"{path} has no samples in the {signal} channels of the column mapping. {_listing(streams)}"
        )
    return None


def _markers(stream: Stream) -> list[tuple[float, str]]:
    if stream.is_text:
        return list(zip(stream.time_s.tolist(), map(" ".join, stream.values), strict=True))
    is_codes = not stream.declared_rate_hz and stream.values.dtype.kind == "i" and len(stream.channels) == 1
    if not is_codes and not _MARKERS.search(stream.type or stream.name):
        return []
    time_s, values = stream.time_s, stream.values
    # A trigger line that is sampled at a steady rate holds each code for a while, and 0 between them.
    is_new = np.diff(values, axis=0, prepend=0).any(axis=1)
    span_s = np.ptp(time_s) if len(time_s) else 0
    if 0 < stream.declared_rate_hz * span_s < 2 * len(time_s):
        is_marker = is_new & values.any(axis=1)
        time_s, values = time_s[is_marker], values[is_marker]
    texts = (" ".join(str(value).removesuffix(".0") for value in row) for row in values)
    return list(zip(time_s.tolist(), texts, strict=True))


def _ecg_position(stream: Stream, mapping: ColumnMapping) -> int | None:
    if mapping.ecg:
        return stream.position(mapping.ecg)
    if len(stream.channels) == 1 and mapping.ecg_stream:
        return 0
    by_number = []
    for profile in ECG_PROFILES.values():
        channel = profile.channels.get("value", "*")
        is_its_stream = profile.name == stream.name or stream.type.upper() in profile.types
        if isinstance(channel, int):
            if is_its_stream:
                by_number.append(channel)
        # A label that names the signal is believed in any stream, such as an EEG amplifier's.
        elif (is_its_stream or channel.startswith("ECG")) and (at := stream.position(channel)) is not None:
            return at
    return stream.position(by_number[0]) if by_number else None


def _pulse_position(stream: Stream, mapping: ColumnMapping) -> int | None:
    if mapping.ppg:
        return stream.position(mapping.ppg)
    if len(stream.channels) == 1 and (mapping.ppg_stream or stream.type.upper() == "PPG"):
        return 0
    # A device with a stream for each colour of light is known by one of them only.
    is_one_colour = stream.type.startswith("PPG") and stream.type != "PPG"
    if is_one_colour and stream.name != PULSE_PROFILES["emotibit"].name:
        return None
    for profile in PULSE_PROFILES.values():
        if profile.channels and profile.name in (None, stream.name):
            position = stream.position(profile.channels["value"])
            if position is not None:
                return position
    return None
