"""A block that shows video ads before and within a programme."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, field_validator
from typing_extensions import override

from ..model import Labels, Model, StudyPaths
from .context import ContextBlock


class PlayerTexts(Model):
    instructions: str = Field(
        default="You will now watch a video. Watch it as you would at home.",
        title="Instructions",
        description="Shown before the player.",
    )
    site: str = Field(default="Reelfield", title="Site's name", description="Stands at the top of the page.")
    title: str = Field(
        default="",
        title="Programme's title",
        description="Stands under the player. By default, the name of the programme's file.",
    )
    channel: str = Field(default="", title="Channel", description="Stands under the title.")
    advertisement: str = Field(
        default="Advertisement", title="Ad label", description="Stands in the player's bar during an ad."
    )
    countdown: str = Field(
        default="Skip in {seconds}",
        title="Countdown",
        description="Stands on an ad until it can be skipped. {seconds} becomes the time that is left.",
    )
    skip: str = Field(default="Skip ad", min_length=1, title="Skip button", description="Ends the ad.")


class PlayerBlock(ContextBlock):
    """Video ads before and within a programme in a video player, which may be skipped or not."""

    setting: ClassVar = "video player"

    kind: Literal["player"] = "player"
    programme: StudyPaths = Field(title="Programme", description="The one video that people come to watch.")
    ads: StudyPaths = Field(
        title="Ads", description="A folder of videos, or a list of files. Each is named after its file."
    )
    breaks_s: list[Annotated[float, Field(ge=0)]] = Field(
        default=[0],
        min_length=1,
        max_length=20,
        title="Breaks (s)",
        description="The times in the programme at which ads play. 0 is before it starts.",
    )
    ads_per_break: int = Field(
        default=1, ge=1, le=10, title="Ads per break", description="They play one after the other."
    )
    skip_after_s: float | None = Field(
        default=None,
        ge=0,
        le=60,
        title="Skippable after (s)",
        description="A button to skip appears this far into each ad. By default no ad can be skipped.",
    )
    unskippable: Labels = Field(
        default=[],
        title="Never skippable",
        description="The names of ads, or of their files, that must be watched to the end all the same.",
    )
    limit_s: float = Field(
        default=7200,
        ge=5,
        le=7200,
        title="Time limit (s)",
        description="The visit ends by itself after this long, even if the programme has not.",
    )
    texts: PlayerTexts = Field(
        default_factory=PlayerTexts, title="Texts", description="All that participants read."
    )

    @field_validator("breaks_s")
    @classmethod
    def _in_order(cls, times_s: list[float]) -> list[float]:
        if times_s != sorted(set(times_s)):
            raise ValueError(
                "list each time once, from the earliest. For more ads at one, set ads_per_break."
            )
        return times_s

    @property
    def places_s(self) -> list[float]:
        """For each ad that a person gets, the time of its break."""
        return [at_s for at_s in self.breaks_s for _ in range(self.ads_per_break)]

    @property
    @override
    def has_sound(self) -> bool:
        return True

    @property
    @override
    def has_skip_button(self) -> bool:
        return self.skip_after_s is not None
