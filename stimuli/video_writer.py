"""Writes MP4 files."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray
from PIL import Image

SOUND_HZ = 44100


def write_video(
    path: Path, frames: Iterator[Image.Image], fps: Fraction, sound: NDArray | None = None, fine: bool = False
) -> None:
    """An MP4 file of RGB pictures of one even size, with mono sound at 44.1 kHz.

    `fine` takes longer, and keeps small print legible.
    """
    options = {"preset": "veryfast", "crf": "20"} if fine else {"preset": "ultrafast", "crf": "26"}
    with path.open("wb") as file, av.open(file, "w", format="mp4") as container:
        picture: Any = container.add_stream("libx264", fps, options=options)
        audio: Any = None if sound is None else container.add_stream("aac", SOUND_HZ, layout="mono")
        for index, image in enumerate(frames):
            if index == 0:
                picture.width, picture.height = image.size
            frame = av.VideoFrame.from_numpy_buffer(np.asarray(image), format="rgb24")
            container.mux(picture.encode(frame))
        container.mux(picture.encode())
        if sound is not None:
            samples = av.AudioFrame.from_ndarray(sound.astype(np.float32)[None], "fltp", "mono")
            samples.sample_rate, samples.pts = SOUND_HZ, 0
            container.mux(audio.encode(samples) + audio.encode())
