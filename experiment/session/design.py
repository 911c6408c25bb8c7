"""Gives each person their conditions, versions and orders, so that the study stays balanced.

Everything is chosen by counting what those who hold a place were given. Someone who dropped out holds
none. They may come back, though, so among equally empty turns theirs is filled last, and the number of
their place is never given again.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import count
from typing import Any

from ...configs.blocks.magazine import READING, MagazineBlock
from ...configs.design import Levels, cells, is_rotated, named_levels, versions_by_ad, versions_for
from ...configs.ledger import Entry
from ...configs.rooms import Rooms
from ...configs.study import SHORT_TABLES, Study
from ...core.errors import UserError
from ...stimuli.catalogue import Catalogue
from ..blocks import protocols
from ..blocks.protocol import Request
from ..simulated.participant import keyed_rng
from .tally import ONE_ROOM, ROTATION, Tally, balancing_groups


def condition_name(levels: Levels) -> str:
    """As in "A+young"."""
    return "+".join(levels.values())


def new_entry(
    study: Study,
    participant: str,
    ledger: Sequence[Entry] | Tally,
    seed: int,
    condition: str = "",
    cohort: bool = False,
    rooms: Rooms = ONE_ROOM,
) -> Entry:
    """`condition` names levels that this person must get. A simulated `cohort` takes readings in turn."""
    tally = ledger if isinstance(ledger, Tally) else Tally(ledger, rooms)
    entry = Entry(participant, int(keyed_rng(seed, "participant", participant).integers(2**31)))
    entry.room = tally.rooms.this
    try:
        entry.levels = named_levels(condition, study.config.factors)
    except ValueError as error:
        raise UserError(f"{study.settings_path}: {error}") from None
    if cohort and (magazines := study.blocks_of(MagazineBlock)):
        readings = magazines[0].simulated_conditions
        entry.levels.setdefault(READING, readings[tally.people % len(readings)])
    entry.main_block = _main_block(study)
    _assign(study, entry, tally)
    return entry


def _main_block(study: Study) -> str:
    """The block whose trials go by their own names alone, if there is one."""
    for block in study.blocks:
        if block.kind in SHORT_TABLES and block.name == study.main_block_of(block.kind):
            return block.name
    return ""


def complete_entry(study: Study, entry: Entry, ledger: Sequence[Entry], rooms: Rooms = ONE_ROOM) -> None:
    """Assign what was added to the study since the person began. What they have stays as it is."""
    _assign(study, entry, Tally((one for one in ledger if one is not entry), rooms))


def _assign(study: Study, entry: Entry, tally: Tally) -> None:
    catalogue = Catalogue(study)
    entry.versions = _versions_in_assignment(catalogue, entry) | entry.versions
    entry.levels = _choose_levels(study, entry, tally)
    entry.versions = _choose_versions(study, entry, tally) | entry.versions
    for protocol in protocols(study):
        block = protocol.block
        if block.name in entry.assignment or not block.is_for(entry.levels):
            continue
        request = Request(
            levels=entry.levels,
            hidden=catalogue.hidden(block, entry.versions),
            place=partial(_take_place, entry, block.name, tally),
            others=tally.others[block.name],
            rng=keyed_rng(entry.seed, "block", block.name),
        )
        entry.assignment[block.name] = protocol.assign(request)


def _versions_in_assignment(catalogue: Catalogue, entry: Entry) -> dict[str, str]:
    """A file that someone was given may have been declared a version since. That is then their version."""
    found: dict[str, str] = {}
    for block, assignment in entry.assignment.items():
        named = set(texts_in(assignment))
        for one in catalogue.stimuli:
            if one.version and one.block == block and not named.isdisjoint((one.id, one.name)):
                found.setdefault(one.ad, one.version)
    return found


def texts_in(data: Any) -> Iterator[str]:
    """Every string in nested lists and dicts, keys included."""
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict):
        yield from texts_in(list(data.items()))
    elif isinstance(data, list | tuple):
        for part in data:
            yield from texts_in(part)


def _choose_levels(study: Study, entry: Entry, tally: Tally) -> Levels:
    """The emptiest cell among those that agree with what the person already has."""
    config = study.config
    fixed = {factor: levels[0] for factor, levels in config.chosen_factors.items()} | entry.levels
    possible = cells({**config.conditions, **{factor: [level] for factor, level in fixed.items()}})
    if entry.assignment:
        possible = [cell for cell in possible if _agrees(study, entry, cell)] or possible
    keys = [frozenset(cell.items()) for cell in possible]
    if tally.rooms.count == 1:
        # Ties fall by lot, so that nobody can tell which cell comes next.
        lots = keyed_rng(entry.seed, "cell").permutation(len(keys)).tolist()
        order = sorted(lots, key=lambda at: sum(tally.held[level] for level in keys[at]))
    else:
        # All rooms draw the same lots for a round, and go through them from different ends.
        round_number = min(tally.held[key] for key in keys)
        lots = keyed_rng(config.seed, "cells", round_number).permutation(len(keys)).tolist()
        order = [lots[turn] for turn in _turns_of_room(len(keys), tally.rooms)]
    emptiest = min(order, key=lambda at: (tally.held[keys[at]], tally.left[keys[at]]))
    return possible[emptiest]


def _agrees(study: Study, entry: Entry, cell: Levels) -> bool:
    """Whether people in this cell get the blocks and versions that someone who has begun was given."""
    versions = _versions_by_condition(study, cell)
    has_blocks = all(block.is_for(cell) for block in study.blocks if block.name in entry.assignment)
    return has_blocks and all(versions.get(ad, own) == own for ad, own in entry.versions.items())


def _versions_by_condition(study: Study, levels: Levels) -> dict[str, str]:
    factors = study.config.factors
    return {
        ad: version
        for ad, versions in versions_by_ad(study.blocks).items()
        if not is_rotated(versions, factors)
        for version in versions_for(versions, levels, factors)
    }


def rotated_versions(study: Study) -> dict[str, list[str]]:
    """By ad: those that are named after no condition, and so take turns."""
    by_ad = versions_by_ad(study.blocks)
    return {ad: versions for ad, versions in by_ad.items() if is_rotated(versions, study.config.factors)}


def _choose_versions(study: Study, entry: Entry, tally: Tally) -> dict[str, str]:
    """By condition or, where versions are named after none, as a Latin square over the ads."""
    chosen = _versions_by_condition(study, entry.levels)
    rotated = rotated_versions(study)
    if rotated.keys() - entry.versions.keys():
        place = _take_place(entry, ROTATION, tally, math.lcm(*map(len, rotated.values())))
        for turn, (ad, versions) in enumerate(rotated.items(), place):
            chosen[ad] = versions[turn % len(versions)]
    return chosen


def _take_place(entry: Entry, key: str, tally: Tally, period: int) -> int:
    """A new place, at the turn of the round that the fewest people like this one have had."""
    if key in entry.places:
        return entry.places[key]
    rooms = tally.rooms
    alike, *wider = balancing_groups(entry, key)
    held = tally.held_places[key, alike].by_turn(period)
    left = tally.left_places[key, alike].by_turn(period)
    # The turn with the lowest count wins. Each later count settles ties in those before it.
    counts = [held, left]
    if rooms.count == 1:
        counts += [tally.held_places[key, group].by_turn(period) for group in wider]
        order = range(period)
    else:
        # Each group starts at a turn of its own, on which all rooms agree.
        start = int(keyed_rng(0, "start", alike).integers(period))
        order = [(start + turn) % period for turn in _turns_of_room(period, rooms)]
    turn = min(order, key=lambda turn: [by_turn[turn] for by_turn in counts])
    # Rounds go to the rooms in turn, so that no two rooms give the same place.
    first_round = rooms.index + rooms.count * (held[turn] + left[turn])
    rounds = count(first_round, rooms.count)
    places = (turn + period * number for number in rounds)
    entry.places[key] = next(place for place in places if place not in tally.given[key, alike])
    return entry.places[key]


def _turns_of_room(period: int, rooms: Rooms) -> list[int]:
    """The turns of a round, in this room's order.

    They are dealt to the rooms like cards, so that rooms that keep pace fill all turns evenly between them.
    Whenever the deal would repeat itself it skips a turn, so that each room gets every turn once.
    """
    repeats_after = math.lcm(period, rooms.count)
    dealt = range(rooms.index, period * rooms.count, rooms.count)
    return [(card + card // repeats_after) % period for card in dealt]
