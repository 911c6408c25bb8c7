"""Where simulated eyes really point: saccades, fixations and pursuit that follow a plan."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ...core.screen import Screen
from ...core.session_writer import Log
from ..recording import LOOK_COLUMNS, LOOK_START, LOOK_TARGET, LOOK_VELOCITY

# A new target closer than this only steers a pursuit; it takes no saccade.
_LEAST_SACCADE_DEG = 0.05
_FREE_LOOKS_AT_ONCE = 64


def saccade_s(amplitude_deg: Any) -> Any:
    """How long a saccade lasts on the main sequence: 21 ms plus 2.2 ms a degree (Carpenter, 1988)."""
    return 0.021 + 0.0022 * amplitude_deg


class Eyes:
    """Follows the plans of `Recording.look`, and looks around freely until the first one."""

    def __init__(self, screen: Screen, rng: Generator, start_s: float) -> None:
        self._screen, self._rng = screen, rng
        self._size_px = np.array([screen.width_px, screen.height_px], float)
        # The plan in pieces. Its first row is the look in progress, which set off from `_origin_px`.
        self._plan = [np.array([[start_s, *screen.rect.centre, 0, 0]])]
        self._origin_px = self._size_px / 2
        self._seen_until_s = start_s
        self._free = True

    def look(self, looks: NDArray) -> None:
        looks = np.array(looks, float).reshape(-1, LOOK_COLUMNS)
        if not len(looks):
            return
        looks = looks[np.argsort(looks[:, LOOK_START], kind="stable")]
        # The past is already recorded, so a late plan is joined where it has got to.
        earliest_s = self._seen_until_s + 1e-6
        if late := looks[:, LOOK_START].searchsorted(earliest_s):
            looks = looks[late - 1 :]
            looks[0, LOOK_TARGET] += looks[0, LOOK_VELOCITY] * (earliest_s - looks[0, LOOK_START])
            looks[0, LOOK_START] = earliest_s
        start_s = looks[0, LOOK_START]
        self._roam(start_s)
        self._free = False
        while self._plan[-1][0, LOOK_START] >= start_s:
            self._plan.pop()
        overlapping = self._plan.pop()
        self._plan += [overlapping[overlapping[:, LOOK_START] < start_s], looks]

    def _roam(self, until_s: float) -> None:
        """Plan free looks of 350 ms on average, which favour the middle of the screen."""
        while self._free and self._plan[-1][-1, LOOK_START] <= until_s:
            durations_s = 0.15 + self._rng.gamma(2.5, 0.08, _FREE_LOOKS_AT_ONCE)
            looks = np.zeros((_FREE_LOOKS_AT_ONCE, LOOK_COLUMNS))
            looks[:, LOOK_START] = self._plan[-1][-1, LOOK_START] + np.cumsum(durations_s)
            looks[:, LOOK_TARGET] = self._rng.beta(5, 5, (_FREE_LOOKS_AT_ONCE, 2)) * self._size_px
            self._plan.append(looks)

    def positions(self, time_s: NDArray, log: Log) -> tuple[NDArray, NDArray]:
        """Pixels looked at, for rising times after those of the last call."""
        self._roam(time_s[-1])
        plan = np.concatenate(self._plan)
        begun = plan[:, LOOK_START].searchsorted(time_s[-1], "right")
        looks = plan[:begun]
        start_s = looks[:, LOOK_START]
        origin_px, amplitude_deg, duration_s = self._saccades(looks)
        row = start_s.searchsorted(time_s, "right") - 1
        since_s = time_s - start_s[row]
        flying = np.flatnonzero(since_s < duration_s[row])
        part = since_s[flying] / duration_s[row[flying]]
        to_go = 1 - part**3 * (10 - 15 * part + 6 * part**2)  # the path of least jerk
        axes = []
        for axis, size_px in enumerate(self._size_px):
            target_px = looks[:, LOOK_TARGET][:, axis]
            velocity_px_s = looks[:, LOOK_VELOCITY][:, axis]
            at_px = target_px[row] + velocity_px_s[row] * since_s
            at_px[flying] += (origin_px[:, axis] - target_px)[row[flying]] * to_go
            axes.append(np.clip(at_px, -size_px / 2, 1.5 * size_px))
        if begun > 1:
            _log_fixations(log, looks[:-1], amplitude_deg[:-1], duration_s[:-1], start_s[1:])
        self._plan = [plan[begun - 1 :]]
        self._origin_px = origin_px[-1]
        self._seen_until_s = time_s[-1]
        return axes[0], axes[1]

    def _saccades(self, looks: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        """Where the saccade that opens each look sets off, how far it goes and how long it takes."""
        held_s = np.diff(looks[:, LOOK_START])
        left_at_px = looks[:-1, LOOK_TARGET] + looks[:-1, LOOK_VELOCITY] * held_s[:, None]
        origin_px = np.vstack([self._origin_px, np.clip(left_at_px, -self._size_px / 2, 1.5 * self._size_px)])
        # Each has a row for the origins and one for the targets.
        x_px, y_px = np.stack([origin_px.T, looks[:, LOOK_TARGET].T], axis=1)
        azimuth, elevation = self._screen.to_degrees(x_px, y_px)
        amplitude_deg = np.hypot(azimuth[1] - azimuth[0], elevation[1] - elevation[0])
        duration_s = np.where(amplitude_deg > _LEAST_SACCADE_DEG, saccade_s(amplitude_deg), 0)
        duration_s[:-1] = np.minimum(duration_s[:-1], held_s)
        return origin_px, amplitude_deg, duration_s

    def finish(self, log: Log) -> None:
        last = self._plan[0][:1]
        _, amplitude_deg, duration_s = self._saccades(last)
        _log_fixations(log, last, amplitude_deg, duration_s, np.array([self._seen_until_s]))


def _log_fixations(
    log: Log, looks: NDArray, saccade_deg: NDArray, flight_s: NDArray, offset_s: NDArray
) -> None:
    onset_s = looks[:, LOOK_START] + flight_s
    to_middle_s = (onset_s + offset_s) / 2 - looks[:, LOOK_START]
    middle_px = looks[:, LOOK_TARGET] + looks[:, LOOK_VELOCITY] * to_middle_s[:, None]
    columns = {
        "onset_s": onset_s,
        "offset_s": offset_s,
        "x_px": middle_px[:, 0],
        "y_px": middle_px[:, 1],
        "saccade_deg": saccade_deg,
        "pursuit": looks[:, LOOK_VELOCITY].any(axis=1),
    }
    held = offset_s - onset_s > 1e-9
    log.append("truth_fixations", {name: values[held] for name, values in columns.items()})
