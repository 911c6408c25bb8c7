"""Joins two people's changes to the same settings."""

from collections.abc import Callable
from typing import Any

from ..problems import Place

_ABSENT: Any = object()
# A list's tables in order, each by its place in the base, or by a name of its own if it is new.
_ByOrigin = dict[int | str, dict]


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
                free = (origin for origin in range(len(old)) if origin not in found)
                found[at] = next((origin for origin in free if is_alike(table, old[origin])), None)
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
    my_tables = _by_origin(base, mine, "mine")
    their_tables = _by_origin(base, theirs, "theirs")
    tables = []
    for origin in _merged_order(my_tables, their_tables):
        my_table, their_table = my_tables.get(origin), their_tables.get(origin)
        remaining = their_table if my_table is None else my_table
        if not isinstance(origin, int):  # One side added it.
            tables.append(remaining)
        elif my_table is not None and their_table is not None:
            tables.append(_merge(base[origin], my_table, their_table, (*place, len(tables)), conflicts))
        elif remaining != base[origin]:  # One side removed what the other changed.
            conflicts.append(place)
            if my_table is not None:
                tables.append(my_table)
    return tables


def _merged_order(mine: _ByOrigin, theirs: _ByOrigin) -> list[int | str]:
    """That of the side that moved something. What only the other has follows what it follows there."""
    kept = [origin for origin in mine if isinstance(origin, int)]
    leading, other = (theirs, mine) if kept == sorted(kept) else (mine, theirs)
    order = list(leading)
    previous = None
    for at, (origin, table) in enumerate(other.items()):
        if origin not in order and table not in leading.values():
            position = order.index(previous) + 1 if previous in order else at
            order.insert(position, origin)
        previous = origin
    return order


def _by_origin(base: list, tables: list, side: str) -> _ByOrigin:
    found: _ByOrigin = {}
    for at, origin in enumerate(origins(base, tables)):
        found[f"{side} {at}" if origin is None else origin] = tables[at]
    return found
