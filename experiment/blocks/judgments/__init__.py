"""Blocks of paired comparisons, ratings and detection: who judges what, in which order."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ....configs.blocks.judgments import MAX_TRIALS, Block, DetectionBlock, PairsBlock, RatingsBlock
from ....configs.rig import Rig
from ....configs.study import Study
from ....core.errors import UserError
from ....stimuli.still.judged import block_things, picture_of
from ....stimuli.still.pages import page_files
from ...screen.questions import tell
from ...screen.stage import Trial
from ...simulated.participant import keyed_rng
from .. import Request
from . import trials as block_trials


def stimulus_files(study: Study) -> list[Path]:
    return [path for block in study.config.blocks for path in page_files(block.pictures)]


def prepare(study: Study, rig: Rig, live: bool) -> None:
    seen = set()
    for block in study.config.blocks:
        place = f"{study.folder / 'study.toml'}: the block '{block.name}'"
        if block.name.casefold() in seen:
            raise UserError(f"{place} shares its name with another. Rename one.")
        seen.add(block.name.casefold())
        things = block_things(study, block)
        if (count := _trial_count(block, len(things))) > MAX_TRIALS:
            remedy = "Set pairs_per_person." if isinstance(block, PairsBlock) else "Use fewer."
            raise UserError(f"{place} has {count} trials, over the limit of {MAX_TRIALS}. {remedy}")
        if isinstance(block, DetectionBlock):
            _check_detection(block, rig, place)
        for thing in things.values() if live else ():
            if thing.page:
                picture_of(study, thing.page, (8, 8))


def _trial_count(block: Block, items: int) -> int:
    if isinstance(block, DetectionBlock):
        shown = len(block.durations_ms) * len(block.sizes_deg) * block.trials_per_level
        return round(shown / (1 - block.catch_share))
    if isinstance(block, PairsBlock):
        pairs = items * (items - 1) // 2
        return min(pairs, block.pairs_per_person or pairs) * block.repeats
    return items * block.repeats


def _check_detection(block: DetectionBlock, rig: Rig, place: str) -> None:
    screen, hz = rig.screen.geometry, rig.screen.refresh_hz or 60
    room_deg = block_trials.mask_rect(screen.rect).height / screen.px_per_deg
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


def assign(study: Study, request: Request) -> dict[str, Any]:
    if request.condition and study.config.kind == "blocks":
        raise UserError(f"A study of blocks alone has no condition '{request.condition}'.")
    orders = {}
    for block in study.config.blocks:
        names = list(block_things(study, block))
        # People come in twos: the second gets the first's trials backwards, with the sides exchanged.
        couple, second = divmod(request.slot, 2)
        rng = keyed_rng(study.config.seed, "block", block.name, couple)
        if isinstance(block, PairsBlock):
            order = [pair[::-1] if second else pair for pair in _pair_order(block, names, couple, rng)]
        elif isinstance(block, RatingsBlock):
            order = [[names[at]] for _ in range(block.repeats) for at in rng.permutation(len(names))]
        else:
            order = _detection_order(block, names, rng)
        orders[block.name] = order[::-1] if second else order
    return {"orders": orders}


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
    trials = [(*level, True) for level in levels for _ in range(block.trials_per_level)]
    trials += [
        (*levels[at % len(levels)], False) for at in rng.permutation(max(catches, len(levels)))[:catches]
    ]
    pictures = rng.permutation(len(names))
    order = [
        [names[pictures[at % len(names)]], duration, size, int(rng.integers(360)), present]
        for at, (duration, size, present) in enumerate(trials)
    ]
    return [order[at] for at in rng.permutation(len(order))]


def plan(study: Study, assignment: dict[str, Any]) -> list[Trial]:
    trials = []
    for block in study.config.blocks:
        things, order = block_things(study, block), assignment["orders"].get(block.name)
        named = 2 if isinstance(block, PairsBlock) else 1
        if order is None or any(name not in things for row in order for name in row[:named]):
            raise UserError(f"The block '{block.name}' has changed since this participant began. Restore it.")
        start = partial(tell, text=block.instructions)
        trials.append(
            Trial(f"block/{block.name}/text", "instructions", start, starts_block=True, expected_s=10)
        )
        for number, row in enumerate(order, 1):
            run = {
                "pairs": block_trials.compare,
                "ratings": block_trials.rate,
                "detection": block_trials.detect,
            }
            trials.append(
                Trial(
                    f"block/{block.name}/{number}",
                    f"block_{block.kind}",
                    partial(run[block.kind], block=block, things=things, row=row),
                    details={"block": block.name},
                    expected_s=3.5,
                )
            )
    return trials
