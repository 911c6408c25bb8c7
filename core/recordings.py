"""Telling apart the recordings that share one table of samples."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from .names import require_one_spelling
from .progress import track

# Rows that differ in any of these belong to different recordings.
RECORDING_COLUMNS = ("participant", "video", "viewing")


def recording_columns(samples: pd.DataFrame) -> list[str]:
    return [name for name in RECORDING_COLUMNS if name in samples]


def each_recording(samples: pd.DataFrame, description: str) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    """Each recording's values of those columns, and its rows, with a progress bar."""
    keys = recording_columns(samples)
    if not keys or samples.empty:
        yield {}, samples
        return
    recordings = samples.groupby(keys, sort=False, dropna=False, observed=True)
    for key in keys:
        require_one_spelling(recordings.size().index.unique(key), key)
    for values, rows in track(recordings, description, recordings.ngroups):
        yield dict(zip(keys, values, strict=True)), rows


def unpaused(gaze: pd.DataFrame) -> list[pd.DataFrame]:
    """The gaze of each `block`, which an import has where its times leave out the tracker's pauses."""
    if "block" not in gaze or gaze.empty:
        return [gaze]
    firsts = np.flatnonzero(np.diff(gaze["block"].fillna(0))) + 1
    return [gaze.iloc[first:end] for first, end in pairwise([0, *firsts, len(gaze)])]


def in_words(labels: dict[str, Any]) -> str:
    return ", ".join(f"{name} {value}" for name, value in labels.items())
