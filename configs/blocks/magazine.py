"""A magazine block, which `[magazine]` is short for."""

from typing import ClassVar, Literal

from pydantic import Field, field_validator, model_validator

from ..bar import BarSettings
from ..model import Model, StudyPath, StudyPaths
from .common import VersionedBlock

# The factor that a magazine brings to a study. People get its first level unless another is asked for.
READING = "reading"
Reading = Literal["lab", "home", "coder"]
Test = Literal["through_the_book", "yes_no", "confidence", "forced_choice"]
# The three elements of an ad that the recognition model knows. Regions may have any other name too.
ELEMENTS = ("brand", "pictorial", "text")
MEASURES = ("noted", "associated", "read_most")
RATING_POINTS = 7


class RatingItem(Model):
    """A question for coders, and the words at the two ends of its scale."""

    question: str
    low: str = "Not at all"
    high: str = "Very"


_RATING_ITEMS = {
    "brand_known": RatingItem(question="How well do you know this brand?", high="Very well"),
    "ad_seen": RatingItem(question="How often have you come across this ad?", low="Never", high="Very often"),
    "brand_familiar": RatingItem(question="How familiar does this brand feel?"),
    **{
        word: RatingItem(question=f"How {word} do you find this ad?")
        for word in ("unique", "original", "unexpected", "attractive", "exciting")
    },
}


class MagazineTexts(Model):
    familiarity_instructions: str = "First come some brand names. Tell us how well you know each one."
    familiarity: str = "How well do you know this brand?\n\n{brand}"
    familiarity_options: tuple[str, str, str, str] = ("Not at all", "Hardly", "Fairly well", "Very well")
    warm_up: str = "Next you will leaf through a magazine. Try it out on a few pages first."
    reading: str = (
        "Now the magazine itself. Leaf through it as you would at home or in a waiting room, "
        "at your own pace. Skip whatever does not interest you."
    )
    turning: str = "To turn the page, touch the arrow in the lower corner or press the space bar."
    going_back: str = "To go back, touch the arrow in the other corner or press Backspace."
    zooming: str = "To look more closely, touch or click the page. Touch it again to see all of it."
    answers: tuple[str, str] = ("No", "Yes")
    recalls_issue: str = "Do you remember looking through this issue?"
    seen_before: str = "Had you seen this issue before today?"
    expected_test: str = "While you had the magazine, did you expect to be asked what you remember of it?"
    through_the_book: str = (
        "You will now see pages from that issue again. Each time, the questions are about the "
        "advertisement in the yellow frame, and about the time when you first leafed through the issue."
    )
    noted: str = "Did you see or read any part of this advertisement?"
    associated: str = "Did you notice which brand it was for?"
    read_most: str = "Did you read at least half of its text?"
    old_or_new: str = "Some of the next advertisements were in the issue, and some were not."
    yes_no: str = "Was this advertisement in the issue?"
    confidence: str = "Was this advertisement in the issue?"
    # From sure that it is new to sure that it is old.
    confidence_options: tuple[str, ...] = Field(
        default=("Certainly not", "Probably not", "Maybe not", "Maybe", "Probably", "Certainly"),
        min_length=3,
        max_length=9,
    )
    choosing: str = "On each of the next screens, one advertisement was in the issue. Guess if you must."
    forced_choice: str = "Which one was in the issue?"
    coding: str = "You will now judge each advertisement on several scales."
    rating_items: dict[str, RatingItem] = Field(default=_RATING_ITEMS, min_length=1)

    @field_validator("familiarity")
    @classmethod
    def _names_the_brand(cls, text: str) -> str:
        if "{brand}" not in text:
            raise ValueError("write {brand} where the brand's name should stand.")
        return text


class MagazineBlock(VersionedBlock):
    for_analysis: ClassVar = {
        "page_height_mm",
        "exclude_if",
        "ratings",
        "simulated_conditions",
        "bias_adjustment",
        "bar",
    }

    kind: Literal["magazine"] = "magazine"
    # PDFs or images, or folders of them. Each folder is read in natural order.
    pages: StudyPaths = Field(min_length=1)
    warm_up: StudyPaths = []
    # Ads that are not in the magazine, one to a page.
    distractors: StudyPaths = []
    # The height of a printed page. A PDF states its own; without it, images have no areas in inches.
    page_height_mm: float | None = Field(default=None, ge=50, le=2000)
    layout: Literal["spreads", "single"] = "spreads"
    # The first page stands alone, so that page 2 faces page 3.
    cover: bool = True
    # The side of the spine, seen from the front. By default the side on which the study's writing starts.
    binding: Literal["left", "right"] | None = None
    zoom: float = Field(default=2, ge=1, le=4)
    going_back: bool = False

    demographics: bool = True
    filler_brands: list[str] = []
    tests: list[Test] = ["through_the_book"]
    ads_per_test: int | None = Field(default=None, ge=1)
    alternatives: int = Field(default=2, ge=2, le=6)
    # Whose recognition answers are left out of the results.
    exclude_if: list[Literal["forgot_issue", "expected_test", "seen_before"]] = ["forgot_issue"]
    # A table of coders' ratings: `ad`, `coder`, and either `item` and `rating` or a column per item.
    ratings: StudyPath | None = None
    # A simulated cohort takes these in turn.
    simulated_conditions: list[Reading] = Field(default=["lab"], min_length=1)
    texts: MagazineTexts = MagazineTexts()
    # Fit the model of attention and recognition for the report. It takes most of the analysis's time.
    bias_adjustment: bool = True
    bar: BarSettings = BarSettings()

    @model_validator(mode="after")
    def _tests_once(self) -> "MagazineBlock":
        if len(set(self.tests)) < len(self.tests):
            raise ValueError("tests names the same test twice.")
        return self
