"""Finds mains hum that sampling has folded down to the pace of a heart.

Its harmonics can give it the shape of a pulse. But hum repeats so exactly that only noise tells one cycle
from the next, while a heart's pulses change in timing and height.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .filters import interpolate, running_mean

# The first harmonic holds a cycle's timing and height. Hum leaves the higher two to noise.
_HARMONICS = np.array([1, 4, 5])
_POINTS = 18  # at which a cycle is sampled
_PHASORS = np.exp(-2j * np.pi * np.outer(np.arange(_POINTS) / _POINTS, _HARMONICS))
# The most that the higher harmonics of hum's slope reach, beside the first.
_MAX_HIGHER_SHARE = 0.3
# Hum's first harmonic changes by under this many times the noise, or by under this share of itself.
_NOISE_MULTIPLE, _EXACT_SHARE = 2.5, 0.005
# Numbers of cycles on either side: for the pace of the clock, and for the verdict.
_PACE_CYCLES, _VERDICT_CYCLES = 8, 45
# The share of those cycles that must look like hum. The steadiest real hearts reach 0.4.
_MIN_HUM_SHARE = 0.55


@njit(cache=True)
def humming(slope: NDArray, rises: NDArray, cutoff: float) -> NDArray:
    """The cycles amid a smooth wave that repeats to within its noise. `cutoff` is that of its low-pass."""
    if len(rises) < _PACE_CYCLES:
        return np.zeros(len(rises), np.bool_)
    periods = running_mean(rises[1:] - rises[:-1], _PACE_CYCLES)
    amplitudes = _harmonics(slope, rises[0], periods)
    repeats = np.zeros(len(rises))
    for i in range(1, len(periods) - 1):
        higher = noise = 0.0
        for k in (1, 2):
            low_pass_gain = 1 / (1 + (_HARMONICS[k] / periods[i] / cutoff) ** 4)
            higher += _power(amplitudes[i, k]) / low_pass_gain**2
            # Taking the slope raised the noise at this harmonic, and the low-pass lowered it.
            gain = max(_HARMONICS[k] * low_pass_gain, 1.0)
            noise += _power(amplitudes[i - 1, k] - 2 * amplitudes[i, k] + amplitudes[i + 1, k]) / gain**2 / 2
        size = _power(amplitudes[i, 0])
        change = _power(amplitudes[i - 1, 0] - 2 * amplitudes[i, 0] + amplitudes[i + 1, 0])
        is_smooth = higher < _MAX_HIGHER_SHARE**2 * size
        repeats[i] = is_smooth and change < _NOISE_MULTIPLE**2 * noise + _EXACT_SHARE**2 * size
    return running_mean(repeats, _VERDICT_CYCLES) > _MIN_HUM_SHARE


@njit(cache=True)
def _harmonics(slope: NDArray, start: float, periods: NDArray) -> NDArray:
    """Complex amplitudes by cycle and harmonic. Cycles follow a steady clock, so early beats shift phase."""
    amplitudes = np.zeros((len(periods), len(_HARMONICS)), np.complex128)
    for i, period in enumerate(periods):
        step = period / _POINTS
        for j in range(_POINTS // 2):
            # Half a cycle on, an even harmonic is the same and an odd one is its opposite.
            early = interpolate(slope, start + step * j)
            late = interpolate(slope, start + step * j + period / 2)
            for k in range(len(_HARMONICS)):
                value = early + late if _HARMONICS[k] % 2 == 0 else early - late
                amplitudes[i, k] += complex(value * _PHASORS[j, k].real, value * _PHASORS[j, k].imag)
        start += period
    return amplitudes


@njit(cache=True)
def _power(amplitude: complex) -> float:
    return amplitude.real**2 + amplitude.imag**2
