"""A block of pictures, each shown for a time or until the participant goes on."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from ...core.words import in_words
from ..model import StudyPaths, all_different, as_list
from .common import VersionedBlock
from .recognition import DistractorTest, RecognitionTexts

MOST_PER_SCREEN = 9
_SIZES = ("width_deg", "height_deg", "width_mm", "height_mm")


class StillsTexts(RecognitionTexts):
    going_on: str = Field(
        default="When you have seen enough, press the space bar, click or touch the screen.",
        title="How to go on",
        description="Added to the instructions where pictures are self-paced.",
    )


class StillsBlock(VersionedBlock):
    kind: Literal["stills"] = "stills"
    pictures: StudyPaths = Field(
        min_length=1,
        title="Pictures",
        description="A folder of images and PDFs, or a list of files. Each is named after its file.",
    )
    duration_s: float | None = Field(
        default=None,
        gt=0,
        le=3600,
        title="Time on the screen (s)",
        description="Without it, each picture stays until the participant goes on.",
    )
    least_s: float = Field(
        default=0,
        ge=0,
        le=3600,
        title="Least time (s)",
        description="A self-paced picture ignores keys, clicks and touches for this long.",
    )
    most_s: float | None = Field(
        default=None,
        gt=0,
        le=3600,
        title="Most time (s)",
        description="A self-paced picture goes by itself after this long.",
    )
    fixation_s: float = Field(
        default=1,
        ge=0,
        le=60,
        title="Fixation cross (s)",
        description="How long a cross stands in the middle before each screen. With 0 there is none.",
    )
    order: Literal["balanced", "random", "fixed"] = Field(
        default="balanced",
        title="Order",
        description="Balanced over people by a Williams square, shuffled for each person, or as listed.",
    )
    per_screen: int = Field(
        default=1,
        ge=1,
        le=MOST_PER_SCREEN,
        title="Pictures on a screen",
        description="How many are shown at once, in a grid.",
    )
    ads_per_person: int | None = Field(
        default=None,
        ge=1,
        title="Ads per person",
        description="Show each person only this many. By default everyone sees all.",
    )
    width_deg: float | None = Field(
        default=None, gt=0, lt=180, title="Width (°)", description="Each picture's width in visual angle."
    )
    height_deg: float | None = Field(
        default=None, gt=0, lt=180, title="Height (°)", description="Each picture's height in visual angle."
    )
    width_mm: float | None = Field(
        default=None, gt=0, title="Width (mm)", description="Each picture's width on the screen."
    )
    height_mm: float | None = Field(
        default=None, gt=0, title="Height (mm)", description="Each picture's height on the screen."
    )
    instructions: str = Field(
        default="You will now see some pictures. Look at them as you normally would.",
        title="Instructions",
        description="Shown before the first picture.",
    )
    tests: Annotated[list[DistractorTest], BeforeValidator(as_list), AfterValidator(all_different)] = Field(
        default=[], title="Recognition tests", description="Each person meets an ad in only one of them."
    )
    distractors: StudyPaths = Field(
        default=[], title="Distractors", description="Pictures that appear only in the recognition tests."
    )
    ads_per_test: int | None = Field(
        default=None,
        ge=1,
        title="Ads per test",
        description="By default as many as there are ads and distractors for.",
    )
    alternatives: int = Field(
        default=2, ge=2, le=6, title="Alternatives", description="The pictures in one forced choice."
    )
    tests_after: str = Field(
        default="",
        title="Test after",
        description="The name of a later block that the tests wait for. By default they follow at once.",
    )
    texts: StillsTexts = Field(
        default=StillsTexts(), title="Texts", description="The wording of the tests and of going on."
    )

    @property
    def size(self) -> tuple[str, float] | None:
        """The one setting that sizes the pictures, with its value. None is as large as fits."""
        for name in _SIZES:
            if value := getattr(self, name):
                return name, value
        return None

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> "StillsBlock":
        if self.duration_s and (self.least_s or self.most_s):
            raise ValueError("least_s and most_s are for self-paced pictures. Remove them, or duration_s.")
        if self.most_s and self.most_s <= self.least_s:
            raise ValueError("most_s must be more than least_s. For one time, give duration_s instead.")
        sizes = [name for name in _SIZES if getattr(self, name)]
        if len(sizes) > 1:
            raise ValueError(f"give only one of {in_words(sizes)}, since a picture keeps its shape.")
        if self.tests and not self.distractors:
            raise ValueError("tests needs distractors: a folder of pictures that the block does not show.")
        if not self.tests and (self.distractors or self.ads_per_test or self.tests_after):
            raise ValueError(
                'distractors, ads_per_test and tests_after need a test, such as tests = ["yes_no"].'
            )
        return self
