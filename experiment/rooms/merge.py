"""Brings another room's sessions of the same study into this folder."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from ...acquisition.journal import SUFFIX
from ...acquisition.recovery import recover
from ...acquisition.stray_journals import journal_attrs
from ...analysis.study.personal_files import correction_paths, unused_corrections
from ...analysis.study.roll import Roll, take_roll
from ...analysis.study.sessions import describe_missing
from ...configs.ledger import read_withdrawals, token_of
from ...configs.rooms import load_places
from ...configs.study import Study, load_study
from ...core.errors import UserError
from ...core.locking import study_lock
from ...core.names import spelling_key
from ...core.progress import track
from ..erasure import delete_results, erase, record_withdrawals, sort_results, tokens_of
from ..session.ledger import journal_paths, used_ids
from ..session.resume import recover_journals, settle_ledger
from .agreement import check_references, require_same_study
from .backup import MARK, back_up_session
from .overrules import bring_overrules
from .transfer import (
    Transfer,
    bring_corrections,
    bring_entry,
    bring_parts,
    bring_shown,
    drop_unfinished_copies,
    pair_up,
    restore_damaged_entries,
)

# In the sessions folder: the other room's journals, while they are made into session files.
_WORK = ".merging"


@dataclass
class Merge:
    """What a merge did. People go by their IDs here."""

    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    # Those whose ID was taken: by their ID here, that in the other room.
    prefixed: dict[str, str] = field(default_factory=dict)
    # Those whom the other room has withdrawn since the last merge.
    withdrawn: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def is_anything_new(self) -> bool:
        return bool(self.added or self.updated or self.withdrawn)

    def sentences(self) -> list[str]:
        lists = {
            "Added": self.added,
            "Brought up to date": self.updated,
            "Withdrawn, as there": self.withdrawn,
        }
        sentences = [f"{heading}: {', '.join(people)}" for heading, people in lists.items() if people]
        for here, there in self.prefixed.items():
            sentences.append(f"The ID {there} was taken, so that room's {there} is {here} here.")
        sentences += self.notes
        if not self.is_anything_new:
            sentences.append("There was nothing new.")
        return sentences


@dataclass
class _Plan:
    """The plan for people's sessions, or for the simulated ones."""

    study: Study
    other: Study
    roll: Roll
    transfers: list[Transfer]


def merge(folder: str | Path, other: str | Path, *, accept_changes: bool = False) -> Merge:
    """Bring in the sessions of the study folder `other`, which is only read. It can be done again and again.

    Parameters
    ----------
    accept_changes
        Merge although that room ran an edited study, or its exclusions or variables differ.
    """
    _require_two_studies(Path(folder), Path(other))
    study = load_study(folder)
    source = load_study(other, need_files=False)
    if study.folder == source.folder:
        raise UserError(f"{study.folder} cannot be merged into itself. Name the other room's folder second.")
    room = _room_name(study, source)
    done = Merge()
    with study_lock(study.folder, "merge"), ExitStack() as stack:
        # All that can refuse comes before anyone is brought in.
        plans = []
        for simulated in (False, True):
            ours, theirs = replace(study, simulated=simulated), replace(source, simulated=simulated)
            recovered = stack.enter_context(_recovered_journals(ours, theirs, done))
            plans.append(_plan(ours, theirs, recovered, room, accept_changes, done))
        for plan in plans:
            _withdraw_as_they_did(plan, done)
        record_withdrawals(study, read_withdrawals(source))
        bring_shown(source, study)
        # A backup's people are this room's own.
        their_room = "" if (source.folder / MARK).exists() else room
        for plan in plans:
            _carry_out(plan, their_room, done)
    done.updated = list(dict.fromkeys(done.updated))
    done.notes = list(dict.fromkeys(done.notes))
    return done


def _require_two_studies(folder: Path, other: Path) -> None:
    if (folder / MARK).exists():
        raise UserError(
            f"{folder} is a backup. Name the study first and the backup second. If it has replaced a lost "
            f"study, delete its {MARK}."
        )
    if other.name != "study.toml" and not (other / "study.toml").is_file():
        near = [*other.glob("*/study.toml"), *other.parent.glob("study.toml")]
        found = "".join(f"\n  {path.parent}" for path in sorted(near))
        raise UserError(
            f"{other} has no study.toml. Name the other room's study folder, or this study's own folder in "
            f"the backup.{' These have one:' if found else ''}{found}"
        )


def _room_name(study: Study, other: Study) -> str:
    """As its rig.toml has it, or else the first folder's name in its path that tells the two apart."""
    named = load_places(other.folder).rooms.this
    if named and named != load_places(study.folder).rooms.this:
        return named
    pairs = zip(reversed(other.folder.parts), reversed(study.folder.parts), strict=False)
    name = next((theirs for theirs, ours in pairs if theirs != ours), "")
    return re.sub(r"\W+", "-", name).strip("-")[:20] or "other"


