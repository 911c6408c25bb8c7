"""Joins two people's changes to the same settings."""

from collections.abc import Callable
from typing import Any

from ..problems import Place

_ABSENT: Any = object()


def merged(base: Any, mine: Any, theirs: Any) -> tuple[Any, list[Place]]:
    """Both sides' changes, and the places where they clash, at which mine is taken."""
    conflicts: list[Place] = []
    return _merge(base, mine, theirs, (), conflicts), conflicts


def is_list_of_tables(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(one, dict) for one in value)


def origins(old: list[dict], new: list[dict]) -> list[int | None]:
    """For each table of a list, which of the earlier list's it was, if any."""
    found: list[int | None] = [None] * len(new)
    likenesses: list[Callable[[dict, dict], bool]] = [
        lambda one, other: one == other,
        lambda one, other: "name" in one and one["name"] == other.get("name"),
        _is_mostly_alike,
    ]
    for is_alike in likenesses:
        for at, table in enumerate(new):
            if found[at] is None:
                free = (was for was in range(len(old)) if was not in found)
                found[at] = next((was for was in free if is_alike(table, old[was])), None)
    return found


def _is_mostly_alike(one: dict, other: dict) -> bool:
    shared = sum(other.get(key, _ABSENT) == value for key, value in one.items())
    return one.get("kind") == other.get("kind") and 2 * shared >= max(len(one), len(other))


def _merge(base: Any, mine: Any, theirs: Any, place: Place, conflicts: list[Place]) -> Any:
    if mine in (base, theirs):
        return theirs
    if theirs == base:
        return mine
    if all(isinstance(one, dict) or one is _ABSENT for one in (base, mine, theirs)):
        return _merge_tables(base, mine, theirs, place, conflicts)
    base = [] if base is _ABSENT else base
    if all(map(is_list_of_tables, (base, mine, theirs))):
        return _merge_lists(base, mine, theirs, place, conflicts)
    conflicts.append(place)
    return mine


def _merge_tables(base: Any, mine: Any, theirs: Any, place: Place, conflicts: list[Place]) -> dict:
    base, mine, theirs = ({} if one is _ABSENT else one for one in (base, mine, theirs))
    values = {}
    for key in {**mine, **theirs}:
        was, own, their = (one.get(key, _ABSENT) for one in (base, mine, theirs))
        values[key] = _merge(was, own, their, (*place, key), conflicts)
    return {key: value for key, value in values.items() if value is not _ABSENT}


def _merge_lists(base: list, mine: list, theirs: list, place: Place, conflicts: list[Place]) -> list:
    """In the order of the side that moved something, with what either side added."""
    my_own, their_own = _by_origin(base, mine, "mine"), _by_origin(base, theirs, "theirs")
    kept = [origin for origin in my_own if isinstance(origin, int)]
    leading, other = (their_own, my_own) if kept == sorted(kept) else (my_own, their_own)
    order, others = list(leading), list(other)
    for at, origin in enumerate(others):
        if origin not in order and other[origin] not in leading.values():
            order.insert(order.index(others[at - 1]) + 1 if at and others[at - 1] in order else at, origin)
    tables = []
    for origin in order:
        own, their = my_own.get(origin), their_own.get(origin)
        if not isinstance(origin, int):
            tables.append(their if own is None else own)
        elif own is not None and their is not None:
            tables.append(_merge(base[origin], own, their, (*place, len(tables)), conflicts))
        elif (their if own is None else own) != base[origin]:  # one side removed what the other changed
            conflicts.append(place)
            if own is not None:
                tables.append(own)
    return tables


def _by_origin(base: list, tables: list, side: str) -> dict[int | str, dict]:
    """By its place in the base, or by a name of its own if it is new."""
    pairs = zip(origins(base, tables), tables, strict=True)
    return {f"{side} {at}" if was is None else was: table for at, (was, table) in enumerate(pairs)}
