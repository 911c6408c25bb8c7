"""Compares each QRS complex with the person's usual one, and places its R peak between samples."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .ecg_complexes import vertex

# How far to each side a complex is compared, how far it may slide to fit, and where its peak is sought.
_SHAPE_S, _SLIDE_S, _PEAK_S = 0.1, 0.03, 0.015
# A spike drops by this share of its height within this time to each side.
_SPIKE_SHARE, _SPIKE_S = 0.5, 0.05
# A steep flank would cover the wave's height in this time. The fall of a child's pulse takes over 0.085 s.
_FLANK_S = 0.07
# The low-pass passes 25 Hz whole and stops 50 Hz, so that mains hum does not move a peak.
_LOW_PASS_HZ, _LOW_PASS_S = 38, 0.08
# A peak is sought on this many points per sample.
_PHASES = 4
# The usual shape is learnt from this many beats, and learnt anew after this many in a row that differ.
_LEARNT_FROM, _LOST_AFTER = 64, 8
# A complex of the usual kind has at least this correlation with it, and a size between these.
ALIKE, SMALLEST, LARGEST = 0.85, 0.5, 1.8
# The weight of each new beat in the usual shape, which so follows posture and drying electrodes.
_UPDATE_WEIGHT = 0.06


class Shapes(NamedTuple):
    # The R peak, in samples.
    peaks: NDArray
    # The correlation with the usual complex, and the size relative to it.
    likeness: NDArray
    sizes: NDArray
    # Above 1 for a wave that comes and goes as quickly as a complex.
    spikiness: NDArray


def compare_shapes(values: NDArray, complexes: NDArray, rate_hz: float) -> Shapes:
    half, slide = round(_SHAPE_S * rate_hz), round(_SLIDE_S * rate_hz)
    kernels = _low_pass_kernels(rate_hz)
    snippets = _smooth_snippets(values, complexes, kernels[0], half + slide)
    radius = max(round(_PEAK_S * rate_hz), 1)
    columns, signs, likeness, sizes = _track_usual_shape(snippets, complexes, slide, radius)
    peaks = _between_samples(values, complexes + columns - half - slide, signs, kernels)
    return Shapes(peaks, likeness, sizes, _spikiness(snippets, rate_hz))


def _low_pass_kernels(rate_hz: float) -> NDArray:
    """Windowed sinc filters: row p gives the smooth wave p / _PHASES of a sample later."""
    radius = int(_LOW_PASS_S * rate_hz)
    offsets = np.arange(-radius, radius + 1) - np.arange(_PHASES)[:, None] / _PHASES
    cutoff = min(_LOW_PASS_HZ / rate_hz, 0.38)
    kernels = np.sinc(2 * cutoff * offsets) * np.cos(np.pi / 2 * offsets / (radius + 1)) ** 2
    return kernels / kernels.sum(axis=1, keepdims=True)


@njit(cache=True)
def _around(values: NDArray, at: int, radius: int) -> NDArray:
    """The samples within `radius`, with the first or last repeated beyond the recording's ends."""
    if radius <= at < len(values) - radius:
        return values[at - radius : at + radius + 1]
    padded = np.empty(2 * radius + 1)
    for i in range(len(padded)):
        padded[i] = values[min(max(at - radius + i, 0), len(values) - 1)]
    return padded


@njit(cache=True, fastmath=True, inline="always")
def _dot(short: NDArray, long: NDArray) -> float:
    total = 0.0
    for i in range(len(short)):
        total += short[i] * long[i]
    return total


