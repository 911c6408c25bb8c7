"""Random processes that can be read in batches of any size."""

import math

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ...core.session_writer import Log


class Wander:
    """A smooth curve through standard normal values that lie `step_s` apart."""

    _KNOTS = 4096

    def __init__(self, rng: Generator, start_s: float, step_s: float) -> None:
        self._start_s, self._step_s = start_s, step_s
        self._values = rng.standard_normal(self._KNOTS)
        self._rises = np.roll(self._values, -1) - self._values

    def __call__(self, time_s: NDArray) -> NDArray:
        steps = (time_s - self._start_s) / self._step_s
        knot = steps.astype(np.intp)
        part = steps - knot
        knot &= self._KNOTS - 1  # The remainder, as _KNOTS is a power of two: the curve repeats.
        return self._values[knot] + self._rises[knot] * (part * part * (3 - 2 * part))


class Episodes:
    """Spells of something, such as blinks, that fill a given share of the time."""

    def __init__(
        self, rng: Generator, start_s: float, kind: str, share: float, length_s: tuple[float, float]
    ) -> None:
        self._rng, self._kind, self._length_s = rng, kind, length_s
        mean_length_s = sum(length_s) / 2
        self._rest_s = mean_length_s * (1 - share) / share if share else math.inf
        self._drawn_until_s = start_s if share else math.inf
        # Starts and ends in turn, of the spells that are not yet over.
        self._edges_s = np.empty(0)
        self._logged = 0

    def _draw(self, until_s: float) -> None:
        while self._drawn_until_s <= until_s:
            steps_s = [self._rng.exponential(self._rest_s, 64), self._rng.uniform(*self._length_s, 64)]
            edges_s = self._drawn_until_s + np.cumsum(np.column_stack(steps_s))
            self._edges_s = np.concatenate([self._edges_s, edges_s])
            self._drawn_until_s = edges_s[-1]

    def start_of(self, time_s: float) -> float:
        """When the spell that holds this time began, or the time itself if it is in none."""
        self._draw(time_s)
        passed = np.searchsorted(self._edges_s, time_s, "right")
        return self._edges_s[passed - 1] if passed % 2 else time_s

    def covers(self, time_s: NDArray, log: Log) -> NDArray:
        """Which of these rising times are in a spell. Spells that have begun go to `truth_faults`."""
        self._draw(time_s[-1])
        passed = self._edges_s.searchsorted(time_s, "right")
        spells_begun = (passed[-1] + 1) // 2
        spells_over = passed[-1] // 2
        if spells_begun > self._logged:
            start_s, end_s = self._edges_s.reshape(-1, 2)[self._logged : spells_begun].T
            kinds = [self._kind] * len(start_s)
            log.append("truth_faults", {"kind": kinds, "start_s": start_s, "end_s": end_s})
        self._edges_s = self._edges_s[2 * spells_over :]
        self._logged = spells_begun - spells_over
        return (passed & 1).astype(bool)  # After an odd number of edges, a spell is under way.
