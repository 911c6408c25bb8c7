"""The ways in which results are split: by version, by each factor and by each segment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...configs.blocks.common import VersionedBlock
from ...configs.blocks.magazine import READING
from ...configs.design import named_levels, versions_by_ad
from ...configs.questions import ListQuestion
from ...configs.study import StudyConfig
from .values import ALL_ADS, SeriesValues

ALL = "all"
# A number with more values than this is split at its median.
_MOST_NUMBER_LEVELS = 6


@dataclass(frozen=True)
class Split:
    by: str
    # A `chosen` factor's levels were not drawn by lot.
    role: Literal["all", "version", "factor", "chosen", "segment"]
    # The rows of `SeriesValues` that it has a level for, with that `level` as an ordered category.
    rows: pd.DataFrame
    # The ads whose versions it tells apart.
    ads: frozenset[str] = frozenset()

    @cached_property
    def by_person(self) -> pd.DataFrame:
        """`series, level, participant, value`, sorted by the first three."""
        keys = ["series", "level", "participant"]
        firsts, group = numbered_groups(self.rows, keys)
        means = self.rows["value"].groupby(group).mean().to_numpy()
        return self.rows[keys].take(firsts).reset_index(drop=True).assign(value=means)

    def of_series(self, numbers: pd.Index) -> "Split":
        return replace(self, rows=self.rows[self.rows["series"].isin(numbers)])

    @cached_property
    def level_of(self) -> pd.Series:
        """By participant, for a split that gives each of them one level."""
        return self.rows.drop_duplicates("participant").set_index("participant")["level"]


def numbered_groups(table: pd.DataFrame, keys: Sequence[str]) -> tuple[NDArray, NDArray]:
    """The first row of each group in sorted order, and each row's group. Keys are categories or counts."""
    key = np.zeros(len(table), np.int64)
    for name in keys:
        column = table[name]
        codes = (column.cat.codes if isinstance(column.dtype, pd.CategoricalDtype) else column).to_numpy(int)
        key = key * (codes.max(initial=0) + 1) + codes
    _, firsts, group = np.unique(key, return_index=True, return_inverse=True)
    return firsts, group


def study_splits(values: SeriesValues, people: pd.DataFrame, config: StudyConfig) -> list[Split]:
    by_id = people.set_index("participant")
    everyone = values.rows
    rows = everyone
    # Those who read at home answer a week later, and coders are no readers.
    if READING in config.chosen_factors and (by_id[READING] == "lab").any():
        rows = rows[rows["participant"].isin(by_id.index[by_id[READING] == "lab"])]
    shown = rows[rows["was_shown"]]
    factor_of = factors_of_versions(config)
    splits = [Split(ALL, "all", shown.assign(level=pd.Categorical([ALL]).repeat(len(shown))))]
    splits += _by_version(values, shown, config, [ad for ad, factor in factor_of.items() if not factor])
    for factor, levels in config.conditions.items():
        # A control group's recall of an ad that it was not shown is what the others are held against.
        ads = frozenset(ad for ad, own in factor_of.items() if own == factor)
        splits.append(Split(factor, "factor", _with_levels(rows, by_id[factor], levels), ads))
    for factor, levels in config.chosen_factors.items():
        if by_id[factor].nunique() > 1:
            splits.append(Split(factor, "chosen", _with_levels(everyone, by_id[factor], levels)))
    for segment in config.results.segments:
        if segment in by_id and segment not in config.factors:
            groups = segment_groups(by_id[segment], listed_order(config, segment))
            splits.append(Split(segment, "segment", _with_levels(shown, groups, list(groups.cat.categories))))
    return splits


def _with_levels(rows: pd.DataFrame, by_participant: pd.Series, levels: Sequence[str]) -> pd.DataFrame:
    participants = rows["participant"].cat
    own = pd.Categorical(
        by_participant.reindex(participants.categories).astype(object), categories=list(levels)
    )
    return rows.assign(level=own.take(participants.codes.to_numpy())).dropna(subset="level")


def factors_of_versions(config: StudyConfig) -> dict[str, str]:
    """By ad: the one factor that its versions follow, or "" if they rotate or follow several."""
    found = {}
    for ad, versions in versions_by_ad(config.session_blocks).items():
        try:
            factors = {factor for version in versions for factor in named_levels(version, config.conditions)}
        except ValueError:
            factors = set()
        found[ad] = factors.pop() if len(factors) == 1 else ""
    # Where someone sees every version, their condition does not say which a row is about.
    if any(isinstance(block, VersionedBlock) and block.all_versions for block in config.session_blocks):
        return dict.fromkeys(found, "")
    return found


def _by_version(
    values: SeriesValues, rows: pd.DataFrame, config: StudyConfig, ads: list[str]
) -> Iterator[Split]:
    if not ads:
        return
    versions = versions_by_ad(config.session_blocks)
    names = list(dict.fromkeys(version for ad in ads for version in versions[ad]))
    # "Version A of all ads" means something only if they all have the same versions.
    are_alike = len(versions) > 1 and all(set(own) == set(names) for own in versions.values())
    wanted = values.series.index[values.series["ad"].isin([*ads, ALL_ADS] if are_alike else ads)]
    rows = rows[rows["series"].isin(wanted)]
    rows = rows.assign(level=rows["version"].cat.set_categories(names)).dropna(subset="level")
    is_taken = "version" in (*config.factors, *config.results.segments)
    yield Split("ad version" if is_taken else "version", "version", rows, frozenset(ads))


def listed_order(config: StudyConfig, name: str) -> list[str]:
    named = [one for block in config.session_blocks for one in block.asked if one.name == name]
    return [option for one in named if isinstance(one, ListQuestion) for option in one.options]


def segment_groups(column: pd.Series, listed: Sequence[str] = ()) -> pd.Series:
    """Each person's group, as a category. Someone with a blank is in none."""
    if pd.api.types.is_numeric_dtype(column):
        numbers = column.dropna().astype(float)
        if numbers.nunique() <= _MOST_NUMBER_LEVELS:
            return numbers.astype("category").cat.rename_categories(_number_name)
        # If most have the largest number, the median would leave nobody above it.
        middle = min(numbers.median(), numbers[numbers < numbers.max()].max())
        names = [f"up to {_number_name(middle)}", f"over {_number_name(middle)}"]
        return pd.cut(numbers, [float("-inf"), middle, float("inf")], labels=names)
    words = column[column.notna() & (column != "")].astype(str)
    given = set(words)
    order = [word for word in dict.fromkeys([*listed, *sorted(given)]) if word in given]
    return words.astype(pd.CategoricalDtype(order))


def _number_name(number: float) -> str:
    """With every digit before the point, which tells apart codes and dates such as 20240611."""
    return np.format_float_positional(number, precision=6, trim="-")


def within_segments(split: Split, segment: Split) -> Iterator[Split]:
    """The split again for each of a segment's groups."""
    group_of = segment.level_of
    for group in group_of.cat.categories:
        rows = split.rows[split.rows["participant"].isin(group_of.index[group_of == group])]
        yield Split(within_name(split.by, segment.by, group), "segment", rows)


def within_name(by: str, segment: str, group: str) -> str:
    return f"{by}, {segment} = {group}"
