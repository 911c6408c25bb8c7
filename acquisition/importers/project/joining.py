"""Joins gaze to the events and the pulse that were recorded with it in files of their own."""

import pickle
from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from ....core.names import spelling_key
from ..export import UNIX_TIMES_S, Export
from ..recordings import span_s
from .outcome import ImportOutcome

# The heart's samples are kept for this long on either side of the gaze.
_MARGIN_S = 60


class _Outline(NamedTuple):
    """What is needed of a recording to tell which others belong with it."""

    path: Path
    program: str
    participant: str | None
    clock: str | None
    zero_unix_s: float | None
    span_s: tuple[float, float]
    holds: frozenset[str]


class _Pair(NamedTuple):
    gaze: int
    companion: int
    likeness: float


class Joiner:
    """Holds recordings back until all files have been read. Gaze waits on disk."""

    def __init__(self, scratch: Path, outcome: ImportOutcome) -> None:
        self._scratch, self._outcome = scratch, outcome
        self._gaze: list[_Outline] = []
        self._companions: list[Export] = []

    def holds_back(self, export: Export) -> bool:
        span = span_s(export)
        if export.zero_unix_s is None and span and UNIX_TIMES_S[0] < span[0] < UNIX_TIMES_S[1]:
            export.zero_unix_s = 0
        if export.gaze is None:
            if span:
                self._companions.append(export)
        elif export.clock is None and export.zero_unix_s is None:
            return False
        else:
            with (self._scratch / str(len(self._gaze))).open("wb") as file:
                pickle.dump(export, file, pickle.HIGHEST_PROTOCOL)
            self._gaze.append(_outline(export))
        return True

    def __len__(self) -> int:
        return len(self._gaze) + len(self._companions)

    def joined(self) -> Iterator[Export]:
        """Each recording of gaze with what belongs to it, and then whatever belongs to none."""
        pairs = self._pairs()
        for number in range(len(self._gaze)):
            with (self._scratch / str(number)).open("rb") as file:
                export: Export = pickle.load(file)
            for pair in pairs:
                if pair.gaze == number:
                    _join(export, self._companions[pair.companion])
            yield export
        used = {pair.companion for pair in pairs}
        yield from (export for number, export in enumerate(self._companions) if number not in used)

    def _pairs(self) -> list[_Pair]:
        gaze, companions = self._gaze, [_outline(export) for export in self._companions]
        possible = [
            _Pair(gaze_number, number, _likeness(one, companion))
            for gaze_number, one in enumerate(gaze)
            for number, companion in enumerate(companions)
            if companion.holds - one.holds
            and _overlap(one, companion)
            and not _are_two_people(one, companion)
        ]

        def are_rivals(pair: _Pair, other: _Pair) -> bool:
            """Two rooms record at once, so time alone does not say whose a pulse is."""
            if pair.gaze == other.gaze:
                return pair != other and bool(
                    companions[pair.companion].holds & companions[other.companion].holds
                )
            return pair.companion == other.companion and _overlap(gaze[pair.gaze], gaze[other.gaze])

        pairs = []
        for pair in possible:
            best_rival = max((other.likeness for other in possible if are_rivals(pair, other)), default=-1)
            if pair.likeness > best_rival:
                pairs.append(pair)
            elif pair.likeness == best_rival:
                self._outcome.note(
                    f"Neither times nor names say which gaze {companions[pair.companion].path} belongs to. "
                    "Import each person's files by themselves."
                )
        return pairs


def _outline(export: Export) -> _Outline:
    holds = set(export.heart)
    is_heart_alone = export.gaze is None and export.heart
    if (export.messages or export.showings) and not is_heart_alone:
        holds.add("events")
    return _Outline(
        path=export.path,
        program=export.program,
        participant=export.participant,
        clock=export.clock,
        zero_unix_s=export.zero_unix_s,
        span_s=span_s(export) or (0, 0),
        holds=frozenset(holds),
    )


def _shift_s(onto: Export | _Outline, other: Export | _Outline) -> float | None:
    """What to add to the other's times, if their clocks can be compared."""
    if onto.clock is not None and onto.clock == other.clock:
        return 0
    if onto.zero_unix_s is not None and other.zero_unix_s is not None:
        return other.zero_unix_s - onto.zero_unix_s
    return None


def _overlap(one: _Outline, other: _Outline) -> bool:
    if (shift_s := _shift_s(one, other)) is None:
        return False
    return other.span_s[0] + shift_s < one.span_s[1] and one.span_s[0] < other.span_s[1] + shift_s


def _are_two_people(one: _Outline, other: _Outline) -> bool:
    """Two programs may each have their own name for a person, but one program has not."""
    names = {spelling_key(name) for name in (one.participant, other.participant) if name}
    return one.program == other.program and len(names) > 1


def _likeness(gaze: _Outline, companion: _Outline) -> float:
    """How alike their names are, with the folders that they lie in."""
    own, other = (one.path.resolve().as_posix().casefold() for one in (gaze, companion))
    names_person = bool(gaze.participant) and str(gaze.participant).casefold() in other
    likeness = SequenceMatcher(None, own, other, autojunk=False).ratio()
    # That is at most 1, so a path that names the person goes before any that does not.
    return likeness + 1 if names_person else likeness


def _join(export: Export, companion: Export) -> None:
    shift_s = _shift_s(export, companion) or 0
    first_s, last_s = span_s(export) or (0, 0)
    for signal, table in companion.heart.items():
        table = table.assign(time_s=table["time_s"] + shift_s)
        is_near = table["time_s"].between(first_s - _MARGIN_S, last_s + _MARGIN_S)
        export.heart.setdefault(signal, table[is_near])
    export.messages += [(time_s + shift_s, text) for time_s, text in companion.messages]
    for one in companion.showings:
        offset_s = None if one.offset_s is None else one.offset_s + shift_s
        export.showings.append(replace(one, onset_s=one.onset_s + shift_s, offset_s=offset_s))
    export.resolution = export.resolution or companion.resolution
    export.notes += companion.notes
    by_time_of_day = ", by the time of day. That is as exact as the two devices' clocks agreed"
    export.notes.append(f"{companion.path} was joined to it{'' if companion.clock else by_time_of_day}.")
