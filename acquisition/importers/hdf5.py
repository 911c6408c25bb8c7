"""Opens other programs' HDF5 files, and reads their arrays within the limit of size."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import h5py
from numpy.typing import NDArray

from ...core.errors import UserError
from ...core.tables.cells import MAX_BYTES
from .file import ExportFile


def holds(file: ExportFile, member: str) -> bool:
    if not file.head.startswith(b"\x89HDF"):
        return False
    try:
        with h5py.File(file.path, "r") as content:
            return member in content
    except (OSError, KeyError, RuntimeError):
        return False


@contextmanager
def opened(path: Path, program: str) -> Iterator[Any]:
    try:
        with h5py.File(path, "r") as file:
            yield file
    except UserError:
        raise
    except (OSError, LookupError, ValueError, TypeError, RuntimeError) as error:
        raise UserError(f"{path} is a damaged {program} file ({error}). Restore it from a backup.") from error


def array(path: Path, dataset: Any, fields: list[str] | None = None) -> NDArray:
    """A whole dataset, or these fields of a table."""
    if dataset.nbytes > MAX_BYTES:
        raise UserError(f"{path} holds a table over the limit of {MAX_BYTES // 10**9} GB. Split it.")
    return dataset.fields(fields)[:] if fields else dataset[:]
