"""The ten ratings: their means and distributions, and tests between experiences and against no ads."""

from typing import Any

import numpy as np
import pandas as pd

from ....configs.blocks.web import AD_RATINGS, PAGE_RATINGS, WebBlock
from ....core.words import counted, with_others
from ....stimuli.web.experiences import AD_FREE
from ...comparison import compare, holm, level_means
from ...report.figures import new_figure
from ...report.parts import Figure, Note, Part, Section, Summary, Table, interval, rounded, stacked
from ...report.row_labels import RowLabels
from ...report.scales import rating_scale_summary
from ...scores.comparisons import EXPLORATORY_ALPHA
from ..claims import STRICTLY, reliable

_SCALE_TITLE = "Annoyance on an interval scale"
_TITLE = "Ratings"
_POINTS = range(1, 6)
# Between two ratings. The interval of a few people may be wider.
WIDEST_GAP = _POINTS[-1] - _POINTS[0]
_SHADES = ("#e3edf5", "#b3cfe5", "#74a9cf", "#2b7bb9", "#08457e")
_MEANS_CAPTION = (
    "Mean ratings. Their intervals are in web_rating_means.csv, and tests of each pair in "
    "web_rating_differences.csv."
)
_MOST_NAMED = 4
_PLOTTED = ("annoying", "distracting", "satisfied")


def shaded_table(table: pd.DataFrame, colours: str, limits: tuple[float, float], digits: int) -> Any:
    """A figure of a table that is too wide to print, with each number on a shade."""
    names = RowLabels(table.index)
    figure, axes = new_figure(height_in=1.1 + 1.2 * names.height_in)
    shades = axes.imshow(table, cmap=colours, vmin=limits[0], vmax=limits[1], aspect="auto")
    for (row, column), value in np.ndenumerate(table.to_numpy()):
        if np.isfinite(value):
            ink = "white" if sum(shades.to_rgba(value)[:3]) < 1.5 else "black"
            axes.text(column, row, rounded(value, digits), ha="center", va="center", size=8, color=ink)
    axes.set_xticks(range(table.shape[1]), list(table.columns), rotation=35, ha="right")
    names.put_on(axes)
    return figure


def against_ad_free(ratings: pd.DataFrame, paired: bool) -> pd.DataFrame:
    """One rating of each experience minus that of the ad-free page: within people if `paired`."""
    control = ratings[ratings["experience"] == AD_FREE]
    tests = {}
    for name, own in ratings[ratings["experience"] != AD_FREE].groupby("experience"):
        both = pd.concat([own.assign(page="ads"), control.assign(page="none")])
        if paired:
            both = both[both.duplicated("participant", keep=False)]
        tests[name] = compare(both, "value", "page").drop(columns=["a", "b"])
    table = stacked(tests, "experience")
    return table.assign(p_holm=holm(table["p"].to_numpy())) if len(table) else table


