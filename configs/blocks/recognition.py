"""Recognition tests with distractors, which follow stills and magazines alike."""

from collections.abc import Sequence
from typing import Literal, Protocol, get_args

from pydantic import Field

from ..model import Model

DistractorTest = Literal["yes_no", "confidence", "forced_choice"]
DISTRACTOR_TESTS: tuple[str, ...] = get_args(DistractorTest)


class RecognitionTexts(Model):
    answers: tuple[str, str] = Field(
        default=("No", "Yes"), title="No and yes", description="The two answers, with no first."
    )
    old_or_new: str = Field(
        default="You saw some of the next pictures earlier in this session, and some are new.",
        title="Before a yes/no or confidence test",
        description="Shown once, before the test's first picture.",
    )
    yes_no: str = Field(
        default="Did you see this picture earlier?",
        title="Yes/no question",
        description="Asked below each picture.",
    )
    confidence: str = Field(
        default="Did you see this picture earlier?",
        title="Confidence question",
        description="Asked below each picture.",
    )
    confidence_options: tuple[str, ...] = Field(
        default=("Certainly not", "Probably not", "Maybe not", "Maybe", "Probably", "Certainly"),
        min_length=3,
        max_length=9,
        title="Confidence scale",
        description="From sure that it is new to sure that it is old.",
    )
    choosing: str = Field(
        default="On each of the next screens is one picture that you saw earlier. Guess if you must.",
        title="Before a forced choice",
        description="Shown once, before the test's first screen.",
    )
    forced_choice: str = Field(
        default="Which one did you see earlier?",
        title="Forced-choice question",
        description="Asked below the numbered pictures.",
    )


class RecognitionSettings(Protocol):
    """What a block with such tests says about them."""

    @property
    def tests(self) -> Sequence[str]: ...

    @property
    def ads_per_test(self) -> int | None: ...

    @property
    def alternatives(self) -> int: ...
