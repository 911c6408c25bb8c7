import numpy as np
import pandas as pd
import pytest
from scipy import stats

from adgaze.analysis.comparison import compare, holm, level_means, proportion_interval

RNG = np.random.default_rng(0)
ONE, OTHER = RNG.normal(size=(2, 12)) + RNG.normal(size=12)


def long(first_people, second_people, repeats=1):
    rows = [*zip(first_people, "a" * 12, ONE, strict=True), *zip(second_people, "b" * 12, OTHER, strict=True)]
    return pd.DataFrame(rows * repeats, columns=["participant", "ad", "value"])


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (long(range(12), range(12)), stats.ttest_rel(ONE, OTHER)),
        (long(range(12), range(12), repeats=5), stats.ttest_rel(ONE, OTHER)),
        (long(range(12), range(12, 24)), stats.ttest_ind(ONE, OTHER, equal_var=False)),
    ],
    ids=["paired", "repeats add no evidence", "separate groups"],
)
def test_comparisons_are_the_textbook_tests(table, expected):
    row = compare(table, "value", "ad").iloc[0]
    assert tuple(row[["t", "p", "df", "low", "high"]]) == pytest.approx(
        (*expected, expected.df, *expected.confidence_interval())
    )


def test_intervals_cover_when_people_see_only_some_ads():
    rng, covered = np.random.default_rng(1), []
    for _ in range(150):
        values = pd.DataFrame(rng.normal(size=(30, 5)) + rng.normal(0, 2, (30, 1))).where(
            rng.random((30, 5)) < 0.7
        )
        table = compare(
            values.rename_axis("participant").reset_index().melt("participant"), "value", "variable"
        )
        covered += list((table["low"] < 0) & (table["high"] > 0))
    assert 0.93 < np.mean(covered) < 0.97


def test_means_holm_and_wilson():
    row = level_means(long(range(12), range(12)), "value", "ad").iloc[0]
    assert (row["low"], row["high"]) == pytest.approx(tuple(stats.ttest_1samp(ONE, 0).confidence_interval()))
    np.testing.assert_allclose(holm(np.array([0.04, np.nan, 0.01, 0.03])), [0.06, np.nan, 0.03, 0.06])
    assert proportion_interval(3, 20) == pytest.approx(
        tuple(stats.binomtest(3, 20).proportion_ci(method="wilson"))
    )
