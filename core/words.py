"""Wording that messages and reports share."""

from collections.abc import Iterable, Sequence


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {plural or noun + 's'}"


def in_words(items: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    *leading, last = items
    return f"{', '.join(leading)} and {last}" if leading else last


def with_others(names: Sequence[str], most: int) -> str:
    """Such as "a, b and c", or beyond `most` names "a, b and 3 others"."""
    if len(names) > most:
        names = [*names[:most], counted(len(names) - most, "other")]
    return in_words(names)


def with_more(names: Sequence[str], most: int) -> str:
    """Such as "a, b, c", or beyond `most` names "a, b and 3 more"."""
    shown = ", ".join(names[:most])
    return f"{shown} and {len(names) - most} more" if len(names) > most else shown


def with_ellipsis(names: Sequence[str], most: int, ellipsis: str = "...") -> str:
    """Such as "a, b, c", or beyond `most` names "a, b, ..."."""
    shown = ", ".join(names[:most])
    return f"{shown}, {ellipsis}" if len(names) > most else shown


def quoted(names: Iterable[object], most: int = 8) -> str:
    """As `with_more`, with each name in single quotes."""
    return with_more([f"'{name}'" for name in names], most)


def first_lines(lines: Sequence[str], most: int) -> list[str]:
    """At most `most` lines, and then one that counts the rest."""
    if len(lines) <= most:
        return list(lines)
    return [*lines[:most], f"... and {len(lines) - most} more."]
