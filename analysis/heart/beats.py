"""Finds each heartbeat in a pulse wave, and says which intervals the signal supports."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ...configs.pulse import PulseSettings
from .filters import butterworth, slope_of
from .hum import humming
from .intervals import (
    ALTERNATING,
    DISTORTED,
    GAP,
    NO_BEATS,
    NO_FAULT,
    NO_PULSE,
    Beats,
    judge_rhythm,
    with_irregular,
)
from .pulse_shapes import alternating, distorted, unlike_pulses
from .timing import BAND_RISE, PEAK, RISE, landmarks, timing_shifts
from .upstrokes import extremes, find_upstrokes
from .wave import BLIND_GAP_S, Wave, even_wave, known_samples

# A gap this near an upstroke spoils its timing.
_GAP_MARGIN_S = 0.1
# Rises and falls differ clearly in steepness when their difference is this share of their sum.
_CLEAR_ASYMMETRY = 0.1
_DRIFT_HZ = 0.5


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
        return NO_BEATS
    cutoff = settings.low_pass_hz / wave.rate_hz
    values = butterworth(wave.values, cutoff, high_pass=False)
    slope = slope_of(values)
    rises, falls = extremes(slope, wave.rate_hz)
    auto = settings.polarity == "auto"
    if settings.polarity == "down" or (auto and _is_inverted(values, rises, falls, wave.rate_hz)):
        values, slope, rises = -values, -slope, falls
    beats, periods, strengths = find_upstrokes(slope, rises, wave.rate_hz)
    if not len(beats):
        return NO_BEATS
    marks = landmarks(values, slope, beats, wave.rate_hz, _upper_median(periods))
    rises_s = wave.time_s(marks[:, RISE])

    faults = signal_faults(wave, rises_s, distorted(slope, beats, periods, strengths), DISTORTED)
    alternates = alternating(values, slope, marks[:, RISE], marks[:, PEAK])
    faults[(faults == NO_FAULT) & alternates] = ALTERNATING
    no_pulse = unlike_pulses(slope, marks[:, RISE]) | humming(slope, marks[:, BAND_RISE], cutoff)
    faults[(faults == NO_FAULT) & no_pulse] = NO_PULSE

    shifts = timing_shifts(marks, with_irregular(rises_s, faults))
    # One shift for all takes the beats to where people expect them, and changes no interval.
    to_peak = _upper_median(marks[:, PEAK] - marks[:, RISE])
    return judge_rhythm(rises_s + (shifts + to_peak) / wave.rate_hz, faults)


def _is_inverted(values: NDArray, rises: NDArray, falls: NDArray, rate_hz: float) -> bool:
    """A pulse rises faster than it falls. Failing that, it stands out further than the trough."""
    has_rise = rises > 0
    if has_rise.any():
        asymmetry = _upper_median((rises - falls)[has_rise] / (rises + falls)[has_rise])
        if abs(asymmetry) > _CLEAR_ASYMMETRY:
            return asymmetry < 0
    highs, lows = extremes(butterworth(values, _DRIFT_HZ / rate_hz, high_pass=True), rate_hz)
    return _upper_median(highs - lows) < 0


def _upper_median(values: NDArray) -> float:
    """The median, or the upper of the two middle values. On short arrays, `np.median` is much slower."""
    return float(np.sort(values)[len(values) // 2])


def signal_faults(wave: Wave, time_s: NDArray, spoilt: NDArray, fault: int) -> NDArray:
    """For the interval that ends at each beat: GAP, or else `fault` if either of its beats is spoilt."""
    faults = np.where(spoilt, fault, NO_FAULT)
    faults[1:][spoilt[:-1]] = fault
    starts_s, ends_s = wave.gap_starts_s, wave.gap_ends_s
    if len(starts_s):
        gaps_begun = np.searchsorted(starts_s, time_s + _GAP_MARGIN_S)
        gaps_ended = np.searchsorted(ends_s, time_s - _GAP_MARGIN_S)
        is_near_gap = gaps_begun > gaps_ended
        blind_gaps_ended = np.searchsorted(ends_s[ends_s - starts_s > BLIND_GAP_S], time_s)
        spans_blind_gap = np.diff(blind_gaps_ended) > 0
        faults[is_near_gap] = GAP
        faults[1:][is_near_gap[:-1] | spans_blind_gap] = GAP
    return faults
