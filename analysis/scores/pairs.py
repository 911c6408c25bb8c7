"""Tests every two levels of each series, by the method that suits its values and its people."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import differences
from .differences import Difference, Sample
from .scorecards import SKEWED, group_samples

# People who have both levels are compared with themselves, if they are at least this share of each group.
_PAIRED_SHARE = 2 / 3
_FEWEST_PEOPLE = 2
PAIRED_TESTS = ("paired t", "McNemar-Tango")
SHARE_TESTS = ("Miettinen-Nurminen", "McNemar-Tango")
_PAIRED = ["pairs", "pair_mean", "pair_variance", "only_a", "only_b"]


def level_pairs(by_person: pd.DataFrame, kinds: pd.Series) -> pd.DataFrame:
    """`by_person` has `series, level, participant, value`, and `kinds` the kind of each series."""
    samples = group_samples(by_person)
    samples["order"] = samples["level"].cat.codes
    pairs = samples.merge(samples.drop(columns="is_binary"), on="series", suffixes=("_a", "_b"))
    pairs = pairs[pairs["order_a"] < pairs["order_b"]]
    pairs = pairs.merge(_paired(by_person), how="left", on=["series", "order_a", "order_b"])
    kind = pairs["series"].map(kinds)
    is_share = ((kind == "share") & pairs["is_binary"]).to_numpy(bool)
    is_paired = (pairs["pairs"] >= _PAIRED_SHARE * pairs[["people_a", "people_b"]].max(axis=1)).to_numpy()
    pairs.loc[is_paired, "people_a"] = pairs.loc[is_paired, "people_b"] = pairs["pairs"][is_paired].astype(
        int
    )
    pairs["is_skewed"] = kind.isin(SKEWED)
    results = np.full((len(pairs), len(Difference._fields)), np.nan)
    results[:, 0] = np.where(is_paired, pairs["pair_mean"], pairs["mean_a"] - pairs["mean_b"])
    enough = (pairs[["people_a", "people_b"]].min(axis=1) >= _FEWEST_PEOPLE).to_numpy()
    pairs["test"] = ""
    for name, applies, test in (
        ("Welch", ~is_share & ~is_paired, _separate_means),
        ("paired t", ~is_share & is_paired, _paired_means),
        ("Miettinen-Nurminen", is_share & ~is_paired, _separate_shares),
        ("McNemar-Tango", is_share & is_paired, _paired_shares),
    ):
        if (applies & enough).any():
            results[applies & enough] = np.transpose(test(pairs[applies & enough]))
            pairs.loc[applies & enough, "test"] = name
    pairs[list(Difference._fields)] = results
    pairs["sd"] = np.sqrt(
        pairs["pair_variance"].where(is_paired, (pairs["variance_a"] + pairs["variance_b"]) / 2)
    )
    columns = ["series", "level_a", "level_b", *Difference._fields, "people_a", "people_b", "sd", "test"]
    return pairs[columns].astype({"level_a": object, "level_b": object})


def _numbers(pairs: pd.DataFrame, *columns: str) -> list[NDArray]:
    return [pairs[column].to_numpy(float) for column in columns]


def _sides(pairs: pd.DataFrame) -> list[Sample]:
    return [Sample(*_numbers(pairs, f"people_{side}", f"mean_{side}", f"variance_{side}")) for side in "ab"]


def _separate_means(pairs: pd.DataFrame) -> Difference:
    a, b = _sides(pairs)
    # Ranks and choices are opposed within a person, which adds error where some people are in both groups.
    shared, pair_variance = np.nan_to_num(_numbers(pairs, "pairs", "pair_variance"))
    opposed = np.clip((pair_variance - a.variance - b.variance) / 2, 0, np.sqrt(a.variance * b.variance))
    covariance = -shared * opposed / (a.people * b.people)
    return differences.separate_means(a, b, pairs["is_skewed"].to_numpy(), covariance)


def _paired_means(pairs: pd.DataFrame) -> Difference:
    return differences.paired_means(Sample(*_numbers(pairs, "pairs", "pair_mean", "pair_variance")))


def _separate_shares(pairs: pd.DataFrame) -> Difference:
    return differences.separate_shares(*_sides(pairs))


def _paired_shares(pairs: pd.DataFrame) -> Difference:
    return differences.paired_shares(*_numbers(pairs, "pairs", "only_a", "only_b"))


def _paired(by_person: pd.DataFrame) -> pd.DataFrame:
    """For every two levels that some people have both of, the sums over those people's differences."""
    repeated = by_person[by_person.duplicated(["series", "participant"], keep=False)]
    people, levels = repeated["participant"].cat.codes.to_numpy(), repeated["level"].cat.codes.to_numpy()
    values = repeated["value"].to_numpy()
    found = [np.empty((0, 3 + len(_PAIRED)))]
    for series, at in repeated.groupby("series").indices.items():
        (_, row), (orders, column) = (np.unique(codes[at], return_inverse=True) for codes in (people, levels))
        present, wide = np.zeros((2, row.max() + 1, len(orders)))
        present[row, column], wide[row, column] = 1, values[at]
        counts, sums, squares, products = (
            present.T @ present,
            wide.T @ present,
            wide.T**2 @ present,
            wide.T @ wide,
        )
        a, b = np.nonzero(np.triu(counts, 1))
        count, mean = counts[a, b], (sums[a, b] - sums[b, a]) / counts[a, b]
        scatter = squares[a, b] + squares[b, a] - 2 * products[a, b] - count * mean**2
        # What is left of equal differences is rounding.
        scatter = np.where(scatter > 1e-12 * (squares[a, b] + squares[b, a]), scatter, 0)
        variance = scatter / np.maximum(count - 1, 1)
        only_a, only_b = sums[a, b] - products[a, b], sums[b, a] - products[a, b]
        found.append(
            np.c_[np.full(len(a), series), orders[a], orders[b], count, mean, variance, only_a, only_b]
        )
    keys = ["series", "order_a", "order_b"]
    return pd.DataFrame(np.concatenate(found), columns=pd.Index([*keys, *_PAIRED])).astype(
        dict.fromkeys(keys, int)
    )
