"""The ten ratings: their means and distributions, and tests between experiences and against no ads."""

from typing import Any

import numpy as np
import pandas as pd

from ....configs.blocks.web import AD_RATINGS, PAGE_RATINGS, WebBlock
from ....stimuli.web.experiences import AD_FREE
from ...comparison import compare, holm, level_means
from ...report.figures import new_figure
from ...report.parts import Figure, Note, Part, Section, Summary, Table, interval, p_value, stacked
from ...report.scales import rating_scale_summary

_SCALE_TITLE = "Annoyance on an interval scale"
_TITLE = "Ratings"
_POINTS = range(1, 6)
_SHADES = ("#e3edf5", "#b3cfe5", "#74a9cf", "#2b7bb9", "#08457e")
_MEANS_CAPTION = (
    "Mean ratings. Their intervals are in web_rating_means.csv, and tests of each pair in "
    "web_rating_differences.csv."
)
_PLOTTED = ("annoying", "distracting", "satisfied")


def shaded_table(table: pd.DataFrame, colours: str, limits: tuple[float, float], digits: int) -> Any:
    """A figure of a table that is too wide to print, with each number on a shade."""
    figure, axes = new_figure(height_in=1.1 + 0.3 * len(table))
    shades = axes.imshow(table, cmap=colours, vmin=limits[0], vmax=limits[1], aspect="auto")
    for (row, column), value in np.ndenumerate(table.to_numpy()):
        if np.isfinite(value):
            ink = "white" if sum(shades.to_rgba(value)[:3]) < 1.5 else "black"
            axes.text(column, row, f"{value:.{digits}f}", ha="center", va="center", size=8, color=ink)
    axes.set_xticks(range(table.shape[1]), list(table.columns), rotation=35, ha="right")
    axes.set_yticks(range(len(table)), list(table.index))
    return figure


def against_ad_free(ratings: pd.DataFrame, paired: bool) -> pd.DataFrame:
    """One rating of each experience minus that of the ad-free page: within people if `paired`."""
    control, tests = ratings[ratings["experience"] == AD_FREE], {}
    for name, own in ratings[ratings["experience"] != AD_FREE].groupby("experience"):
        both = pd.concat([own.assign(page="ads"), control.assign(page="none")])
        both = both[both.duplicated("participant", keep=False)] if paired else both
        tests[name] = compare(both, "value", "page").drop(columns=["a", "b"])
    table = stacked(tests, "experience")
    return table.assign(p_holm=holm(table["p"].to_numpy())) if len(table) else table


