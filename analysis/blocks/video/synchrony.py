"""Which video keeps its viewers' eyes together, as far as a test can tell."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ...comparison import compare
from ...divergence.synchrony import MIN_VIEWERS, SIGMA_DEG
from ...report.figures import interval_plot
from ...report.parts import Figure, Note, Part, Section, Summary, Table, interval, p_value, stacked
from ...scores.comparisons import EXPLORATORY_ALPHA
from ...scores.wording import listed
from .spots import Spot

_TITLE = "Holding the eyes"
_GUIDE = (
    "Synchrony is how close together two viewers look, on average: 1 if always at the same point, 0.6 if "
    f"{SIGMA_DEG:g}° apart, and near 0 if at different things. It does not depend on how many watched. "
    "“Above chance” takes away what gaze from different moments would give. It is the part that the "
    "ad's action and editing steer. An ad with one still centre of interest has little of that, however "
    "well it holds the eyes."
)
_METHODS = (
    f"Synchrony was the mean, over pairs of different viewers and 50 ms steps of the first viewing, of a "
    f"Gaussian (SD {SIGMA_DEG:g}°) of the distance between their gaze. Its chance level paired gaze from all "
    "times. Intervals and tests came from a jackknife over viewers. A difference between videos was called "
    f"reliable if its p value, adjusted by Holm's method for all pairs, was below {EXPLORATORY_ALPHA:g}."
)


def synchrony_summary(
    igdi: pd.DataFrame, together: Mapping[str, pd.Series], spots: Mapping[str, Spot]
) -> Summary:
    """`together` holds each video's pseudovalues, by participant."""
    if igdi.empty:
        return Summary()
    table = igdi.assign(label=[spots[name].label for name in igdi["video"]]).set_index("video")
    notes: list[Part] = [
        Note(f"There is no synchrony for {_listed(list(own))}: {reason}.")
        for reason, own in table[table["synchrony"].isna()].groupby("synchrony_reason")["label"]
    ]
    table = table.dropna(subset="synchrony").sort_values("synchrony", ascending=False, kind="stable")
    if table.empty:
        return Summary(sections=[Section(_TITLE, notes)])
    pairs = _differences(together)
    if few := list(table["label"][table["synchrony_low"].isna()]):
        notes.append(
            Note(f"Fewer than {MIN_VIEWERS} people saw {_listed(few)}: too few for an interval or a test.")
        )
    findings = [*_version_findings(table, pairs), *_ad_findings(table, pairs)]
    tables = {"synchrony_differences": pairs} if len(pairs) else {}
    return Summary(tables, [Section(_TITLE, [_GUIDE, *_overview(table), *notes])], findings, [_METHODS])


def _differences(together: Mapping[str, pd.Series]) -> pd.DataFrame:
    by_video = {
        name: pd.DataFrame({"participant": one.index, "value": one}).dropna()
        for name, one in together.items()
    }
    values = stacked(by_video, "video")
    if values.empty:
        values = pd.DataFrame({"video": [], "participant": [], "value": []})
    pairs = compare(values, "value", "video")
    return pairs.assign(reliable=pairs["p_holm"] < EXPLORATORY_ALPHA)


def _overview(table: pd.DataFrame) -> list[Part]:
    shown = pd.DataFrame({"Ad": table["label"], "Viewers": table["viewers_within_1"]})
    for name, heading in (("synchrony", "Synchrony"), ("synchrony_above_chance", "Above chance")):
        shown[heading] = [interval(*row) for row in table[[name, f"{name}_low", f"{name}_high"]].to_numpy()]
    bounds = table["synchrony"], table["synchrony_low"], table["synchrony_high"]
    figure = interval_plot(list(table["label"]), *bounds, "Eyes together (synchrony)")
    return [
        Figure("synchrony", "Synchrony in the first viewing, with 95% intervals.", figure),
        Table("With 95% intervals. synchrony_differences.csv tests each pair of videos.", shown),
    ]


