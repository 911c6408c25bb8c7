"""Finds a person in the ledger or assigns them, and sees that the study is still the same."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ...analysis.study.roll import Roll
from ...analysis.study.sessions import describe_missing
from ...configs.ledger import FINISHED, Entry
from ...configs.rooms import load_places
from ...configs.study import Study
from ...core.errors import UserError
from ...stimuli.shown.history import refuse_moved
from ..erasure import erase_withdrawn
from .design import complete_entry, new_entry
from .findings import Finding, require
from .ledger import read_roll, refuse_used
from .plan import stimulus_hashes
from .resume import (
    SessionProgress,
    changes_since,
    describe_changes,
    read_progress,
    recover_journals,
    settle_ledger,
)

if TYPE_CHECKING:
    from ..console.server import ConsoleRoutes


@dataclass
class Enrolment:
    """What is known about one sitting before it starts, beyond the person's entry in the ledger."""

    progress: SessionProgress = field(default_factory=SessionProgress)
    # Edits of the study that the operator has accepted.
    changes: Sequence[str] = ()
    # Whether a video is over the limits on flashing.
    flashes: bool = False
    console: "ConsoleRoutes | None" = None


def enrol(
    study: Study, participant: str, condition: str = "", resume: bool = False, accept_changes: bool = False
) -> tuple[Entry, Enrolment, dict[str, str]]:
    """The person's entry, what is known of the sitting, and the hashes of the stimuli."""
    awaited = read_roll(study).find(participant) if resume else None
    unrecovered = recover_journals(study, awaited.session_id if awaited else "")
    require(Finding("warning", problem) for problem in unrecovered)
    erase_withdrawn(study)
    roll = settle_ledger(study)
    enrolment = Enrolment()
    rooms = load_places(study.folder).rooms
    if resume:
        entry, enrolment.progress = _resumed(study, roll, participant)
        complete_entry(study, entry, roll.ledger, rooms)
    else:
        refuse_used(study, participant, roll)
        entry = new_entry(study, participant, roll.ledger, study.config.seed, condition, rooms=rooms)
    entry.parts = enrolment.progress.part
    hashes = stimulus_hashes(study)
    enrolment.changes = changes_since(study, hashes, [entry] if resume else roll.ledger)
    if enrolment.changes and not (accept_changes or study.simulated):
        raise UserError(
            f"{describe_changes(enrolment.changes)}\nUndo that, or accept the changes to run it as it is.",
            arguments=["accept_changes"],
        )
    return entry, enrolment, hashes


def _resumed(study: Study, roll: Roll, participant: str) -> tuple[Entry, SessionProgress]:
    record = roll.find(participant)
    if record is None:
        unfinished = [one for one in roll.records if one.entry and one.entry.is_unfinished]
        hint = Roll(unfinished).hint(participant) or "Nobody's session is unfinished."
        raise UserError(f"{study.sessions_folder} has no session of {participant} to resume. {hint}")
    if record.status in FINISHED:
        ending = "has finished the study" if record.status == "complete" else "was screened out"
        raise UserError(f"{record.participant} {ending}, so there is nothing to resume.")
    if record.entry is None or not record.entry.is_unfinished:
        raise UserError(
            f"The ledger lacks what {record.participant} was to be shown, so the session cannot be resumed. "
            "Merge the backup, or the folder of the room that ran it, into this one."
        )
    if record.missing:
        raise UserError(" ".join([describe_missing(record), *roll.unusable.values(), "Then resume."]))
    refuse_moved(study, record.participant, [part.path for part in record.parts])
    return record.entry, read_progress(record)
