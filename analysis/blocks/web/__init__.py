"""A web block: the ranking of ad experiences, their ratings, and the attention that they got."""

from dataclasses import dataclass

import pandas as pd
from typing_extensions import override

from ....configs.blocks.web import AD_RATINGS, PAGE_RATINGS, WebBlock
from ....stimuli.labels import ad_labels
from ....stimuli.web.experiences import AD_FREE, WebContent
from ...measures.measure import MeasureKind
from ...report.parts import Summary
from ...study.person import Person
from ...study.rows import CommonRows, Rows, joined
from ..protocol import BlockAnalysis
from ..visits import trial_events, window_words
from .exposure import page_exposure
from .measures import AD, earlier_rating_rows, web_kinds, web_measures

_ABOUT = ["experience", "article", "creative", "position"]
# A page that was begun before is read and dismissed sooner.
_TIMES = ["reading_s", "in_view_s", "time_to_dismiss_s", "dismiss_delay_s"]
_GAZE = ["status", "fixation_count", "dwell_s", "dwell_share", "time_to_first_fixation_from_region_s"]


@dataclass(frozen=True)
class WebRows(Rows):
    pages: pd.DataFrame
    ratings: pd.DataFrame
    rankings: pd.DataFrame
    attention: pd.DataFrame


class WebAnalysis(BlockAnalysis[WebBlock, WebRows]):
    @override
    def exposure_names(self, trials: pd.DataFrame) -> list[str]:
        return ["reading"] * len(trials)

    @override
    def measure(self, person: Person, attention: pd.DataFrame) -> WebRows | None:
        trials = person.trials("answers", self.block)
        read = trials[trials["role"] == "exposure"]
        if read.empty:
            return None
        asked = trials[(trials["kind"] == "questions") & trials["stimulus"].isin(read["stimulus"])]
        # The lab's own questions have a trial of their own, and may be named as a rating is.
        checks = _events(person, asked, "comprehension")
        asked = asked[asked["trial"].isin([trial["trial"] for trial, _ in checks])]
        answers = person.answers[["trial", "question", "value"]].merge(asked[["trial", *_ABOUT]])
        ratings = answers[answers["question"].isin(PAGE_RATINGS + AD_RATINGS)].rename(
            columns={"question": "rating"}
        )

        gaze = attention[attention["region"] == AD].set_index("stimulus")[_GAZE]
        pages = pd.DataFrame(
            [page_exposure(person, one) for one in read.to_dict("records")], index=read.index
        )
        pages = pd.concat([read[["trial", "stimulus", *_ABOUT, "attempts"]], pages], axis=1)
        pages = pages.join(gaze, on="stimulus")
        pages.loc[pages["trial"].isin(person.repeated), _TIMES] = float("nan")
        correct = {trial["stimulus"]: event["correct"] for trial, event in checks}
        pages["comprehension"] = pages["stimulus"].map(correct).astype(float)

        rankings = _events(person, trials[trials["kind"] == "ranking"], "ranking")
        seen = set(read["experience"][~read["trial"].isin(person.unseen_ads)])
        ranked = [name for _, event in rankings for name in event["experiences"] if name in seen]
        if len(ranked) < 2:
            ranked = []
        ranking = pd.DataFrame(enumerate(ranked, 1), columns=pd.Index(["rank", "item"]))
        return WebRows(pages, ratings[[*_ABOUT, "rating", "value"]], ranking, attention)

    @override
    def kinds(self) -> list[MeasureKind]:
        return web_kinds(self.study, self.block)

    @override
    def measures(self, person: Person, rows: WebRows) -> pd.DataFrame:
        current = web_measures(rows.pages, rows.ratings, rows.rankings)
        return joined([current, *earlier_rating_rows(person, self.block)])

    @override
    def summarise(self, rows: WebRows, common: CommonRows) -> Summary:
        from .attention import attention_of_ads
        from .drivers import drivers_summary
        from .groups import demographic_groups, groups_summary
        from .rankings import by_mean_rank, ranking_summary
        from .ratings import ratings_summary

        web = WebContent(self.study, self.block)
        pages, ratings = rows.pages, rows.ratings
        known = ad_labels(self.study, self.block)
        names = sorted(set(pages["experience"]) | set(rows.rankings.get("item", ())))
        ranking, fit = ranking_summary(rows.rankings, web, known)
        scores = fit.table.set_index("item")["score"] if fit else pd.Series(dtype=float)
        # Every table and figure has the experiences in one order: no ads, then from best to worst.
        ranked = scores.index if fit else by_mean_rank(rows.rankings)
        order = [name for name in dict.fromkeys([AD_FREE, *ranked, *names]) if name in names]
        labels = {name: known.get(name, name) for name in order}
        groups = demographic_groups(self.study, self.block, common.people)
        return (
            Summary(methods=[_procedure(pages, self.block)])
            + ranking
            + ratings_summary(ratings, labels, self.block)
            + drivers_summary(ratings, scores)
            + attention_of_ads(pages, rows.attention, labels)
            + groups_summary(groups, ratings, rows.rankings, fit, self.block)
        )

    @override
    def of_nobody(self) -> Summary:
        from ...report.scales import without_result

        return without_result(
            "Ad experiences", "No page was read to its end and kept by the exclusion rules."
        )


def _events(person: Person, trials: pd.DataFrame, name: str) -> list[tuple[dict, dict]]:
    return [
        (trial, event) for trial in trials.to_dict("records") for event in trial_events(person, trial)[name]
    ]


def _procedure(pages: pd.DataFrame, settings: WebBlock) -> str:
    count = pages["experience"][pages["experience"] != AD_FREE].nunique()
    window = window_words(settings.phone_px if pages["phone"].any() else None)
    task = f"Each read one article, under one of {count} ad experiences or without ads."
    if count == 1:
        task = "Each read one article, with or without ads."
    if settings.design == "multi":
        task = (
            f"Each read four articles, one without ads and three under ad experiences chosen from {count} "
            f"by the {settings.assignment} design, and finally chose the least and the most preferred of "
            "the three."
        )
    scales = " or ".join(f"{scale:.0%}" for scale in sorted(pages["scale"].dropna().unique()))
    text = (
        f"Participants used a fictional news site in a browser that {window}, at a scale of {scales}, "
        f"following the Ad Experience Research Group (2016). {task} Articles, advertisers and order were "
        "counterbalanced. A comprehension question, three ratings of the page and seven of any ads "
        "followed each article."
    )
    if pages["comprehension"].notna().any():
        text += (
            f" Of the comprehension questions, {pages['comprehension'].mean():.0%} were answered correctly."
        )
    return text
