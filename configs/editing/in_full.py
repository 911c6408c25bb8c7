"""A study's short forms, [video] and ready-made questions, written out for an editor and put back after."""

import re
from contextlib import suppress
from pathlib import Path

import tomli

from ...core.errors import UserError
from ..model import RawSettings, validate
from ..question_sets import expand_set
from ..study import SHORT_TABLES, StudyConfig
from .merging import is_list_of_tables, origins


def in_full(written: RawSettings) -> RawSettings:
    """With every block under `blocks`, in the session's order, and every question as a table."""
    if not is_list_of_tables(written.get("blocks", [])):
        return written
    others = {key: value for key, value in written.items() if key != _short_kind(written)}
    return others | {"blocks": [_with_sets_expanded(block) for block in _listed_blocks(written)]}


def as_written(values: RawSettings, earlier: RawSettings) -> RawSettings:
    """Valid values, in the earlier file's short forms wherever those still say the same."""
    blocks = [dict(block) for block in values["blocks"]]
    _restore_sets(blocks, earlier)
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


def _restore_sets(blocks: list[RawSettings], earlier: RawSettings) -> None:
    """A block whose questions have not changed gets them back as they were written."""
    if not is_list_of_tables(earlier.get("blocks", [])):
        return
    earlier_blocks = _listed_blocks(earlier)
    expanded = [_with_sets_expanded(block) for block in earlier_blocks]
    for block, origin in zip(blocks, origins(expanded, blocks), strict=True):
        if origin is None or "questions" not in block:
            continue
        if block["questions"] == expanded[origin].get("questions"):
            block["questions"] = earlier_blocks[origin]["questions"]


def without_short_table(text: str, written: RawSettings) -> str:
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


def _short_kind(written: RawSettings) -> str:
    return next((kind for kind in SHORT_TABLES if isinstance(written.get(kind), dict)), "")


def _listed_blocks(written: RawSettings) -> list[RawSettings]:
    blocks = list(written.get("blocks", []))
    if kind := _short_kind(written):
        short = {"kind": kind} | written[kind]
        at = 0
        if config := _config(written):
            block = getattr(config, kind)
            at = config.session_blocks.index(block)
            if block.name != kind:
                short["name"] = block.name
        blocks.insert(at, short)
    return blocks


def _with_sets_expanded(block: RawSettings) -> RawSettings:
    if isinstance(listed := block.get("questions"), list):
        with suppress(ValueError):  # which is reported when the settings are checked
            return block | {"questions": [one for item in listed for one in expand_set(item, listed)]}
    return block


def _config(written: RawSettings) -> StudyConfig | None:
    with suppress(UserError):
        return validate(written, StudyConfig, Path("study.toml"), need_files=False)


def _block_names(written: RawSettings) -> list[str]:
    config = _config(written)
    return [block.name for block in config.session_blocks] if config else []
