"""A stimulus's id from its file, and the stimulus that a name in a user's table means."""

import unicodedata
from collections.abc import Collection
from pathlib import Path


def file_id(path: Path) -> str:
    """The name without its ending. Files from a Mac store accents apart from their letters; people do not."""
    return unicodedata.normalize("NFC", path.stem)


def meant(name: str, known: Collection[str]) -> str | None:
    """The one known name that this stands for, in any letter case, or as a spreadsheet leaves 007: as 7."""
    if not name:
        return None
    for simplified in (str, str.casefold, _without_leading_zeros):
        found = [one for one in known if simplified(one) == simplified(name)]
        if len(found) == 1:
            return found[0]
    return None


def _without_leading_zeros(text: str) -> str:
    return text.lstrip("0") if text.isdecimal() else text
