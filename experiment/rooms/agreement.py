"""Whether another room's folder is the same study, and says the same about its people."""

from collections.abc import Iterator, Sequence

from ...analysis.study.references import excluded, variables
from ...analysis.study.roll import Record
from ...configs.study import Study
from ...core.errors import UserError
from ...core.parts import SessionPart
from ..session.plan import stimulus_hashes
from ..session.resume import StudyState, describe_changes, read_study_state
from .transfer import Transfer


def require_same_study(
    study: Study, other: Study, here: Sequence[Record], transfers: Sequence[Transfer], accept_changes: bool
) -> None:
    """Each part that comes must have been run as the study is now, or as someone here got it."""
    ours = {(block.name, block.kind) for block in study.blocks}
    theirs = {(block.name, block.kind) for block in other.blocks}
    if ours and theirs and not ours & theirs:
        raise _different(study, other, "no block")
    held = {key for transfer in transfers if transfer.held for key in transfer.held.keys}
    coming = [part for transfer in transfers for part in transfer.record.parts if part.key not in held]
    if not coming:
        return
    now = StudyState(study.config, stimulus_hashes(study))
    known = [now, *_states(study, [part for record in here for part in record.parts])]
    contents = {content for state in known for content in state.hashes.values()}
    changes = [] if study.config.title == other.config.title else ["study.toml: title was changed"]
    for state in _states(study, coming):
        if contents and state.hashes and contents.isdisjoint(state.hashes.values()):
            raise _different(study, other, "no stimulus")
        # Rooms may draw their lots differently.
        state = state._replace(config=state.config.model_copy(update={"seed": study.config.seed}))
        if all(one.changes_to(state) for one in known):
            changes += now.changes_to(state)
    if changes and not accept_changes:
        opening = f"{other.folder} may be a different study. Compared with this one:"
        raise UserError(
            f"{describe_changes(list(dict.fromkeys(changes)), opening)}\n"
            "Nothing was merged. If it is the same study with edits, accept the changes.",
            arguments=["accept_changes"],
        )


def _states(study: Study, parts: Sequence[SessionPart]) -> Iterator[StudyState]:
    """Of those parts that say what they were run under."""
    for part in parts:
        if state := read_study_state(study, part):
            yield state


def _different(study: Study, other: Study, in_common: str) -> UserError:
    return UserError(
        f"{other.folder} is a different study from {study.folder}: they have {in_common} in common. "
        "Nothing was merged."
    )


def check_references(
    study: Study, other: Study, transfers: Sequence[Transfer], accept_changes: bool
) -> list[str]:
    """Sentences on exclusions and variables. Refuses to bring in someone whom they would then get wrong."""
    faults = list(_faults(study, other, transfers))
    new = [text for transfer, text in faults if transfer.held is None]
    if new and not accept_changes:
        raise UserError(
            describe_changes(new, "Nothing was merged, since the two rooms say different things of a person:")
            + "\nMend that and merge again, or accept that this folder's settings hold.",
            arguments=["accept_changes"],
        )
    notes = [text for _, text in faults]
    rows, their_rows = _variables(study, other, transfers)
    lacking = [
        transfer.participant
        for transfer in transfers
        if transfer.participant.casefold() not in rows
        and transfer.record.participant.casefold() in their_rows
    ]
    if lacking:
        notes.append(
            f"The variables here have no row for {', '.join(lacking)}. "
            f"Copy theirs from {other.config.results.variables}, under these IDs."
        )
    return notes


def _faults(study: Study, other: Study, transfers: Sequence[Transfer]) -> Iterator[tuple[Transfer, str]]:
    names, their_names = excluded(study), excluded(other)
    rows, their_rows = _variables(study, other, transfers)
    for transfer in transfers:
        here, there = transfer.participant, transfer.record.participant
        reason = their_names.get(there.casefold())
        if reason is not None and here.casefold() not in names:
            line = f'"{here}" = "{reason}"'
            yield (
                transfer,
                f"That room excludes {there}. Add {line} to the excluded participants in study.toml.",
            )
        elif reason is None and here.casefold() in names and transfer.held is None:
            yield transfer, f"study.toml excludes {here}, which would now mean that room's {there}."
        row, their_row = rows.get(here.casefold()), their_rows.get(there.casefold())
        if row and their_row and any(row[name] != their_row[name] for name in row.keys() & their_row.keys()):
            yield transfer, f"The variables of {here} here differ from those of {there} in that room."


def _variables(study: Study, other: Study, transfers: Sequence[Transfer]) -> tuple[dict, dict]:
    """The rows of these people here, and in the other room."""
    here = [one.participant for one in transfers]
    there = [one.record.participant for one in transfers]
    return variables(study, here), variables(other, there)
