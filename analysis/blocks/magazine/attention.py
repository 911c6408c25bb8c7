"""Attention to the ads: the descriptive table and the regions."""

import math

import pandas as pd

from ....configs.regions import WHOLE
from ....core.bar_paper import ELEMENTS, MEASURES
from ....stimuli.still.magazine import Magazine
from ...aoi.metrics import LOOKED, NOT_LOOKED, attention_summary
from ...comparison import level_means
from ...report.parts import Note, Part, Section, Summary, Table, interval
from .rows import AREAS, FIXATIONS, GAZE
from .starch import CONDITIONS, LABELS


def describe_exposures(ads: pd.DataFrame, exposures: pd.DataFrame) -> pd.DataFrame:
    """Sizes, familiarity, attention and recognition, as in Table 1 of Aribarg, Pieters and Wedel.

    Returns
    -------
    DataFrame
        `group, variable, n, mean, sd, median, min, max`. Totals are over the three elements.
    """
    totals = {"fixations_total": FIXATIONS, "gaze_total_s": GAZE}
    table = exposures.assign(
        **{name: exposures[parts].sum(axis=1, min_count=3) for name, parts in totals.items()}
    )
    variables = ["familiarity", *FIXATIONS, "fixations_total", *GAZE, "gaze_total_s", *MEASURES]
    groups = {"ads": ads[[*AREAS, "headline_words"]]}
    groups |= {name: table.loc[table["condition"] == name, variables] for name in CONDITIONS}
    rows = []
    for group, columns in groups.items():
        for variable in columns:
            known = columns[variable].dropna().astype(float)
            if len(known):
                figures = known.mean(), known.std(), known.median(), known.min(), known.max()
                rows.append((group, variable, len(known), *figures))
    return pd.DataFrame(
        rows, columns=pd.Index(["group", "variable", "n", "mean", "sd", "median", "min", "max"])
    )


def _descriptives(table: pd.DataFrame) -> Table:
    labels = LABELS | {"familiarity": "Brand familiarity (0 to 3)", "headline_words": "Words in the headline"}
    for element in (*ELEMENTS, "total"):
        labels[f"area_{element}_in2"] = f"Size of {element} (in²)"
        labels[f"fixations_{element}"] = f"Fixations, {element}"
        labels[f"gaze_{element}_s"] = f"Gaze duration, {element} (s)"
    group = table["group"].replace(CONDITIONS | {"ads": "Ads"})
    shown = table.assign(group=group.mask(group.duplicated(), ""), variable=table["variable"].map(labels))
    shown[["mean", "sd"]] = shown[["mean", "sd"]].map(lambda value: interval(value, math.nan, math.nan, 3))
    shown.columns = ["Group", "Variable", "N", "Mean", "SD", "Median", "Min", "Max"]
    return Table("Descriptive statistics. N counts ads, or pairs of a reader and an ad.", shown)


def attention_parts(
    magazine: Magazine,
    ads: pd.DataFrame,
    exposures: pd.DataFrame,
    attention: pd.DataFrame,
) -> Summary:
    descriptives = describe_exposures(ads, exposures)
    parts: list[Part] = [*_notes_on_markings(magazine, ads), _descriptives(descriptives)]
    summary = Summary({"descriptives": descriptives}, [Section("Attention to the ads", parts)])
    if attention.empty:
        return summary
    summary.tables |= {"attention": attention, "attention_summary": attention_summary(attention)}
    on_ads = attention[attention["stimulus"].isin(ads["ad"])]
    known = on_ads[on_ads["status"].isin([LOOKED, NOT_LOOKED])]
    whole = known[known["region"] == WHOLE]
    if missing := (on_ads["region"] == WHOLE).sum() - len(whole):
        parts.append(
            Note(
                f"{missing} of {missing + len(whole)} pairs of a reader and an ad have no gaze figures, "
                "because the ad was not shown, was not tracked well enough, or its trial was interrupted."
            )
        )
    if whole.empty:
        return summary
    parts.append(_regions(known))
    gaze = level_means(whole, "fixation_duration_s", "region").iloc[0]
    mean_s, low_s, high_s = gaze["mean"], gaze["low"], gaze["high"]
    summary.findings.append(
        f"Readers fixated an ad for {interval(mean_s, max(low_s, 0), high_s, 1)} seconds on average. "
        f"In {(whole['status'] == NOT_LOOKED).mean():.0%} of cases they did not fixate it at all."
    )
    summary.methods.append(
        "Fixations during reading were counted per advertisement and element, summed over enlarged views and "
        "return visits. An element's size is the printed area of its parts, also where others overlap it."
    )
    return summary


def _notes_on_markings(magazine: Magazine, ads: pd.DataFrame) -> list[Part]:
    if not magazine.ads:
        return [Note("No page is marked as an ad. Mark them with `adgaze aoi`, and analyse again.")]
    if not all(magazine.area_in2(page) for ad in magazine.ads for page in ad.pages):
        return [
            Note("Sizes in square inches need the height of a printed page. Set magazine.page_height_mm.")
        ]
    bare = ", ".join(ads["ad"][ads[AREAS[0]].isna()])
    remedy = "Draw them with `adgaze aoi`, and analyse again."
    return [Note(f"These ads have no brand, pictorial or text regions: {bare}. {remedy}")] if bare else []


def _regions(known: pd.DataFrame) -> Table:
    headings = {
        "hit_ratio": "Hit ratio",
        "fixation_count": "Fixations",
        "fixation_duration_s": "Gaze (s)",
        "fixation_share": "Share of gaze",
        "time_to_first_fixation_s": "First looked at after (s)",
        "revisit_count": "Revisits",
    }
    table = attention_summary(known, ["region"]).set_index("region")[list(headings)].rename(columns=headings)
    order = [name for name in dict.fromkeys([WHOLE, *ELEMENTS, *table.index]) if name in table.index]
    caption = (
        "Means over readers and the ads that have the region. The hit ratio is the share who fixated it."
    )
    return Table(
        caption, table.loc[order].rename(index={WHOLE: "whole ad"}).rename_axis("Region").reset_index()
    )
