"""What lets an analysis redo only what has changed."""

import hashlib
import io
import pickle
import zipfile
import zlib
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from ...configs.study import Study
from ...core.files import discard, replacing

T = TypeVar("T")
_CHECKSUM_BYTES = 4


def cache_folder(study: Study) -> Path:
    return study.results_folder / "cache"


def code_files() -> list[Path]:
    root = Path(__file__).parents[2]
    return sorted(
        path for name in ("analysis", "configs", "core", "stimuli") for path in (root / name).rglob("*.py")
    )


def fingerprint(text: str, paths: Sequence[Path]) -> str:
    """Changes with any of the files. It also differs in any copy of them, so a cache that came with someone
    else's folder is never unpickled."""
    states = [(str(p), s.st_size, s.st_mtime_ns, s.st_ino) for p in paths if p.exists() for s in [p.stat()]]
    return hashlib.sha256(repr((text, pd.__version__, states)).encode()).hexdigest()[:32]


def store(path: Path, members: Mapping[str, Any]) -> None:
    """Pickles in one archive, so that they can be read one by one, followed by a checksum of it all."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, value in members.items():
            archive.writestr(name, pickle.dumps(value))
    content.write(_checksum(content.getvalue()))
    with replacing(path) as temporary:
        temporary.write_bytes(content.getvalue())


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
    with zipfile.ZipFile(path) as archive:
        return pickle.loads(archive.read(member))


def remembered(study: Study, name: str, function: Callable[..., T], *arguments: Any) -> T:
    """The result of a slow function of tables and settings, kept by name until one of them changes."""
    inputs = [one.to_csv() if isinstance(one, pd.DataFrame) else repr(one) for one in arguments]
    inputs.append(version("matplotlib"))  # whose figures a result may hold
    path = cache_folder(study) / f"{name}.{fingerprint(repr(inputs), code_files())}.zip"
    if is_stored(path):
        return fetch(path, "result")
    result = function(*arguments)
    for earlier in path.parent.glob(f"{name}.*.*"):
        discard(earlier)
    store(path, {"result": result})
    return result
