"""Scorecards and comparisons, made once over the table of measures. The person is always the unit."""

from typing import NamedTuple

import pandas as pd

from ...configs.study import StudyConfig
from .adjusted import with_parts_tested
from .comparisons import comparisons, is_designed_for
from .head_starts import has_head_start
from .primary import is_primary
from .scorecards import scorecards
from .splits import Split, study_splits, within_segments
from .values import Kinds, scored_values


class Scores(NamedTuple):
    # What each `block, ad, region, measure` of the two tables stands for: see `values.Scored`.
    series: pd.DataFrame
    scorecards: pd.DataFrame
    comparisons: pd.DataFrame


def score(measures: pd.DataFrame, people: pd.DataFrame, kinds: Kinds, config: StudyConfig) -> Scores:
    values = scored_values(measures, kinds)
    series = values.series.assign(
        is_primary=is_primary(values.series, config.results.primary), has_head_start=has_head_start(values)
    )
    splits = study_splits(values, people, config)
    tested = with_parts_tested(series)
    splits += _splits_within_segments(tested, splits)
    return Scores(series, scorecards(series, splits), comparisons(tested, splits))


def _splits_within_segments(series: pd.DataFrame, splits: list[Split]) -> list[Split]:
    """The primary comparisons again, within each group of each segment."""
    segments = [split for split in splits if split.role == "segment"]
    if not segments:
        return []
    found = []
    for split in splits:
        tested = split.of_series(series.index[is_designed_for(series, split)])
        if len(tested.rows):
            for segment in segments:
                found += within_segments(tested, segment)
    return found
