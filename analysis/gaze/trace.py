"""One recording's gaze, checked and put in the form that every detector takes."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from ...core.errors import UserError
from ...core.positions import is_position, require_pixels
from ...core.sampling import longest_jitter_s, rate_runs, sample_interval_s

MIN_RATE_HZ = 20
# Clock corrections move a stamp back by a few samples at most. A longer step starts another recording.
MAX_BACKSTEP_S = 0.1
# Keeps a duration that equals a limit from falling on either side of it by rounding.
GUARD_S = 1e-4


class Trace(NamedTuple):
    """The valid samples only, in order of time."""

    time_s: NDArray
    x: NDArray
    y: NDArray
    interval_s: float
    # The time lost between each sample and the next.
    lost_s: NDArray


def read_traces(time_s: ArrayLike, x_px: ArrayLike, y_px: ArrayLike) -> list[Trace]:
    """A trace for each stretch with a rate of its own. Most recordings have one."""
    time, x, y = (np.asarray(values, float) for values in (time_s, x_px, y_px))
    if not (time.ndim == 1 and time.shape == x.shape == y.shape):
        raise UserError(
            f"time_s, x_px and y_px must be equally long columns, not {time.shape}, {x.shape} and {y.shape}."
        )
    keep = np.isfinite(time)
    if not keep.all():
        time, x, y = time[keep], x[keep], y[keep]
    if len(time) < 2:
        return [Trace(time[:0], x[:0], y[:0], np.nan, time[:0])]
    steps = np.diff(time)
    worst = steps.argmin()
    if steps[worst] < -MAX_BACKSTEP_S:
        raise UserError(
            f"time_s goes back from {time[worst]:.13g} to {time[worst + 1]:.13g}. Sort the rows by time "
            "or, if they hold several recordings, tell those apart in a participant, video or viewing column."
        )
    if steps[worst] < 0:
        order = np.argsort(time, kind="stable")
        time, x, y = time[order], x[order], y[order]
    valid = is_position(x, y)
    traces = [_trace(time[run], x[run], y[run], valid[run]) for run in rate_runs(time)]
    if steps[worst] <= 0 and interleaved(time, x, y):
        raise UserError(
            "Rows with the same time_s lie far apart, as if they held several recordings or both eyes. "
            "Tell recordings apart in a participant column, and give one point of gaze for both eyes."
        )
    longest = max(traces, key=lambda trace: len(trace.x))
    require_pixels(longest.x, longest.y)
    return traces


def _trace(time: NDArray, x: NDArray, y: NDArray, valid: NDArray) -> Trace:
    interval_s = sample_interval_s(time)
    if not 0 < interval_s <= 1.001 / MIN_RATE_HZ:
        raise UserError(
            f"The samples are {interval_s:g} s apart, and fixations need at least {MIN_RATE_HZ} a second. "
            "Check that time_s is in seconds, not milliseconds, and has not been rounded."
        )
    jitter_s = longest_jitter_s(time, interval_s)
    # numba compiles afresh for each kind of array, so all are made contiguous and writeable.
    time, x, y = (np.require(values, requirements=["C", "W"]) for values in (time, x, y))
    time, x, y, lost_s = _valid_samples(time, x, y, valid, interval_s, jitter_s)
    return Trace(time, x, y, interval_s, lost_s)


@njit(cache=True, nogil=True)
def _valid_samples(
    time: NDArray, x: NDArray, y: NDArray, valid: NDArray, interval_s: float, jitter_s: float
) -> tuple[NDArray, NDArray, NDArray, NDArray]:
    """Their time, x and y, and the time lost between them where rows are invalid or absent."""
    kept_time, kept_x, kept_y = np.empty(len(time)), np.empty(len(time)), np.empty(len(time))
    lost_s = np.empty(len(time))
    count = 0
    for i in range(len(time)):
        if not valid[i]:
            continue
        kept_time[count], kept_x[count], kept_y[count] = time[i], x[i], y[i]
        if count:
            step_s = time[i] - kept_time[count - 1]
            is_gap = not valid[i - 1] or step_s > jitter_s
            lost_s[count - 1] = max(step_s - interval_s, 0.0) if is_gap else 0.0
        count += 1
    return kept_time[:count], kept_x[:count], kept_y[:count], lost_s[: max(count - 1, 0)]


def cut_at_losses(trace: Trace, limit_s: float, least_samples: int) -> Iterator[Trace]:
    """Pieces of at least so many samples, between which more than `limit_s` was lost."""
    edges = [0]
    for resumes in (np.flatnonzero(trace.lost_s > limit_s) + 1).tolist():
        if edges[-1] + least_samples <= resumes <= len(trace.x) - least_samples:
            edges.append(resumes)
    for first, end in pairwise([*edges, len(trace.x)]):
        own = slice(first, end)
        yield Trace(
            trace.time_s[own], trace.x[own], trace.y[own], trace.interval_s, trace.lost_s[first : end - 1]
        )


def interleaved(time_s: NDArray, x: NDArray, y: NDArray) -> bool:
    """Whether sorted samples are a blend of several recordings with the same stamps.

    Coarse stamps repeat too, but then samples that share one lie no further apart than others.
    """
    valid = is_position(x, y)
    x, y = x[valid], y[valid]
    repeats = np.diff(time_s[valid]) == 0
    firsts = np.flatnonzero(~repeats) + 1
    if len(firsts) < 10 or repeats.mean() < 0.3:
        return False
    within = np.median(np.hypot(np.diff(x), np.diff(y))[repeats])
    between = np.quantile(np.hypot(np.diff(x[firsts]), np.diff(y[firsts])), 0.6)
    return bool(within > 3 * between)


def spans_s(trace: Trace, first: NDArray, last: NDArray) -> tuple[NDArray, NDArray]:
    """Onsets and offsets midway between samples, so that n samples last n intervals."""
    lead_s = _half_steps_s(trace.time_s, trace.lost_s, trace.interval_s, first - 1)
    lag_s = _half_steps_s(trace.time_s, trace.lost_s, trace.interval_s, last)
    return trace.time_s[first] - lead_s, trace.time_s[last] + lag_s


@njit(cache=True, nogil=True)
def _half_steps_s(time: NDArray, lost_s: NDArray, interval_s: float, samples: NDArray) -> NDArray:
    """Half of the step that follows each of these samples, less any loss."""
    halves_s = np.empty(len(samples))
    for k, i in enumerate(samples):
        step_s = time[i + 1] - time[i] - lost_s[i] if 0 <= i < len(lost_s) else interval_s
        halves_s[k] = step_s / 2
    return halves_s


@njit(cache=True, nogil=True)
def run_means(values: NDArray, first: NDArray, end: NDArray) -> NDArray:
    """The mean of each run of samples, from `first` to before `end`. NaN for an empty one."""
    means = np.full(len(first), np.nan)
    for k in range(len(first)):
        if end[k] > first[k]:
            means[k] = values[first[k] : end[k]].mean()
    return means
