"""Blocks of paired comparisons, ratings and detection: who judges what, in which order."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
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
        for thing in things.values() if live else ():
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
        couple, second = divmod(request.place(2), 2)
        rng = keyed_rng(study.config.seed, "block", block.name, couple)
        if isinstance(block, PairsBlock):
            order = [pair[::-1] if second else pair for pair in _pair_order(block, names, couple, rng)]
        elif isinstance(block, RatingsBlock):
            order = [[names[at]] for _ in range(block.repeats) for at in rng.permutation(len(names))]
        else:
            order = _detection_order(block, names, rng)
        return {"order": order[::-1] if second else order}

    @override
    def plan(self, assignment: Assignment) -> Iterator[Trial]:
        block, things = self.block, block_things(self.study, self.block)
        named = 2 if isinstance(block, PairsBlock) else 1
        require_present((name for row in assignment["order"] for name in row[:named]), things)
        yield instructions("text", block.instructions, checks_drift=True)
        for number, row in enumerate(assignment["order"], 1):
            if isinstance(block, PairsBlock):
                run = partial(trials.compare, block=block, things=things, row=row)
            elif isinstance(block, RatingsBlock):
                run = partial(trials.rate, block=block, things=things, row=row)
            else:
                run = partial(trials.detect, block=block, things=things, row=row)
            # A pair has no one item, and a catch trial shows none.
            is_of_one = isinstance(block, RatingsBlock) or (isinstance(block, DetectionBlock) and row[-1])
            about = item_id(block, row[0]) if is_of_one else ""
            shown = about if isinstance(block, RatingsBlock) else ""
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
    """Pairs as the rounds of a tournament, so that an item seldom comes twice running, or keeps to a side."""
    ring = len(names) - 1 + len(names) % 2
    pairs = []
    for turn in range(ring):
        pairs += [(turn, ring)] if ring < len(names) else []
        pairs += [((turn + step) % ring, (turn - step) % ring) for step in range(1, ring // 2 + 1)]
    pairs = [(a, b) if (a < b) == ((a + b) % 2 == 1) else (b, a) for a, b in pairs]
    count = _trial_count(block, len(names)) // block.repeats
    if count == len(pairs):
        names = [names[at] for at in rng.permutation(len(names))]
    # Where each person judges only some pairs, the next couple carries on where the last left off.
    own = [pairs[(couple * count + at) % len(pairs)] for at in range(count)]
    return [[names[a], names[b]][:: (-1) ** again] for again in range(block.repeats) for a, b in own]


def _detection_order(block: DetectionBlock, names: list[str], rng: np.random.Generator) -> list[list[Any]]:
    """Picture, duration, size, direction in degrees, and whether the picture is really there."""
    levels = [(duration, size) for duration in block.durations_ms for size in block.sizes_deg]
    catches = _trial_count(block, len(names)) - len(levels) * block.trials_per_level
    series = [(*level, True) for level in levels for _ in range(block.trials_per_level)]
    series += [
        (*levels[at % len(levels)], False) for at in rng.permutation(max(catches, len(levels)))[:catches]
    ]
    pictures = rng.permutation(len(names))
    order = [
        [names[pictures[at % len(names)]], duration, size, int(rng.integers(360)), present]
        for at, (duration, size, present) in enumerate(series)
    ]
    return [order[at] for at in rng.permutation(len(order))]
