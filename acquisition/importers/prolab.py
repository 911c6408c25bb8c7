"""Reads the data export of Tobii Pro Lab, with or without units in its header."""

import re
from collections.abc import Iterator

from ...core.errors import UserError
from ...core.tables.headers import name_key
from .export import Export
from .file import ExportFile
from .layouts import ColumnNames, gaze_mapping
from .tobii_tables import TobiiColumns, read_tobii

_STAMP = "timestamp(ms|μs|us)?"
_CLOCKS = [f"{clock}{_STAMP}" for clock in ("recording", "computer", "eyetracker")]
# Early versions call the display's coordinates RCS, and later ones DACS.
_ENDINGS = {"px": "(dacspx|rcspx|px)?", "mm": "(dacs|rcs)mm"}
# How the program's own columns begin. Any other that holds one value throughout is a variable.
_OWN_COLUMNS = re.compile(
    r"recording|(computer|eyetracker)timestamp|(project|participant)name|exportdate|timelinename|average(calib|valid)"
    r"|sensor$|event(value)?$|gaze(point|direction|event)|pupil|validity|eye(position|openness|movement)"
    r"|presented|originalmedia|fixationpoint|aoihit|ungrouped|mouse|mapped|clientarea|viewport|fullpage"
    r"|ppg|galvanic|snapshot|assisted|manual|aoisize|stimulus|toi"
)


def is_prolab(file: ExportFile) -> bool:
    names = ColumnNames(file.header)
    return bool(names.find(*_CLOCKS) and names.find("gazepoint(left|right)?x((dacs|rcs)?px|(dacs|rcs)mm)?"))


def read_prolab(file: ExportFile) -> Iterator[Export]:
    names = ColumnNames(file.header)
    if names.find("gazepoint3dx.*", "gyrox.*") and not (file.mapping and file.mapping.gaze_columns):
        raise UserError(
            f"{file.path} was recorded with glasses, so its gaze is in the picture of a moving camera and "
            "not on a screen. Map the gaze onto a snapshot, and name those columns in a column mapping.",
            arguments=["columns"],
        )
    px, mm = _ENDINGS["px"], _ENDINGS["mm"]
    units = "px" if names.find(f"gazepoint(left|right)?x{px}") else "mm"
    end = _ENDINGS[units]
    time = names.find(*_CLOCKS)
    mapping = gaze_mapping(
        time=time,
        time_unit={"ms": "ms", "μs": "us", "us": "us"}.get(name_key(str(time))[-2:]),
        units=units,
        x=names.find(f"gazepointx{end}"),
        y=names.find(f"gazepointy{end}"),
        valid_values=("valid", "0", "1"),
        ppg=names.find("ppg(mv)?"),
        **names.eyes(x=f"gazepoint{{}}x{end}", y=f"gazepoint{{}}y{end}", valid="validity{}"),
        **names.eyes(pupil="pupildiameter{}(mm)?", distance=f"eyeposition{{}}z{mm}"),
    )
    variables = [name for name in file.header if name and not _OWN_COLUMNS.match(name_key(name))]
    columns = TobiiColumns(
        "Tobii Pro Lab",
        mapping,
        stimulus_event=r"(\w+)Stimulus(Start|End)",
        events=[(names.find("event"), names.find("eventvalue"))],
        participant=names.find("participantname"),
        recording=names.find("recordingname"),
        variables={name: name for name in variables},
        resolution=[names.find(f"recordingresolution{side}(px)?") for side in ("width", "height")],
        sensor=names.find("sensor"),
        validity=[names.find("validityleft"), names.find("validityright")],
        tracker_only=[names.find(f"eyetracker{_STAMP}")],
        stimulus=names.find("presentedstimulusname"),
        media=names.find("presentedmedianame"),
        place=[
            names.find(f"presentedmedia{part}{px}") for part in ("positionx", "positiony", "width", "height")
        ],
        scale=[names.find(f"gazepointleft{axis}{unit}") for unit in (px, mm) for axis in "xy"],
    )
    return read_tobii(file, columns)
