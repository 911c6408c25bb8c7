"""What every form provides, and the loop that shows one with its hint and buttons until it is answered."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ....core.replies import Reply
from ....core.screen import Rect
from ...simulated.participant import Behaviour
from ..display import Input, Item, Text
from ..stage import Stage
from ..widgets import ATTENTION, button, confirm, in_reading_order, part, prompt_text

# The share of the screen's height that lies above the hint and the buttons.
ABOVE_BUTTONS = 0.88
NEXT, BACK, SKIP = "return", "pageup", "pagedown"

# One thing that the simulated participant does: a key's name, a point to press, or typing.
Step = str | tuple[float, float] | Input


class Given(NamedTuple):
    reply: Reply
    # When it was given, and how long after the question appeared.
    time_s: float
    response_time_s: float


class Form(ABC):
    """The state of one answer while it is being given."""

    # Where the question's text goes.
    prompt: Rect
    hint = ""
    # Whether the screen has a Continue button.
    continues = True
    # When `lapse` is due, unless an input comes first.
    deadline_s = math.inf
    # When the answer was given, if that was before the input that ended it.
    begun_s: float | None = None

    @property
    @abstractmethod
    def reply(self) -> Reply:
        """As it stands."""

    @abstractmethod
    def items(self) -> list[Item]: ...

    @abstractmethod
    def wants(self, entry: Input) -> bool: ...

    @abstractmethod
    def take(self, entry: Input) -> bool:
        """Act on an input that it wants. Returns whether that ends the question."""

    @abstractmethod
    def steps(self, reply: Reply) -> Iterator[Step]:
        """How the simulated participant gives this reply and goes on."""

    def lapse(self) -> bool:
        """Act on the deadline. Returns whether that ends the question."""
        return False

    def proceed(self) -> None:
        """Continue was pressed."""
        return

    def problem(self) -> str:
        """Why what was entered cannot be taken, in words for the participant."""
        return ""

    @property
    def is_blank(self) -> bool:
        return self.reply.is_blank


class Backdrop(NamedTuple):
    """What is on the screen besides the form."""

    text: str
    beside: Sequence[Item] = ()
    optional: bool = False
    can_go_back: bool = False


def _buttons(stage: Stage, form: Form, backdrop: Backdrop) -> dict[str, Rect]:
    """By the key that does the same."""
    rects = [part(stage.screen.rect, left, 0.885, 0.18, 0.068) for left in (0.17, 0.41, 0.65)]
    back_rect, next_rect, skip_rect = in_reading_order(stage, rects)
    buttons = {}
    if backdrop.can_go_back:
        buttons[BACK] = back_rect
    if form.continues:
        buttons[NEXT] = next_rect
    if backdrop.optional:
        buttons[SKIP] = skip_rect
    return buttons


def _footer(stage: Stage, buttons: dict[str, Rect], pressed: str) -> Iterator[Item]:
    texts = stage.study.config.texts
    labels = {BACK: (texts.back, texts.back_key), NEXT: (texts.next, ""), SKIP: (texts.skip, texts.skip_key)}
    for key, rect in buttons.items():
        label, key_name = labels[key]
        yield from button(stage, label, rect, key == pressed)
        if key_name:
            yield Text(key_name, part(rect, 0, 1, 1, 0.4), stage.screen.height_px / 60)


def _hint(stage: Stage, hint: str, refusal: str) -> list[Item]:
    rect, height_px = part(stage.screen.rect, 0.1, 0.835, 0.8, 0.046), stage.screen.height_px / 45
    if refusal:
        return [Text(refusal, rect, 1.3 * height_px, ATTENTION)]
    return [Text(hint, rect, height_px)] if hint else []


def fill_in(stage: Stage, form: Form, backdrop: Backdrop, simulated: Reply | None) -> Given | None:
    """Show a form until it is answered. None means that the participant went back."""
    buttons = _buttons(stage, form, backdrop)
    fixed = [*backdrop.beside, prompt_text(stage, backdrop.text, form.prompt)]

    def screen(refusal: str = "", pressed: str = "") -> list[Item]:
        return [*fixed, *_hint(stage, form.hint, refusal), *_footer(stage, buttons, pressed), *form.items()]

    def command_of(entry: Input) -> str:
        if entry.kind == "key":
            return entry.value if entry.value in (*buttons, NEXT) else ""
        return next((key for key, rect in buttons.items() if rect.contains(entry.x_px, entry.y_px)), "")

    onset_s = stage.present(screen())
    steps = _simulate(stage, form, backdrop, simulated, onset_s)
    next(steps, None)
    refusal = ""
    while True:
        entry = stage.wait(form.deadline_s, lambda entry: command_of(entry) or form.wants(entry), onset_s)
        command = command_of(entry) if entry else ""
        if command == BACK:
            confirm(stage, screen(pressed=BACK))
            return None
        if command == NEXT:
            form.proceed()
            is_missing = form.is_blank and not backdrop.optional
            refusal = form.hint if is_missing else form.problem()
            is_over = not (is_missing or refusal)
        elif entry:
            refusal = ""
            is_over = command == SKIP or form.take(entry)
        else:
            is_over = form.lapse()
        if is_over:
            time_s = entry.time_s if entry else stage.now()
            if form.begun_s is not None and command != SKIP:
                time_s = form.begun_s
            confirm(stage, screen(pressed=command))
            return Given(Reply() if command == SKIP else form.reply, time_s, time_s - onset_s)
        if (items := screen(refusal)) != stage.items:
            stage.present(items)
        if entry:
            next(steps, None)


def _simulate(
    stage: Stage, form: Form, backdrop: Backdrop, reply: Reply | None, onset_s: float
) -> Iterator[None]:
    """Set off the simulated participant's next step, each time that it is asked."""
    person = stage.participant
    if person is None or reply is None:
        return
    seconds = person.rng.lognormal(0.3, 0.3)
    looks = person.scan(form.prompt, seconds)
    steps = [SKIP] if reply.is_blank and backdrop.optional else form.steps(reply)
    for step in steps:
        if isinstance(step, Input):
            stage.act(onset_s, Behaviour(looks, seconds))
            stage.display.inject(step._replace(time_s=onset_s + 0.4))
        else:
            stage.act(onset_s, Behaviour(looks, seconds, step))
        yield
        # The question has been read, so each further step follows quickly.
        onset_s, seconds, looks = stage.now(), 0.3, None
