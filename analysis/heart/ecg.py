"""Finds each heartbeat in an electrocardiogram (ECG), and says which intervals the signal supports."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ...configs.pulse import PulseSettings
from ...core.errors import UserError
from .beats import signal_faults
from .ecg_complexes import find_complexes
from .ecg_shapes import Shapes, compare_shapes
from .filters import running_median
from .intervals import DISTORTED, ODD_SHAPE, Beats, judge_rhythm
from .wave import even_wave, known_samples

MIN_RATE_HZ = 90
_GRID_HZ = 170
# What the middle one of the complexes nearby must reach in an ECG: noise has no shape that repeats, hum
# has no quiet between beats, and a pulse wave is slow.
_MIN_USUAL_LIKENESS, _MIN_USUAL_CONTRAST, _MIN_USUAL_SPEED_HZ = 0.75, 2.5, 15
_NEARBY = 15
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
    if wave.rate_hz < MIN_RATE_HZ:
        raise UserError(
            "The ECG has too few samples a second to place its R peaks: it needs 100 or more. "
            "Check that time_s is in seconds, and that this is an ECG and not a pulse wave."
        )
    complexes, contrasts = find_complexes(wave.values, wave.rate_hz)
    if not len(complexes):
        return _NO_BEATS
    shapes = compare_shapes(wave.values, complexes, wave.rate_hz)
    real = np.flatnonzero(_in_an_ecg(shapes, contrasts))
    beats_s = wave.time_s(shapes.peaks[real])
    faults = signal_faults(wave, beats_s, _odd(shapes.likeness[real], shapes.sizes[real]), ODD_SHAPE)
    faults[1:][(np.diff(real) > 1) & (faults[1:] == 0)] = DISTORTED
    return judge_rhythm(beats_s, faults)


def _in_an_ecg(shapes: Shapes, contrasts: NDArray) -> NDArray:
    return (
        (running_median(shapes.likeness, _NEARBY) > _MIN_USUAL_LIKENESS)
        & (running_median(contrasts, _NEARBY) > _MIN_USUAL_CONTRAST)
        & (running_median(shapes.speeds_hz, _NEARBY) > _MIN_USUAL_SPEED_HZ)
    )


def _odd(likeness: NDArray, sizes: NDArray) -> NDArray:
    usual = running_median(1 - likeness, 61)
    return (1 - likeness > np.clip(8 * usual, 0.07, 0.25)) | (sizes > 1.8) | (sizes < 0.5)
