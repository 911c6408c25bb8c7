"""The `[pulse]` table of a study file."""

from typing import Literal

from pydantic import Field

from .model import Model


class PulseSettings(Model):
    """How beats are found in a pulse wave, and when a span has enough of them."""

    low_pass_hz: float = Field(
        default=8,
        ge=3,
        le=20,
        title="Low-pass filter (Hz)",
        description="Smooths the wave before beats are found. Christoforou et al. (2015) used 7.",
    )
    polarity: Literal["auto", "up", "down"] = Field(
        default="auto",
        title="Polarity",
        description='Whether a pulse raises the signal or lowers it. "auto" reads that from the '
        "wave's shape.",
    )
    min_usable_share: float = Field(
        default=0.7,
        gt=0,
        le=1,
        title="Least usable share",
        description="A span gets no heart measures if trusted beats cover less of it than this.",
    )
