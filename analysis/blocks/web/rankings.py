"""The ranking of the experiences, and their scores from 1 to 5."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ....configs.blocks.web import WebBlock
from ....core.errors import UserError
from ....core.words import counted, with_others
from ....stimuli.web.earlier import earlier_rankings
from ....stimuli.web.experiences import WebContent
from ...preference.ranking import Ranking, rank_items
from ...report.figures import interval_plot
from ...report.parts import Figure, Note, Part, Section, Summary, Table, interval
from ...report.scales import with_labels
from ...scores.comparisons import EXPLORATORY_ALPHA
from ...scores.primary import has_verdict
from ..claims import STRICTLY, preference_finding, reliable
from .measures import has_comparable_ranks

_TITLE = "Ranking of the ad experiences"
_MOST_NAMED = 4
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
    settings = web.settings
    earlier = earlier_rankings(web)
    if own.empty:
        if settings.design != "multi":
            return Summary(), None
        return Summary(sections=[Section(_TITLE, [Note("Nobody ranked their ads.")])]), None
    rankings = pd.concat([earlier, own], ignore_index=True) if len(earlier) else own
    tables = {"web_rankings": rankings}
    places = unanimous_places(rankings)
    findings = _unanimous_findings(places, labels)
    try:
        fit = fit_ranking(rankings, settings, settings.anchors)
    except UserError as error:
        note = Note(f"There is no ranking yet. {with_labels(error, labels)}")
        return Summary(tables, [Section(_TITLE, [*findings, note])], findings), None

    table, tests = fit.table.copy(), fit.differences()
    table.insert(1, "label", [labels.get(name, name) for name in table["item"]])
    table.insert(2, "people", table["item"].map(rankings["item"].value_counts()))
    tables |= {"web_scores": table, "web_score_differences": tests}
    beaten = reliable(tests).groupby("a").size()
    always = table["item"].map("always " + places["place"]).fillna("")
    shown = {
        "Experience": table["label"],
        "People": table["people"],
        "Score, 1 to 5": [
            interval(*row) or words for row, words in zip(table[_SCORES].to_numpy(), always, strict=True)
        ],
        "Log ability": table["ability"],
        "SE": table["se"],
        "Reliably beats": [
            "" if np.isnan(ability) else str(beaten.get(name, 0))
            for name, ability in zip(table["item"], table["ability"], strict=True)
        ],
    }
    parts: list[Part] = [
        "Each person chose the least and the most preferred of three experiences, and these choices are "
        "joined into one scale. Overlapping intervals are no test: web_score_differences.csv tests each "
        "pair.",
        *findings,
    ]
    if table["score"].notna().any():
        score, low, high = table[_SCORES].to_numpy().T
        names = table["label"].mask(
            np.isnan(score), table["label"] + " (" + always.replace("", "no score") + ")"
        )
        figure = interval_plot(list(names), score, low, high, "Score (5 is most preferred)")
        parts.append(Figure("web_scores", "Preference scores with 95% intervals.", figure))
    caption = (
        f"“Reliably beats” counts the scored experiences that rank lower {STRICTLY}, allowing for all pairs "
        "by Holm's method. These tests of the model are exploratory."
    )
    doubtful = table[_SCORES].isna().to_numpy().any()
    notes = with_labels(" ".join(fit.notes), labels)
    parts += [Table(caption, pd.DataFrame(shown)), Note(notes) if doubtful else notes]
    if not has_verdict(web.study.config, "rank", by_default=has_comparable_ranks(settings)):
        findings.append(_tested_finding(table, tests, labels))
    return Summary(tables, [Section(_TITLE, parts)], findings, [_method(settings, rankings, earlier)]), fit


def _method(settings: WebBlock, rankings: pd.DataFrame, earlier: pd.DataFrame) -> str:
    people = f"{rankings['participant'].nunique()} people"
    if len(earlier):
        people += f", {earlier['participant'].nunique()} of them from an earlier phase,"
    rescaled = "log worths" if settings.rescale == "ability" else "worths"
    return (
        f"The rankings of {people} were fitted by the {settings.model.title()} model, and the "
        f"{rescaled} were rescaled from 1 to 5. Intervals treat the "
        "person as the unit and include the anchors' uncertainty."
    )


def by_mean_rank(rankings: pd.DataFrame) -> list[str]:
    """Best first. It serves where no scale can be fitted."""
    if rankings.empty:
        return []
    return list(rankings.groupby("item")["rank"].mean().sort_values(kind="stable").index)


def unanimous_places(rankings: pd.DataFrame) -> pd.DataFrame:
    """By item that everyone put first or everyone put last: `place, people, p`.

    `p` is the chance of that in rankings made at random, allowing for every item and both ends.
    """
    rankings = rankings[rankings.duplicated("participant", keep=False)]
    own = rankings.groupby("participant")["rank"]
    rows = rankings.assign(
        first=rankings["rank"] == own.transform("min"),
        last=rankings["rank"] == own.transform("max"),
        chance=1 / own.transform("size"),
    )
    table = rows.groupby("item").agg(
        first=("first", "all"), last=("last", "all"), people=("rank", "size"), p=("chance", "prod")
    )
    table["p"] = (2 * len(table) * table["p"]).clip(upper=1)
    table["place"] = np.where(table["first"], "first", "last")
    return table.loc[table["first"] | table["last"], ["place", "people", "p"]].sort_values("p")


def _unanimous_findings(places: pd.DataFrame, labels: dict[str, str]) -> list[str]:
    """These have no finite score, so no test of the scores can speak of them."""
    sentences = []
    for place in ("first", "last"):
        own = places[places["place"] == place]
        for is_reliable, rows in own.groupby(own["p"] < EXPLORATORY_ALPHA, sort=False):
            named = [
                f"“{labels.get(name, name)}” ({counted(people, 'ranking')})"
                for name, people in zip(rows.index, rows["people"], strict=True)
            ]
            ending = "" if is_reliable else ", but in too few to rule out chance"
            sentences.append(f"{with_others(named, _MOST_NAMED)} came {place} in every ranking{ending}.")
    return [" ".join(sentences)] if sentences else []


def _tested_finding(table: pd.DataFrame, tests: pd.DataFrame, labels: dict[str, str]) -> str:
    placed = int(table["ability"].count())
    opening, things = "", "experiences"
    if placed < len(table):
        opening = f"Only {placed} of the {len(table)} experiences can be put on the scale so far. "
        things = "experiences on the scale"
    return opening + preference_finding(
        tests, labels, things, lambda log_odds: f"{np.exp(log_odds):.1f}", "odds of {} to 1"
    )
