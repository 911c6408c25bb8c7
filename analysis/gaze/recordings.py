"""Gaze events for a table that may hold several recordings."""

import pandas as pd

from ...configs.fixations import FixationSettings
from ...core.errors import naming
from ...core.recordings import each_recording, in_words, unpaused
from ...core.screen import Screen
from .detect import detect_events, detect_fixations


def fixations_by_recording(
    samples: pd.DataFrame,
    screen: Screen | None,
    settings: FixationSettings | None = None,
    *,
    all_events: bool = False,
) -> pd.DataFrame:
    """`detect_fixations`, or with `all_events` `detect_events`, on each recording of a table.

    `samples` has `time_s, x_px, y_px`. Any of `participant, video, viewing` tell its recordings apart,
    and are repeated at the end of the result.
    """
    detect = detect_events if all_events else detect_fixations
    tables = []
    for labels, rows in each_recording(samples, "Finding fixations"):
        for block in unpaused(rows):
            with naming(in_words(labels)):
                events = detect(block["time_s"], block["x_px"], block["y_px"], screen, settings)
            tables.append(events.assign(**labels))
    return pd.concat(tables, ignore_index=True)
