"""Finds mains hum that sampling has folded down to the pace of a heart.

Its harmonics can give it the shape of a pulse. But hum repeats so exactly that only noise tells one cycle
from the next, while a heart's pulses change in timing and height.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .filters import between, running_mean

# The first harmonic holds a cycle's timing and height. Hum leaves the higher two to noise.
_HARMONICS, _POINTS = np.array([1, 4, 5]), 18
_TURNS = np.exp(-2j * np.pi * np.outer(np.arange(_POINTS) / _POINTS, _HARMONICS))
# The most that the higher harmonics of hum's slope reach, beside the first.
_SHARP = 0.3
# Hum's first harmonic changes by under this many times the noise, or by under this share of itself.
_NOISES, _EXACT = 2.5, 0.005
# Numbers of cycles on either side: for the pace of the clock, and for the verdict.
_PACE, _NEARBY = 8, 45
# The share of those cycles that must look like hum. The steadiest real hearts reach 0.4.
_MOSTLY = 0.55


@njit(cache=True)
def humming(slope: NDArray, rises: NDArray, cutoff: float) -> NDArray:
    """The cycles amid a smooth wave that repeats to within its noise. `cutoff` is that of its low-pass."""
    if len(rises) < _PACE:
        return np.zeros(len(rises), np.bool_)
    periods = running_mean(rises[1:] - rises[:-1], _PACE)
    parts = _harmonics(slope, rises[0], periods)
    repeats = np.zeros(len(rises))
    for i in range(1, len(periods) - 1):
        higher = noise = 0.0
        for k in (1, 2):
            passed = 1 / (1 + (_HARMONICS[k] / periods[i] / cutoff) ** 4)
            higher += _power(parts[i, k]) / passed**2
            # Taking the slope raised the noise at this harmonic, and the low-pass lowered it.
            gain = max(_HARMONICS[k] * passed, 1.0)
            noise += _power(parts[i - 1, k] - 2 * parts[i, k] + parts[i + 1, k]) / gain**2 / 2
        size = _power(parts[i, 0])
        change = _power(parts[i - 1, 0] - 2 * parts[i, 0] + parts[i + 1, 0])
        repeats[i] = higher < _SHARP**2 * size and change < _NOISES**2 * noise + _EXACT**2 * size
    return running_mean(repeats, _NEARBY) > _MOSTLY


@njit(cache=True)
def _harmonics(slope: NDArray, start: float, periods: NDArray) -> NDArray:
    """Of each cycle of a steady clock, so that a beat's earliness shows in their phase."""
    parts = np.zeros((len(periods), len(_HARMONICS)), np.complex128)
    for i, period in enumerate(periods):
        step = period / _POINTS
        for j in range(_POINTS // 2):
            # Half a cycle on, an even harmonic is the same and an odd one is its opposite.
            early, late = between(slope, start + step * j), between(slope, start + step * j + period / 2)
            for k in range(len(_HARMONICS)):
                value = early + late if _HARMONICS[k] % 2 == 0 else early - late
                parts[i, k] += complex(value * _TURNS[j, k].real, value * _TURNS[j, k].imag)
        start += period
    return parts


@njit(cache=True)
def _power(part: complex) -> float:
    return part.real**2 + part.imag**2
