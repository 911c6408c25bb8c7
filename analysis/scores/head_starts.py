"""Regions that people were looking at before they appeared, such as one under the fixation cross.

Their figures stay in the tables, but are no evidence that the region drew the eye.
"""

import pandas as pd

from ...configs.regions import WHOLE
from .comparisons import BY_AD
from .values import FROM_STIMULUS, SERIES, SeriesValues

# The eyes cannot answer a picture sooner than this.
_ALREADY_THERE_S = 0.1
_PLACE = ["block", "ad", "region"]


def has_head_start(values: SeriesValues) -> pd.Series:
    """By series: whether it tells of a first look that most viewers, of any one version, began with."""
    series = values.series
    timed = series.index[(series["kind"] == "latency") & (series["measure"] == series["source"])]
    rows = values.rows[values.rows["series"].isin(timed)]
    was_there = (rows["value"] < _ALREADY_THERE_S).astype(float)
    shares = was_there.groupby([rows["series"], rows["version"]], observed=True).mean()
    early = series.loc[shares[shares > 0.5].index.get_level_values("series")]
    is_time = _is_among(series, early, [*_PLACE, "source"])
    from_the_onset = early[(early["source"] == FROM_STIMULUS) & (early["region"] != WHOLE)]
    is_share_who_looked = (series["source"] == "fixated") & _is_among(series, from_the_onset, _PLACE)
    return is_time | is_share_who_looked


def judged(comparisons: pd.DataFrame, series: pd.DataFrame) -> pd.DataFrame:
    """The comparisons as a reader gets them: one in which a side `has_head_start` is never reliable."""
    early = series[series["has_head_start"]]
    is_unfair = pd.Series(False, comparisons.index)
    if len(early):
        for side in ("level_a", "level_b"):
            ad = comparisons["ad"].astype(object).mask(comparisons["by"] == BY_AD, comparisons[side])
            is_unfair |= _is_among(comparisons.assign(ad=ad), early, SERIES)
    return comparisons.assign(has_head_start=is_unfair, reliable=comparisons["reliable"] & ~is_unfair)


def _is_among(table: pd.DataFrame, others: pd.DataFrame, key: list[str]) -> pd.Series:
    wanted = set(others[key].itertuples(index=False, name=None))
    found = [row in wanted for row in table[key].itertuples(index=False, name=None)]
    return pd.Series(found, table.index, dtype=bool)
