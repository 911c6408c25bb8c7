"""The pictures above the example articles."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw

from .brands import gradient

# Drawn large, and smoothed by reducing.
_SIZE = _WIDTH, _HEIGHT = 1920, 960
Draw = ImageDraw.ImageDraw
Rng = np.random.Generator


def _disc(draw: Draw, x: float, y: float, radius: float, fill: str) -> None:
    draw.ellipse((x - radius, y - radius, x + radius, y + radius), fill=fill)


def _hills(draw: Draw, rng: Rng, top: float, colours: list[str]) -> None:
    x = np.arange(0, _WIDTH + 20, 20)
    for depth, colour in enumerate(colours):
        y = top + 90 * depth + 45 * np.sin(x / rng.uniform(220, 380) + rng.uniform(0, 6))
        draw.polygon([*zip(x.tolist(), y, strict=True), _SIZE, (0, _HEIGHT)], fill=colour)


def _clouds(draw: Draw, rng: Rng) -> None:
    for x, y in zip((250, 900, 1600), rng.uniform(90, 220, 3), strict=True):
        for step, radius in enumerate((38, 60, 50, 34)):
            _disc(draw, x + 55 * step, y - radius, radius, "#f7fafc")


def _tree(draw: Draw, rng: Rng, x: float, y: float, size: float, apples: int = 0) -> None:
    draw.rectangle((x - size / 10, y - size, x + size / 10, y), fill="#5b4030")
    for colour in ("#2f6b3c", "#387a45", "#44894e"):
        for right, up in rng.uniform(-0.42, 0.42, (4, 2)):
            _disc(draw, x + right * size, y - (1.3 + 0.7 * up) * size, 0.42 * size, colour)
    for right, up in rng.uniform(-0.55, 0.55, (apples, 2)):
        _disc(draw, x + right * size, y - (1.3 + 0.7 * up) * size, size / 20, "#d8452f")


def _footbridge(draw: Draw, rng: Rng) -> None:
    _clouds(draw, rng)
    _hills(draw, rng, 400, ["#a9c4b5", "#86b08a", "#679c66"])
    draw.polygon([(880, 590), (1060, 590), (1650, _HEIGHT), (250, _HEIGHT)], fill="#5c9fc4")
    for x, y in rng.uniform((720, 740), (1130, 950), (16, 2)):
        draw.line((x, y, x + 70, y), fill="#b7dbee", width=4)
    for x, y, size in ((110, 720, 170), (290, 640, 110), (1690, 650, 120), (1850, 740, 180)):
        _tree(draw, rng, x, y, size)
    x = np.linspace(380, 1540, 25)
    bow = 1 - ((x - 960) / 580) ** 2
    deck, arch = 720 - 35 * bow, 720 - 330 * bow
    for line in zip(x, deck, x, arch, strict=True):
        draw.line(line, fill="#e8edf0", width=5)
    for left, colour in ((700, "#c8442f"), (760, "#f0b429"), (1080, "#24476b"), (1270, "#7a3f78")):
        draw.rounded_rectangle((left, 618, left + 26, 692), 10, fill=colour)
        _disc(draw, left + 13, 602, 13, "#8a5a40")
    for y, colour in ((arch, "#ffffff"), (deck, "#39454f")):
        draw.line([*zip(x, y, strict=True)], fill=colour, width=22, joint="curve")


def _library(draw: Draw, rng: Rng) -> None:
    colours = ["#b5483a", "#2f6690", "#e0a93b", "#3f7d5c", "#5d4a7e", "#d9774b", "#33414d"]
    for floor in (290, 590, 890):
        x = 60.0
        while x < _WIDTH - 260:
            colour = colours[rng.integers(len(colours))]
            kind = rng.integers(12)
            if kind == 0:  # a toolbox
                draw.rounded_rectangle((x + 70, floor - 160, x + 170, floor - 90), 16, None, "#33414d", 12)
                draw.rounded_rectangle((x + 20, floor - 120, x + 220, floor), 12, colour)
                draw.line((x + 20, floor - 75, x + 220, floor - 75), "#f3ead9", 6)
            elif kind == 1:  # a tent
                draw.polygon([(x + 15, floor), (x + 120, floor - 180), (x + 225, floor)], colour)
                draw.polygon([(x + 85, floor), (x + 120, floor - 110), (x + 155, floor)], "#2a2623")
            elif kind == 2:  # cake tins
                for tier in range(3):
                    box = x + 20 + 22 * tier, floor - 48 * (tier + 1), x + 220 - 22 * tier, floor - 48 * tier
                    draw.rounded_rectangle(box, 8, "#aeb6bd", "#7d868e", 4)
            else:
                top = floor - rng.uniform(150, 220)
                draw.rectangle((x, top, x + 42, floor), colour)
                draw.rectangle((x + 8, top + 25, x + 34, top + 40), "#f3ead9")
            x += 240 if kind < 3 else 46
        draw.rectangle((0, floor, _WIDTH, floor + 30), "#8a5f3c")


def _orchard(draw: Draw, rng: Rng) -> None:
    _clouds(draw, rng)
    _hills(draw, rng, 380, ["#b4c9a8", "#9bbd7c", "#82ad5f"])
    for y, size, count in ((590, 75, 9), (720, 125, 6), (910, 210, 3)):
        for x in (np.arange(count) + 0.5) * _WIDTH / count:
            _tree(draw, rng, x + rng.uniform(-40, 40), y, size, 16)
    for x, y in rng.uniform((0, 800), _SIZE, (110, 2)):
        _disc(draw, x, y, 5, "#fbf3c8")


def _balloon(draw: Draw, rng: Rng) -> None:
    for x, y in rng.uniform((0, 0), (_WIDTH, 400), (70, 2)):
        _disc(draw, x, y, rng.uniform(1, 3), "#cfd8ea")
    for rise, colour in ((36, "#4f86c6"), (16, "#a8d1f2"), (0, "#3d7fb5")):
        _disc(draw, 960, 4700, 4000 + rise, colour)
    for x, y in rng.uniform((150, 810), (1700, 950), (26, 2)):
        draw.ellipse((x, y, x + rng.uniform(80, 240), y + 18), fill="#e9f2f8")
    draw.line((1200, 400, 1200, 600), "#e6e6e6", 3)
    draw.polygon([(1130, 390), (1270, 390), (1200, 455)], "#d9d5cc")
    _disc(draw, 1200, 250, 170, "#d9d5cc")
    _disc(draw, 1186, 238, 150, "#f7f4ec")
    draw.rounded_rectangle((1168, 595, 1232, 640), 8, "#f08a24")


# Each with the colours of its background, from top to bottom.
_SCENES: dict[str, tuple[Callable[[Draw, Rng], None], str, str]] = {
    "footbridge": (_footbridge, "#8fc1e6", "#ffffff"),
    "library": (_library, "#f3ead9", "#e2d3b8"),
    "orchard": (_orchard, "#a9d0ea", "#fff6dc"),
    "balloon": (_balloon, "#03050f", "#1d3c78"),
}


def illustration(article: str) -> Image.Image:
    paint, top, bottom = _SCENES[article]
    picture = gradient(_SIZE, top, bottom)
    paint(ImageDraw.Draw(picture), np.random.default_rng(3))
    return picture.reduce(2)
