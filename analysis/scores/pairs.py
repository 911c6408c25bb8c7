"""Tests every two levels of each series, by the method that suits its values and its people."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..aoi.shapes import each_of
from . import differences
from .differences import Difference, Sample
from .scorecards import SKEWED, group_samples

# People who have both levels are compared with themselves, if they are at least this share of each group.
_PAIRED_SHARE = 2 / 3
_FEWEST_PEOPLE = 2
PAIRED_TESTS = ("paired t", "McNemar-Tango")
SHARE_TESTS = ("Miettinen-Nurminen", "McNemar-Tango")


class _Shared(NamedTuple):
    """Of the people who have both levels: their number, and their differences."""

    people: NDArray
    mean: NDArray
    variance: NDArray
    # Where values are 0 or 1: how many have a 1 in only this level.
    only_a: NDArray
    only_b: NDArray


class _Pairs(NamedTuple):
    a: Sample
    b: Sample
    shared: _Shared
    is_skewed: NDArray

    def where(self, is_wanted: NDArray) -> "_Pairs":
        return _Pairs(
            Sample(*(column[is_wanted] for column in self.a)),
            Sample(*(column[is_wanted] for column in self.b)),
            _Shared(*(column[is_wanted] for column in self.shared)),
            self.is_skewed[is_wanted],
        )


def level_pairs(by_person: pd.DataFrame, kinds: pd.Series) -> pd.DataFrame:
    """`by_person` has `series, level, participant, value`, and `kinds` the kind of each series."""
    samples = group_samples(by_person)
    series = samples["series"].to_numpy()
    levels = samples["level"].to_numpy(object)
    # Each sample is paired with those that follow it in its series.
    following = np.arange(len(samples)) + 1
    first, second = each_of(following, np.searchsorted(series, series, side="right") - following)
    figures = samples[list(Sample._fields)].to_numpy(float)
    a, b = Sample(*figures[first].T), Sample(*figures[second].T)
    orders = samples["level"].cat.codes.to_numpy(int)
    shared = _shared(by_person, series[first], orders[first], orders[second])
    kind = kinds.loc[series[first]].to_numpy()
    is_share = (kind == "share") & samples["is_binary"].to_numpy()[first]
    is_paired = shared.people >= _PAIRED_SHARE * np.maximum(a.people, b.people)
    people_a, people_b = (np.where(is_paired, shared.people, one.people).astype(int) for one in (a, b))
    pairs = _Pairs(a, b, shared, np.isin(kind, SKEWED))

    results = np.full((len(Difference._fields), len(first)), np.nan)
    results[0] = np.where(is_paired, shared.mean, a.mean - b.mean)
    has_enough = np.minimum(people_a, people_b) >= _FEWEST_PEOPLE
    names = np.full(len(first), "", object)
    for name, applies, test in (
        ("Welch", ~is_share & ~is_paired, _separate_means),
        ("paired t", ~is_share & is_paired, _paired_means),
        ("Miettinen-Nurminen", is_share & ~is_paired, _separate_shares),
        ("McNemar-Tango", is_share & is_paired, _paired_shares),
    ):
        is_tested = applies & has_enough
        if is_tested.any():
            results[:, is_tested] = test(pairs.where(is_tested))
            names[is_tested] = name
    table = {
        "series": series[first],
        "level_a": levels[first],
        "level_b": levels[second],
        **Difference(*results)._asdict(),
        "people_a": people_a,
        "people_b": people_b,
        "sd": np.sqrt(np.where(is_paired, shared.variance, (a.variance + b.variance) / 2)),
        "test": names,
    }
    return pd.DataFrame(table)


def _separate_means(pairs: _Pairs) -> Difference:
    a, b = pairs.a, pairs.b
    # Ranks and choices are opposed within a person, which adds error where some people are in both groups.
    shared, pair_variance = np.nan_to_num([pairs.shared.people, pairs.shared.variance])
    opposed = np.clip((pair_variance - a.variance - b.variance) / 2, 0, np.sqrt(a.variance * b.variance))
    covariance = -shared * opposed / (a.people * b.people)
    return differences.separate_means(a, b, pairs.is_skewed, covariance)


def _paired_means(pairs: _Pairs) -> Difference:
    return differences.paired_means(Sample(pairs.shared.people, pairs.shared.mean, pairs.shared.variance))


def _separate_shares(pairs: _Pairs) -> Difference:
    return differences.separate_shares(pairs.a, pairs.b)


def _paired_shares(pairs: _Pairs) -> Difference:
    return differences.paired_shares(pairs.shared.people, pairs.shared.only_a, pairs.shared.only_b)


def _shared(by_person: pd.DataFrame, series: NDArray, order_a: NDArray, order_b: NDArray) -> _Shared:
    """For each pair of levels, which are sorted by series. NaN where nobody has both."""
    people, levels = (by_person[name].cat.codes.to_numpy(int) for name in ("participant", "level"))
    numbers = by_person["series"].to_numpy(int)
    values = by_person["value"].to_numpy()
    is_repeated = pd.Series(numbers * (people.max(initial=0) + 1) + people).duplicated(keep=False).to_numpy()
    people, levels, numbers, values = (one[is_repeated] for one in (people, levels, numbers, values))
    level_count = len(by_person["level"].cat.categories)
    found = np.full((len(_Shared._fields), len(series)), np.nan)
    for number, at in pd.Series(numbers).groupby(numbers).indices.items():
        row = np.unique(people[at], return_inverse=True)[1]
        present, wide = np.zeros((2, row.max() + 1, level_count))
        present[row, levels[at]] = 1
        wide[row, levels[at]] = values[at]
        pairs = np.arange(*np.searchsorted(series, [number, number + 1]))  # type: ignore[operator]
        counts = present.T @ present
        pairs = pairs[counts[order_a[pairs], order_b[pairs]] > 0]
        a, b = order_a[pairs], order_b[pairs]
        # At [a, b]: over the people who have both levels, of their values at a.
        sums = wide.T @ present
        squares = wide.T**2 @ present
        products = wide.T @ wide
        count = counts[a, b]
        mean = (sums[a, b] - sums[b, a]) / count
        scatter = squares[a, b] + squares[b, a] - 2 * products[a, b] - count * mean**2
        # What is left of equal differences is rounding.
        scatter = np.where(scatter > 1e-12 * (squares[a, b] + squares[b, a]), scatter, 0)
        variance = scatter / np.maximum(count - 1, 1)
        only_a, only_b = sums[a, b] - products[a, b], sums[b, a] - products[a, b]
        found[:, pairs] = _Shared(count, mean, variance, only_a, only_b)
    return _Shared(*found)