@njit(cache=True, fastmath=True)
def _smooth_snippets(values: NDArray, complexes: NDArray, kernel: NDArray, radius: int) -> NDArray:
    """A row for each complex: the low-passed wave around it."""
    snippets = np.zeros((len(complexes), 2 * radius + 1))
    for n, at in enumerate(complexes):
        raw = _around(values, at, radius + len(kernel) // 2)
        snippet = snippets[n]
        for tap in range(len(kernel)):
            weight = kernel[tap]
            shifted = raw[tap:]
            for i in range(len(snippet)):
                snippet[i] += weight * shifted[i]
    return snippets


@njit(cache=True, fastmath=True)
def _standardise(wave: NDArray, shape: NDArray) -> float:
    """Fill `shape` with the wave's start, less its level and slope, at length one. Returns its size."""
    count = len(shape)
    level = slope = 0.0
    for i in range(count):
        level += wave[i]
        slope += wave[i] * (i - (count - 1) / 2)
    level = level / count
    slope = slope * 12 / (count**3 - count)
    for i in range(count):
        shape[i] = wave[i] - level - slope * (i - (count - 1) / 2)
    size = np.sqrt(_dot(shape, shape)) + 1e-150
    for i in range(count):
        shape[i] *= 1 / size
    return size


@njit(cache=True, fastmath=True)
def _fit(snippet: NDArray, usual: NDArray, shape: NDArray) -> tuple[int, float, float]:
    """Slide a complex onto the usual one, into `shape`. Returns its start, its likeness and its size."""
    slides = len(snippet) - len(usual) + 1
    start, best = 0, -1e300
    for slide in range(slides):
        product = _dot(usual, snippet[slide:])
        if product > best:
            start, best = slide, product
    if 0 < start < slides - 1:
        # The best fit lies between samples, and at a low rate whole ones would make like complexes differ.
        before, after = _dot(usual, snippet[start - 1 :]), _dot(usual, snippet[start + 1 :])
        best += (after - before) * vertex(before, best, after) / 4
    size = _standardise(snippet[start:], shape)
    return start, min(best / size, 1.0), size


@njit(cache=True, fastmath=True)
def _learn(snippets: NDArray, complexes: NDArray, usual: NDArray) -> float:
    """Fill `usual` with the commonest shape among beats that did not come early. Returns its size.

    Ventricular beats may be half of all, but they come early and are followed by a pause.
    """
    count = len(snippets)
    slide = (snippets.shape[1] - len(usual)) // 2
    shapes = np.empty((count, len(usual)))
    votes = np.ones(count)
    for n in range(count):
        _standardise(snippets[n, slide:], shapes[n])
    for n in range(1, count - 1):
        if complexes[n] - complexes[n - 1] < 0.85 * (complexes[n + 1] - complexes[n]):
            votes[n] = 0.1
    commonest, most = 0, -1.0
    # By an odd step, so that every place in a repeating pattern of two, three or four beats is tried.
    for n in range(0, count, 5):
        support = 0.0
        for other in range(count):
            support += votes[other] * max(_dot(shapes[n], shapes[other]), 0) ** 4
        if support > most:
            commonest, most = n, support
    total, shape = np.zeros(len(usual)), np.empty(len(usual))
    weights = sizes = 0.0
    for n in range(count):
        _, likeness, size = _fit(snippets[n], shapes[commonest], shape)
        weight = votes[n] * max(likeness, 0) ** 8
        for i in range(len(total)):
            total[i] += weight * shape[i]
        weights += weight
        sizes += weight * size
    _standardise(total, usual)
    return sizes / (weights + 1e-150) + 1e-150


@njit(cache=True)
def _main_peak(shape: NDArray, margin: int) -> tuple[int, float]:
    """Where a complex is best timed, and the sign there: its tallest peak, or a much deeper trough."""
    middle = shape[margin:-margin]
    level = (shape[0] + shape[-1]) / 2
    high, low = int(middle.argmax()), int(middle.argmin())
    if level - middle[low] > 1.5 * (middle[high] - level):
        return margin + low, -1.0
    return margin + high, 1.0


@njit(cache=True, fastmath=True)
def _track_usual_shape(
    snippets: NDArray, complexes: NDArray, slide: int, radius: int
) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """Each complex's peak as a column of `snippets`, its sign, and its likeness and relative size.

    All beats of one shape are timed by the same peak, even where another is nearly as tall.
    """
    count = len(snippets)
    columns, signs = np.empty(count, np.int64), np.empty(count)
    likeness, sizes = np.empty(count), np.empty(count)
    usual = np.empty(snippets.shape[1] - 2 * slide)
    shape = np.empty(len(usual))
    usual_size = 1.0
    peak, sign = 0, 1.0
    n = learnt_at = 0
    unlike = _LOST_AFTER  # beats in a row that differ; at this many the shape is learnt, as it is at first
    while n < count:
        if unlike == _LOST_AFTER:
            if n - unlike > learnt_at:
                # Go back over those beats. The first stays odd, so that no trusted interval joins two shapes.
                n -= unlike - 1
            learnt_at = n
            unlike = 0
            first = max(min(n, count - _LEARNT_FROM), 0)
            ahead = slice(first, first + _LEARNT_FROM)
            usual_size = _learn(snippets[ahead], complexes[ahead], usual)
            peak, sign = _main_peak(usual, slide)
        snippet = snippets[n]
        start, likeness[n], size = _fit(snippet, usual, shape)
        sizes[n] = size / usual_size
        if likeness[n] > ALIKE and SMALLEST < sizes[n] < LARGEST:
            unlike = 0
            usual_size *= sizes[n] ** (3 * _UPDATE_WEIGHT)
            for i in range(len(usual)):
                shape[i] = usual[i] + _UPDATE_WEIGHT * (shape[i] - usual[i])
            _standardise(shape, usual)
            peak = _highest(usual, peak, sign, 1)
            column = start + peak
            signs[n] = sign
        else:
            unlike += 1
            column, signs[n] = _main_peak(snippet, 2 * slide)
        columns[n] = _highest(snippet, column, signs[n], radius)
        n += 1
    return columns, signs, likeness, sizes


@njit(cache=True, inline="always")
def _highest(wave: NDArray, near: int, sign: float, radius: int) -> int:
    best = near
    for i in range(max(near - radius, 0), min(near + radius + 1, len(wave))):
        if sign * wave[i] > sign * wave[best]:
            best = i
    return best


@njit(cache=True, fastmath=True)
def _between_samples(values: NDArray, samples: NDArray, signs: NDArray, kernels: NDArray) -> NDArray:
    """The summit of the smooth wave within one sample of each."""
    peaks = np.empty(len(samples))
    fine = np.empty(2 * _PHASES + 1)
    for n, at in enumerate(samples):
        raw = _around(values, at, kernels.shape[1] // 2 + 1)
        for i in range(len(fine)):
            fine[i] = signs[n] * _dot(kernels[i % _PHASES], raw[i // _PHASES :])
        top = 1 + fine[1:-1].argmax()
        peaks[n] = at - 1 + (top + vertex(fine[top - 1], fine[top], fine[top + 1])) / _PHASES
    return peaks


@njit(cache=True, fastmath=True)
def _spikiness(snippets: NDArray, rate_hz: float) -> NDArray:
    """Above 1 for a wave that comes and goes like a complex: as a spike or, if notched, by steep flanks."""
    spikiness = np.empty(len(snippets))
    radius = round(_SPIKE_S * rate_hz)
    for n in range(len(snippets)):
        snippet = snippets[n]
        middle, after = snippet[radius:], snippet[2 * radius :]
        spike = rise = fall = 0.0
        for i in range(len(after)):
            upward = middle[i] - max(snippet[i], after[i])
            downward = min(snippet[i], after[i]) - middle[i]
            spike = max(spike, upward, downward)
        high = low = snippet[0]
        for i in range(1, len(snippet)):
            rise = max(rise, snippet[i] - snippet[i - 1])
            fall = max(fall, snippet[i - 1] - snippet[i])
            high, low = max(high, snippet[i]), min(low, snippet[i])
        flank = min(rise, fall) * rate_hz * _FLANK_S
        spikiness[n] = max(spike / _SPIKE_SHARE, flank) / (high - low + 1e-150)
    return spikiness
