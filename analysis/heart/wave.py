"""Puts a recorded pulse wave on an even grid."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...core.errors import UserError
from ...core.sampling import usual_wait_s

MIN_RATE_HZ, MAX_RATE_HZ = 15, 20_000
# Anything shorter, such as a camera's dropped frame, is bridged.
_SHORTEST_GAP_S = 0.05
# Longer gaps are shortened to this on the grid, so that memory follows the samples and not the clock.
_LONGEST_GAP_S = 3
_STAMP_SMOOTHING_S = 2


@dataclass(frozen=True)
class Wave:
    """An evenly sampled pulse wave whose positions map back to the recording's clock."""

    values: NDArray
    rate_hz: float
    # Matching positions and times, between which the mapping is linear.
    knots: tuple[NDArray, NDArray]
    gap_starts_s: NDArray
    gap_ends_s: NDArray

    def time_s(self, positions: NDArray) -> NDArray:
        return np.interp(positions, *self.knots)


def even_wave(time_s: NDArray, ppg: NDArray, grid_hz: float = 100) -> Wave | None:
    """Known samples as a wave at 50 Hz to twice `grid_hz`, or None if they are too few to hold a beat."""
    if len(ppg) < MIN_RATE_HZ:
        return None
    steps = time_s[1:] - time_s[:-1]
    shortest, longest = steps.min(), steps.max()
    if shortest < 0:
        at = steps.argmin()
        raise UserError(
            f"time_s goes back from {time_s[at]} to {time_s[at + 1]}. Give one recording, in order."
        )
    even = longest - shortest <= 0.01 * longest
    # The samples after which some are missing.
    gaps = np.empty(0, int)
    if not even:
        gaps = np.flatnonzero(steps > max(_SHORTEST_GAP_S, 2.5 * usual_wait_s(time_s)))
    step = (time_s[-1] - time_s[0] - steps[gaps].sum()) / (len(steps) - len(gaps))
    if not 1 / MAX_RATE_HZ <= step <= 1.001 / MIN_RATE_HZ:
        raise UserError(
            f"The signal has a sample every {step:.4g} s, outside {MIN_RATE_HZ} to {MAX_RATE_HZ} a second. "
            "Check that time_s is in seconds."
        )
    if not even and _stamped_on_arrival(steps, step, ppg, gaps):
        time_s = _smooth_stamps(time_s, step, gaps)

    finer, coarser = math.ceil(step * 49.9), max(int(1.001 / grid_hz / step), 1)
    rate_hz = finer / coarser / step
    ends = np.array([0, *np.add.outer(gaps, (0, 1)).ravel(), -1])
    clock = time_s - time_s[0]
    if len(gaps):
        cut = np.r_[0, np.cumsum(np.maximum(steps[gaps] - _LONGEST_GAP_S, 0))]
        clock -= np.repeat(cut, np.diff(np.r_[0, gaps + 1, len(clock)]))
    if not 1 <= clock[-1] <= 1000 * step * len(ppg):
        return None
    if finer > 1 or not even:
        ppg = np.interp(np.arange(round(clock[-1] / step) * finer + 1) * (step / finer), clock, ppg)
    if coarser > 1:
        ppg = ppg[: len(ppg) // coarser * coarser].reshape(-1, coarser) @ np.full(coarser, 1 / coarser)
    knots = (clock[ends] - (coarser - 1) / 2 * step) * rate_hz, time_s[ends]
    return Wave(ppg - ppg[0], rate_hz, knots, time_s[gaps], time_s[gaps + 1])


def known_samples(time_s: ArrayLike, ppg: ArrayLike) -> tuple[NDArray, NDArray]:
    time_s, ppg = np.asarray(time_s, float), np.asarray(ppg, float)
    if time_s.ndim != 1 or time_s.shape != ppg.shape:
        raise UserError(
            f"time_s and ppg must be equally long lists, not of shapes {time_s.shape}, {ppg.shape}."
        )
    known = np.isfinite(time_s) & np.isfinite(ppg)
    return (time_s, ppg) if known.all() else (time_s[known], ppg[known])


def _stamped_on_arrival(steps: NDArray, step: float, ppg: NDArray, gaps: NDArray) -> bool:
    """Whether uneven stamps only jitter about a steady clock, and do not tell when samples were taken.

    Jitter does not add up as dropped samples do, and the wave moves no further in a step that it lengthens.
    """
    if np.mean(steps == 0) > 0.01:
        return True
    excess = steps - step
    excess[gaps] = 0
    late = np.cumsum(excess)
    if len(late) < 100 or np.var(late[50:] - late[:-50]) > 4 * np.var(excess):
        return False
    moves = np.diff(ppg)
    predicted = (
        np.diff(steps, 2) * (ppg[3:] - ppg[:-3]) / np.maximum(steps[2:] + steps[1:-1] + steps[:-2], 1e-9)
    )
    predicted[np.add.outer(gaps, (-2, -1, 0)).clip(0, len(predicted) - 1)] = 0
    # By sign, so that a few wild samples do not decide.
    return bool(np.sign(predicted) @ np.diff(moves, 2) < 0.5 * np.abs(predicted).sum())


def _smooth_stamps(time_s: NDArray, step: float, gaps: NDArray) -> NDArray:
    """Stamps of a steady clock: the mean lateness nearby, never across a gap, on an even count."""
    index, reach = np.arange(len(time_s)), round(_STAMP_SMOOTHING_S / step)
    edges = np.r_[0, gaps + 1, len(time_s)]
    first, stop = (np.repeat(edge, np.diff(edges)) for edge in (edges[:-1], edges[1:]))
    steady = time_s[first] + (index - first) * step
    late = np.r_[0, np.cumsum(time_s - steady)]
    first, stop = np.maximum(index - reach, first), np.minimum(index + reach + 1, stop)
    return np.maximum.accumulate(steady + (late[stop] - late[first]) / (stop - first))
