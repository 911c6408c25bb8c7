"""The ledger as it is stored: a small file for each session, and a blank token for each withdrawal."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from ..core.copies import named_for
from ..core.errors import UserError
from ..core.files import digest
from .blocks.magazine import READING
from .study import Study

LEDGER_VERSION = 2
# An entry keeps this ending while another program holds the person's file open, and counts in its place.
NEWER = ".newer"
FINISHED = ("complete", "screened_out")


class LaterFormat(UserError):
    """Nothing that such an entry says can be relied on, nor can it be passed over."""


@dataclass
class Entry:
    # Their ID now. Their files keep the one under which they were recorded.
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
    # "imported" is for a session that came without an entry, and has one only to give it an ID.
    status: str = "started"
    memory: dict[str, Any] = field(default_factory=dict)
    # When the latest part began, in UTC, and how many parts there are.
    started: str = ""
    parts: int = 1
    # Shared by this entry and every part of the session.
    session_id: str = field(default_factory=lambda: uuid4().hex)
    # The keys of those parts that hold no session ID, as in format 1.
    part_keys: list[str] = field(default_factory=list)
    former_ids: list[str] = field(default_factory=list)
    # The room that ran them, where rooms have names.
    room: str = ""
    # By folder: the hash of their file of corrections, as it last came from another room.
    merged: dict[str, str] = field(default_factory=dict)
    format_version: int = LEDGER_VERSION
    # The files that hold this entry, conflict copies included. Not stored.
    paths: list[Path] = field(default_factory=list, compare=False, repr=False)

    @property
    def holds_place(self) -> bool:
        """Whether they count in the design: they have finished, or are under way."""
        return self.status in ("started", "complete")

    @property
    def is_unfinished(self) -> bool:
        return self.status in ("started", "aborted")

    @property
    def progress(self) -> tuple[bool, bool, int, str, bool]:
        """Of two states of one entry, the later has the greater."""
        is_own = self.status != "imported"
        has_ended = self.status != "started"
        return is_own, self.status in FINISHED, self.parts, self.started, has_ended

    @property
    def started_s(self) -> float:
        return datetime.fromisoformat(self.started).timestamp() if self.started else 0

    def to_json(self) -> str:
        stored = asdict(self)
        del stored["paths"]
        return json.dumps(stored, indent=1)


def ledger_folder(study: Study) -> Path:
    return study.sessions_folder / "ledger"


def read_entries(study: Study) -> tuple[list[Entry], list[str]]:
    """An entry for each file, copies included, and a sentence for each that is damaged."""
    folder = ledger_folder(study)
    entries = []
    damaged = {}
    # Of two that have got equally far, the first counts: one that waits, or else the one with the plain name.
    copies = sorted(folder.glob("[!.]*.json"), key=lambda path: (len(path.name), path.name))
    for path in [*sorted(folder.glob(f"[!.]*{NEWER}")), *copies]:
        try:
            entries.append(read_entry(study, path))
        except LaterFormat:
            raise
        except FileNotFoundError:  # a running session has just moved it into place
            continue
        except UserError as error:
            damaged[path] = str(error)
    # A copy that a sync service left half written does no harm beside the whole one.
    whole = {entry.participant for entry in entries}
    return entries, [text for path, text in damaged.items() if not _is_spare(path, whole)]


def _is_spare(path: Path, whole: set[str]) -> bool:
    name = named_for(path, whole)
    return name is not None and name != path.stem


def read_entry(study: Study, path: Path) -> Entry:
    try:
        stored = json.loads(path.read_text(encoding="utf-8"))
        version = stored.get("format_version", 1)
        if version > LEDGER_VERSION:
            raise LaterFormat(
                f"{path} has format version {version}, from a later adgaze. Update adgaze on this computer."
            )
        entry = Entry(**stored) if version > 1 else _from_format_1(study, stored)
    except LaterFormat:
        raise
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise UserError(
            f"{path} is damaged ({error}). Restore it from a backup, or move it away. "
            "That person then cannot be resumed, and their place in the counterbalancing is given again."
        ) from error
    entry.paths = [path]
    return entry


def _from_format_1(study: Study, stored: dict[str, Any]) -> Entry:
    """Format 1 has one place for all blocks, and assignments by the kind of study and under "blocks"."""
    kept = {name: stored[name] for name in ("status", "memory", "started") if name in stored}
    entry = Entry(stored["participant"], stored["seed"], session_id="", **kept)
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


def key_of(entry: Entry) -> str:
    """What stands for a format-1 entry's session while none of its files is there."""
    return digest(entry.participant, entry.seed, entry.started)


def latest(copies: Sequence[Entry]) -> Entry:
    """One session's entry from its copies: as far as any has got, under the ID that it was given last."""
    named = max(copies, key=lambda entry: len(entry.former_ids))
    return replace(
        max(copies, key=lambda entry: entry.progress),
        participant=named.participant,
        former_ids=named.former_ids,
        part_keys=sorted({key for entry in copies for key in entry.part_keys}),
        paths=[path for entry in copies for path in entry.paths],
    )


def withdrawals_folder(study: Study) -> Path:
    """An empty file for each token. Such files merge and sync without conflict."""
    return study.folder / "withdrawn"


def token_of(key: str) -> str:
    """Lets a copy of a withdrawn session be known again, and says nothing to anyone who has none."""
    return digest("withdrawn", key)


def read_withdrawals(study: Study) -> set[str]:
    token_length = len(token_of(""))  # A sync service may have added to the name.
    return {path.name[:token_length] for path in withdrawals_folder(study).glob("[!.]*")}
