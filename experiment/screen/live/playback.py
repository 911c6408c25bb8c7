"""How well a video is playing, for the console."""

from dataclasses import dataclass
from functools import cached_property

from ....core.sampling import dropped_share
from ....stimuli.video import Video


@dataclass(frozen=True)
class Playback:
    """How far a video has got, and how many of its frames reached the screen on the way."""

    video: Video
    flip_s: float
    played_s: float
    frames_shown: int

    @cached_property
    def dropped(self) -> float:
        return float(dropped_share(self.frames_shown, self.video.frames_due(self.played_s, self.flip_s)))
