"""Instructions and questions, answered by mouse, touch or keyboard."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...core.screen import Rect
from ..simulated.participant import Behaviour, SimulatedParticipant, still_looks
from .display import Input, Item, Shape, Text
from .number_keys import is_unfinished, label_options, plain, type_on
from .progress import session_bar
from .stage import Stage

_BUTTON, _CHOSEN, _BUTTON_TEXT = "#e9edf2", "#9cc7ee", "#14202b"
_ARROWS = {"up": -1, "left": -1, "down": 1, "right": 1}
_KEYPAD = [*"1234567890", "←"]
_ERASERS = ("backspace", "escape")
_REFUSED = "#f2b84b"
_NUMBER_SIGNS = {*"0123456789-+."}
# How long a typed 1 waits for the 0 of 10.
_NEXT_DIGIT_S = 1.5
# With this much of a double click's time gone, nobody can answer the next screen within the rest.
_CONFIRMING_S = 0.3


class Prompt(NamedTuple):
    # The name that its answers are stored under. The value of an answer is its option's number, from 1.
    name: str
    text: str
    options: Sequence[str]
    stimulus: str = ""


class Answer(NamedTuple):
    value: float
    label: str
    response_time_s: float


def part(area: Rect, x: float, y: float, width: float, height: float) -> Rect:
    """A part of a rectangle, in fractions of it."""
    return Rect(area.x + x * area.width, area.y + y * area.height, width * area.width, height * area.height)


def button(stage: Stage, label: str, rect: Rect, chosen: bool = False) -> list[Item]:
    text = Text(label, part(rect, 0.03, 0.05, 0.94, 0.9), stage.screen.height_px / 40, _BUTTON_TEXT)
    return [Shape(rect, _CHOSEN if chosen else _BUTTON), text]


def in_reading_order(stage: Stage, rects: Sequence[Rect]) -> list[Rect]:
    """Boxes that are listed from left to right, mirrored if the study reads the other way."""
    if not stage.study.config.appearance.right_to_left:
        return list(rects)
    left, right = min(rect.x for rect in rects), max(rect.x + rect.width for rect in rects)
    return [rect._replace(x=left + right - rect.x - rect.width) for rect in rects]


def confirm(stage: Stage, items: Sequence[Item]) -> None:
    """Show for a moment that a choice was taken."""
    stage.show(items, duration_s=_CONFIRMING_S)


def _prompt(stage: Stage, text: str, rect: Rect) -> Text:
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


def tell(stage: Stage, text: str) -> None:
    """Show a text until the participant goes on. An empty text is passed over."""
    if not text.strip():
        return
    page = part(stage.screen.rect, 0.17, 0.08, 0.66, 0.7)
    next_rect = part(stage.screen.rect, 0.41, 0.83, 0.18, 0.075)

    def read(person: SimulatedParticipant) -> Behaviour:
        seconds = 1 + len(text) / 60
        return Behaviour(person.scan(page, seconds), seconds, next_rect.centre)

    fixed, label = [*session_bar(stage), _prompt(stage, text, page)], stage.study.config.texts.next
    stage.show(
        [*fixed, *button(stage, label, next_rect)],
        accept=lambda entry: entry.value in ("space", "return") or next_rect.contains(entry.x_px, entry.y_px),
        simulate=read,
    )
    confirm(stage, [*fixed, *button(stage, label, next_rect, chosen=True)])


def _layout(area: Rect, count: int, screen: Rect) -> tuple[Rect, list[Rect]]:
    """The prompt's box and the buttons: in a row in a wide, low area, and otherwise in a column."""
    if area.height < 0.45 * screen.height:
        width = min(0.94 / count, 0.22)
        left = (1 - width * count) / 2
        row = [part(area, left + (i + 0.04) * width, 0.5, 0.92 * width, 0.38) for i in range(count)]
        return part(area, 0.05, 0.03, 0.9, 0.44), row
    step = min(0.085 * screen.height / area.height, 0.62 / count)
    top = min(0.58 if count < 4 else 0.42, 0.96 - step * count)
    width = min(0.9, 0.42 * screen.width / area.width)
    prompt_width = min(0.94, 0.66 * screen.width / area.width)
    column = [part(area, (1 - width) / 2, top + i * step, width, 0.84 * step) for i in range(count)]
    return part(area, (1 - prompt_width) / 2, 0.05, prompt_width, top - 0.07), column


def ask(
    stage: Stage,
    question: Prompt,
    simulate: Callable[[SimulatedParticipant], int],
    *,
    beside: Sequence[Item] = (),
    area: Rect | None = None,
) -> Answer:
    """Ask inside `area`, with other items `beside` it, and store the answer.

    A click, a touch or the option's number answers; so do the arrow keys and Enter.
    `simulate` gives the simulated participant's option, from 1.
    """
    options = question.options
    prompt, rects = _layout(area or stage.screen.rect, len(options), stage.screen.rect)
    rects = in_reading_order(stage, rects)
    labels, keys = label_options(options)
    fixed = [*(beside or session_bar(stage)), _prompt(stage, question.text, prompt)]

    def screen(marked: int | None) -> list[Item]:
        buttons = [
            item for i, rect in enumerate(rects) for item in button(stage, labels[i], rect, i == marked)
        ]
        return [*fixed, *buttons]

    onset_s = stage.present(screen(None))
    if person := stage.participant:
        seconds = person.rng.lognormal(0.3, 0.3)
        stage.act(
            onset_s, Behaviour(person.scan(prompt, seconds), seconds, rects[simulate(person) - 1].centre)
        )
    chosen, time_s = _choose(stage, onset_s, rects, keys, screen)
    answer = store_answer(stage, question, Answer(chosen + 1, options[chosen], time_s - onset_s))
    confirm(stage, screen(chosen))
    return answer


