"""A magazine block, which `[magazine]` is short for."""

from typing import ClassVar, Literal, TypeVar, get_args

from pydantic import Field, field_validator, model_validator

from ...core.bar_paper import MEASURES
from ..bar import BarSettings
from ..model import Model, StudyPath, StudyPaths
from .common import VersionedBlock
from .recognition import RecognitionTexts

T = TypeVar("T")

# The factor that a magazine brings to a study. People get its first level unless another is asked for.
READING = "reading"
Reading = Literal["lab", "home", "coder"]
Test = Literal["through_the_book", "yes_no", "confidence", "forced_choice"]
# The three elements of an ad that the recognition model knows. Regions may have any other name too.
RATING_POINTS = 7
_ASKED = {*MEASURES, *get_args(Test), "familiarity", "recalls_issue", "expected_test", "seen_before"}


class RatingItem(Model):
    """A question for coders, and the words at the two ends of its scale."""

    question: str = Field(title="Question", description="Asked below the ad.")
    low: str = Field(default="Not at all", title="Low end", description="The words beside 1.")
    high: str = Field(default="Very", title="High end", description="The words beside 7.")


_RATING_ITEMS = {
    "brand_known": RatingItem(question="How well do you know this brand?", high="Very well"),
    "ad_seen": RatingItem(question="How often have you come across this ad?", low="Never", high="Very often"),
    "brand_familiar": RatingItem(question="How familiar does this brand feel?"),
    **{
        word: RatingItem(question=f"How {word} do you find this ad?")
        for word in ("unique", "original", "unexpected", "attractive", "exciting")
    },
}


def _wording(title: str, description: str, default: T) -> T:
    return Field(default=default, title=title, description=description)


