"""Reads the table of raw data that SMI's BeGaze 3.5 and later export, with any number of participants."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from .export import Export
from .file import ExportFile
from .layouts import ColumnNames, gaze_mapping
from .smi import named_showing
from .stamps import seconds
from .table import export_of, mapping_for, recordings


def is_begaze(file: ExportFile) -> bool:
    names = ColumnNames(file.header)
    return bool(names.find("recordingtimems") and names.find("pointofregard(left|right)xpx"))


def read_begaze(file: ExportFile) -> Iterator[Export]:
    """The rows may go trial by trial through all participants, so each person's trials are gathered."""
    names = ColumnNames(file.header)
    eyes = names.eyes(x="pointofregard{}xpx", y="pointofregard{}ypx", pupil="pupildiameter{}mm")
    mapping = mapping_for(file, gaze_mapping(time=names.find("recordingtimems"), time_unit="ms", **eyes))
    person = names.find("participant")
    trial = names.find("trial")
    stimulus = names.find("stimulus")
    group = names.find("categorygroup")
    trials: dict[str, list[tuple[pd.DataFrame, str]]] = defaultdict(list)
    for cells in recordings(file, mapping, [group], by=[person, trial, stimulus]):
        # The other rows separate trials, or hold clicks and keys.
        is_sample = cells.matching(group, "^eye$") if group else np.ones(len(cells), bool)
        gaze = export_of(file, "SMI", mapping, cells, seconds(cells, mapping), {"gaze": is_sample}).gaze
        if gaze is not None and len(gaze):
            trials[cells.first(person)].append((gaze, cells.first(stimulus)))
    for participant, own in trials.items():
        own.sort(key=lambda one: one[0]["time_s"].iloc[0])
        export = Export(file.path, "SMI", mapping, pd.concat([gaze for gaze, _ in own], ignore_index=True))
        export.participant = export.recording = participant or None
        for gaze, name in own:
            if name:
                showing = named_showing(gaze["time_s"].iloc[0], name)
                showing.offset_s = gaze["time_s"].iloc[-1]
                export.showings.append(showing)
        yield export
