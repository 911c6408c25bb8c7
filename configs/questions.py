"""Questions of a lab's own. A block asks them once, or after each stimulus."""

from typing import Annotated, ClassVar, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field

from .model import Label, Labels, Model, Name, OneOrMore, StudyPath, all_different, known_tag

Options = Annotated[Labels, Field(min_length=2, max_length=30)]


class QuestionSettings(Model):
    # The name under which its answers are stored and reported.
    name: Name
    text: Label
    picture: StudyPath | None = None
    optional: bool = False
    # Asked only after one of these answers to an earlier question, such as { buyer = ["Weekly"] }.
    show_if: dict[Name, OneOrMore] = {}

    @property
    def screens_out(self) -> bool:
        """Whether an answer can end the session."""
        return False


class OptionsQuestion(QuestionSettings):
    for_analysis: ClassVar = {"quota"}

    options: Options
    shuffle: bool = False
    # A last option, with which the participant types an answer of their own.
    other: str = ""
    # Answers that end the session.
    end_if: OneOrMore = []
    # The most people who may take part with each of these answers.
    quota: dict[Label, Annotated[int, Field(ge=0)]] = {}

    @property
    def screens_out(self) -> bool:
        return bool(self.end_if or self.quota)


class ChoiceQuestion(OptionsQuestion):
    type: Literal["choice"] = "choice"


class SeveralQuestion(OptionsQuestion):
    type: Literal["several"] = "several"


class ScaleQuestion(QuestionSettings):
    type: Literal["scale"] = "scale"
    # From least to most.
    options: Annotated[list[str], Field(min_length=2, max_length=11)]


class SliderQuestion(QuestionSettings):
    type: Literal["slider"] = "slider"
    min: float = 0
    max: float = 100


class NumberQuestion(QuestionSettings):
    type: Literal["number"] = "number"
    min: float | None = None
    max: float | None = None


class TextQuestion(QuestionSettings):
    for_analysis: ClassVar = {"codes"}

    type: Literal["text"] = "text"
    # The brands to look for in the answer, each with any other spellings that count.
    codes: dict[Label, OneOrMore] = {}


Question = ChoiceQuestion | SeveralQuestion | ScaleQuestion | SliderQuestion | NumberQuestion | TextQuestion


def _names_differ(questions: list[Question]) -> list[Question]:
    all_different([question.name for question in questions])
    return questions


ListedQuestion = Annotated[
    Question,
    Field(discriminator="type"),
    BeforeValidator(known_tag("a question", "type", get_args(Question))),
]
Questions = Annotated[list[ListedQuestion], Field(max_length=200), AfterValidator(_names_differ)]
