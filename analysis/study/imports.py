"""What the report says of imported recordings: what is in no result, and what was assumed."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...core.errors import UserError
from ...core.session import read_session
from ...core.trials import LATER_VIEWING, UNMATCHED
from ...core.words import with_more
from .roll import Roll

_NAMED = 10
_LEFT_OUT = {
    UNMATCHED: "The imported showings of {}, which were matched to no picture or video. Import the "
    "recordings again with the folder of stimuli.",
    "other": "The imported showings of {}, which are no pictures or videos.",
    LATER_VIEWING: "The third and later viewings of {}.",
    "no onsets": "The recordings of {}, since nothing says what they showed when. Import them again with a "
    "pattern or a table for the onsets.",
}


class _Import(NamedTuple):
    # The kind and the stimulus of each trial.
    shown: list[tuple[str, str]]
    # Those of the screen's figures that were assumed, in words.
    assumed: str


def _imports(roll: Roll) -> Iterator[tuple[str, _Import]]:
    for record in roll.records:
        for part in record.parts:
            if part.origin == "imported":
                state = part.path.stat()
                with suppress(UserError):  # It is reported by whatever reads its data.
                    yield record.participant, _read(part.path, state.st_size, state.st_mtime_ns)


@lru_cache(maxsize=50_000)
def _read(path: Path, *_state: int) -> _Import:
    session = read_session(path, ["events"])
    shown = list(zip(session.trials["kind"], session.trials["stimulus"], strict=True))
    return _Import(shown, session.attrs.get("screen_assumed", ""))


def left_out_of_imports(roll: Roll) -> list[str]:
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for participant, imported in _imports(roll):
        if not imported.shown:
            names["no onsets"][participant] = None
        for kind, stimulus in imported.shown:
            names[kind][stimulus] = None
    return [
        sentence.format(with_more(list(names[kind]), _NAMED))
        for kind, sentence in _LEFT_OUT.items()
        if names[kind]
    ]


def assumed_screens(roll: Roll) -> list[str]:
    people: dict[str, dict[str, None]] = defaultdict(dict)
    for participant, imported in _imports(roll):
        if imported.assumed:
            people[imported.assumed][participant] = None
    return [
        f"The screen's {assumed} had to be assumed for the imported recordings of "
        f"{with_more(list(own), _NAMED)}, so their figures in degrees are rough."
        for assumed, own in people.items()
    ]
