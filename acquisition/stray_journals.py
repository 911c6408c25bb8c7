"""Journals whose names say nothing, such as a sync service's conflict copies."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from ..core.copies import free_path
from ..core.errors import UserError
from ..core.files import move
from .journal import SUFFIX, JournalReader, journal_path
from .recovery import Recovered, recover


def journal_attrs(journal: Path) -> dict[str, Any]:
    """The root attributes with which a journal begins, up to those that say whose it is."""
    attrs: dict[str, Any] = {}
    with suppress(UserError, FileNotFoundError):
        for method, arguments in JournalReader(journal):
            if method == "set_attrs":
                attrs |= arguments[0]
            if "participant" in attrs:
                break
    return attrs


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
