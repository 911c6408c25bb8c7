"""The recordings in another program's file, and their samples in the project's own units."""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence

import pandas as pd

from ...core.errors import UserError
from ...core.screen import Screen
from ...core.signals import SIGNALS
from .binary import refuse_binary
from .export import Export, NoRecording, in_pixels
from .file import ExportFile
from .plain import read_plain
from .readers import Reader, reader_of

# A larger table that cannot be opened is likely someone's recording, and must not just be passed over.
_LARGEST_NOTES_BYTES = 100_000


def find_reader(file: ExportFile) -> Reader | None:
    """None for what may be a plain table."""
    head = file.head
    try:
        reader = reader_of(file)
    except UserError as error:
        refuse_binary(file.path, head)
        if file.path.stat().st_size > _LARGEST_NOTES_BYTES:
            raise
        raise NoRecording(str(error), arguments=error.arguments) from error
    if reader is None:
        refuse_binary(file.path, head)
    return reader


def recordings_in(file: ExportFile) -> Iterable[Export]:
    reader = find_reader(file)
    return reader.read(file) if reader else read_plain(file)


def samples_of(
    export: Export, screen: Screen | None, signals: tuple[str, ...] = SIGNALS
) -> dict[str, pd.DataFrame]:
    """Those of the signals that it holds, in the order asked for."""
    samples = dict(export.heart)
    if export.gaze is not None and "gaze" in signals:
        samples["gaze"] = in_pixels(export, export.gaze, screen)
    return {signal: samples[signal] for signal in signals if len(samples.get(signal, ()))}


def span_s(export: Export) -> tuple[float, float] | None:
    """From the first to the last sample of gaze, or else of the heart, or else from event to event."""
    for table in (export.gaze, *export.heart.values()):
        if table is not None and len(table):
            return table["time_s"].iloc[0], table["time_s"].iloc[-1]
    times_s = [time_s for time_s, _ in export.messages] + [one.onset_s for one in export.showings]
    return (min(times_s), max(times_s)) if times_s else None


def labels_of(names: Sequence[tuple[str | None, str | None]]) -> list[str]:
    """A name for each recording of a file, from its participant and its own name."""
    counts = Counter(participant for participant, _ in names)
    labels = []
    for number, (participant, recording) in enumerate(names, 1):
        if participant and counts[participant] == 1:
            labels.append(participant)
        else:
            labels.append(f"{participant or ''} {recording or number}".strip())
    return labels


def warn_of_notes(export: Export) -> None:
    for note in export.notes:
        warnings.warn(f"{export.path}: {note}", stacklevel=2)
