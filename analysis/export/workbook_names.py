"""Variable names that SPSS accepts.

A name begins with a letter, has at most 64 bytes, ends in no full stop or underscore, is no reserved word,
and is unique whatever its case (SPSS Base User's Guide, "Variable Names").
"""

import hashlib
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import count

_MAX_BYTES = 64
_RESERVED = ("all", "and", "by", "eq", "ge", "gt", "le", "lt", "ne", "not", "or", "to", "with")
_ENDING_CHARACTERS = 4


def variable_names(wanted: Iterable[Sequence[str]]) -> list[str]:
    """A name for each list of words.

    One that is too long, or is taken by an earlier one, gets an ending made from its words. So it does not
    change as more people take part.
    """
    taken: set[str] = set(_RESERVED)
    names = []
    for words in wanted:
        parts = [part for word in words if (part := _plain(word))]
        if not parts or not parts[0][0].isalpha():
            parts.insert(0, "v")
        name = "_".join(parts)
        attempts = count()
        while _key(name) in taken or len(name.encode()) > _MAX_BYTES:
            digest = hashlib.sha256(ascii([*words, next(attempts)]).encode()).hexdigest()
            name = _shortened([*parts, digest[:_ENDING_CHARACTERS]])
        taken.add(_key(name))
        names.append(name)
    return names


def _key(name: str) -> str:
    return name.upper().casefold()  # by way of capitals, or the Turkish dotless i would differ from i


def _plain(word: str) -> str:
    """Letters of any script, with their marks, and digits. An underscore stands for anything else."""
    characters = unicodedata.normalize("NFKC", word)
    return "_".join("".join(one if _is_allowed(one) else " " for one in characters).split())


def _is_allowed(character: str) -> bool:
    is_selector = "\ufe00" <= character <= "\ufe0f"  # what is left of an emoji
    is_letter = unicodedata.category(character) in ("Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Mc")
    return (is_letter and not is_selector) or character in "0123456789"


def _shortened(parts: list[str]) -> str:
    """The longest parts give way, so that a long name for an ad does not push out the measure's."""
    lengths = [min(len(part), _MAX_BYTES) for part in parts]
    while True:
        kept = list(map(_ends, parts, lengths))
        name = "_".join(kept)
        if len(name.encode()) <= _MAX_BYTES:
            return name
        longest = max(range(len(kept)), key=lambda at: len(kept[at].encode()))
        lengths[longest] -= 1


def _ends(part: str, length: int) -> str:
    """Without its middle, since the ads of one campaign often differ only at the end."""
    if len(part) <= length:
        return part
    start, end = part[: (length + 1) // 2], part[len(part) - length // 2 :]
    return f"{start.rstrip('_')}_{end.lstrip('_')}".rstrip("_")
