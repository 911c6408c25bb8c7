"""The `[exclusions]` table of study.toml: rules fixed before the data is seen."""

from pydantic import Field

from .model import Model


class ExclusionRules(Model):
    # A trial's gaze is left out beyond any of these three.
    max_accuracy_deg: float = Field(default=1.5, gt=0)
    max_precision_deg: float = Field(default=1.0, gt=0)
    max_gaze_loss: float = Field(default=0.3, ge=0, le=1)
    # A video that dropped more than this share of its frames is left out, with the questions about it.
    max_dropped_frames: float = Field(default=0.25, ge=0, le=1)
    # A person's gaze, or pulse, is left out altogether if more than this share of it already is.
    max_excluded_share: float = Field(default=0.5, ge=0, le=1)
    # Leave out everyone who did not reach the end, rather than keep the trials that they finished.
    require_complete: bool = False
    # People to leave out for reasons of the lab's own, such as P07 = "knew the purpose of the study".
    participants: dict[str, str] = {}