def _choose(
    stage: Stage,
    onset_s: float,
    rects: Sequence[Rect],
    keys: dict[str, int],
    screen: Callable[[int | None], list[Item]],
) -> tuple[int, float]:
    """The index of the option chosen, and when. A typed number's time is that of its first key."""
    arrows = dict(_ARROWS)
    if stage.study.config.appearance.right_to_left:
        arrows |= {"left": 1, "right": -1}

    def option_at(entry: Input) -> int | None:
        return next((i for i, rect in enumerate(rects) if rect.contains(entry.x_px, entry.y_px)), None)

    def has_meaning(entry: Input) -> bool:
        if entry.kind == "press":
            return option_at(entry) is not None
        return entry.value in (*arrows, "return", "space", *_ERASERS) or plain(entry.value) in _NUMBER_SIGNS

    marked, typed, typed_s, until_s, after_digit_key = None, "", math.nan, math.inf, False
    while True:
        entry = stage.wait(until_s, has_meaning, onset_s)
        if entry is None:
            return keys[typed], typed_s
        if entry.kind == "press" and (pressed := option_at(entry)) is not None:
            return pressed, entry.time_s
        # A digit comes as a key and then as text. Signs, and digits on a French keyboard, are only text.
        counted = after_digit_key and entry.kind == "text"
        after_digit_key = entry.kind == "key" and entry.value.isdecimal()
        if counted:
            continue
        if entry.value in ("return", "space"):
            if marked is not None:
                return marked, typed_s if typed else entry.time_s
        elif step := arrows.get(entry.value):
            marked, typed = (min(step, 0) if marked is None else marked + step) % len(rects), ""
        else:
            typed_s = typed_s if typed else entry.time_s
            typed = type_on(typed, plain(entry.value), keys)
            marked = keys.get(typed)
            if marked is not None and not is_unfinished(typed, keys):
                return marked, typed_s
        until_s = entry.time_s + _NEXT_DIGIT_S if typed in keys else math.inf
        stage.present(screen(marked))


def store_answer(stage: Stage, question: Prompt, answer: Answer) -> Answer:
    stage.log_row("answers", stimulus=question.stimulus, question=question.name, **answer._asdict())
    return answer


def ask_typed(
    stage: Stage,
    question: Prompt,
    simulate: Callable[[SimulatedParticipant], object],
    limits: tuple[int, int] | None = None,
) -> Answer:
    """Ask for text or, given `limits`, for a whole number, which also gets keys on the screen."""
    texts, area = stage.study.config.texts, stage.screen.rect
    hint = texts.typing_hint
    if limits:
        hint = texts.number_hint.replace("{low}", str(limits[0])).replace("{high}", str(limits[1]))
    buttons = {
        key: part(area, 0.173 + 0.06 * i, 0.66, 0.054, 0.085) for i, key in enumerate(_KEYPAD) if limits
    }
    buttons["\n"] = part(area, 0.41, 0.83, 0.18, 0.075)
    fixed = [
        *session_bar(stage),
        _prompt(stage, question.text, part(area, 0.17, 0.08, 0.66, 0.3)),
        *(item for key, rect in buttons.items() for item in button(stage, key.strip() or texts.next, rect)),
    ]
    field, typed = part(area, 0.25, 0.42, 0.5, 0.1), ""
    reminder = Text(hint, part(area, 0.17, 0.54, 0.66, 0.08), stage.screen.height_px / 45)
    onset_s = stage.present([*fixed, reminder, *button(stage, "_", field, chosen=True)])
    if stage.participant:
        stage.display.discard_injected()
        stage.display.inject(Input("text", str(simulate(stage.participant)), time_s=onset_s + 0.4))
        stage.display.inject(Input("key", "return", time_s=onset_s + 0.7))

    def key_of(entry: Input) -> str:
        if entry.kind == "press":
            return next((key for key, rect in buttons.items() if rect.contains(entry.x_px, entry.y_px)), "")
        if entry.kind == "text":
            return entry.value
        return {"return": "\n", "backspace": "←"}.get(entry.value, "")

    while True:
        entry = stage.wait(accept=key_of, onset_s=onset_s)
        assert entry is not None
        key = key_of(entry)
        if key == "\n":
            if typed.strip() and (not limits or limits[0] <= int(typed) <= limits[1]):
                answer = Answer(int(typed) if limits else math.nan, typed.strip(), entry.time_s - onset_s)
                store_answer(stage, question, answer)
                confirm(stage, [*stage.items, *button(stage, texts.next, buttons["\n"], chosen=True)])
                return answer
        elif key == "←":
            typed = typed[:-1]
        elif key.isdecimal() or not limits:
            typed = (typed + key)[:500]
        shown = reminder
        if key == "\n":  # the answer was not taken
            shown = reminder._replace(colour=_REFUSED, height_px=1.3 * reminder.height_px)
        stage.present([*fixed, shown, *button(stage, typed + "_", field, chosen=True)])


def ask_age(stage: Stage) -> None:
    question = Prompt("age", stage.study.config.texts.age, ())
    ask_typed(stage, question, lambda person: person.rng.integers(18, 66), (1, 120))


def ask_gender(stage: Stage) -> None:
    texts = stage.study.config.texts
    ask(
        stage,
        Prompt("gender", texts.gender, texts.gender_options),
        lambda person: int(person.rng.integers(1, 3)),
    )


def ask_demographics(stage: Stage) -> None:
    ask_age(stage)
    ask_gender(stage)
