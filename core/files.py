"""Writing files so that a crash leaves either the old one or the new one."""

import errno
import hashlib
import json
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# Windows cannot move or delete a file that is open. Scanners and sync clients let go within moments.
_PATIENCE_S = 3.0
_RETRY_S = 0.05
# What the system answers to writing in a folder that may only be read.
READ_ONLY_ERRORS = (errno.EACCES, errno.EPERM, errno.EROFS)


def _patiently(action: Callable[[], object], path: Path) -> None:
    """Try again while another program holds a file. An error names `path`."""
    give_up_s = time.monotonic() + _PATIENCE_S
    while True:
        try:
            action()
            return
        except OSError as error:
            if not isinstance(error, PermissionError) or time.monotonic() > give_up_s:
                raise about(path, error) from error
        time.sleep(_RETRY_S)


def about(path: Path, error: OSError) -> OSError:
    """The same error, naming a path that the user knows."""
    return OSError(error.errno, error.strerror or str(error), str(path))


def move(source: Path, target: Path) -> None:
    """Put a file or folder in the target's place, in one step."""
    _patiently(lambda: source.replace(target), target)


def delete(path: Path) -> None:
    _patiently(lambda: path.unlink(missing_ok=True), path)


def discard(path: Path) -> None:
    """Delete a leftover. One that cannot be deleted does no harm, so it is no reason to fail."""
    with suppress(OSError):
        delete(path)


def require_replaceable(paths: Iterable[Path]) -> None:
    """Fail before the first of a set of files is replaced, so that old and new ones are never mixed."""
    for path in paths:
        if path.exists():
            move(path, path)  # changes nothing, but needs the same right


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name beside `path`, and move it there once it is written and synced."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.getpid()}.partial.{path.name}")
    try:
        yield temporary
        sync_file(temporary)
        move(temporary, path)
    except OSError as error:
        if str(error.filename) == str(temporary) or (error.errno and error.filename is None):
            raise about(path, error) from error
        raise
    finally:
        discard(temporary)


def replace_text(path: Path, text: str) -> None:
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def sync_file(path: Path) -> None:
    def sync() -> None:
        with path.open("r+b") as file:  # Windows syncs only what is open for writing
            os.fsync(file.fileno())

    _patiently(sync, path)


def digest(*facts: object) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:32]


def file_hash(path: Path) -> str:
    """SHA-256 of a file's bytes."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def natural_key(name: object) -> list[int | str]:
    """Sort key that puts page2 before page10."""
    parts = re.split(r"(\d+)", str(name).casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def safe_name(text: str) -> str:
    """Users' text as part of a file name that every system accepts. Different texts stay different."""
    plain = re.sub(r"[^\w-]+", "-", text).strip("-")[:80]
    return plain if plain == text else f"{plain}-{hashlib.sha256(text.encode()).hexdigest()[:6]}"
