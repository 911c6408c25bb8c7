"""Gaze events for a table that may hold several recordings."""

from typing import Any

import pandas as pd

from ...configs.detection import FixationSettings
from ...core.errors import UserError
from ...core.progress import track
from ...core.screen import Screen
from .detect import detect_events, detect_fixations

# Rows that differ in any of these belong to different recordings.
_RECORDING_COLUMNS = ("participant", "video", "viewing")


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
    keys = [name for name in _RECORDING_COLUMNS if name in samples]
    if not keys or samples.empty:
        return detect(samples["time_s"], samples["x_px"], samples["y_px"], screen, settings)
    recordings = samples.groupby(keys, sort=False, dropna=False, observed=True)
    tables = []
    for values, rows in track(recordings, "Finding fixations", recordings.ngroups):
        labels: dict[str, Any] = dict(zip(keys, values, strict=True))
        try:
            tables.append(
                detect(rows["time_s"], rows["x_px"], rows["y_px"], screen, settings).assign(**labels)
            )
        except UserError as error:
            raise UserError(
                f"{', '.join(f'{key} {value}' for key, value in labels.items())}: {error}"
            ) from error
    return pd.concat(tables, ignore_index=True)
