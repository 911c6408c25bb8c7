"""Recognises the tables that trackers' programs export, by their column names."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...configs.columns import ColumnMapping
from ...core.tables.cells import name_key
from ..binocular import EYES, PREFIXES

# Enough of each layout's names to find its header below a preamble.
LANDMARKS = (
    *("time_s", "x_px", "y_px", "ppg", "ecg", "ecg_mv"),
    *("timestamp", "recording timestamp", "validity left", "validity right"),
    *("sensor", "device_time_stamp", "left_pupil_diameter", "left_x", "tar_x", "bpogx", "bpogy"),
)


class TableLayout(NamedTuple):
    program: str
    mapping: ColumnMapping
    # Columns that hold the screen's resolution, the device that a row came from, and the recording's name.
    resolution: Sequence[str] = ()
    sensor: str | None = None
    recording: str | None = None
    # A counter that runs on where the time column starts again, with its rate ending its name.
    ticks: str | None = None


class _Header:
    def __init__(self, names: Sequence[str]) -> None:
        self._names = {name_key(name): name for name in names}

    def find(self, *patterns: str) -> str | None:
        """The column that matches the earliest pattern, ignoring case, spaces and punctuation."""
        matches = (name for one in patterns for key, name in self._names.items() if re.fullmatch(one, key))
        return next(matches, None)

    def eyes(self, **patterns: str) -> dict[str, Any]:
        """Both eyes' columns, from patterns in which {} stands for the side."""
        return {
            f"{side}_{part}": self.find(patterns[part].format(side)) for side in EYES for part in patterns
        }


def _mapping(**parts: Any) -> ColumnMapping:
    for eye in PREFIXES:
        if not (parts.get(f"{eye}x") and parts.get(f"{eye}y")):
            parts[f"{eye}x"] = parts[f"{eye}y"] = None
    if parts["left_x"] and parts["right_x"]:
        parts["x"] = parts["y"] = None  # The eyes are combined here as in a live recording.
    return ColumnMapping.model_validate({"units": "px", "origin": "top-left"} | parts)


def _tobii_studio_3(header: _Header) -> TableLayout | None:
    if not header.find("gazepoint.*adcspx"):
        return None
    time = header.find("recordingtimestamp")
    mapping = _mapping(
        time=time or header.find("eyetrackertimestamp"),
        time_unit="ms" if time else "us",
        x=header.find("gazepointxadcspx"),
        y=header.find("gazepointyadcspx"),
        valid_values=("0", "1"),
        **header.eyes(x="gazepoint{}xadcspx", y="gazepoint{}yadcspx", valid="validity{}"),
        **header.eyes(pupil="pupil{}", distance="distance{}"),
    )
    resolution = [*filter(None, [header.find("recordingresolution")])]
    return TableLayout("Tobii Studio", mapping, resolution, recording=header.find("recordingname"))


def _tobii_pro_lab(header: _Header) -> TableLayout | None:
    time = header.find(*(f"{clock}timestamp(ms|μs|us)?" for clock in ("recording", "eyetracker", "computer")))
    suffixes = {"px": "(dacspx|px)?", "mm": "dacsmm"}
    units = next((u for u, end in suffixes.items() if header.find(f"gazepoint(left|right)?x{end}")), None)
    if not (time and units):
        return None
    end = suffixes[units]
    mapping = _mapping(
        time=time,
        time_unit={"ms": "ms", "μs": "us", "us": "us"}.get(name_key(time)[-2:]),
        units=units,
        x=header.find(f"gazepointx{end}"),
        y=header.find(f"gazepointy{end}"),
        valid_values=("valid",),
        **header.eyes(x=f"gazepoint{{}}x{end}", y=f"gazepoint{{}}y{end}", valid="validity{}"),
        **header.eyes(pupil="pupildiameter{}(mm)?", distance="eyeposition{}zdacsmm"),
    )
    sizes = (header.find(f"recordingresolution{side}(px)?") for side in ("width", "height"))
    sensor, recording = header.find("sensor"), header.find("recordingname", "participantname")
    return TableLayout("Tobii Pro Lab", mapping, [*filter(None, sizes)], sensor, recording)


def _tobii_studio(header: _Header) -> TableLayout | None:
    if not (header.find("gazepointx(left|right)") and header.find("validity(left|right)")):
        return None
    exact = header.find("microsecondtimestamp")
    mapping = _mapping(
        time=exact or header.find("timestamp"),
        time_unit="us" if exact else "ms",
        # Codes 2 to 4 mean that the tracker did not find this eye, or could not tell which it found.
        valid_values=("0", "1"),
        **header.eyes(x="gazepointx{}", y="gazepointy{}", valid="validity{}"),
        **header.eyes(pupil="pupil{}", distance="distance{}"),
    )
    return TableLayout("Tobii Studio", mapping)


def _tobii_sdk(header: _Header) -> TableLayout | None:
    if not header.find("(left|right)gazepointondisplayareax?"):
        return None
    mapping = _mapping(
        time=header.find("devicetimestamp", "systemtimestamp"),
        time_unit="us",
        units="share",
        valid_values=("1",),
        **header.eyes(x="{}gazepointondisplayareax?", y="{}gazepointondisplayareay?"),
        **header.eyes(valid="{}gazepointvalid(ity)?", pupil="{}pupildiameter"),
        **header.eyes(distance="{}gazeorigininusercoordinate(s|system)z?"),
    )
    return TableLayout("Tobii Pro SDK", mapping)


def _gazepoint(header: _Header) -> TableLayout | None:
    if not (header.find("bpogx") and header.find("bpogy")):
        return None
    mapping = _mapping(
        time=header.find(r"time\d*"),
        time_unit="s",
        units="share",
        valid_values=("1",),
        x=header.find("bpogx"),
        y=header.find("bpogy"),
        valid=header.find("bpogv"),
    )
    return TableLayout("Gazepoint", mapping, ticks=header.find(r"timetickf[1-9]\d*"))


def _etd_qualitizer(header: _Header) -> TableLayout | None:
    if not (header.find("tarx") and header.find("targetid") and header.find("(left|right)x")):
        return None
    eyes = header.eyes(x="{}x", y="{}y")
    mapping = _mapping(time=header.find("timestamp"), time_unit="ms", origin="centre-y-down", **eyes)
    return TableLayout("ETDQualitizer", mapping)


def recognise(names: Sequence[str]) -> TableLayout | None:
    header = _Header(names)
    known = (_tobii_studio_3, _tobii_pro_lab, _tobii_studio, _tobii_sdk, _gazepoint, _etd_qualitizer)
    return next(filter(None, (layout(header) for layout in known)), None)
