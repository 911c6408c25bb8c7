"""From the table of measures to what is scored: a number for each person in each series.

A series is one measure of one region of one ad. An option of a question, a scale's top two, and the
mean over all of a block's ads are series too.
"""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...configs.regions import WHOLE
from ..measures.measure import MeasureKind

SERIES = ["block", "ad", "region", "measure"]
ALL_ADS = "all ads"
# On a web page, the ad is a region.
WEB_AD = "ad"
TOP_TWO, IF_LOOKED = ".top_two", ".if_looked"
_FEWEST_POINTS_FOR_TOP_TWO = 4
# The latency that counts from the stimulus's onset. Any other counts from its region's.
FROM_STIMULUS = "time_to_first_fixation_s"

# By block, then by measure.
Kinds = Mapping[str, Mapping[str, MeasureKind]]


class Scored(NamedTuple):
    """What the numbers of a series are."""

    measure: str
    # The name in the table of measures.
    source: str
    title: str
    # `share`, `scale`, `latency`, `amount` or `number`.
    kind: str
    unit: str
    topic: str
    # False where a comparison would repeat another, or would rest on a chosen few.
    is_compared: bool = True
    # What a mean cannot go beyond.
    least: float = float("-inf")
    most: float = float("inf")
    adjusted_by: str = ""


class SeriesValues(NamedTuple):
    # The columns of SERIES and of Scored, indexed by number.
    series: pd.DataFrame
    # `series, participant, version, was_shown, value`. A person has several rows in a mean over ads.
    rows: pd.DataFrame


def matching(table: pd.DataFrame, **wanted: str) -> pd.DataFrame:
    is_match = np.ones(len(table), bool)
    for column, value in wanted.items():
        is_match &= table[column].to_numpy() == value
    return table[is_match]


def scored_values(measures: pd.DataFrame, kinds: Kinds) -> SeriesValues:
    """Of first viewings, and of ads or of blocks as a whole: not of editorial pages or distractors."""
    is_wanted = (measures["viewing"] <= 1) & ((measures["ad"] != "") | (measures["stimulus"] == ""))
    table = _with_categories(measures, np.flatnonzero(is_wanted))
    rows_of: dict[Any, Any] = table.groupby(["block", "measure"], observed=True).indices
    series = []
    places: list[NDArray] = [np.empty(0, int)]
    values: list[NDArray] = [np.empty(0)]
    for block in table["block"].unique():
        shown_s = table.take(rows_of.get((block, "shown_s"), []))
        for name, kind in kinds[block].items():
            if (block, name) not in rows_of:
                continue
            for scored, rows in _derived(kind, table.take(rows_of[block, name]), shown_s):
                place = rows.index.to_numpy()
                value = rows["value"].to_numpy(float)
                for ad, region, at in _by_ad_and_region(rows):
                    series.append({"block": block, "ad": ad, "region": region} | scored._asdict())
                    places.append(place[at])
                    values.append(value[at])
    described = pd.DataFrame(series, columns=pd.Index(["block", "ad", "region", *Scored._fields]))
    rows = table[["participant", "version", "was_shown"]].take(np.concatenate(places)).reset_index(drop=True)
    numbers = np.repeat(np.arange(len(series)), [len(own) for own in places[1:]])
    return SeriesValues(described, rows.assign(value=np.concatenate(values), series=numbers))


def _with_categories(measures: pd.DataFrame, at: NDArray) -> pd.DataFrame:
    """These rows, with text as categories, which are far quicker to compare and to copy."""
    texts = ("participant", "block", "ad", "version", "stimulus", "region", "measure", "label", "reason")
    table = pd.DataFrame({name: pd.Categorical(measures[name].to_numpy()[at]) for name in texts})
    return table.assign(
        value=measures["value"].to_numpy()[at], was_shown=measures["viewing"].to_numpy()[at] > 0
    )


