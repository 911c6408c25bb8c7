"""Clips whose frames carry their own number, as a row of black and white blocks."""

import numpy as np
from PIL import Image

BITS = 8


def numbered_frame(number, size_px=(320, 240)):
    blocks = np.array([[255 * (number >> bit & 1) for bit in range(BITS)]], np.uint8)
    return Image.fromarray(blocks).resize(size_px, Image.Resampling.NEAREST).convert("RGB")


def read_number(image):
    row = np.asarray(image.convert("L"))[image.height // 2]
    return sum(int(row[int((bit + 0.5) * image.width / BITS)] > 127) << bit for bit in range(BITS))


def clicks(duration_s, at_s, rate_hz=44100):
    sound = np.zeros(round(duration_s * rate_hz))
    for time_s in at_s:
        sound[round(time_s * rate_hz) :][:882] = 0.8 * np.sin(np.arange(882) * 2 * np.pi * 1000 / rate_hz)
    return sound
