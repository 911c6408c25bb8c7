"""From the table of measures to what is scored: a number for each person in each series.

A series is one measure of one region of one ad. An option of a question, a scale's top two, and the
mean over all of a block's ads are series too.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from ...configs.regions import WHOLE
from ..measures.measure import MeasureKind

SERIES = ["block", "ad", "region", "measure"]
ALL_ADS = "all ads"
TOP_TWO, IF_LOOKED = ".top_two", ".if_looked"
_FEWEST_POINTS_FOR_TOP_TWO = 4
# The latency that counts from the stimulus's onset. Any other counts from its region's.
_FROM_STIMULUS = "time_to_first_fixation_s"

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


class Values(NamedTuple):
    # The columns of SERIES and of Scored, indexed by number.
    series: pd.DataFrame
    # `series, participant, version, was_shown, value`. A person has several rows in a mean over ads.
    rows: pd.DataFrame


def matching(table: pd.DataFrame, **wanted: str) -> pd.DataFrame:
    return table[(table[list(wanted)] == pd.Series(wanted)).all(axis=1)]


def scored_values(measures: pd.DataFrame, kinds: Kinds) -> Values:
    """Of first viewings, and of ads or of blocks as a whole: not of editorial pages or distractors."""
    wanted = (measures["viewing"] <= 1) & ((measures["ad"] != "") | (measures["stimulus"] == ""))
    table = measures[wanted].assign(was_shown=lambda rows: rows["viewing"] > 0)
    table = table.astype({"participant": "category", "version": "category"})
    series, parts = [], []
    for block, in_block in table.groupby("block", sort=False):
        by_measure = dict(list(in_block.groupby("measure", sort=False)))
        shown_s = by_measure.get("shown_s", in_block[:0])
        for name, kind in kinds[str(block)].items():
            for scored, rows in _derived(kind, by_measure[name], shown_s) if name in by_measure else ():
                for (ad, region), own in _by_ad_and_region(rows.dropna(subset="value")):
                    parts.append(
                        own[["participant", "version", "was_shown", "value"]].assign(series=len(series))
                    )
                    series.append({"block": block, "ad": ad, "region": region} | scored._asdict())
    described = pd.DataFrame(series, columns=pd.Index(["block", "ad", "region", *Scored._fields]))
    no_rows = table[:0][["participant", "version", "was_shown", "value"]].assign(series=0)
    return Values(described, pd.concat(parts or [no_rows], ignore_index=True))


def _by_ad_and_region(rows: pd.DataFrame) -> Iterator[tuple[tuple[str, str], pd.DataFrame]]:
    yield from rows.groupby(["ad", "region"], sort=False)  # type: ignore[misc]
    for region, own in rows[rows["ad"] != ""].groupby("region", sort=False):
        if own["ad"].nunique() > 1:
            yield (ALL_ADS, str(region)), own


def _derived(
    kind: MeasureKind, rows: pd.DataFrame, shown_s: pd.DataFrame
) -> Iterator[tuple[Scored, pd.DataFrame]]:
    plain = Scored(kind.name, kind.name, kind.title, kind.kind, kind.unit, kind.topic, kind.is_compared)
    plain = plain._replace(adjusted_by=kind.adjusted_by)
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
            for label, own in rows[~names_an_ad].groupby("label", sort=False):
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
    if kind.name == _FROM_STIMULUS:
        shown_s = shown_s[shown_s["region"] == WHOLE]
    end_s = float(shown_s.groupby(["ad", "version", "region"], observed=True)["value"].median().max())
    if end_s > 0:
        value = rows["value"].clip(upper=end_s).mask(rows["reason"] == "not looked", end_s)
        title = f"{kind.title} (never counts as {end_s:.3g} s)"
        yield scored._replace(title=title, most=end_s), rows.assign(value=value)
    title = f"{kind.title}, of those who looked"
    yield scored._replace(measure=kind.name + IF_LOOKED, title=title, is_compared=False), rows
