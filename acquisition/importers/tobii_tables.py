"""What the exports of Tobii Pro Lab and Tobii Studio have in common: a row for each sample or event."""

import re
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...configs.columns import ColumnMapping
from ...core.screen import Rect
from ...core.tables.parts import Cells
from .export import Export, Showing
from .file import ExportFile
from .stamps import seconds
from .stimulus_rows import RowSpan, StimulusMark, event_times, events, kind_of, spans_between, spans_of_names
from .table import export_of, mapping_for, recordings, stated_resolution

_NO_STIMULUS = ("No media", "Eyetracker Calibration")
# Enough rows to measure the size of a pixel.
_SCALE_ROWS = 3000
# A column with more values in one recording is a measurement, which nobody expects among the variables.
_MOST_VALUES = 20

ColumnName = str | None


class TobiiColumns(NamedTuple):
    """Where a program keeps each thing. Users choose the columns to export, so any may be absent."""

    program: str
    mapping: ColumnMapping
    # Its groups are the kind of stimulus, and a word that begins with "Start" or is the end.
    stimulus_event: str
    # Each column of events with that of their values. The first has the stimuli.
    events: Sequence[tuple[ColumnName, ColumnName]]
    participant: ColumnName = None
    recording: ColumnName = None
    variables: Mapping[str, str] = {}
    resolution: Sequence[ColumnName] = ()
    sensor: ColumnName = None
    # Each eye's validity, and other columns that are filled in the tracker's rows alone.
    validity: Sequence[ColumnName] = ()
    tracker_only: Sequence[ColumnName] = ()
    stimulus: ColumnName = None
    media: ColumnName = None
    # The media's x, y, width and height.
    place: Sequence[ColumnName] = ()
    # One eye's x and y in pixels, then in millimetres.
    scale: Sequence[ColumnName] = ()

    @property
    def others(self) -> list[ColumnName]:
        """All that are read besides those of the mapping, the participant and the recording."""
        names = [self.sensor, self.stimulus, self.media, *self.variables.values(), *self.resolution]
        names += [*self.validity, *self.tracker_only, *self.place, *self.scale]
        for event, value in self.events:
            names += [event, value]
        return names


def read_tobii(file: ExportFile, columns: TobiiColumns) -> Iterator[Export]:
    """Each recording is read on another core while the caller works on the one before."""
    with closing(_read(file, columns)) as exports, ThreadPoolExecutor(1) as pool:
        export = next(exports, None)
        while export is not None:
            following = pool.submit(next, exports, None)
            yield export
            export = following.result()


def _read(file: ExportFile, columns: TobiiColumns) -> Generator[Export, None, None]:
    mapping = mapping_for(file, columns.mapping)
    names = set()
    for cells in recordings(file, mapping, columns.others, [columns.participant, columns.recording]):
        is_gaze = _tracker_rows(cells, columns)
        time_s = _seconds(cells, mapping, is_gaze)
        export = export_of(file, columns.program, mapping, cells, time_s, {"gaze": is_gaze})
        export.participant = cells.first(columns.participant) or None
        export.recording = cells.first(columns.recording) or export.participant
        if export.recording in names:
            export.recording = f"{export.participant} {export.recording}"
        names.add(export.recording)
        _read_variables(export, cells.where(~np.isnan(time_s), [*columns.variables.values()]), columns)
        export.resolution = _resolution(cells, columns) or stated_resolution(file.head)
        _read_geometry(export, cells, columns)
        _read_events(export, cells, columns, event_times(time_s))
        yield export


def _tracker_rows(cells: Cells, columns: TobiiColumns) -> NDArray | None:
    """Events, the mouse and other sensors have rows between the samples. Those are not lost gaze."""
    if columns.sensor and cells.filled(columns.sensor).any():
        return cells.matching(columns.sensor, "tracker")
    if marks := [cells.matching(name, ".") for name in columns.validity if name]:
        return np.any(marks, axis=0)
    if marks := [cells.filled(name) for name in columns.tracker_only if name]:
        return np.any(marks, axis=0)
    return None


def _seconds(cells: Cells, mapping: ColumnMapping, is_gaze: NDArray | None) -> NDArray:
    if mapping.time_unit:
        return seconds(cells, mapping)
    # Pro Lab writes ms or µs without saying which. Its trackers' steps are from 833 µs to 34 ms.
    stamps = seconds(cells, mapping.model_copy(update={"time_unit": "s"}))
    steps = np.diff(stamps[is_gaze] if is_gaze is not None and is_gaze.sum() > 1 else stamps)
    steps = steps[steps > 0]
    in_microseconds = len(steps) and np.median(steps) > 200
    return stamps / (1e6 if in_microseconds else 1e3)


