"""Gives a person another ID. The ledger holds it, and no recording is touched."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...analysis.measures.recall_codes import recall_corrections_path
from ...analysis.study.personal_files import correction_paths
from ...analysis.study.references import excluded, variables
from ...analysis.study.roll import Record, Roll, take_roll
from ...configs.study import Study, load_study
from ...core.errors import UserError
from ...core.files import delete, safe_name
from ...core.locking import study_lock
from ...core.names import spelling_key
from ...core.tables import write_table
from ..session.ledger import check_id, save_entry
from ..session.resume import recover_journals, settle_ledger
from .backup import back_up_session
from .overrules import renamed_overrules
from .transfer import copy_verified, entry_for


def rename(folder: str | Path, participant: str, new_id: str, *, simulated: bool = False) -> list[str]:
    """Change a person's ID. Returns sentences on what follows from it.

    Exclusions and the lab's variables go by ID, so they must name the new one first.
    """
    check_id(new_id)
    study = load_study(folder, simulated=simulated, need_files=False)
    with study_lock(study.folder, "renaming"):
        recover_journals(study)
        roll = settle_ledger(study)
        if (record := roll.find(participant)) is None:
            if not simulated and take_roll(replace(study, simulated=True)).find(participant):
                raise UserError(f"{participant} is among the simulated sessions.", arguments=["simulated"])
            raise UserError(
                f"{study.sessions_folder} has no session of {participant}. {roll.hint(participant)}"
            )
        if new_id == record.name:
            raise UserError(f"{record.participant} has the ID {new_id} already.")
        _refuse_taken(study, roll, record, new_id)
        notes = list(_follow_references(study, record, new_id))
        old_paths = correction_paths(study, record.participant)
        new_paths = correction_paths(study, new_id)
        moves = {path: new_paths[place] for place, path in old_paths.items() if path.exists()}
        overrules = renamed_overrules(study, roll, record, new_id)
        # Copied first and deleted last, so that under either ID the person always has their corrections.
        for old, new in moves.items():
            copy_verified(old, new)
        if overrules:
            write_table(overrules.meanwhile, recall_corrections_path(study))
        entry = entry_for(record)
        save_entry(study, replace(entry, participant=new_id, former_ids=[*entry.former_ids, record.name]))
        for old, new in moves.items():
            if not old.samefile(new):
                delete(old)
        if overrules:
            write_table(overrules.after, recall_corrections_path(study))
        delete(study.results_folder / "quality" / f"{safe_name(record.participant)}.html")
        return notes + [finding.text for finding in back_up_session(study) if finding.level != "ok"]


def _refuse_taken(study: Study, roll: Roll, record: Record, new_id: str) -> None:
    for other in (*roll.records, *roll.withdrawn):
        if other is not record and spelling_key(new_id) in map(spelling_key, (other.name, other.participant)):
            raise UserError(f"Someone else has the ID {other.name}. Choose another, or change theirs first.")
    own = correction_paths(study, record.participant)
    for name in (new_id, record.name):
        for place, path in correction_paths(study, name).items():
            if path.exists() and not (own[place].exists() and own[place].read_bytes() == path.read_bytes()):
                raise UserError(
                    f"{path} may be someone else's corrections. Move it away or, if it is this person's, "
                    f"call it {own[place].name}."
                )


def _follow_references(study: Study, record: Record, new_id: str) -> Iterator[str]:
    """Only the researcher knows whether a line is about the person, or about whoever should have that ID."""
    old_ids = {record.name.casefold(), record.participant.casefold()}
    new = new_id.casefold()
    if old_ids == {new}:
        return
    names = excluded(study)
    table = study.config.results.variables
    rows = variables(study, [record.name, record.participant, new_id])
    if old_ids & names.keys():
        raise UserError(
            f"{study.settings_path} excludes {record.name}. If that means this person, write {new_id} there. "
            "If not, take the line out until the ID is changed. Then try again."
        )
    if old_ids & rows.keys() and new not in rows:
        raise UserError(
            f"{table} has a row for {record.name} and none for {new_id}. Give this person's row the ID "
            f"{new_id}, or add one, and try again."
        )
    if new in names:
        yield f"study.toml excludes {new_id}, so this person is left out of the results."
    if new in rows:
        yield f"Their variables are now those in the row of {new_id} in {table}."
    if record.has_namesake and old_ids & rows.keys():
        yield f"The row of {record.name} there is now the other person's."
