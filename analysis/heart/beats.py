"""Finds each heartbeat in a pulse wave, and times it between samples."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ...configs.pulse import PulseSettings
from .intervals import beat_table
from .running import running_quantile
from .wave import even_wave


def detect_beats(time_s: ArrayLike, ppg: ArrayLike, settings: PulseSettings | None = None) -> pd.DataFrame:
    """Heartbeats in a pulse wave, with the interval that ends at each.

    Returns
    -------
    DataFrame
        `time_s`, `interval_ms`, `interval_ok`, and the `reason` why an interval is not trusted.
    """
    settings = settings or PulseSettings()
    wave = even_wave(time_s, ppg, settings.low_pass_hz)
    if wave is None:
        return beat_table(np.empty(0), np.empty(0, int))
    slope = np.gradient(wave.values)
    if settings.polarity == "down" or (settings.polarity == "auto" and np.mean(slope**3) < 0):
        slope = -slope
    peaks = _upstrokes(slope, wave.rate_hz)
    before, at, after = slope[peaks - 1], slope[peaks], slope[peaks + 1]
    beats_s = wave.time_s(peaks + (before - after) / (2 * (before - 2 * at + after)))
    return beat_table(beats_s, np.diff(np.searchsorted(wave.gap_ends_s, beats_s), prepend=-1).clip(0, 1))


def _upstrokes(slope: NDArray, rate_hz: float) -> NDArray:
    peaks = np.flatnonzero((slope[1:-1] > slope[:-2]) & (slope[1:-1] >= slope[2:]) & (slope[1:-1] > 0)) + 1
    peaks = peaks[slope[peaks] > 0.5 * running_quantile(slope[peaks], 21, 0.85)]
    return peaks[np.diff(peaks, prepend=-rate_hz) > 0.25 * rate_hz]