class MagazineTexts(RecognitionTexts):
    familiarity_instructions: str = _wording(
        "Before the brands",
        "Shown once.",
        "First come some brand names. Tell us how well you know each one.",
    )
    familiarity: str = _wording(
        "Familiarity question", "{brand} stands for the brand.", "How well do you know this brand?\n\n{brand}"
    )
    familiarity_options: tuple[str, str, str, str] = _wording(
        "Familiarity scale", "From least to most.", ("Not at all", "Hardly", "Fairly well", "Very well")
    )
    warm_up: str = _wording(
        "Before the warm-up",
        "Shown if there are warm-up pages.",
        "Next you will leaf through a magazine. Try it out on a few pages first.",
    )
    reading: str = _wording(
        "Before the magazine",
        "Shown once.",
        "Now the magazine itself. Leaf through it as you would at home or in a waiting room, "
        "at your own pace. Skip whatever does not interest you.",
    )
    turning: str = _wording(
        "How to turn the page",
        "Added to the instructions for reading.",
        "To turn the page, touch the arrow in the lower corner or press the space bar.",
    )
    going_back: str = _wording(
        "How to go back",
        "Added if readers may.",
        "To go back, touch the arrow in the other corner or press Backspace.",
    )
    zooming: str = _wording(
        "How to enlarge a page",
        "Added if readers may.",
        "To look more closely, touch or click the page. Touch it again to see all of it.",
    )
    recalls_issue: str = _wording(
        "Remembers the issue", "Asked before the tests.", "Do you remember looking through this issue?"
    )
    seen_before: str = _wording(
        "Knew the issue", "Asked after the tests, in the lab.", "Had you seen this issue before today?"
    )
    expected_test: str = _wording(
        "Expected a test",
        "Asked after the tests.",
        "While you had the magazine, did you expect to be asked what you remember of it?",
    )
    through_the_book: str = _wording(
        "Before the through-the-book test",
        "Shown once.",
        "You will now see pages from that issue again. Each time, the questions are about the "
        "advertisement in the yellow frame, and about the time when you first leafed through the issue.",
    )
    noted: str = _wording("Ad noted", "Asked first.", "Did you see or read any part of this advertisement?")
    associated: str = _wording(
        "Brand associated", "Asked if the ad was noted.", "Did you notice which brand it was for?"
    )
    read_most: str = _wording(
        "Read most", "Asked if the ad was noted.", "Did you read at least half of its text?"
    )
    old_or_new: str = _wording(
        "Before a yes/no or confidence test",
        "Shown once.",
        "Some of the next advertisements were in the issue, and some were not.",
    )
    yes_no: str = _wording("Yes/no question", "Asked below each ad.", "Was this advertisement in the issue?")
    confidence: str = _wording(
        "Confidence question", "Asked below each ad.", "Was this advertisement in the issue?"
    )
    choosing: str = _wording(
        "Before a forced choice",
        "Shown once.",
        "On each of the next screens, one advertisement was in the issue. Guess if you must.",
    )
    forced_choice: str = _wording(
        "Forced-choice question", "Asked below the numbered ads.", "Which one was in the issue?"
    )
    questions: str = _wording(
        "Before your own questions",
        "Shown if the block has any.",
        "You will now see each advertisement once more, with some questions about it.",
    )
    coding: str = _wording(
        "Before a coder's ratings", "Shown once.", "You will now judge each advertisement on several scales."
    )
    rating_items: dict[str, RatingItem] = Field(
        default=_RATING_ITEMS, min_length=1, title="Coders' scales", description="By their names in results."
    )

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
    pages: StudyPaths = Field(
        min_length=1,
        title="Pages",
        description="PDFs or images, or folders of them. Each folder is read in natural order.",
    )
    warm_up: StudyPaths = Field(
        default=[], title="Warm-up pages", description="For practice in turning pages."
    )
    distractors: StudyPaths = Field(
        default=[], title="Distractors", description="Ads that are not in the magazine, one to a page."
    )
    stand_ins: StudyPaths = Field(
        default=[],
        title="Stand-in pages",
        description="Editorial pages that fill the gap where a reader's version has fewer pages, or none.",
    )
    page_height_mm: float | None = Field(
        default=None,
        ge=50,
        le=2000,
        title="Height of a printed page (mm)",
        description="A PDF states its own. Without it, images have no areas in square inches.",
    )
    layout: Literal["spreads", "single"] = Field(
        default="spreads", title="Layout", description="Two facing pages at a time, or one."
    )
    cover: bool = Field(
        default=True, title="Cover", description="The first page stands alone, so that page 2 faces page 3."
    )
    binding: Literal["left", "right"] | None = Field(
        default=None,
        title="Binding",
        description="The side of the spine, seen from the front. By default that on which writing starts.",
    )
    zoom: float = Field(
        default=2,
        ge=1,
        le=4,
        title="Zoom",
        description="How much a touch enlarges a page. With 1, not at all.",
    )
    going_back: bool = Field(default=False, title="Going back", description="Readers may turn pages back.")

    demographics: bool = Field(default=True, title="Demographics", description="Ask age and gender first.")
    filler_brands: list[str] = Field(
        default=[], title="Filler brands", description="Further brands for the familiarity questions."
    )
    tests: list[Test] = Field(
        default=["through_the_book"], title="Recognition tests", description="A person meets each ad in one."
    )
    ads_per_test: int | None = Field(
        default=None,
        ge=1,
        title="Ads in each test with distractors",
        description="By default an equal share of the ads, or fewer if distractors run out.",
    )
    alternatives: int = Field(
        default=2, ge=2, le=6, title="Alternatives", description="How many ads a forced choice shows."
    )
    exclude_if: list[Literal["forgot_issue", "expected_test", "seen_before"]] = Field(
        default=["forgot_issue"], title="Exclude if", description="Whose recognition answers are left out."
    )
    ratings: StudyPath | None = Field(
        default=None,
        title="Coders' ratings",
        description="A table with ad, coder, and either item and rating or a column for each item.",
    )
    simulated_conditions: list[Reading] = Field(
        default=["lab"],
        min_length=1,
        title="Simulated conditions",
        description="A simulated cohort takes these in turn.",
    )
    texts: MagazineTexts = Field(
        default=MagazineTexts(),
        title="Wording",
        description="All that readers and coders are told and asked.",
    )
    bias_adjustment: bool = Field(
        default=True,
        title="Bias adjustment",
        description="Fit the model of attention and recognition. It takes most of the analysis's time.",
    )
    bar: BarSettings = Field(default=BarSettings(), title="The model's settings", description="For its fit.")

    @model_validator(mode="after")
    def _tests_once(self) -> "MagazineBlock":
        if len(set(self.tests)) < len(self.tests):
            raise ValueError("tests names the same test twice.")
        return self

    @model_validator(mode="after")
    def _questions_have_own_names(self) -> "MagazineBlock":
        for name in (question.name for question in self.questions):
            if name in _ASKED or name.startswith("rating_"):
                raise ValueError(f"a magazine keeps the name '{name}' for its own questions. Choose another.")
        return self
