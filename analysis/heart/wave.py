"""Puts a recorded pulse wave on an even grid."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from ...core.errors import UserError
from ...core.sampling import sampling_rate_hz, usual_wait_s
from .stamps import LONGEST_PACKET_S, Clock, device_clock, stamped_on_arrival

MIN_RATE_HZ, MAX_RATE_HZ = 15, 20_000
_LEAST_GRID_HZ = 49.9
_SHORTEST_WAVE_S = 1
# Steps between stamps that differ by no more than this share are even.
_EVEN_SHARE = 0.01
# Anything shorter, such as a camera's dropped frame, is bridged.
_SHORTEST_GAP_S = 0.05
# Longer gaps are shortened to this on the grid, so that memory follows the samples and not the clock.
_LONGEST_GAP_S = 3
# A gap this long may hide a beat, so no interval across it is trusted.
BLIND_GAP_S = 0.2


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


class _Timeline(NamedTuple):
    """When the samples were taken."""

    step_s: float
    # Seconds from the first sample by the device's clock, and the same moments by the recording's.
    clock_s: NDArray
    time_s: NDArray
    # The samples at which the two clocks are tied together.
    knots: NDArray
    # The samples after which some are missing, and when each such gap is surely over.
    gaps: NDArray
    gap_ends_s: NDArray


def even_wave(time_s: NDArray, values: NDArray, grid_hz: float = 100) -> Wave | None:
    """Known samples as a wave at 50 Hz to twice `grid_hz`, or None if they are too few to hold a beat."""
    if len(values) < MIN_RATE_HZ:
        return None
    shortest, longest = _step_range(time_s)
    # Samples dated back from their packet's arrival can overlap the packet before, but by no more.
    if shortest < -LONGEST_PACKET_S:
        time_s, values = _without_overlaps(time_s, values)
        shortest, longest = _step_range(time_s)
    if longest > 0 and longest - shortest <= _EVEN_SHARE * longest:
        step_s = (time_s[-1] - time_s[0]) / (len(time_s) - 1)
        _check_step(step_s)
        ends_s = np.array([time_s[0], time_s[-1]])
        if ends_s[1] - ends_s[0] < _SHORTEST_WAVE_S:
            return None
        if step_s < 1 / _LEAST_GRID_HZ:
            return _averaged(values, step_s, grid_hz, (ends_s - ends_s[0], ends_s), np.empty(0), np.empty(0))
        timeline = _as_stamped(time_s, np.empty(0, int))
    else:
        timeline = _uneven(time_s, values)
    return _on_grid(timeline, values, grid_hz)


@njit(cache=True)
def _step_range(time_s: NDArray) -> tuple[float, float]:
    shortest, longest = np.inf, -np.inf
    for i in range(1, len(time_s)):
        step_s = time_s[i] - time_s[i - 1]
        shortest, longest = min(shortest, step_s), max(longest, step_s)
    return shortest, longest


def _without_overlaps(time_s: NDArray, values: NDArray) -> tuple[NDArray, NDArray]:
    """Where stamps step back, the seconds that they cover twice become a gap: either may be wrong."""
    starts = np.flatnonzero(np.diff(time_s) < -LONGEST_PACKET_S) + 1
    runs = [np.floor(np.maximum.accumulate(run)) for run in np.split(time_s, starts)]
    covered, times_covered = np.unique(np.concatenate([np.unique(run) for run in runs]), return_counts=True)
    seconds = np.concatenate(runs)
    kept = np.flatnonzero(np.isin(seconds, covered[times_covered == 1]))
    # A clock that starts again, or runs mostly twice, means several recordings and no slip of one.
    if (times_covered[:3] > 1).all() or len(kept) < len(time_s) / 2:
        raise _out_of_order(time_s)
    kept = kept[np.argsort(seconds[kept], kind="stable")]
    return time_s[kept], values[kept]


def _out_of_order(time_s: NDArray) -> UserError:
    at = np.diff(time_s).argmin()
    return UserError(f"time_s goes back from {time_s[at]} to {time_s[at + 1]}. Give one recording, in order.")


def _on_grid(timeline: _Timeline, values: NDArray, grid_hz: float) -> Wave | None:
    step_s, clock_s, time_s, knots, gaps, gap_ends_s = timeline
    _check_step(step_s)
    if len(gaps):
        excess = np.maximum(clock_s[gaps + 1] - clock_s[gaps] - _LONGEST_GAP_S, 0)
        cut = np.r_[0, np.cumsum(np.rint(excess / step_s) * step_s)]
        clock_s = clock_s - np.repeat(cut, np.diff(np.r_[0, gaps + 1, len(clock_s)]))
    if not _SHORTEST_WAVE_S <= clock_s[-1] <= 1000 * step_s * len(values):
        return None
    upsampling = math.ceil(step_s * _LEAST_GRID_HZ)
    grid_s = np.arange(round(clock_s[-1] / step_s) * upsampling + 1) * (step_s / upsampling)
    values = np.interp(grid_s, clock_s, values)
    return _averaged(
        values, step_s / upsampling, grid_hz, (clock_s[knots], time_s[knots]), time_s[gaps], gap_ends_s
    )


def _averaged(
    values: NDArray,
    step_s: float,
    grid_hz: float,
    knots_s: tuple[NDArray, NDArray],
    gap_starts_s: NDArray,
    gap_ends_s: NDArray,
) -> Wave:
    """Even samples, averaged down to no less than `grid_hz`. Knots pair their clock with the recording's."""
    size = max(int(1.001 / grid_hz / step_s), 1)
    rate_hz = 1 / size / step_s
    positions = (knots_s[0] - (size - 1) / 2 * step_s) * rate_hz
    return Wave(_block_means(values, size), rate_hz, (positions, knots_s[1]), gap_starts_s, gap_ends_s)


