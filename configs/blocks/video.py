"""A block of video ads, which `[video]` is short for."""

from typing import ClassVar, Literal

from pydantic import Field
from typing_extensions import override

from ..model import Model, StudyPath, StudyPaths
from ..questions import ChoiceQuestion, Question, ScaleQuestion
from .baseline import BASELINE_INSTRUCTIONS
from .common import VersionedBlock


class VideoTexts(Model):
    baseline: str = Field(
        default=BASELINE_INSTRUCTIONS,
        title="Before the baseline",
        description="{duration} becomes the length, as in 5 min.",
    )
    instructions: str = Field(
        default="You will now see some advertisements. Watch them as you would at home.",
        title="Instructions",
        description="Shown before the first ad.",
    )
    fillers: str = Field(
        default="Next come some trailers. Just watch them.",
        title="Before the fillers",
        description="Shown between the two viewings.",
    )
    second_viewing: str = Field(
        default="You will now see the advertisements once more.",
        title="Before the second viewing",
        description="Shown after any fillers.",
    )
    liking: str = Field(
        default="How much did you like this advertisement?",
        title="Liking question",
        description="Asked unless the block lists questions of its own.",
    )
    liking_options: tuple[str, ...] = Field(
        default=("Not at all", "A little", "Moderately", "Quite a lot", "Very much"),
        min_length=2,
        max_length=9,
        title="Liking scale",
        description="From least to most.",
    )
    sharing: str = Field(
        default="Would you share this video with your friends online?",
        title="Sharing question",
        description="Asked unless the block lists questions of its own.",
    )
    sharing_options: tuple[str, str] = Field(
        default=("No", "Yes"), title="No and yes", description="The two answers about sharing, with no first."
    )


class VideoBlock(VersionedBlock):
    for_analysis: ClassVar = {"audience_scores"}

    kind: Literal["video"] = "video"
    ads: StudyPaths = Field(
        title="Ads", description="A folder of videos, or a list of files. Each is named after its file."
    )
    fillers: StudyPaths = Field(
        default=[], title="Fillers", description="Videos that pass the time between two viewings."
    )
    ads_per_person: int | None = Field(
        default=None,
        ge=1,
        title="Ads per person",
        description="Each person gets this many, of those seen least. By default all.",
    )
    fillers_per_person: int | None = Field(
        default=None,
        ge=0,
        title="Fillers per person",
        description="Each person gets this many, of those seen least. By default all.",
    )
    viewings: int = Field(default=2, ge=1, le=2, title="Viewings", description="How often each ad is shown.")
    questions_after: list[int] = Field(
        default=[1], title="Questions after", description="The viewings that the questions follow."
    )
    baseline_s: float | None = Field(
        default=None,
        ge=0,
        le=3600,
        title="Baseline (s)",
        description="By default 300, unless the study has a baseline block or shows other stimuli first.",
    )
    pause_s: float = Field(
        default=1, ge=1, le=60, title="Pause (s)", description="The empty screen before and after each video."
    )
    audience_scores: StudyPath | None = Field(
        default=None, title="Audience scores", description="A table with the columns video and score."
    )
    texts: VideoTexts = Field(
        default=VideoTexts(), title="Texts", description="All the wording of the block."
    )

    @property
    @override
    def asked(self) -> list[Question]:
        """The block's own questions or, if it lists none, those of Christoforou et al. (2015)."""
        if "questions" in self.model_fields_set:
            return self.questions
        texts = self.texts
        return [
            ScaleQuestion.model_construct(name="liking", text=texts.liking, options=texts.liking_options),
            ChoiceQuestion.model_construct(name="sharing", text=texts.sharing, options=texts.sharing_options),
        ]
