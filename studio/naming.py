"""Names for the folders and files that the studio makes."""

import re
from pathlib import Path

from ..core.copies import first_free, numbered_names

# Windows limits the length of a whole path.
_MOST_LETTERS = 40


def new_path(folder: Path, title: str, tag: str = "", ending: str = "") -> Path:
    """In `folder`, and not there yet: the title's words, `tag`, a number if one is needed, and `ending`."""
    words = re.sub(r"\W+", "-", title).strip("-")[:_MOST_LETTERS].rstrip("-") or "study"
    return first_free(folder / f"{name}{ending}" for name in numbered_names(words + tag))
