"""Fixations, saccades and blinks from gaze samples."""

import numpy as np
import pandas as pd
from numba import njit
from numpy.typing import ArrayLike, NDArray

from ...configs.fixations import FixationSettings
from ...core.errors import UserError
from ...core.screen import Screen
from .adaptive import adaptive
from .classic import angle_deg, idt, ivt
from .segments import local_noise
from .trace import GUARD_S, Trace, cut_at_losses, read_traces, run_means

_DETECTORS = {"adaptive": adaptive, "ivt": ivt, "idt": idt}
_MIN_BLINK_S, _MAX_BLINK_S = 0.075, 0.5
# A tracker may glimpse the eye through the lashes. That does not end a loss of some length.
_GLIMPSE_S, _OUTAGE_S = 0.035, 0.04
_MAX_SACCADE_S = 0.15
# Arithmetic on this many samples stays within the processor's cache.
_BLOCK_SAMPLES = 8192


def detect_fixations(
    time_s: ArrayLike,
    x_px: ArrayLike,
    y_px: ArrayLike,
    screen: Screen | None,
    settings: FixationSettings | None = None,
) -> pd.DataFrame:
    """Find where one recording's gaze rests on something, or follows it.

    Parameters
    ----------
    time_s, x_px, y_px
        Samples at 20 Hz or more, evenly spaced or not. Lost samples are NaN, absent or a code such as -1.
    screen
        The viewing geometry. With None, the default method takes its scale from the recording's own
        movements, and I-VT and I-DT refuse, since their thresholds are angles.
    settings
        The method and its limits.

    Returns
    -------
    DataFrame
        `onset_s, offset_s, duration_s`, the mean position `x_px, y_px`, and `lost_s`, the part of the
        duration that was bridged. Fixations are in order and never overlap.

    References
    ----------
    I-VT: Olsen (2012), The Tobii I-VT fixation filter. I-DT: Salvucci and Goldberg (2000).
    """
    settings = settings or FixationSettings()
    traces = read_traces(time_s, x_px, y_px)
    # The classic methods look across no long loss, and are quicker on pieces that fit the processor's cache.
    if settings.method != "adaptive":
        limit_s = settings.bridging_limit_s + GUARD_S
        traces = [piece for trace in traces for piece in cut_at_losses(trace, limit_s, 8 * _BLOCK_SAMPLES)]
    return _table([_fixations(trace, screen, settings) for trace in traces])


def detect_events(
    time_s: ArrayLike,
    x_px: ArrayLike,
    y_px: ArrayLike,
    screen: Screen | None,
    settings: FixationSettings | None = None,
) -> pd.DataFrame:
    """As `detect_fixations`, with saccades and blinks too, in order of onset and told apart in `event`.

    A saccade is a move of up to 150 ms between two fixations, from `x_px, y_px` to `end_x_px, end_y_px`,
    with its `amplitude_deg`. A blink is 75 to 500 ms of lost gaze; a short one can lie inside a fixation.
    """
    tables = []
    for trace in read_traces(time_s, x_px, y_px):
        fixations = _fixations(trace, screen, settings or FixationSettings())
        parts = {
            "fixation": fixations,
            "saccade": _saccades(trace, fixations, screen),
            "blink": _blinks(trace),
        }
        tables += [pd.DataFrame({"event": name} | part) for name, part in parts.items()]
    return pd.concat(tables).sort_values("onset_s", kind="stable", ignore_index=True)


def detect_blinks(time_s: ArrayLike, x_px: ArrayLike, y_px: ArrayLike) -> pd.DataFrame:
    """Only the blinks of `detect_events`: `onset_s, offset_s, duration_s`."""
    return _table([_blinks(trace) for trace in read_traces(time_s, x_px, y_px)])


def _table(parts: list[dict[str, NDArray]]) -> pd.DataFrame:
    columns = np.hstack([np.array(list(part.values())) for part in parts])
    return pd.DataFrame(columns.T, columns=pd.Index(np.array(list(parts[0]), object)))


def _fixations(trace: Trace, screen: Screen | None, settings: FixationSettings) -> dict[str, NDArray]:
    if screen is None and settings.method != "adaptive":
        raise UserError(
            f"The {settings.method} method has thresholds in degrees, so it needs the screen's size in "
            "pixels and millimetres and the viewing distance.",
            arguments=["screen_px", "screen_mm", "distance_mm"],
        )
    onset = offset = np.empty(0)
    if len(trace.time_s) > 2:
        x, y = _in_degrees(trace, screen) if screen else _on_own_scale(trace)
        onset, offset = _DETECTORS[settings.method](trace._replace(x=x, y=y), settings)
    x_px, y_px = _mean_position(trace, onset, offset)
    seen = np.isfinite(x_px)
    return _timed(trace, onset[seen], offset[seen], x_px=x_px[seen], y_px=y_px[seen])


