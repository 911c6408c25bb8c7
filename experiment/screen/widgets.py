"""What screens are made of: buttons, texts, the fixation dot, and a page of instructions."""

from collections.abc import Sequence
from functools import partial

from ...core.screen import Rect
from ..simulated.participant import Behaviour, SimulatedParticipant, still_looks
from .display import Input, Item, Shape, Text
from .progress import session_bar
from .stage import Stage

BUTTON = "#e9edf2"
BUTTON_TEXT = "#14202b"
CHOSEN = "#9cc7ee"
ATTENTION = "#f2b84b"
# With this much of a double click's time gone, nobody can answer the next screen within the rest.
_CONFIRMING_S = 0.3


def part(area: Rect, x: float, y: float, width: float, height: float) -> Rect:
    """A part of a rectangle, in fractions of it."""
    return Rect(area.x + x * area.width, area.y + y * area.height, width * area.width, height * area.height)


def button(stage: Stage, label: str, rect: Rect, chosen: bool = False) -> list[Item]:
    text = Text(label, part(rect, 0.03, 0.05, 0.94, 0.9), stage.screen.height_px / 40, BUTTON_TEXT)
    return [Shape(rect, CHOSEN if chosen else BUTTON), text]


def in_reading_order(stage: Stage, rects: Sequence[Rect]) -> list[Rect]:
    """Boxes that are listed from left to right, mirrored if the study reads the other way."""
    if not stage.study.config.appearance.right_to_left:
        return list(rects)
    left = min(rect.x for rect in rects)
    right = max(rect.x + rect.width for rect in rects)
    return [rect._replace(x=left + right - rect.x - rect.width) for rect in rects]


def confirm(stage: Stage, items: Sequence[Item]) -> None:
    """Show for a moment that a choice was taken."""
    stage.show(items, duration_s=_CONFIRMING_S)


def prompt_text(stage: Stage, text: str, rect: Rect) -> Text:
    return Text(text, rect, stage.screen.height_px / 30)


def dot(stage: Stage, x_px: float, y_px: float) -> list[Item]:
    """A fixation target: a disc of 0.6° with a small centre."""
    appearance = stage.study.config.appearance
    discs = [
        (0.3 * stage.screen.px_per_deg, appearance.text),
        (0.07 * stage.screen.px_per_deg, appearance.background),
    ]
    return [Shape(Rect(x_px - r, y_px - r, 2 * r, 2 * r), colour, round=True) for r, colour in discs]


def fixate(stage: Stage, duration_s: float) -> None:
    """A dot in the middle of the screen."""
    centre = stage.screen.rect.centre
    looks = still_looks([0.15], [centre])
    stage.show(dot(stage, *centre), duration_s=duration_s, simulate=lambda _: Behaviour(looks))


def continue_rect(stage: Stage) -> Rect:
    """Where the button is on a screen that has no other."""
    return part(stage.screen.rect, 0.41, 0.83, 0.18, 0.075)


def means_continue(stage: Stage, entry: Input) -> bool:
    return entry.value in ("space", "return") or continue_rect(stage).contains(entry.x_px, entry.y_px)


def tell(stage: Stage, text: str) -> None:
    """Show a text until the participant goes on. An empty text is passed over."""
    if not text.strip():
        return
    page = part(stage.screen.rect, 0.17, 0.08, 0.66, 0.7)
    next_rect = continue_rect(stage)

    def read(person: SimulatedParticipant) -> Behaviour:
        seconds = 1 + len(text) / 60
        return Behaviour(person.scan(page, seconds), seconds, next_rect.centre)

    fixed = [*session_bar(stage), prompt_text(stage, text, page)]
    label = stage.study.config.texts.next
    stage.show(
        [*fixed, *button(stage, label, next_rect)], accept=partial(means_continue, stage), simulate=read
    )
    confirm(stage, [*fixed, *button(stage, label, next_rect, chosen=True)])
