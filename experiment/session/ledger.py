"""Keeps the ledger of who has taken part and how far they got, and says which IDs are free."""

import re
from collections import defaultdict
from contextlib import suppress
from itertools import count
from pathlib import Path

from ...acquisition.journal import SUFFIX
from ...analysis.study.personal_files import correction_files
from ...analysis.study.roll import Record, Roll, take_roll
from ...configs.ledger import NEWER, Entry, latest, ledger_folder, read_entries, read_entry, read_withdrawals
from ...configs.rooms import load_places
from ...configs.study import Study
from ...core.copies import free_path
from ...core.errors import UserError
from ...core.files import discard, move, natural_key, replace_text, safe_name
from ...core.names import spelling_key

# Windows takes these for devices, whatever follows the dot.
_RESERVED = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def entry_path(study: Study, participant: str) -> Path:
    return ledger_folder(study) / f"{safe_name(participant)}.json"


def part_path(study: Study, participant: str, part: int = 1) -> Path:
    """Where a new part goes. Its usual name may be taken, as by someone who had this ID before."""
    stem = safe_name(participant)
    if part > 1:
        stem += f".part{part}"
    return free_path(study.sessions_folder / f"{stem}.h5", SUFFIX)


def journal_paths(study: Study) -> list[Path]:
    """The recordings that are under way, or that a crash has left."""
    return sorted(study.sessions_folder.glob(f"[!.]*{SUFFIX}"))


def has_participants(study: Study) -> bool:
    """Whether anyone has begun a session or was imported, and has not been withdrawn. No file is opened."""
    has_entries = any(ledger_folder(study).glob("[!.]*.json"))
    return has_entries or bool(study.session_paths) or bool(journal_paths(study))


def is_unfinished(record: Record) -> bool:
    """By the recording, which knows of an ending that a crash has kept from the entry."""
    return record.status in ("started", "aborted")


def read_roll(study: Study) -> Roll:
    """The roll, for work that must not go on past a damaged entry."""
    roll = take_roll(study)
    if roll.damaged_entries:
        raise UserError(roll.damaged_entries[0])
    return roll


def read_ledger(study: Study) -> list[Entry]:
    entries, damaged = read_entries(study)
    if damaged or read_withdrawals(study) or not all(entry.session_id for entry in entries):
        return read_roll(study).ledger
    # Otherwise the entries say all, and thousands of session files need not be opened.
    copies = defaultdict(list)
    for entry in entries:
        copies[entry.session_id].append(entry)
    return sorted(map(latest, copies.values()), key=lambda entry: natural_key(entry.participant))


def save_entry(study: Study, entry: Entry) -> None:
    """Under the person's ID, in place of every copy that it was read from."""
    path = entry_path(study, entry.participant)
    if not all(_is_free_for(study, one, entry) for one in (path, path.with_suffix(NEWER))):
        path = path.with_name(f"{path.stem}.{entry.session_id[:8]}.json")
    newer = path.with_suffix(NEWER)
    replace_text(newer, entry.to_json())
    with suppress(PermissionError):
        move(newer, path)
    for copy in entry.paths:
        # Where letter case does not count, a name that differs only in that is the file just written.
        if copy.exists() and not any(one.exists() and copy.samefile(one) for one in (path, newer)):
            discard(copy)
    entry.paths = [one for one in (newer, path) if one.exists()]


def _is_free_for(study: Study, path: Path, entry: Entry) -> bool:
    if not path.exists() or path in entry.paths:
        return True
    try:
        return read_entry(study, path).session_id == entry.session_id
    except UserError:
        return False


def run_here(study: Study, ledger: list[Entry]) -> list[Entry]:
    """Without the people who were merged in from other rooms, or imported."""
    room = load_places(study.folder).rooms.this
    return [entry for entry in ledger if entry.room in ("", room) and entry.status != "imported"]


def check_id(participant: str) -> None:
    if not re.fullmatch(r"\w[\w-]{0,39}", participant) or _RESERVED.fullmatch(participant):
        raise UserError(
            f"'{participant}' cannot be a participant's ID. Use up to 40 letters, digits, - and _."
        )


def used_ids(study: Study, roll: Roll) -> set[str]:
    """As spelling keys. Also the names of files that a new person would otherwise inherit."""
    unread = [*roll.unusable, *journal_paths(study), *correction_files(study)]
    names = [
        name for record in (*roll.records, *roll.withdrawn) for name in (record.name, record.participant)
    ]
    names += [path.name.partition(".")[0] for path in unread]
    return {spelling_key(name) for name in names}


def refuse_used(study: Study, participant: str, roll: Roll) -> None:
    check_id(participant)
    if spelling_key(participant) not in used_ids(study, roll):
        return
    record = roll.find(participant)
    if record and record.entry and is_unfinished(record):
        raise UserError(
            f"{record.participant} began but did not finish. Resume that session, or use another ID.",
            arguments=["resume"],
        )
    raise UserError(
        f"{record.participant if record else participant} has already taken part. "
        f"Use another ID, such as {next_id(study, roll)}."
    )


def next_id(study: Study, roll: Roll) -> str:
    """The first free ID after this room's latest that ends in a number. Rooms take the numbers in turn."""
    rooms = load_places(study.folder).rooms
    used = used_ids(study, roll)
    used |= {spelling_key(name) for entry in roll.ledger for name in entry.former_ids}
    own = run_here(study, roll.ledger) or [entry for entry in roll.ledger if not entry.former_ids]
    in_order = sorted(own, key=lambda entry: entry.started)
    numbered = [match for entry in in_order if (match := re.fullmatch(r"(.*?)([0-9]+)", entry.participant))]
    stem, digits = numbered[-1].groups() if numbered else ("P", "00")
    numbers = (number for number in count(int(digits) + 1) if (number - 1) % rooms.count == rooms.index)
    names = (f"{stem}{number:0{len(digits)}}" for number in numbers)
    return next(name for name in names if spelling_key(name) not in used)
