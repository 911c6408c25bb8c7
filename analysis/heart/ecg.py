"""Finds each heartbeat in an electrocardiogram (ECG), and says which intervals the signal supports."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ...configs.pulse import PulseSettings
from ...core.errors import UserError
from .beats import signal_faults
from .ecg_complexes import find_complexes
from .ecg_shapes import ALIKE, LARGEST, SMALLEST, Shapes, compare_shapes
from .filters import running_mean, running_median
from .intervals import GAP, NO_BEATS, NOISY, ODD_SHAPE, Beats, judge_rhythm
from .wave import even_wave, known_samples

MIN_RATE_HZ = 100
_GRID_HZ = 170
# How many times sharper than its background a clear complex is.
_CLEAR_CONTRAST = 4
# An ECG has at least these shares of clear complexes and of intervals that recur.
_CLEAR_SHARE, _RECURRING_SHARE = 0.3, 0.64
# Numbers of beats on either side: for clearness and likeness, for recurrence, and for a burst of noise.
_NEARBY_BEATS, _RECURRENCE_BEATS, _BURST_BEATS = 15, 46, 3
# Noise is where the usual beat differs from the usual shape by this much, in 1 - correlation.
_NOISY_UNLIKENESS = 0.08


def detect_ecg_beats(
    time_s: ArrayLike, ecg: ArrayLike, settings: PulseSettings | None = None
) -> pd.DataFrame:
    """Heartbeats in one lead of an ECG, with the interval that ends at each.

    Beats are placed at the R peak, between samples. The ECG may be in any unit, inverted or unevenly
    stamped, and have gaps or NaN. The filter and polarity in `settings` concern pulse waves only.

    Returns
    -------
    DataFrame
        `time_s`, `interval_ms`, `interval_ok`, and the `reason` why an interval is not trusted.
    """
    return find_ecg_beats(time_s, ecg, settings or PulseSettings()).table()


def find_ecg_beats(time_s: ArrayLike, ecg: ArrayLike, settings: PulseSettings) -> Beats:
    wave = even_wave(*known_samples(time_s, ecg), grid_hz=_GRID_HZ)
    if wave is None:
        return NO_BEATS
    if wave.rate_hz < 0.9 * MIN_RATE_HZ:  # A device may run a little slow.
        raise UserError(
            f"The ECG has too few samples a second to place its R peaks: it needs {MIN_RATE_HZ} or more. "
            "Check that time_s is in seconds, and that this is an ECG and not a pulse wave."
        )
    complexes, contrasts = find_complexes(wave.values, wave.rate_hz)
    if not len(complexes):
        return NO_BEATS
    shapes = compare_shapes(wave.values, complexes, wave.rate_hz)
    alike = shapes.likeness > ALIKE
    stands_out = contrasts > _CLEAR_CONTRAST
    # Noise is not alike, hum does not stand out, and a pulse wave or the jump of a loose lead is not spiky.
    clear = alike & stands_out & (shapes.spikiness > 1)
    like_noise = ~alike & ~stands_out
    real = np.flatnonzero(~_twitches(shapes, contrasts, clear))
    inside = _in_an_ecg(shapes.peaks[real], clear[real], like_noise[real])
    real = real[inside]
    beats_s = wave.time_s(shapes.peaks[real])
    odd, noisy = _unusual(shapes.likeness[real], shapes.sizes[real])
    faults = signal_faults(wave, beats_s, odd, ODD_SHAPE)
    # An interval is noisy too if it spans complexes that were left out.
    noisy[1:] |= np.diff(np.flatnonzero(inside)) > 1
    faults[noisy & (faults != GAP)] = NOISY
    return judge_rhythm(beats_s, faults)


def _twitches(shapes: Shapes, contrasts: NDArray, clear: NDArray) -> NDArray:
    """Complexes that are unclear, faint, and between two beats that follow each other on time."""
    peaks = shapes.peaks
    twitches = np.zeros(len(clear), bool)
    pairs = np.flatnonzero(clear[1:] & clear[:-1])
    faint = ~clear & ((shapes.sizes < SMALLEST) | (contrasts < 1.5 * _CLEAR_CONTRAST))
    suspects = 1 + np.flatnonzero(faint[1:-1] & ~faint[:-2] & ~faint[2:])
    if len(pairs) and len(suspects):
        usual = running_median(peaks[pairs + 1] - peaks[pairs], 7)
        usual = usual[np.searchsorted(pairs, suspects).clip(max=len(pairs) - 1)]
        twitches[suspects] = peaks[suspects + 1] - peaks[suspects - 1] < 1.25 * usual
    return twitches


def _in_an_ecg(peaks: NDArray, clear: NDArray, like_noise: NDArray) -> NDArray:
    """Which complexes are a heart's. The pops of a loose electrode are alike too, but come at random."""
    intervals = np.diff(peaks)
    recurs = np.zeros(len(peaks), bool)
    recurs[:2] = True
    # Even in fibrillation, most intervals are near one of the three before.
    for back in (1, 2, 3):
        later, earlier = intervals[back:], intervals[:-back]
        recurs[back + 1 :] |= np.abs(later - earlier) < 0.125 * (later + earlier)
    # An early beat and its pause together last as long as the two intervals before.
    later, earlier = peaks[4:] - peaks[2:-2], peaks[2:-2] - peaks[:-4]
    recurs[4:] |= np.abs(later - earlier) < 0.04 * (later + earlier)
    beating = running_mean(recurs.astype(float), _RECURRENCE_BEATS) > _RECURRING_SHARE
    amid_clear = running_mean(clear.astype(float), _NEARBY_BEATS) > _CLEAR_SHARE
    amid_noise = ~clear & (running_mean(like_noise.astype(float), _BURST_BEATS) > 0.5)
    return beating & amid_clear & ~amid_noise


def _unusual(likeness: NDArray, sizes: NDArray) -> tuple[NDArray, NDArray]:
    """Beats of another shape, and beats amid noise. The cleaner a signal is, the less change stands out."""
    unlikeness = 1 - likeness
    # Of each two beats the one more like the usual shape, since every second one may be ventricular.
    background = running_median(np.minimum(unlikeness, np.roll(unlikeness, 1)), 2 * _NEARBY_BEATS + 1)
    odd_shape = unlikeness > np.clip(12 * background, 0.07, 1 - ALIKE)
    odd_size = (sizes > LARGEST) | (sizes < SMALLEST)
    return odd_shape | odd_size, background > _NOISY_UNLIKENESS
