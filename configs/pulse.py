"""The `[pulse]` table of a study file."""

from typing import Annotated, Literal

from pydantic import Field

from .model import Model


class PulseSettings(Model):
    """How beats are found in a pulse wave, and when a span has enough of them."""

    # The Butterworth low-pass ahead of beat detection. Christoforou et al. (2015) used 7.
    low_pass_hz: Annotated[float, Field(ge=3, le=20)] = 8
    # Whether a pulse raises the signal or lowers it; "auto" reads that from the wave's shape.
    polarity: Literal["auto", "up", "down"] = "auto"
    # The least part of a span that trusted intervals must cover.
    min_usable_share: Annotated[float, Field(gt=0, le=1)] = 0.7
