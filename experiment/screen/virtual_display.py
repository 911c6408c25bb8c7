"""A display with no window, whose clock jumps to the next thing that happens."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ...core.screen import Rect
from ...stimuli.video import Video
from .display import Drag, Input, Item, Picture
from .live.playback import Playback


class VirtualDisplay:
    live = False

    def __init__(self, refresh_hz: float = 60.0) -> None:
        self.frame_s = 1 / refresh_hz
        self.video_pixels: np.ndarray | None = None
        self.playbacks: list[Playback] = []
        self._now_s = 1000.0
        self._injected: list[Input] = []

    def now(self) -> float:
        return self._now_s

    def present(self, items: Sequence[Item]) -> float:
        self._now_s = (math.floor(self._now_s / self.frame_s + 1e-6) + 1) * self.frame_s
        return self._now_s

    def preload(self, pictures: Sequence[Picture]) -> None:
        pass

    def poll(self, until_s: float) -> Input | None:
        if self._injected and self._injected[0].time_s <= until_s:
            self._now_s = max(self._now_s, self._injected[0].time_s)
            return self._injected.pop(0)
        if until_s == math.inf:
            raise RuntimeError("The protocol waits for an input that the simulated participant never gives.")
        self._now_s = max(self._now_s, until_s)
        return None

    def inject(self, entry: Input) -> None:
        self._injected.append(entry)

    def discard_injected(self) -> None:
        self._injected.clear()

    def play(self, video: Video, rect: Rect, duration_s: float) -> Iterator[list[tuple[float, int]]]:
        onset_s = self.present([])
        flips_s = np.arange(0, duration_s - self.frame_s / 2, self.frame_s)
        frames = video.frame_at(flips_s + self.frame_s / 2)
        yield list(zip((onset_s + flips_s).tolist(), frames.tolist(), strict=True))
        self._now_s = onset_s + flips_s[-1]

    def hide(self) -> None:
        pass

    def pointer_px(self) -> tuple[float, float]:
        return math.nan, math.nan

    def drag(self) -> Drag | None:
        return None

    def close(self) -> None:
        pass
