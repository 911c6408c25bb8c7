"""Checks one video's table of samples and sorts it into its two viewings."""

from typing import NamedTuple, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...core.errors import UserError, naming
from ...core.names import require_one_spelling
from ...core.positions import CORNER_PX, is_position, require_pixels
from ...core.sampling import sample_interval_s
from ..gaze.trace import interleaved
from .windows import STEP_S, STEPS_PER_WINDOW, WINDOW_S, Gaze, per_window

COLUMNS = ("participant", "viewing", "time_s", "x_px", "y_px")
MAX_DURATION_S = 4 * 3600
# 60 Hz ticks fall on the windows' edges, where rounding must not move them to the step before.
_EDGE_GUARD_S = 1e-9
# A key in a table's `attrs`: adgaze itself gave these samples their clock and their unit.
FROM_SESSIONS = "from_sessions"
# Viewings are on different clocks if one lies this far from the others, or a quarter of them the second.
_SHIFT_OF_ONE_S, _SHIFT_OF_MANY_S = 1.0, 0.1
_ENOUGH_FOR_A_RATE = 50


class Viewings(NamedTuple):
    first: Gaze
    second: Gaze
    viewers: int
    windows: int
    duration_s: float
    # Per window, the share of the expected samples that are valid.
    coverage: NDArray
    # By their number as a viewer.
    participants: pd.Index


def read_viewings(samples: pd.DataFrame, duration_s: float | None, rng: np.random.Generator) -> Viewings:
    """Viewers are numbered at random, so that neighbouring numbers make a random group."""
    require_columns(samples, COLUMNS)
    if "video" in samples and len(videos := samples["video"].unique()) > 1:
        raise UserError(
            f"The samples are of several videos ({videos[0]}, {videos[1]}). Pass one video's rows at a time."
        )
    viewer, names = pd.factorize(samples["participant"], sort=True)
    viewing, time, x, y = (_numbers(samples, name) for name in COLUMNS[1:])
    if (viewer < 0).any() or "" in names:
        raise UserError("Some rows have no participant. Fill in that column on every row.")
    others = viewing[(viewing != 1) & (viewing != 2)]
    if len(others):
        raise UserError(f"viewing must be 1 or 2, not {others[0]:g}. Keep the first two viewings only.")
    require_one_spelling(names, "participant")
    # A path is one person's gaze in one viewing.
    path = 2 * viewer + (viewing == 2)
    # The longest path gives the rate. If two recordings share a name, theirs is the longest.
    longest = np.flatnonzero((path == np.bincount(path, minlength=1).argmax()) & np.isfinite(time))
    longest = longest[np.argsort(time[longest], kind="stable")]
    interval_s = _interval_s(time[longest])
    if interleaved(time[longest], x[longest], y[longest]):
        row = longest[0]
        raise UserError(
            f"{names[viewer[row]]} has the same times more than once in viewing {viewing[row]:g}. "
            "Give each person, video and viewing a name or number of its own."
        )
    seen = is_position(x, y)
    if seen.any() and not samples.attrs.get(FROM_SESSIONS):
        labels = [f"participant {name}, viewing {which}" for name in names for which in (1, 2)]
        _require_one_clock(path, time, labels)
        _require_pixels_throughout(path, x, y, seen, labels)
    if duration_s is None:
        duration_s = _recorded_duration_s(time, interval_s)
    if not duration_s >= 0:
        raise UserError(f"The video's duration must be a number of seconds, not {duration_s}.")
    if duration_s > MAX_DURATION_S:
        raise UserError(
            f"The video would last {duration_s:g} s, and the limit is {MAX_DURATION_S} s. "
            "Give time_s in seconds from the start of the video."
        )
    # The guard is for a duration that was summed from rounded stamps.
    windows = max(int((duration_s + 1e-4) / STEP_S) - STEPS_PER_WINDOW + 1, 0)
    steps = windows + STEPS_PER_WINDOW - 1 if windows else 0
    step = (time + _EDGE_GUARD_S) / STEP_S
    inside = (step >= 0) & (step < steps)
    valid = inside & seen
    number = rng.permutation(len(names))

    def gaze(rows: NDArray) -> Gaze:
        own_step = step[rows].astype(np.int32)
        own_viewer = number.astype(np.int32)[viewer[rows]]
        order = np.argsort(own_step * np.int64(len(names)) + own_viewer, kind="stable")
        return Gaze(own_step[order], own_viewer[order], x[rows[order]], y[rows[order]])

    first, second = (gaze(np.flatnonzero(valid & (viewing == which))) for which in (1, 2))
    # Counting the rows sees samples marked lost; counting by the clock sees rows that are absent.
    received = per_window(step[inside].astype(np.int32), windows)
    by_clock = _due_per_window(path, time, inside, interval_s) if interval_s else 0
    expected = np.maximum(np.maximum(received, by_clock), 1)
    coverage = (per_window(first.step, windows) + per_window(second.step, windows)) / expected
    participants = pd.Index(np.asarray(names, object)[np.argsort(number)])
    return Viewings(first, second, len(names), windows, duration_s, coverage, participants)