def _by_ad_and_region(rows: pd.DataFrame) -> Iterator[tuple[str, str, NDArray]]:
    """The places of the rows that have a value, in the order in which each ad and region first comes."""
    ad_column, region_column = pd.Categorical(rows["ad"]), pd.Categorical(rows["region"])
    ads, regions = ad_column.categories.tolist(), region_column.categories.tolist()
    ad, region = ad_column.codes.astype(int), region_column.codes.astype(int)
    known = np.flatnonzero(~np.isnan(rows["value"].to_numpy(float)))
    for at in _grouped(known, ad * len(regions) + region):
        yield ads[ad[at[0]]], regions[region[at[0]]], at
    is_of_an_ad = np.array([name != "" for name in ads])[ad[known]]
    for at in _grouped(known[is_of_an_ad], region):
        if ad[at].min() < ad[at].max():
            yield ALL_ADS, regions[region[at[0]]], at


def _grouped(places: NDArray, keys: NDArray) -> list[NDArray]:
    """The places that share a key, in the order in which the keys first come."""
    group = pd.factorize(keys[places])[0]
    return np.split(places[group.argsort(kind="stable")], np.bincount(group).cumsum())[:-1]


def _derived(
    kind: MeasureKind, rows: pd.DataFrame, shown_s: pd.DataFrame
) -> Iterator[tuple[Scored, pd.DataFrame]]:
    """The series that one measure gives, each with its rows."""
    plain = Scored(
        measure=kind.name,
        source=kind.name,
        title=kind.title,
        kind=kind.kind,
        unit=kind.unit,
        topic=kind.topic,
        is_compared=kind.is_compared,
        adjusted_by=kind.adjusted_by,
    )
    share = plain._replace(kind="share", unit="", least=0, most=1)
    match kind.kind:
        case "share":
            yield share, rows
        case "number" if kind.values:
            yield plain._replace(least=min(kind.values), most=max(kind.values)), rows
        case "number":
            yield plain, rows
        case "amount":
            yield plain._replace(least=0), rows
        case "scale":
            yield plain._replace(least=min(kind.values), most=max(kind.values)), rows
            yield from _scale_shares(kind, share, rows.dropna(subset="value"))
        case "choice":
            # An option that names a brand is about that brand's ad.
            names_an_ad = (rows["stimulus"] == "") & (rows["ad"] != "")
            yield share, rows[names_an_ad]
            for label, own in rows[~names_an_ad].groupby("label", sort=False, observed=True):
                yield share._replace(measure=f"{kind.name}: {label}", title=f"{kind.title}: {label}"), own
        case "latency":
            yield from _latencies(kind, plain._replace(least=0), rows, shown_s)


def _scale_shares(
    kind: MeasureKind, share: Scored, rows: pd.DataFrame
) -> Iterator[tuple[Scored, pd.DataFrame]]:
    if not rows["value"].isin(kind.values).all():  # means over repeats fall between the options
        return
    if len(kind.values) >= _FEWEST_POINTS_FOR_TOP_TWO:
        top_two = share._replace(measure=kind.name + TOP_TWO, title=f"{kind.title} (top two)")
        yield top_two, rows.assign(value=(rows["value"] >= sorted(kind.values)[-2]).astype(float))
    for value, label in zip(kind.values, kind.labels, strict=True):
        words = label if label and kind.labels.count(label) == 1 else f"{value:g}"
        option = share._replace(measure=f"{kind.name}: {words}", title=words, is_compared=False)
        yield option, rows.assign(value=(rows["value"] == value).astype(float))


def _latencies(
    kind: MeasureKind, scored: Scored, rows: pd.DataFrame, shown_s: pd.DataFrame
) -> Iterator[tuple[Scored, pd.DataFrame]]:
    """The restricted mean: someone who had not looked by the end counts as taking all of the time.

    Leaving them out would make a region that few people find seem quick to find. The end is the same for
    all of a block's ads and versions, or the shortest would seem the quickest.
    """
    if kind.name == FROM_STIMULUS:
        shown_s = shown_s[shown_s["region"] == WHOLE]
    end_s = float(shown_s.groupby(["ad", "version", "region"], observed=True)["value"].median().max())
    if end_s > 0:
        value = rows["value"].clip(upper=end_s).mask(rows["reason"] == "not looked", end_s)
        title = f"{kind.title} (not looking counts as {end_s:.3g} s)"
        yield scored._replace(title=title, most=end_s), rows.assign(value=value)
    title = f"{kind.title}, of those who looked"
    yield scored._replace(measure=kind.name + IF_LOOKED, title=title, is_compared=False), rows
