"""The settings of the eye trackers that adgaze drives directly."""

from typing import Literal

from pydantic import Field

from .devices import RealDevice
from .model import StudyPath


class TobiiGaze(RealDevice):
    needs_fullscreen = True

    source: Literal["tobii"] = "tobii"
    serial: str | None = None
    rate_hz: float | None = Field(default=None, gt=0)
    licence_file: StudyPath | None = None


class GazepointGaze(RealDevice):
    needs_fullscreen = True

    source: Literal["gazepoint"] = "gazepoint"
    port: int = Field(default=4242, ge=1, le=65535)


DirectTracker = TobiiGaze | GazepointGaze
