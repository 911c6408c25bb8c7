"""Asks one question of any type and stores its answer, whether it is a lab's own or built into a block."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from typing_extensions import assert_never

from ...configs.questions import (
    ChoiceQuestion,
    ListQuestion,
    NumberQuestion,
    OptionsQuestion,
    Question,
    ScaleQuestion,
    SeveralQuestion,
    SliderQuestion,
    TextQuestion,
)
from ...core.replies import Reply, number_text
from ...core.screen import Rect
from ..simulated.participant import SimulatedParticipant
from .display import Item
from .forms.form import ABOVE_BUTTONS, Backdrop, Form, Given, fill_in
from .forms.options import ChoiceForm, SeveralForm
from .forms.slider import SliderForm
from .forms.typed import NumberForm, TextForm
from .progress import session_bar
from .stage import Stage
from .widgets import part


class Prompt(NamedTuple):
    """A choice that is built into a block."""

    # The name that its answers are stored under. The value of an answer is its option's number, from 1.
    name: str
    text: str
    options: Sequence[str]
    stimulus: str = ""


class Answer(NamedTuple):
    """A row of the table of answers."""

    value: float
    label: str
    response_time_s: float
    text: str = ""


class Placing(NamedTuple):
    """How a question is put on the screen."""

    area: Rect
    beside: Sequence[Item] = ()
    # The index of the option at each place. By default they are shown as listed.
    order: Sequence[int] = ()
    can_go_back: bool = False


def above_buttons(stage: Stage, top: float = 0) -> Rect:
    """The area for a question that may have buttons, from this share of the screen's height down."""
    return part(stage.screen.rect, 0, top, 1, ABOVE_BUTTONS - top)


def _form(stage: Stage, question: Question, placing: Placing, earlier: Reply) -> Form:
    area, order = placing.area, placing.order
    match question:
        case SeveralQuestion():
            return SeveralForm(stage, question, area, order or range(len(question.labels)), earlier)
        case ChoiceQuestion() | ScaleQuestion():
            return ChoiceForm(stage, question, area, order or range(len(question.labels)), earlier)
        case SliderQuestion():
            return SliderForm(stage, question, area, earlier)
        case NumberQuestion():
            return NumberForm(stage, question, area, earlier)
        case TextQuestion():
            return TextForm(stage, area, earlier)
        case _:
            assert_never(question)


def ask_question(
    stage: Stage, question: Question, placing: Placing, simulated: Reply | None, earlier: Reply | None = None
) -> Given | None:
    """Show a question, with any `earlier` answer filled in. None means that the participant went back."""
    earlier = earlier or Reply()
    beside = placing.beside or session_bar(stage)
    backdrop = Backdrop(question.text, beside, question.optional, placing.can_go_back)
    while True:
        given = fill_in(stage, _form(stage, question, placing, earlier), backdrop, simulated)
        if given is None or not isinstance(question, OptionsQuestion):
            return given
        other_index = len(question.options)
        if other_index not in given.reply.options:
            return given
        # "Other" was chosen, and its words get a screen of their own.
        about_other = Backdrop(f"{question.text}\n{question.other}", session_bar(stage), can_go_back=True)
        typed = fill_in(stage, TextForm(stage, above_buttons(stage), earlier), about_other, simulated)
        if typed:
            return given._replace(reply=given.reply._replace(text=typed.reply.text))
        earlier = given.reply._replace(text=earlier.text)


def store_answer(stage: Stage, question: Question, stimulus: str, given: Given) -> list[Answer]:
    """One row for each option chosen, or else one for the number, the text or the blank."""
    reply = given.reply
    rows = []
    if isinstance(question, ListQuestion) and reply.options:
        for index in reply.options:
            is_other = index == len(question.options)
            text = reply.text if is_other else ""
            rows.append(Answer(index + 1, question.labels[index], given.response_time_s, text))
    else:
        label = reply.text or number_text(reply.number)
        rows.append(Answer(reply.number, label, given.response_time_s))
    for row in rows:
        stage.log_row(
            "answers", time_s=given.time_s, stimulus=stimulus, question=question.name, **row._asdict()
        )
    return rows


def ask_alone(
    stage: Stage,
    question: Question,
    simulated: Reply | None = None,
    stimulus: str = "",
    placing: Placing | None = None,
) -> Answer:
    """Ask a question that has no way back, and store the answer."""
    given = ask_question(stage, question, placing or Placing(above_buttons(stage)), simulated)
    assert given
    return store_answer(stage, question, stimulus, given)[0]


def ask(
    stage: Stage,
    question: Prompt,
    simulate: Callable[[SimulatedParticipant], int],
    *,
    beside: Sequence[Item] = (),
    area: Rect | None = None,
) -> Answer:
    """Ask inside `area`, with other items `beside` it, and store the answer.

    `simulate` gives the simulated participant's option, from 1.
    """
    choice = ChoiceQuestion.model_construct(name=question.name, text=question.text, options=question.options)
    simulated = Reply(options=(simulate(stage.participant) - 1,)) if stage.participant else None
    return ask_alone(stage, choice, simulated, question.stimulus, Placing(area or stage.screen.rect, beside))


def any_option(count: int, person: SimulatedParticipant) -> int:
    """For `ask`, where the simulated participant has no preference."""
    return int(person.rng.integers(count)) + 1
