"""Recovers when samples were taken from stamps that tell only when they arrived.

A sample's lateness is its stamp less its number times the device's step. Packets, jitter and stalls
raise it for a moment. A lost packet raises it for good, by the time that the lost samples took.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from .filters import running_mean, running_median

# Lateness is compared over at least this time and this many packets, and smoothed over several times more.
_LEVEL_S, _LEVEL_PACKETS, _SMOOTHING = 1.0, 12, 5
# Some devices send a packet only every second or two.
LONGEST_PACKET_S = 2.5
# Stamps are often rounded to milliseconds.
_ROUNDING_S = 0.0011
# A step under this share of the device's lies within a burst.
_BURST_SHARE = 0.25
_MAX_REFITS = 4


class Clock(NamedTuple):
    """The device's own count of samples, and how it maps to the recording's clock."""

    step_s: float
    # Each sample's number, with the lost ones counted.
    numbers: NDArray
    time_s: NDArray
    # The samples after which some were lost, and how much later the loss may lie.
    losses: NDArray
    doubts_s: NDArray
    # Whether the stamps tell exactly how many were lost.
    counted: NDArray


def stamped_on_arrival(steps: NDArray, step: float, values: NDArray, gaps: NDArray) -> bool:
    """Whether uneven stamps only jitter about a steady clock, and do not tell when samples were taken.

    No device samples in bursts, or catches up after a stall. Jitter does not add up as dropped samples
    do, and the wave moves no further in a step that it lengthens.
    """
    in_burst = steps < _BURST_SHARE * step
    after_gaps = np.add.outer(gaps, (1, 2)).clip(0, len(steps) - 1)
    catches_up = in_burst[after_gaps].all(axis=1).any()
    if in_burst.mean() > 0.003 or steps.min() < 0 or catches_up or _dated_back(steps):
        return True
    return _only_jitters(steps, step, gaps) and not _wave_follows_stamps(steps, values, gaps)


def _only_jitters(steps: NDArray, step: float, gaps: NDArray) -> bool:
    """Whether lateness changes hardly more over 50 samples than over one."""
    excess = steps - step
    excess[gaps] = 0
    late = np.cumsum(excess)
    return len(late) >= 100 and bool(np.var(late[50:] - late[:-50]) <= 4 * np.var(excess))


def _wave_follows_stamps(steps: NDArray, values: NDArray, gaps: NDArray) -> bool:
    """Whether the wave moves further in the steps that the stamps show as longer."""
    moves = np.diff(values)
    slopes = (values[3:] - values[:-3]) / np.maximum(steps[2:] + steps[1:-1] + steps[:-2], 1e-9)
    predicted = np.diff(steps, 2) * slopes
    predicted[np.add.outer(gaps, (-2, -1, 0)).clip(0, len(predicted) - 1)] = 0
    # By sign, so that a few wild samples do not decide.
    return bool(np.sign(predicted) @ np.diff(moves, 2) >= 0.5 * np.abs(predicted).sum())


def _dated_back(steps: NDArray) -> bool:
    """Whether the steps are exact but for one in every packet, which is as often too short as too long."""
    stride = len(steps) // 2000 * 2 + 1  # odd, so as not to fall in step with packets of an even size
    excess = steps - np.median(steps[::stride])
    borders = np.flatnonzero(np.abs(excess) > _ROUNDING_S)
    if len(borders) < 4:
        return False
    sizes = np.diff(borders)
    size = np.median(sizes)
    are_evenly_spaced = size > 2 and np.mean(sizes % size == 0) > 0.8
    return bool(are_evenly_spaced and np.mean(excess[borders] < 0) > 0.25)


def device_clock(stamps_s: NDArray, step_s: float) -> Clock:
    """The steady clock behind stamps of arrival, given roughly its step."""
    clock = _fit_clock(stamps_s, step_s)
    for _ in range(_MAX_REFITS):
        if abs(clock.step_s / step_s - 1) < 0.001:
            break
        step_s = clock.step_s
        clock = _fit_clock(stamps_s, step_s)
    return clock


def _fit_clock(stamps_s: NDArray, step_s: float) -> Clock:
    ends = _packet_ends(stamps_s, step_s)
    late_s = stamps_s[ends] - stamps_s[0] - ends * step_s
    packet_s = float(np.median(np.diff(ends))) * step_s
    level_packets = max(round(_LEVEL_S / packet_s), _LEVEL_PACKETS)
    jitter_s = float(np.median(np.abs(np.diff(late_s))))
    least_loss_s = max(0.6 * step_s, 0.45 * packet_s, 2 * _ROUNDING_S)
    floor_s, breaks = _floor(late_s, level_packets, least_loss_s)
    # Packets that a stall held up say nothing of the clock.
    prompt = late_s - floor_s < least_loss_s + 3 * jitter_s
    prompt[breaks] = True
    losses = ends[breaks]
    ends, late_s = ends[prompt], late_s[prompt]
    # Bounded, since a few packets can suggest any slope.
    drift_s = float(np.clip(_drift_s(ends, late_s, losses.searchsorted(ends)), -step_s / 10, step_s / 10))
    step_s += drift_s
    late_s -= ends * drift_s

    # With the drift gone, keep the losses that still raise the lateness, and count their samples.
    rises_s, errors_s = _level_rises(
        np.split(late_s, ends.searchsorted(losses, "right")), level_packets, jitter_s
    )
    real = rises_s > np.maximum(least_loss_s - errors_s, least_loss_s / 2)
    losses = losses[real]
    firsts = ends.searchsorted(losses, "right")
    rises_s, errors_s = _level_rises(np.split(late_s, firsts), level_packets, jitter_s)
    lost = np.rint(rises_s / step_s).clip(0).astype(int)
    counted = np.abs(rises_s - lost * step_s) + errors_s < step_s / 2
    # A loss may lie anywhere among the packets that a stall held up.
    doubts_s = np.maximum((ends[firsts] - losses) * step_s - packet_s, 0)
    # A packet that was held up just before a loss looks as if it came after it.
    doubts_s[rises_s < 8 * jitter_s] += packet_s + 2 * jitter_s

    skipped = np.zeros(len(stamps_s), int)
    skipped[losses + 1] = lost
    numbers = np.arange(len(stamps_s)) + skipped.cumsum()
    late_s -= (numbers[ends] - ends) * step_s
    smooth_s = running_mean(running_median(late_s, 2 * level_packets + 1), _SMOOTHING * level_packets)
    time_s = stamps_s[0] + numbers * step_s + np.interp(numbers, numbers[ends], smooth_s)
    return Clock(step_s, numbers, np.maximum.accumulate(time_s), losses, doubts_s, counted)


def _packet_ends(stamps_s: NDArray, step_s: float) -> NDArray:
    """The last sample of each packet, which waited least. The others share its stamp or are dated from it."""
    steps = np.diff(stamps_s)
    shared = (steps >= 0) & (steps < _BURST_SHARE * step_s)
    dated = np.abs(steps - step_s) <= min(_ROUNDING_S, step_s / 4)
    ends = np.append(np.flatnonzero(~shared & ~dated), len(steps))
    in_packets = len(ends) > max(len(stamps_s) * step_s / LONGEST_PACKET_S, 2)
    return ends if in_packets else np.arange(len(stamps_s))


@njit(cache=True)
def _floor(late_s: NDArray, level_packets: int, least_loss_s: float) -> tuple[NDArray, NDArray]:
    """The least lateness just ahead of each packet, and the packets after which it rises for good.

    Read from the end, a loss is plain at once: no packet can arrive earlier than those after it allow.
    """
    floor_s = late_s.copy()
    breaks = np.zeros(len(late_s), np.bool_)
    lowest = last = len(late_s) - 1
    for i in range(len(late_s) - 2, -1, -1):
        # The level is taken from a little way ahead, since jitter can turn one step into several.
        ahead = max(min(i + level_packets // 2, last), i + 1)
        if late_s[i] < floor_s[ahead] - least_loss_s:
            last = i + np.flatnonzero(late_s[i:ahead] < floor_s[ahead] - least_loss_s / 2)[-1]
            breaks[last] = True
            floor_s[i : last + 1] = late_s[i]
        if late_s[i] <= late_s[lowest]:
            lowest = i
        elif lowest > i + level_packets and late_s[i] - late_s[lowest] < 2 * least_loss_s:
            # The level follows a drift, but waits for the start of a stall however long that is.
            lowest = i + late_s[i : min(i + level_packets, last) + 1].argmin()
        floor_s[i] = late_s[lowest]
    return floor_s, np.flatnonzero(breaks)


def _drift_s(numbers: NDArray, late_s: NDArray, runs: NDArray) -> float:
    """The slope of lateness within the runs between losses, which is the error of the step."""
    mean_by_run = np.bincount(runs, numbers) / np.bincount(runs).clip(1)
    centred = numbers - mean_by_run[runs]
    return float(centred @ late_s / max(centred @ centred, 1))


def _level_rises(runs: list[NDArray], level_packets: int, jitter_s: float) -> tuple[NDArray, NDArray]:
    """How far the level of lateness rises from each run to the next, and the standard error of that."""
    rises_s, errors_s = np.empty(len(runs) - 1), np.empty(len(runs) - 1)
    for i in range(len(runs) - 1):
        before = runs[i][-_SMOOTHING * level_packets :]
        after = runs[i + 1][: _SMOOTHING * level_packets]
        rises_s[i] = _lower_half_mean(after) - _lower_half_mean(before)
        errors_s[i] = jitter_s * np.sqrt(1 / len(before) + 1 / len(after))
    return rises_s, errors_s


def _lower_half_mean(values: NDArray) -> float:
    return float(np.sort(values)[: (len(values) + 1) // 2].mean())
