"""Which of today's blocks each earlier one has become. One that is gone is put back, to be analysed."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...configs.block_list import with_blocks
from ...configs.blocks import Block
from ...configs.blocks.judgments import JudgmentBlock
from ...configs.study import Study, StudyConfig
from ...core.errors import UserError, suggest
from .questions import judgment_question, recoding, with_meaningful_order, wording
from .store import earlier_name


def settings_of(block: Block) -> dict[str, Any]:
    """Those that shape a session."""
    return block.model_dump(exclude={"name", *block.for_analysis})


def plain_settings(block: Block) -> dict[str, Any]:
    """Those that are one number or word, such as `duration_s`. Stimuli and questions go by their content."""
    settings = settings_of(block).items()
    return {
        key: one for key, one in settings if isinstance(one, str | float | int | None) and key != "question"
    }


def _task(block: Block) -> list[Any]:
    """A block of judgments has one question. With another, it is another block."""
    return [block.kind, wording(judgment_question(block)) if isinstance(block, JudgmentBlock) else None]


class BlockMatcher:
    def __init__(self, study: Study, recorded: Sequence[Study]) -> None:
        """`recorded` is the study at each of its editions, from the first."""
        self._study = study
        self._earlier_blocks = [block for then in recorded for block in then.blocks]
        self.today = [self._ordered(block) for block in study.blocks]
        self.put_back: list[Block] = []
        self._last_run: dict[str, Block] = {}
        # The names under [same] that were needed.
        self.joined: set[str] = set()

    def _ordered(self, block: Block) -> Block:
        alike = [one for one in self._earlier_blocks if one.kind == block.kind]
        alike.sort(key=lambda one: one.name != block.name)
        return with_meaningful_order(block, alike, self._study.config.same.order)

    def match(self, blocks: Sequence[Block]) -> dict[str, Block]:
        """By the names of one edition's blocks. The latest edition must come first."""
        as_written = {block.name: settings_of(block) for block in self._study.blocks}
        # From the surest sign that two are one block to the least sure.
        tests = (
            lambda old, new: old.name == new.name and settings_of(old) == as_written[new.name],
            lambda old, new: settings_of(old) == as_written[new.name],
            lambda old, new: old.name == new.name and _task(old) == _task(new),
        )
        found: dict[str, Block] = {}
        free = list(self.today)
        for fits in tests:
            for old in blocks:
                if old.name in found:
                    continue
                new = next((one for one in free if fits(old, one)), None)
                if new is not None:
                    found[old.name] = new
                    free.remove(new)
        for old in blocks:
            if old.name not in found:
                found[old.name] = self._for_missing(old, free)
            self._last_run.setdefault(found[old.name].name, old)
        return found

    def _for_missing(self, old: Block, free: list[Block]) -> Block:
        for block in self.put_back:
            if block.name in (old.name, earlier_name(old.name, _task(old))) and _task(block) == _task(old):
                return block
        is_taken = any(block.name == old.name for block in (*self.today, *self.put_back))
        name = earlier_name(old.name, _task(old)) if is_taken else old.name
        if name in self._study.config.same.blocks:
            return self._stated(old, name, free)
        self.put_back.append(_without_files(self._ordered(old), name))
        return self.put_back[-1]

    def _stated(self, old: Block, name: str, free: list[Block]) -> Block:
        target = self._study.config.same.blocks[name]
        place = f"{self._study.settings_path}: same.blocks joins '{name}' to '{target}'"
        new = next((block for block in self.today if block.name == target), None)
        if new is None:
            raise UserError(
                f"{place}, which is no block. {suggest(target, [one.name for one in self.today])}"
            )
        if new.kind != old.kind or new not in free:
            raise UserError(f"{place}, but they differ in kind, or people had both. Remove that line.")
        asked = [judgment_question(block) for block in (old, new) if isinstance(block, JudgmentBlock)]
        if asked and recoding(*asked) is None:
            raise UserError(f"{place}, but their options cannot be paired. Remove that line.")
        free.remove(new)
        self.joined.add(name)
        return new

    def config(self) -> StudyConfig:
        """A block has the settings that it was last run with, which are those that its methods describe."""
        config = self._study.config
        by_name = {block.name: _as_run(block, self._last_run.get(block.name, block)) for block in self.today}
        return with_blocks(config, by_name, self.put_back)


def _as_run(block: Block, run: Block) -> Block:
    today = plain_settings(block)
    changes = {key: value for key, value in plain_settings(run).items() if value != today.get(key, value)}
    return block.model_copy(update=changes) if changes else block


def _without_files(block: Block, name: str) -> Block:
    """Its stimuli come from the store, since its own folders may be gone or hold others by now."""
    changes: dict[str, Any] = {"name": name}
    for key, value in block:
        if key == "versions":
            changes[key] = {}
        elif key == "questions" and value:
            changes[key] = [question.model_copy(update={"picture": None}) for question in value]
        elif isinstance(value, list) and value and isinstance(value[0], Path):
            changes[key] = []
        elif isinstance(value, Path) and not value.exists():
            is_optional = not type(block).model_fields[key].is_required()
            if is_optional:
                changes[key] = None
    return block.model_copy(update=changes)
