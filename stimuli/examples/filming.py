"""Films sprites over a panning backdrop, and plays a tune to it.

Each picture is turned into video's own colours once, and frames are put together in those. Converting
every frame from RGB would take longer than drawing and encoding it.
"""

from collections.abc import Iterable
from fractions import Fraction
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import av
import cv2
import numpy as np
from av.video.frame import PictureType
from numpy.typing import NDArray
from PIL import Image

from ..video.writer import SoundTrack, writing_mp4

# From red, green, blue and 1 to Y, Cb and Cr, in BT.709's limited range.
_TO_YUV = np.array(
    [
        [0.18259, 0.61423, 0.06201, 16],
        [-0.10064, -0.33857, 0.43922, 128],
        [0.43922, -0.39894, -0.04027, 128],
    ]
)
# One quantizer throughout saves looking ahead, and frequent key frames make any picture quick to find.
# One thread is enough, since the examples are filmed several at a time.
_X264 = {"preset": "ultrafast", "qp": "23", "g": "75", "bf": "0", "threads": "1"}
# The highest note is under 700 Hz.
_TUNE_HZ = 8000
_TUNE_BITS_PER_S = 16_000
_SCALE_SEMITONES = [0, 2, 4, 7, 9, 12]
_NOTES = 16


class Planes(NamedTuple):
    """Brightness, and the two colours side by side for each square of four pixels."""

    luma: NDArray
    chroma: NDArray


def _planes(levels: NDArray) -> Planes:
    """Of rows of Y, Cb and Cr, whose size is even."""
    halved = cv2.resize(levels, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    chroma = cv2.merge(cv2.split(halved)[1:]).reshape(len(halved), -1)
    return Planes(cv2.extractChannel(levels, 0), chroma)


class Sprite:
    """A picture that is partly transparent."""

    def __init__(self, picture: Image.Image) -> None:
        self.width, self.height = picture.size
        opacity = np.asarray(picture.getchannel("A").convert("RGB"))
        colour = cv2.transform(np.asarray(picture.convert("RGB")), _TO_YUV)
        self._ink = cv2.multiply(colour, opacity, scale=1 / 255)
        self._transparency = 255 - opacity
        self._padded: dict[tuple[int, int], tuple[Planes, Planes]] = {}

    def planes(self, left_px: int, top_px: int) -> tuple[Planes, Planes]:
        """Its ink and its transparency, with these margins and an even size."""
        if (left_px, top_px) not in self._padded:
            margins = top_px, (top_px + self.height) % 2, left_px, (left_px + self.width) % 2
            ink = cv2.copyMakeBorder(self._ink, *margins, cv2.BORDER_CONSTANT, value=(0, 0, 0))
            clear = cv2.copyMakeBorder(
                self._transparency, *margins, cv2.BORDER_CONSTANT, value=(255, 255, 255)
            )
            self._padded[left_px, top_px] = _planes(ink), _planes(clear)
        return self._padded[left_px, top_px]


class Frame:
    def __init__(self, rows: NDArray) -> None:
        """`rows` are in the NV12 layout: those of luma, and then half as many of chroma."""
        self.rows = rows
        height_px = 2 * len(rows) // 3
        self._planes = Planes(rows[:height_px], rows[height_px:])

    @classmethod
    def of(cls, picture: Image.Image) -> "Frame":
        return ShotBackdrop(picture).view(0, picture.width)

    def paste(self, sprite: Sprite, left_px: int, top_px: int) -> None:
        """The sprite must lie within the frame."""
        # Colour is kept for squares of four pixels, so the sprite is padded to begin at a square's corner.
        ink, transparency = sprite.planes(left_px % 2, top_px % 2)
        left_px -= left_px % 2
        top_px -= top_px % 2
        _blend(self._planes.luma, ink.luma, transparency.luma, left_px, top_px)
        _blend(self._planes.chroma, ink.chroma, transparency.chroma, left_px, top_px // 2)


def _blend(plane: NDArray, ink: NDArray, transparency: NDArray, left: int, top: int) -> None:
    height, width = ink.shape
    under = plane[top : top + height, left : left + width]
    cv2.multiply(under, transparency, under, scale=1 / 255)
    cv2.add(under, ink, under)


class ShotBackdrop:
    """An RGB picture of an even size. It may be wider than the film, so that the camera can pan."""

    def __init__(self, picture: Image.Image) -> None:
        self._planes = _planes(cv2.transform(np.asarray(picture), _TO_YUV))

    def view(self, left_px: int, width_px: int) -> Frame:
        luma, chroma = self._planes
        even_px = left_px - left_px % 2
        return Frame(
            np.vstack([luma[:, left_px : left_px + width_px], chroma[:, even_px : even_px + width_px]])
        )


class Take(NamedTuple):
    """A stretch of film. Its frames play in a loop if they are fewer than its length."""

    frames: Iterable[Frame]
    length: int


def write_film(path: Path, takes: Iterable[Take], fps: int, sound: SoundTrack) -> None:
    """A loop is encoded once, since each round can begin anew at its key frame."""
    with writing_mp4(path, Fraction(fps), _X264, sound) as track:
        packets: list[av.Packet] = []
        # For each frame of the film, the number of its packet.
        order: list[int] = []
        encoded = 0
        for take in takes:
            first = encoded
            for frame in take.frames:
                picture = av.VideoFrame.from_numpy_buffer(frame.rows, format="nv12")
                if encoded == first:
                    picture.pict_type = PictureType.I
                packets += track.encode(picture, encoded / fps)
                encoded += 1
            order += islice(cycle(range(first, encoded)), take.length)
        packets += track.flush()
        for number, at in enumerate(order):
            track.write_at(packets[at], number / fps)


def jingle(duration_s: float, seed: int) -> SoundTrack:
    """Plucked notes of a pentatonic scale over a bass."""
    rng = np.random.default_rng(seed)
    note_s = rng.uniform(0.22, 0.34)
    root_hz = rng.uniform(220, 330)
    tune_hz = root_hz * 2 ** (rng.choice(_SCALE_SEMITONES, _NOTES) / 12)
    time_s = np.arange(round(duration_s * _TUNE_HZ)) / _TUNE_HZ
    melody = np.resize(_plucked(tune_hz, note_s), len(time_s))
    bass = np.resize(_plucked(tune_hz / 2, 4 * note_s), len(time_s))
    fading = np.minimum(1, duration_s - time_s)
    samples = 0.15 * (melody + bass) * fading
    return SoundTrack(samples[:, None], _TUNE_HZ, _TUNE_BITS_PER_S, coder="fast")


def _plucked(tune_hz: NDArray, note_s: float) -> NDArray:
    """The tune, played once."""
    time_s = np.arange(0, note_s, 1 / _TUNE_HZ, dtype=np.float32)
    notes = np.sin(2 * np.pi * tune_hz[:, None].astype(np.float32) * time_s) * np.exp(-5 * time_s / note_s)
    return notes.ravel()
