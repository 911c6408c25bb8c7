"""A block of video ads, which `[video]` is short for."""

from typing import ClassVar, Literal

from pydantic import Field

from ..model import Model, StudyPath, StudyPaths
from ..questions import ChoiceQuestion, Question, ScaleQuestion
from .baseline import BASELINE_INSTRUCTIONS
from .common import VersionedBlock


class VideoTexts(Model):
    baseline: str = BASELINE_INSTRUCTIONS
    instructions: str = "You will now see some advertisements. Watch them as you would at home."
    fillers: str = "Next come some trailers. Just watch them."
    second_viewing: str = "You will now see the advertisements once more."
    liking: str = "How much did you like this advertisement?"
    liking_options: tuple[str, ...] = Field(
        default=("Not at all", "A little", "Moderately", "Quite a lot", "Very much"),
        min_length=2,
        max_length=9,
    )
    sharing: str = "Would you share this video with your friends online?"
    sharing_options: tuple[str, str] = ("No", "Yes")


class VideoBlock(VersionedBlock):
    for_analysis: ClassVar = {"audience_scores"}

    kind: Literal["video"] = "video"
    # A folder of videos, or a list of files. A video's id is its file name without the ending.
    ads: StudyPaths
    fillers: StudyPaths = []
    ads_per_person: int | None = Field(default=None, ge=1)
    fillers_per_person: int | None = Field(default=None, ge=0)
    viewings: int = Field(default=2, ge=1, le=2)
    questions_after: list[int] = [1]
    # By default five minutes, unless the study has a baseline block or shows other stimuli first.
    baseline_s: float | None = Field(default=None, ge=0, le=3600)
    pause_s: float = Field(default=1, ge=1, le=60)
    # A table with the columns `video` and `score`.
    audience_scores: StudyPath | None = None
    texts: VideoTexts = VideoTexts()

    @property
    def asked(self) -> list[Question]:
        """The block's own questions or, if it lists none, those of Christoforou et al. (2015)."""
        if "questions" in self.model_fields_set:
            return self.questions
        texts = self.texts
        return [
            ScaleQuestion.model_construct(name="liking", text=texts.liking, options=texts.liking_options),
            ChoiceQuestion.model_construct(name="sharing", text=texts.sharing, options=texts.sharing_options),
        ]
