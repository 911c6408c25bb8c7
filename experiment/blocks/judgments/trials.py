"""One trial of each kind of block, and how the simulated participant answers it."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from ....configs.blocks.judgments import DetectionBlock, JudgmentBlock, PairsBlock, RatingsBlock
from ....core.scenes import Layer
from ....core.screen import Rect
from ....stimuli.still.judged import (
    MASK_PX,
    MASKS,
    JudgedItem,
    item_id,
    mask_id,
    mask_of,
    scrambled,
    scrambled_id,
)
from ...screen.display import Input, Item, Picture, Shape, Text
from ...screen.questions import Prompt, ask
from ...screen.stage import Stage
from ...screen.widgets import BUTTON, BUTTON_TEXT, CHOSEN, confirm, fixate, part
from ...simulated.effects import ad_of
from ...simulated.participant import Behaviour, SimulatedParticipant, still_looks
from ..page_picture import page_picture

_FIXATION_S, _MASK_S = 0.7, 0.4
_SIDES = {"left": 0, "1": 0, "right": 1, "2": 1}
# The simulated participant says yes this often when it saw nothing.
_GUESS_RATE = 0.05


class Flash(NamedTuple):
    """What one trial of detection shows. The ledger stores the fields in this order."""

    name: str
    duration_ms: float
    size_deg: float
    # Where it lies from the middle of the screen, clockwise from the right.
    direction_deg: int
    # False on a catch trial.
    present: bool


def _items(stage: Stage, block: JudgmentBlock, name: str, thing: JudgedItem, box: Rect) -> list[Item]:
    """A picture as large as fits in the box, or a text on a card."""
    if thing.page is None:
        card = part(box, 0.1, 0.25, 0.8, 0.5)
        text = Text(thing.text, part(card, 0.05, 0.05, 0.9, 0.9), stage.screen.height_px / 20, BUTTON_TEXT)
        return [Shape(card, BUTTON), text]
    return [page_picture(stage, item_id(block, name), thing.page, box.fit(*thing.page.size_px))]


def _rect_of(item: Item) -> Rect:
    return item.layer.rect if isinstance(item, Picture) else item.rect


def _get_ready(stage: Stage, items: list[Item], duration_s: float) -> None:
    stage.display.preload([item for item in items if isinstance(item, Picture)])
    fixate(stage, duration_s)


def _planted(stage: Stage, block: JudgmentBlock, name: str, value: float) -> float:
    """Save a value that all simulated participants share, once, beside their answers."""
    assert stage.participant
    if (key := ("truth", block.name, name)) not in stage.participant.notes:
        stage.participant.notes[key] = True
        stage.log_row("truth_blocks", block=block.name, item=name, value=value)
    return value


def _ad(stage: Stage, block: JudgmentBlock, name: str) -> str:
    """Planted values go by this, so that the versions of an ad differ by chance alone."""
    return ad_of(stage, item_id(block, name))


def compare(stage: Stage, block: PairsBlock, things: dict[str, JudgedItem], pair: list[str]) -> None:
    screen = stage.screen.rect
    boxes = [part(screen, x, 0.17, 0.43, 0.76) for x in (0.04, 0.53)]
    sides = [_items(stage, block, name, things[name], box) for name, box in zip(pair, boxes, strict=True)]
    rects = [_rect_of(side[0]) for side in sides]
    question = Text(block.question, part(screen, 0.1, 0.03, 0.8, 0.12), screen.height / 30)
    items = [question, *sides[0], *sides[1]]

    def side_of(entry: Input) -> int | None:
        if entry.kind == "press":
            return next((side for side in (0, 1) if rects[side].contains(entry.x_px, entry.y_px)), None)
        return _SIDES.get(entry.value)

    def choose(person: SimulatedParticipant) -> Behaviour:
        # Case V: half of an item's variance of 0.5 is lasting taste, and half is of the moment.
        perceived = [
            _planted(stage, block, name, 0.6 * person.planted(block.name, _ad(stage, block, name)))
            + 0.5 * (person.trait(block.name, _ad(stage, block, name)) + person.rng.standard_normal())
            for name in pair
        ]
        seconds = 1.5 + person.rng.lognormal(0, 0.3)
        chosen = rects[int(np.argmax(perceived))]
        looks = still_looks(np.array([0.15, 0.4, 0.7]) * seconds, [rect.centre for rect in (*rects, chosen)])
        return Behaviour(looks, seconds, chosen.centre)

    _get_ready(stage, items, 0.4)
    onset_s, entry = stage.show(items, accept=lambda entry: side_of(entry) is not None, simulate=choose)
    assert entry is not None
    side = side_of(entry) or 0
    stage.log_row(
        "block_pairs",
        block=block.name,
        left=pair[0],
        right=pair[1],
        chosen=pair[side],
        response_time_s=entry.time_s - onset_s,
    )
    confirm(stage, [*items, Shape(rects[side], CHOSEN, line_px=screen.height / 90)])


def rate(stage: Stage, block: RatingsBlock, things: dict[str, JudgedItem], name: str) -> None:
    screen = stage.screen.rect
    thing = things[name]
    items = _items(stage, block, name, thing, part(screen, 0.15, 0.04, 0.7, 0.66))

    def rating(person: SimulatedParticipant) -> int:
        # A factor's levels rise evenly in the order listed, and the factors add.
        values = {
            f"{factor}={level}": levels.index(level) / (len(levels) - 1) - 0.5
            for (factor, levels), level in zip(block.factors.items(), thing.levels, strict=True)
        }
        if not values:
            values = {name: 0.6 * person.planted(block.name, _ad(stage, block, name))}
        worth = sum(_planted(stage, block, key, value) for key, value in values.items())
        return person.rate(worth + 0.3 * person.trait(block.name), len(block.options))

    _get_ready(stage, items, 0.4)
    question = Prompt(f"block/{block.name}", block.question, block.options, name)
    answer = ask(stage, question, rating, beside=items, area=part(screen, 0, 0.72, 1, 0.27))
    stage.log_row(
        "block_ratings",
        block=block.name,
        item=name,
        value=answer.value,
        response_time_s=answer.response_time_s,
    )


def mask_rect(screen: Rect) -> Rect:
    return part(screen, 0.02, 0.02, 0.96, 0.96).fit(1, 1)


def _mask(stage: Stage, block: DetectionBlock, number: int) -> Picture:
    layer = Layer(mask_id(block, number), mask_rect(stage.screen.rect), (MASK_PX, MASK_PX))
    return Picture(layer, (block.name, "mask", number), partial(mask_of, stage.study, block, number))


def detect(stage: Stage, block: DetectionBlock, things: dict[str, JudgedItem], flash: Flash) -> None:
    """A picture between two masks. On a catch trial it is scrambled, so the flash gives nothing away."""
    name, duration_ms, size_deg, direction_deg, present = flash
    screen, frame_s = stage.screen, stage.display.frame_s
    side_px = size_deg * screen.px_per_deg
    offset_px = block.offset_deg * screen.px_per_deg
    angle = math.radians(direction_deg)
    centre_x, centre_y = screen.rect.centre
    x = centre_x + offset_px * math.cos(angle) - side_px / 2
    y = centre_y + offset_px * math.sin(angle) - side_px / 2
    (target,) = _items(stage, block, name, things[name], Rect(x, y, side_px, side_px))
    assert isinstance(target, Picture)
    if not present:
        load_intact = target.load
        layer = target.layer._replace(stimulus=scrambled_id(block, name))
        target = Picture(layer, ("scrambled", target.key), lambda: scrambled(load_intact()))
    before = _mask(stage, block, direction_deg % MASKS)
    after = _mask(stage, block, (direction_deg + 1) % MASKS)
    planned_s = stage.frames_in(duration_ms / 1000) * frame_s
    _get_ready(stage, [before, target, after], _FIXATION_S)
    stage.show([before], duration_s=_MASK_S)
    onset_s = stage.show([before, target], duration_s=planned_s).onset_s
    offset_s = stage.show([after], duration_s=_MASK_S).onset_s
    # What counts is the time that it really stayed, which a late frame lengthens.
    shown_ms = round(1000 * frame_s * stage.frames_in(offset_s - onset_s), 1)

    def seen(person: SimulatedParticipant) -> int:
        by_duration = block.varies == "duration_ms"
        logs = np.log(block.durations_ms if by_duration else block.sizes_deg)
        sd = np.ptp(logs) / 4
        log_threshold = logs.mean() + 0.3 * sd * person.planted(block.name)
        threshold = _planted(stage, block, "threshold", math.exp(log_threshold))
        noise = sd * (0.6 * person.trait(block.name) + 0.8 * person.rng.standard_normal())
        level = shown_ms if by_duration else size_deg
        noticed = present and math.log(level / threshold) > noise
        says_yes = noticed or person.rng.random() < _GUESS_RATE
        return 2 if says_yes else 1

    answer = ask(stage, Prompt(f"block/{block.name}", block.question, block.options, name), seen)
    stage.log_row(
        "block_detection",
        block=block.name,
        item=name,
        present=present,
        planned_ms=duration_ms,
        duration_ms=shown_ms,
        size_deg=size_deg,
        seen=answer.value == 2,
        response_time_s=answer.response_time_s,
    )
