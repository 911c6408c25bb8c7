"""Frames of a video in any order, quickly where they are asked for in turn."""

from collections.abc import Generator
from contextlib import closing
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray
from PIL import Image

from ...core.errors import UserError
from . import Video, open_video, opened, upright_pixels
from .colour import resized
from .decoding import decoded, deinterlaced

# Up to this many frames ahead, decoding on is quicker than seeking.
_NEAR_FRAMES = 60
# A stamp that is further than this from its frame's time is not a true one.
_STAMP_TOLERANCE_S = 1e-3


class FrameReader:
    """Keeps the file open, and its place in it, until it is closed."""

    def __init__(self, video: Video, threaded: bool = False) -> None:
        """`threaded` is quicker for many frames in turn."""
        self.video = video
        self._threaded = threaded
        self._frames: Generator[tuple[int, Any]] | None = None
        self._index = -1
        self._frame = None
        self._resizer = VideoReformatter()
        self._scaler = VideoReformatter()

    def picture(self, time_s: float, size_px: tuple[int, int], fine: bool = False) -> Image.Image:
        pixels = upright_pixels(self.video, self._frame_at(time_s), size_px, fine, self._scaler)
        return Image.fromarray(pixels).convert("RGB")

    def pixels(self, time_s: float, size_px: tuple[int, int]) -> NDArray:
        """Rows of RGBA, for playing. Their colour is no finer than a video's of this size."""
        frame = resized(self._frame_at(time_s), self.video.as_stored(size_px), self._resizer)
        return upright_pixels(self.video, frame, size_px, scaler=self._scaler)

    def _frame_at(self, time_s: float) -> Any:
        wanted = int(self.video.frame_at(time_s))
        if self._frames is None or self._has_to_seek(wanted):
            self.close()
            self._frames = numbered_frames(self.video, wanted, self._threaded)
            self._index = -1
        while self._index < wanted:
            if (following := next(self._frames, None)) is None:
                raise UserError(f"{self.video.path} is damaged: its frame at {time_s:.2f} s cannot be read.")
            self._index, self._frame = following
        return self._frame

    def _has_to_seek(self, wanted: int) -> bool:
        if wanted < self._index:
            return True
        earlier_keys = [key for key in self.video.key_frames if key <= wanted]
        return max(earlier_keys, default=wanted) - self._index > _NEAR_FRAMES

    def close(self) -> None:
        if self._frames is not None:
            self._frames.close()
        self._frames = None


def numbered_frames(video: Video, wanted: int, threaded: bool = False) -> Generator[tuple[int, Any]]:
    """Decoded frames, beginning no later than the wanted one. `threaded` is quicker for many."""
    thread_type = "AUTO" if threaded else "SLICE"
    last = None
    if wanted > _NEAR_FRAMES:
        with opened(video.path) as container:
            stream = container.streams.video[0]
            stream.codec_context.thread_type = thread_type
            container.seek(
                int((video.start_s + video.frame_times_s[wanted]) / stream.time_base), stream=stream
            )
            for frame in deinterlaced(decoded(container)):
                time_s = -1 if frame.time is None else frame.time - video.start_s
                index = int(video.frame_at(time_s + _STAMP_TOLERANCE_S))
                due = index <= wanted if last is None else index == last + 1
                if not due or abs(video.frame_times_s[index] - time_s) > _STAMP_TOLERANCE_S:
                    break  # some containers cannot seek to an earlier key frame, or have no true stamps
                last = index
                yield index, frame
            else:
                if last is not None:
                    return
    with opened(video.path) as container:
        container.streams.video[0].codec_context.thread_type = thread_type
        frames = enumerate(deinterlaced(decoded(container)))
        yield from islice(frames, 0 if last is None else last + 1, None)


def given_video(video: Video | str | Path) -> Video:
    """The video that a script names."""
    if isinstance(video, Video):
        return video
    if not isinstance(video, str | PathLike):
        raise UserError(f"Give the video as the path of its file, not as {type(video).__name__}.")
    if not Path(video).is_file():
        raise UserError(f"There is no video file {video}.")
    return open_video(Path(video), cut_ok=True)


def still(video: Video, time_s: float, width_px: int | None = None) -> Image.Image:
    """The picture at one time."""
    width_px = width_px or video.size_px[0]
    height_px = max(1, round(width_px * video.size_px[1] / video.size_px[0]))
    with closing(FrameReader(video)) as reader:
        return reader.picture(time_s, (width_px, height_px), fine=True)
