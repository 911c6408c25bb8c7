"""Keeps what was measured of a stimulus file, for all of a study's processes and analyses."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from ..core.errors import UserError
from ..core.files import replacing

Arrays = dict[str, NDArray]
# Raise it when the kept numbers would change.
_METHOD = 2


def kept_path(source: object, file: Path, cache_folder: Path) -> Path:
    """For a source that comes from this file, as the file is now."""
    status = file.stat()
    key = repr((source, _METHOD, status.st_mtime_ns, status.st_size))
    return cache_folder / "measured" / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.npz"


@lru_cache(maxsize=2048)
def kept_arrays(measure: Callable[[Any], Arrays], source: object, path: Path) -> Arrays:
    """`measure(source)`, unless it is in the file at `path`."""
    # An archive has a checksum, so a damaged file is measured again.
    with suppress(OSError, ValueError, EOFError, BadZipFile), path.open("rb") as file:
        return dict(np.load(file))
    arrays = measure(source)
    # Another process may be putting the same file in place.
    with suppress(OSError, UserError), replacing(path) as temporary, temporary.open("wb") as file:
        np.savez(file, **arrays)  # pyright: ignore[reportArgumentType]
    return arrays
