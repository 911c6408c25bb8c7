"""The roll of a study: every session, with its files checked against its ledger entry."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...configs.ledger import FINISHED, Entry, key_of, latest, read_entries, read_withdrawals, token_of
from ...configs.study import Study
from ...core.errors import UserError, suggest
from ...core.files import natural_key
from ...core.names import spelling_key
from ...core.parts import SessionPart, fullness, read_part
from .format_1 import identify


@dataclass
class Record:
    """One person's session."""

    session_id: str
    entry: Entry | None
    # The best copy of each part, in order, and the other copies.
    parts: list[SessionPart]
    copies: list[SessionPart]
    # Whether someone else has the same ID, as when two rooms' files were copied together.
    has_namesake: bool = False

    @property
    def name(self) -> str:
        return self.entry.participant if self.entry else self.parts[-1].participant

    @property
    def participant(self) -> str:
        """The ID in results and commands. Neither of two namesakes keeps the plain one."""
        return self.long_id if self.has_namesake else self.name

    @property
    def long_id(self) -> str:
        return f"{self.name}-{self.session_id[:6]}"

    @property
    def former_ids(self) -> list[str]:
        return self.entry.former_ids if self.entry else []

    @property
    def status(self) -> str:
        """The recording knows best that it was finished: a crash may have come before the entry's update."""
        last = self.parts[-1].status if self.parts else ""
        return self.entry.status if self.entry and last not in FINISHED else last

    @property
    def is_import(self) -> bool:
        return self.entry is None and self.parts[0].started_s is None

    @property
    def missing(self) -> list[int]:
        """The numbers of the parts that should be there and are not."""
        numbers = {part.number for part in self.parts}
        expected = max([*numbers, self.entry.parts if self.entry else 0])
        return [number for number in range(1, expected + 1) if number not in numbers]

    @property
    def keys(self) -> set[str]:
        """Everything by which a copy of this session, or of a piece of it, can be known."""
        keys = {self.session_id, *(part.key for part in self.parts)}
        if self.entry and self.entry.part_keys:
            keys.update(self.entry.part_keys)
            if self.entry.started:
                keys.add(key_of(self.entry))
        return keys

    def is_among(self, withdrawals: Collection[str]) -> bool:
        return bool(withdrawals) and any(token_of(key) in withdrawals for key in self.keys)

    def describe(self) -> str:
        first = self.parts[0] if self.parts else self.entry
        started_s = first.started_s if first else None
        began = time.strftime("began %Y-%m-%d %H:%M", time.localtime(started_s)) if started_s else "imported"
        return f"{self.long_id} ({', '.join([began, *(part.path.name for part in self.parts)])})"


@dataclass
class Roll:
    records: list[Record]
    # What is left of withdrawn people, or has come back, as from a sync service.
    withdrawn: list[Record] = field(default_factory=list)
    # A sentence for each session file that cannot be used, and for each damaged entry.
    unusable: dict[Path, str] = field(default_factory=dict)
    damaged_entries: list[str] = field(default_factory=list)

    @property
    def ledger(self) -> list[Entry]:
        return [record.entry for record in self.records if record.entry]

    def find(self, participant: str) -> Record | None:
        """By ID, in any letter case. An ID that two people have is refused."""
        wanted = participant.casefold()
        found = [one for one in self.records if wanted in (one.long_id.casefold(), one.name.casefold())]
        if len(found) > 1:
            raise UserError(
                f"{len(found)} people have the ID {participant}. Name the one that you mean:"
                + "".join(f"\n  {record.describe()}" for record in found)
            )
        return found[0] if found else None

    def hint(self, participant: str) -> str:
        """For an ID that nobody has."""
        for record in self.records:
            if participant.casefold() in map(str.casefold, record.former_ids):
                return f"Someone who had that ID is now {record.participant}."
        return suggest(participant, [one.participant for one in self.records]) if self.records else ""


def take_roll(study: Study, further_paths: Iterable[Path] = ()) -> Roll:
    entries, damaged = read_entries(study)
    paths = [*study.session_paths, *further_paths]
    roll = roll_of(paths, entries, study.simulated, read_withdrawals(study))
    return replace(roll, damaged_entries=damaged)


def roll_of(
    paths: Iterable[Path],
    entries: Sequence[Entry] = (),
    simulated: bool | None = None,
    withdrawals: Collection[str] = (),
) -> Roll:
    roll = Roll([])
    parts = []
    for path in sorted(paths, key=lambda path: natural_key(path.stem)):
        try:
            part = read_part(path)
        except UserError as error:
            roll.unusable[path] = str(error)
            continue
        if simulated is None or (part.origin == "simulated") == simulated:
            parts.append(part)
        else:
            roll.unusable[path] = (
                f"{path.name} is in the wrong folder: simulated and real sessions are never pooled."
            )
    for record in _records(*identify(parts, entries)):
        # An import made again cannot be told from one that came back, and nobody imports by accident.
        is_withdrawn = record.is_among(withdrawals) and not record.is_import
        if is_withdrawn:
            roll.withdrawn.append(record)
        else:
            roll.records.append(record)
    for group in namesakes(roll.records):
        for record in group:
            record.has_namesake = True
    roll.records.sort(key=lambda record: natural_key(record.name))
    return roll


def namesakes(records: Iterable[Record]) -> list[list[Record]]:
    by_name = defaultdict(list)
    for record in records:
        by_name[spelling_key(record.name)].append(record)
    return [group for group in by_name.values() if len(group) > 1]


def _records(parts: Sequence[SessionPart], entries: Sequence[Entry]) -> list[Record]:
    files: dict[str, dict[str, list[SessionPart]]] = defaultdict(lambda: defaultdict(list))
    for part in parts:
        files[part.session_id][part.key].append(part)
    listed: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        listed[entry.session_id].append(entry)
    records = []
    for session_id in dict.fromkeys([*files, *listed]):
        ranked = [_best_first(copies) for copies in files[session_id].values()]
        best = sorted((copies[0] for copies in ranked), key=_place_in_session)
        entry = latest(listed[session_id]) if listed[session_id] else None
        others = [part for copies in ranked for part in copies[1:]]
        records.append(Record(session_id, entry, parts=best, copies=others))
    return records


def _place_in_session(part: SessionPart) -> tuple[bool, int, float]:
    """Two rooms may both have resumed a session. The part that finished it then has the last word."""
    return part.started_s is not None and part.status in FINISHED, part.number, part.started_s or 0


def _best_first(copies: list[SessionPart]) -> list[SessionPart]:
    if len(copies) == 1:
        return copies
    return sorted(copies, key=lambda part: (fullness(part), -len(part.path.name)), reverse=True)