def _read_variables(export: Export, cells: Cells, columns: TobiiColumns) -> None:
    for name, column in columns.variables.items():
        texts = cells.labels(column)[1]
        if len(texts) == 1 and texts[0]:
            export.variables[name] = texts[0]
        elif 1 < len(texts) <= _MOST_VALUES:
            export.notes.append(f"{name} changes within the recording, so it is no participant variable.")


def _resolution(cells: Cells, columns: TobiiColumns) -> tuple[int, int] | None:
    text = " x ".join(re.sub(r"[.,]0{1,2}$", "", cells.first(name)) for name in columns.resolution)
    sizes = re.findall(r"[1-9]\d+", re.sub(r"[.,'\s]", "", text))
    return (int(sizes[0]), int(sizes[1])) if len(sizes) == 2 else None


def _read_geometry(export: Export, cells: Cells, columns: TobiiColumns) -> None:
    """The eyes' usual distance, and the screen's size from gaze that is given in both pixels and mm."""
    if export.gaze is None:
        return
    distances_mm = export.gaze.filter(like="distance").to_numpy()
    distances_mm = distances_mm[(distances_mm > 200) & (distances_mm < 3000)]
    export.distance_mm = round(float(np.median(distances_mm))) if len(distances_mm) else None
    names = [name for name in columns.scale if name]
    if len(names) < 4 or export.resolution is None:
        return
    rows = cells.filled(names[0]) & cells.filled(names[2])
    stride = rows.sum() // _SCALE_ROWS + 1
    rows &= np.cumsum(rows) % stride == 0
    values = np.array([*cells.where(rows, names).numbers(dict.fromkeys(names, 20_000)).values()])
    values = values[:, np.isfinite(values).all(axis=0)]
    size_mm = []
    for pixels, millimetres, size_px in zip(values[:2], values[2:], export.resolution, strict=True):
        if len(pixels) < 10 or pixels.std() < 20 or millimetres.std() == 0:
            return
        if abs(np.corrcoef(pixels, millimetres)[0, 1]) < 0.999:
            return
        size_mm.append(round(float(size_px * millimetres.std() / pixels.std()), 1))
    export.screen_mm = (size_mm[0], size_mm[1])


def _read_events(export: Export, cells: Cells, columns: TobiiColumns, time_s: NDArray) -> None:
    marks = []
    for column, values in columns.events:
        for row, event, value in events(cells, column, [values]):
            export.messages.append((float(time_s[row]), f"{event} {value}".strip()))
            if mark := re.fullmatch(columns.stimulus_event, event):
                kind, moment = mark.groups()
                marks.append(StimulusMark(row, moment.startswith("Start"), value, kind_of(kind)))
    export.messages.sort(key=lambda message: message[0])
    spans = spans_between(marks)
    column = columns.stimulus or columns.media
    if not spans and column and export.gaze is not None:
        rows = export.gaze.index.to_numpy()
        spans = spans_of_names(cells.texts(column)[rows], rows)
    showings = _showings(cells, columns, spans, time_s)
    export.showings = [one for one in showings if one.name and one.name not in _NO_STIMULUS]


def _showings(
    cells: Cells, columns: TobiiColumns, spans: list[RowSpan], time_s: NDArray
) -> Iterator[Showing]:
    # The rows at either end may name the neighbouring media.
    middles = [span.first if span.last is None else (span.first + span.last) // 2 for span in spans]
    place = [name for name in columns.place if name]
    rows = cells.taken(np.array(middles, int), [*place, *filter(None, [columns.media])])
    files = rows.texts(columns.media) if columns.media else [""] * len(spans)
    rects = np.full((len(spans), 4), np.nan)
    if len(place) == 4:
        rects = np.column_stack([*rows.numbers(dict.fromkeys(place, 50_000)).values()])
    for span, file, rect in zip(spans, files, rects, strict=True):
        offset_s = None if span.last is None else float(time_s[span.last])
        showing = Showing(span.name or file, float(time_s[span.first]), offset_s, file or None, span.kind)
        if np.isfinite(rect).all() and rect[2:].min() > 0:
            showing.rect = Rect(*rect.tolist())
        yield showing
