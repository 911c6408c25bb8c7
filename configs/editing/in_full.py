"""A study's short forms, [video] and ready-made questions, written out for an editor and put back after."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomli

from ...core.errors import UserError
from ..model import validate
from ..question_sets import expand_set
from ..study import SHORT_TABLES, StudyConfig
from .merging import is_list_of_tables, origins

Values = dict[str, Any]


def in_full(written: Values) -> Values:
    """With every block under `blocks`, in the session's order, and every question as a table."""
    if not is_list_of_tables(written.get("blocks", [])):
        return written
    others = {key: value for key, value in written.items() if key != _short_kind(written)}
    return others | {"blocks": [_with_sets_expanded(block) for block in _listed_blocks(written)]}


def as_written(values: Values, earlier: Values) -> Values:
    """Valid values, in the earlier file's short forms wherever those still say the same."""
    blocks = [dict(block) for block in values["blocks"]]
    earlier_blocks = _listed_blocks(earlier) if is_list_of_tables(earlier.get("blocks", [])) else []
    expanded = [_with_sets_expanded(block) for block in earlier_blocks]
    for block, was in zip(blocks, origins(expanded, blocks), strict=True):
        if was is not None and "questions" in block and block["questions"] == expanded[was].get("questions"):
            block["questions"] = earlier_blocks[was]["questions"]
    listed = values | {"blocks": blocks}
    kind = _short_kind(earlier)
    at = next((at for at, block in enumerate(blocks) if kind and block["kind"] == kind), None)
    if at is None:
        return listed
    table = {key: value for key, value in blocks[at].items() if key != "kind" or key in earlier[kind]}
    short = listed | {kind: table, "blocks": blocks[:at] + blocks[at + 1 :]}
    if not short["blocks"]:
        del short["blocks"]
    return short if _block_names(short) == _block_names(listed) else listed


def without_short_table(text: str, written: Values) -> str:
    """If the short table has become a listed block, its headings say so, and its comments stay with it."""
    kind = _short_kind(tomli.loads(text))
    if not kind or kind in written:
        return text
    listed = re.sub(rf"(?m)^\[{kind}\](.*)$", rf'[[blocks]]\1\nkind = "{kind}"', text)
    listed = re.sub(rf"(?m)^(\[+){kind}\.", r"\1blocks.", listed)
    try:
        tomli.loads(listed)
    except tomli.TOMLDecodeError:
        return text
    return listed


def _short_kind(written: Values) -> str:
    return next((kind for kind in SHORT_TABLES if isinstance(written.get(kind), dict)), "")


def _listed_blocks(written: Values) -> list[Values]:
    blocks = list(written.get("blocks", []))
    if kind := _short_kind(written):
        short, at = {"kind": kind} | written[kind], 0
        if config := _config(written):
            block = getattr(config, kind)
            at = config.session_blocks.index(block)
            if block.name != kind:
                short["name"] = block.name
        blocks.insert(at, short)
    return blocks


def _with_sets_expanded(block: Values) -> Values:
    if isinstance(listed := block.get("questions"), list):
        with suppress(ValueError):  # which is reported when the settings are checked
            return block | {"questions": [one for item in listed for one in expand_set(item, listed)]}
    return block


def _config(written: Values) -> StudyConfig | None:
    with suppress(UserError):
        return validate(written, StudyConfig, Path("study.toml"), need_files=False)


def _block_names(written: Values) -> list[str]:
    config = _config(written)
    return [block.name for block in config.session_blocks] if config else []
