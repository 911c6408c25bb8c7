"""Gives each person their conditions, versions and orders, so that the study stays balanced.

Everything is chosen by counting what those who hold a place were given. Someone who dropped out holds
none. They may come back, though, so among equally empty places theirs is filled last.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import count
from uuid import uuid4

from ...configs.blocks.magazine import READING, MagazineBlock
from ...configs.design import Levels, cells, is_rotated, named_levels, versions_by_ad, versions_for
from ...configs.study import SHORT_TABLES, Study
from ...core.errors import UserError
from ...stimuli.catalogue import Catalogue
from ..blocks import protocols
from ..blocks.protocol import Other, Request
from ..simulated.participant import keyed_rng
from .ledger import Entry

# Among the places by block, that in the rotation of versions. No block's name has a space.
_ROTATION = "rotation of versions"


def new_entry(
    study: Study, participant: str, ledger: list[Entry], seed: int, condition: str = "", cohort: bool = False
) -> Entry:
    """`condition` names levels that this person must get. A simulated `cohort` takes readings in turn."""
    entry = Entry(participant, int(keyed_rng(seed, "participant", participant).integers(2**31)))
    entry.session_id = uuid4().hex
    try:
        entry.levels = named_levels(condition, study.config.factors)
    except ValueError as error:
        raise UserError(f"{study.settings_path}: {error}") from None
    if cohort and (magazines := study.blocks_of(MagazineBlock)):
        readings = magazines[0].simulated_conditions
        entry.levels.setdefault(READING, readings[len(ledger) % len(readings)])
    named_for_kind = (
        one.name
        for one in study.blocks
        if one.name == study.main_block_of(one.kind) and one.kind in SHORT_TABLES
    )
    entry.main_block = next(named_for_kind, "")
    complete_entry(study, entry, ledger)
    return entry


def complete_entry(study: Study, entry: Entry, ledger: list[Entry]) -> None:
    """Assign whatever the entry lacks: all of it, or what was added to the study since the person began."""
    others = [one for one in ledger if one is not entry]
    entry.levels = _choose_levels(study, entry, others)
    in_cell = [one for one in others if one.levels == entry.levels]
    entry.versions = _choose_versions(study, entry, in_cell, others) | entry.versions
    # Orders are balanced within each set of versions, or a version would keep to some positions.
    alike = [one for one in in_cell if one.versions == entry.versions]
    catalogue = Catalogue(study)
    for protocol in protocols(study):
        block = protocol.block
        if block.name in entry.assignment or not block.is_for(entry.levels):
            continue
        had_it = [one for one in others if one.holds_place and block.name in one.assignment]
        request = Request(
            levels=entry.levels,
            hidden=catalogue.hidden(block, entry.versions),
            place=partial(_take_place, entry, block.name, alike, others),
            others=[Other(one.assignment[block.name], one.memory) for one in had_it],
            rng=keyed_rng(entry.seed, "block", block.name),
        )
        entry.assignment[block.name] = protocol.assign(request)


def _choose_levels(study: Study, entry: Entry, others: Sequence[Entry]) -> Levels:
    """The emptiest cell among those that agree with the levels that the person already has."""
    config = study.config
    fixed = {factor: levels[0] for factor, levels in config.chosen_factors.items()} | entry.levels
    possible = cells({**config.conditions, **{factor: [level] for factor, level in fixed.items()}})
    held = Counter(frozenset(one.levels.items()) for one in others if one.holds_place)
    left = Counter(frozenset(one.levels.items()) for one in others if one.status == "aborted")
    by_level = Counter(level for cell in held.elements() for level in cell)

    def fullness(cell: Levels) -> tuple[int, int, int]:
        key = frozenset(cell.items())
        return held[key], left[key], sum(by_level[level] for level in key)

    # Ties fall by lot, so that nobody can tell which cell comes next.
    lots = keyed_rng(entry.seed, "cell").permutation(len(possible))
    return min((possible[int(lot)] for lot in lots), key=fullness)


def _choose_versions(
    study: Study, entry: Entry, in_cell: Sequence[Entry], others: Sequence[Entry]
) -> dict[str, str]:
    """By condition or, where versions are named after none, as a Latin square over the ads."""
    factors, by_ad = study.config.factors, versions_by_ad(study.blocks)
    rotated = {ad: versions for ad, versions in by_ad.items() if is_rotated(versions, factors)}
    chosen = {
        ad: version
        for ad in by_ad
        if ad not in rotated
        for version in versions_for(by_ad[ad], entry.levels, factors)
    }
    if rotated.keys() - entry.versions.keys():
        place = _take_place(entry, _ROTATION, in_cell, others, math.lcm(*map(len, rotated.values())))
        for turn, (ad, versions) in enumerate(rotated.items(), place):
            chosen[ad] = versions[turn % len(versions)]
    return chosen


def _take_place(entry: Entry, key: str, alike: Sequence[Entry], others: Sequence[Entry], period: int) -> int:
    """The lowest free place at the turn of the round that the fewest people like this one have had."""
    held = [one.places[key] for one in alike if one.holds_place and key in one.places]
    left = [one.places[key] for one in alike if one.status == "aborted" and key in one.places]
    anywhere = [one.places[key] for one in others if one.holds_place and key in one.places]
    counts = [Counter(place % period for place in places) for places in (held, left, anywhere)]
    turn = min(range(period), key=lambda turn: [by_turn[turn] for by_turn in counts])
    taken = set(held)
    entry.places[key] = next(place for place in count(turn, period) if place not in taken)
    return entry.places[key]
