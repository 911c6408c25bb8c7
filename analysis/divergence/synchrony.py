"""Synchrony: how close two viewers' gaze lies, on average over all pairs of different people."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .kernel import KernelPoints
from .windows import Gaze

SIGMA_DEG = 2.0
# With fewer viewers, their spread says too little about the error.
MIN_VIEWERS = 4
NO_DEGREES = "it is measured in degrees, and the pixels in a degree are not known"
SYNCHRONY_COLUMNS = [
    f"{name}{end}" for name in ("synchrony", "synchrony_above_chance") for end in ("", "_low", "_high")
]


class PairMeans(NamedTuple):
    """A mean over pairs for each of several spans of time. `pseudovalues` has a row for each viewer.

    Each viewer is in many pairs, so the viewers' own means vary only half as much as the error demands.
    The jackknife's pseudovalues have the right spread, and can be treated as independent observations.
    They are NaN for someone who is in no pair, and where there are too few viewers.
    """

    mean: NDArray
    people: NDArray
    pseudovalues: NDArray

    def interval(self, least: float = 0) -> tuple[NDArray, NDArray]:
        from scipy.special import stdtrit

        scatter = np.nansum((self.pseudovalues - self.mean) ** 2, axis=0)
        people = np.where(self.people >= MIN_VIEWERS, self.people, np.nan)
        margin = stdtrit(people - 1, 0.975) * np.sqrt(scatter / (people * (people - 1)))
        return np.maximum(self.mean - margin, least), np.minimum(self.mean + margin, 1)


@dataclass(frozen=True)
class Synchrony:
    """One entry of each array for each viewer and 50 ms step in which that viewer's gaze is known."""

    participants: pd.Index
    # Mean positions.
    gaze: Gaze
    # The sum of the Gaussian over the other viewers in that step, and how many they are.
    closeness: NDArray
    others: NDArray
    # The same over the other viewers in every step.
    closeness_any_time: NDArray
    others_any_time: NDArray

    def by_span(self, edges: NDArray) -> PairMeans:
        """Between each two of these steps."""
        return self._estimate(self.closeness, self.others, edges)

    def overall(self) -> PairMeans:
        return self.by_span(self._whole())

    def chance(self) -> PairMeans:
        return self._estimate(self.closeness_any_time, self.others_any_time, self._whole())

    def _whole(self) -> NDArray:
        return np.array([0, self.gaze.step[-1] + 1])

    def _estimate(self, closeness: NDArray, others: NDArray, edges: NDArray) -> PairMeans:
        shape = len(self.participants), len(edges) - 1
        span = np.clip(np.searchsorted(edges, self.gaze.step, side="right") - 1, 0, shape[1] - 1)
        cell = np.ravel_multi_index((self.gaze.viewer, span), shape)
        sums, pairs = (np.bincount(cell, one, np.prod(shape)).reshape(shape) for one in (closeness, others))
        return _jackknife(sums, pairs)


def measure_synchrony(gaze: Gaze, participants: pd.Index, px_per_deg: float) -> Synchrony:
    """`gaze` is one viewing's, and must hold a sample."""
    starts = np.flatnonzero(np.r_[True, (np.diff(gaze.step) != 0) | (np.diff(gaze.viewer) != 0)])
    samples = np.diff(starts, append=len(gaze.step))
    x, y = (np.add.reduceat(axis, starts) / samples for axis in (gaze.x, gaze.y))
    step, viewer = gaze.step[starts], gaze.viewer[starts]
    sigma_px = SIGMA_DEG * px_per_deg
    spread = KernelPoints(x / sigma_px, y / sigma_px)
    return Synchrony(
        participants,
        Gaze(step, viewer, x, y),
        closeness=spread.sums(step),
        others=np.bincount(step)[step] - 1,
        closeness_any_time=np.maximum(spread.sums(np.zeros_like(step)) - spread.sums(viewer), 0),
        others_any_time=len(step) - np.bincount(viewer)[viewer],
    )


def _jackknife(sums: NDArray, pairs: NDArray) -> PairMeans:
    """From each viewer's sums over the pairs that they are in. Every pair so counts twice."""
    people = np.count_nonzero(pairs, axis=0)
    is_used = (pairs > 0) & (people >= MIN_VIEWERS)
    with np.errstate(divide="ignore", invalid="ignore"):
        mean = np.where(people > 0, sums.sum(axis=0) / pairs.sum(axis=0), np.nan)
        pairs_left = pairs.sum(axis=0) - 2 * pairs
        without = np.where(pairs_left > 0, (sums.sum(axis=0) - 2 * sums) / pairs_left, 0)
        centre = without.sum(axis=0, where=is_used) / people
    pseudovalues = np.where(is_used, mean + (people - 1) * (centre - without), np.nan)
    return PairMeans(np.minimum(mean, 1), people, pseudovalues)


def synchrony_summary(
    gaze: Gaze, participants: pd.Index, px_per_deg: float | None
) -> tuple[Synchrony | None, dict[str, Any]]:
    """Of the first viewing: the sums, and the columns of the `igdi` table."""
    blank = dict.fromkeys(SYNCHRONY_COLUMNS, np.nan)
    if not px_per_deg or np.isnan(px_per_deg):
        return None, blank | {"synchrony_reason": NO_DEGREES}
    if not ((np.diff(gaze.step) == 0) & (np.diff(gaze.viewer) != 0)).any():
        return None, blank | {"synchrony_reason": "no two people have gaze at the same moment of viewing 1"}
    synchrony = measure_synchrony(gaze, participants, px_per_deg)
    raw, chance = synchrony.overall(), synchrony.chance()
    above = PairMeans(raw.mean - chance.mean, raw.people, raw.pseudovalues - chance.pseudovalues)
    figures = np.concatenate([raw.mean, *raw.interval(), above.mean, *above.interval(least=-1)])
    return synchrony, dict(zip(SYNCHRONY_COLUMNS, figures.tolist(), strict=True)) | {"synchrony_reason": ""}
