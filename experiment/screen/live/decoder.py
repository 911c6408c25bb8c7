"""Decodes a video ahead of the screen, on its own thread."""

import queue
import threading
from contextlib import closing

from numpy.typing import NDArray

from ....stimuli.video import Video, read_frames

_FRAMES_AHEAD = 12


class Decoder:
    def __init__(self, video: Video, size_px: tuple[int, int]) -> None:
        self._frames: queue.Queue[NDArray | Exception | None] = queue.Queue(_FRAMES_AHEAD)
        self._stop = threading.Event()
        self._ended = False
        # The last frame that was handed out.
        self.index = -1
        self._thread = threading.Thread(target=self._decode, args=(video, size_px), daemon=True)
        self._thread.start()

    def _decode(self, video: Video, size_px: tuple[int, int]) -> None:
        try:
            with closing(read_frames(video, size_px)) as frames:
                for pixels in frames:
                    if not self._put(pixels):
                        return
            self._put(None)
        except Exception as error:  # raised again on the thread that draws
            self._put(error)

    def _put(self, entry: NDArray | Exception | None) -> bool:
        self._frames.put(entry)
        return not self._stop.is_set()

    def advance(self, wanted: int) -> NDArray | None:
        """The newest decoded frame up to `wanted`, or None if that is still the last one handed out.

        It waits only for the very first: a late frame must not hold up the flip.
        """
        pixels = None
        while self.index < wanted and not self._ended and (self.index < 0 or not self._frames.empty()):
            entry = self._frames.get()
            if isinstance(entry, Exception):
                raise entry
            if entry is None:
                self._ended = True
            else:
                pixels, self.index = entry, self.index + 1
        return pixels

    def close(self) -> None:
        self._stop.set()
        while not self._frames.empty():
            self._frames.get()
        self._thread.join()
