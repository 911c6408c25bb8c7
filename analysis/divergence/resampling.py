"""How far the index depends on who happened to watch: intervals, and reliability by number of viewers."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .dispersion import Dispersions

_MIN_VIEWERS = 5
# More viewers than this are resampled in random groups, which bounds time and memory.
_MAX_GROUPS = 32
_SPLITS = 40
RELIABILITY_COLUMNS = {
    "index": object,
    "viewers": int,
    "reliability": float,
    "igdi_mean": float,
    "igdi_sd": float,
    "projected": bool,
}


class Plan(NamedTuple):
    """The rows of `weights` are everyone, then the resamples, then pairs of disjoint panels of each size."""

    group_of: NDArray
    weights: NDArray
    resamples: int
    panel_groups: NDArray


def plan_draws(viewers: int, resamples: int, rng: np.random.Generator) -> Plan:
    if not resamples or viewers < _MIN_VIEWERS:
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
    """A 95% interval for the index that panels of this size give on average.

    Resampling adds noise to the dispersion curve, which shifts the index. Percentiles would carry that
    shift, so only the spread is used.
    """
    if not plan.resamples:
        return np.nan, np.nan
    from scipy.special import stdtrit

    margin = stdtrit(plan.weights.shape[1] - 1, 0.975) * _standard_error(plan, found)
    low, high = np.clip([found.igdi[0] - margin, found.igdi[0] + margin], 0, 1)
    return float(low), float(high)


def reliability_rows(name: str, plan: Plan, found: Dispersions) -> list[dict]:
    """Agreement between disjoint panels of up to half the viewers, and its projection to larger panels."""
    viewers, groups = len(plan.group_of), plan.weights.shape[1]
    rows = []
    for at, size in enumerate(plan.panel_groups):
        first = 1 + plan.resamples + 2 * _SPLITS * at
        one = slice(first, first + _SPLITS)
        other = slice(first + _SPLITS, first + 2 * _SPLITS)
        rows.append(
            {
                "index": name,
                "viewers": round(size * viewers / groups),
                "reliability": _mean(_correlations(found.curves[:, one], found.curves[:, other])),
                "igdi_mean": _mean(found.igdi[one.start : other.stop]),
                "igdi_sd": np.sqrt(_mean((found.igdi[one] - found.igdi[other]) ** 2) / 2),
                "projected": False,
            }
        )
    if not rows:
        return []
    half = rows[-1]["viewers"]
    correlation = np.maximum(rows[-1]["reliability"], 0)
    for size in (viewers, 3 * viewers // 2, 2 * viewers, 3 * viewers, 4 * viewers):
        spearman_brown = size * correlation / (half + (size - half) * correlation)
        rows.append(
            {
                "index": name,
                "viewers": size,
                "reliability": spearman_brown,
                # The index counts threshold crossings, so its spread follows no law to project it by.
                "igdi_mean": found.igdi[0] if size == viewers else np.nan,
                "igdi_sd": _standard_error(plan, found) if size == viewers else np.nan,
                "projected": True,
            }
        )
    return rows


def _standard_error(plan: Plan, found: Dispersions) -> float:
    draws = found.igdi[1 : 1 + plan.resamples]
    return np.sqrt(_mean((draws - _mean(draws)) ** 2))


def _mean(values: NDArray) -> float:
    known = values[np.isfinite(values)]
    return float(known.mean()) if len(known) else np.nan


def _correlations(one: NDArray, other: NDArray) -> NDArray:
    """Pearson's r of each column with its partner, over the rows that both have."""
    both = np.isfinite(one) & np.isfinite(other)
    with np.errstate(invalid="ignore", divide="ignore"):
        one, other = (
            np.where(both, side - side.sum(0, float, where=both) / both.sum(0), 0) for side in (one, other)
        )
        return (one * other).sum(0) / np.sqrt((one**2).sum(0) * (other**2).sum(0))
