"""Questions that are asked once."""

from collections.abc import Iterator
from dataclasses import replace

from typing_extensions import override

from ...configs.blocks.questions import QuestionsBlock
from ..screen.stage import Stage
from ..session.screening import SCREENED_OUT, remember_answers
from .asking import SECONDS_PER_QUESTION, Questionnaire, ask_questions
from .protocol import Assignment, BlockProtocol, Trial, instructions


class QuestionsProtocol(BlockProtocol[QuestionsBlock]):
    @override
    def plan(self, assignment: Assignment) -> Iterator[Trial]:
        block = self.block
        blocks = self.study.blocks_of(QuestionsBlock)
        # Nobody is calibrated who may yet be sent home.
        may_end = any(one.screens_out for one in blocks[blocks.index(block) :])
        needs_gaze = not may_end and any(question.picture for question in block.questions)
        if block.instructions:
            yield replace(instructions("text", block.instructions), needs_gaze=needs_gaze)
        expected_s = SECONDS_PER_QUESTION * len(block.questions)
        yield Trial(
            "questions", "questions", "questions", run=self._ask, expected_s=expected_s, needs_gaze=needs_gaze
        )

    def _ask(self, stage: Stage) -> None:
        replies = ask_questions(stage, Questionnaire(self.block.name, self.block.questions))
        remember_answers(stage.memory, self.block.questions, replies, stage.answer_counts)
        if stage.short:
            stage.memory.pop(SCREENED_OUT, None)
