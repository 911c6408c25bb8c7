"""Telling apart the recordings that share one table of samples."""

from collections.abc import Iterator
from typing import Any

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


def in_words(labels: dict[str, Any]) -> str:
    return ", ".join(f"{name} {value}" for name, value in labels.items())
