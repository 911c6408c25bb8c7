"""The `[exclusions]` table of study.toml: rules fixed before the data is seen."""

from pydantic import Field

from .model import Model


class ExclusionRules(Model):
    max_gaze_loss: float = Field(0.3, ge=0, le=1)
