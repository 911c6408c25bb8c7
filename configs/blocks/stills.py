"""A block of pictures, each shown for a time or until the participant goes on."""

from typing import Literal

from pydantic import Field

from ..model import StudyPaths
from .common import VersionedBlock


class StillsBlock(VersionedBlock):
    kind: Literal["stills"] = "stills"
    # A folder of pictures, or a list of files. A picture's name is its file name without the ending.
    pictures: StudyPaths = Field(min_length=1)
    # Without it, each picture stays until the participant goes on.
    duration_s: float | None = Field(default=None, gt=0, le=3600)
    instructions: str = "You will now see some pictures. Look at them as you normally would."
