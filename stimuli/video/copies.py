"""Copies of masters that are too heavy to play smoothly, or that a browser would not play.

A copy has one frame for each of its master's, at the same time, and fills the same rectangle. So all that is
logged about it is true of the master, and nothing but playing ever opens it.
"""

import math
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from ...core.cached import is_whole_film
from ...core.errors import UserError
from ...core.files import file_hash, replacing
from ...core.progress import track
from . import Video, first_frame, opened, read_frames, read_sound
from .colour import exceeds_screen, states_matrix
from .writer import SoundTrack, write_timed

# Raise this when the same file would be shown differently, so that copies and flash counts are made anew.
PICTURE_VERSION = 1
_LIGHT_CODECS = ("h264", "vp8", "vp9", "mpeg1video", "mpeg2video", "mpeg4", "theora", "wmv2", "wmv3")
_LIGHT_PIXELS = ("yuv420p", "yuvj420p")
_MAX_BITS_PER_S = 40e6
# Scaling down while playing costs little up to this many pixels for each one shown.
_MAX_SURPLUS = 1.5
# What Chrome and Edge play on every system: by the container, the codecs of picture and of sound.
_BROWSER_CODECS = {
    ".mp4": (("h264",), ("aac", "mp3float")),
    ".webm": (("vp8", "vp9"), ("opus", "vorbis")),
}
_X264 = {"preset": "veryfast", "crf": "15", "tune": "fastdecode"}
_SOUND_HZ = 48000


class _Needs(NamedTuple):
    """For whom a file needs a copy, whatever its size."""

    window: bool
    browser: bool


def screen_copy(video: Video, box_px: tuple[int, int], cache_folder: Path) -> Video:
    """What the window plays to fit a video into this box: the video itself, or a copy that is made once."""
    return _playable(video, box_px, cache_folder, _needs(video).window)


def browser_copy(video: Video, box_px: tuple[int, int], cache_folder: Path) -> Video:
    """The same for the browser."""
    return _playable(video, box_px, cache_folder, _needs(video).browser)


@lru_cache(maxsize=1024)
def _needs(video: Video) -> _Needs:
    with opened(video.path) as container:
        codec = container.streams.video[0].codec_context
        frame = first_frame(container, video.path)
        if codec.codec_tag in ("dvh1", "dvhe") and not exceeds_screen(frame):
            raise UserError(
                f"{video.path} is Dolby Vision alone, whose colours only Dolby's players know. "
                "Ask for its HDR10 or SDR version."
            )
        is_heavy = (
            codec.name not in _LIGHT_CODECS
            or frame.format.name not in _LIGHT_PIXELS
            or frame.interlaced_frame
            or exceeds_screen(frame)
            or (frame.width, frame.height) != video.size_px
            or video.quarter_turns != 0
            or container.format.name == "mxf"
            or 8 * video.path.stat().st_size > _MAX_BITS_PER_S * video.duration_s
        )
        pictures, sounds = _BROWSER_CODECS.get(video.path.suffix.lower(), ((), ()))
        tracks = [stream.codec_context for stream in container.streams.audio]
        suits_browser = (
            codec.name in pictures
            and codec.profile != "High 4:4:4 Predictive"
            and all(track and track.name in sounds and track.channels <= 2 for track in tracks)
            # Browsers differ in what they assume, and count time from the file's zero.
            and states_matrix(frame)
            and abs(video.start_s) < 0.05
        )
    return _Needs(window=is_heavy, browser=is_heavy or not suits_browser)


def _playable(video: Video, box_px: tuple[int, int], cache_folder: Path, needs_copy: bool) -> Video:
    scale = min(1, box_px[0] / video.size_px[0], box_px[1] / video.size_px[1])
    if not needs_copy and scale**2 * _MAX_SURPLUS >= 1:
        return video
    width, height = (2 * math.ceil(round(side * scale) / 2) for side in video.size_px)
    path = cache_folder / "videos" / f"{_content_hash(video)[:20]}-{width}x{height}-{PICTURE_VERSION}.mp4"
    if not is_whole_film(path):
        _write_copy(video, (width, height), path)
    return replace(video, path=path, size_px=(width, height), start_s=0.0, quarter_turns=0)


@lru_cache(maxsize=1024)
def _content_hash(video: Video) -> str:
    return file_hash(video.path)


def _write_copy(video: Video, size_px: tuple[int, int], path: Path) -> None:
    times_s = video.frame_times_s.tolist()
    sound = SoundTrack(read_sound(video, _SOUND_HZ), _SOUND_HZ) if video.has_sound else None
    frames = track(read_frames(video, size_px, fine=True), f"Preparing {video.path.name}", len(times_s))
    fps = Fraction(1 / (video.duration_s - times_s[-1])).limit_denominator(1001)
    try:
        with replacing(path) as temporary:
            timed = ((time_s, pixels) for pixels, time_s in zip(frames, times_s, strict=False))
            write_timed(temporary, timed, fps, _X264, sound)
    except OSError as error:
        raise UserError(
            f"The copy of {video.path.name} for this screen cannot be written to {path.parent}: "
            f"{error.strerror}. See that the disk has room, and that the folder may be written to."
        ) from error
