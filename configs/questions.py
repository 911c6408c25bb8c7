"""Questions of a lab's own. A block asks them once, or after each stimulus."""

import math
from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)
from typing_extensions import override

from ..core.errors import suggest
from .model import Label, Labels, Model, Name, OneOrMore, StudyPath, Trimmed, all_different, known_tag
from .question_sets import expand_set

MAX_QUESTIONS = 200
MAX_SLIDER_STEPS = 10_000
# A number of more digits than these, with its decimals, is no longer stored exactly.
Limit = Annotated[float, Field(gt=-1e12, lt=1e12)]


class QuestionSettings(Model):
    name: Name = Field(title="Name", description="The name under which its answers are stored and reported.")
    text: Label = Field(title="Text", description="What the participant reads.")
    picture: StudyPath | None = Field(default=None, title="Picture", description="Shown above the text.")
    optional: bool = Field(default=False, title="Optional", description="It may be left unanswered.")
    show_if: dict[Name, OneOrMore] = Field(
        default={},
        title="Show if",
        description="Asked only after one of these answers to an earlier question.",
    )
    final: bool | None = Field(
        default=None,
        title="Final",
        description="Nobody can come back to it. By default this holds for a text question with codes.",
    )

    @property
    def screens_out(self) -> bool:
        """Whether an answer can end the session."""
        return False

    @property
    def is_final(self) -> bool:
        return bool(self.final)

    @model_validator(mode="after")
    def _check(self) -> "QuestionSettings":
        try:
            if self.picture and self.picture.is_dir():
                raise ValueError(f"picture must be one file, and {self.picture} is a folder.")
            if self.optional and self.screens_out:
                raise ValueError("it can end a session, so it cannot be optional.")
            self._check_own()
        except ValueError as error:
            raise ValueError(f"the question '{self.name}': {error}") from None
        return self

    def _check_own(self) -> None:
        """The checks of one type of question."""


class ListQuestion(QuestionSettings):
    """A question that is answered by choosing among options."""

    for_analysis: ClassVar = {"quota"}

    options: list[str] = Field(title="Options", description="The answers to choose from.")
    end_if: OneOrMore = Field(default=[], title="End if", description="Answers that end the session.")
    quota: dict[Label, Annotated[int, Field(ge=0)]] = Field(
        default={}, title="Quota", description="The most people who may take part with each of these answers."
    )

    @property
    def labels(self) -> list[str]:
        """Every answer that can be chosen, as listed. An answer's value is its place here, from 1."""
        return list(self.options)

    @property
    @override
    def screens_out(self) -> bool:
        return bool(self.end_if or self.quota)

    def require_options(self, key: str, named: Iterable[str]) -> None:
        for label in named:
            if label not in self.labels:
                remedy = suggest(label, filter(None, self.labels))
                raise ValueError(f"{key} names '{label}', which is no option of '{self.name}'. {remedy}")

    @override
    def _check_own(self) -> None:
        all_different([label for label in self.labels if label])
        self.require_options("end_if", self.end_if)
        self.require_options("quota", self.quota)
        if both := [label for label in self.quota if label in self.end_if]:
            raise ValueError(f"'{both[0]}' is in end_if, so its quota would never be used. Keep one of them.")
        if set(self.end_if) == set(self.labels) and not self.show_if:
            raise ValueError("end_if lists every option, so nobody could take part.")


class OptionsQuestion(ListQuestion):
    options: Labels = Field(min_length=2, title="Options", description="The answers to choose from.")
    shuffle: bool = Field(default=False, title="Shuffle", description="Each person gets another order.")
    other: Trimmed = Field(
        default="", title="Other", description="A last option, with which people type an answer of their own."
    )
    exclusive: OneOrMore = Field(
        default=[],
        title="Exclusive",
        description='Options such as "None of these", which are never shuffled or ticked with another.',
    )

    @property
    @override
    def labels(self) -> list[str]:
        return [*self.options, self.other] if self.other else list(self.options)

    @override
    def _check_own(self) -> None:
        super()._check_own()
        self.require_options("exclusive", self.exclusive)


class ChoiceQuestion(OptionsQuestion):
    type: Literal["choice"] = "choice"


class SeveralQuestion(OptionsQuestion):
    type: Literal["several"] = "several"


class ScaleQuestion(ListQuestion):
    type: Literal["scale"] = "scale"
    options: list[Trimmed] = Field(
        min_length=2,
        max_length=11,
        title="Options",
        description="Its points, from least to most. One that is left empty shows its number alone.",
    )


