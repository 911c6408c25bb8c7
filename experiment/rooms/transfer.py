"""Copies sessions from one study folder to another. It can be cut off anywhere, and done again."""

import errno
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...analysis.study.personal_files import correction_paths
from ...analysis.study.roll import Record, Roll, take_roll
from ...configs.ledger import Entry, ledger_folder, read_entry
from ...configs.study import Study
from ...core.copies import free_path
from ...core.errors import UserError
from ...core.files import delete, file_hash, replacing, sync_file
from ...core.parts import SessionPart, fullness, read_part
from ...stimuli.shown.store import store_folder
from ..session.ledger import part_path, save_entry


@dataclass
class Transfer:
    """A session in the source, what the target already has of it, and its ID in the target."""

    record: Record
    held: Record | None
    participant: str


def pair_up(records: Sequence[Record], target: Roll) -> list[Transfer]:
    by_key = {key: record for record in target.records for key in record.keys}
    transfers = []
    for record in records:
        held = next((by_key[key] for key in sorted(record.keys) if key in by_key), None)
        transfers.append(Transfer(record, held, record.name))
    return transfers


def copy_verified(source: Path, target: Path) -> None:
    """The target's name only ever holds a whole copy that has read back the same."""
    with replacing(target) as temporary:
        shutil.copyfile(source, temporary)
        sync_file(temporary)
        if file_hash(temporary) != file_hash(source):
            raise OSError(errno.EIO, "The copy read back differently", str(target))


def bring_shown(source: Study, target: Study) -> None:
    """The stored stimuli, whose files never change. Format 1 kept web pages' pictures in the cache."""
    _copy_missing(store_folder(source), store_folder(target))
    _copy_missing(source.cache_folder / "web", store_folder(target) / "web")


def _copy_missing(source: Path, target: Path) -> None:
    for path in sorted(source.rglob("*")):
        name = path.relative_to(source)
        is_hidden = any(part.startswith(".") for part in name.parts)
        if path.is_file() and not is_hidden and not (target / name).exists():
            copy_verified(path, target / name)


def drop_unfinished_copies(target: Study) -> None:
    """Those that a killed transfer left."""
    for path in target.sessions_folder.rglob(".*.partial.*.h5"):
        delete(path)


def restore_damaged_entries(target: Study, source: Roll) -> list[str]:
    """Replace each whose session is here, and has an entry of the same name there. Returns their IDs."""
    roll = take_roll(target)
    if not roll.damaged_entries:
        return []
    restored = []
    for transfer in pair_up(source.records, roll):
        if transfer.record.entry and transfer.held and not transfer.held.entry:
            for theirs in transfer.record.entry.paths:
                ours = ledger_folder(target) / theirs.name
                if _is_damaged_entry(target, ours):
                    copy_verified(theirs, ours)
                    restored.append(transfer.record.name)
    return restored


def _is_damaged_entry(study: Study, path: Path) -> bool:
    try:
        read_entry(study, path)
    except FileNotFoundError:
        return False
    except UserError:
        return True
    return False


def entry_for(record: Record) -> Entry:
    """A session that has no entry gets one, to carry its ID."""
    entry = record.entry
    if entry is None:
        parts = record.parts[-1].number
        entry = Entry(record.name, seed=0, status="imported", parts=parts, session_id=record.session_id)
    nameless = {part.key for part in record.parts if not read_part(part.path).session_id}
    return replace(entry, part_keys=sorted({*entry.part_keys, *nameless}))


def bring_entry(target: Study, transfer: Transfer, room: str) -> tuple[Entry, bool]:
    """The entry in the target, and whether it changed. It goes first, since it settles the ID."""
    theirs = entry_for(transfer.record)
    ours = entry_for(transfer.held) if transfer.held and transfer.held.entry else None
    own = ours or replace(theirs, room=theirs.room or room, merged={}, paths=[])
    further = theirs if theirs.progress > own.progress else own
    former_ids = own.former_ids
    if own.participant != transfer.participant:
        former_ids = [*former_ids, own.participant]
    entry = replace(
        further,
        session_id=own.session_id,
        participant=transfer.participant,
        former_ids=former_ids,
        part_keys=sorted({*own.part_keys, *theirs.part_keys}),
        room=own.room,
        merged=own.merged,
        paths=own.paths,
    )
    has_changed = entry != ours
    if has_changed:
        save_entry(target, entry)
    return entry, has_changed


def bring_parts(target: Study, transfer: Transfer, compare: bool) -> int:
    """Copy the parts that the target lacks, and return how many. `compare` also reads those that it has."""
    held = {part.key: part for part in transfer.held.parts} if transfer.held else {}
    copied = 0
    for part in transfer.record.parts:
        ours = held.get(part.key)
        if ours and not _is_better(part, ours, compare):
            continue
        copy_verified(part.path, part_path(target, transfer.participant, part.number))
        copied += 1
        # Such a file was made from the start of a journal that has since been finished.
        if ours and ours.status == "recovered":
            is_readable, _ = fullness(ours)
            if is_readable:
                delete(ours.path)
    return copied


def _is_better(theirs: SessionPart, ours: SessionPart, compare: bool) -> bool:
    is_alike = theirs.path.stat().st_size == ours.path.stat().st_size
    if is_alike and (not compare or file_hash(theirs.path) == file_hash(ours.path)):
        return False
    return fullness(theirs) > fullness(ours)


def bring_corrections(source: Study, target: Study, record: Record, entry: Entry) -> list[Path]:
    """Take over what changed in the source alone. Returns the copies that were kept where both changed."""
    conflicts = []
    merged = dict(entry.merged)
    ours_by_place = correction_paths(target, entry.participant)
    for place, theirs in correction_paths(source, record.participant).items():
        if not theirs.exists():
            continue
        their_hash = file_hash(theirs)
        if their_hash == merged.get(place):
            continue
        ours = ours_by_place[place]
        # Ours is untouched if it is what last came from there, or what last went there.
        untouched = (their_hash, merged.get(place), record.entry and record.entry.merged.get(place))
        if ours.exists() and file_hash(ours) not in untouched:
            ours = free_path(ours.with_stem(f"{ours.stem} (conflicting copy)"))
            conflicts.append(ours)
        copy_verified(theirs, ours)
        merged[place] = their_hash
    if merged != entry.merged:
        entry.merged = merged
        save_entry(target, entry)
    return conflicts
