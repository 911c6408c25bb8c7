"""Differences between versions, conditions, segments and ads, and which of them can be relied on."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

import numpy as np
import pandas as pd

from ..comparison import holm
from .adjusted import with_doubt
from .differences import Sample, t_test, welch_error
from .pairs import level_pairs
from .scorecards import group_samples
from .splits import Split
from .values import ALL_ADS, SERIES

COLUMNS = [*SERIES, "by", "level_a", "level_b", "difference", "low", "high", "p", "p_holm", "primary"]
COLUMNS += ["reliable", "people_a", "people_b", "sd", "test"]
BY_AD = "ad"
ALPHA = 0.05
# Stricter, so that the primary and the exploratory together still claim little by chance.
EXPLORATORY_ALPHA = 0.01
MAX_LEVELS = 12
MAX_ADS = 100


def comparisons(series: pd.DataFrame, splits: Sequence[Split]) -> pd.DataFrame:
    """`series` has `is_primary`. The first split is that of everyone."""
    compared = series[series["is_compared"].astype(bool)]
    parts = [_by_level(compared, split) for split in splits[1:]]
    between_ads = _by_ad(compared, splits[0])
    # A study that varies nothing asks which of its ads does best.
    if any(part["primary"].any() for part in parts):
        between_ads["primary"] = False
    parts += [between_ads, *_interactions(compared, splits)]
    table = pd.concat([part for part in parts if len(part)] or [between_ads], ignore_index=True)
    table = with_doubt(table, series)
    primary, p = table["primary"].to_numpy(bool), table["p"].to_numpy(float)
    p_holm = holm(p)
    p_holm[primary] = holm(p[primary])
    reliable = p_holm < np.where(primary, ALPHA, EXPLORATORY_ALPHA)
    return table.assign(primary=primary, p_holm=p_holm, reliable=reliable)[COLUMNS]


def _by_level(series: pd.DataFrame, split: Split) -> pd.DataFrame:
    # A segment's groups differ in its own question by definition.
    series = series[(series["source"] != split.by) | (series["ad"] != "")]
    by_person = split.by_person
    is_compared = by_person["series"].isin(series.index) & (by_person["level"].nunique() <= MAX_LEVELS)
    table = level_pairs(by_person[is_compared], series["kind"]).join(series, on="series")
    return table.assign(by=split.by, primary=table["series"].map(is_designed_for(series, split)).astype(bool))


def is_designed_for(series: pd.DataFrame, split: Split) -> pd.Series:
    """Which primary series a split was made to test."""
    if split.role not in ("version", "factor"):
        return pd.Series(False, series.index)
    if split.ads:
        return series["is_primary"] & series["ad"].isin([*split.ads, ""])
    # A condition that changes no one ad is tested on them all together.
    is_pooled = series["ad"] == ALL_ADS
    has_pooled = is_pooled.groupby([series["block"], series["region"], series["measure"]]).transform("any")
    return series["is_primary"] & (is_pooled | ~has_pooled)


def _by_ad(series: pd.DataFrame, everyone: Split) -> pd.DataFrame:
    ads = series[~series["ad"].isin(("", ALL_ADS))]
    rivals = ads.index.to_series().groupby([ads["block"], ads["region"], ads["measure"]])
    # Each set of rivals becomes one series, under the number of its first.
    first = rivals.transform("first")[(rivals.transform("size") <= MAX_ADS) | ads["is_primary"]]
    by_person = everyone.by_person
    by_person = by_person[by_person["series"].isin(first.index)]
    level = pd.Categorical(by_person["series"].map(ads["ad"]), categories=ads["ad"].unique())
    by_person = by_person.assign(level=level, series=by_person["series"].map(first))
    table = level_pairs(by_person, series["kind"]).join(series, on="series")
    return table.assign(ad="", by=BY_AD, primary=table["is_primary"].astype(bool))


def interaction_name(by: str, level_a: str, level_b: str, segment: str) -> str:
    return f"{by} {level_a} minus {level_b}, by {segment}"


def _interactions(series: pd.DataFrame, splits: Sequence[Split]) -> Iterator[pd.DataFrame]:
    """Whether a primary difference is itself different from one of a segment's groups to another."""
    segments = [one for one in splits if one.role == "segment" and 2 <= one.level_of.nunique() <= MAX_LEVELS]
    if not segments:
        return
    for split in splits:
        tested = series.index[is_designed_for(series, split)]
        if tested.empty:
            continue
        by_person = split.of_series(tested).by_person
        within_people = by_person["series"][by_person.duplicated(["series", "participant"])]
        between_people = by_person[~by_person["series"].isin(within_people)]
        if between_people.empty:
            continue
        for segment in segments:
            table = _interaction(between_people, segment.level_of, split.by, segment.by)
            if len(table):
                yield table.join(series, on="series")


def _interaction(by_person: pd.DataFrame, group_of: pd.Series, by: str, segment: str) -> pd.DataFrame:
    groups = list(group_of.cat.categories)
    levels = list(by_person["level"].cat.categories)
    own_group = group_of.astype(object).reindex(by_person["participant"]).to_numpy()
    samples = {}
    for group in groups:
        for row in group_samples(by_person[own_group == group]).to_dict("records"):
            samples[row["series"], row["level"], group] = [row[field] for field in Sample._fields]
    numbers = np.unique(by_person["series"])
    rows, figures = [], []
    for (at, group_a), series, (one, two) in product(enumerate(groups), numbers, combinations(levels, 2)):
        for group_b in groups[at + 1 :]:
            cells = [
                samples.get((series, level, group)) for group in (group_a, group_b) for level in (one, two)
            ]
            if all(cells):
                rows.append((series, group_a, group_b, interaction_name(by, one, two, segment)))
                figures.append(cells)
    # By cell, then by field of Sample, then by row.
    by_cell = np.reshape(figures, (-1, 4, len(Sample._fields))).transpose(1, 2, 0)
    a_one, a_two, b_one, b_two = (Sample(*cell) for cell in by_cell)
    difference = (a_one.mean - a_two.mean) - (b_one.mean - b_two.mean)
    return pd.DataFrame(rows, columns=pd.Index(["series", "level_a", "level_b", "by"])).assign(
        **t_test(difference, *welch_error(a_one, a_two, b_one, b_two))._asdict(),
        primary=False,
        people_a=(a_one.people + a_two.people).astype(int),
        people_b=(b_one.people + b_two.people).astype(int),
        test="Welch",
    )