@contextmanager
def _recovered_journals(study: Study, other: Study, done: Merge) -> Iterator[list[Path]]:
    """Session files made from copies of that room's journals, so that a crash there loses nobody here."""
    work = study.sessions_folder / _WORK
    withdrawals = read_withdrawals(study)
    paths = []
    shutil.rmtree(work, ignore_errors=True)
    try:
        for number, journal in enumerate(journal_paths(other)):
            if token_of(journal_attrs(journal).get("session_id", "")) in withdrawals:
                continue
            path = work / f"{journal.name.partition('.')[0]}.{number}.h5"
            work.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(journal, f"{path}{SUFFIX}")
            if (result := recover(path)).outcome == "recovered":
                paths.append(path)
            elif result.outcome == "failed":
                done.notes.append(f"Not brought in: {journal} could not be recovered. {result.message}")
        yield paths
    finally:
        shutil.rmtree(work, ignore_errors=True)


def _plan(study: Study, other: Study, recovered: list[Path], room: str, accept: bool, done: Merge) -> _Plan:
    done.notes += recover_journals(study)
    theirs = take_roll(other, recovered)
    done.updated += restore_damaged_entries(study, theirs)
    roll = settle_ledger(study)
    withdrawals = read_withdrawals(study)
    coming = []
    for record in theirs.records:
        if record.is_among(withdrawals):
            done.notes.append(
                f"That room's {record.participant} was withdrawn here, and was not brought in. "
                "Withdraw them there too."
            )
        else:
            coming.append(record)
    transfers = pair_up(coming, roll)
    _choose_ids(study, roll, transfers, room)
    try:
        require_same_study(study, other, roll.records, transfers, accept)
        done.notes += check_references(study, other, transfers, accept)
    except UserError:
        # Rehearsals are run while a study is still being written, and must not keep people out.
        if not (study.simulated and any(other.folder.glob("sessions/*"))):
            raise
        done.notes.append("That room's simulated sessions are of an earlier draft, and were not brought in.")
        transfers = []
    left = [*theirs.unusable.values(), *theirs.damaged_entries, *unused_corrections(other, theirs)]
    done.notes += [f"Not brought in from {other.folder}: {problem}" for problem in left]
    return _Plan(study, other, roll, transfers)


def _choose_ids(study: Study, roll: Roll, transfers: Sequence[Transfer], room: str) -> None:
    """Whoever is here keeps their ID, and so does a newcomer whose ID is free."""
    taken = used_ids(study, Roll(roll.records))
    clashing = []
    for transfer in transfers:
        held = transfer.held
        if held and (held.entry or not held.has_namesake):
            transfer.participant = held.name
        elif spelling_key(transfer.participant) in taken:
            clashing.append(transfer)
        else:
            taken.add(spelling_key(transfer.participant))
    for transfer in clashing:
        entry = transfer.record.entry
        prefix = entry.room if entry and entry.room else room
        names = (f"{prefix}{number if number > 1 else ''}-{transfer.record.name}" for number in count(1))
        transfer.participant = next(name for name in names if spelling_key(name) not in taken)
        taken.add(spelling_key(transfer.participant))


def _withdraw_as_they_did(plan: _Plan, done: Merge) -> None:
    study, roll = plan.study, plan.roll
    tokens = read_withdrawals(plan.other) - read_withdrawals(study)
    gone = [record for record in roll.records if record.is_among(tokens)]
    if gone:
        derived, kept = sort_results(study, [record.participant for record in gone])
        delete_results(study, derived)
        done.withdrawn += [record.participant for record in gone]
        done.notes += [
            f"{path} was kept, since it may be your own work. It may hold someone withdrawn." for path in kept
        ]
        record_withdrawals(study, tokens_of(gone))
    done.notes += erase(study, roll, [*gone, *roll.withdrawn])


def _corrections(study: Study, participant: str) -> list[bytes]:
    return [path.read_bytes() for path in correction_paths(study, participant).values() if path.exists()]


def _carry_out(plan: _Plan, room: str, done: Merge) -> None:
    study = plan.study
    entries = {}
    drop_unfinished_copies(study)
    for transfer in track(plan.transfers, "Merging"):
        record, name = transfer.record, transfer.participant
        entry, has_changed = bring_entry(study, transfer, room)
        copied = bring_parts(study, transfer, compare=True)
        entries[record.participant] = entry
        corrected_before = _corrections(study, name)
        conflicts = bring_corrections(plan.other, study, record, entry)
        for path in conflicts:
            done.notes.append(f"Both rooms corrected the heartbeats of {name}. That room's are in {path}.")
        if transfer.held is None:
            done.added.append(name)
        elif has_changed or copied or conflicts or _corrections(study, name) != corrected_before:
            done.updated.append(name)
        if transfer.held is None and name != record.name:
            done.prefixed[name] = record.name
        elif record.name not in (name, *entry.former_ids) and not record.name.endswith(f"-{name}"):
            done.notes.append(
                f"That room now calls {name} {record.name}. `adgaze rename` changes an ID here."
            )
    overruled = bring_overrules(plan.other, study, entries)
    done.updated += [name for name in overruled if name not in (*done.added, *done.updated)]
    if plan.transfers or plan.roll.records:
        done.notes += [describe_missing(record) for record in take_roll(study).records if record.missing]
        done.notes += [finding.text for finding in back_up_session(study) if finding.level != "ok"]
