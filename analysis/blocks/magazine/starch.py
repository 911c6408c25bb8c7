"""The three Starch scores: ad noted, brand associated and read most."""

from typing import Any

import pandas as pd

from ....core.bar_paper import MEASURES
from ....core.words import counted
from ...comparison import compare, holm, level_means, proportion_interval
from ...report.figures import BLUE, ORANGE, new_figure
from ...report.parts import Figure, Note, Part, Section, Summary, Table, interval, p_value
from ...report.row_labels import RowLabels

LABELS = {"noted": "Ad noted", "associated": "Brand associated", "read_most": "Read most"}
CONDITIONS = {"lab": "Lab", "home": "In home"}
_FAILED = {
    "forgot_issue": "did not remember the issue",
    "expected_test": "had expected the test",
    "seen_before": "had seen the issue before",
}


def starch_scores(exposures: pd.DataFrame) -> pd.DataFrame:
    """The share of readers who claim each measure, by condition and ad, with Wilson's 95% interval.

    All three are shares of everyone who was asked about the ad (Starch, 1923): whoever did not note it
    counts as a no for the other two.

    Parameters
    ----------
    exposures
        `condition, ad, noted, associated, read_most`, with 1 for yes, 0 for no and NaN for not asked.
    """
    claims = exposures.melt(["condition", "ad"], list(MEASURES), "measure").dropna()
    groups = claims.groupby(["condition", "ad", "measure"], sort=False)["value"]
    table = groups.agg(readers="size", score="mean").reset_index()
    low, high = proportion_interval(groups.sum().to_numpy(float), table["readers"].to_numpy(float))
    return table.assign(low=low.clip(0, 1), high=high.clip(0, 1))


def starch_summary(exposures: pd.DataFrame, readers: pd.DataFrame) -> Summary:
    asked = exposures.dropna(subset="noted")
    checks = _checks(readers)
    left_out = _left_out(readers)
    if asked.empty:
        sections = [Section("Recognition scores", checks)] if checks else []
        return Summary(sections=sections, findings=left_out, methods=left_out)
    scores = starch_scores(asked)
    means = pd.concat(level_means(asked, name, "condition").assign(measure=name) for name in MEASURES)
    means = means.assign(low=means["low"].clip(0), high=means["high"].clip(upper=1))
    means = means[["condition", "measure", "people", "mean", "low", "high"]].reset_index(drop=True)
    tables = {"starch": scores, "starch_means": means}
    present = [name for name in CONDITIONS if name in set(asked["condition"])]
    overall = _wide(means).loc[present].rename(index=CONDITIONS)
    overall.insert(0, "Readers", means.groupby("condition")["people"].max().loc[present].to_numpy())
    parts: list[Part] = [
        *checks,
        Table(
            "Percent of readers, averaged over the ads, with 95% intervals.",
            overall.rename_axis("Condition").reset_index(),
        ),
    ]
    mean_noted = means[means["measure"] == "noted"].set_index("condition")
    findings = [
        f"{CONDITIONS[name]}: readers said that they had noted {_percent(mean_noted.loc[name])} of the ads."
        for name in present
    ]
    if len(present) == 2:
        ordered = asked.assign(condition=pd.Categorical(asked["condition"], present))
        gaps = pd.concat(compare(ordered, name, "condition").assign(measure=name) for name in MEASURES)
        gaps = gaps.drop(columns="p_holm").reset_index(drop=True)
        tables["starch_lab_home"] = gaps
        parts += [
            f"{LABELS[row['measure']]}, lab minus in home: "
            f"{interval(*100 * row[['difference', 'low', 'high']], digits=1)} points, "
            f"{p_value(row['p_holm'])}, allowing for the three scores."
            for _, row in gaps.assign(p_holm=holm(gaps["p"].to_numpy(float))).dropna(subset="p").iterrows()
        ]
    noted = scores[scores["measure"] == "noted"].pivot(index="ad", columns="condition", values="score")
    order = noted.sort_values(present, ascending=False).index.tolist()
    caption = (
        "Each ad's scores with 95% intervals, sorted by how often it was noted. The order is no test of "
        "which ad did best. The numbers are in starch.csv."
    )
    parts.append(Figure("starch", caption, _figure(scores, order, present)))
    method = (
        "In an unannounced through-the-book test each advertisement was shown beside its facing page. "
        "Readers said whether they had noted it and, if so, whether they had noticed the brand and read at "
        "least half of the text. Scores are shares of all readers asked, with Wilson intervals for single "
        "advertisements and t intervals over readers for means."
    )
    return Summary(tables, [Section("Recognition scores", parts)], findings + left_out, [method, *left_out])


def _left_out(readers: pd.DataFrame) -> list[str]:
    reasons = readers["excluded"][readers["excluded"] != ""]
    if reasons.empty:
        return []
    phrases = [phrase for name, phrase in _FAILED.items() if reasons.str.contains(name).any()]
    return [
        f"The recognition answers of {counted(len(reasons), 'reader')} were left out, since they "
        f"{' or '.join(phrases)}."
    ]


def _checks(readers: pd.DataFrame) -> list[Part]:
    parts: list[Part] = []
    for name, phrase in _FAILED.items():
        failed = readers[readers[name].eq(True)]
        if len(failed):
            left_out = failed["excluded"].str.contains(name).all()
            fate = "Their answers are left out" if left_out else "They are kept; see magazine.exclude_if"
            parts.append(
                Note(f"{len(failed)} said that they {phrase}: {', '.join(failed['participant'])}. {fate}.")
            )
    if not parts and readers["expected_test"].notna().any():
        parts.append("Everyone who was asked remembered the issue, and nobody had expected the test.")
    return parts


def _percent(row: Any) -> str:
    spread = f" (95% interval {row['low']:.0%} to {row['high']:.0%})" if pd.notna(row["low"]) else ""
    return f"{100 * row['mean']:.0f}%{spread}"


def _wide(table: pd.DataFrame) -> pd.DataFrame:
    cells = [interval(*row, digits=0) for row in 100 * table[["mean", "low", "high"]].to_numpy(float)]
    wide = table.assign(cell=cells).pivot(index="condition", columns="measure", values="cell")
    return wide.reindex(columns=list(MEASURES)).rename(columns=LABELS).rename_axis(columns=None)


def _figure(scores: pd.DataFrame, order: list[str], conditions: list[str]) -> Any:
    names = RowLabels(order)
    figure, panels = new_figure(1, 3, height_in=1.2 + names.height_in, sharey=True)
    row_of = {ad: row for row, ad in enumerate(order)}
    styles = [(BLUE, "o"), (ORANGE, "s")]
    for axes, measure in zip(panels, MEASURES, strict=True):
        for at, (condition, (colour, marker)) in enumerate(zip(conditions, styles, strict=False)):
            own = scores[(scores["measure"] == measure) & (scores["condition"] == condition)]
            y = own["ad"].map(row_of) + 0.3 * (at - (len(conditions) - 1) / 2)
            axes.hlines(y, 100 * own["low"], 100 * own["high"], color=colour, linewidth=1.2)
            axes.plot(
                100 * own["score"], y, marker, color=colour, markersize=3.5, label=CONDITIONS[condition]
            )
        axes.set(xlim=(-2, 102), xlabel="% of readers")
        axes.set_title(LABELS[measure], fontsize=10)
        axes.grid(axis="x", color="#e4e8ec")
    names.put_on(panels[0])
    if len(conditions) > 1:
        figure.legend(
            *panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=2, frameon=False
        )
    return figure
