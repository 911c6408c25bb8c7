"""Reads iMotions' sensor data: the text files of version 7 and before, and the CSV files of later ones."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ...configs.columns import ColumnMapping
from ...core.errors import UserError
from ...core.tables.parts import Cells
from .export import Export, NoRecording, Showing
from .file import ExportFile
from .layouts import ColumnNames, gaze_mapping
from .stamps import holds_dates, seconds, steadied
from .stimulus_rows import RowSpan, StimulusMark, events, kind_of, spans_between, spans_of_names
from .table import export_of, mapping_for, recordings, source_column

_COLUMNS = {
    "participant": ("respondentname", "respondent", "name"),
    "Age": ("(respondent)?age",),
    "Gender": ("(respondent)?gender",),
    "Group": ("(respondent)?group",),
    "stimulus": ("sourcestimuliname", "stimulusname"),
    "slide": ("slidetype",),
    "event": ("slideevent",),
    "kind": ("stimtype",),
    "marker": ("markername", "markertext", "livemarker"),
    "utc": ("utctimestamp",),
    "tracker_clock": ("timesignal",),
    "sensor_clock": ("timestampcal.*",),
}
_VARIABLES = ("Age", "Gender", "Group")
# What the program fills in where nothing was entered.
_UNSTATED = ("", "0", "unknown")
_RESOLUTION = re.compile(r"Screen ?Res\w*\W+(?:Width\W+)?([1-9]\d{2,4})\D{1,12}([1-9]\d{2,4})", re.IGNORECASE)

# A longer step between two rows is where stimuli were left out of the export.
_GAP_S = 0.25

ColumnsByRole = dict[str, str | None]


def is_imotions(file: ExportFile) -> bool:
    names = ColumnNames(file.header)
    if not names.find("timestamp"):
        return False
    if names.find("slideevent", "slidetype", "sourcestimuliname", "etgaze(left|right)x"):
        return True
    # Any program might have each of these, but not all three.
    has_gaze = names.find("(et)?gaze(left|right)x", "gazex")
    return bool(has_gaze and names.find("eventsource") and names.find("row", "studyname"))


def read_imotions(file: ExportFile) -> Iterator[Export]:
    names = ColumnNames(file.header)
    mapping = mapping_for(file, _mapping(names))
    if not (mapping.gaze_columns or mapping.heart_columns):
        raise NoRecording(
            f"{file.path} is from iMotions, but has no gaze, pulse or ECG. Export those sensors."
        )
    is_mapped = file.mapping is not None and file.mapping.gaze_columns
    if names.find("(et)?gaze3dx") and "gaze" in file.signals and not is_mapped:
        raise UserError(
            f"{file.path} was recorded with glasses, so its gaze is in the picture of a moving camera and "
            "not on a screen. Map the gaze onto a picture, and name those columns in a column mapping.",
            arguments=["columns"],
        )
    columns = {part: names.find(*patterns) for part, patterns in _COLUMNS.items()}
    signals = {"gaze": mapping.left_x or mapping.right_x or mapping.x} | mapping.heart_columns
    signals = {signal: str(column) for signal, column in signals.items() if column}
    flags = names.all(r"eventsource\d*")
    preamble = file.table.preamble
    stated = dict(re.findall(r'#Respondent (\w+)"?[,;\t]"?([^,;\t"\r\n]*)', preamble))
    for cells in recordings(file, mapping, [*columns.values(), *flags], [columns["participant"]]):
        time_s = seconds(cells, mapping)
        cells = cells.where(~np.isnan(time_s))
        time_s = time_s[~np.isnan(time_s)]
        if not len(cells):
            continue
        is_dated = holds_dates(cells, str(mapping.time))
        if is_dated and (np.diff(time_s) < 0).any():  # The stimuli are in the study's order, not as shown.
            order = np.argsort(time_s, kind="stable")
            cells, time_s = cells.taken(order), time_s[order]
        export = export_of(file, "iMotions", mapping, cells, time_s, _own_rows(file, cells, signals, flags))
        if is_dated:
            _use_device_clocks(export, cells, columns)
        export.participant = cells.first(columns["participant"]) or stated.get("Name") or None
        export.recording = export.participant
        for name in _VARIABLES:
            value = cells.first(columns[name]) or stated.get(name, "")
            if value.lower() not in _UNSTATED:
                export.variables[name] = value
        if size := _RESOLUTION.search(preamble):
            export.resolution = (int(size[1]), int(size[2]))
        export.zero_unix_s = _zero_unix_s(preamble, cells, columns, time_s)
        export.showings = _showings(cells, columns, time_s)
        markers = events(cells, columns["marker"])
        export.messages = [(float(time_s[row]), text) for row, text in markers]
        yield export


def _mapping(names: ColumnNames) -> ColumnMapping:
    eyes = names.eyes(x="(et)?gaze{}x", y="(et)?gaze{}y", valid="(et)?validity{}(eye)?")
    eyes |= names.eyes(pupil="(et)?pupil{}", distance="(et)?distance{}")
    return gaze_mapping(
        time=names.find("timestamp"),
        time_unit="ms",
        x=names.find("gazex"),
        y=names.find("gazey"),
        # A tracker that gives no code leaves it empty. Lost gaze is then at -1.
        valid_values=("0", "1", "2", "3", ""),
        # Heart rates and intervals that the program derives are marked ALG, and are no wave.
        ppg=names.find(
            *(f"(internaladca?\\d+)?ppg(a\\d+)?{form}.*" for form in ("cal", "raw")), "ppg", "bvp"
        ),
        ecg=names.find("ecgllra(24bit)?cal.*", "ecglara(24bit)?cal.*"),
        **eyes,
    )


def _own_rows(
    file: ExportFile, cells: Cells, signals: dict[str, str], flags: list[str]
) -> dict[str, NDArray]:
    """Each signal's rows, if the file marks them. Earlier versions name the tracker ET."""
    marked = {}
    if source := source_column(file):
        marked["gaze"] = cells.matching(source, r"(^|\|)ET($|\|)")
    # Later versions have an EventSource for each sensor, which is 1 in its rows.
    flagged = [cells.matching(flag, r"^1([.,]0+)?$") for flag in flags]
    for signal, column in signals.items():
        filled = cells.filled(column)
        # It heads the sensor's columns, unless they have been rearranged.
        heads = [rows for flag, rows in zip(flags, flagged, strict=True) if _is_before(file, flag, column)]
        candidates = [rows for rows in flagged if (rows == filled).all()] + heads[-1:]
        if candidates and (candidates[0] & filled).any():
            marked[signal] = candidates[0]
    return {signal: rows for signal, rows in marked.items() if rows.any()}


