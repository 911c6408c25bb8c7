"""Finds each heartbeat in an electrocardiogram (ECG), and says which intervals the signal supports."""

import numpy as np
import pandas as pd
from numba import njit
from numpy.typing import ArrayLike, NDArray

from ...configs.pulse import PulseSettings
from ...core.errors import UserError
from .beats import signal_faults
from .ecg_complexes import find_complexes
from .ecg_shapes import ALIKE, LARGEST, SMALLEST, Shapes, compare_shapes
from .filters import running_median
from .intervals import GAP, NOISY, ODD_SHAPE, Beats, judge_rhythm
from .wave import even_wave, known_samples

MIN_RATE_HZ = 100
_GRID_HZ = 170
# How many times sharper than its background a plain complex is.
_CLEAR_CONTRAST = 4
# An ECG has at least these shares of clear complexes and of intervals that recur, over this many beats.
_CLEAR_SHARE, _RECURRING_SHARE, _NEARBY = 0.3, 0.64, 31
_NO_BEATS = Beats(np.empty(0), np.empty(0), np.empty(0, int))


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
        return _NO_BEATS
    if wave.rate_hz < 0.9 * MIN_RATE_HZ:  # A device may run a little slow.
        raise UserError(
            f"The ECG has too few samples a second to place its R peaks: it needs {MIN_RATE_HZ} or more. "
            "Check that time_s is in seconds, and that this is an ECG and not a pulse wave."
        )
    complexes, contrasts = find_complexes(wave.values, wave.rate_hz)
    if not len(complexes):
        return _NO_BEATS
    shapes = compare_shapes(wave.values, complexes, wave.rate_hz)
    alike, plain = shapes.likeness > ALIKE, contrasts > _CLEAR_CONTRAST
    # Noise is not alike, hum is not plain, and a pulse wave or the jump of a loose lead is not brisk.
    clear, murky = alike & plain & (shapes.briskness > 1), ~alike & ~plain
    real = np.flatnonzero(~_stray(shapes, contrasts, clear))
    inside = _in_an_ecg(shapes.peaks[real], clear[real], murky[real])
    real = real[inside]
    beats_s = wave.time_s(shapes.peaks[real])
    odd, noisy = _unusual(shapes.likeness[real], shapes.sizes[real])
    faults = signal_faults(wave, beats_s, odd, ODD_SHAPE)
    noisy[1:] |= np.diff(np.flatnonzero(inside)) > 1
    faults[noisy & (faults != GAP)] = NOISY
    return judge_rhythm(beats_s, faults)


def _stray(shapes: Shapes, contrasts: NDArray, clear: NDArray) -> NDArray:
    """Twitches: unlike the usual complex, faint, and between two beats that follow each other on time."""
    peaks, stray = shapes.peaks, np.zeros(len(clear), bool)
    pairs = np.flatnonzero(clear[1:] & clear[:-1])
    faint = ~clear & ((shapes.sizes < SMALLEST) | (contrasts < 1.5 * _CLEAR_CONTRAST))
    suspects = 1 + np.flatnonzero(faint[1:-1] & ~faint[:-2] & ~faint[2:])
    if len(pairs) and len(suspects):
        usual = running_median(peaks[pairs + 1] - peaks[pairs], 7)
        usual = usual[np.searchsorted(pairs, suspects).clip(max=len(pairs) - 1)]
        stray[suspects] = peaks[suspects + 1] - peaks[suspects - 1] < 1.25 * usual
    return stray


def _in_an_ecg(peaks: NDArray, clear: NDArray, murky: NDArray) -> NDArray:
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
    beating = _share_nearby(recurs, 3 * _NEARBY) > _RECURRING_SHARE
    amid_noise = ~clear & (_share_nearby(murky, 7) > 0.5)
    return beating & (_share_nearby(clear, _NEARBY) > _CLEAR_SHARE) & ~amid_noise


@njit(cache=True)
def _share_nearby(flags: NDArray, count: int) -> NDArray:
    """The share that is true of the `count` flags around each. The windows stay whole at the ends."""
    count, sums, shares = min(count, len(flags)), np.zeros(len(flags) + 1), np.empty(len(flags))
    sums[1:] = np.cumsum(flags)
    for i in range(len(flags)):
        first = min(max(i - count // 2, 0), len(flags) - count)
        shares[i] = (sums[first + count] - sums[first]) / count
    return shares


def _unusual(likeness: NDArray, sizes: NDArray) -> tuple[NDArray, NDArray]:
    """Beats of another shape, and beats amid noise. The cleaner a signal is, the less change stands out."""
    differs = 1 - likeness
    # Of each two beats the likelier, since every second one may be ventricular.
    background = running_median(np.minimum(differs, np.roll(differs, 1)), _NEARBY)
    odd = (differs > np.clip(12 * background, 0.07, 1 - ALIKE)) | (sizes > LARGEST) | (sizes < SMALLEST)
    return odd, background > 0.08