@njit(cache=True)
def _block_means(values: NDArray, size: int) -> NDArray:
    """Less the first value, so that a flat signal is exactly zero."""
    if size == 1:
        return values - values[0]
    means = np.empty(len(values) // size)
    for block in range(len(means)):
        total = 0.0
        for i in range(block * size, (block + 1) * size):
            total += values[i] - values[0]
        means[block] = total / size
    return means


def _check_step(step_s: float) -> None:
    if not 1 / MAX_RATE_HZ <= step_s <= 1.001 / MIN_RATE_HZ:
        raise UserError(
            f"The signal has a sample every {step_s:.4g} s, outside {MIN_RATE_HZ} to {MAX_RATE_HZ} a second. "
            "Check that time_s is in seconds."
        )


def _as_stamped(time_s: NDArray, gaps: NDArray) -> _Timeline:
    absent_s = (time_s[gaps + 1] - time_s[gaps]).sum()
    step_s = (time_s[-1] - time_s[0] - absent_s) / (len(time_s) - 1 - len(gaps))
    knots = np.array([0, *np.add.outer(gaps, (0, 1)).ravel(), -1])
    return _Timeline(step_s, time_s - time_s[0], time_s, knots, gaps, time_s[gaps + 1])


def _uneven(time_s: NDArray, values: NDArray) -> _Timeline:
    steps = np.diff(time_s)
    if np.mean(steps < 0) > 0.6:
        raise _out_of_order(time_s)
    in_order = np.maximum.accumulate(time_s)
    gaps = np.flatnonzero(steps > _longest_bridged_s(usual_wait_s(in_order)))
    stamped = _as_stamped(time_s, gaps)
    _check_step(stamped.step_s)
    if not stamped_on_arrival(steps, stamped.step_s, values, gaps):
        return stamped
    step_s = 1 / sampling_rate_hz(in_order)
    _check_step(step_s)
    return _by_device_clock(device_clock(time_s, step_s), step_s)


def _by_device_clock(clock: Clock, step_s: float) -> _Timeline:
    starts_s, ends_s = clock.time_s[clock.losses], clock.time_s[clock.losses + 1]
    is_gap = ~clock.counted | (ends_s - starts_s > _longest_bridged_s(step_s))
    # Even one lost sample shifts every beat between where it is put and where it was.
    is_gap |= clock.doubts_s > BLIND_GAP_S
    # The length of an interval across a loss is known only if the lost samples could be counted.
    blind_until_s = starts_s + np.where(clock.counted, 0, 1.01 * BLIND_GAP_S)
    ends_s = np.maximum.accumulate(np.maximum(ends_s + clock.doubts_s, blind_until_s))
    samples = len(clock.time_s)
    each_second = np.arange(0, samples, round(1 / step_s))
    knots = np.unique(np.r_[each_second, clock.losses, clock.losses + 1, samples - 1])
    clock_s = clock.numbers * clock.step_s
    return _Timeline(clock.step_s, clock_s, clock.time_s, knots, clock.losses[is_gap], ends_s[is_gap])


def _longest_bridged_s(step_s: float) -> float:
    return max(_SHORTEST_GAP_S, 2.5 * step_s)


def known_samples(time_s: ArrayLike, values: ArrayLike) -> tuple[NDArray, NDArray]:
    time_s, values = np.ascontiguousarray(time_s, float), np.ascontiguousarray(values, float)
    if time_s.ndim != 1 or time_s.shape != values.shape:
        raise UserError(
            f"time_s and the signal must be equally long lists, not of shapes {time_s.shape}, {values.shape}."
        )
    if _all_known(time_s, values):
        return time_s, values
    known = np.isfinite(time_s) & np.isfinite(values)
    return time_s[known], values[known]


@njit(cache=True)
def _all_known(time_s: NDArray, values: NDArray) -> bool:
    known = True
    for i in range(len(time_s)):
        known &= math.isfinite(time_s[i]) & math.isfinite(values[i])
    return known
