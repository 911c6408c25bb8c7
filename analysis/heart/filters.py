"""Compiled filters. SciPy has the like, but takes longer to import than these take to run."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray


@njit(cache=True)
def butterworth(values: NDArray, cutoff: float, high_pass: bool) -> NDArray:
    """A second-order Butterworth filter, run forward and back so that it delays nothing.

    `cutoff` is in cycles per sample.
    """
    k = math.tan(math.pi * cutoff)
    norm = 1 / (1 + math.sqrt(2) * k + k * k)
    b0 = norm if high_pass else k * k * norm
    b1 = -2 * b0 if high_pass else 2 * b0
    a1 = 2 * (k * k - 1) * norm
    a2 = (1 - math.sqrt(2) * k + k * k) * norm
    out = values.copy()
    for signal in (out[::1], out[::-1]):
        # The last two inputs and outputs, as if the first value had stood for ever.
        x1 = x2 = signal[0]
        y1 = y2 = 0.0 if high_pass else x1
        for i in range(len(signal)):
            x = signal[i]
            y = b0 * (x + x2) + b1 * x1 - a2 * y2 - a1 * y1
            # On a flat signal the output decays for ever, into numbers that the processor is slow with.
            y = y if abs(y) > 1e-200 else 0.0
            signal[i] = y
            x1, x2 = x, x1
            y1, y2 = y, y1
    return out


@njit(cache=True)
def slope_of(values: NDArray) -> NDArray:
    slope = np.zeros(len(values))
    for i in range(1, len(values) - 1):
        slope[i] = values[i + 1] - values[i - 1]
    return slope


@njit(cache=True)
def interpolate(values: NDArray, position: float) -> float:
    """The value at a position between samples."""
    position = min(max(position, 0), len(values) - 2)
    at = int(position)
    return values[at] + (position - at) * (values[at + 1] - values[at])


@njit(cache=True)
def running_median(values: NDArray, count: int) -> NDArray:
    """The median of the `count` values around each one. The windows stay whole at the ends."""
    count = min(count, len(values))
    medians = np.empty(len(values))
    window = np.full(count, np.inf)  # kept sorted
    for i in range(len(values)):
        # The new value takes the place of the oldest, and then moves to where it belongs.
        at = count - 1
        if i >= count:
            while at > 0 and window[at] != values[i - count]:
                at -= 1
        while at < count - 1 and window[at + 1] < values[i]:
            window[at] = window[at + 1]
            at += 1
        while at > 0 and window[at - 1] > values[i]:
            window[at] = window[at - 1]
            at -= 1
        window[at] = values[i]
        if i >= count - 1:
            first = 0 if i == count - 1 else i - count // 2
            stop = len(values) if i == len(values) - 1 else i - count // 2 + 1
            for j in range(first, stop):
                medians[j] = window[count // 2]
    return medians


@njit(cache=True)
def running_mean(values: NDArray, half_width: int) -> NDArray:
    """The mean of each value and `half_width` on either side. The windows stay whole at the ends."""
    count = min(2 * half_width + 1, len(values))
    sums = np.zeros(len(values) + 1)
    means = np.empty(len(values))
    for i, value in enumerate(values):
        sums[i + 1] = sums[i] + value
    for i in range(len(values)):
        first = min(max(i - half_width, 0), len(values) - count)
        means[i] = (sums[first + count] - sums[first]) / count
    return means
