"""What a feed adds to the measures of any context: likes, and how far a carousel was turned."""

import math

import pandas as pd
from typing_extensions import override

from ...measures.measure import MeasureKind
from ...study.person import Person
from ...study.rows import joined
from . import ContextAnalysis, ContextRows

_KINDS = [
    MeasureKind("liked", "Liked", "share", description="1 if the ad was left with its heart marked."),
    MeasureKind(
        "cards_seen", "Cards seen", "number", description="How many of a carousel's cards were shown."
    ),
]


class FeedAnalysis(ContextAnalysis):
    @override
    def kinds(self) -> list[MeasureKind]:
        return [*super().kinds(), *_KINDS]

    @override
    def measures(self, person: Person, rows: ContextRows) -> pd.DataFrame:
        """Only for ads that were reached."""
        names = ("ad_placed", "liked", "unliked", "card_shown")
        events = {name: person.session.events(name).reindex(columns=["trial", "stimulus"]) for name in names}
        own = []
        for ad in rows.ads[rows.ads["reached"] == 1].to_dict("records"):
            placed, liked, unliked, turned = (_cards(person, events[name], ad) for name in names)
            values = {"liked": len(liked) - len(unliked)}
            if len(placed) > 1:
                values["cards_seen"] = len({placed[0], *turned})
            for measure, value in values.items():
                known = {"value": math.nan, "reason": "repeated"} if ad["repeated"] else {"value": value}
                own.append({"stimulus": ad["stimulus"], "measure": measure} | known)
        return joined([super().measures(person, rows), pd.DataFrame(own)])


def _cards(person: Person, events: pd.DataFrame, ad: dict) -> list[str]:
    """The stimulus of each event that is about this ad."""
    in_visit = events["stimulus"][events["trial"] == ad["trial"]]
    return [stimulus for stimulus in in_visit if person.catalogue[stimulus].label == ad["stimulus"]]
