"""Whose recording a session file holds, and which part of it. The file's name has no say in that."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from .errors import UserError
from .files import digest
from .heads import FileState, file_state, read_head
from .session import read_session


@dataclass(frozen=True)
class SessionPart:
    path: Path
    # The same in every copy of this recording, and in no other.
    key: str
    # Empty in format 1.
    session_id: str
    # The ID when it was recorded. The ledger knows today's.
    participant: str
    number: int
    seed: int | None
    # Seconds since 1970. An import has none.
    started_s: float | None
    origin: str
    status: str


class OwnFiles(list[Path]):
    """One person's session files in order, with the ID that the person has now."""

    def __init__(self, participant: str, paths: Iterable[Path]) -> None:
        super().__init__(paths)
        self.participant = participant


def read_part(path: Path) -> SessionPart:
    if not path.is_file():
        raise UserError(f"{path}: no such file.")
    session = read_head(path)
    attrs = session.attrs
    if not session.participant and attrs.get("status") == "recovered":
        raise UserError(f"{path.name} was cut off before it said whose it is. It can be deleted.")
    participant = session.participant or path.stem
    number = int(attrs.get("part", 1))
    session_id = str(attrs.get("session_id", ""))
    started = attrs.get("started")
    if session_id:
        facts = [session_id]
    else:
        facts = [participant, attrs.get("imported_sha256"), _first_time_s(path, file_state(path))]
    return SessionPart(
        path=path,
        key=digest(*facts, number, started),
        session_id=session_id,
        participant=participant,
        number=number,
        seed=attrs.get("seed"),
        started_s=datetime.fromisoformat(started).timestamp() if started else None,
        origin=str(attrs.get("origin", "")),
        status=str(attrs.get("status", "")),
    )


@lru_cache(maxsize=50_000)
def _first_time_s(path: Path, _state: FileState) -> list[float]:
    """Two rooms may start the same ID in the same second, but their clocks never read the same.

    It is not in the file's head, so it is remembered here for as long as the file has this state.
    """
    return read_session(path, ["events"])["events"]["time_s"][:1].tolist()


def fullness(part: SessionPart) -> tuple[bool, int]:
    """Ranks copies of a part. One may be damaged, or come from a journal that was copied halfway."""
    try:
        session = read_session(part.path)
    except UserError:
        return False, 0
    rows = sum(len(table) for table in session.tables.values())
    # Of two that are as full, the one that was closed in good order wins.
    return True, rows if part.status == "recovered" else rows + 1
