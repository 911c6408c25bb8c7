"""The screen on which the participant finds the right place in front of the tracker."""

from functools import partial

from ...core.screen import Rect
from ..screen.display import Item, Shape, Text
from ..screen.stage import Stage
from ..screen.widgets import ATTENTION, button, continue_rect, means_continue, part, prompt_text
from ..session.controls import Controls, Decision
from ..simulated.participant import Behaviour

_WELL_PLACED = "#5fd39a"
# How far from the middle of the tracker's range the head may be, which runs from 0 to 1.
_TOLERANCE = 0.17
_BLINK_S = 0.5

EyePositions = dict[str, tuple[float, float, float]]


def head_centre(head: EyePositions) -> list[float]:
    return [sum(axis) / len(head) for axis in zip(*head.values(), strict=True)]


def is_well_placed(head: EyePositions) -> bool:
    return len(head) == 2 and all(abs(value - 0.5) <= _TOLERANCE for value in head_centre(head))


def position_head(stage: Stage, controls: Controls) -> None:
    """Mirror the eyes until the participant or the operator goes on."""
    assert stage.recording
    texts = stage.study.config.calibration.texts
    next_rect = continue_rect(stage)
    fixed = button(stage, stage.study.config.texts.next, next_rect)
    onset_s = stage.present([*fixed, _instruction(stage, texts.sit)])
    if stage.participant:
        stage.act(onset_s, Behaviour(None, 2, next_rect.centre))
    head: EyePositions = {}
    # Many sources say only whether they see the eyes, and a place that is not known is not approved.
    knows_place = False
    with controls.asking(Decision("Seat the participant.", {"continue": "Start the targets"})):
        while not controls.answer:
            status = stage.recording.status()
            seen = status.invalid_s["gaze"] < _BLINK_S
            # The last place stands through a blink.
            if status.head or not seen:
                head = status.head
            knows_place = knows_place or bool(head)
            guide = _mirror(stage, head) if knows_place else [_instruction(stage, texts.sit)]
            stage.present([*fixed, *guide, *_hint(stage, head, seen)])
            redraw_s = stage.now() + (0.03 if stage.display.live else 5)
            if stage.wait(redraw_s, partial(means_continue, stage), onset_s):
                break
    if head:
        x, y, z = head_centre(head)
        stage.log("head_position", x=x, y=y, z=z)


def _instruction(stage: Stage, text: str) -> Text:
    return prompt_text(stage, text, part(stage.screen.rect, 0.17, 0.05, 0.66, 0.17))


def _mirror(stage: Stage, head: EyePositions) -> list[Item]:
    config, screen = stage.study.config, stage.screen
    box = part(screen.rect, 0.28, 0.24, 0.44, 0.46)
    colour = _WELL_PLACED if is_well_placed(head) else ATTENTION
    items: list[Item] = [
        _instruction(stage, config.calibration.texts.position),
        Shape(part(box, 0.25, 0.25, 0.5, 0.5), config.appearance.text, line_px=2),
    ]
    for eye in head.values():
        x, y, z = (min(max(value, 0), 1) for value in eye)
        size_px = screen.height_px * (0.07 - 0.05 * z)
        left, top, *_ = part(box, x, y, 0, 0)
        items.append(Shape(Rect(left - size_px / 2, top - size_px / 2, size_px, size_px), colour, round=True))
    return items


def _hint(stage: Stage, head: EyePositions, seen: bool) -> list[Item]:
    texts, screen = stage.study.config.calibration.texts, stage.screen
    hint = "" if head or seen else texts.not_found
    if head:
        _, _, z = head_centre(head)
        if abs(z - 0.5) > _TOLERANCE:
            hint = texts.closer if z > 0.5 else texts.further
    if not hint:
        return []
    return [Text(hint, part(screen.rect, 0.17, 0.72, 0.66, 0.08), screen.height_px / 30, ATTENTION)]
