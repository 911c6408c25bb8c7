"""A study's settings with other blocks, wherever the file has written them."""

from collections.abc import Mapping, Sequence
from typing import Any

from .blocks import Block
from .study import SHORT_TABLES, StudyConfig


def with_blocks(settings: StudyConfig, by_name: Mapping[str, Block], added: Sequence[Block]) -> StudyConfig:
    """Each block is replaced by the one of its name, and more follow. Nothing is checked again."""
    changes: dict[str, Any] = {"blocks": [*(by_name[block.name] for block in settings.blocks), *added]}
    for kind in SHORT_TABLES:
        if short := getattr(settings, kind):
            changes[kind] = by_name[short.name]
    differing = {key: value for key, value in changes.items() if value != getattr(settings, key)}
    return settings.model_copy(update=differing) if differing else settings
