"""Puts new values into TOML text, and leaves its comments and its layout alone."""

import re
import unicodedata
from typing import Any

import tomli
import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, InlineTable, Table

from ...core.errors import UserError
from .merging import is_list_of_tables, origins

# tomlkit gives the comments above a heading to the table before it. To move with their own table, they
# are put under its heading meanwhile, marked with a character that no text uses.
_MARK = "#\ue000"
_HEADING = r"[ \t]*\[\[?[^\[\]\n=,]+\]\]?[ \t]*(?:#.*)?\n"
_ABOVE = re.compile(rf"^(?<=\n\n)((?:#.*\n)+)({_HEADING})", re.MULTILINE)
_BELOW = re.compile(rf"^({_HEADING})((?:{_MARK}.*\n)+)", re.MULTILINE)


def with_values(text: str, values: dict[str, Any]) -> str:
    """The text, changed as little as need be to hold exactly these values."""
    text = unicodedata.normalize("NFC", text)
    old = tomli.loads(text)
    if old == values:
        return text
    try:
        document = tomlkit.parse(_ABOVE.sub(_put_below, text.removesuffix("\n") + "\n"))
        _update_table(document, old, values, is_top=True)
        changed = _BELOW.sub(_put_above, document.as_string()).replace(_MARK, "#")
        if tomli.loads(changed) == values:
            return changed
    except (TOMLKitError, tomli.TOMLDecodeError):
        pass
    raise UserError(
        "This change cannot be made without spoiling the settings file, so nothing was saved. In a text "
        "editor, put each table's lines together under one heading, or make the change there."
    )


def _put_below(found: re.Match) -> str:
    return found[2] + re.sub("^#", _MARK, found[1], flags=re.MULTILINE)


def _put_above(found: re.Match) -> str:
    return found[2] + found[1]


def _update_table(table: Any, old: dict, new: dict, is_top: bool = False) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        was = old.get(key)
        if key in old and value == was:
            continue
        if isinstance(value, dict) and isinstance(was, dict) and not _is_bare_path(table[key], value):
            _update_table(table[key], was, value)
        elif value and is_list_of_tables(value) and isinstance(table.get(key), AoT):
            _update_list(table[key], old[key], new[key])
        else:
            has_headings = not isinstance(table, InlineTable)
            table[key] = _new_item(value, has_headings, is_top)


def _is_bare_path(table: Any, new: dict) -> bool:
    """A table that only its keys or subtables stand for would vanish with the last of them."""
    return not new or (isinstance(table, InlineTable) and bool(new.keys() ^ table.keys()))


def _update_list(tables: AoT, old: list[dict], new: list[dict]) -> None:
    kept, came_from = list(tables), origins(old, new)
    for was, values in zip(came_from, new, strict=True):
        if was is not None:
            _update_table(kept[was], old[was], values)
    if came_from != list(range(len(old))):
        del tables[:]
        for was, values in zip(came_from, new, strict=True):
            tables.append(_new_table(values) if was is None else kept[was])


def _new_item(value: Any, has_headings: bool, is_top: bool = False) -> Any:
    """Lists of tables and the file's own tables get headings, as in templates. The rest is on one line."""
    if has_headings and value and is_list_of_tables(value):
        tables = tomlkit.aot()
        tables.extend(map(_new_table, value))
        return tables
    if isinstance(value, dict) and is_top:
        return _new_table(value)
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _new_item(one, False) for key, one in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(_new_item(one, False) for one in value)
        return array
    return value


def _new_table(values: dict) -> Table:
    table = tomlkit.table(is_super_table=False)
    for key, value in values.items():
        table[key] = _new_item(value, True)
    return table.add(tomlkit.nl())
