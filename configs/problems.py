"""Mistakes in settings: where each is, and words for it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from ..core.errors import UserError, suggest

_BLOCK_TABLES = ("video", "magazine", "web")
_MOST_PROBLEMS = 20

# The keys, and the positions in lists, that lead to a setting.
Place = tuple[str | int, ...]


class Problem(NamedTuple):
    place: Place
    # For someone who reads the file, and for someone who sees it beside the setting.
    in_file: str
    at_field: str


class InvalidSettings(UserError):
    problems: list[Problem]


def invalid_settings(path: Path, problems: list[Problem]) -> InvalidSettings:
    error = InvalidSettings("\n".join(f"{path}: {problem.in_file}" for problem in problems))
    error.problems = problems
    return error


def problems_in(error: ValidationError, data: Any, model: type[BaseModel]) -> list[Problem]:
    return list(dict.fromkeys(_describe(one, data, model) for one in error.errors()[:_MOST_PROBLEMS]))


class _Tag(str):
    """A step on the way to a key that picks one of several models."""


def _tag_of(table: Any) -> str | None:
    if not isinstance(table, dict):
        return None
    return str(table.get("kind", table.get("type", ""))).strip().lower()


def _describe(problem: ErrorDetails, data: Any, model: type[BaseModel]) -> Problem:
    place, keys = _locate(problem["loc"], data)
    where = "".join(f"[{step + 1}]" if isinstance(step, int) else f".{step}" for step in place).lstrip(".")
    if problem["type"] == "extra_forbidden":
        remedy = _unknown_key_remedy(model, keys)
        return Problem(place, f"unknown key {where}. {remedy}", f"there is no such setting. {remedy}")
    if problem["type"] == "missing":
        if isinstance(problem["loc"][-1], str):
            return Problem(place, f"{where} is missing.", "this is needed.")
        return Problem(place, f"{where} has too few items.", "it has too few items.")
    message = problem["msg"].removeprefix("Value error, ").replace("Input should", "should")
    message = message.replace("a valid dictionary", "a table in { }").replace("a valid list", "a list in [ ]")
    if problem["type"] != "value_error" and not isinstance(problem["input"], dict):
        message += f", not {repr(problem['input'])[:80]}."
    return Problem(place, f"{where}: {message}" if where else message, _at_its_field(problem) or message)


def _locate(location: tuple[int | str, ...], data: Any) -> tuple[Place, list[Any]]:
    """The place in the file that pydantic's location means, and the keys that lead to it in the models."""
    place: Place = ()
    keys = []
    tag = None
    for index, part in enumerate(location):
        is_last = index == len(location) - 1
        if part == tag:
            # Pydantic names the kind of block or question, which may also be one of its keys, as `text` is.
            keys.append(_Tag(part))
            tag = None
        elif isinstance(part, int) and isinstance(data, list) and part < len(data):
            place += (part,)
            data = data[part]
            tag = _tag_of(data)
        elif isinstance(data, dict) and (part in data or is_last):
            place += (part,)
            data = data.get(part)
            keys.append(part)
            tag = None
    return place, keys


def _unknown_key_remedy(model: type[BaseModel], keys: list[Any]) -> str:
    *leading, unknown = keys
    suggestion = suggest(str(unknown), _keys_at(model, leading))
    tables = [table for table in _tables_with(model, unknown) if table]
    # A key of another kind of block has not slipped from under a heading.
    if any(isinstance(key, _Tag) for key in keys):
        tables = [table for table in tables if table.split(".")[0] not in _BLOCK_TABLES]
    if not tables:
        return suggestion
    headings = " or ".join(f"[{table}]" for table in dict.fromkeys(tables))
    return f"It belongs under {headings}, with no # before that heading. {suggestion}"


def _at_its_field(problem: ErrorDetails) -> str:
    """Plainer words for the mistakes that a form allows."""
    limits = problem.get("ctx", {})
    match problem["type"]:
        case "string_too_short":
            return "this cannot be empty."
        case "too_short":
            return f"it needs at least {limits['min_length']}."
        case "too_long":
            return f"it can have at most {limits['max_length']}."
        case "int_parsing" | "int_from_float":
            return "type a whole number."
        case "float_parsing":
            return "type a number, such as 2.5."
    return ""


def _tables_with(annotation: Any, key: Any, place: str = "") -> Iterator[str]:
    """The headings under which this key may stand."""
    if _is_table(annotation):
        if key in annotation.model_fields:
            yield place
        for name, field in annotation.model_fields.items():
            yield from _tables_with(field.annotation, key, f"{place}.{name}".lstrip("."))
    elif get_origin(annotation) not in (list, dict):
        for part in get_args(annotation):
            yield from _tables_with(part, key, place)


def _is_table(annotation: Any) -> bool:
    return (
        get_origin(annotation) is None and isinstance(annotation, type) and issubclass(annotation, BaseModel)
    )


def _keys_at(annotation: Any, keys: list[Any]) -> list[str]:
    """The keys that the table at this place may hold."""
    if _is_table(annotation):
        fields = annotation.model_fields
        if not keys:
            return list(fields)
        if isinstance(keys[0], _Tag):
            is_meant = any(fields[key].default == keys[0] for key in ("kind", "type") if key in fields)
            return _keys_at(annotation, keys[1:]) if is_meant else []
        return _keys_at(fields[keys[0]].annotation, keys[1:]) if keys[0] in fields else []
    inner = keys[1:] if get_origin(annotation) is dict else keys
    return list(dict.fromkeys(key for part in get_args(annotation) for key in _keys_at(part, inner)))
