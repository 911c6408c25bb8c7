"""How far the index depends on who happened to watch: intervals, and reliability by number of viewers."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .dispersion import Dispersions

MIN_VIEWERS = 4
# More viewers than this are resampled in random groups, which bounds time and memory.
_MAX_GROUPS = 32
_SPLITS = 40
RELIABILITY_COLUMNS = ["index", "viewers", "reliability", "igdi_sd", "projected"]


class Plan(NamedTuple):
    """The rows of `weights` are everyone, then the resamples, then pairs of disjoint panels of each size."""

    group_of: NDArray
    weights: NDArray
    resamples: int
    panel_groups: NDArray


def plan_draws(viewers: int, resamples: int, rng: np.random.Generator) -> Plan:
    if not resamples or viewers < MIN_VIEWERS:
        return Plan(np.zeros(viewers, np.int64), np.ones((1, 1)), 0, np.empty(0, int))
    groups = min(viewers, _MAX_GROUPS)
    rows = [np.ones((1, groups)), rng.multinomial(groups, np.full(groups, 1 / groups), resamples)]
    smallest = 1 if viewers >= 2 * groups else 2
    sizes = np.unique(np.geomspace(smallest, groups // 2, 7).round().astype(int))
    for size in sizes:
        rank = rng.permuted(np.tile(np.arange(groups), (_SPLITS, 1)), axis=1)
        rows += [rank < size, rank >= groups - size]
    return Plan(np.arange(viewers) * groups // viewers, np.concatenate(rows, dtype=float), resamples, sizes)


def interval(plan: Plan, found: Dispersions) -> tuple[float, float]:
    """A 95% interval for the index."""
    draws = found.igdi[1 : 1 + plan.resamples]
    draws = draws[np.isfinite(draws)]
    if len(draws) < 2:
        return np.nan, np.nan
    from scipy.special import stdtrit

    margin = stdtrit(plan.weights.shape[1] - 1, 0.975) * draws.std(ddof=1)
    return max(float(found.igdi[0] - margin), 0.0), min(float(found.igdi[0] + margin), 1.0)


def reliability_rows(name: str, plan: Plan, found: Dispersions) -> list[tuple]:
    """Agreement between disjoint panels of up to half the viewers, and its projection to larger panels."""
    viewers, groups = len(plan.group_of), plan.weights.shape[1]
    rows = []
    for at, size in enumerate(plan.panel_groups):
        first = 1 + plan.resamples + 2 * _SPLITS * at
        one, other = slice(first, first + _SPLITS), slice(first + _SPLITS, first + 2 * _SPLITS)
        correlation = pd.Series(_correlations(found.curves[:, one], found.curves[:, other])).mean()
        sd = np.sqrt(pd.Series((found.igdi[one] - found.igdi[other]) ** 2).mean() / 2)
        rows.append((name, round(size * viewers / groups), correlation, sd, False))
    if rows:
        _, half, correlation, sd, _ = rows[-1]
        for size in (viewers, 3 * viewers // 2, 2 * viewers, 3 * viewers, 4 * viewers):
            times, positive = size / half, np.maximum(correlation, 0)
            spearman_brown = times * positive / (1 + (times - 1) * positive)
            rows.append((name, size, spearman_brown, sd / np.sqrt(times), True))
    return rows


def _correlations(one: NDArray, other: NDArray) -> NDArray:
    """Pearson's r of each column with its partner, over the rows that both have."""
    both = np.isfinite(one) & np.isfinite(other)
    with np.errstate(invalid="ignore", divide="ignore"):
        one, other = (
            np.where(both, side - side.sum(0, float, where=both) / both.sum(0), 0) for side in (one, other)
        )
        return (one * other).sum(0) / np.sqrt((one**2).sum(0) * (other**2).sum(0))
