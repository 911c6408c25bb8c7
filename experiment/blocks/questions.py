"""Questions that are asked once."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from typing_extensions import override

from ...configs.blocks.questions import QuestionsBlock
from .asking import SECONDS_PER_QUESTION, ask_questions
from .protocol import Assignment, BlockProtocol, Trial, instructions


class QuestionsProtocol(BlockProtocol[QuestionsBlock]):
    @override
    def plan(self, assignment: Assignment) -> Iterator[Trial]:
        block = self.block
        if block.instructions:
            yield replace(instructions("text", block.instructions), needs_gaze=False)
        run = partial(ask_questions, block=block.name, questions=block.questions)
        expected_s = SECONDS_PER_QUESTION * len(block.questions)
        yield Trial("questions", "questions", "questions", run=run, expected_s=expected_s, needs_gaze=False)
