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
from av.video.reformatter import VideoReformatter
from numpy.typing import ArrayLike, NDArray

from ...core.errors import UserError
from ...core.files import natural_key
from ..names import file_id
from .colour import screen_pixels
from .decoding import decoded, deinterlaced
from .ending import sign_of_cut
from .sound import stereo_sound

VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".qt", ".mxf", ".mkv", ".webm", ".avi", ".wmv", ".asf", ".ogv"),
    *(".mpg", ".mpeg", ".vob", ".ts", ".mts", ".m2ts", ".flv", ".f4v", ".3gp", ".dv"),
)
# These state no length, so one that is cut cleanly between two frames passes for a shorter video.
LENGTHLESS_SUFFIXES = (".mpg", ".mpeg", ".vob", ".ts", ".mts", ".m2ts", ".dv")
MAX_DURATION_S = 3600
# Videos that we do not play. Passing over one would leave an ad out of the study unnoticed.
_UNPLAYED_SUFFIXES = (".gif", ".r3d", ".braw")
# These state their length and have a packet for each frame.
_INDEXED_SUFFIXES = (".mp4", ".m4v", ".mov", ".qt", ".f4v", ".3gp", ".mxf", ".mkv", ".webm")
_LENGTH_TOLERANCE_S = 0.5
# An undamaged file may hold this many packets that give no picture.
_LOST_FRAMES = 2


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
    # What shows that the file lacks its end, if anything does.
    sign_of_cut: str = ""
    # Sets its id apart from that of another block's file of the same name.
    prefix: str = ""
    # The numbers of the frames at which decoding can begin. Empty where the file does not say.
    key_frames: tuple[int, ...] = ()

    @property
    def id(self) -> str:
        return self.prefix + file_id(self.path)

    @property
    def frames_per_s(self) -> float:
        return len(self.frame_times_s) / self.duration_s

    def as_stored(self, size_px: tuple[int, int]) -> tuple[int, int]:
        """The width and height that a frame must have, to be this size once it is upright."""
        width, height = size_px
        return (height, width) if self.quarter_turns % 2 else (width, height)

    def may_end_at(self, frame: int) -> bool:
        """Whether the file can be undamaged if this is the last frame that it gives."""
        return frame >= max(len(self.frame_times_s) - 1 - _LOST_FRAMES, 0)

    def frame_at(self, time_s: ArrayLike) -> Any:
        return np.maximum(np.searchsorted(self.frame_times_s, np.add(time_s, 1e-6), side="right") - 1, 0)

    def frames_due(self, duration_s: float, flip_s: float) -> int:
        """How many different frames a screen that flips this often shows if it never falls behind."""
        return len(np.unique(self.frame_at(np.arange(flip_s / 2, duration_s, flip_s))))


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    if not path.stat().st_size:  # FFmpeg would seek to before its start
        raise UserError(f"{path} is empty. Copy or export it again.")
    try:
        # A file object, so that a name can never be taken for a network address or an option.
        with path.open("rb") as file, av.open(file) as container:
            if not container.streams.video:
                raise UserError(f"{path} has no picture.")
            yield container
    except FFmpegError as error:
        raise UserError(
            f"{path} cannot be played ({error.strerror}). It is damaged or no video. Copy or export it again."
        ) from error


def open_video(path: Path, *, cut_ok: bool = False) -> Video:
    """`cut_ok` takes a file with a ragged end as it is, since people may have watched it that way."""
    status = path.stat()
    video = _probe(path, status.st_mtime_ns, status.st_size)
    if video.sign_of_cut and not cut_ok:
        raise UserError(
            f"{path} is cut off after {video.duration_s:.1f} s: {video.sign_of_cut}. Copy or export it again."
        )
    return video


def first_frame(container: Any, path: Path) -> Any:
    frame = next(decoded(container), None)
    if frame is None:
        raise UserError(f"{path} has no frames.")
    return frame


@lru_cache(maxsize=1024)
def _probe(path: Path, *_version: int) -> Video:
    with opened(path) as container:
        stream = container.streams.video[0]
        first = first_frame(container, path)
        width = round(first.width * (stream.sample_aspect_ratio or 1))
        turns = round(first.rotation / 90) % 4
        size_px = (first.height, width) if turns % 2 else (width, first.height)
        has_sound = bool(container.streams.audio)
        nominal_s = 1 / float(stream.guessed_rate or 25)
        time_base = stream.time_base
    with opened(path) as container:
        stamps, key_stamps = _packet_stamps(container, path)
        if None in stamps or path.suffix.lower() not in _INDEXED_SUFFIXES:
            stamps = None  # in older containers, only decoding tells how many frames there are
        elif container.format.name == "mxf" and min(stamps) != first.pts:
            stamps = None  # cut from a longer film, it opens with frames that cannot be decoded
    damaged = []
    if stamps is None:
        key_stamps = []
        with opened(path) as container:
            stamps, damaged = _frame_stamps(container)
    if None in stamps or len(set(stamps)) < len(stamps):
        times_s = (first.time or 0.0) + np.arange(len(stamps)) * nominal_s
    else:
        times_s = np.sort(stamps) * float(time_base)
    last_s = float(np.median(np.diff(times_s))) if len(times_s) > 1 else nominal_s
    duration_s = round(float(times_s[-1] - times_s[0]) + last_s, 6)
    if duration_s > MAX_DURATION_S:
        raise UserError(f"{path} is longer than the limit of {MAX_DURATION_S // 60} minutes.")
    start_s = float(times_s[0])
    times_s = times_s - start_s
    with opened(path) as container:
        sign = sign_of_cut(path, container, times_s, damaged)
    key_frames = tuple(np.searchsorted(np.sort(stamps), key_stamps).tolist()) if key_stamps else ()
    return Video(path, size_px, times_s, start_s, duration_s, turns, has_sound, sign, key_frames=key_frames)


