"""Whose sessions can be analysed, from which files, and what is amiss with the others."""

from collections.abc import Sequence
from pathlib import Path

from ...configs.study import Study
from ...core.copies import named_for
from ...core.errors import UserError, suggest
from ...core.parts import OwnFiles, SessionPart, fullness
from ...core.words import in_words
from .personal_files import unused_corrections
from .references import require_clear_references
from .roll import Record, Roll, namesakes, roll_of, take_roll

FilesByPerson = dict[str, OwnFiles]
_RESTORE = "Put it back, or merge the backup into this folder."


def group_sessions(paths: Sequence[Path], simulated: bool | None = None) -> tuple[FilesByPerson, list[str]]:
    """Each person's files in order, and a sentence for each file that cannot be used.

    These files are a choice, with no ledger, so a session's other parts are not asked for.
    """
    roll = roll_of(paths, simulated=simulated)
    return _people(roll, [record for record in roll.records if record.status != "screened_out"])


def find_participants(study: Study, roll: Roll | None = None) -> tuple[FilesByPerson, list[str]]:
    """As `group_sessions`, for a whole study, whose files are checked against its ledger."""
    roll = roll or take_roll(study)
    require_clear_references(study, roll)
    records = [record for record in roll.records if record.status != "screened_out"]
    people, problems = _people(roll, [record for record in records if _can_be_used(record)])
    journals = sorted(study.sessions_folder.glob("[!.]*.journal"))
    problems += [f"{one.name} is still being recorded, or needs `adgaze recover`." for one in journals]
    damaged = {named_for(path, (record.participant for record in records)) for path in roll.unusable}
    for record in records:
        is_under_way = bool(journals) and record.status == "started"
        is_damaged = not record.parts and record.participant in damaged  # which has been said
        if (record.missing or not record.parts) and not (is_under_way or is_damaged):
            problems.append(describe_missing(record))
    if roll.withdrawn:
        problems.append(
            "Files of someone who was withdrawn are in the folder, as after a sync or an interrupted "
            "withdrawal. Withdraw that person again to delete them."
        )
    return people, [*problems, *roll.damaged_entries, *unused_corrections(study, roll)]


def _can_be_used(record: Record) -> bool:
    """The first parts stand without the last. A later one does not say what the person had already seen."""
    return bool(record.parts) and all(number > record.parts[-1].number for number in record.missing)


def describe_missing(record: Record) -> str:
    who = record.participant
    if not record.missing:
        return f"{who} began, but nothing of the session was recorded."
    if not record.parts:
        return f"{who} is in the ledger, but their session file is missing. {_RESTORE}"
    numbers = in_words([str(number) for number in record.missing])
    outcome = "counts as unfinished" if _can_be_used(record) else "is in no result"
    return f"Part {numbers} of the session of {who} is missing, so {who} {outcome}. {_RESTORE}"


def _people(roll: Roll, records: list[Record]) -> tuple[FilesByPerson, list[str]]:
    problems = [_describe_unusable(path, problem, records) for path, problem in roll.unusable.items()]
    names = {record.session_id: record.participant for record in records}
    # Two imports under one ID may well be one person, exported twice.
    for first, *others in namesakes(records):
        if all(record.is_import for record in (first, *others)):
            names[first.session_id] = first.name
            for other in others:
                del names[other.session_id]
                problems.append(_describe_twin(first, other))
    people = {}
    for record in records:
        if name := names.get(record.session_id):
            people[name] = OwnFiles(name, [part.path for part in record.parts])
            used = {part.key: part.path.name for part in record.parts}
            problems += [_describe_copy(one, used[one.key]) for one in record.copies]
    return people, problems


def _describe_copy(copy: SessionPart, used: str) -> str:
    """After a restore the whole file has the odd name, and looks like the one to delete."""
    kind = "copy" if fullness(copy)[0] else "damaged copy"
    return f"{copy.path.name} is a {kind} of {used}, which counts once. Keep {used}."


def _describe_unusable(path: Path, problem: str, records: Sequence[Record]) -> str:
    """A file that cannot say whose it is stays beside the one that was restored in its place."""
    whole = {one.participant: one for one in records if one.parts and not one.missing}
    if name := named_for(path, whole):
        files = in_words([part.path.name for part in whole[name].parts])
        return f"{problem} No part of the session of {name} is missing: it is in {files}."
    return problem


def _describe_twin(first: Record, other: Record) -> str:
    file, remedy = other.parts[0].path.name, f"If they are two people, give {other.participant} another ID."
    if other.name == first.name:
        return f"{file} has the same participant as {first.parts[0].path.name}, who counts once. {remedy}"
    return (
        f"{file} is of '{other.name}', which differs from '{first.name}' only in case or spaces, so it was "
        f"left out. {remedy}"
    )


def faults_in_files(study: Study) -> list[str]:
    """A sentence for each session file that is missing or damaged. All of them are read."""
    roll = take_roll(study)
    ended = [record for record in roll.records if record.status != "started"]
    faults = [_describe_unusable(path, problem, ended) for path, problem in roll.unusable.items()]
    for record in ended:
        faults += [describe_missing(record)] if record.missing else []
        faults += [f"{part.path} is damaged. {_RESTORE}" for part in record.parts if not fullness(part)[0]]
    return [*faults, *roll.damaged_entries]


def participants(study: Study) -> list[str]:
    """The IDs of everyone whose session can be analysed."""
    return list(find_participants(study)[0])


def files_of(study: Study, participant: str) -> OwnFiles:
    people = find_participants(study)[0]
    if participant in people:
        return people[participant]
    record = take_roll(study).find(participant)
    if record and record.status == "screened_out":
        raise UserError(f"{record.participant} was screened out, and is in no result.")
    if record and not _can_be_used(record):
        raise UserError(describe_missing(record))
    raise UserError(
        f"{study.sessions_folder} has no session of '{participant}'. {suggest(participant, people)}"
    )
