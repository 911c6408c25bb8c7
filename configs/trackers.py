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


DirectTracker = TobiiGaze
