"""Turns a journal into its session file, at the end of a recording or after a crash."""

import errno
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

import h5py
import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from ..core.copies import free_path
from ..core.errors import UserError
from ..core.files import discard, move
from ..core.locking import StudyInUse, enclosing_study_lock
from ..core.progress import track
from ..core.seal import is_seal_broken
from ..core.session_writer import SessionWriter
from .journal import SUFFIX, JournalReader, journal_path

# A crash tears only what was not yet synced. More than this after the last good record is damage.
_TORN_BYTES = 256_000
# The most room that a session file takes, for each byte of its journal.
FILE_PER_JOURNAL_BYTE = 1.2
_KIND_NAMES = {"f": "number", "b": "flag", "O": "text"}


class InUse(UserError):
    """Another process is writing the journal."""


@dataclass(frozen=True)
class Recovered:
    """What became of one journal. `path` is its session file."""

    path: Path
    outcome: Literal["recovered", "empty", "in use", "failed"]
    message: str


@contextmanager
def holding(path: Path, wait_s: float = 0) -> Iterator[None]:
    """Claim a session file's journal. The system drops the claim if this process dies."""
    lock_path = path.with_name(f".{path.name}.lock")
    lock = FileLock(lock_path)
    try:
        lock.acquire(timeout=wait_s)
    except Timeout:
        raise InUse(f"{path} is being recorded right now.") from None
    try:
        yield
    finally:
        lock.release()
        if not journal_path(path).exists():
            with suppress(OSError):
                lock_path.unlink()


def _clean(value: Any) -> Any:
    """HDF5 holds neither NULs nor the half characters that a keyboard or a file name can bring."""
    return value.replace("\0", "").encode(errors="replace").decode() if isinstance(value, str) else value


def _calls(reader: JournalReader) -> Iterator[tuple[str, Any]]:
    """The journal's calls, made fit to store, so that no odd value can cost a whole recording."""
    first_kinds: dict[str, dict[str, str]] = defaultdict(dict)
    for method, arguments in reader:
        if method == "append":
            table, columns = arguments
            yield method, (table, _storable(columns, first_kinds[table]))
        elif method == "set_attrs":
            (attrs,) = arguments
            yield method, ({name: _clean(value) for name, value in attrs.items()},)
        elif method in ("add_document", "set_unit"):
            yield method, [_clean(value) for value in arguments]


def _storable(columns: dict[str, NDArray], first_kinds: dict[str, str]) -> dict[str, NDArray]:
    """A column keeps the kind of its first values. Those of another kind get a column of their own."""
    storable = {}
    for name, values in columns.items():
        kind = values.dtype.kind
        first_kind = first_kinds.setdefault(name, kind)
        is_flag_among_numbers = kind == "b" and first_kind == "f"
        if kind != first_kind and not is_flag_among_numbers:
            name = f"{name}_as_{_KIND_NAMES[kind]}"
        storable[name] = _clean_texts(values) if kind == "O" else values
    return storable


def _clean_texts(texts: NDArray) -> NDArray:
    """Nearly all are clean, which is quickly seen in all of them at once."""
    joined = "".join(texts)
    if joined.isascii() or _clean(joined) == joined:
        return texts
    return np.array([_clean(text) for text in texts], object)


def _holds_journal(path: Path, reader: JournalReader) -> bool:
    """Whether every row of the journal reads back from the file unchanged."""
    rows: Counter[str] = Counter()
    try:
        if is_seal_broken(path):
            return False
        with h5py.File(path, "r") as opened:
            file: Any = opened
            # Kept open, so that each chunk is unpacked once.
            column_of = cache(lambda table, name: file[table][name])
            for method, arguments in _calls(reader):
                if method != "append":
                    continue
                table, columns = arguments
                start = rows[table]
                rows[table] += len(next(iter(columns.values())))
                for name, values in columns.items():
                    is_text = values.dtype.kind == "O"
                    dataset = column_of(table, name)
                    if is_text:
                        dataset = dataset.asstr()
                    stored = dataset[start : rows[table]]
                    if not np.array_equal(stored, values, equal_nan=not is_text):
                        return False
            return all(len(column) == rows[table] for table in rows for column in file[table].values())
    except (OSError, KeyError, TypeError):
        return False


