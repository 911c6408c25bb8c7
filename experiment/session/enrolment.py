"""Finds a person in the ledger or assigns them, and sees that the study is still the same."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ...configs.study import Study
from ...core.errors import UserError, suggest
from .design import complete_entry, new_entry
from .findings import Finding, require
from .ledger import Entry, find_entry, refuse_used, settle_ledger
from .plan import stimulus_hashes
from .resume import Progress, changes_since, describe_changes, read_progress, recover_journals

if TYPE_CHECKING:
    from ..console.server import Console


@dataclass
class Visit:
    """What is known about one sitting before it starts, beyond the person's entry in the ledger."""

    progress: Progress = field(default_factory=Progress)
    # Edits of the study that the operator has accepted.
    changes: Sequence[str] = ()
    # Whether a video is over the limits on flashing.
    flashes: bool = False
    console: "Console | None" = None


def enrol(
    study: Study, participant: str, condition: str = "", resume: bool = False, accept_changes: bool = False
) -> tuple[Entry, Visit, dict[str, str]]:
    """The person's entry, what is known of the sitting, and the hashes of the stimuli."""
    ledger, visit = settle_ledger(study), Visit()
    if not resume:
        refuse_used(study, participant, ledger)
        entry = new_entry(study, participant, ledger, study.config.seed, condition)
    elif (entry := find_entry(ledger, participant)) is None:
        unfinished = [one.participant for one in ledger if one.is_unfinished]
        hint = suggest(participant, unfinished) if unfinished else "Nobody's session is unfinished."
        raise UserError(f"{study.sessions_folder} has no session of {participant} to resume. {hint}")
    elif not entry.is_unfinished:
        raise UserError(f"{entry.participant} has finished the study, so there is nothing to resume.")
    else:
        visit.progress = read_progress(study, entry)
        complete_entry(study, entry, ledger)
    require(Finding("warning", problem) for problem in recover_journals(study))
    hashes = stimulus_hashes(study)
    visit.changes = changes_since(study, hashes, [entry] if resume else ledger)
    if visit.changes and not (accept_changes or study.simulated):
        raise UserError(
            f"{describe_changes(visit.changes)}\nUndo that, or add --accept-changes to run it as it is."
        )
    return entry, visit, hashes
