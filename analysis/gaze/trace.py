"""One recording's gaze, checked and put in the form that every detector takes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...core.errors import UserError

MIN_RATE_HZ = 20
# Clock corrections move a stamp back by a few samples at most. A longer step starts another recording.
MAX_BACKSTEP_S = 0.1
# Far beyond any screen: such a value is a tracker's mark for a lost eye.
MAX_POSITION_PX = 1e6
# Keeps a duration that equals a limit from falling on either side of it by rounding.
GUARD_S = 1e-4


class Trace(NamedTuple):
    """The valid samples only, in order of time. Loss shows as a long step between two of them."""

    time_s: NDArray
    x: NDArray
    y: NDArray
    interval_s: float


def sample_interval_s(time_s: NDArray) -> float:
    """The usual step between sorted stamps, unmoved by gaps, jitter or delivery in bursts."""
    steps = np.diff(time_s[:20_000])
    lag = max(min(16, len(steps) // 4), 1)
    rough = float(np.median(time_s[lag : len(steps) + 1] - time_s[: len(steps) + 1 - lag])) / lag
    usual = float(np.median(steps))
    # Steps that are nearly all equal are the tracker's own clock, whatever rows are missing.
    return usual if usual > 0.5 * rough and np.mean(abs(steps - usual) < 0.02 * usual) > 0.7 else rough


def read_trace(time_s: ArrayLike, x_px: ArrayLike, y_px: ArrayLike) -> Trace:
    time, x, y = (np.asarray(values, float) for values in (time_s, x_px, y_px))
    if not (time.ndim == 1 and time.shape == x.shape == y.shape):
        raise UserError(
            f"time_s, x_px and y_px must be equally long columns, not {time.shape}, {x.shape} and {y.shape}."
        )
    if not (keep := np.isfinite(time)).all():
        time, x, y = time[keep], x[keep], y[keep]
    if len(time) < 2:
        return Trace(time[:0], x[:0], y[:0], np.nan)
    steps = np.diff(time)
    if steps[worst := steps.argmin()] < -MAX_BACKSTEP_S:
        raise UserError(
            f"time_s goes back from {time[worst]:g} to {time[worst + 1]:g}. Sort the rows by time or, "
            "if they hold several recordings, tell those apart in a participant, video or viewing column."
        )
    if steps[worst] < 0:
        order = np.argsort(time, kind="stable")
        time, x, y = time[order], x[order], y[order]
    interval_s = sample_interval_s(time)
    if not 0 < interval_s <= 1.001 / MIN_RATE_HZ:
        raise UserError(
            f"The samples are {interval_s:g} s apart, and fixations need at least {MIN_RATE_HZ} a second. "
            "Check that time_s is in seconds and has not been rounded."
        )
    valid = (np.abs(x) < MAX_POSITION_PX) & (np.abs(y) < MAX_POSITION_PX)
    trace = Trace(time[valid], x[valid], y[valid], interval_s)
    if steps[worst] <= 0:
        _refuse_interleaved(trace)
    return trace


def _refuse_interleaved(trace: Trace) -> None:
    """Coarse stamps repeat too, but then samples that share one lie no further apart than others."""
    repeats = np.diff(trace.time_s) == 0
    firsts = np.flatnonzero(~repeats) + 1
    if len(firsts) < 10 or repeats.mean() < 0.3:
        return
    within = np.median(np.hypot(np.diff(trace.x), np.diff(trace.y))[repeats])
    across = np.hypot(np.diff(trace.x[firsts]), np.diff(trace.y[firsts]))
    if within > 3 * np.quantile(across, 0.6):
        raise UserError(
            "Rows with the same time_s lie far apart, as if they held several recordings or both eyes. "
            "Tell recordings apart in a participant column, and give one point of gaze for both eyes."
        )


def lost_after_s(trace: Trace) -> NDArray:
    """Time lost between each sample and the next. A step under 1.5 intervals is jitter."""
    lost = np.diff(trace.time_s) - trace.interval_s
    lost[lost < 0.5 * trace.interval_s] = 0
    return lost


def spans_s(trace: Trace, first: NDArray, last: NDArray) -> tuple[NDArray, NDArray]:
    """Onsets and offsets midway between samples, so that n samples last n intervals."""
    time, half = trace.time_s, trace.interval_s / 2
    before = np.where(first > 0, (time[first] - time[first - 1]) / 2, half)
    after = np.where(last < len(time) - 1, (time[np.minimum(last + 1, len(time) - 1)] - time[last]) / 2, half)
    before, after = (np.where(step < 1.5 * half, step, half) for step in (before, after))
    return time[first] - before, time[last] + after
