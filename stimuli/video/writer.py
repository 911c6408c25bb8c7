"""Writes MP4 files."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from numpy.typing import NDArray
from PIL import Image

from .colour import BT709, FINE

SOUND_HZ = 44100
# Whole ticks for a frame at every usual rate.
_TICKS_PER_S = 120_000


def write_video(
    path: Path, frames: Iterator[Image.Image], fps: Fraction, sound: NDArray | None = None, fine: bool = False
) -> None:
    """An MP4 file of RGB pictures of one even size, with mono sound at 44.1 kHz.

    `fine` takes longer, and keeps small print legible.
    """
    options = {"preset": "veryfast", "crf": "20"} if fine else {"preset": "ultrafast", "crf": "26"}
    timed = ((float(number / fps), np.asarray(image)) for number, image in enumerate(frames))
    write_timed(path, timed, fps, options, None if sound is None else sound[:, None], SOUND_HZ)


def write_timed(
    path: Path,
    frames: Iterable[tuple[float, NDArray]],
    fps: Fraction,
    options: dict[str, str],
    sound: NDArray | None,
    sound_hz: int,
) -> None:
    """H.264 that states its colours, from rows of RGB or RGBA and the time at which each appears.

    `options` are x264's. `sound` has a column for each of one or two channels.
    """
    reformatter = VideoReformatter()
    tick_s = Fraction(1, _TICKS_PER_S)
    with path.open("wb") as file, av.open(file, "w", format="mp4") as container:
        picture: Any = container.add_stream("libx264", fps, options=options, time_base=tick_s)
        codec = picture.codec_context
        codec.colorspace = codec.color_primaries = codec.color_trc = BT709
        codec.color_range, codec.time_base = ColorRange.MPEG, tick_s
        layout = "stereo" if sound is not None and sound.shape[1] == 2 else "mono"
        audio: Any = None
        if sound is not None:
            audio = container.add_stream("aac", sound_hz, layout=layout, bit_rate=128_000 * sound.shape[1])

        def mux(packets: list[Any]) -> None:
            for packet in packets:
                packet.duration = round(1 / (fps * packet.time_base))  # or the last frame has none
                container.mux(packet)

        for index, (time_s, pixels) in enumerate(frames):
            if index == 0:
                codec.height, codec.width = pixels.shape[:2]
            frame = reformatter.reformat(
                av.VideoFrame.from_numpy_buffer(pixels, format="rgb24" if pixels.shape[2] == 3 else "rgba"),
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                interpolation=FINE,
            )
            frame.pts, frame.time_base = round(time_s * _TICKS_PER_S), tick_s
            mux(picture.encode(frame))
        mux(picture.encode())
        if sound is not None:
            samples = av.AudioFrame.from_ndarray(np.ascontiguousarray(sound.T, np.float32), "fltp", layout)
            samples.sample_rate, samples.pts = sound_hz, 0
            container.mux(audio.encode(samples) + audio.encode())
