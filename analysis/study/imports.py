"""What the report says of imported recordings: what is in no result, and what was assumed."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from ...configs.study import Study
from ...core.errors import UserError
from ...core.session import Session, read_session
from ...core.trials import LATER_VIEWING, UNMATCHED
from ...core.words import in_words
from .roll import take_roll

_NAMED = 10
_LEFT_OUT = {
    UNMATCHED: "The imported showings of {}, which were matched to no picture or video. Import the "
    "recordings again with the folder of stimuli.",
    LATER_VIEWING: "The third and later viewings of {}.",
    "no onsets": "The recordings of {}, since nothing says what they showed when. Import them again with a "
    "pattern or a table for the onsets.",
}


def _imported(study: Study, tables: tuple[str, ...]) -> Iterator[tuple[str, Session]]:
    for record in take_roll(study).records:
        for part in record.parts:
            if part.origin == "imported":
                with suppress(UserError):  # It is reported by whatever reads its data.
                    yield record.participant, read_session(part.path, tables)


def left_out_of_imports(study: Study) -> list[str]:
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for participant, session in _imported(study, ("events",)):
        trials = session.trials
        if trials.empty:
            names["no onsets"][participant] = None
        for kind, stimulus in zip(trials["kind"], trials["stimulus"], strict=True):
            names[kind][stimulus] = None
    return [
        sentence.format(_listed(list(names[kind]))) for kind, sentence in _LEFT_OUT.items() if names[kind]
    ]


def assumed_screens(study: Study) -> list[str]:
    people: dict[str, dict[str, None]] = defaultdict(dict)
    for participant, session in _imported(study, ()):
        if assumed := session.attrs.get("screen_assumed"):
            people[assumed][participant] = None
    return [
        f"The screen's {assumed} had to be assumed when {_listed(list(own))} came into the study, so their "
        "figures in degrees are rough."
        for assumed, own in people.items()
    ]


def _listed(names: list[str]) -> str:
    return in_words(names if len(names) <= _NAMED else [*names[:_NAMED], f"{len(names) - _NAMED} more"])
