"""Asks the background questions of a magazine or a web block, each once in a session."""

from functools import partial

from ...configs.blocks import Block
from ...configs.demographics import demographics_to_ask
from ...configs.questions import NumberQuestion
from ...core.replies import Reply
from ..screen.questions import Prompt, any_option, ask, ask_alone
from ..screen.stage import Stage
from .protocol import Trial


def demographics_trial(block: Block, expected_s: float) -> Trial:
    run = partial(_ask, block=block)
    return Trial("demographics", "questions", "demographics", run=run, expected_s=expected_s)


def _ask(stage: Stage, block: Block) -> None:
    session = [one for one in stage.study.blocks if one.name == block.name or one.is_for(stage.levels)]
    for question in demographics_to_ask(block, session, stage.study.config.texts):
        if isinstance(question, NumberQuestion):
            person = stage.participant
            ask_alone(stage, question, Reply(number=float(person.rng.integers(18, 66))) if person else None)
        else:
            simulated_options = 2 if question.name == "gender" else len(question.options)
            ask(
                stage,
                Prompt(question.name, question.text, question.options),
                partial(any_option, simulated_options),
            )
