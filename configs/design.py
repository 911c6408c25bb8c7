"""Who gets what: conditions between people, and the versions of an ad that follow from them."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Annotated

from pydantic import Field

from ..core.errors import suggest
from .blocks import Block
from .blocks.common import VersionedBlock
from .model import Labels, Name, all_different

MAX_CELLS = 1000

# The levels of each factor.
Factors = Mapping[str, Sequence[str]]
# One person's level of each factor.
Levels = dict[str, str]
Conditions = dict[Name, Annotated[Labels, Field(min_length=2)]]


def cells(factors: Factors) -> list[Levels]:
    """Every combination of levels."""
    return [dict(zip(factors, levels, strict=True)) for levels in product(*factors.values())]


def named_levels(text: str, factors: Factors) -> Levels:
    """The levels that a text such as "A" or "A+young" names, in any letter case."""
    known = {level.casefold(): (factor, level) for factor, levels in factors.items() for level in levels}
    # A level such as "55+" has a separator in its own name.
    own_names = [re.escape(level) for level in sorted(known, key=len, reverse=True)]
    any_word = "|".join([*own_names, "[^+,]*"])
    words = re.findall(rf"(?i)\s*({any_word})\s*(?:[+,]|$)", text)
    named: Levels = {}
    for word in filter(None, map(str.strip, words)):
        if word.casefold() not in known:
            remedy = suggest(word, [level for _, level in known.values()]) if known else ""
            raise ValueError(f"the study has no condition '{word}'. {remedy}".strip())
        factor, level = known[word.casefold()]
        if named.setdefault(factor, level) != level:
            raise ValueError(f"nobody can be in both '{named[factor]}' and '{level}'.")
    return named


def versions_by_ad(blocks: Iterable[Block]) -> dict[str, list[str]]:
    """The names of each ad's versions, whichever blocks show it."""
    found: dict[str, list[str]] = {}
    for block in blocks:
        if isinstance(block, VersionedBlock):
            for ad, versions in block.versions.items():
                found[ad] = list(dict.fromkeys([*found.get(ad, ()), *versions]))
    return found


def is_rotated(versions: Sequence[str], factors: Factors) -> bool:
    """Versions that are named after no condition take turns within people."""
    return not any(_names_levels(version, factors) for version in versions)


def _names_levels(version: str, factors: Factors) -> bool:
    try:
        return bool(named_levels(version, factors))
    except ValueError:
        return False


def versions_for(versions: Iterable[str], levels: Levels, factors: Factors) -> list[str]:
    """Those that are named after these levels. In a valid study there is at most one."""
    return [version for version in versions if named_levels(version, factors).items() <= levels.items()]


def check_design(conditions: Factors, factors: Factors, blocks: Sequence[Block]) -> None:
    """`factors` has the conditions, and those that blocks bring with them."""
    try:
        all_different([level for levels in factors.values() for level in levels])
    except ValueError as error:
        raise ValueError(f"conditions: {error} Each level needs a name of its own.") from None
    if math.prod(map(len, conditions.values())) > MAX_CELLS:
        raise ValueError(f"conditions: there are more than the limit of {MAX_CELLS} combinations.")
    versions = versions_by_ad(blocks)
    for block in blocks:
        try:
            _check_only(block, factors)
            if isinstance(block, VersionedBlock):
                for ad in block.versions:
                    _check_versions(block, ad, versions[ad], factors)
        except ValueError as error:
            raise ValueError(f"the block '{block.name}': {error}") from None


def _check_only(block: Block, factors: Factors) -> None:
    for factor, levels in block.only.items():
        if factor not in factors:
            remedy = suggest(factor, factors) if factors else "List it under [conditions]."
            raise ValueError(f"only names '{factor}', which is no factor of the study. {remedy}")
        if not levels:
            raise ValueError(f"only gives no level of '{factor}', so nobody would get the block.")
        for level in levels:
            if level not in factors[factor]:
                raise ValueError(f"'{level}' is no level of '{factor}'. {suggest(level, factors[factor])}")


def _check_versions(block: VersionedBlock, ad: str, everywhere: list[str], factors: Factors) -> None:
    own = block.versions[ad]
    if is_rotated(everywhere, factors):
        if set(own) != set(everywhere) or len(own) < 2:
            raise ValueError(f"'{ad}' needs two or more versions, with the same names in every block.")
        return
    for levels in filter(block.is_for, cells(factors)):
        if len(versions_for(everywhere, levels, factors)) > 1:
            raise ValueError(f"'{ad}' has several versions for the condition {'+'.join(levels.values())}.")
        if not versions_for(own, levels, factors):
            raise ValueError(
                f"'{ad}' has no version for the condition {'+'.join(levels.values())}. "
                "Name its file, or write [] if those people should not see the ad."
            )
