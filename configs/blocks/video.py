"""The `[video]` table of study.toml."""

from pydantic import Field

from ..model import Model, StudyPath, StudyPaths


class VideoTexts(Model):
    # {duration} becomes "5 min", and {minutes} or {seconds} the bare number.
    baseline: str = (
        "First we measure your pulse at rest. Sit comfortably, breathe normally, "
        "keep still and rest your eyes on the dot.\n\n"
        "This takes {duration}. The ring around the dot fills as the time passes."
    )
    instructions: str = (
        "You will now see some advertisements. Watch them as you would at home.\n\n"
        "Two short questions follow each one."
    )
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


class VideoStudy(Model):
    # A folder of videos, or a list of files. A video's id is its file name without the ending.
    ads: StudyPaths
    fillers: StudyPaths = []
    ads_per_person: int | None = Field(default=None, ge=1)
    fillers_per_person: int | None = Field(default=None, ge=0)
    viewings: int = Field(default=2, ge=1, le=2)
    questions_after: list[int] = [1]
    baseline_s: float = Field(default=300, ge=0, le=3600)
    pause_s: float = Field(default=1, ge=1, le=60)
    # A table with the columns `video` and `score`.
    audience_scores: StudyPath | None = None
    texts: VideoTexts = VideoTexts()
