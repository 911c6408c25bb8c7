"""The ways in which a study's people can be grouped, for pictures and timelines of each group."""

from typing import TYPE_CHECKING, NamedTuple

from ..scores.comparisons import MAX_LEVELS
from ..scores.splits import listed_order, segment_groups
from ..scores.wording import capitalised
from ..study.people import question_columns

if TYPE_CHECKING:
    from ..study.pipeline import Results


class Grouping(NamedTuple):
    # As the `by` of the scorecards has it.
    by: str
    title: str
    is_condition: bool
    # By level, in order: its people.
    people: dict[str, list[str]]


def groupings(results: "Results") -> list[Grouping]:
    """The factors and segments that the scorecards are split by."""
    config, scored = results.study.config, set(results.scores.scorecards["by"].unique())
    names = dict.fromkeys([*config.factors, *config.results.segments])
    return [_grouping(results, name) for name in names if name in scored or name in config.results.segments]


def further_groupings(results: "Results") -> list[Grouping]:
    """The other questions and variables that could be segments."""
    config = results.study.config
    taken = {"participant", *config.factors, *config.results.segments}
    others = (_grouping(results, name) for name in results.tables["people"].columns if name not in taken)
    return [one for one in others if 2 <= len(one.people) <= MAX_LEVELS]


def _grouping(results: "Results", name: str) -> Grouping:
    config, column = results.study.config, results.tables["people"].set_index("participant")[name]
    groups = segment_groups(column, config.factors.get(name) or listed_order(config, name))
    people: dict[str, list[str]] = {str(level): [] for level in groups.cat.categories}
    for participant, level in groups.items():
        people[str(level)].append(str(participant))
    asked = question_columns(results.study).get(name)
    title = asked[0].question.text if asked else capitalised(name)
    return Grouping(name, title, name in config.factors, people)