def ratings_summary(ratings: pd.DataFrame, labels: dict[str, str], settings: WebBlock) -> Summary:
    if ratings.empty:
        return Summary(sections=[Section(_TITLE, [Note("Nobody rated a page.")])])
    each = {name: own for name in PAGE_RATINGS + AD_RATINGS if len(own := ratings[ratings["rating"] == name])}
    counts = pd.crosstab([ratings["rating"], ratings["experience"]], ratings["value"]).reindex(
        columns=_POINTS, fill_value=0
    )
    means = stacked({name: level_means(own, "value", "experience") for name, own in each.items()}, "rating")
    means[["low", "high"]] = means[["low", "high"]].clip(1, 5)
    paired = settings.design == "multi"
    control = stacked({name: against_ad_free(each[name], paired) for name in PAGE_RATINGS}, "rating")
    tables = {
        "web_ratings": ratings,
        "web_rating_means": means.join(counts.add_prefix("count_"), on=["rating", "experience"]),
        "web_rating_differences": stacked(
            {
                name: compare(own[own["experience"] != AD_FREE], "value", "experience")
                for name, own in each.items()
            },
            "rating",
        ),
        "web_against_ad_free": control,
    }
    wide = _by_experience(
        means.pivot(index="experience", columns="rating", values="mean")[list(each)], labels
    )
    parts: list[Part] = [
        "Every rating runs from 1 to 5, and 5 is the most of what it names: very satisfied, or extremely "
        "annoying.",
        _distributions(counts, labels),
        Figure(
            "web_rating_means", _MEANS_CAPTION, shaded_table(wide.set_index("Experience"), "Blues", (1, 5), 1)
        ),
    ]
    findings = []
    if len(control):
        cells = [
            interval(row["difference"], row["low"], row["high"], 1) + " *" * (row["p_holm"] < 0.05)
            for row in control.to_dict("records")
        ]
        shown = control.assign(cell=cells).pivot(index="experience", columns="rating", values="cell")
        caption = (
            f"Against the page without ads, {'within' if paired else 'between'} people, with 95% intervals. "
            "* marks p < 0.05 after Holm's correction within the column."
        )
        parts.append(Table(caption, _by_experience(shown[list(PAGE_RATINGS)], labels)))
        findings += _cost(control[control["rating"] == "satisfied"].dropna(subset="p"), labels)
    annoying = means[means["rating"] == "annoying"].sort_values("mean")
    if len(annoying) > 1:
        most, least = (
            f"“{labels[row['experience']]}”, at {interval(row['mean'], row['low'], row['high'], 1)}"
            for row in (annoying.iloc[-1], annoying.iloc[0])
        )
        findings.insert(0, f"On a scale of 1 to 5, annoyance was highest for {most}, and lowest for {least}.")
    methods = (
        "Ratings were compared by t tests with the person as the unit, paired as far as the same people "
        "gave both, with Holm's correction within each rating."
    )
    summary = Summary(
        {name: table for name, table in tables.items() if len(table)},
        [Section(_TITLE, parts)],
        findings,
        [methods],
    )
    if len(annoying) < 2:
        return summary
    # Every rating gets its table; ten plots would drown the report.
    for name, own in each.items():
        scale = rating_scale_summary(own.rename(columns={"experience": "item"}), f"web_{name}", _SCALE_TITLE)
        summary += scale if name == "annoying" else Summary(scale.tables)
    return summary


def _by_experience(wide: pd.DataFrame, labels: dict[str, str]) -> pd.DataFrame:
    wide = wide.loc[[name for name in labels if name in wide.index]].rename(
        index=labels, columns=str.capitalize
    )
    return wide.rename_axis(index="Experience", columns=None).reset_index()


def _cost(tests: pd.DataFrame, labels: dict[str, str]) -> list[str]:
    if tests.empty:
        return []
    lower = tests[(tests["p_holm"] < 0.05) & (tests["difference"] < 0)].sort_values("difference")
    if lower.empty:
        return ["No experience left readers reliably less satisfied than the page without ads did."]
    worst = lower.iloc[0]
    return [
        f"{len(lower)} of {len(tests)} experiences left readers reliably less satisfied than the page "
        f"without ads. “{labels[worst['experience']]}” cost most: "
        f"{interval(-worst['difference'], -worst['high'], -worst['low'], 1)} points, "
        f"{p_value(worst['p_holm'])}."
    ]


def _distributions(counts: pd.DataFrame, labels: dict[str, str]) -> Figure:
    figure, axes = new_figure(1, len(_PLOTTED), height_in=1.3 + 0.24 * len(labels), sharey=True)
    rows = np.arange(len(labels))
    for one, rating in zip(axes, _PLOTTED, strict=True):
        own = counts.reindex([(rating, name) for name in labels])
        shares = (100 * own.div(own.sum(axis=1), axis=0)).fillna(0)
        for point, shade in zip(_POINTS, _SHADES, strict=True):
            left = shares.cumsum(axis=1)[point] - shares[point]
            one.barh(rows, shares[point], left=left, color=shade, label=point if one is axes[0] else None)
        one.set(title=rating.capitalize(), xlim=(0, 100), xticks=[0, 50, 100], xlabel="People (%)")
    axes[0].set_yticks(rows, list(labels.values()))
    axes[0].set_ylim(len(labels) - 0.4, -0.6)
    figure.legend(loc="outside upper right", ncols=5, frameon=False)
    return Figure("web_ratings", "How many people gave each rating, from 1 (light) to 5 (dark).", figure)
