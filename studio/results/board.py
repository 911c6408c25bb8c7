"""One state of a study's results, with each part of the page worked out when it is first asked for."""

from dataclasses import replace
from functools import cache, cached_property, lru_cache, partial
from typing import Any, NamedTuple

from ...analysis.report.cards import Card, ad_cards
from ...analysis.report.groups import Grouping, further_groupings, groupings
from ...analysis.report.overview import Overview, overview
from ...analysis.report.views import StimulusView, region_colours, study_views
from ...analysis.study.live import Current, LiveResults
from ...analysis.study.moved_regions import REDRAWN_BLOCKS
from ...analysis.study.pipeline import Results
from ...analysis.study.state import is_recording
from ...configs.study import Study
from . import findings, people, scorecards

# More groups than this are not drawn side by side.
_MOST_GROUPS = 4
# Each group's map is drawn over the same picture.
_PICTURES_KEPT = 8


class Choice(NamedTuple):
    """What the user has picked."""

    name: str
    ad: str = ""
    by: str = ""
    level: str = ""
    only: str = ""


class Board:
    def __init__(self, current: Current) -> None:
        self.current = current
        self.cards = cache(self._cards)
        # By ad, grouping and group.
        self.timelines: dict[tuple[str, str, str], Any] = {}

    @property
    def results(self) -> Results:
        assert self.current.results
        return self.current.results

    @cached_property
    def views(self) -> list[StimulusView]:
        views = study_views(self.results.catalogue, self.results.tables)
        if self.current.by_block is None:  # other blocks' pictures depend on their own tables
            blocks = [block.name for block in self.results.study.blocks if isinstance(block, REDRAWN_BLOCKS)]
            views = [view for view in views if view.block in blocks]
        drawn = lru_cache(_PICTURES_KEPT)(lambda view, longest_px: view.draw(longest_px))
        return [replace(view, draw=partial(drawn, view)) for view in views]

    @cached_property
    def colours(self) -> dict[str, str]:
        return region_colours(self.views)

    def _cards(self, by: str) -> list[Card]:
        return ad_cards(self.results, self.views, by)

    @cached_property
    def overview(self) -> Overview:
        return overview(self.results, self.cards(""))

    @cached_property
    def groupings(self) -> dict[str, Grouping]:
        return {one.by: one for one in groupings(self.results)}

    def groups(self, by: str, level: str) -> dict[str, list[str] | None]:
        """The people of each group that is drawn, by its level. "" is everyone."""
        levels = self.groupings[by].people if by in self.groupings else {}
        if level in levels:
            return {level: levels[level]}
        return dict(levels) if 1 < len(levels) <= _MOST_GROUPS else {"": None}

    def page(self, choice: Choice) -> dict[str, Any]:
        current = self.current
        page = {
            "state": current.state,
            "study_state": current.study_state,
            "stage": current.stage,
            "is_recording": is_recording(current.inputs.study),
        }
        if current.results is None:
            return page
        choice = self._possible(choice)
        return page | {
            "choice": choice._asdict(),
            "people": len(self.results.tables["people"]),
            "ads": [[card.ad, card.label] for card in self.cards("")],
            "groupings": [_grouping(one) for one in self.groupings.values()],
            "further_groupings": [_grouping(one) for one in further_groupings(self.results)],
            "has_recall": "recall_codes" in self.results.tables,
            "content": _as_objects(_CONTENTS[choice.name](self, choice)),
        }

    def _possible(self, choice: Choice) -> Choice:
        """An address may name an ad or a group that has since gone."""
        if choice.ad not in (card.ad for card in self.cards("")):
            choice = choice._replace(ad="")
        if choice.name == "ad" and not choice.ad:
            choice = choice._replace(name="ads")
        if choice.name == "recall" and "recall_codes" not in self.results.tables:
            choice = choice._replace(name="summary")
        if choice.by not in self.groupings:
            return choice._replace(by="", level="")
        return choice if choice.level in self.groupings[choice.by].people else choice._replace(level="")


_CONTENTS = {
    "summary": findings.summary,
    "comparisons": findings.comparisons,
    "ads": scorecards.all_ads,
    "ad": scorecards.one_ad,
    "people": people.everyone,
    "recall": people.recall_codes,
    "save": scorecards.film_choices,
}


def _grouping(grouping: Grouping) -> dict[str, Any]:
    return grouping._asdict() | {"people": [[level, len(own)] for level, own in grouping.people.items()]}


def _as_objects(value: Any) -> Any:
    """JSON would make lists of named tuples."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _as_objects(one) for key, one in value.items()}
    return [_as_objects(one) for one in value] if isinstance(value, list | tuple) else value


class Boards:
    """Of people and of rehearsals, which never share anything."""

    def __init__(self) -> None:
        self._live = {False: LiveResults(), True: LiveResults()}
        self._latest: dict[bool, Board] = {}

    def current(self, study: Study) -> Board:
        current = self._live[study.simulated].current(study)
        board = self._latest.get(study.simulated)
        if board is None or board.current.state != current.state:
            board = Board(current)
            self._latest[study.simulated] = board
        return board

    def latest(self, simulated: bool) -> Board | None:
        return self._latest.get(simulated)
