"""The ranking of the experiences, and their scores from 1 to 5."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ....configs.blocks.web import WebBlock
from ....core.errors import UserError
from ....stimuli.web.earlier import earlier_rankings
from ....stimuli.web.experiences import WebContent
from ...preference.ranking import Ranking, rank_items
from ...report.figures import interval_plot
from ...report.parts import Figure, Note, Part, Section, Summary, Table, interval, p_value

_TITLE = "Ranking of the ad experiences"
_SCORES = ["score", "score_low", "score_high"]


def fit_ranking(rankings: pd.DataFrame, settings: WebBlock, anchors: tuple[str, str] | None) -> Ranking:
    """Where the anchors cannot carry a scale, abilities are still given, but no scores."""
    options = {"rescale": settings.rescale, "partial": True}
    try:
        return rank_items(rankings, settings.model, anchors=anchors, **options)
    except UserError as error:
        fit = rank_items(rankings, settings.model, **options)
        return replace(
            fit,
            table=fit.table.assign(**dict.fromkeys(_SCORES, np.nan)),
            notes=[f"There are no scores. {error}"],
        )


def ranking_summary(
    own: pd.DataFrame, web: WebContent, labels: dict[str, str]
) -> tuple[Summary, Ranking | None]:
    settings, earlier = web.settings, earlier_rankings(web)
    if own.empty:
        sections = [Section(_TITLE, [Note("Nobody ranked their ads.")])] * (settings.design == "multi")
        return Summary(sections=sections), None
    rankings = pd.concat([earlier, own], ignore_index=True) if len(earlier) else own
    tables = {"web_rankings": rankings}
    try:
        fit = fit_ranking(rankings, settings, settings.anchors)
    except UserError as error:
        return Summary(tables, [Section(_TITLE, [Note(f"There is no ranking yet. {error}")])]), None

    table, tests = fit.table.copy(), fit.differences()
    table.insert(1, "label", [labels.get(name, name) for name in table["item"]])
    table.insert(2, "people", table["item"].map(rankings["item"].value_counts()))
    tables |= {"web_scores": table, "web_score_differences": tests}
    scored = table.dropna(subset="score")
    beaten = tests[tests["p_holm"] < 0.05].groupby("a").size()
    shown = {
        "Experience": table["label"],
        "People": table["people"],
        "Score, 1 to 5": [interval(*row) for row in table[_SCORES].to_numpy()],
        "Log ability": table["ability"],
        "SE": table["se"],
        "Reliably beats": table["item"].map(beaten).fillna(0).astype(int),
    }
    parts: list[Part] = [
        "Each person chose the least and the most preferred of three experiences, and these choices are "
        "joined into one scale. Overlapping intervals are no test: web_score_differences.csv tests each "
        "pair."
    ]
    if len(scored):
        score, low, high = scored[_SCORES].to_numpy().T
        figure = interval_plot(list(scored["label"]), score, low, high, "Score (5 is most preferred)")
        parts.append(Figure("web_scores", "Preference scores with 95% intervals.", figure))
    caption = (
        "“Reliably beats” counts the experiences that rank lower at p < 0.05, allowing for all pairs by "
        "Holm's method."
    )
    doubtful = table[_SCORES].isna().to_numpy().any()
    parts += [Table(caption, pd.DataFrame(shown)), (Note if doubtful else str)(" ".join(fit.notes))]
    methods = (
        f"The rankings of {rankings['participant'].nunique()} people"
        + (f", {earlier['participant'].nunique()} of them from an earlier phase," if len(earlier) else "")
        + f" were fitted by the {settings.model.title()} model, and the "
        f"{'log ' * (settings.rescale == 'ability')}worths were rescaled from 1 to 5. Intervals treat the "
        "person as the unit and include the anchors' uncertainty."
    )
    return Summary(tables, [Section(_TITLE, parts)], [_finding(table, tests)], [methods]), fit


def _finding(table: pd.DataFrame, tests: pd.DataFrame) -> str:
    fitted = table.dropna(subset="ability")
    best, worst = fitted.iloc[0], fitted.iloc[-1]
    test = tests[(tests["a"] == best["item"]) & (tests["b"] == worst["item"])].iloc[0]
    among = (
        ""
        if len(fitted) == len(table)
        else f"Among the {len(fitted)} experiences that can be placed so far, "
    )
    if not test["p_holm"] < 0.05:
        return (
            f"{among}“{best['label']}” and “{worst['label']}” lie furthest apart in preference, but even "
            f"that difference is not yet reliable ({p_value(test['p_holm'])}, allowing for every pair)."
        )
    odds = interval(*np.exp(test[["difference", "low", "high"]].to_numpy(float)), digits=1)
    return (
        f"{among}“{best['label']}” was preferred most and “{worst['label']}” least: the odds between them "
        f"were {odds} to 1, {p_value(test['p_holm'])}. {(tests['p_holm'] < 0.05).sum()} of {len(tests)} "
        "pairs differ reliably."
    )
