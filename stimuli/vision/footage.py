"""A video's frames by number, forward or backward, in bounded memory."""

from collections.abc import Generator
from typing import Any

from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from ...core.errors import UserError
from ..video import Video, upright_pixels
from ..video.reader import numbered_frames

# Decoded frames are kept up to about this size, at the 1.5 bytes a pixel that most videos have.
_KEPT_BYTES = 250e6


class Footage:
    """Keeps the file open until it is closed."""

    def __init__(self, video: Video, scale: float) -> None:
        self.video = video
        width, height = video.size_px
        self.size_px = max(round(width * scale), 1), max(round(height * scale), 1)
        self._most_kept = max(int(_KEPT_BYTES / (1.5 * width * height)), 8)
        self._kept: dict[int, Any] = {}
        self._frames: Generator[tuple[int, Any]] | None = None
        self._latest = -1
        self._scaler = VideoReformatter()

    def __getitem__(self, number: int) -> NDArray:
        """Rows of RGBA."""
        if number not in self._kept:
            self._decode_to(number)
        return upright_pixels(self.video, self._kept[number], self.size_px, scaler=self._scaler)

    def _decode_to(self, number: int) -> None:
        if self._frames is None or not 0 < number - self._latest <= self._most_kept:
            # Whoever goes backward will want the frames before this one too.
            first = max(number - self._most_kept + 1, 0) if number < self._latest else number
            self.close()
            self._frames = numbered_frames(self.video, first, threaded=True)
        for at, frame in self._frames:
            self._latest = at
            self._kept[at] = frame
            self._kept.pop(at - self._most_kept, None)
            if at == number:
                return
        if not self.video.may_end_at(self._latest):
            time_s = self.video.frame_times_s[number]
            raise UserError(f"{self.video.path} is damaged: its frame at {time_s:.2f} s cannot be read.")
        self._kept[number] = self._kept[self._latest]

    def close(self) -> None:
        if self._frames is not None:
            self._frames.close()
        self._frames = None
        self._latest = -1
        self._kept.clear()
