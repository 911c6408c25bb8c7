"""Where a study's settings name people: exclusions, and the lab's own variables."""

from collections.abc import Collection
from typing import Any

from ...configs.study import Study
from ...core.errors import UserError
from ...core.tables import read_table
from ...core.words import in_words
from .roll import Roll, namesakes
from .typed_ids import TypedIds


def excluded(study: Study) -> dict[str, str]:
    """The reason for each ID, in lower case."""
    return {name.casefold(): reason for name, reason in study.config.exclusions.participants.items()}


def variables(study: Study, ids: Collection[str]) -> dict[str, dict[Any, str]]:
    """The row of each of these IDs that has one, by the ID in lower case."""
    path = study.config.results.variables
    if path is None or not path.is_file():
        return {}
    table = read_table(path, text=["participant"])
    typed = TypedIds(ids)
    rows = {typed.find(row.pop("participant")): row for row in table.astype(str).to_dict("records")}
    return {name.casefold(): row for name, row in rows.items() if name}


def require_clear_references(study: Study, roll: Roll) -> None:
    """Refuse settings that name an ID which two people have, or exclude one that its person no longer has."""
    names = excluded(study)
    for group in namesakes(roll.records):
        name = group[0].name
        if all(record.is_import for record in group):
            continue
        if name.casefold() not in names and not variables(study, [name]):
            continue
        place = study.settings_path if name.casefold() in names else study.config.results.variables
        raise UserError(
            f"{place} names {name}, but {len(group)} people have that ID: "
            f"{in_words([record.describe() for record in group])}. "
            "Give one of them another with `adgaze rename`, or write the longer ID there."
        )
    unmatched = names.keys() - {record.participant.casefold() for record in roll.records}
    for record in roll.records:
        for former in (*record.former_ids, record.long_id):
            if former.casefold() in unmatched and record.participant.casefold() not in names:
                raise UserError(
                    f"{study.settings_path} excludes {former}, which nobody is called now. Someone who was "
                    f"is {record.participant}. Write that ID there, or take the line out."
                )