def _in_degrees(trace: Trace, screen: Screen) -> tuple[NDArray, NDArray]:
    x, y = np.empty_like(trace.x), np.empty_like(trace.y)
    for first in range(0, len(x), _BLOCK_SAMPLES):
        block = slice(first, first + _BLOCK_SAMPLES)
        x[block], y[block] = screen.to_degrees(trace.x[block], trace.y[block])
    return x, y


def _on_own_scale(trace: Trace) -> tuple[NDArray, NDArray]:
    """Positions in a unit near a degree, which is all that the adaptive method asks.

    In free viewing, a tenth of all 300 ms steps exceed about 9 degrees. Where the gaze hardly moves,
    the unit is kept well above the noise.
    """
    every = max(round(1 / 60 / trace.interval_s), 1)
    x, y = trace.x[::every], trace.y[::every]
    lag = min(round(0.3 / every / trace.interval_s), len(x) - 1)
    step = np.quantile(np.hypot(x[lag:] - x[: len(x) - lag], y[lag:] - y[: len(y) - lag]), 0.9)
    noise = np.sqrt(np.median(local_noise(x) + local_noise(y)))
    unit = max(step / 9, 3 * noise) or 1.0
    return trace.x / unit, trace.y / unit


def _saccades(trace: Trace, fixations: dict[str, NDArray], screen: Screen | None) -> dict[str, NDArray]:
    onset, offset = fixations["offset_s"][:-1], fixations["onset_s"][1:]
    # Pursuit ends far from its mean, so the ends are taken from the samples beside the saccade.
    beside_s = max(0.04, 1.5 * trace.interval_s)
    x_px, y_px = _mean_position(trace, np.maximum(onset - beside_s, fixations["onset_s"][:-1]), onset)
    end_x_px, end_y_px = _mean_position(
        trace, offset, np.minimum(offset + beside_s, fixations["offset_s"][1:])
    )
    if screen:
        amplitude = angle_deg(*screen.to_degrees(x_px, y_px), *screen.to_degrees(end_x_px, end_y_px))
    else:
        amplitude = np.full(len(onset), np.nan)
    columns = _timed(trace, onset, offset, x_px=x_px, y_px=y_px)
    columns |= {"end_x_px": end_x_px, "end_y_px": end_y_px, "amplitude_deg": amplitude}
    duration = offset - onset
    is_seen = (columns["lost_s"] <= duration / 2) & np.isfinite(x_px) & np.isfinite(end_x_px)
    keep = is_seen & (duration <= _MAX_SACCADE_S)
    return {name: values[keep] for name, values in columns.items()}


def _blinks(trace: Trace) -> dict[str, NDArray]:
    at = np.flatnonzero(trace.lost_s >= _OUTAGE_S)
    onset = trace.time_s[at] + trace.interval_s / 2
    offset = trace.time_s[at + 1] - trace.interval_s / 2
    # Losses with only a glimpse between them are one.
    apart = np.flatnonzero(np.r_[onset, np.inf] - np.r_[-np.inf, offset] > _GLIMPSE_S)
    onset, offset = onset[apart[:-1]], offset[apart[1:] - 1]
    keep = (offset - onset >= _MIN_BLINK_S - GUARD_S) & (offset - onset <= _MAX_BLINK_S + GUARD_S)
    return _timed(trace, onset[keep], offset[keep])


def _timed(trace: Trace, onset: NDArray, offset: NDArray, **others: NDArray) -> dict[str, NDArray]:
    lost_s = _lost_within_s(trace.time_s, trace.lost_s, trace.interval_s, onset, offset).round(6)
    return {"onset_s": onset, "offset_s": offset, "duration_s": offset - onset, **others, "lost_s": lost_s}


@njit(cache=True, nogil=True)
def _lost_within_s(
    time: NDArray, lost_s: NDArray, interval_s: float, onset: NDArray, offset: NDArray
) -> NDArray:
    within_s = np.zeros(len(onset))
    # The loss that follows the last sample before an onset may reach past it.
    befores = np.searchsorted(time, onset) - 1
    for k in range(len(onset)):
        i = max(befores[k], 0)
        while i < len(lost_s) and time[i] < offset[k]:
            if lost_s[i] > 0:
                start_s = time[i] + interval_s / 2
                within_s[k] += max(min(start_s + lost_s[i], offset[k]) - max(start_s, onset[k]), 0.0)
            i += 1
    return within_s


def _mean_position(trace: Trace, onset: NDArray, offset: NDArray) -> tuple[NDArray, NDArray]:
    first, end = trace.time_s.searchsorted(onset), trace.time_s.searchsorted(offset)
    return run_means(trace.x, first, end), run_means(trace.y, first, end)
