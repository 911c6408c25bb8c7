"""Means and differences whose intervals treat the person, not the trial, as the unit."""

from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from ..core.errors import UserError, suggest


def critical_t(df: ArrayLike) -> np.ndarray:
    """For a 95% interval. Each is slow to find, and thousands of tests share a few degrees of freedom."""
    distinct, places = np.unique(np.asarray(df, float), return_inverse=True)
    return stdtrit(distinct, 0.975)[places]


def _by_person(table: pd.DataFrame, value: str, by: str) -> pd.DataFrame:
    """A row for each person and a column for each level, holding that person's mean."""
    for name in ("participant", value, by):
        if name not in table:
            raise UserError(f"The table has no column '{name}'. {suggest(name, map(str, table.columns))}")
    return table.groupby(["participant", by], observed=True)[value].mean().astype(float).unstack()


def level_means(table: pd.DataFrame, value: str, by: str) -> pd.DataFrame:
    """`people, mean, low, high` for each level of `by`, such as each ad, with a 95% interval."""
    wide = _by_person(table, value, by)
    margin = wide.sem() * critical_t(wide.count() - 1)
    margin = margin.where(wide.nunique() > 1)  # a few people who agree would otherwise look like certainty
    means = {
        "people": wide.count(),
        "mean": wide.mean(),
        "low": wide.mean() - margin,
        "high": wide.mean() + margin,
    }
    return pd.DataFrame(means).rename_axis(by).reset_index()


def compare(table: pd.DataFrame, value: str, by: str) -> pd.DataFrame:
    """The difference between every two levels of `by`: ads, viewings, or groups of people.

    Each person's repeated rows are averaged first. Where everyone has both levels this is the paired
    t test, where nobody has it is Welch's, and in between each person counts once for what they have.

    Returns
    -------
    DataFrame
        `a, b, people_a, people_b, difference` (a minus b), its 95% interval `low, high`, `t, df, p`, and
        `p_holm`, which allows for the number of comparisons.
    """
    wide = _by_person(table, value, by)
    count = wide.count().to_numpy(float)
    pairs = np.array(list(combinations(range(len(count)), 2)), int).reshape(-1, 2)
    a, b = pairs.T
    with np.errstate(divide="ignore", invalid="ignore"):
        influence = (wide - wide.mean()).fillna(0).to_numpy() / np.sqrt(count * (count - 1))
        covariance = influence.T @ influence
        own_a, own_b = covariance[a, a], covariance[b, b]
        error = np.sqrt(np.maximum(own_a + own_b - 2 * covariance[a, b], 0))
        error[error < 1e-7 * np.sqrt(own_a + own_b) + 1e-300] = np.nan  # no scatter gives no test
        welch = (own_a + own_b) ** 2 / (own_a**2 / (count[a] - 1) + own_b**2 / (count[b] - 1))
    present = wide.notna().to_numpy(float)
    anyone_has_both = (present.T @ present)[a, b] > 0
    df = np.where(anyone_has_both, np.minimum(count[a], count[b]) - 1, welch)
    difference = wide.mean().to_numpy()[a] - wide.mean().to_numpy()[b]
    margin = critical_t(df) * error
    p = 2 * stdtr(df, -abs(difference / error))
    columns = {
        "a": wide.columns[a],
        "b": wide.columns[b],
        "people_a": count[a],
        "people_b": count[b],
        "difference": difference,
        "low": difference - margin,
        "high": difference + margin,
        "t": difference / error,
        "df": df,
        "p": p,
        "p_holm": holm(p),
    }
    return pd.DataFrame(columns)


def holm(p: np.ndarray) -> np.ndarray:
    """Holm's adjustment. Missing values stay missing and do not count as tests."""
    order = np.argsort(p)
    tests_left = np.isfinite(p).sum() - np.arange(len(p))
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * tests_left)
    return np.minimum(adjusted, 1)


def proportion_interval(
    successes: np.ndarray, trials: np.ndarray, z: np.ndarray | float = 1.959964
) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's interval, by default of 95%."""
    centre = (successes + z**2 / 2) / (trials + z**2)
    margin = z * np.sqrt(successes * (trials - successes) / trials + z**2 / 4) / (trials + z**2)
    return centre - margin, centre + margin
