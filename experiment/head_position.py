"""The screen on which the participant finds the right place in front of the tracker."""

from ..core.screen import Rect
from .controls import Controls, Decision
from .display import Item, Shape, Text
from .participant import Behaviour
from .questions import button, part
from .stage import Stage

_GOOD, _OFF = "#5fd39a", "#f2b84b"
# How far from the middle of the tracker's range the head may be, which runs from 0 to 1.
_TOLERANCE = 0.17
_BLINK_S = 0.5

Head = dict[str, tuple[float, float, float]]


def head_centre(head: Head) -> list[float]:
    return [sum(axis) / len(head) for axis in zip(*head.values(), strict=True)]


def is_well_placed(head: Head) -> bool:
    return len(head) == 2 and all(abs(value - 0.5) <= _TOLERANCE for value in head_centre(head))


def position_head(stage: Stage, controls: Controls) -> None:
    """Mirror the eyes until the participant or the operator goes on."""
    assert stage.recording
    config, screen = stage.study.config, stage.screen
    next_rect = part(screen.rect, 0.41, 0.83, 0.18, 0.075)
    fixed = [
        Text(
            config.calibration.texts.position,
            part(screen.rect, 0.17, 0.05, 0.66, 0.17),
            screen.height_px / 30,
        ),
        *button(stage, config.texts.next, next_rect),
    ]
    onset_s = stage.present(fixed)
    if stage.participant:
        stage.act(onset_s, Behaviour(None, 2, next_rect.centre))
    head: Head = {}
    with controls.asking(Decision("Seat the participant.", {"continue": "Start the targets"})):
        while not controls.answer:
            status = stage.recording.status()
            seen = status.invalid_s["gaze"] < _BLINK_S
            head = status.head or (head if seen else {})
            stage.present([*fixed, *_mirror(stage, head, seen)])
            if stage.wait(
                stage.now() + (0.03 if stage.display.live else 5),
                lambda entry: (
                    entry.value in ("space", "return") or next_rect.contains(entry.x_px, entry.y_px)
                ),
                onset_s,
            ):
                break
    if head:
        stage.log("head_position", **dict(zip("xyz", head_centre(head), strict=True)))


def _mirror(stage: Stage, head: Head, seen: bool) -> list[Item]:
    texts, screen = stage.study.config.calibration.texts, stage.screen
    box = part(screen.rect, 0.28, 0.24, 0.44, 0.46)
    if seen and not head:  # this source does not say where the head is, only that it sees the eyes
        head = {"left": (0.43, 0.5, 0.5), "right": (0.57, 0.5, 0.5)}
    colour = _GOOD if is_well_placed(head) else _OFF
    items: list[Item] = [
        Shape(part(box, 0.25, 0.25, 0.5, 0.5), stage.study.config.appearance.text, line_px=2)
    ]
    for eye in head.values():
        x, y, z = (min(max(value, 0), 1) for value in eye)
        size_px = screen.height_px * (0.07 - 0.05 * z)
        left, top, *_ = part(box, x, y, 0, 0)
        items.append(Shape(Rect(left - size_px / 2, top - size_px / 2, size_px, size_px), colour, True))
    hint = "" if head else texts.not_found
    if head and abs(depth := head_centre(head)[2] - 0.5) > _TOLERANCE:
        hint = texts.closer if depth > 0 else texts.further
    if hint:
        items.append(Text(hint, part(screen.rect, 0.17, 0.72, 0.66, 0.08), screen.height_px / 30, _OFF))
    return items
