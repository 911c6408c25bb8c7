"""Blocks of judgments: paired comparisons, ratings and detection."""

import math
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from ..model import Label, Labels, StudyPaths, all_different, as_list
from .common import VersionedBlock

MAX_TRIALS = 2000
_MAX_COMBINATIONS = 1000
# Columns of the ratings table, which a factor's own column must not replace.
_RESERVED = ("participant", "trial", "block", "item", "value", "response_time_s")


class _Judgments(VersionedBlock):
    pictures: StudyPaths = Field(
        default=[],
        title="Pictures",
        description="A folder of images and PDFs, or a list of files. Each is named after its file.",
    )


class PairsBlock(_Judgments):
    kind: Literal["pairs"] = "pairs"
    names: Labels = Field(
        default=[], title="Names", description="Texts to compare, such as brands, in place of pictures."
    )
    pairs_per_person: int | None = Field(
        default=None,
        ge=1,
        title="Pairs per person",
        description="Give each person only this many. By default everyone judges all.",
    )
    repeats: int = Field(
        default=1,
        ge=1,
        le=50,
        title="Repeats",
        description="Times through the pairs, with the sides exchanged each time.",
    )
    instructions: str = Field(
        default=(
            "You will see two things side by side. Choose one of them each time, "
            "by clicking it or with the left and right arrow keys."
        ),
        title="Instructions",
        description="Shown before the first trial. An empty text is passed over.",
    )
    question: str = Field(
        default="Which do you prefer?", title="Question", description="Stands above each pair."
    )

    @model_validator(mode="after")
    def _one_source(self) -> "PairsBlock":
        if bool(self.pictures) == bool(self.names):
            raise ValueError("a pairs block needs either pictures or names.")
        return self


class RatingsBlock(_Judgments):
    kind: Literal["ratings"] = "ratings"
    names: Labels = Field(default=[], title="Names", description="Texts to rate, in place of pictures.")
    factors: dict[Label, Annotated[Labels, Field(min_length=2)]] = Field(
        default={},
        title="Factors",
        description="Every combination of levels is rated. With pictures, each has the file LEVEL_LEVEL.",
    )
    wording: str = Field(
        default="",
        title="Wording",
        description="A combination's text, with each {factor} in braces. By default its levels.",
    )
    repeats: int = Field(default=1, ge=1, le=50, title="Repeats", description="Times through the items.")
    instructions: str = Field(
        default="You will see several things, one at a time. Please rate each.",
        title="Instructions",
        description="Shown before the first trial. An empty text is passed over.",
    )
    question: str = Field(
        default="How much do you like this?", title="Question", description="Stands below each item."
    )
    options: tuple[str, ...] = Field(
        default=("Not at all", "A little", "Moderately", "Quite a lot", "Very much"),
        min_length=2,
        max_length=11,
        title="Options",
        description="From least to most.",
    )

    @model_validator(mode="after")
    def _one_source(self) -> "RatingsBlock":
        if bool(self.names) == bool(self.pictures or self.factors):
            raise ValueError("a ratings block needs names, or else pictures, factors or both of those.")
        if len(self.factors) == 1:
            raise ValueError("factors needs two or more factors. For one, list its levels as names.")
        if math.prod(map(len, self.factors.values())) > _MAX_COMBINATIONS:
            raise ValueError(f"the factors have more than the limit of {_MAX_COMBINATIONS} combinations.")
        if self.wording and (self.pictures or not self.factors):
            raise ValueError("wording is for factors without pictures.")
        for factor in self.factors:
            if factor in _RESERVED:
                raise ValueError(f"'{factor}' names a column of the results. Give the factor another name.")
            if self.wording and f"{{{factor}}}" not in self.wording:
                raise ValueError(f"wording lacks {{{factor}}}, so participants would not see that factor.")
        return self


PositiveNumbers = Annotated[
    list[Annotated[float, Field(gt=0, le=10_000)]],
    BeforeValidator(as_list),
    Field(min_length=1),
    AfterValidator(all_different),
]


class DetectionBlock(_Judgments):
    kind: Literal["detection"] = "detection"
    durations_ms: PositiveNumbers = Field(
        default=[200],
        title="Durations (ms)",
        description="Either this or sizes_deg lists three or more levels.",
    )
    sizes_deg: PositiveNumbers = Field(
        default=[6], title="Sizes (°)", description="Of a picture's longer side."
    )
    offset_deg: float = Field(
        default=4,
        ge=0,
        title="Offset (°)",
        description="From the fixation dot to a picture's centre, in a random direction.",
    )
    trials_per_level: int = Field(
        default=6,
        ge=1,
        le=200,
        title="Trials per level",
        description="Trials with an ad at each duration or size.",
    )
    catch_share: float = Field(
        default=0.2,
        ge=0,
        le=0.5,
        title="Share of catch trials",
        description="The share of all trials in which the ad is scrambled.",
    )
    instructions: str = Field(
        default=(
            "Look at the dot. A jumble will appear, and sometimes an advertisement will flash up in it. "
            "Say whether you saw a whole one, not just pieces. Often there is none."
        ),
        title="Instructions",
        description="Shown before the first trial. An empty text is passed over.",
    )
    question: str = Field(
        default="Did you see an advertisement?", title="Question", description="Asked after each flash."
    )
    options: tuple[str, str] = Field(
        default=("No", "Yes"), title="No and yes", description="The two answers, with no first."
    )

    @property
    def varies(self) -> str:
        return "duration_ms" if len(self.durations_ms) > 1 else "size_deg"

    @model_validator(mode="after")
    def _one_series(self) -> "DetectionBlock":
        if not self.pictures:
            raise ValueError("a detection block needs pictures.")
        fewer, more = sorted((len(self.durations_ms), len(self.sizes_deg)))
        if fewer > 1 or more < 3:
            raise ValueError(
                "give three or more durations_ms and one size, or three or more sizes_deg and one duration."
            )
        return self


JudgmentBlock = PairsBlock | RatingsBlock | DetectionBlock
