"""Asks a lab's own questions: once, or about a stimulus."""

from collections.abc import Iterator, Sequence
from functools import partial

from ...configs.blocks.common import StimulusBlock
from ...configs.questions import ChoiceQuestion, NumberQuestion, Question, ScaleQuestion, TextQuestion
from ...core.errors import UserError
from ...core.replies import Reply
from ..screen.questions import Prompt, ask, ask_typed
from ..screen.stage import Stage
from ..simulated.answers import Appeal, simulated_answer
from .protocol import Trial

SECONDS_PER_QUESTION = 4


def questions_about(
    trial: Trial, block: StimulusBlock, name: str = "", appeal: Appeal | None = None
) -> Iterator[Trial]:
    """The trial that asks the block's questions about another, if it has any."""
    if block.asked:
        yield Trial(
            name or f"{trial.name}/questions",
            "questions",
            "questions",
            trial.stimulus,
            about=trial.name,
            details=trial.details,
            run=partial(
                ask_questions, block=block.name, questions=block.asked, stimulus=trial.stimulus, appeal=appeal
            ),
            expected_s=SECONDS_PER_QUESTION * len(block.asked),
            typical=trial.typical,
        )


def ask_questions(
    stage: Stage, block: str, questions: Sequence[Question], stimulus: str = "", appeal: Appeal | None = None
) -> None:
    for question in questions:

        def simulate(_: object, question: Question = question) -> Reply:
            return simulated_answer(stage, question, stimulus, appeal)

        if isinstance(question, ChoiceQuestion | ScaleQuestion):
            ask(
                stage,
                Prompt(question.name, question.text, question.options, stimulus),
                lambda p, s=simulate: s(p).options[0] + 1,
            )
        elif isinstance(question, NumberQuestion):
            limits = int(question.min or 0), int(question.max or 10**6)
            ask_typed(
                stage,
                Prompt(question.name, question.text, (), stimulus),
                lambda p, s=simulate: int(s(p).number),
                limits,
            )
        elif isinstance(question, TextQuestion):
            ask_typed(
                stage, Prompt(question.name, question.text, (), stimulus), lambda p, s=simulate: s(p).text
            )
        else:
            raise UserError(f"Questions of the type '{question.type}' cannot be asked.")
