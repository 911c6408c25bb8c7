"""Video files: their size, the time of every frame, their pictures and their sound."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.error import FFmpegError
from numpy.typing import ArrayLike, NDArray

from ..core.errors import UserError
from ..core.files import natural_key
from .names import file_id

VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".wmv", ".mpg", ".mpeg", ".ogv", ".ts")
MAX_DURATION_S = 3600
# Videos that we do not play. Passing over one would leave an ad out of the study unnoticed.
_UNPLAYED_SUFFIXES = (".flv", ".f4v", ".mts", ".m2ts", ".mxf", ".vob", ".3gp", ".asf", ".dv", ".qt", ".gif")
# These state their length and have a packet for each frame.
_INDEXED_SUFFIXES = (".mp4", ".m4v", ".mov", ".mkv", ".webm")
_LENGTH_TOLERANCE_S = 0.5


@dataclass(frozen=True, eq=False)
class Video:
    path: Path
    # As it is meant to be seen: after rotation, and with square pixels.
    size_px: tuple[int, int]
    # From the first frame, which lies at `start_s` on the file's own clock.
    frame_times_s: NDArray
    start_s: float
    duration_s: float
    # Counter-clockwise quarter turns that set the stored picture upright.
    quarter_turns: int
    has_sound: bool

    @property
    def id(self) -> str:
        return file_id(self.path)

    def frame_at(self, time_s: ArrayLike) -> Any:
        return np.maximum(np.searchsorted(self.frame_times_s, np.add(time_s, 1e-6), side="right") - 1, 0)

    def frames_due(self, duration_s: float, flip_s: float) -> int:
        """How many different frames a screen that flips this often shows if it never falls behind."""
        return len(np.unique(self.frame_at(np.arange(flip_s / 2, duration_s, flip_s))))


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    try:
        # A file object, so that a name can never be taken for a network address or an option.
        with path.open("rb") as file, av.open(file) as container:
            if not container.streams.video:
                raise UserError(f"{path} has no picture.")
            yield container
    except FFmpegError as error:
        raise UserError(
            f"{path} cannot be played ({error.strerror}). Export it again as an MP4 file."
        ) from error


def open_video(path: Path) -> Video:
    status = path.stat()
    return _probe(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=1024)
def _probe(path: Path, *_version: int) -> Video:
    with opened(path) as container:
        stream = container.streams.video[0]
        first = next(container.decode(stream), None)
        if first is None:
            raise UserError(f"{path} has no frames.")
        width = round(first.width * (stream.sample_aspect_ratio or 1))
        turns = round(first.rotation / 90) % 4
        size_px = (first.height, width) if turns % 2 else (width, first.height)
        has_sound = bool(container.streams.audio)
        nominal_s = 1 / float(stream.guessed_rate or 25)
        time_base = stream.time_base
    with opened(path) as container:
        stamps = _packet_stamps(container, path)
        if None in stamps or path.suffix.lower() not in _INDEXED_SUFFIXES:
            stamps = None  # in older containers, only decoding tells how many frames there are
    if stamps is None:
        with opened(path) as container:
            stamps = [frame.pts for frame in container.decode(video=0)]
    if None in stamps or len(set(stamps)) < len(stamps):
        times_s = (first.time or 0.0) + np.arange(len(stamps)) * nominal_s
    else:
        times_s = np.sort(stamps) * float(time_base)
    last_s = float(np.median(np.diff(times_s))) if len(times_s) > 1 else nominal_s
    duration_s = round(float(times_s[-1] - times_s[0]) + last_s, 6)
    if duration_s > MAX_DURATION_S:
        raise UserError(f"{path} is longer than the limit of {MAX_DURATION_S // 60} minutes.")
    return Video(path, size_px, times_s - times_s[0], float(times_s[0]), duration_s, turns, has_sound)


def _packet_stamps(container: Any, path: Path) -> list[Any]:
    """The picture's time stamps. A file that ends early is refused, since it would play as a shorter ad."""
    stream, stamps, end_s = container.streams.video[0], [], 0.0
    for packet in container.demux():
        if packet.size:
            end = (packet.pts or packet.dts or 0) + (packet.duration or 0)
            end_s = max(end_s, float(end * packet.time_base))
            if packet.stream.index == stream.index and not packet.is_discard:
                stamps.append(packet.pts)
    stated_s = (container.duration or 0) / av.time_base if path.suffix.lower() in _INDEXED_SUFFIXES else 0
    if container.format.name == "avi":
        stated_s = float(stream.frames * stream.time_base)
    if end_s < stated_s - _LENGTH_TOLERANCE_S:
        raise UserError(f"{path} is cut off after {end_s:.1f} of {stated_s:.1f} s. Copy or export it again.")
    return stamps


def find_videos(places: Sequence[Path]) -> list[Video]:
    """The videos in these files and folders, each folder in natural order."""
    paths: list[Path] = []
    for place in places:
        if place.is_dir():
            wanted = (*VIDEO_SUFFIXES, *_UNPLAYED_SUFFIXES)
            inside = [p for p in place.iterdir() if p.suffix.lower() in wanted and p.name[0] != "."]
            paths += sorted(inside, key=natural_key)
        else:
            paths.append(place)
    for path in paths:
        if path.suffix.lower() in _UNPLAYED_SUFFIXES:
            raise UserError(f"{path} is not in a format that can be shown. Export it as an MP4 file instead.")
    return [open_video(path) for path in paths]


def upright_pixels(video: Video, frame: Any, size_px: tuple[int, int]) -> NDArray:
    width, height = size_px[::-1] if video.quarter_turns % 2 else size_px
    pixels = frame.to_ndarray(width=width, height=height, format="rgba")
    return np.ascontiguousarray(np.rot90(pixels, video.quarter_turns))


def read_frames(video: Video, size_px: tuple[int, int] | None = None) -> Generator[NDArray]:
    """Every frame in order, upright, as rows of RGBA."""
    with opened(video.path) as container:
        container.streams.video[0].thread_type = "AUTO"
        for frame in container.decode(video=0):
            yield upright_pixels(video, frame, size_px or video.size_px)


def read_sound(video: Video, rate_hz: int) -> NDArray:
    """Stereo samples, the first of which belongs to the first frame."""
    sound = np.zeros((round(video.duration_s * rate_hz), 2), np.float32)
    resampler = av.AudioResampler("flt", "stereo", rate_hz)
    position = None
    with opened(video.path) as container:
        for source in container.decode(audio=0):
            due = round(((video.start_s if source.time is None else source.time) - video.start_s) * rate_hz)
            # Stamps are coarse, so follow them only across a real gap in the sound.
            if position is None or due - position > 0.03 * rate_hz:
                position = due
            source.pts = None
            for frame in resampler.resample(source):
                samples = frame.to_ndarray().reshape(-1, 2)
                start, end = np.clip([position, position + len(samples)], 0, len(sound))
                sound[start:end] = samples[start - position : end - position] if end > start else 0
                position += len(samples)
    return sound
