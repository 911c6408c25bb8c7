"""Who has taken part, with their assignment and how far they got: one small file per person."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ...configs.blocks.magazine import READING
from ...configs.study import Study
from ...core.errors import UserError
from ...core.files import move, natural_key, replace_text

# Windows takes these for devices, whatever follows the dot.
_RESERVED = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)
# An entry keeps this ending while another program holds the person's file open, and counts in its place.
_NEWER = ".newer"
LEDGER_VERSION = 2


@dataclass
class Entry:
    participant: str
    seed: int
    # Their level of each factor, and their version of each ad that has several.
    levels: dict[str, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)
    # By block: their place in its counterbalancing, and what they get in it.
    places: dict[str, int] = field(default_factory=dict)
    assignment: dict[str, dict[str, Any]] = field(default_factory=dict)
    # The block whose trials go by their own names alone. It stays the same, whatever blocks are added.
    main_block: str = ""
    # "started", and then "complete", "aborted" or "screened_out".
    status: str = "started"
    memory: dict[str, Any] = field(default_factory=dict)
    # When the latest part began, in UTC.
    started: str = ""
    # Shared by this entry and every part of the session. Format 1 has none.
    session_id: str = ""
    # The room that ran them, where rooms have names.
    room: str = ""
    format_version: int = LEDGER_VERSION

    @property
    def holds_place(self) -> bool:
        """Whether they count in the design: they have finished, or are under way."""
        return self.status in ("started", "complete")

    @property
    def is_unfinished(self) -> bool:
        return self.status in ("started", "aborted")


def entry_path(study: Study, participant: str) -> Path:
    return study.sessions_folder / "ledger" / f"{participant}.json"


def part_path(study: Study, participant: str, part: int = 1) -> Path:
    return study.sessions_folder / f"{participant}{f'.part{part}' if part > 1 else ''}.h5"


def files_of(folder: Path, participant: str) -> list[Path]:
    """The files in a folder that are named for this person in any letter case, hidden ones included."""
    # An ID has no dot. A file that was being written when a program died has a prefix.
    named = re.compile(rf"(\.\d+\.partial\.|\._?)?{re.escape(participant)}\..+", re.I)
    return sorted((path for path in folder.glob("*") if named.fullmatch(path.name)), key=natural_key)


def read_ledger(study: Study) -> list[Entry]:
    folder = entry_path(study, "").parent
    paths = {path.stem: path for path in folder.glob("[!.]*.json")}
    paths |= {path.stem: path for path in folder.glob(f"[!.]*{_NEWER}")}
    return [_read_entry(study, paths[participant]) for participant in sorted(paths)]


def _read_entry(study: Study, path: Path) -> Entry:
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
        return Entry(**stored) if "format_version" in stored else _from_format_1(study, stored)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise UserError(
            f"{path} is damaged ({error}). Restore it from a backup, or move it away. "
            "That person then cannot be resumed, and their place in the counterbalancing is given again."
        ) from error


def _from_format_1(study: Study, stored: dict[str, Any]) -> Entry:
    """Format 1 has one place for all blocks, and assignments by the kind of study and under "blocks"."""
    kept = {name: stored[name] for name in ("status", "memory", "started") if name in stored}
    entry = Entry(stored["participant"], stored["seed"], **kept)
    for kind, assignment in stored["assignment"].items():
        if kind == "blocks":
            entry.assignment |= {name: {"order": order} for name, order in assignment["orders"].items()}
            continue
        entry.main_block = study.main_block_of(kind)
        entry.assignment[entry.main_block] = assignment
        if kind == "magazine":
            entry.levels[READING] = assignment["condition"]
    entry.places = dict.fromkeys(entry.assignment, int(stored["slot"]))
    return entry


def save_entry(study: Study, entry: Entry) -> None:
    path = entry_path(study, entry.participant)
    newer = path.with_suffix(_NEWER)
    replace_text(newer, json.dumps(asdict(entry), indent=1))
    with suppress(PermissionError):
        move(newer, path)


@contextmanager
def sole_use(study: Study) -> Iterator[None]:
    """Keep other sessions out of the study folder. The system drops the claim if this process dies."""
    study.cache_folder.mkdir(exist_ok=True)
    lock = FileLock(study.cache_folder / "session.lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise UserError(f"A session of {study.folder} is running. Wait for it to end.") from None
    try:
        yield
    finally:
        lock.release()


def settle_ledger(study: Study) -> list[Entry]:
    """The ledger, with the sessions that a crash left open marked as aborted. Needs `sole_use`."""
    ledger = read_ledger(study)
    for entry in ledger:
        if entry.status == "started":
            entry.status = "aborted"
            save_entry(study, entry)
        elif entry_path(study, entry.participant).with_suffix(_NEWER).exists():
            save_entry(study, entry)
    return ledger


def find_entry(ledger: list[Entry], participant: str) -> Entry | None:
    return next((entry for entry in ledger if entry.participant.casefold() == participant.casefold()), None)


def check_id(participant: str) -> None:
    if not re.fullmatch(r"\w[\w-]{0,39}", participant) or _RESERVED.fullmatch(participant):
        raise UserError(
            f"'{participant}' cannot be a participant's ID. Use up to 40 letters, digits, - and _."
        )


def refuse_used(study: Study, participant: str, ledger: list[Entry]) -> None:
    check_id(participant)
    entry = find_entry(ledger, participant)
    if entry and entry.is_unfinished:
        raise UserError(
            f"{entry.participant} began but did not finish. Add --resume to go on, or use another ID."
        )
    if entry or any(".h5" in path.suffixes for path in files_of(study.sessions_folder, participant)):
        raise UserError(
            f"{entry.participant if entry else participant} has already taken part. "
            f"Use another ID, such as {next_id(study, ledger)}."
        )


def next_id(study: Study, ledger: list[Entry]) -> str:
    """The first free ID after the latest one that ends in a number."""
    used = {path.name.partition(".")[0].casefold() for path in study.sessions_folder.glob("*.h5*")}
    used |= {entry.participant.casefold() for entry in ledger}
    in_order = sorted(ledger, key=lambda entry: entry.started)
    numbered = [match for entry in in_order if (match := re.fullmatch(r"(.*?)([0-9]+)", entry.participant))]
    stem, digits = numbered[-1].groups() if numbered else ("P", "00")
    names = (f"{stem}{number:0{len(digits)}}" for number in count(int(digits) + 1))
    return next(name for name in names if name.casefold() not in used)
