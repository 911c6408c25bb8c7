"""`[simulation]`: differences that are planted in simulated participants. People are not touched by it."""

from typing import Annotated

from pydantic import Field, model_validator

from .model import Label, Model, OneOrMore

Share = Annotated[float, Field(ge=-1, le=1)]


class Effect(Model):
    ad: str = Field(default="", title="Ad", description="The ad that it is about. By default, every ad.")
    version: str = Field(default="", title="Version", description="The version that has it. By default, all.")
    only: dict[Label, OneOrMore] = Field(
        default={},
        title="For whom",
        description="Levels of factors, or answers to questions that are asked once. By default everyone.",
    )
    answers: dict[Label, float | dict[Label, Share]] = Field(
        default={},
        title="Answers",
        description="By question: what is added to the mean, in scale points or in the question's own unit. "
        "For options, what is added to the share who choose one, such as 0.2.",
    )
    gaze_s: dict[Label, float] = Field(
        default={}, title="Gaze", description="By region: the seconds that are added to its mean gaze."
    )
    looked: dict[Label, Share] = Field(
        default={}, title="Looked at", description="By region of a still: added to the share who look at it."
    )
    recall: Share = Field(default=0, title="Recall", description="Added to the share who name the brand.")
    rmssd_ratio: float = Field(
        default=1, ge=0.2, le=5, title="Heart", description="Multiplies RMSSD while the ad shows."
    )
    pupil_mm: float = Field(
        default=0, ge=-1, le=1, title="Pupil (mm)", description="Added to its diameter while the ad shows."
    )

    @model_validator(mode="after")
    def _changes_something(self) -> "Effect":
        if not self.model_fields_set - {"ad", "version", "only"}:
            raise ValueError(
                "an effect needs one of answers, gaze_s, looked, recall, rmssd_ratio and pupil_mm."
            )
        return self


class SimulationSettings(Model):
    effects: list[Effect] = Field(
        default=[], max_length=200, title="Planted effects", description="Where several apply, they add up."
    )
