"""Recognises the tables that trackers' programs export, by their column names."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...configs.columns import ColumnMapping
from ...core.tables.headers import name_key
from ..binocular import EYES, PREFIXES

# Enough of each layout's names to find its header below a preamble.
LANDMARKS = (
    *("time_s", "x_px", "y_px", "ppg", "ecg", "ecg_mv"),
    *("timestamp", "recording timestamp", "validity left", "validity right"),
    *("sensor", "device_time_stamp", "left_pupil_diameter", "left_x", "tar_x", "bpogx", "bpogy"),
    *("recording name", "participant name", "row", "event source", "stimulus name", "slide type"),
    *("slide event", "et_gazeleftx", "et_gazerightx", "emotibit timestamp", "type tag", "unix_timestamp"),
)


class TableLayout(NamedTuple):
    program: str
    mapping: ColumnMapping
    zero_unix_s: float | None = None


class ColumnNames:
    def __init__(self, names: Sequence[str]) -> None:
        self._names = {name_key(name): name for name in names}

    def find(self, *patterns: str) -> str | None:
        """The column that matches the earliest pattern, ignoring case, spaces and punctuation."""
        return next((name for pattern in patterns for name in self.all(pattern)), None)

    def all(self, pattern: str) -> list[str]:
        return [self._names[key] for key in filter(re.compile(pattern).fullmatch, self._names)]

    def eyes(self, **patterns: str) -> dict[str, Any]:
        """Both eyes' columns, from patterns in which {} stands for the side."""
        return {
            f"{side}_{part}": self.find(patterns[part].format(side)) for side in EYES for part in patterns
        }


def gaze_mapping(**parts: Any) -> ColumnMapping:
    """A mapping of the columns that were found, by default in pixels from the top left."""
    for eye in PREFIXES:
        if not (parts.get(f"{eye}x") and parts.get(f"{eye}y")):
            parts[f"{eye}x"] = parts[f"{eye}y"] = None
    if parts["left_x"] and parts["right_x"]:
        parts["x"] = parts["y"] = None  # The eyes are combined here as in a live recording.
    return ColumnMapping.model_validate({"units": "px", "origin": "top-left"} | parts)


def _tobii_sdk(header: ColumnNames) -> TableLayout | None:
    if not header.find("(left|right)gazepointondisplayareax?"):
        return None
    mapping = gaze_mapping(
        time=header.find("devicetimestamp", "systemtimestamp"),
        time_unit="us",
        units="share",
        valid_values=("1",),
        **header.eyes(x="{}gazepointondisplayareax?", y="{}gazepointondisplayareay?"),
        **header.eyes(valid="{}gazepointvalid(ity)?", pupil="{}pupildiameter"),
        **header.eyes(distance="{}gazeorigininusercoordinate(s|system)z?"),
    )
    return TableLayout("Tobii Pro SDK", mapping)


def _embrace_plus(header: ColumnNames) -> TableLayout | None:
    """As Empatica's script converts the wristband's Avro files."""
    if not (header.find("unixtimestamp") and header.find("bvp")):
        return None
    mapping = ColumnMapping(time=header.find("unixtimestamp"), time_unit="us", ppg=header.find("bvp"))
    return TableLayout("Empatica EmbracePlus", mapping, zero_unix_s=0.0)


def _etd_qualitizer(header: ColumnNames) -> TableLayout | None:
    if not (header.find("tarx") and header.find("targetid") and header.find("(left|right)x")):
        return None
    eyes = header.eyes(x="{}x", y="{}y")
    mapping = gaze_mapping(time=header.find("timestamp"), time_unit="ms", origin="centre-y-down", **eyes)
    return TableLayout("ETDQualitizer", mapping)


def recognise(names: Sequence[str]) -> TableLayout | None:
    header = ColumnNames(names)
    known = (_tobii_sdk, _embrace_plus, _etd_qualitizer)
    return next(filter(None, (layout(header) for layout in known)), None)
