"""What lets an analysis redo only what has changed."""

import hashlib
import io
import pickle
import zipfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

from ...configs.study import Study
from ...core.errors import UserError
from ...core.files import discard, replacing

T = TypeVar("T")
_CHECKSUM_BYTES = 4


class NotKept(UserError):
    """Something has to be measured again."""


def cache_folder(study: Study) -> Path:
    return study.results_folder / "cache"


@cache
def code_version() -> str:
    """Differs for any other code than this process runs."""
    root = Path(__file__).parents[2]
    folders = [root / name for name in ("analysis", "configs", "core", "stimuli")]
    files = [path for folder in folders for path in folder.rglob("*.*") if path.suffix != ".pyc"]
    # What is remembered may hold matplotlib's figures.
    return fingerprint(
        version("matplotlib"), sorted(path for path in files if path.parent.name != "__pycache__")
    )


def fingerprint(text: str, paths: Sequence[Path]) -> str:
    """Changes with any of the files. It also differs in any copy of them, so a cache that came with someone
    else's folder is never unpickled."""
    states = []
    for path in paths:
        with suppress(FileNotFoundError, NotADirectoryError):
            status = path.stat()
            states.append((str(path), status.st_size, status.st_mtime_ns, status.st_ino))
    return hashlib.sha256(repr((text, _pandas_version(), states)).encode()).hexdigest()[:32]


@cache
def _pandas_version() -> str:
    """Without loading it, which takes a third of the time in which an unchanged study is recognised."""
    return version("pandas")


def store(path: Path, members: Mapping[str, Any]) -> None:
    """Pickles in one archive, so that they can be read one by one, followed by a checksum of it all."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, value in members.items():
            archive.writestr(name, pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
    content.write(_checksum(content.getbuffer()))
    with replacing(path) as temporary:
        temporary.write_bytes(content.getbuffer())


def is_stored(path: Path) -> bool:
    """False if the file is missing, cut off or damaged."""
    try:
        content = memoryview(path.read_bytes())
    except OSError:
        return False
    archive, checksum = content[:-_CHECKSUM_BYTES], content[-_CHECKSUM_BYTES:]
    return len(archive) > 0 and checksum == _checksum(archive)


def _checksum(content: bytes | memoryview) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES, "little")


def fetch(path: Path, member: str) -> Any:
    return fetch_all(path, [member])[0]


def fetch_all(path: Path, members: Sequence[str]) -> list[Any]:
    """Raises `NotKept` if the file is missing, or one of these members is damaged."""
    try:
        with zipfile.ZipFile(path) as archive:
            contents = [archive.read(member) for member in members]
    except (OSError, EOFError, KeyError, ValueError, RuntimeError, zipfile.BadZipFile) as error:
        raise NotKept(
            f"{path} was deleted or damaged while it was needed. Analyse the study again."
        ) from error
    return [pickle.loads(content) for content in contents]


def remembered(study: Study, name: str, function: Callable[..., T], *arguments: Any) -> T:
    """The result of a slow function of tables and settings, kept by name until one of them changes."""
    inputs = [one.to_csv() if hasattr(one, "to_csv") else repr(one) for one in arguments]
    inputs.append(code_version())
    path = cache_folder(study) / f"{name}.{fingerprint(repr(inputs), [])}.zip"
    if is_stored(path):
        return fetch(path, "result")
    result = function(*arguments)
    store_in_place_of_earlier(path, {"result": result})
    return result


def store_in_place_of_earlier(path: Path, members: Mapping[str, Any]) -> None:
    """`path` is named NAME.FINGERPRINT.zip, and those with other fingerprints go."""
    for earlier in set(path.parent.glob(f"{path.name.rsplit('.', 2)[0]}.*.*")) - {path}:
        discard(earlier)
    store(path, members)
