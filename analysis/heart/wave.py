"""Puts a recorded pulse wave on an even grid and smooths it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...core.errors import UserError

MIN_RATE_HZ = 15
# Nearly all of a pulse's power lies below this.
CUTOFF_HZ = 8
# Longer gaps are shortened to this on the grid, so that memory follows the samples and not the clock.
_LONGEST_GAP_S = 3


@dataclass(frozen=True)
class Wave:
    """A smooth pulse wave whose positions map back to the recording's clock."""

    values: NDArray
    rate_hz: float
    # Matching positions and times, between which the mapping is linear.
    knots: tuple[NDArray, NDArray]
    gap_starts_s: NDArray
    gap_ends_s: NDArray

    def time_s(self, positions: NDArray) -> NDArray:
        return np.interp(positions, *self.knots)


def even_wave(time_s: ArrayLike, ppg: ArrayLike, low_pass_hz: float | None) -> Wave | None:
    """The wave at 50 to 200 Hz, or None if there are too few samples to hold a beat."""
    time_s, ppg = np.asarray(time_s, float), np.asarray(ppg, float)
    if time_s.ndim != 1 or time_s.shape != ppg.shape:
        raise UserError(
            f"time_s and ppg must be equally long lists, not of shapes {time_s.shape}, {ppg.shape}."
        )
    known = np.isfinite(time_s) & np.isfinite(ppg)
    if not known.all():
        time_s, ppg = time_s[known], ppg[known]
    if len(ppg) < MIN_RATE_HZ:
        return None
    steps = np.diff(time_s)
    if steps.min() < 0:
        at = steps.argmin()
        raise UserError(
            f"time_s goes back from {time_s[at]} to {time_s[at + 1]}. Give one recording, in order."
        )
    step = float(np.median(steps[:: len(steps) // 2000 * 2 + 1]))
    if not 0 < step <= 1 / MIN_RATE_HZ:
        raise UserError(f"The pulse has a sample every {step:.4g} s. Check that time_s is in seconds.")
    gaps = np.flatnonzero(steps > max(0.05, 2.5 * step))
    step = (time_s[-1] - time_s[0] - steps[gaps].sum()) / (len(steps) - len(gaps))
    clock = time_s - time_s[0]
    if len(gaps):
        cut = np.r_[0, np.cumsum(np.maximum(steps[gaps] - _LONGEST_GAP_S, 0))]
        clock -= np.repeat(cut, np.diff(np.r_[0, gaps + 1, len(clock)]))
    finer, coarser = math.ceil(step * 49.9), max(int(0.01001 / step), 1)
    if finer > 1 or np.ptp(steps) > 0.01 * step:
        ppg = np.interp(np.arange(round(clock[-1] / step) * finer + 1) * (step / finer), clock, ppg)
    if coarser > 1:
        ppg = ppg[: len(ppg) // coarser * coarser].reshape(-1, coarser) @ np.full(coarser, 1 / coarser)
    rate_hz = finer / coarser / step
    if len(ppg) < rate_hz:
        return None
    ends = np.concatenate([[0], np.stack([gaps, gaps + 1], 1).ravel(), [-1]])
    knots = (clock[ends] - (coarser - 1) / 2 * step) * rate_hz, time_s[ends]
    return Wave(_smooth(ppg, rate_hz, low_pass_hz), rate_hz, knots, time_s[gaps], time_s[gaps + 1])


def _smooth(values: NDArray, rate_hz: float, low_pass_hz: float | None) -> NDArray:
    values = values - values[0]
    if low_pass_hz:
        from scipy.signal import butter, sosfiltfilt

        return sosfiltfilt(butter(2, low_pass_hz, fs=rate_hz, output="sos"), values)
    half = round(rate_hz / CUTOFF_HZ)
    lags = np.arange(-half, half + 1) * (CUTOFF_HZ / rate_hz)
    kernel = np.sinc(2 * lags) * np.sinc(lags)  # Lanczos: symmetric, so it delays nothing
    padded = np.concatenate([np.full(half, values[0]), values, np.full(half, values[-1])])
    return np.convolve(padded, kernel / kernel.sum(), "valid")
