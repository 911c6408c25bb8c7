"""Whether two files hold one picture or one video, saved at another size or quality.

The answer errs towards no: that only keeps results apart, and the researcher can join them.
"""

import hashlib
from collections import deque
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from ...configs.study import Study
from ..still.pages import Page, render_page
from ..stimulus import StillStimulus, Stimulus, VideoStimulus
from ..video import Video, read_frames, read_sound
from .store import content_hash, remembered


class _Tolerance(NamedTuple):
    """After a blur of this width, two pictures may differ by this many levels of 255."""

    blur_px: float
    levels: int


# Changes with the method, so that its cached verdicts are given anew.
_METHOD = 1
_PAGE_ID_PX = 800
_THUMBNAIL_PX = 16
_THUMBNAIL_LIMIT = 16
# Shrunk further than this, small print could change and leave no trace.
_MOST_SHRUNK = 4
_LONGEST_PICTURE_PX = 2400
_LONGEST_FRAME_PX = 1280
# Resampling and compression leave fine ripples, which a blur removes. Changed print leaves blots.
# Colour is stored more coarsely than brightness.
_BRIGHTNESS = _Tolerance(blur_px=1.2, levels=10)
_COLOUR = _Tolerance(blur_px=3.0, levels=20)
_BROAD = _Tolerance(blur_px=8.0, levels=8)
# A codec's noise differs from frame to frame, so it cancels over a few.
_AVERAGED_FRAMES = 4
_SOUND_HZ = 4000
_SOUND_WINDOW_S = 0.25
_SOUND_LAG_S = 0.06
# In each window, two sounds may differ by this share of their level, and by what counts as silence.
_SOUND_ERROR = 0.5
_SILENCE = 0.003


def content_id(study: Study, stimulus: Stimulus) -> str:
    """Stays the same when a file is renamed, or a page moves within its PDF."""
    if stimulus.source is None:
        return ""
    path, index = stimulus.source
    sha256 = content_hash(study, path)
    if index is None or not isinstance(stimulus, StillStimulus):
        return sha256[:20]
    page = stimulus.page

    def of_pixels() -> str:
        return hashlib.sha256(render_page(page, page.size_at(_PAGE_ID_PX)).tobytes()).hexdigest()[:20]

    return remembered(study.cache_folder, ("page", sha256, index, page.size_px), of_pixels)


def is_reexport(study: Study, one: Stimulus, other: Stimulus) -> bool:
    if not one.source or not other.source or not _same_shape(one.size_px, other.size_px):
        return False
    if max(one.size_px[0], other.size_px[0]) > _MOST_SHRUNK * min(one.size_px[0], other.size_px[0]):
        return False
    key = "alike", _METHOD, sorted(content_id(study, each) for each in (one, other))
    if isinstance(one, StillStimulus) and isinstance(other, StillStimulus):
        first, second = (_thumbnail(study, each) for each in (one, other))
        if np.abs(first - second).max() > _THUMBNAIL_LIMIT:
            return False
        return remembered(study.cache_folder, key, lambda: same_picture(one.page, other.page))
    if isinstance(one, VideoStimulus) and isinstance(other, VideoStimulus):
        return remembered(study.cache_folder, key, lambda: same_video(one.video, other.video))
    return False


def _thumbnail(study: Study, stimulus: StillStimulus) -> NDArray:
    """Enough to rule out most pairs of pages without comparing them."""
    return _cached_thumbnail(study.cache_folder, content_id(study, stimulus), stimulus.page)


@lru_cache(maxsize=4096)
def _cached_thumbnail(cache_folder: Path, content: str, page: Page) -> NDArray:
    def draw() -> list[int]:
        picture = render_page(page, (16 * _THUMBNAIL_PX, 16 * _THUMBNAIL_PX))
        return list(picture.convert("L").reduce(16).tobytes())

    return np.array(remembered(cache_folder, ("thumbnail", content), draw))


def _same_shape(one: tuple[float, float], other: tuple[float, float]) -> bool:
    """Up to the rounding of the smaller one's sides, which a codec makes even."""
    return abs(one[0] * other[1] / (one[1] * other[0]) - 1) <= 2 / min(*one, *other)


def _common_size(one: tuple[int, int], other: tuple[int, int], longest_px: int) -> tuple[int, int]:
    smaller = min(one, other)
    scale = min(1, longest_px / max(smaller))
    return max(1, round(smaller[0] * scale)), max(1, round(smaller[1] * scale))


def _channels(pixels: NDArray) -> NDArray:
    return np.asarray(Image.fromarray(pixels).convert("RGB").convert("YCbCr"), np.int16)


def _worst_difference(difference: NDArray) -> float:
    """The strongest local difference between two pictures, as a share of what a re-export may have."""
    centred = Image.fromarray((difference + 128).clip(0, 255).astype(np.uint8))

    def share(image: Image.Image, tolerance: _Tolerance) -> float:
        blurred = np.asarray(image.filter(ImageFilter.GaussianBlur(tolerance.blur_px)), np.int16)
        return float(np.abs(blurred - 128).max()) / tolerance.levels

    return max(share(centred.getchannel(0), _BRIGHTNESS), share(centred, _COLOUR), share(centred, _BROAD))


def same_picture(one: Page, other: Page) -> bool:
    size_px = _common_size(one.size_px, other.size_px, _LONGEST_PICTURE_PX)
    first, second = (_channels(np.asarray(render_page(page, size_px))) for page in (one, other))
    return _worst_difference(first - second) <= 1


def same_video(one: Video, other: Video) -> bool:
    """Frame for frame, at the same times, and with the same sound."""
    if len(one.frame_times_s) != len(other.frame_times_s) or one.has_sound != other.has_sound:
        return False
    frame_s = one.duration_s / len(one.frame_times_s)
    if np.abs(one.frame_times_s - other.frame_times_s).max() > frame_s:
        return False
    size_px = _common_size(one.size_px, other.size_px, _LONGEST_FRAME_PX)
    with (
        closing(read_frames(one, size_px, True)) as ours,
        closing(read_frames(other, size_px, True)) as theirs,
    ):
        recent = deque(maxlen=_AVERAGED_FRAMES)
        for number, (first, second) in enumerate(zip(ours, theirs, strict=False), 1):
            recent.append(_channels(first) - _channels(second))
            is_due = number % _AVERAGED_FRAMES == 0 or number == len(one.frame_times_s)
            if is_due and _worst_difference(np.mean(recent, axis=0)) > 1:
                return False
    if not one.has_sound:
        return True
    first, second = (read_sound(each, _SOUND_HZ).mean(axis=1) for each in (one, other))
    return _same_sound(first, second)


def _same_sound(one: NDArray, other: NDArray) -> bool:
    from scipy.signal import correlate

    # Codecs delay the sound by up to a few of their frames.
    length = min(len(one), len(other))
    max_lag = round(_SOUND_LAG_S * _SOUND_HZ)
    padded = np.pad(other[:length], max_lag)
    lag = int(np.argmax(correlate(padded, one[:length], "valid")))
    one, other = one[:length], padded[lag : lag + length]
    starts = np.arange(0, length, round(_SOUND_WINDOW_S * _SOUND_HZ))
    counts = np.diff(starts, append=length)
    level, error = (np.sqrt(np.add.reduceat(wave**2, starts) / counts) for wave in (one, one - other))
    return bool((error <= _SOUND_ERROR * level + _SILENCE).all())
