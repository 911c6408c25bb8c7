"""Keeps apart the kinds of work on a study that would spoil each other.

Each holder locks an empty file of its own in the study folder, whose name says what it is doing. The system
unlocks the file if the process dies, and whoever finds an unlocked one removes it.
"""

import os
import random
import re
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Literal, NamedTuple

from filelock import FileLock, Timeout

from .errors import UserError
from .files import READ_ONLY_ERRORS
from .progress import track
from .staging import clear_abandoned

Purpose = Literal[
    "session",
    "rehearsal",
    "simulation",
    "analysis",
    "quality",
    "export",
    "import",
    "recovery",
    "edit",
    "withdrawal",
    "merge",
    "renaming",
]
_WORDS: dict[str, str] = {
    "session": "a session",
    "rehearsal": "a rehearsal",
    "simulation": "a simulation",
    "analysis": "an analysis",
    "quality": "a quality review",
    "export": "an export",
    "import": "an import",
    "recovery": "a recovery",
    "edit": "an editor's save",
    "withdrawal": "a withdrawal",
    "merge": "a merge",
    "renaming": "a change of ID",
}
# These take people away or change who they are, so nothing runs beside them.
_ALONE = {"withdrawal", "merge", "renaming"}
# One of each group runs at a time. A session file appears whole, so sessions and analyses share no group.
_ONE_AT_A_TIME = ({"session", "rehearsal"}, {"rehearsal", "simulation"}, {"analysis"}, {"edit"}, {"import"})
_PATIENCE_S = 10.0
# A session is not worth waiting for. This only settles which of two that start together goes on.
_MOMENT_S = 0.5
_RETRY_S = 0.05
# Colleagues who share a folder must be able to try each other's locks.
_ANY_ACCOUNT = 0o666
_NAME = re.compile(r"\.adgaze-(?P<purpose>[a-z]+)-(?P<process>\d+)-(?P<since_s>\d{1,10})-.*\.lock")


class StudyInUse(UserError):
    """Other work on the study has to end first."""


class _Holder(NamedTuple):
    purpose: str
    process: int
    since_s: int


class _OwnClaims(threading.local):
    def __init__(self) -> None:
        self.names: set[str] = set()


_own = _OwnClaims()


@contextmanager
def study_lock(folder: str | Path, purpose: Purpose) -> Iterator[None]:
    """Hold a study for one kind of work. A thread is never kept out by what it holds itself.

    Work that is in the way is waited for, up to ten seconds. Then `StudyInUse` says what it is.
    What a killed analysis or export left behind is then removed.
    """
    folder = Path(folder)
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Name the study folder.")
    with ExitStack() as stack:
        try:
            _take(folder, purpose, stack)
        except OSError as error:
            # An archive that cannot be written to can still be exported.
            if purpose != "export" or error.errno not in READ_ONLY_ERRORS:
                raise
        _tidy(folder, purpose)
        yield


def _tidy(folder: Path, purpose: Purpose) -> None:
    if purpose in _ALONE:  # what is left may hold the very person
        clear_abandoned(folder)
    elif purpose not in ("session", "edit"):  # where somebody is waiting
        with suppress(OSError):
            clear_abandoned(folder)


def enclosing_study_lock(path: Path, purpose: Purpose) -> AbstractContextManager[None]:
    """The lock of the study that a file or folder lies in, if it lies in one."""
    path = path.resolve()
    folder = next((one for one in (path, *path.parents) if (one / "study.toml").is_file()), None)
    return study_lock(folder, purpose) if folder else nullcontext()


def _take(folder: Path, purpose: Purpose, stack: ExitStack) -> None:
    holder = _try_for(_MOMENT_S, folder, purpose, stack)
    if holder and holder.purpose not in ("session", "rehearsal"):
        moments = range(round(_PATIENCE_S / _MOMENT_S))
        for _ in track(moments, f"Waiting for {_WORDS[holder.purpose]} to end"):
            holder = _try_for(_MOMENT_S, folder, purpose, stack)
            if not holder:
                break
    if holder:
        since = time.strftime("%H:%M", time.localtime(holder.since_s))
        raise StudyInUse(
            f"{_WORDS[holder.purpose].capitalize()} of {folder} is running (since {since}, in process "
            f"{holder.process}). Wait for it to end, and try again."
        )


def _try_for(seconds: float, folder: Path, purpose: Purpose, stack: ExitStack) -> _Holder | None:
    """Put a claim on the stack, or else return who is in the way."""
    give_up_s = time.monotonic() + seconds
    while True:
        # Claim first and look second: of two that start together, at least one then sees the other.
        with ExitStack() as attempt:
            attempt.enter_context(_claim(folder, purpose))
            holder = next((one for one in _holders(folder) if _clash(purpose, one.purpose)), None)
            if holder is None:
                stack.push(attempt.pop_all())
                return None
        if time.monotonic() > give_up_s:
            return holder
        time.sleep(random.SystemRandom().uniform(0, 2 * _RETRY_S))


def _clash(one: str, other: str) -> bool:
    return bool({one, other} & _ALONE) or any({one, other} <= group for group in _ONE_AT_A_TIME)


@contextmanager
def _claim(folder: Path, purpose: Purpose) -> Iterator[None]:
    path = folder / f".adgaze-{purpose}-{os.getpid()}-{int(time.time())}-{secrets.token_hex(4)}.lock"
    lock = FileLock(path, mode=_ANY_ACCOUNT)
    path.touch()  # fails at once in a folder that cannot be written to, where the lock would keep trying
    lock.acquire()
    while not path.exists():  # someone took it for a leftover before it was locked
        lock.release()
        lock.acquire()
    _own.names.add(path.name)
    try:
        yield
    finally:
        _own.names.discard(path.name)
        lock.release()
        _remove(path)


def _holders(folder: Path) -> list[_Holder]:
    holders = []
    for path in folder.glob(".adgaze-*.lock"):
        name = _NAME.fullmatch(path.name)
        if name and name["purpose"] in _WORDS and path.name not in _own.names and _is_held(path):
            holders.append(_Holder(name["purpose"], int(name["process"]), int(name["since_s"])))
    return holders


def _is_held(path: Path) -> bool:
    try:
        with FileLock(path, timeout=0):
            _remove(path)
    except Timeout:
        return True
    return False


def _remove(path: Path) -> None:
    with suppress(OSError):  # Windows refuses while it is open, and the last to close it removes it
        path.unlink()