def _is_before(file: ExportFile, column: str, other: str) -> bool:
    return file.header.index(column) < file.header.index(other)


def _use_device_clocks(export: Export, cells: Cells, columns: ColumnsByRole) -> None:
    """The program's stamps say when samples arrived, which is some milliseconds uneven."""
    tables = [(export.gaze, columns["tracker_clock"])]
    tables += [(table, columns["sensor_clock"]) for table in export.heart.values()]
    for table, clock in tables:
        if table is not None and clock:
            device_s = cells.numbers({clock: np.inf})[clock][table.index] / 1000
            table["time_s"] = steadied(table["time_s"].to_numpy(), device_s)


def _zero_unix_s(preamble: str, cells: Cells, columns: ColumnsByRole, time_s: NDArray) -> float | None:
    if columns["utc"] and cells.filled(columns["utc"])[0] and holds_dates(cells, columns["utc"]):
        utc_s = seconds(cells.where(slice(0, 1)), ColumnMapping(time=columns["utc"]))
        return round(float(utc_s[0] - time_s[0]), 3)
    # The Unix time beside it is in whole seconds, and the time of day has the rest.
    start = re.search(r"#Recording time.*?\d:\d\d:\d\d(\.\d+)?.*Unix time: ?(\d{10})\b(\.\d+)?", preamble)
    if not start:
        return None
    clock_fraction, unix_s, unix_fraction = start.groups()
    return int(unix_s) + float(unix_fraction or clock_fraction or 0)


def _showings(cells: Cells, columns: ColumnsByRole, time_s: NDArray) -> list[Showing]:
    marks = []
    for row, event, name, kind in events(cells, columns["event"], [columns["stimulus"], columns["kind"]]):
        if event == "StartMedia":
            marks.append(StimulusMark(row, is_start=True, name=name, kind=kind_of(kind)))
        elif event == "EndMedia":
            marks.append(StimulusMark(row, is_start=False, name=name))
    spans = spans_between(marks)
    if not spans and columns["stimulus"]:
        spans = _spans_by_name(cells, columns["stimulus"], columns["slide"], time_s)
    return [
        Showing(name, float(time_s[first]), None if last is None else float(time_s[last]), kind=kind)
        for name, first, last, kind in spans
        if name
    ]


def _spans_by_name(
    cells: Cells, name_column: str, slide_column: str | None, time_s: NDArray
) -> list[RowSpan]:
    """For an export without events, in which each row names its stimulus."""
    names = cells.texts(name_column)
    blanks = set()
    if slide_column:  # The blank slide before a stimulus bears its name.
        is_blank = cells.matching(slide_column, "interslide")
        names[is_blank] += " (" + cells.texts(slide_column)[is_blank] + ")"
        blanks = set(names[is_blank])
    spans = []
    for span in spans_of_names(names, np.arange(len(cells))):
        if span.name in blanks:
            span = span._replace(kind="other")
        # Stimuli that were left out of the export leave a gap, which belongs to no other.
        if span.last and time_s[span.last] - time_s[span.last - 1] > _GAP_S:
            span = span._replace(last=span.last - 1)
        spans.append(span)
    return spans
