"""Finds each heartbeat in a pulse wave, and says which intervals the signal supports."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ...configs.pulse import PulseSettings
from .filters import butterworth, slope_of
from .hum import humming
from .intervals import ALTERNATING, DISTORTED, GAP, NO_PULSE, Beats, judge_rhythm, with_strays
from .pulse_shapes import alternating, distorted, unlike_pulses
from .timing import blend, landmarks
from .upstrokes import extremes, find_upstrokes
from .wave import BLIND_GAP_S, Wave, even_wave, known_samples

# A gap this near an upstroke spoils its timing.
_GAP_REACH_S = 0.1
# Rises and falls differ clearly in steepness when their difference is this share of their sum.
_CLEAR_LEAD = 0.1
_DRIFT_HZ = 0.5
_NO_BEATS = Beats(np.empty(0), np.empty(0), np.empty(0, int))


def detect_beats(time_s: ArrayLike, ppg: ArrayLike, settings: PulseSettings | None = None) -> pd.DataFrame:
    """Heartbeats in a pulse wave, with the interval that ends at each.

    Beats are placed at the pulse's peak, which follows the heartbeat by a few tenths of a second.
    The wave may be inverted, clipped or unevenly sampled, and have gaps or NaN.

    Returns
    -------
    DataFrame
        `time_s`, `interval_ms`, `interval_ok`, and the `reason` why an interval is not trusted.
    """
    return find_beats(time_s, ppg, settings or PulseSettings()).table()


def find_beats(time_s: ArrayLike, ppg: ArrayLike, settings: PulseSettings) -> Beats:
    wave = even_wave(*known_samples(time_s, ppg))
    if wave is None:
        return _NO_BEATS
    cutoff = settings.low_pass_hz / wave.rate_hz
    values = butterworth(wave.values, cutoff, False)
    slope = slope_of(values)
    rises, falls = extremes(slope, wave.rate_hz)
    auto = settings.polarity == "auto"
    if settings.polarity == "down" or (auto and _is_inverted(values, rises, falls, wave.rate_hz)):
        values, slope, rises = -values, -slope, falls
    beats, periods, strengths = find_upstrokes(slope, rises, wave.rate_hz)
    if not len(beats):
        return _NO_BEATS
    marks = landmarks(values, slope, beats, wave.rate_hz, _middle(periods))
    rises_s = wave.time_s(marks[:, 0])
    faults = signal_faults(wave, rises_s, distorted(slope, beats, periods, strengths))
    faults[(faults == 0) & alternating(values, slope, marks[:, 0], marks[:, 1])] = ALTERNATING
    no_pulse = unlike_pulses(slope, marks[:, 0]) | humming(slope, marks[:, 2], cutoff)
    faults[(faults == 0) & no_pulse] = NO_PULSE
    moves = blend(marks, with_strays(rises_s, faults))
    # One shift for all takes the beats to where people expect them, and changes no interval.
    to_peak = _middle(marks[:, 1] - marks[:, 0])
    return judge_rhythm(rises_s + (moves + to_peak) / wave.rate_hz, faults)


def _is_inverted(values: NDArray, rises: NDArray, falls: NDArray, rate_hz: float) -> bool:
    """A pulse rises faster than it falls. Failing that, it stands out further than the trough."""
    lead = _middle((rises - falls)[rises > 0] / (rises + falls)[rises > 0]) if rises.any() else 0
    if abs(lead) > _CLEAR_LEAD:
        return lead < 0
    highs, lows = extremes(butterworth(values, _DRIFT_HZ / rate_hz, True), rate_hz)
    return _middle(highs - lows) < 0


def _middle(values: NDArray) -> float:
    return float(np.sort(values)[len(values) // 2])


def signal_faults(wave: Wave, time_s: NDArray, spoilt: NDArray, fault: int = DISTORTED) -> NDArray:
    """What the signal has against the interval that ends at each beat."""
    faults = spoilt * fault
    faults[1:][spoilt[:-1]] = fault
    starts, ends = wave.gap_starts_s, wave.gap_ends_s
    if len(starts):
        near = np.searchsorted(starts, time_s + _GAP_REACH_S) > np.searchsorted(ends, time_s - _GAP_REACH_S)
        passed = np.searchsorted(ends[ends - starts > BLIND_GAP_S], time_s)
        faults[near] = GAP
        faults[1:][near[:-1] | (passed[1:] > passed[:-1])] = GAP
    return faults
