"""How gaze is divided into fixations: the `[fixations]` table of study.toml."""

from typing import Literal

from pydantic import Field, field_validator, model_validator

from .model import Model

# The settings that only one method uses.
_ONLY_FOR = {
    "velocity_deg_s": "ivt",
    "velocity_window_s": "ivt",
    "merge_gap_s": "ivt",
    "median_samples": "ivt",
    "dispersion_deg": "idt",
}


class FixationSettings(Model):
    """A limit that is left out takes the chosen method's own default."""

    method: Literal["adaptive", "ivt", "idt"] = Field(
        default="adaptive",
        title="Method",
        description='"adaptive", or for comparison with other labs by velocity ("ivt") or dispersion '
        '("idt").',
    )
    max_gap_s: float | None = Field(
        default=None,
        ge=0,
        le=1,
        title="Bridging limit (s)",
        description="No part of a longer loss of gaze counts as looking. By default the method's own.",
    )
    min_duration_s: float | None = Field(
        default=None,
        ge=0,
        le=2,
        title="Shortest fixation (s)",
        description="Shorter ones are left out. By default the method's own.",
    )
    merge_distance_deg: float = Field(
        default=0.5,
        ge=0,
        le=10,
        title="Merging distance (°)",
        description="Adaptive and I-VT: neighbouring fixations closer than this become one.",
    )

    velocity_deg_s: float = Field(
        default=30,
        gt=0,
        le=1000,
        title="Velocity threshold (°/s)",
        description="I-VT: gaze that moves faster is no fixation.",
    )
    velocity_window_s: float = Field(
        default=0.02,
        gt=0,
        le=0.5,
        title="Velocity window (s)",
        description="I-VT: the span over which velocity is taken.",
    )
    merge_gap_s: float = Field(
        default=0.075,
        ge=0,
        le=1,
        title="Longest merged gap (s)",
        description="I-VT: fixations that are further apart in time are not merged.",
    )
    median_samples: int = Field(
        default=1,
        ge=1,
        le=101,
        title="Smoothing (samples)",
        description="I-VT: the length of a moving median, an odd number. With 1 there is none.",
    )

    dispersion_deg: float = Field(
        default=1.0,
        gt=0,
        le=20,
        title="Largest dispersion (°)",
        description="I-DT: the width plus the height of the box around a fixation's samples.",
    )

    @field_validator("median_samples")
    @classmethod
    def _odd(cls, value: int) -> int:
        if value % 2 == 0:
            raise ValueError(f"a centred median needs an odd number of samples, not {value}.")
        return value

    @model_validator(mode="after")
    def _thresholds_apply(self) -> "FixationSettings":
        for name, method in _ONLY_FOR.items():
            is_changed = getattr(self, name) != type(self).model_fields[name].default
            if is_changed and method != self.method:
                raise ValueError(
                    f"{name} has no effect unless the method is {method}. Choose that, or leave it out."
                )
        return self

    @property
    def bridging_limit_s(self) -> float:
        default = 0.2 if self.method == "adaptive" else 0.075
        return default if self.max_gap_s is None else self.max_gap_s

    @property
    def shortest_s(self) -> float:
        default = {"adaptive": 0.05, "ivt": 0.06, "idt": 0.1}[self.method]
        return default if self.min_duration_s is None else self.min_duration_s
