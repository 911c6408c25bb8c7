"""Reads the exports of Tobii Studio: those of version 3, and the All Data layout of earlier versions."""

import re
from collections.abc import Iterator

from .export import Export
from .file import ExportFile
from .layouts import ColumnNames, gaze_mapping
from .tobii_tables import TobiiColumns, read_tobii

# Codes 2 to 4 mean that the tracker did not find this eye, or could not tell which it found.
_FOUND = ("0", "1")
_STIMULUS_EVENT = r"(Image|Movie|Instruction|Question|ScreenRec|URL|PDF)(Start|Started|End|Ended|Stopped)"


def is_tobii_studio(file: ExportFile) -> bool:
    names = ColumnNames(file.header)
    is_all_data = names.find("gazepointx(left|right)") and names.find("validity(left|right)")
    return bool(is_all_data or names.find("gazepoint.*adcspx"))


def read_tobii_studio(file: ExportFile) -> Iterator[Export]:
    names = ColumnNames(file.header)
    return read_tobii(file, _version_3(names) if names.find("gazepoint.*adcspx") else _all_data(names))


def _version_3(names: ColumnNames) -> TobiiColumns:
    time = names.find("recordingtimestamp")
    # The other distance is to the tracker, which stands below the screen.
    distance = "eyepos{}zadcsmm" if names.find("eyepos(left|right)zadcsmm") else "distance{}"
    mapping = gaze_mapping(
        time=time or names.find("eyetrackertimestamp", "localtimestamp"),
        time_unit="ms" if time else "us",
        x=names.find("gazepointxadcspx"),
        y=names.find("gazepointyadcspx"),
        valid_values=_FOUND,
        **names.eyes(x="gazepoint{}xadcspx", y="gazepoint{}yadcspx", valid="validity{}"),
        **names.eyes(pupil="pupil{}", distance=distance),
    )
    variables = [re.fullmatch(r"\[(.+)\]Value", name, re.IGNORECASE) for name in names.all(".+value")]
    events = {"studioevent": "studioeventdata", "externalevent": "externaleventvalue"}
    return TobiiColumns(
        "Tobii Studio",
        mapping,
        _STIMULUS_EVENT,
        events=[
            *((names.find(event), names.find(value)) for event, value in events.items()),
            (names.find("keypressevent"), None),
        ],
        participant=names.find("participantname"),
        recording=names.find("recordingname"),
        variables={found[1]: found[0] for found in variables if found},
        resolution=[names.find("recordingresolution")],
        validity=[names.find("validityleft"), names.find("validityright")],
        tracker_only=[names.find("gazepointindex"), names.find("eyetrackertimestamp")],
        media=names.find("medianame"),
        place=[names.find(f"media{part}") for part in ("posxadcspx", "posyadcspx", "width", "height")],
        scale=[names.find(f"gazepointleft{axis}adcs{unit}") for unit in ("px", "mm") for axis in "xy"],
    )


def _all_data(names: ColumnNames) -> TobiiColumns:
    exact = names.find("microsecondtimestamp")
    mapping = gaze_mapping(
        time=exact or names.find("timestamp"),
        time_unit="us" if exact else "ms",
        valid_values=_FOUND,
        **names.eyes(x="gazepointx{}", y="gazepointy{}", valid="validity{}"),
        **names.eyes(pupil="pupil{}", distance="distance{}"),
    )
    return TobiiColumns(
        "Tobii Studio",
        mapping,
        _STIMULUS_EVENT,
        events=[(names.find("event"), names.find("descriptor"))],
        validity=[names.find("validityleft"), names.find("validityright")],
        media=names.find("stimuliname"),
        place=[names.find(f"media{part}") for part in ("posx", "posy", "width", "height")],
    )
