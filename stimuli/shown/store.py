"""The folder `shown`: one copy of each file that anyone was shown, named by its content.

Nothing in it is ever changed, so two such folders are merged by copying the files that one lacks.
"""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...configs.study import Study
from ...core.cached import read_cached_json
from ...core.errors import UserError
from ...core.files import file_hash, replace_text, replacing

# A smaller file is hashed about as quickly as its hash is looked up.
_LARGE_BYTES = 4_000_000


def store_folder(study: Study) -> Path:
    return study.folder / "shown"


def digest(*things: object) -> str:
    return hashlib.sha256(json.dumps(things, default=str).encode()).hexdigest()


def earlier_name(name: str, *content: object) -> str:
    """The name of something earlier whose own name has gone to something else."""
    return f"{name}@{digest(*content)[:6]}"


def remembered(cache_folder: Path, key: object, compute: Callable[[], Any]) -> Any:
    """The result of slow work, from the cache if it is there."""
    path = cache_folder / "shown" / f"{digest(key)[:32]}.json"
    if known := read_cached_json(path):
        return known["result"]
    result = compute()
    with suppress(OSError):  # a study that may only be read can still be replayed
        replace_text(path, json.dumps({"result": result}))
    return result


def content_hash(study: Study, path: Path) -> str:
    """The file's SHA-256. It is read again only when it has been touched."""
    status = path.stat()
    return _hash(study.cache_folder, path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=8192)
def _hash(cache_folder: Path, path: Path, size: int, *times_ns: int) -> str:
    if size < _LARGE_BYTES:
        return file_hash(path)
    return remembered(cache_folder, ("hash", path, size, times_ns), lambda: file_hash(path))


def copy_file(source: Path, target: Path) -> None:
    """The target is never seen half written."""
    with replacing(target) as temporary:
        shutil.copyfile(source, temporary)


def kept_path(study: Study, sha256: str, suffix: str) -> Path:
    return store_folder(study) / f"{sha256[:32]}{suffix.lower()}"


def keep(study: Study, path: Path) -> str:
    """See that the store has this file, and return its hash."""
    sha256 = content_hash(study, path)
    kept = kept_path(study, sha256, path.suffix)
    if not kept.exists() or kept.stat().st_size != path.stat().st_size:
        try:
            # A link would change along with a file that is saved in place.
            copy_file(path, kept)
        except OSError as error:
            raise UserError(
                f"{path.name} cannot be copied to {kept.parent}, where the study keeps what it shows: "
                f"{error.strerror}. See that the disk has room, and that the folder may be written to."
            ) from error
    return sha256


def find_kept(study: Study, name: str, sha256: str, elsewhere: Iterable[Path]) -> Path | None:
    """The file that was shown under this name, from the store or else from wherever it still is."""
    suffix = Path(name).suffix.lower()

    def is_it(path: Path) -> bool:
        return path.suffix.lower() == suffix and path.is_file() and content_hash(study, path) == sha256

    kept = kept_path(study, sha256, suffix)
    if is_it(kept):
        return kept
    places = [study.folder / name, *elsewhere, *store_folder(study).glob("[!.]*")]
    found = next(filter(is_it, places), None)
    if found is None:
        return None
    with suppress(UserError, OSError):
        kept.unlink(missing_ok=True)  # a damaged copy
        keep(study, found)
        return kept
    return found
