"""A web block's own rows of the measures table: ratings, rank and viewability."""

from dataclasses import replace

import pandas as pd

from ....configs.blocks.web import AD_RATINGS, PAGE_RATINGS, WebBlock
from ....configs.regions import WHOLE
from ....stimuli.web.experiences import AD_FREE
from ...measures.answers import scale_kind
from ...measures.measure import MeasureKind
from ...study.rows import joined

# The region that all the ads of a page make together.
AD = "ad"
_OF_THE_PAGE = [
    MeasureKind("comprehension", "Understood", "share", "", "1 for the right answer about the article."),
]
_OF_THE_AD = [
    MeasureKind(
        "viewable",
        "Viewable",
        "share",
        description="1 if an ad of the page was viewable, as the Media Rating Council defines it.",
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
)


def web_kinds(block: WebBlock) -> list[MeasureKind]:
    texts, kinds = block.texts, []
    for name in PAGE_RATINGS + AD_RATINGS:
        options = texts.satisfied_options if name == "satisfied" else texts.rating_options
        # The stored ratings run from 1 to 5 whatever their words, and "it" needs the question before it.
        kind = scale_kind(name, getattr(texts, name), options, values=(1, 2, 3, 4, 5))
        kinds.append(replace(kind, title=name.capitalize()))
    ranks = [_RANK] if block.design == "multi" else []
    return [*kinds, *ranks, *_OF_THE_PAGE, *_OF_THE_AD]


def web_measures(pages: pd.DataFrame, ratings: pd.DataFrame, rankings: pd.DataFrame) -> pd.DataFrame:
    """From one person's rows, in which an experience comes once."""
    stimulus_of = dict(zip(pages["experience"], pages["stimulus"], strict=True))
    rated = pd.DataFrame(
        {
            "stimulus": ratings["experience"].map(stimulus_of),
            "region": [WHOLE if name in PAGE_RATINGS else AD for name in ratings["rating"]],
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
    shown = with_ads.melt("stimulus", [kind.name for kind in _OF_THE_AD], "measure").assign(region=AD)
    return joined([rated, ranked, understood, shown])
