"""Fixations, saccades and blinks from gaze samples."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ...configs.detection import FixationSettings
from ...core.screen import Screen
from .classic import idt, ivt
from .trace import Trace, lost_after_s, read_trace

BLINK_S = (0.075, 0.5)
MAX_SACCADE_S = 0.15


def detect_fixations(
    time_s: ArrayLike,
    x_px: ArrayLike,
    y_px: ArrayLike,
    screen: Screen,
    settings: FixationSettings | None = None,
) -> pd.DataFrame:
    """Fixations of one recording: `onset_s, offset_s, duration_s, x_px, y_px`."""
    return pd.DataFrame(_fixations(read_trace(time_s, x_px, y_px), screen, settings or FixationSettings()))


def detect_events(
    time_s: ArrayLike,
    x_px: ArrayLike,
    y_px: ArrayLike,
    screen: Screen,
    settings: FixationSettings | None = None,
) -> pd.DataFrame:
    """Fixations, saccades and blinks, told apart in `event`."""
    trace = read_trace(time_s, x_px, y_px)
    fixations = pd.DataFrame(_fixations(trace, screen, settings or FixationSettings()))
    onset, offset = fixations["offset_s"].to_numpy()[:-1], fixations["onset_s"].to_numpy()[1:]
    saccades = pd.DataFrame(_timed(onset, offset))[offset - onset <= MAX_SACCADE_S]
    lost_s = lost_after_s(trace)
    at = np.flatnonzero((lost_s >= BLINK_S[0]) & (lost_s <= BLINK_S[1]))
    onset = trace.time_s[at] + trace.interval_s / 2
    parts = {
        "fixation": fixations,
        "saccade": saccades,
        "blink": pd.DataFrame(_timed(onset, onset + lost_s[at])),
    }
    events = pd.concat(parts, names=["event"]).reset_index("event")
    return events.sort_values("onset_s", kind="stable", ignore_index=True)


def _timed(onset: NDArray, offset: NDArray) -> dict[str, NDArray]:
    return {"onset_s": onset, "offset_s": offset, "duration_s": offset - onset}


def _fixations(trace: Trace, screen: Screen, settings: FixationSettings) -> dict[str, NDArray]:
    onset = offset = np.empty(0)
    if len(trace.time_s) > 1:
        x, y = screen.to_degrees(trace.x, trace.y)
        onset, offset = (idt if settings.method == "idt" else ivt)(trace._replace(x=x, y=y), settings)
    first, end = np.searchsorted(trace.time_s, [onset, offset])
    sums = (np.r_[0, np.cumsum(axis)] for axis in (trace.x, trace.y))
    x, y = ((total[end] - total[first]) / (end - first) for total in sums)
    return _timed(onset, offset) | {"x_px": x, "y_px": y}