class SliderQuestion(QuestionSettings):
    type: Literal["slider"] = "slider"
    min: Limit = Field(default=0, title="Least", description="The value at its start.")
    max: Limit = Field(default=100, title="Most", description="The value at its end.")
    step: float | None = Field(
        default=None,
        ge=1e-6,
        title="Step",
        description="By default the power of ten that gives 11 to 100 steps.",
    )
    ends: tuple[Trimmed, Trimmed] = Field(
        default=("", ""), title="Ends", description="Words for its two ends."
    )

    @property
    def step_size(self) -> float:
        if self.step:
            return self.step
        hundredth = (self.max - self.min) / 100
        # Less a hair, so that rounding does not lift an exact power of ten to the next.
        return 10.0 ** math.ceil(math.log10(hundredth) - 1e-9)

    @override
    def _check_own(self) -> None:
        if self.max - self.min < 1e-4:
            raise ValueError(f"min ({self.min:g}) must be less than max ({self.max:g}).")
        steps = (self.max - self.min) / self.step_size
        if steps > MAX_SLIDER_STEPS:
            raise ValueError(f"it has more than the limit of {MAX_SLIDER_STEPS} steps. Give a larger step.")
        if not math.isclose(steps, round(steps)):
            raise ValueError(
                f"steps of {self.step_size:g} do not lead from {self.min:g} to {self.max:g}. Change step."
            )


class NumberQuestion(QuestionSettings):
    type: Literal["number"] = "number"
    min: Limit | None = Field(default=None, title="Least", description="A smaller number is not accepted.")
    max: Limit | None = Field(default=None, title="Most", description="A larger number is not accepted.")
    decimals: int = Field(
        default=2,
        ge=0,
        le=6,
        title="Decimal places",
        description="The most that are accepted. With fewer than 3, nobody's 1,000 is taken for 1.",
    )
    end_below: Limit | None = Field(
        default=None, title="End below", description="A smaller number ends the session."
    )
    end_above: Limit | None = Field(
        default=None, title="End above", description="A larger number ends the session."
    )

    @property
    @override
    def screens_out(self) -> bool:
        return self.end_below is not None or self.end_above is not None

    @property
    def limits(self) -> tuple[float, float]:
        """The least and the most that are accepted."""
        least = -math.inf if self.min is None else self.min
        most = math.inf if self.max is None else self.max
        return least, most

    @override
    def _check_own(self) -> None:
        least, most = self.limits
        below, above = self.end_below, self.end_above
        if least > most:
            raise ValueError(f"min ({least:g}) is more than max ({most:g}).")
        for limit in (self.min, self.max):
            if limit is not None and round(limit, self.decimals) != limit:
                raise ValueError(f"{limit:g} has more decimal places than decimals = {self.decimals} allows.")
        if below is not None and below <= least:
            raise ValueError(
                f"end_below can end no session, since nothing under min ({least:g}) is accepted."
            )
        if above is not None and above >= most:
            raise ValueError(f"end_above can end no session, since nothing over max ({most:g}) is accepted.")
        least_admitted = least if below is None else below
        most_admitted = most if above is None else above
        if least_admitted > most_admitted:
            raise ValueError("end_below and end_above leave no number with which someone could take part.")


class TextQuestion(QuestionSettings):
    for_analysis: ClassVar = {"codes"}

    type: Literal["text"] = "text"
    codes: dict[Label, OneOrMore] = Field(
        default={},
        title="Codes",
        description="The brands to look for in the answer, each with any other spellings that count.",
    )

    @property
    @override
    def is_final(self) -> bool:
        """A later question may name the brands, and recall would then be aided."""
        return bool(self.codes) if self.final is None else self.final

    @override
    def _check_own(self) -> None:
        all_different(list(self.codes))


Question = ChoiceQuestion | SeveralQuestion | ScaleQuestion | SliderQuestion | NumberQuestion | TextQuestion


def _with_sets(listed: Any, validate: ValidatorFunctionWrapHandler) -> list[Question]:
    """Put the questions of each ready-made set in its place."""
    if not isinstance(listed, list):
        return validate(listed)
    if len(listed) > MAX_QUESTIONS:
        raise ValueError(f"a block can have up to {MAX_QUESTIONS} questions.")
    groups = [expand_set(item, listed) for item in listed]
    # One of each group at a time, so that a mistake is reported at its own place in the file's list.
    for turn in range(max(map(len, groups), default=1)):
        validate([group[min(turn, len(group) - 1)] for group in groups])
    return validate([question for group in groups for question in group])


def _names_differ(questions: list[Question]) -> list[Question]:
    try:
        all_different([question.name for question in questions])
    except ValueError as error:
        raise ValueError(f"{error} Give each question a name of its own.") from None
    return questions


ListedQuestion = Annotated[
    Question,
    Field(discriminator="type"),
    BeforeValidator(known_tag("a question", "type", get_args(Question))),
]
Questions = Annotated[list[ListedQuestion], WrapValidator(_with_sets), AfterValidator(_names_differ)]
