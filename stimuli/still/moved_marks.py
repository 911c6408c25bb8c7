"""Lets markings follow their pages when a PDF gains, loses or reorders some."""

from collections import defaultdict
from collections.abc import Mapping

from ...configs.regions import Regions
from ...configs.study import Study
from ..shown.likeness import content_id
from ..stimulus import StillStimulus, Stimulus


def with_contents(study: Study, regions: Regions, stimuli: Mapping[str, Stimulus]) -> Regions:
    """Each marking notes the picture that it is on. `stimuli` are by the names that regions.toml uses."""
    noted = {
        name: marking.model_copy(update={"content": content_id(study, stimuli[name])})
        for name, marking in regions.stimuli.items()
        if isinstance(stimuli.get(name), StillStimulus)
    }
    return regions.model_copy(update={"stimuli": regions.stimuli | noted})


def moved_marks(study: Study, regions: Regions, stimuli: Mapping[str, Stimulus]) -> dict[str, str]:
    """By the name of a marking whose picture now has another: that other name."""
    left = _left_behind(study, regions, stimuli)
    if not left:
        return {}
    free = defaultdict(list)
    for name, one in stimuli.items():
        if isinstance(one, StillStimulus) and (name in left or name not in regions.stimuli):
            free[content_id(study, one)].append(name)
    moves = {}
    for name in left:
        if places := free[regions.stimuli[name].content]:
            moves[name] = places.pop(0)
    return moves


def _left_behind(study: Study, regions: Regions, stimuli: Mapping[str, Stimulus]) -> list[str]:
    """Markings that are not on the picture they were made for, in the order of the pages."""
    names = [name for name in dict.fromkeys([*stimuli, *regions.stimuli]) if name in regions.stimuli]
    left = []
    for name in names:
        content = regions.stimuli[name].content
        if content and (name not in stimuli or content_id(study, stimuli[name]) != content):
            left.append(name)
    return left


def follow_pages(
    study: Study, regions: Regions, stimuli: Mapping[str, Stimulus]
) -> tuple[Regions, dict[str, str], list[str]]:
    """The markings on their pages, the moves that took, and the names of those that were set aside.

    One whose picture is gone stays, since that may be a corrected export of it, unless the marked pages
    next to it have moved. It is then kept under a name that no page has.
    """
    moves = moved_marks(study, regions, stimuli)
    if not moves:
        return regions, {}, []
    marked = [name for name in stimuli if name in regions.stimuli]
    unplaced = set(_left_behind(study, regions, stimuli)) - set(moves)
    placed = [name for name in marked if name not in unplaced]
    aside = []
    for at, name in enumerate(marked):
        if name not in unplaced:
            continue
        before = [other for other in marked[:at] if other in placed]
        after = [other for other in marked[at:] if other in placed]
        neighbours = before[-1:] + after[:1]
        is_displaced = name in moves.values()
        if is_displaced or any(neighbour in moves for neighbour in neighbours):
            aside.append(name)
    names = moves | {name: f"{name}@{regions.stimuli[name].content[:6]}" for name in aside}
    markings = {names.get(name, name): marking for name, marking in regions.stimuli.items()}
    return regions.model_copy(update={"stimuli": markings}), moves, aside
