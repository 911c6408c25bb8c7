"""The names that sync services, file managers and interrupted programs give to copies of a file."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

# A file that was being written when a program died, a lock, a Mac's side file, and older Explorers' copies.
_BEFORE = r"(?:\.\d+\.partial\.|\._|\.~lock\.|\.syncthing\.|~syncthing~|~\$|\.|Copy (?:\(\d+\) )?of )?"
# Dropbox, Google Drive and Explorer add words after a space, OneDrive "-COMPUTER", and Syncthing a dot.
_AFTER = r"(?:[-. (\[~]|_conf)"
_CONFLICT = re.compile(r"conflict|_conf\(| \(\d+\)\.| - Copy|^Copy of |-(DESKTOP|LAPTOP)-", re.IGNORECASE)


def is_conflict_copy(path: Path) -> bool:
    """Whether the name says so beyond doubt."""
    return bool(_CONFLICT.search(path.name))


def named_for(path: Path, names: Iterable[str]) -> str | None:
    """The name after which a file, or the file that it copies, is called. P01-2.csv is P01-2's, if known."""
    plain = path.name.casefold()
    found = [
        name
        for name in names
        if name.casefold() in plain and re.match(_BEFORE + re.escape(name) + _AFTER, path.name, re.IGNORECASE)
    ]
    return max(found, key=len, default=None)


def numbered_names(name: str) -> Iterator[str]:
    """Such as "poster", "poster-2", "poster-3", without end."""
    yield name
    for number in count(2):
        yield f"{name}-{number}"


def first_free(paths: Iterable[Path]) -> Path:
    return next(path for path in paths if not path.exists())


def free_path(path: Path, *endings: str) -> Path:
    """`path`, or one with a number in it. It must also be free with any of `endings` added."""
    free = path
    numbers = count(2)
    while any(Path(f"{free}{ending}").exists() for ending in ("", *endings)):
        free = path.with_name(f"{path.stem}.{next(numbers)}{path.suffix}")
    return free