def ratings_summary(ratings: pd.DataFrame, labels: dict[str, str], settings: WebBlock) -> Summary:
    if ratings.empty:
        return Summary(sections=[Section(_TITLE, [Note("Nobody rated a page.")])])
    # Nobody may have given a rating in its present wording.
    given = set(ratings["rating"])
    each = {name: ratings[ratings["rating"] == name] for name in PAGE_RATINGS + AD_RATINGS if name in given}
    counts = pd.crosstab([ratings["rating"], ratings["experience"]], ratings["value"]).reindex(
        columns=_POINTS, fill_value=0
    )
    means = stacked({name: level_means(own, "value", "experience") for name, own in each.items()}, "rating")
    means[["low", "high"]] = means[["low", "high"]].clip(1, 5)
    paired = settings.design == "multi"
    control = stacked(
        {name: against_ad_free(each[name], paired) for name in each if name in PAGE_RATINGS}, "rating"
    )
    between_ads = {
        name: compare(own[own["experience"] != AD_FREE], "value", "experience") for name, own in each.items()
    }
    tables = {
        "web_ratings": ratings,
        "web_rating_means": means.join(counts.add_prefix("count_"), on=["rating", "experience"]),
        "web_rating_differences": stacked(between_ads, "rating"),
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
        control = control.assign(p_holm=holm(control["p"].to_numpy(float)))
        parts.append(_against_ad_free_table(control, labels, paired))
        findings += cost_findings(control[control["rating"] == "satisfied"].dropna(subset="p"), labels)
    methods = "Ratings were compared between people by Welch's t tests, with Holm's correction."
    if paired:
        methods = (
            "Ratings were compared by t tests with the person as the unit, paired as far as the same people "
            "gave both, with Holm's correction."
        )
    summary = Summary(
        {name: table for name, table in tables.items() if len(table)},
        [Section(_TITLE, parts)],
        findings,
        [methods],
    )
    if (means["rating"] == "annoying").sum() < 2:
        return summary
    # Every rating gets its table; ten plots would drown the report.
    for name, own in each.items():
        items = own.rename(columns={"experience": "item"})
        scale = rating_scale_summary(items, f"web_{name}", _SCALE_TITLE, labels)
        summary += scale if name == "annoying" else Summary(scale.tables)
    return summary


def _against_ad_free_table(tests: pd.DataFrame, labels: dict[str, str], paired: bool) -> Table:
    cells = []
    for row in tests.to_dict("records"):
        cell = interval(row["difference"], row["low"], row["high"])
        cells.append(f"{cell} *" if row["p_holm"] < EXPLORATORY_ALPHA else cell)
    shown = tests.assign(cell=cells).pivot(index="experience", columns="rating", values="cell")
    caption = (
        f"Against the page without ads, {'within' if paired else 'between'} people, with 95% intervals. "
        f"* marks a difference {STRICTLY}, after Holm's correction for the whole table."
    )
    return Table(caption, _by_experience(shown[list(tests["rating"].unique())], labels))


def _by_experience(wide: pd.DataFrame, labels: dict[str, str]) -> pd.DataFrame:
    wide = wide.loc[[name for name in labels if name in wide.index]].rename(
        index=labels, columns=str.capitalize
    )
    return wide.rename_axis(index="Experience", columns=None).reset_index()


def cost_findings(tests: pd.DataFrame, labels: dict[str, str]) -> list[str]:
    if tests.empty:
        return []
    lower = reliable(tests[tests["difference"] < 0]).sort_values("difference")
    if lower.empty:
        finding = "No experience left readers reliably less satisfied than the page without ads did."
        missed = min(-tests["low"].min(), WIDEST_GAP)
        if missed > 0:
            finding += f" The study could have missed a loss of up to {missed:.1f} scale points."
        return [finding]
    named = [
        f"“{labels[row['experience']]}” by {interval(-row['difference'], -row['high'], -row['low'], 1)}"
        for row in lower.to_dict("records")
    ]
    losses = with_others(named, _MOST_NAMED)
    return [
        f"{len(lower)} of {counted(len(tests), 'experience')} left readers reliably less satisfied than the "
        f"page without ads did, in points on the 1 to 5 scale with 95% intervals: {losses}."
    ]


def _distributions(counts: pd.DataFrame, labels: dict[str, str]) -> Figure:
    names = RowLabels(labels.values())
    figure, axes = new_figure(1, len(_PLOTTED), height_in=1.3 + names.height_in, sharey=True)
    rows = np.arange(len(labels))
    for one, rating in zip(axes, _PLOTTED, strict=True):
        own = counts.reindex([(rating, name) for name in labels])
        shares = (100 * own.div(own.sum(axis=1), axis=0)).fillna(0)
        for point, shade in zip(_POINTS, _SHADES, strict=True):
            left = shares.cumsum(axis=1)[point] - shares[point]
            one.barh(rows, shares[point], left=left, color=shade, label=point if one is axes[0] else None)
        one.set(title=rating.capitalize(), xlim=(0, 100), xticks=[0, 50, 100], xlabel="People (%)")
    names.put_on(axes[0])
    figure.legend(loc="outside upper right", ncols=5, frameon=False)
    return Figure("web_ratings", "How many people gave each rating, from 1 (light) to 5 (dark).", figure)
