"""A web block's own rows of the measures table: ratings, rank and viewability."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from ....configs.blocks.web import AD_RATINGS, PAGE_RATINGS, WebBlock
from ....configs.questions import ScaleQuestion
from ....configs.regions import WHOLE
from ....configs.study import Study
from ....stimuli.shown.earlier import earlier_questions
from ....stimuli.web.experiences import AD_FREE
from ...measures.answers import built_in_name, scale_kind
from ...measures.measure import MeasureKind
from ...study.person import Person
from ...study.rows import joined

# The region that all the ads of a page make together.
AD = "ad"
_OF_THE_PAGE = [
    MeasureKind("comprehension", "Understood", "share", "", "1 for the right answer about the article."),
]
OF_THE_AD = [
    MeasureKind(
        "viewable",
        "Viewable",
        "share",
        description="1 if the ad, or any of a web page's, was viewable by the Media Rating Council's rule.",
    ),
    MeasureKind(
        "in_view_s", "Time in view", "amount", "s", "Time for which enough of an ad was in the window."
    ),
    MeasureKind("ad_clicks", "Clicks", "amount", "", "Clicks on the ads."),
]
_RANK = MeasureKind(
    "rank",
    "Rank, where 1 is liked most",
    "number",
    description="The experience's place among those that the person ranked. 1 is liked most.",
    values=(1, 2, 3),
)


def web_kinds(study: Study, block: WebBlock) -> list[MeasureKind]:
    texts = block.texts
    kinds = []
    for name in PAGE_RATINGS + AD_RATINGS:
        kinds.append(_rating_kind(name, getattr(texts, name), texts.options_of(name)))
    kinds += [_rating_kind(one.name, one.text, one.options) for one, _ in _earlier_ratings(study, block)]
    if block.design == "multi":
        kinds.append(replace(_RANK, topic="answer") if has_comparable_ranks(block) else _RANK)
    return [*kinds, *_OF_THE_PAGE, *OF_THE_AD]


def has_comparable_ranks(block: WebBlock) -> bool:
    """Unless all experiences meet the same rivals, only the model's scores compare them, not mean ranks."""
    return block.assignment == "balanced" and not block.earlier_rankings


def _rating_kind(name: str, text: str, options: Sequence[str]) -> MeasureKind:
    # Ratings run from 1 to 5 whatever their words. "How creepy did it seem?" makes no heading by itself.
    return replace(scale_kind(name, text, options, values=(1, 2, 3, 4, 5)), title=name.capitalize())


def _earlier_ratings(study: Study, block: WebBlock) -> Iterator[tuple[ScaleQuestion, str]]:
    """Those that have since been reworded, each with the rating that it was."""
    for question in earlier_questions(study, block):
        rating = built_in_name(question, block)
        if isinstance(question, ScaleQuestion) and rating in PAGE_RATINGS + AD_RATINGS:
            yield question, rating


def earlier_rating_rows(person: Person, block: WebBlock) -> Iterator[pd.DataFrame]:
    for question, rating in _earlier_ratings(person.study, block):
        answers = person.answers_in(block)
        rows = answers.loc[answers["question"] == question.name, ["stimulus", "value"]]
        yield rows.assign(measure=question.name, region=_region_of(rating))


def _region_of(rating: str) -> str:
    return WHOLE if rating in PAGE_RATINGS else AD


def web_measures(pages: pd.DataFrame, ratings: pd.DataFrame, rankings: pd.DataFrame) -> pd.DataFrame:
    """From one person's rows, in which an experience comes once."""
    stimulus_of = dict(zip(pages["experience"], pages["stimulus"], strict=True))
    rated = pd.DataFrame(
        {
            "stimulus": ratings["experience"].map(stimulus_of),
            "region": ratings["rating"].map(_region_of),
            "measure": ratings["rating"],
            "value": ratings["value"],
        }
    )
    ranked = pd.DataFrame(
        {
            "stimulus": rankings["item"].map(stimulus_of),
            "region": AD,
            "measure": "rank",
            "value": rankings["rank"],
        }
    )
    understood = pages.melt("stimulus", ["comprehension"], "measure").dropna(subset="value")
    with_ads = pages[pages["experience"] != AD_FREE]
    with_ads = with_ads.assign(viewable=(with_ads["viewable_ads"] > 0).astype(float))
    shown = with_ads.melt("stimulus", [kind.name for kind in OF_THE_AD], "measure").assign(region=AD)
    # A page that was begun twice has no times.
    shown["reason"] = shown["value"].isna().map({True: "repeated", False: ""})
    return joined([rated, ranked, understood, shown])
