"""A block of questions that are asked once."""

from typing import Literal

from pydantic import Field
from typing_extensions import override

from ..questions import Question, Questions
from .common import BlockSettings


class QuestionsBlock(BlockSettings):
    kind: Literal["questions"] = "questions"
    instructions: str = Field(
        default="", title="Instructions", description="A page before the first question."
    )
    questions: Questions = Field(min_length=1, title="Questions", description="Asked in this order.")

    @property
    @override
    def asked(self) -> list[Question]:
        return self.questions

    @property
    def screens_out(self) -> bool:
        return any(question.screens_out for question in self.questions)