def _version_findings(table: pd.DataFrame, pairs: pd.DataFrame) -> Iterator[str]:
    for ad, own in table[table["version"] != ""].groupby("ad"):
        if own["version"].nunique() > 1:
            yield _verdict(own, pairs, f"the versions of “{ad}”")


def _ad_findings(table: pd.DataFrame, pairs: pd.DataFrame) -> Iterator[str]:
    if len(table) == 1:
        row = table.iloc[0]
        figure = interval(row["synchrony"], row["synchrony_low"], row["synchrony_high"])
        yield f"Viewers' eyes had a synchrony of {figure} in “{row['label']}”, where 1 is all at one point."
    elif table["ad"].nunique() > 1 or table["version"].nunique() == 1:
        yield _verdict(table, pairs, f"the {len(table)} videos")


def _verdict(table: pd.DataFrame, all_pairs: pd.DataFrame, rivals: str) -> str:
    """`table` has the rivals, from the highest synchrony down."""
    pairs = _higher_first(all_pairs[all_pairs["a"].isin(table.index) & all_pairs["b"].isin(table.index)])
    pairs = pairs.dropna(subset="p")
    synchrony, labels = table["synchrony"], table["label"]
    spread = f"Synchrony ranged from {synchrony.min():.2f} to {synchrony.max():.2f}"
    if pairs.empty:
        return f"There are too few viewers to tell which of {rivals} kept eyes together better. {spread}."
    if not pairs["reliable"].any():
        untested = table.index.difference([*pairs["a"], *pairs["b"]])
        apart = f" Too few saw {_listed(list(labels[untested]))} for a test." if len(untested) else ""
        return (
            f"No reliable difference between {rivals} in keeping viewers' eyes together. {spread}, and the "
            f"study could have missed a difference of up to {pairs['high'].max():.2f}.{apart}"
        )
    reliable = pairs[pairs["reliable"]]
    leader = next(name for name in table.index if name in set(reliable["a"]))
    beaten = reliable[reliable["a"] == leader]
    lower = table.index[table.index.isin(beaten["b"])]
    unbeaten = table.index.drop([leader, *lower])
    others = "every other" if unbeaten.empty and len(lower) > 1 else _listed(list(labels[lower]))
    text = f"Of {rivals}, “{labels[leader]}” kept viewers' eyes together better than {others}."
    if len(unbeaten):
        text += f" It cannot be told from {_listed(list(labels[unbeaten]))}."
    closest = beaten[beaten["b"] == lower[0]].iloc[0]
    text += f" {_evidence(closest, table, int(all_pairs['p'].count()))}"
    last = table.index[-1]
    if len(table) > 2 and (reliable["b"] == last).sum() == len(table) - 1:
        text += f" “{labels[last]}”, at {synchrony[last]:.2f}, was below every other."
    return text


def _higher_first(pairs: pd.DataFrame) -> pd.DataFrame:
    is_turned = pairs["difference"] < 0
    turned = {"a": pairs["b"], "b": pairs["a"], "difference": -pairs["difference"]}
    turned |= {"low": -pairs["high"], "high": -pairs["low"]}
    return pairs.assign(**{name: np.where(is_turned, column, pairs[name]) for name, column in turned.items()})


def _evidence(pair: Any, table: pd.DataFrame, tests: int) -> str:
    a, b = table.loc[pair["a"]], table.loc[pair["b"]]
    digits = 2 if pair["low"] >= 0.005 else 4
    difference = interval(pair["difference"], pair["low"], pair["high"], digits)
    allowing = f", allowing for {tests} pairs" if tests > 1 else ""
    return (
        f"Its synchrony was {a['synchrony']:.2f} against {b['synchrony']:.2f} for “{b['label']}”: "
        f"a difference of {difference}, {p_value(pair['p_holm'])}{allowing}."
    )


def _listed(labels: list[str]) -> str:
    return listed([f"“{label}”" for label in labels])
