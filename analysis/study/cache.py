"""What lets an analysis redo only what has changed."""

import hashlib
import pickle
import zipfile
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from ...configs.study import Study
from ...core.files import discard, replacing

T = TypeVar("T")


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
    """Pickles in one archive, which has a checksum for each and lets them be read one by one."""
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        for name, value in members.items():
            archive.writestr(name, pickle.dumps(value))


def is_stored(path: Path) -> bool:
    """False if the file is missing, cut off or damaged."""
    try:
        with zipfile.ZipFile(path) as archive:
            return bool(archive.namelist()) and archive.testzip() is None
    except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile):
        return False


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
