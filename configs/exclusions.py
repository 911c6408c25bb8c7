"""The `[exclusions]` table of study.toml: rules fixed before the data is seen."""

from pydantic import Field

from .model import Model


class ExclusionRules(Model):
    max_accuracy_deg: float = Field(
        default=1.5,
        gt=0,
        title="Largest gaze error (°)",
        description="Beyond it, a trial's gaze is left out.",
    )
    max_precision_deg: float = Field(
        default=1.0,
        gt=0,
        title="Largest gaze jitter (°)",
        description="Beyond it, a trial's gaze is left out.",
    )
    max_gaze_loss: float = Field(
        default=0.3,
        ge=0,
        le=1,
        title="Largest share of lost gaze",
        description="Beyond it, a trial's gaze is left out.",
    )
    max_dropped_frames: float = Field(
        default=0.25,
        ge=0,
        le=1,
        title="Largest share of dropped frames",
        description="A video that dropped more is left out, with the questions about it.",
    )
    max_excluded_share: float = Field(
        default=0.5,
        ge=0,
        le=1,
        title="Largest excluded share",
        description="A person's gaze, or pulse, is left out altogether if more of it already is.",
    )
    require_complete: bool = Field(
        default=False,
        title="Only finished sessions",
        description="Leave out everyone who did not reach the end, rather than keep their finished trials.",
    )
    participants: dict[str, str] = Field(
        default={},
        title="People to leave out",
        description="Each ID with the reason, which the report prints.",
    )
