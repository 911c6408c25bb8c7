"""Finds the QRS complexes of an evenly sampled ECG by their sharpness."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .filters import running_median

# The width of the curvature filter. It peaks at 17 Hz, well above T waves and well below mains hum.
_CURVATURE_S = 0.013
# It is applied in pieces of this many pooled samples, which stay in the processor's cache.
_PIECE = 256
# Curvature is pooled over about one complex, and kept at about this rate.
_POOL_S, _POOLED_HZ = 0.1, 60
# A stretch this long holds a beat even at 30 beats a minute.
_STRETCH_S = 2.0
_REFRACTORY_S = 0.2
# A T wave follows its complex within this time, and a P wave precedes it within this.
_T_WAVE_S, _PEAKED_T_WAVE_S, _P_WAVE_S = 0.45, 0.33, 0.3
# Where a P wave usually peaks, before its complex.
_P_PEAK_S = 0.16
# Sharpness relative to the beats around: of a strong beat, and of the weakest that may be one.
_STRONG, _WEAKEST = 0.4, 0.1
# A weak beat where a T wave could be must be this many times sharper than the background.
_MIN_CONTRAST_AS_T_WAVE = 6
# The background is read this far from the middle of a complex.
_BACKGROUND_S = 0.14


def find_complexes(values: NDArray, rate_hz: float) -> tuple[NDArray, NDArray]:
    """The sample near the middle of each complex, and how many times sharper it is than the background."""
    half_width = int(4 * _CURVATURE_S * rate_hz)
    widths = np.arange(-half_width, half_width + 1) / (_CURVATURE_S * rate_hz)
    bell = np.exp(-(widths**2) / 2)
    kernel = (widths**2 - widths**2 @ bell / bell.sum()) * bell
    stride = round(rate_hz / _POOLED_HZ)
    pooled_hz = rate_hz / stride
    energy = _pooled_energy(values, kernel, stride, round(_POOL_S * pooled_hz / 2))
    at, contrasts = _pick(energy, pooled_hz)
    return np.rint(at * stride + (stride - 1) / 2).astype(np.int64), contrasts


@njit(cache=True, fastmath=True)
def _pooled_energy(values: NDArray, kernel: NDArray, stride: int, half_width: int) -> NDArray:
    """Squared curvature, summed over every `stride` samples and smoothed over `half_width` sums each way."""
    count = len(values) // stride
    half = len(kernel) // 2
    sums = np.zeros(count + 2 * half_width)
    size = _PIECE * stride
    curvature = np.empty(size)
    for start in range(0, count * stride, size):
        first, stop = max(start, half), min(start + size, len(values) - half)
        curvature[:] = 0
        inside = curvature[first - start : max(stop, first) - start]
        for tap in range(len(kernel)):
            weight = kernel[tap]
            shifted = values[first + tap - half :]
            for i in range(len(inside)):
                inside[i] += weight * shifted[i]
        own = sums[half_width + start // stride : half_width + min(start // stride + _PIECE, count)]
        for offset in range(stride):
            strided = curvature[offset::stride]
            for i in range(len(own)):
                own[i] += strided[i] ** 2
    energy = np.zeros(count)
    for tap in range(2 * half_width + 1):
        weight = half_width + 1.0 - abs(tap - half_width)  # a triangle
        shifted = sums[tap:]
        for i in range(count):
            energy[i] += weight * shifted[i]
    return energy


@njit(cache=True)
def _pick(energy: NDArray, rate_hz: float) -> tuple[NDArray, NDArray]:
    """The strong beats give the local rhythm, which then tells where a weak beat is due."""
    at, heights = _peaks(energy, int(_REFRACTORY_S * rate_hz))
    size = int(_STRETCH_S * rate_hz)
    highest = np.zeros(max(len(energy) // size, 1))
    stretches = np.minimum(at // size, len(highest) - 1)
    for i in range(len(at)):
        highest[stretches[i]] = max(highest[stretches[i]], heights[i])
    strengths = heights / (running_median(highest, 5)[stretches] + 1e-300)

    kept = (strengths > _STRONG) & ~_beside_a_complex(at, heights, rate_hz)
    strong = np.flatnonzero(kept)
    if len(strong) < 3:
        return np.empty(0), np.empty(0)
    periods = running_median(np.diff(at[strong]).astype(np.float64), 15)
    for n in range(len(strong) - 1):
        if strong[n + 1] - strong[n] > 1:
            _add_weak(energy, at, strengths, kept, strong, n, periods[n], rate_hz)

    beats = at[kept]
    places, contrasts = np.empty(len(beats)), np.empty(len(beats))
    for n in range(len(beats)):
        i = int(beats[n])
        places[n] = i + vertex(energy[i - 1], energy[i], energy[i + 1])
        contrasts[n] = np.sqrt(energy[i] / _background(energy, i, rate_hz))
    return places, contrasts


@njit(cache=True)
def _peaks(energy: NDArray, radius: int) -> tuple[NDArray, NDArray]:
    """Where the energy peaks with no higher peak within `radius` samples, and its square root there."""
    peaks = np.empty(len(energy), np.int64)
    count = 0
    for i in range(1, len(energy) - 1):
        # Every sample is written, and only a peak is kept: a branch here could not be predicted.
        peaks[count] = i
        count += (energy[i - 1] < energy[i]) & (energy[i] >= energy[i + 1])
    at = np.empty(count, np.int64)
    found = 0
    for i in peaks[:count]:
        if found and i - at[found - 1] <= radius:
            if energy[i] <= energy[at[found - 1]]:
                continue
            found -= 1
        at[found] = i
        found += 1
    return at[:found], np.sqrt(energy[at[:found]])


@njit(cache=True)
def _beside_a_complex(at: NDArray, heights: NDArray, rate_hz: float) -> NDArray:
    """Peaks where a sharper complex has its T wave or its P wave."""
    beside = np.zeros(len(at), np.bool_)
    for i in range(1, len(at)):
        since_s = (at[i] - at[i - 1]) / rate_hz
        until_s = (at[min(i + 1, len(at) - 1)] - at[i]) / rate_hz
        # A peaked T wave is nearly as sharp as a broad complex. Unlike a fast heart's beat, it is not midway.
        soon = since_s < min(_PEAKED_T_WAVE_S, 0.9 * until_s)
        t_wave_share = 0.9 if soon else 0.5
        beside[i] = since_s < _T_WAVE_S and heights[i] < t_wave_share * heights[i - 1]
        beside[i - 1] |= since_s < _P_WAVE_S and heights[i - 1] < 0.5 * heights[i]
    return beside


@njit(cache=True)
def _add_weak(
    energy: NDArray,
    at: NDArray,
    strengths: NDArray,
    kept: NDArray,
    strong: NDArray,
    n: int,
    period: float,
    rate_hz: float,
) -> None:
    """Keep the peaks between strong beats n and n + 1 that stand well above the others there."""
    first, last = strong[n], strong[n + 1]
    around = at[strong[max(n - 3, 0) : n + 4]]
    # Where no beat is due it takes more: there it could only be a small beat among huge ventricular ones.
    least = _WEAKEST if at[last] - at[first] > 1.4 * period else 1.5 * _WEAKEST
    before = first
    for i in range(first + 1, last):
        if strengths[i] < least or at[last] - at[i] < _P_WAVE_S * rate_hz:
            continue
        own = float(energy[at[i]])
        may_be_p_wave = _recurs(energy, own / 4, around - round(_P_PEAK_S * rate_hz))
        if may_be_p_wave:
            continue
        since = at[i] - at[before]
        if since < _T_WAVE_S * rate_hz:
            # The T wave of a ventricular beat does not recur either, but it is broad, and its beat early.
            broad = own < _MIN_CONTRAST_AS_T_WAVE**2 * _background(energy, at[i], rate_hz)
            early = before != first or at[first] - at[strong[max(n - 1, 0)]] < 0.7 * period
            if broad or early or _recurs(energy, own / 9, around + since):
                continue
        rival = 0.0
        for j in range(max(i - 2, first + 1), min(i + 3, last)):
            if j != i and abs(at[j] - at[i]) < min(0.6 * period, _T_WAVE_S * rate_hz):
                rival = max(rival, strengths[j])
        if strengths[i] > 1.5 * rival:
            kept[i] = True
            before = i


@njit(cache=True)
def _recurs(energy: NDArray, level: float, places: NDArray) -> bool:
    """Whether the energy reaches a level at most of these places. P and T waves recur with every beat."""
    reached = 0
    for place in places:
        reached += energy[min(max(place, 0), len(energy) - 1)] > level
    return bool(reached > len(places) / 2)


@njit(cache=True)
def _background(energy: NDArray, at: int, rate_hz: float) -> float:
    """The energy just clear of a complex, on its quieter side."""
    away = int(_BACKGROUND_S * rate_hz)
    return min(energy[max(at - away, 0)], energy[min(at + away, len(energy) - 1)]) + 1e-12 * energy[at]


@njit(cache=True)
def vertex(before: float, middle: float, after: float) -> float:
    """Where the parabola through three values peaks, in steps from the middle one."""
    bend = 2 * middle - before - after
    return min(max((after - before) / (2 * bend), -1.0), 1.0) if bend > 0 else 0.0
