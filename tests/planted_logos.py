"""Made-up logos and pack shots, laid over footage at known places."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from adgaze.stimuli.video.writer import write_timed

KINDS = ("word", "emblem", "plate", "badge", "pack")
_FONTS = (
    *("DejaVuSans-Bold", "DejaVuSans", "DejaVuSerif-Bold", "DejaVuSerif-Italic", "DejaVuSansMono-Bold"),
    *("STIXGeneralBol", "STIXGeneralBolIta", "DejaVuSans-BoldOblique", "cmss10"),
)
_COLOURS = ("white", "#111111", "#d81e28", "#ffd200", "#0a3ca0", "#12873c", "#ff7a00", "#6a1b9a")
_CONTRASTING = (1, 0, 0, 1, 3, 0, 1, 0)


def _word(rng, colour, face):
    syllables = [rng.choice(list("bdfgklmnprstvz")) + rng.choice(list("aeiou")) for _ in range(3)]
    text = "".join(syllables)[: rng.integers(4, 7)]
    text = text.upper() if rng.random() < 0.5 else text.title()
    font = ImageFont.truetype(Path(matplotlib.get_data_path()) / "fonts/ttf" / f"{face}.ttf", 100)
    image = Image.new("RGBA", (700, 200))
    ImageDraw.Draw(image).text((20, 20), text, colour, font)
    return image.crop(image.getbbox())


def make_logo(kind, seed, rival=False):
    """RGBA. A `rival` has the same form, type and colours, and another name."""
    rng = np.random.default_rng(seed)
    first, face = rng.integers(len(_COLOURS)), rng.choice(_FONTS)
    colour, contrasting, third = _COLOURS[first], _COLOURS[_CONTRASTING[first]], _COLOURS[(first + 3) % 8]
    word = _word(np.random.default_rng([seed, rival]), colour if kind in KINDS[:2] else contrasting, face)
    if kind == "word":
        return word
    size = {"emblem": (420, 130), "plate": (360, 150), "badge": (300, 300), "pack": (260, 400)}[kind]
    image = Image.new("RGBA", size, colour if kind in ("plate", "pack") else (0, 0, 0, 0))
    draw = ImageDraw.Draw(image)
    middle = (280, 65) if kind == "emblem" else (size[0] // 2, size[1] // 2 - 90 * (kind == "pack"))
    if kind == "emblem":
        draw.regular_polygon((62, 65, 62), int(rng.integers(3, 7)), int(rng.integers(90)), third)
        draw.ellipse((42, 45, 82, 85), (0, 0, 0, 0))
    elif kind == "badge":
        draw.ellipse((0, 0, 299, 299), colour, contrasting, 14)
    elif kind == "pack":
        for _ in range(6):
            x, y, radius = rng.integers((20, 220, 15), (240, 380, 60))
            draw.ellipse((x - radius, y - radius, x + radius, y + radius), str(rng.choice(_COLOURS)))
    word.thumbnail((min(270, int(0.8 * size[0])), 100))
    image.alpha_composite(word, (middle[0] - word.width // 2, middle[1] - word.height // 2))
    return image


@cache
def scenery(seed):
    """A background of 320 by 180 pixels, with coarse and fine detail. Copy it before drawing on it."""
    rng = np.random.default_rng(seed)
    coarse, fine = (
        cv2.resize(rng.normal(size=(rows, 2 * rows, 3)), (320, 180), interpolation=cv2.INTER_CUBIC)
        for rows in (4, 24)
    )
    return np.clip(128 + 40 * coarse + 14 * fine, 0, 255).astype(np.uint8)


@dataclass
class Pose:
    x_px: float
    y_px: float
    width_px: float
    turn_deg: float = 0
    # About the upright and the level axis, seen from 2.5 times the logo's length.
    yaw_deg: float = 0
    pitch_deg: float = 0
    # The share of its width that something hides, from the right.
    covered: float = 0


def lay(frame, logo, pose):
    """Draws the logo into an RGB frame, and gives its box."""
    height = logo.height / logo.width
    flat = np.array([(-1, -height, 0), (1, -height, 0), (1, height, 0), (-1, height, 0)]) / 2
    tilted = flat @ cv2.Rodrigues(np.radians([pose.pitch_deg, pose.yaw_deg, 0.0]))[0].T
    seen = tilted[:, :2] / (1 + tilted[:, 2:] / (2.5 * max(height, 1)))
    seen *= pose.width_px / np.ptp(seen[:, 0])
    corners = seen @ cv2.getRotationMatrix2D((0, 0), pose.turn_deg, 1)[:, :2].T + (pose.x_px, pose.y_px)
    low = np.maximum(np.floor(corners.min(axis=0)), 0).astype(int)
    behind = frame[low[1] : int(corners[:, 1].max()) + 1, low[0] : int(corners[:, 0].max()) + 1]
    # It is drawn larger and averaged, as a camera would.
    finer = int(np.clip(logo.width / pose.width_px, 1, 6))
    source = np.float32([(0, 0), (logo.width, 0), logo.size, (0, logo.height)]) - 0.5
    matrix = cv2.getPerspectiveTransform(source, np.float32((corners - low) * finer - 0.5))
    pixels = np.array(logo.convert("RGBa"))
    pixels[:, round(logo.width * (1 - pose.covered)) :] = 0
    size = np.array(behind.shape[1::-1])
    drawn = cv2.resize(cv2.warpPerspective(pixels, matrix, size * finer), size, interpolation=cv2.INTER_AREA)
    behind[:] = np.minimum(drawn[..., :3] + behind * (1 - drawn[..., 3:] / 255), 255)
    return np.r_[corners.min(axis=0), np.ptp(corners, axis=0)]


def write_clip(path, frames, crf=26, preset="veryfast"):
    timed = ((number / 25, np.ascontiguousarray(frame)) for number, frame in enumerate(frames))
    write_timed(path, timed, Fraction(25), {"preset": preset, "crf": str(crf)})
    return path
