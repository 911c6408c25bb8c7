"""Names of people and stimuli that a slip of the keyboard would make into two."""

import re
import unicodedata
from collections.abc import Iterable

from .errors import UserError


def spelling_key(name: object) -> str:
    """A name without case, spaces and a final full stop. A space between digits still counts."""
    words = " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())
    return re.sub(r"(?<!\d) | (?!\d)", "", words).rstrip(".")


def require_one_spelling(names: Iterable[object], kind: str) -> None:
    """Refuse names such as p1 and P1, of which only their author knows whether they are one or two."""
    seen: dict[str, object] = {}
    for name in names:
        other = seen.setdefault(spelling_key(name), name)
        if other is not name and other != name:  # A missing name is NaN, which differs from itself.
            raise UserError(
                f"The {kind} names '{other}' and '{name}' differ only in case, spaces or a full stop. "
                "Spell them alike if they are one, or else give them different names."
            )
