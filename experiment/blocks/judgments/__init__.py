"""Blocks of paired comparisons, ratings and detection: who judges what, in which order."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import cycle
from typing import Any

import numpy as np
from typing_extensions import override

from ....configs.blocks.judgments import MAX_TRIALS, DetectionBlock, JudgmentBlock, PairsBlock, RatingsBlock
from ....configs.rig import Rig
from ....core.errors import UserError
from ....core.words import counted
from ....stimuli.catalogue import Catalogue
from ....stimuli.still.judged import block_things, item_id, picture_of
from ....stimuli.stimulus import Stimulus
from ...simulated.participant import keyed_rng
from ..asking import questions_about
from ..protocol import Assignment, BlockProtocol, Request, Trial, instructions, require_present
from ..versions import fewest_seen, own_ads
from . import trials


class JudgmentsProtocol(BlockProtocol[JudgmentBlock]):
    @override
    def prepare(self, rig: Rig, live: bool) -> None:
        study, block = self.study, self.block
        things = block_things(study, block)
        place = study.place_of(block)
        if (count := _trial_count(block, len(things))) > MAX_TRIALS:
            remedy = "Set pairs_per_person." if isinstance(block, PairsBlock) else "Use fewer."
            raise UserError(f"{place} has {count} trials, over the limit of {MAX_TRIALS}. {remedy}")
        least = 2 if isinstance(block, PairsBlock) else 1
        if block.pictures and (fewest := fewest_seen(study, block, self._pictures())) < least:
            raise UserError(
                f"{place} leaves some people {counted(fewest, 'ad')}, since each sees only their own "
                "version. Add pictures, set all_versions = true to show every version, or limit the block "
                "with `only`."
            )
        if isinstance(block, DetectionBlock):
            _check_detection(block, rig, place)
        if live:
            # Drawing each once finds a file that is broken past its header.
            for thing in things.values():
                if thing.page:
                    picture_of(study, thing.page, (8, 8))

    def _pictures(self) -> list[Stimulus]:
        things = block_things(self.study, self.block)
        return [
            one
            for one in Catalogue(self.study).in_block(self.block)
            if one.use == "ad" and one.name in things
        ]

    def _names(self, hidden: frozenset[str]) -> list[str]:
        """The items of one person, with each version in its ad's place."""
        block = self.block
        names = {item_id(block, name): name for name in block_things(self.study, block)}
        pictures = self._pictures()
        if not any(one.version for one in pictures):
            return list(names.values())
        return [names[stimulus] for ad in own_ads(block, pictures, hidden) for stimulus in ad]

    @override
    def assign(self, request: Request) -> Assignment:
        study, block = self.study, self.block
        names = self._names(request.hidden)
        # People come in twos: the second gets the first's trials backwards, with the sides exchanged.
        place = request.place(2)
        couple = place // 2
        is_second = place % 2 == 1
        rng = keyed_rng(study.config.seed, "block", block.name, couple)
        if isinstance(block, PairsBlock):
            order = [pair[::-1] if is_second else pair for pair in _pair_order(block, names, couple, rng)]
        elif isinstance(block, RatingsBlock):
            order = [[names[at]] for _ in range(block.repeats) for at in rng.permutation(len(names))]
        else:
            order = _detection_order(block, names, rng)
        return {"order": order[::-1] if is_second else order}

    @override
    def plan(self, assignment: Assignment) -> Iterator[Trial]:
        block, things = self.block, block_things(self.study, self.block)
        named = 2 if isinstance(block, PairsBlock) else 1
        require_present((name for row in assignment["order"] for name in row[:named]), things)
        yield instructions("text", block.instructions, checks_drift=True)
        for number, row in enumerate(assignment["order"], 1):
            # The trial's stimulus, and what its questions are about. A pair has no one item.
            shown = about = ""
            if isinstance(block, PairsBlock):
                run = partial(trials.compare, block=block, things=things, pair=row)
            elif isinstance(block, RatingsBlock):
                (name,) = row
                run = partial(trials.rate, block=block, things=things, name=name)
                shown = about = item_id(block, name)
            else:
                flash = trials.Flash(*row)
                run = partial(trials.detect, block=block, things=things, flash=flash)
                if flash.present:
                    about = item_id(block, flash.name)
            trial = Trial(str(number), "exposure", f"block_{block.kind}", shown, run=run, expected_s=3.5)
            yield trial
            yield from questions_about(replace(trial, stimulus=about), block)


