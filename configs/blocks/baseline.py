"""A block of rest, against which the heart's later changes are measured."""

from typing import Literal

from pydantic import Field

from .common import BlockSettings

USUAL_BASELINE_S = 300
BASELINE_INSTRUCTIONS = (
    "First we measure your pulse at rest. Sit comfortably, breathe normally, "
    "keep still and rest your eyes on the dot.\n\n"
    "This takes {duration}. The ring around the dot fills as the time passes."
)


class BaselineBlock(BlockSettings):
    kind: Literal["baseline"] = "baseline"
    duration_s: float = Field(
        default=USUAL_BASELINE_S,
        gt=0,
        le=3600,
        title="Length (s)",
        description="How long the participant rests.",
    )
    instructions: str = Field(
        default=BASELINE_INSTRUCTIONS,
        title="Instructions",
        description="{duration} becomes the length, as in 5 min, and {minutes} or {seconds} the bare number.",
    )
