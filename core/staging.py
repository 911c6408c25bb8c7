"""Makes a set of files out of sight, and puts it in place when it is whole.

The work is done in a hidden folder beside that place. A note in the study folder says where, so that the next
command finds what a killed one left, wherever that is.
"""

import os
import re
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from .files import READ_ONLY_ERRORS, about, delete, discard, move, require_replaceable

_WORK = re.compile(r"\.adgaze-[0-9a-f]{8}\.partial")
_NOTE = ".note"
# Within a work folder: the new files, those that they replace, and the new ones once all old ones are gone.
_NEW, _OLD, _ARRIVING = "new", "old", "arriving"
_LOCK = "lock"


@contextmanager
def staging(study_folder: Path, parent: Path) -> Iterator[Path]:
    """Yield an empty hidden folder within `parent`. Whatever is still in it at the end is deleted."""
    parent.mkdir(parents=True, exist_ok=True)
    for leftover in parent.glob(f".adgaze-*.partial/{_NEW}"):  # such as a read-only study's
        _clear_if_abandoned(leftover.parent)
    work = parent.resolve() / f".adgaze-{secrets.token_hex(4)}.partial"
    note = study_folder / f"{work.name}{_NOTE}"
    work.mkdir()
    try:
        with FileLock(work / _LOCK):
            _write_note(note, work.parent)
            (work / _NEW).mkdir()
            yield work / _NEW
    except OSError as error:
        if error.filename is None or work.name in str(error.filename):  # nothing that the user can find
            raise about(parent, error) from error
        raise
    finally:
        with suppress(OSError):  # then the note stays, and the next command tries again
            _clear_if_abandoned(work)
            discard(note)


def _write_note(note: Path, parent: Path) -> None:
    study_folder = note.parent.resolve()
    # From the study folder if it lies within, since that may be moved.
    place = parent.relative_to(study_folder) if parent.is_relative_to(study_folder) else parent
    try:
        note.write_bytes(os.fsencode(place))
    except OSError as error:
        if error.errno not in READ_ONLY_ERRORS:
            raise


def swap_in(new: Path, replaced: Sequence[str]) -> None:
    """Move the files of a `staging` folder into its parent, in place of those named there.

    All old files go, in the order given, before the first new one comes. So the two sets never mix, and
    whenever this is stopped, one of them can still be made whole.
    """
    work, parent = new.parent, new.parent.parent
    replaced = [name for name in replaced if (parent / name).is_file()]
    require_replaceable(parent / name for name in replaced)
    for name in replaced:
        (work / _OLD / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            move(parent / name, work / _OLD / name)
        except OSError as error:
            raise about(parent / name, error) from error
    move(new, work / _ARRIVING)
    _put_in_place(work / _ARRIVING, parent)


def _put_in_place(source: Path, parent: Path) -> None:
    # Pages come last, so that a report is only ever seen with all of its tables.
    for path in sorted(source.rglob("*"), key=lambda path: path.suffix == ".html"):
        target = parent / path.relative_to(source)
        if path.is_file() and not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            move(path, target)


def _clear_if_abandoned(work: Path) -> bool:
    """Finish or undo a swap, and delete the rest. False if the folder is still being worked in."""
    if not work.is_dir():
        return True
    try:
        with FileLock(work / _LOCK, timeout=0):
            whole_set = _ARRIVING if (work / _ARRIVING).exists() else _OLD
            _put_in_place(work / whole_set, work.parent)
            for name in (_OLD, _ARRIVING, _NEW):  # the old first: left alone, they would be put back
                with suppress(FileNotFoundError):
                    shutil.rmtree(work / name)
    except Timeout:
        return False
    shutil.rmtree(work, ignore_errors=True)
    return True


def clear_abandoned(study_folder: Path) -> None:
    """Deal with the work folders of every command on this study that was killed."""
    for note in study_folder.glob(f".adgaze-*.partial{_NOTE}"):
        if not _WORK.fullmatch(note.stem):
            continue
        with suppress(FileNotFoundError):  # its command has just ended
            parent = study_folder / os.fsdecode(note.read_bytes())
            # An empty note is being written, and a drive that is unplugged may come back.
            can_be_seen = note.stat().st_size and Path(parent.anchor).exists()
            if can_be_seen and _clear_if_abandoned(parent / note.stem):
                delete(note)