def _frame_stamps(container: Any) -> tuple[list[Any], list[int]]:
    """The stamps of the decoded frames, and the numbers of those that the decoder had to patch up."""
    stamps, damaged = [], []
    for number, frame in enumerate(decoded(container)):
        stamps.append(frame.pts)
        if frame.is_corrupt:
            damaged.append(number)
    return stamps, damaged


def _packet_stamps(container: Any, path: Path) -> tuple[list[Any], list[Any]]:
    """The time stamps of all frames, and of the key frames.

    A file that ends early is refused, since it would play as a shorter ad.
    """
    stream = container.streams.video[0]
    stamps = []
    key_stamps = []
    end_s = 0.0
    for packet in container.demux():
        if packet.size:
            end = (packet.pts or packet.dts or 0) + (packet.duration or 0)
            end_s = max(end_s, float(end * packet.time_base))
            if packet.stream.index == stream.index and not packet.is_discard:
                stamps.append(packet.pts)
                if packet.is_keyframe:
                    key_stamps.append(packet.pts)
    states_length = path.suffix.lower() in (*_INDEXED_SUFFIXES, ".flv")
    stated_s = (container.duration or 0) / av.time_base if states_length else 0
    if container.format.name == "avi":
        stated_s = float(stream.frames * stream.time_base)
    if end_s < stated_s - _LENGTH_TOLERANCE_S:
        raise UserError(f"{path} is cut off after {end_s:.1f} of {stated_s:.1f} s. Copy or export it again.")
    return stamps, key_stamps


def find_videos(places: Sequence[Path], *, cut_ok: bool = False) -> list[Video]:
    return [open_video(path, cut_ok=cut_ok) for path in video_files(places)]


def video_files(places: Sequence[Path]) -> list[Path]:
    """The videos in these files and folders, each folder in natural order."""
    paths: list[Path] = []
    for place in places:
        if place.is_dir():
            wanted = (*VIDEO_SUFFIXES, *_UNPLAYED_SUFFIXES)
            visible = [path for path in place.iterdir() if not path.name.startswith(".")]
            inside = [path for path in visible if path.suffix.lower() in wanted]
            paths += sorted(inside, key=natural_key)
        else:
            paths.append(place)
    for path in paths:
        if path.suffix.lower() in _UNPLAYED_SUFFIXES:
            raise UserError(f"{path} is not in a format that can be shown. Export it as an MP4 file instead.")
    return paths


def upright_pixels(
    video: Video,
    frame: Any,
    size_px: tuple[int, int],
    fine: bool = False,
    scaler: VideoReformatter | None = None,
) -> NDArray:
    pixels = screen_pixels(frame, video.as_stored(size_px), fine, scaler)
    return np.ascontiguousarray(np.rot90(pixels, video.quarter_turns))


def read_frames(
    video: Video, size_px: tuple[int, int] | None = None, fine: bool = False
) -> Generator[NDArray]:
    """Every frame in order, upright, as rows of RGBA. `fine` is for pictures that will be kept."""
    scaler = VideoReformatter()
    count = 0
    with opened(video.path) as container:
        container.streams.video[0].codec_context.thread_type = "AUTO"
        for frame in deinterlaced(decoded(container)):
            yield upright_pixels(video, frame, size_px or video.size_px, fine, scaler)
            count += 1
    if not video.may_end_at(count - 1):
        raise UserError(
            f"{video.path} is damaged: {count} of its {len(video.frame_times_s)} frames can be read. "
            "Copy or export it again."
        )


def read_sound(video: Video, rate_hz: int) -> NDArray:
    """Stereo samples within -1 to 1, the first of which belongs to the first frame."""
    with opened(video.path) as container:
        if any(stream.codec_context is None for stream in container.streams.audio[:1]):
            raise UserError(f"{video.path} has sound of an unknown kind. Ask for it with PCM or AAC sound.")
        return stereo_sound(container, video.start_s, video.duration_s, rate_hz)
