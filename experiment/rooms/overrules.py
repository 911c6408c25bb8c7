"""Keeps each person's rows in the table of overruled recall codes with that person."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ...analysis.measures.recall_codes import recall_corrections_path
from ...analysis.study.roll import Record, Roll
from ...analysis.study.typed_ids import TypedIds
from ...configs.ledger import Entry
from ...configs.study import Study
from ...core.errors import UserError
from ...core.files import delete, digest
from ...core.tables import read_header, read_table, write_table
from ..session.ledger import save_entry

# Their key among an entry's `merged`.
_PLACE = "corrections/recall"


class RenamedTables(NamedTuple):
    # With the person's rows under both IDs, and under the new one alone.
    meanwhile: pd.DataFrame
    after: pd.DataFrame


def _read(path: Path) -> pd.DataFrame:
    """All as text, so that it is written back as it was."""
    if not path.exists():
        return pd.DataFrame({"participant": pd.Series(dtype=object)})
    columns = [name for name in read_header(path, ["participant"]) if name]
    return read_table(path, text=[*columns, "participant"])


def _whose(table: pd.DataFrame, ids: Collection[str]) -> pd.Series:
    return table["participant"].map(TypedIds(ids).find)


def _content(rows: pd.DataFrame) -> str:
    """The same for rows that say the same, whatever their ID, order and blank columns."""
    records = rows.drop(columns="participant").to_dict("records")
    return digest(sorted(sorted((name, cell) for name, cell in row.items() if cell) for row in records))


def _joined(*tables: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(tables, ignore_index=True).fillna("").drop_duplicates()


def drop_overrules(study: Study, roll: Roll, records: Sequence[Record]) -> list[str]:
    """They hold a person's own words. Returns a sentence for each file that they may still be in."""
    if not records:
        return []
    staying = {record.participant for record in roll.records if record not in records}
    going = {name for record in records for name in (record.participant, record.name, *record.former_ids)}
    going -= staying
    unreached = []
    for path in sorted(recall_corrections_path(study).parent.glob("*")):
        if ".partial." in path.name:
            delete(path)
        elif not path.name.startswith((".", "~$")):
            try:
                table = _read(path)
            except UserError as error:
                unreached.append(f"Delete their rows from {path} yourself. {error}")
                continue
            is_going = _whose(table, going | staying).isin(going)
            if is_going.any():
                write_table(table[~is_going], path)
    return unreached


def renamed_overrules(study: Study, roll: Roll, record: Record, new_id: str) -> RenamedTables | None:
    """The table as a change of ID writes it. None if it has no rows of theirs."""
    path = recall_corrections_path(study)
    table = _read(path)
    # An ID that changes only in letter case is still the same one.
    unowned = {name for name in (new_id, record.name) if name.casefold() != record.participant.casefold()}
    whose = _whose(table, {*unowned, *(one.participant for one in roll.records)})
    own = table[whose == record.participant]
    for name in sorted(unowned):
        rows = table[whose == name]
        if len(rows) and _content(rows) != _content(own):
            raise UserError(
                f"{path} has rows for {name} that may be someone else's. Delete them or, if they are this "
                f"person's, give them the ID {record.participant}."
            )
    if own.empty:
        return None
    renamed = own.assign(participant=new_id)
    return RenamedTables(meanwhile=_joined(table, renamed), after=_joined(table.drop(own.index), renamed))


def bring_overrules(source: Study, target: Study, entries: dict[str, Entry]) -> list[str]:
    """`entries` are the target's, by ID in the source. Returns the IDs of those whose rows changed.

    Rows that were edited in both rooms are all kept. Analysis names any that disagree.
    """
    theirs = _read(recall_corrections_path(source))
    if theirs.empty:
        return []
    path = recall_corrections_path(target)
    ours = _read(path)
    changed = []
    ids = [entry.participant for entry in entries.values()]
    for name, rows in theirs.groupby(_whose(theirs, entries)):
        entry = entries[str(name)]
        content = _content(rows)
        if content == entry.merged.get(_PLACE):
            continue
        own = ours[_whose(ours, ids) == entry.participant]
        if _content(own) == entry.merged.get(_PLACE):
            ours = ours.drop(own.index)
        ours = _joined(ours, rows.assign(participant=entry.participant))
        entry.merged = entry.merged | {_PLACE: content}
        changed.append(entry)
    if changed:
        write_table(ours, path)
    for entry in changed:
        save_entry(target, entry)
    return [entry.participant for entry in changed]
