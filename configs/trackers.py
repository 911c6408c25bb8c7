"""The settings of the eye trackers that adgaze drives directly."""

from typing import Literal

from pydantic import Field

from .devices import RealDevice


class TobiiGaze(RealDevice):
    needs_fullscreen = True

    source: Literal["tobii"] = "tobii"
    serial: str | None = None
    rate_hz: float | None = Field(default=None, gt=0)


DirectTracker = TobiiGaze
