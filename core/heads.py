"""What session files say of themselves, without their tables. Each is read once, until it changes."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from .session import Session, read_session

# A file's size, time of writing and number on its disk. One of them changes whenever it does.
FileState = tuple[int, int, int]
# By file: the state in which it was read, and its head.
Heads = Mapping[Path, tuple[FileState, Session]]
_known: dict[Path, tuple[FileState, Session]] = {}


def file_state(path: Path) -> FileState:
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ino


def read_head(path: Path) -> Session:
    """The result is shared, and must not be changed."""
    state = file_state(path)
    known_state, head = _known.get(path, (None, None))
    if head is None or known_state != state:
        head = read_session(path, tables=())
        # Most sessions hold the same documents, of which one copy will do.
        head.documents = {name: sys.intern(text) for name, text in head.documents.items()}
        _known[path] = state, head
    return head


def known_heads(paths: Iterable[Path]) -> Heads:
    """For `add_known_heads` in another process."""
    return {path: _known[path] for path in paths if path in _known}


def add_known_heads(heads: Heads) -> None:
    for path, known in heads.items():
        _known.setdefault(path, known)
