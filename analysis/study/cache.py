"""What lets an analysis redo only what has changed."""

import hashlib
import pickle
from collections.abc import Callable, Sequence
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


def remembered(study: Study, name: str, function: Callable[..., T], *arguments: Any) -> T:
    """The result of a slow function of tables and settings, kept by name until one of them changes."""
    inputs = [one.to_csv() if isinstance(one, pd.DataFrame) else repr(one) for one in arguments]
    inputs.append(version("matplotlib"))  # whose figures a result may hold
    path = cache_folder(study) / f"{name}.{fingerprint(repr(inputs), code_files())}.pickle"
    if path.exists():
        return pickle.loads(path.read_bytes())
    result = function(*arguments)
    for earlier in path.parent.glob(f"{name}.*.pickle"):
        discard(earlier)
    with replacing(path) as temporary:
        temporary.write_bytes(pickle.dumps(result))
    return result