def _recorded_duration_s(time: NDArray, interval_s: float) -> float:
    is_known = np.isfinite(time)
    duration_s = max(float(np.max(time, initial=0, where=is_known)) + interval_s, 0)
    first_s = np.min(time, initial=duration_s, where=is_known)
    if first_s > max(duration_s / 2, 10):
        raise UserError(f"The first sample is at {first_s:g} s. Give time_s from the start of the video.")
    return duration_s


def _due_per_window(path: NDArray, time: NDArray, inside: NDArray, interval_s: float) -> float:
    """The samples that a window should hold in all. A path with far fewer rows may have had a lower rate."""
    counts = np.bincount(path[inside], minlength=path.max() + 1)
    intervals_s = np.full(len(counts), interval_s)
    is_short = (counts < 0.75 * counts.max()) & (counts >= _ENOUGH_FOR_A_RATE)
    if is_short.any():
        rows = is_short[path] & inside
        for own, own_time in pd.Series(time[rows]).groupby(path[rows]):
            own_s = sample_interval_s(np.sort(own_time))
            if own_s > 1.4 * interval_s:
                intervals_s[cast(int, own)] = own_s
    return np.floor(WINDOW_S / intervals_s[counts > 0] + 0.01).sum()


def _require_one_clock(path: NDArray, time: NDArray, labels: list[str]) -> None:
    """Absent rows make a viewing start late or end early. Only another clock moves both ends one way."""
    spans = pd.Series(time).groupby(path).agg(["min", "max"]).dropna()
    if len(spans) < 2:
        return
    late_s, over_s = (spans - spans.median()).to_numpy().T
    shift_s = np.minimum(np.abs(late_s), np.abs(over_s))
    shift_s[np.abs(late_s - over_s) > shift_s] = 0
    if shift_s.max() > _SHIFT_OF_ONE_S or np.mean(shift_s > _SHIFT_OF_MANY_S) >= 0.25:
        one, other = (
            f"{labels[int(at)]} runs from {spans['min'][at]:.2f} to {spans['max'][at]:.2f} s"
            for at in (spans["min"].idxmin(), spans["min"].idxmax())
        )
        raise UserError(
            f"The viewings are on different clocks: {one}, but {other}. Give time_s from the start of "
            "the video, by subtracting the time at which it began in each viewing."
        )


def _require_pixels_throughout(
    path: NDArray, x: NDArray, y: NDArray, seen: NDArray, labels: list[str]
) -> None:
    """One person's export may be in another unit than the rest."""
    in_corner = seen & (x <= CORNER_PX) & (y <= CORNER_PX)
    corner_counts = np.bincount(path[in_corner], minlength=len(labels))
    seen_counts = np.bincount(path[seen], minlength=len(labels))
    for suspect in np.flatnonzero(corner_counts > seen_counts / 2):
        rows = seen & (path == suspect)
        with naming(labels[suspect]):
            require_pixels(x[rows], y[rows])


def require_columns(samples: pd.DataFrame, names: tuple[str, ...]) -> None:
    if missing := [name for name in names if name not in samples]:
        raise UserError(f"There is no column {' or '.join(missing)}. iGDI needs {', '.join(names)}.")


def _numbers(samples: pd.DataFrame, name: str) -> NDArray:
    try:
        return samples[name].astype(float, copy=False).to_numpy()
    except (ValueError, TypeError) as error:
        raise UserError(f"The column {name} must hold numbers: {error}.") from error


def _interval_s(time: NDArray) -> float:
    interval_s = sample_interval_s(time) if len(time) > 1 else 0
    if interval_s > WINDOW_S * 1.001:
        raise UserError(
            f"The samples are {interval_s:g} s apart, and a window lasts {WINDOW_S} s. "
            "Check that time_s is in seconds, not milliseconds."
        )
    return interval_s
