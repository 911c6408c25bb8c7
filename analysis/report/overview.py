"""What the report and the slides open with: which version or ad, how sure, why, and who took part."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from ...core.words import counted
from ..measures.kinds import measure_kinds
from ..scores.comparisons import BY_AD
from ..scores.splits import segment_groups
from ..scores.values import ALL_ADS, matching
from ..scores.verdicts import Verdict, compared_means, could_have_missed, nothing_found, series_of
from ..scores.wording import SeriesRow, capitalised, listed, lower_is_better, region_name, subject
from ..study.people import question_columns
from ..study.person import shown_study
from .cards import Card, Estimate, estimate, title_and_note
from .views import StimulusView

if TYPE_CHECKING:
    from ..study.pipeline import Results

_MOST_ANSWERS = 6
_MOST_VIEWS = 4
_MOST_GROUPS = 8
_BACKGROUND = ("age", "gender")


class Bar(NamedTuple):
    label: str
    estimate: Estimate
    is_leader: bool


class ChartedVerdict(NamedTuple):
    """A verdict, with what is needed to draw it."""

    verdict: Verdict
    title: str
    # A `share` runs from 0 to 1.
    kind: str
    unit: str
    # Versions in their own order. Ads from the foremost to the last.
    bars: list[Bar]
    # The pictures to put side by side, each with its words in `captions`.
    views: list[StimulusView]
    captions: list[str]
    # What a mean cannot go beyond. They may be infinite.
    limits: tuple[float, float]
    lower_is_better: bool


class Breakdown(NamedTuple):
    title: str
    counts: dict[str, int]


class Overview(NamedTuple):
    title: str
    subtitle: str
    # Such as "60 participants".
    participants: str
    # The reliable verdicts or, if there is none, the first. The first answer opens the report.
    answers: list[ChartedVerdict]
    # Why there is no answer, if there is none.
    why_no_answer: str
    # All the other verdicts, in brief.
    also: list[str]
    people: list[Breakdown]
    # What bears on the trust that the results deserve.
    cautions: list[str]


def overview(results: "Results", cards: Sequence[Card]) -> Overview:
    study, verdicts = results.study, results.verdicts
    told = [verdict for verdict in verdicts if verdict.is_reliable][:_MOST_ANSWERS] or verdicts[:1]
    rest = verdicts[len(told) :]
    also = [verdict.headline for verdict in rest if verdict.is_reliable]
    undecided = [verdict for verdict in rest if not verdict.is_reliable and not verdict.has_head_start]
    also += _together(results, undecided)
    also += [verdict.text for verdict in rest if verdict.has_head_start]
    noun = "simulated participant" if study.simulated else "participant"
    participants = counted(len(results.tables["people"]), noun)
    return Overview(
        title=study.config.title,
        subtitle=f"{participants} · {counted(len(cards), 'ad')}" if cards else participants,
        participants=participants,
        answers=[_answer(results, verdict, cards) for verdict in told],
        why_no_answer="" if told else _why_no_answer(results, cards),
        also=also,
        people=list(_breakdowns(results)),
        cautions=results.cautions,
    )


def _why_no_answer(results: "Results", cards: Sequence[Card]) -> str:
    study = results.study
    named = study.config.results.primary
    if named and not results.scores.series["is_primary"].any():
        measure = f"the primary measure ({listed([f'“{name}”' for name in named])})"
        if any(earlier.partition("@")[0] in named for earlier in shown_study(study).changes.questions):
            return f"Nobody has answered {measure} as it is now. Answers to its earlier form stand apart."
        return f"Nobody has a result for {measure} yet."
    if len(cards) > 1 or any(card.levels for card in cards):
        return "No primary measure has results for two ads, versions or conditions yet."
    return "There is nothing to compare yet. That takes two ads, versions or conditions."


class MeasureTitles:
    def __init__(self, results: "Results") -> None:
        self._kinds = measure_kinds(results.study)

    def of(self, series: SeriesRow) -> str:
        """With its region and what the number is, so that it can stand alone."""
        title, note = title_and_note(series, self._kinds[series["block"]][series["source"]])
        if series["topic"] == "attention":
            title = f"{title}: {region_name(series['region'])}"
        return f"{title} ({note})" if note else title


def _answer(results: "Results", verdict: Verdict, cards: Sequence[Card]) -> ChartedVerdict:
    series, means = series_of(results.scores, verdict), compared_means(results.scores, verdict)
    if verdict.by == BY_AD and not verdict.has_head_start:
        measured = matching(results.scores.series, **series[["block", "region", "measure"]])
        means = means.drop(measured["ad"][measured["has_head_start"]], errors="ignore")
        means = means.sort_values("mean", ascending=lower_is_better(series), kind="stable")
    bars = [
        Bar(_level_label(results, verdict.by, str(level)), estimate(row, series), level == verdict.leader)
        for level, row in means.iterrows()
    ]
    pictured = _pictured(verdict, list(means.index), cards)
    return ChartedVerdict(
        verdict=verdict,
        title=MeasureTitles(results).of(series),
        kind=series["kind"],
        unit=series["unit"],
        bars=bars,
        views=[view for view, _ in pictured],
        captions=[caption for _, caption in pictured],
        limits=(series["least"], series["most"]),
        lower_is_better=lower_is_better(series) and not verdict.has_head_start,
    )


def _level_label(results: "Results", by: str, level: str) -> str:
    if by == BY_AD:
        return results.labels.get(level, level)
    return f"{capitalised(by)} {level}" if len(level) <= 2 else level


def _pictured(verdict: Verdict, levels: list[str], cards: Sequence[Card]) -> list[tuple[StimulusView, str]]:
    """An ad's versions, or the ads at the two ends."""
    by_ad = {card.ad: card for card in cards}

    def views_of(ad: str) -> list[StimulusView]:
        views = by_ad[ad].views if ad in by_ad else []
        return [view for view in views if view.block == verdict.block] or views

    if verdict.by == BY_AD:
        ends = dict.fromkeys([*levels[:1], *levels[-1:]])
        return [(view, by_ad[ad].label) for ad in ends for view in views_of(ad)[:1]]
    if verdict.ad in ("", ALL_ADS):
        return []
    views = views_of(verdict.ad)
    if len(views) > _MOST_VIEWS:
        first_of_version: dict[str, StimulusView] = {}
        for view in views:
            first_of_version.setdefault(view.version, view)
        views = list(first_of_version.values())
    return [(view, view.caption or by_ad[verdict.ad].label) for view in views[:_MOST_VIEWS]]