def _trial_count(block: JudgmentBlock, items: int) -> int:
    if isinstance(block, DetectionBlock):
        shown = len(block.durations_ms) * len(block.sizes_deg) * block.trials_per_level
        return round(shown / (1 - block.catch_share))
    if isinstance(block, PairsBlock):
        pairs = items * (items - 1) // 2
        return min(pairs, block.pairs_per_person or pairs) * block.repeats
    return items * block.repeats


def _check_detection(block: DetectionBlock, rig: Rig, place: str) -> None:
    screen, hz = rig.screen.geometry, rig.screen.refresh_hz or 60
    room_deg = trials.mask_rect(screen.rect).height / screen.px_per_deg
    if 2 * block.offset_deg + max(block.sizes_deg) > room_deg:
        raise UserError(
            f"{place} does not fit: twice offset_deg plus the largest size must be within {room_deg:.1f}° "
            "on this screen. Make one of them smaller."
        )
    frames = [round(duration_ms * hz / 1000) for duration_ms in block.durations_ms]
    if 0 in frames or len(set(frames)) < len(frames):
        raise UserError(
            f"{place}: at {hz:g} Hz a frame lasts {1000 / hz:.1f} ms. Give durations_ms of at least a frame, "
            "and a frame or more apart."
        )


def _pair_order(
    block: PairsBlock, names: list[str], couple: int, rng: np.random.Generator
) -> list[list[str]]:
    """The left and the right item of each trial. Each repeat exchanges the sides."""
    pairs = _round_robin(len(names))
    count = _trial_count(block, len(names)) // block.repeats
    if count == len(pairs):
        names = [names[at] for at in rng.permutation(len(names))]
    # Where each person judges only some pairs, the next couple carries on where the last left off.
    own = [pairs[(couple * count + at) % len(pairs)] for at in range(count)]
    order = []
    for _ in range(block.repeats):
        order += [[names[left], names[right]] for left, right in own]
        own = [(right, left) for left, right in own]
    return order


def _round_robin(items: int) -> list[tuple[int, int]]:
    """Every pair, as the rounds of a tournament, so that an item seldom comes twice running.

    The circle method: an odd number of items stand in a ring, and one more may stand outside it.
    """
    ring = items if items % 2 else items - 1
    pairs = []
    for turn in range(ring):
        if ring < items:
            pairs.append((turn, ring))
        for step in range(1, ring // 2 + 1):
            pairs.append(((turn + step) % ring, (turn - step) % ring))
    return [_with_sides(*pair) for pair in pairs]


def _with_sides(one: int, other: int) -> tuple[int, int]:
    """The lower is on the left if their sum is odd, so that no item keeps to a side."""
    lower, higher = sorted((one, other))
    return (lower, higher) if (lower + higher) % 2 else (higher, lower)


def _detection_order(block: DetectionBlock, names: list[str], rng: np.random.Generator) -> list[list[Any]]:
    """Each trial's `Flash`, as the list that the ledger stores."""
    levels = [(duration, size) for duration in block.durations_ms for size in block.sizes_deg]
    catches = _trial_count(block, len(names)) - len(levels) * block.trials_per_level
    series = [(*level, True) for level in levels for _ in range(block.trials_per_level)]
    # Catch trials are spread over the levels, and those that get one are drawn if there are too few.
    drawn = rng.permutation(max(catches, len(levels)))[:catches]
    series += [(*levels[at % len(levels)], False) for at in drawn]
    pictures = [names[at] for at in rng.permutation(len(names))]
    order = []
    for name, (duration_ms, size_deg, present) in zip(cycle(pictures), series):
        direction_deg = int(rng.integers(360))
        order.append(list(trials.Flash(name, duration_ms, size_deg, direction_deg, present)))
    return [order[at] for at in rng.permutation(len(order))]