def convert(path: Path) -> Recovered:
    """Write the session file from its journal, check it, and only then delete the journal.

    The caller must be `holding` the path.
    """
    journal = journal_path(path)
    reader = JournalReader(journal)
    if next(iter(reader), None) is None and reader.unread_bytes <= _TORN_BYTES:
        discard(journal)
        return Recovered(path, "empty", f"{journal} ended before anything was recorded, and was removed.")
    if not path.exists():
        _write(path, reader)
    elif not _holds_journal(path, reader):  # else the crash came just before the journal's removal
        raise UserError(f"{path} exists and differs from {journal}. Move one, then run `adgaze recover`.")
    if reader.unread_bytes > _TORN_BYTES:
        kept = journal.with_name(journal.name + ".damaged")
        move(journal, kept)
        message = (
            f"{path} holds only the start: the last {reader.unread_bytes:,} bytes of {kept} are damaged."
        )
        return Recovered(path, "recovered", message)
    discard(journal)
    return Recovered(path, "recovered", f"Recovered {path}.")


def _write(path: Path, reader: JournalReader) -> None:
    needed = round(reader.path.stat().st_size * FILE_PER_JOURNAL_BYTE) + 2_000_000
    try:
        # At once, and without taking the last of the disk from other programs.
        if shutil.disk_usage(path.parent).free < needed:
            raise OSError(errno.ENOSPC, "not enough free space")
        with SessionWriter(path) as writer:
            writer.set_attrs({"status": "recovered"})  # unless the journal goes on to say how it ended
            for method, arguments in _calls(reader):
                getattr(writer, method)(*arguments)
            writer.finish()
            if not _holds_journal(writer.temporary, reader):
                raise OSError(errno.EIO, "it read back differently")
    except (OSError, RuntimeError) as error:
        remedy = f"See that the disk has {needed / 1e6:.0f} MB free"
        if isinstance(error, PermissionError):
            remedy = "Close any program that has it open"
        raise UserError(
            f"{path} could not be written ({getattr(error, 'strerror', None) or error}). What was recorded "
            f"is safe in {reader.path.name}. {remedy}, then run `adgaze recover` on {path.parent}."
        ) from error


def recover(path: str | Path, wait_s: float = 0) -> Recovered:
    """Turn the journal of one session file into that file, unless it is still being written."""
    path = Path(path)
    try:
        with holding(path, wait_s):
            if journal_path(path).exists():
                return convert(path)
            return Recovered(path, "recovered" if path.exists() else "empty", f"{path} has no journal left.")
    except InUse as error:
        return Recovered(path, "in use", f"{error} It was left alone.")
    except (UserError, OSError) as error:
        return Recovered(path, "failed", str(error))


def recover_any(journal: Path, wait_s: float = 0) -> Recovered:
    """Recover a journal of a study, whatever it is called, and whatever has its session file's name.

    It may turn out to be a shorter copy of a file that is there. Analysis then takes the fuller one.
    """
    path = journal.with_suffix("")
    if path.suffix == ".h5":
        result = recover(path, wait_s)
        if result.outcome != "failed" or not path.exists():
            return result
    path = free_path(journal.with_name(f"{journal.name.partition('.')[0]}.h5"), SUFFIX)
    move(journal, journal_path(path))
    return recover(path)


def recover_folder(folder: str | Path) -> list[Recovered]:
    """Recover every journal under a folder. One that fails does not hold up the others."""
    folder = Path(folder)
    if not folder.is_dir():
        raise UserError(
            f"{folder} is not a folder. Name the study folder, or the one that was recorded into."
        )
    journals = sorted(
        path
        for path in folder.rglob(f"*{SUFFIX}")
        if not path.name.startswith("._") and (path.name.endswith(f".h5{SUFFIX}") or _is_in_study(path))
    )
    return [_recover_found(journal) for journal in track(journals, "Recovering")]


def _is_in_study(journal: Path) -> bool:
    """Whether it lies among a study's sessions, where it counts whatever it is called."""
    folder = journal.resolve().parent
    is_among_sessions = folder.name in ("sessions", "simulated") and (folder.parent / "study.toml").is_file()
    return is_among_sessions and not journal.name.startswith(".")


def _recover_found(journal: Path) -> Recovered:
    path = journal.with_suffix("")
    try:
        with enclosing_study_lock(journal, "recovery"):
            return recover_any(journal) if _is_in_study(journal) else recover(path)
    except (StudyInUse, OSError) as error:
        return Recovered(path, "failed", str(error))
