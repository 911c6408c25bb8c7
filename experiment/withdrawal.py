"""Removes a person, and everything that was worked out from them, here and in the backup."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..analysis.study.personal_files import correction_files, correction_paths
from ..analysis.study.references import excluded, variables
from ..analysis.study.roll import Record, Roll, take_roll
from ..configs.ledger import Entry
from ..configs.study import Study, load_study
from ..core.copies import free_path, named_for
from ..core.errors import UserError
from ..core.files import move
from ..core.locking import study_lock
from .erasure import (
    Erasure,
    delete_results,
    erase,
    own_files,
    record_withdrawals,
    sides,
    sort_results,
    tokens_of,
)
from .rooms.backup import backup_of, withdrawn_in_backups
from .saved_exports import exports_folder, whole_exports
from .session.ledger import run_here
from .session.resume import recover_journals


@dataclass
class Withdrawal:
    # Their files, here and in backups.
    own: list[Path] = field(default_factory=list)
    derived: list[Path] = field(default_factory=list)
    # The workbooks, slides, films and BIDS folders that are among `derived`.
    exports: list[Path] = field(default_factory=list)
    # What the researcher made or edited among the results. It is not ours to delete.
    kept: list[Path] = field(default_factory=list)
    # A sentence for each place that may still hold something of them.
    unreached: list[str] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    here: list[Erasure] = field(default_factory=list, repr=False)
    in_backups: list[Erasure] = field(default_factory=list, repr=False)

    def sentences(self) -> list[str]:
        """What is left for the researcher to do."""
        listed = {
            "These saved results were deleted too. Save them again if you need them:": self.exports,
            "These were kept, since they may be your own work. See whether they hold this person:": self.kept,
            "Not reached:": self.unreached,
        }
        sentences = ["\n  ".join([heading, *map(str, items)]) for heading, items in listed.items() if items]
        last = "Also delete any copies elsewhere: your own backups, exports, films, and saved results."
        return [*sentences, last]


def plan_withdrawal(folder: str | Path, participant: str) -> Withdrawal:
    """The files that `withdraw` would delete and keep."""
    if not participant.strip(". "):
        raise UserError("Name the participant to withdraw.")
    plan = Withdrawal()
    studies = sides(folder)
    rolls = [take_roll(study) for study in studies]
    for study, roll in zip(studies, rolls, strict=True):
        if record := _find(study, roll, participant):
            plan.records.append(record)
            known = roll if record in (*roll.records, *roll.withdrawn) else Roll([*roll.records, record])
            erasure = Erasure(study, known, [record, *roll.withdrawn])
            plan.here.append(erasure)
            plan.own += own_files(*erasure)
            derived, kept = sort_results(study, [record.participant])
            plan.derived += derived
            plan.exports += whole_exports(
                study, [one for one in derived if exports_folder(study) in one.parents]
            )
            plan.kept += kept
            plan.unreached += _out_of_reach(study, record, plan.own)
    if not plan.records:
        hint = Roll([record for roll in rolls for record in roll.records]).hint(participant)
        raise UserError(f"{studies[0].folder} has no data of {participant}. {hint}".strip())
    try:
        plan.in_backups = list(withdrawn_in_backups(studies[0], plan.records))
        plan.own += [path for erasure in plan.in_backups for path in own_files(*erasure)]
    except (UserError, OSError) as error:
        plan.unreached.append(_backup_waits(error))
    plan.own = list(dict.fromkeys(plan.own))
    names = [name for record in plan.records for name in (record.name, *record.former_ids)]
    for _, roll, going in (*plan.here, *plan.in_backups):
        for path in roll.unusable:
            if going and path not in plan.own and named_for(path, names):
                plan.unreached.append(f"{path} cannot be read, so it may be theirs or someone else's.")
    return plan


def _find(study: Study, roll: Roll, participant: str) -> Record | None:
    """On the roll. Or else in the backup alone, or by the names of files that are too damaged to say."""
    if record := Roll([*roll.records, *roll.withdrawn]).find(participant):
        return record
    backed_up = Roll([])
    with suppress(UserError, OSError):
        if backup := backup_of(study):
            here = {record.session_id for record in roll.records}
            backed_up = Roll([one for one in take_roll(backup).records if one.session_id not in here])
    if record := backed_up.find(participant):
        entry = Entry(record.name, seed=0, part_keys=sorted(record.keys))
        return Record(record.session_id, entry, parts=[], copies=[])
    # Files that are named for someone's former ID are that person's.
    if any(participant.casefold() in map(str.casefold, one.former_ids) for one in roll.records):
        return None
    entry = Entry(participant, seed=0)
    record = Record(entry.session_id, entry, parts=[], copies=[])
    has_files = own_files(study, Roll([*roll.records, record]), [record])
    return record if has_files else None


def _backup_waits(error: Exception) -> str:
    return (
        f"The backup still holds them. {error} They are deleted there when it is next brought up to date: "
        "after any session, or by `adgaze backup`."
    )


def _out_of_reach(study: Study, record: Record, own: Sequence[Path]) -> Iterator[str]:
    if record.has_namesake:
        for path in correction_files(study):
            if path not in own and named_for(path, [record.name]):
                yield f"{path.parent} has corrections for {record.name}, which two people were called."
    if record.missing and record.entry and record.entry.paths:
        yield "A session file of theirs is missing here. If it was moved out of the study, delete it there."
    with suppress(UserError):  # a mistake in the settings must not delay a withdrawal
        if record.entry and record.entry.room and not run_here(study, [record.entry]):
            first_id = next(iter(record.former_ids), record.name)
            yield (
                f"They came from the room '{record.entry.room}', as {first_id}. Withdraw them there too, or "
                "merge this folder into that one."
            )
        settings = load_study(study.folder, need_files=False)
        asked = {record.name.casefold(), record.participant.casefold()}
        if asked & excluded(settings).keys():
            yield f"{study.settings_path} excludes them by ID. Take that out before the ID is used again."
        if asked & variables(settings, [record.name, record.participant]).keys():
            yield f"{settings.config.results.variables} is your own file, and has a row for them."


def withdraw(folder: str | Path, participant: str) -> Withdrawal:
    """Delete a person's recordings, ledger entry and corrections, and all results that they went into.

    Their place in the counterbalancing is given again. `analyze` makes the results anew, without them.
    `unreached` in the answer says where something of them may remain.
    """
    studies = sides(folder)
    with study_lock(studies[0].folder, "withdrawal"):
        for study in studies:
            recover_journals(study)  # one of format 1 tells whose it is only as a session file
        plan = plan_withdrawal(folder, participant)
        # Results first: if one cannot be deleted, the person can still be found at the next try.
        delete_results(studies[0], plan.derived)
        for study in studies:
            _set_aside_shared_corrections(study, plan.records)
        # From here on they are in no result, however far the deleting gets.
        record_withdrawals(studies[0], tokens_of(plan.records))
        try:
            for erasure in plan.in_backups:
                plan.unreached += erase(*erasure)
        except OSError as error:
            plan.unreached.append(_backup_waits(error))
        for erasure in plan.here:
            plan.unreached += erase(*erasure)
    return plan


def _set_aside_shared_corrections(study: Study, records: Sequence[Record]) -> None:
    """Those named for an ID that two people had must not fall to the one who stays."""
    for record in records:
        if record.has_namesake:
            for path in correction_paths(study, record.name).values():
                if path.exists():
                    move(path, free_path(path.with_stem(f"{path.stem} (of either person)")))
