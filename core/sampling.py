"""What a column of sorted time stamps says about its device's rate, and about missing samples."""

import numpy as np
from numpy.typing import NDArray

_MAX_JITTER_S = 0.07
_MAX_BURST_S = 0.25


def sample_interval_s(time_s: NDArray) -> float:
    """The usual step between sorted stamps, unmoved by gaps, jitter or delivery in bursts."""
    steps = np.diff(time_s[:20_000])
    lag = max(min(16, len(steps) // 4), 1)
    rough = float(np.median(time_s[lag : len(steps) + 1] - time_s[: len(steps) + 1 - lag])) / lag
    usual = float(np.median(steps))
    # Steps that are nearly all equal are the tracker's own clock, whatever rows are missing.
    return usual if usual > 0.5 * rough and np.mean(abs(steps - usual) < 0.02 * usual) > 0.7 else rough


def longest_jitter_s(time_s: NDArray, interval_s: float) -> float:
    """A longer step than this means absent rows. Uneven stamps give themselves away by short steps too."""
    steps = np.diff(time_s[:20_000])
    if np.mean(steps < 0.75 * interval_s) < 0.02:
        return 1.5 * interval_s
    return max(2 * interval_s, min(1.2 * float(np.quantile(steps, 0.98)), _MAX_JITTER_S))


def usual_wait_s(time_s: NDArray) -> float:
    """The median step or, where samples are stamped in bursts, the usual wait from one burst to the next."""
    steps = np.diff(time_s)
    usual = np.median(steps[:: len(steps) // 2000 * 2 + 1])
    run = min(len(steps), 256)
    mean = np.median(np.diff(time_s[::run])) / run
    if usual < mean / 4 and (steps > mean).any():
        return min(float(np.median(steps[steps > mean])), _MAX_BURST_S)
    return float(usual)


def _longest_step_s(time_s: NDArray, waits: float) -> float:
    wait_s = usual_wait_s(time_s)
    return max(waits * wait_s, longest_jitter_s(time_s, min(wait_s, sample_interval_s(time_s))))


def sample_step_s(time_s: NDArray) -> float:
    """The mean step between samples that were delivered in a row, which jitter and bursts do not bias."""
    if len(time_s) < 2:
        return np.nan
    steps_s = np.diff(time_s)
    return float(steps_s[steps_s <= _longest_step_s(time_s, 2.5)].mean())


def sampling_rate_hz(time_s: NDArray) -> float:
    """The rate at which the device took these samples."""
    return 1 / sample_step_s(time_s)


def sample_durations_s(time_s: NDArray) -> NDArray:
    """Each sample stands for the time until the next, unless samples are missing in between."""
    if len(time_s) < 2:
        return np.zeros(len(time_s))
    steps_s = np.diff(time_s, append=np.inf)
    own_s = min(usual_wait_s(time_s), sample_step_s(time_s))
    return np.where(steps_s < _longest_step_s(time_s, 1.8), steps_s, own_s)
