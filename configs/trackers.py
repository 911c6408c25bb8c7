"""The settings of the eye trackers that adgaze drives directly."""

from typing import Literal

from pydantic import Field

from .devices import RealDevice
from .model import StudyPath


class TobiiGaze(RealDevice):
    needs_fullscreen = True

    source: Literal["tobii"] = "tobii"
    serial: str | None = Field(
        default=None, title="Serial number", description="Which tracker. Needed only if several are found."
    )
    rate_hz: float | None = Field(
        default=None,
        gt=0,
        title="Rate (Hz)",
        description="One of the tracker's rates. Without it the tracker keeps the rate that it has.",
    )
    licence_file: StudyPath | None = Field(
        default=None,
        title="Licence file",
        description="From Tobii, for a tracker that sends no gaze without one.",
    )


class GazepointGaze(RealDevice):
    needs_fullscreen = True

    source: Literal["gazepoint"] = "gazepoint"
    port: int = Field(
        default=4242,
        ge=1,
        le=65535,
        title="Port",
        description="Needed only if it was changed in Gazepoint Control.",
    )


DirectTracker = TobiiGaze | GazepointGaze
