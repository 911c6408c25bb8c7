"""Journals whose names say nothing, such as a sync service's conflict copies."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from ..core.errors import UserError
from .journal import JournalReader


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