def _together(results: "Results", verdicts: Sequence[Verdict]) -> Iterator[str]:
    """One statement for all the ads in which the same thing was tested to no result."""
    alike = defaultdict(list)
    for verdict in verdicts:
        alike[verdict.block, verdict.region, verdict.measure, verdict.by].append(verdict)
    for first, *others in alike.values():
        series = series_of(results.scores, first)
        missed = [one.missed for one in (first, *others) if not math.isnan(one.missed)]
        limit = could_have_missed(max(missed, default=math.nan), series)
        if not others:
            yield f"{first.headline} {limit}"
            continue
        ads = listed([f"“{results.labels.get(one.ad, one.ad)}”" for one in (first, *others)])
        untested = len(others) + 1 - len(missed)
        if untested and missed:
            limit += f" {untested} had too little data for a test."
        yield f"{nothing_found(bool(missed))} by {first.by} in {subject(series)} for {ads}. {limit}"


def _breakdowns(results: "Results") -> Iterator[Breakdown]:
    config, people = results.study.config, results.tables["people"]
    asked = {name: places[0].question for name, places in question_columns(results.study).items()}
    for name in dict.fromkeys([*config.factors, *config.results.segments, *_BACKGROUND]):
        if name not in people:
            continue
        order = config.factors.get(name) or getattr(asked.get(name), "options", ())
        counts = segment_groups(people[name], order).value_counts(sort=False)
        if len(counts) > _MOST_GROUPS:
            largest = counts.nlargest(_MOST_GROUPS - 1)
            rest = {counted(len(counts) - len(largest), "other group"): counts.sum() - largest.sum()}
            counts = pd.concat([largest, pd.Series(rest)])
        if counts.sum():
            title = asked[name].text if name in asked else capitalised(name)
            yield Breakdown(title, {str(group): int(count) for group, count in counts.items()})
