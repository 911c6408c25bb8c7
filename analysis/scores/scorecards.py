"""Each series's mean with its interval, for everyone and for each group."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..comparison import critical_t, proportion_interval
from .splits import Split, numbered_groups
from .values import ALL_ADS, SERIES

COLUMNS = [*SERIES, "by", "level", "people", "mean", "low", "high", "place", "of_ads"]
SKEWED = ("amount", "latency")


def group_samples(by_person: pd.DataFrame) -> pd.DataFrame:
    """`series, level, people, mean, variance`, and `is_binary` where a series has only 0 and 1."""
    firsts, group = numbered_groups(by_person, ["series", "level"])
    series = by_person["series"].to_numpy(int)
    values = by_person["value"].to_numpy()
    grouped = pd.Series(values).groupby(group)
    has_other_values = np.bincount(series, (values != 0) & (values != 1)) > 0
    samples = {
        "series": series[firsts],
        "level": by_person["level"].array[firsts],
        "people": np.bincount(group),
        "mean": grouped.mean().to_numpy(),
        "variance": grouped.var().to_numpy(),
        "is_binary": ~has_other_values[series[firsts]],
    }
    return pd.DataFrame(samples)


def scorecards(series: pd.DataFrame, splits: Sequence[Split]) -> pd.DataFrame:
    parts = [group_samples(split.by_person).astype({"level": object}).assign(by=split.by) for split in splits]
    table = pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)
    table = table.join(series, on="series").sort_values("series", kind="stable", ignore_index=True)
    table["low"], table["high"] = _interval(table)
    ads = table[~table["ad"].isin(("", ALL_ADS))]
    rivals = ads.groupby(["block", "region", "measure", "by", "level"])["mean"]
    highest_first = rivals.rank(method="min", ascending=False)
    lowest_first = rivals.rank(method="min", ascending=True)
    table["place"] = highest_first.where(ads["kind"] != "latency", lowest_first)
    table["of_ads"] = rivals.transform("size")
    return table[COLUMNS]


def _interval(table: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Wilson's for a share. Otherwise Student's, for the mean's logarithm if values are skewed."""
    people, mean = table["people"].astype(float), table["mean"]
    margin = pd.Series(critical_t(people - 1) * np.sqrt(table["variance"] / people))
    # A few people who agree would otherwise look like certainty.
    margin = margin.where(margin > 1e-9 * (1 + mean.abs()))
    low, high = mean - margin, mean + margin
    is_skewed = (table["kind"] == "amount") & (mean > 0)
    factor = np.exp((margin / mean).where(is_skewed).clip(upper=50))
    low = low.mask(is_skewed, mean / factor)
    high = high.mask(is_skewed, mean * factor)
    is_share = (table["kind"] == "share") & table["is_binary"]
    share_low, share_high = proportion_interval((mean * people).where(is_share).to_numpy(), people.to_numpy())
    low = low.mask(is_share, pd.Series(share_low, table.index))
    high = high.mask(is_share, pd.Series(share_high, table.index))
    return low.clip(lower=table["least"].astype(float)), high.clip(upper=table["most"].astype(float))
