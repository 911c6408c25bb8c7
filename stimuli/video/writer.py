"""Writes MP4 files."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from numpy.typing import NDArray
from PIL import Image

from .colour import BT709, FINE

SOUND_HZ = 44100
# Whole ticks for a frame at every usual rate.
_TICKS_PER_S = 120_000
_TICK_S = Fraction(1, _TICKS_PER_S)


class SoundTrack(NamedTuple):
    # A column for each of one or two channels.
    samples: NDArray
    rate_hz: int
    # For each channel.
    bits_per_s: int = 128_000
    # FFmpeg's way to AAC. "fast" will do for plain tones, or with bits to spare.
    coder: str = "twoloop"

    @property
    def layout(self) -> str:
        return "stereo" if self.samples.shape[1] == 2 else "mono"


def write_video(
    path: Path, frames: Iterator[Image.Image], fps: Fraction, sound: NDArray | None = None, fine: bool = False
) -> None:
    """An MP4 file of RGB pictures of one even size, with mono sound at 44.1 kHz.

    `fine` takes longer, and keeps small print legible.
    """
    options = {"preset": "veryfast", "crf": "20"} if fine else {"preset": "ultrafast", "crf": "26"}
    timed = ((float(number / fps), np.asarray(image)) for number, image in enumerate(frames))
    write_timed(path, timed, fps, options, None if sound is None else SoundTrack(sound[:, None], SOUND_HZ))


def write_timed(
    path: Path,
    frames: Iterable[tuple[float, NDArray]],
    fps: Fraction,
    options: dict[str, str],
    sound: SoundTrack | None = None,
) -> None:
    """From rows of RGB or RGBA and the time at which each appears. `options` are x264's."""
    reformatter = VideoReformatter()
    with writing_mp4(path, fps, options, sound) as track:
        for time_s, pixels in frames:
            frame = reformatter.reformat(
                av.VideoFrame.from_numpy_buffer(pixels, format="rgb24" if pixels.shape[2] == 3 else "rgba"),
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                interpolation=FINE,
            )
            track.write(track.encode(frame, time_s))
        track.write(track.flush())


class PictureTrack:
    """H.264 that states its colours. Its frames are in BT.709's limited range."""

    def __init__(self, container: Any, fps: Fraction, options: dict[str, str]) -> None:
        self._container = container
        self._frame_s = float(1 / fps)
        self._stream = container.add_stream("libx264", fps, options=options, time_base=_TICK_S)
        codec = self._stream.codec_context
        codec.colorspace = codec.color_primaries = codec.color_trc = BT709
        codec.color_range = ColorRange.MPEG
        codec.time_base = _TICK_S
        # A frame is then encoded while the next is being made.
        codec.thread_type = "FRAME"

    def encode(self, frame: av.VideoFrame, time_s: float) -> list[av.Packet]:
        """The packets that are ready, which may be of earlier frames."""
        codec = self._stream.codec_context
        if not codec.is_open:
            codec.width, codec.height = frame.width, frame.height
            codec.pix_fmt = frame.format.name
        frame.pts = round(time_s * _TICKS_PER_S)
        frame.time_base = _TICK_S
        return self._stream.encode(frame)

    def flush(self) -> list[av.Packet]:
        """The remaining packets."""
        return self._stream.encode()

    def write(self, packets: Iterable[Any]) -> None:
        for packet in packets:
            packet.duration = round(self._frame_s / packet.time_base)  # or the last frame has none
            self._container.mux(packet)

    def write_at(self, packet: av.Packet, time_s: float) -> None:
        """Show a frame at a time other than its own. The encoder must not reorder frames."""
        copy = av.Packet(bytes(packet))
        copy.stream = self._stream
        copy.is_keyframe = packet.is_keyframe
        copy.time_base = _TICK_S
        copy.pts = copy.dts = round(time_s * _TICKS_PER_S)
        self.write([copy])


@contextmanager
def writing_mp4(
    path: Path, fps: Fraction, options: dict[str, str], sound: SoundTrack | None
) -> Iterator[PictureTrack]:
    with path.open("wb") as file, av.open(file, "w", format="mp4") as container:
        track = PictureTrack(container, fps, options)
        sound_stream = _sound_stream(container, sound) if sound else None
        yield track
        if sound:
            container.mux(_sound_packets(sound_stream, sound))


def _sound_stream(container: Any, sound: SoundTrack) -> Any:
    channels = sound.samples.shape[1]
    options = {"aac_coder": sound.coder}
    return container.add_stream(
        "aac", sound.rate_hz, options, layout=sound.layout, bit_rate=sound.bits_per_s * channels
    )


def _sound_packets(stream: Any, sound: SoundTrack) -> list[Any]:
    planes = np.ascontiguousarray(sound.samples.T, np.float32)
    frame = av.AudioFrame.from_ndarray(planes, "fltp", sound.layout)
    frame.sample_rate = sound.rate_hz
    frame.pts = 0
    return stream.encode(frame) + stream.encode()
