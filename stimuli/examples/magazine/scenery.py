"""Illustrations for the example magazine, drawn from a few colours and a random generator."""

import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageColor, ImageDraw, ImageFilter

from ..brands import gradient


class Colours(NamedTuple):
    dark: str
    accent: str
    light: str


def palette(hue: float) -> Colours:
    shades = ((55, 19), (68, 54), (70, 93))
    names = [f"hsl({hue % 360:.0f},{saturation}%,{lightness}%)" for saturation, lightness in shades]
    return Colours(*(_as_hex(ImageColor.getrgb(name)) for name in names))


def mix(one: str, other: str, share: float) -> str:
    pairs = zip(ImageColor.getrgb(one), ImageColor.getrgb(other), strict=True)
    return _as_hex(round(a + (b - a) * share) for a, b in pairs)


def _as_hex(levels: Iterable[int]) -> str:
    return "#" + "".join(f"{level:02x}" for level in levels)


class Sketch:
    """Positions are fractions of the width and height; radii are fractions of the shorter side."""

    def __init__(self, size_px: tuple[int, int], top: str, bottom: str) -> None:
        self.image = gradient(size_px, top, bottom)
        self.draw = ImageDraw.Draw(self.image, "RGBA")

    def polygon(self, points: Any, colour: str) -> None:
        self.draw.polygon((np.asarray(points) * self.image.size).ravel().tolist(), colour)

    def box(self, x: Any, y: Any, width: float, height: float, colour: str) -> None:
        self.polygon([(x, y), (x + width, y), (x + width, y + height), (x, y + height)], colour)

    def disc(self, x: float, y: float, radius: float, colour: str) -> None:
        x *= self.image.width
        y *= self.image.height
        radius *= min(self.image.size)
        self.draw.ellipse((x - radius, y - radius, x + radius, y + radius), colour)

    def sun(self, rng: Generator, y: float, colour: str = "#fff6d8") -> None:
        x = rng.uniform(0.15, 0.85)
        for radius, alpha in ((0.2, "22"), (0.14, "44"), (0.085, "ff")):
            self.disc(x, y, radius, colour + alpha)

    def ridge(self, heights: Any, colour: str) -> None:
        self.polygon([*zip(np.linspace(0, 1, len(heights)), heights, strict=True), (1, 1), (0, 1)], colour)


def _wave(rng: Generator, cycles: float) -> Any:
    x = np.linspace(0, math.tau * cycles, 160)
    return np.sin(x + rng.uniform(0, 7)) + 0.4 * np.sin(2.3 * x + rng.uniform(0, 7))


def _hills(canvas: Sketch, c: Colours, rng: Generator) -> None:
    canvas.sun(rng, 0.42)
    for depth in np.linspace(0, 1, 5):
        heights = 0.52 + 0.34 * depth + 0.035 * _wave(rng, rng.uniform(0.6, 1.2))
        colour = mix(mix(c.accent, c.light, 0.45), c.dark, depth)
        canvas.ridge(heights, colour)
        for at in rng.integers(0, 160, 6):
            x, y, size = at / 159, heights[at] + 0.008, 0.012 + 0.02 * depth
            canvas.polygon([(x - size * 0.8, y), (x, y - 2.8 * size), (x + size * 0.8, y)], colour)


def _peaks(canvas: Sketch, c: Colours, rng: Generator) -> None:
    canvas.sun(rng, 0.36)
    for depth in np.linspace(0, 1, 4):
        colour = mix(mix(c.accent, "white", 0.5), c.dark, depth)
        for x in rng.permutation(np.linspace(0, 1, 4)) + rng.uniform(-0.1, 0.1, 4):
            top = 0.38 + 0.36 * depth + rng.uniform(0, 0.1)
            half_width = (1 - top) * 1.1
            canvas.polygon([(x - half_width, 1), (x, top), (x + half_width, 1)], colour)
            canvas.polygon([(x + 0.2 * half_width, 1), (x, top), (x + half_width, 1)], "#00000022")
            if depth < 0.5:
                cap = [(0, 0), (0.066, 0.06), (0.02, 0.045), (0, 0.07), (-0.025, 0.045), (-0.066, 0.06)]
                canvas.polygon(np.add(cap, (x, top)), "#ffffffdd")


def _sea(canvas: Sketch, c: Colours, rng: Generator) -> None:
    canvas.sun(rng, 0.47)
    for depth in np.linspace(0, 1, 9):
        heights = 0.55 + 0.4 * depth**1.4 + 0.011 * depth * _wave(rng, 6 - 3 * depth)
        canvas.ridge(heights - 0.004 * depth, "#ffffff88")
        canvas.ridge(heights, mix(c.accent, c.dark, depth))
    for x, size in zip(rng.uniform(0.08, 0.92, 3), (0.03, 0.045, 0.07), strict=True):
        y = 0.53 + size
        canvas.polygon(np.array([(0, -0.2), (0, -2), (0.9, -0.2)]) * size + (x, y), "#ffffff")
        canvas.polygon(np.array([(-0.1, -0.2), (-0.1, -1.6), (-0.7, -0.2)]) * size + (x, y), c.light)
        canvas.polygon(np.array([(-0.8, -0.1), (1, -0.1), (0.7, 0.15), (-0.6, 0.15)]) * size + (x, y), c.dark)


def _night(canvas: Sketch, c: Colours, rng: Generator) -> None:
    for x, y, size in rng.random((170, 3)):
        canvas.disc(x, y * 0.8, 0.001 + 0.003 * size**3, "#ffffffcc")
    canvas.sun(rng, 0.48, "#f4f1e4")
    for depth in (0, 0.5, 1):
        canvas.ridge(0.72 + 0.17 * depth + 0.03 * _wave(rng, 0.9), mix(c.dark, "black", 0.6 * depth))


def _city(canvas: Sketch, c: Colours, rng: Generator) -> None:
    canvas.sun(rng, 0.42)
    for depth in (0, 0.5, 1):
        x = -0.03
        while x < 1:
            width = rng.uniform(0.07, 0.15)
            top = 0.42 + 0.22 * depth + rng.uniform(0, 0.17)
            canvas.box(x, top, width, 1, mix(mix(c.accent, c.light, 0.3), c.dark, 0.15 + 0.85 * depth))
            for left in np.arange(x + 0.014, x + width - 0.018, 0.024) if depth else ():
                for y in np.arange(top + 0.02, 1, 0.032):
                    canvas.box(left, y, 0.011, 0.015, "#ffe9a8" if rng.random() < 0.3 else "#ffffff18")
            x += width + 0.006


def _leaves(canvas: Sketch, c: Colours, rng: Generator) -> None:
    along = np.linspace(0, 1, 24)
    half = np.column_stack([along, 0.21 * np.sin(math.pi * along**0.8)])
    for depth in np.linspace(0, 1, 60):
        x = rng.uniform(-0.05, 1.05)
        y = rng.uniform(0.62, 0.85) + 0.25 * depth
        turn = rng.normal(-1.57, 0.6)
        rotation = np.array([[math.cos(turn), math.sin(turn)], [-math.sin(turn), math.cos(turn)]])
        size = rng.uniform(0.16, 0.3)
        colour = mix(c.accent, c.dark, 0.8 * depth + rng.uniform(0, 0.2))
        for side, shade in ((1, colour), (-1, mix(colour, "white", 0.14))):
            canvas.polygon(half * (1, side) @ rotation * size + (x, y), shade)
    for x, y in rng.uniform((0, 0.6), (1, 1), (14, 2)):
        canvas.disc(x, y, 0.018, "#fff3d6")
        canvas.disc(x, y, 0.007, "#f0a830")


def _lights(canvas: Sketch, c: Colours, rng: Generator) -> None:
    for x, y, size in rng.random((60, 3)):
        canvas.disc(x, 0.3 + 0.7 * y, 0.02 + 0.07 * size, mix(c.accent, "#ffe9b0", rng.random()) + "40")
    for level in (0.36, 0.52):
        x = np.linspace(0, 1, 13)
        y = level + 0.09 * np.sin(math.pi * x) + rng.uniform(-0.08, 0.08) * x
        canvas.polygon([*zip(x, y, strict=True), *zip(x[::-1], y[::-1] + 0.003, strict=True)], "#00000088")
        for point in zip(x, y + 0.012, strict=True):
            canvas.disc(*point, 0.028, "#ffe9b044")
            canvas.disc(*point, 0.013, "#fff6d8")


def _rays(canvas: Sketch, c: Colours, rng: Generator) -> None:
    step = math.tau / rng.integers(14, 24)
    for angle in np.arange(0, math.tau - 0.01, step):
        ends = [(0.5 + 2 * math.cos(a), 0.6 + 2 * math.sin(a)) for a in (angle, angle + step / 2)]
        canvas.polygon([(0.5, 0.6), *ends], "#ffffff44")
    for x, y, size in rng.random((26, 3)):
        canvas.disc(x, 0.35 + 0.65 * y, 0.006 + 0.022 * size, c.accent + "aa")


def _arches(canvas: Sketch, c: Colours, rng: Generator) -> None:
    x = rng.uniform(0.35, 0.65)
    for step, radius in enumerate(np.linspace(0.46, 0.14, 4)):
        colour = mix(c.accent, c.dark, 0.22 * step)
        half = radius * min(canvas.image.size) / canvas.image.width
        canvas.disc(x, 0.66, radius, colour)
        canvas.box(x - half, 0.66, 2 * half, 1, colour)
    canvas.box(0, 0.86, 1, 1, mix(c.light, c.dark, 0.2))


def _tiles(canvas: Sketch, c: Colours, rng: Generator) -> None:
    shades = [c.dark, c.accent, c.light, mix(c.accent, "white", 0.5), "#f0a830"]
    height = canvas.image.width / canvas.image.height / 7
    for y in np.arange(0.38, 1, height):
        for x in np.arange(7) / 7:
            under, over = rng.choice(shades, 2, replace=False)
            canvas.box(x, y, 1 / 7, height, under)
            corners = [(x, y), (x + 1 / 7, y), (x + 1 / 7, y + height), (x, y + height)]
            canvas.polygon(np.delete(corners, rng.integers(4), axis=0), over)


def _table(canvas: Sketch, c: Colours, rng: Generator) -> None:
    canvas.box(0, 0.38, 1, 1, "#fffaf0")
    for at in np.arange(0, 1, 0.125):
        canvas.box(at, 0.38, 0.0625, 1, c.accent + "44")
        canvas.box(0, 0.38 + at * 0.8, 1, 0.05, c.accent + "44")
    for x, y in np.array([(0.2, 0.6), (0.55, 0.82), (0.84, 0.58)]) + rng.uniform(-0.04, 0.04, (3, 2)):
        canvas.disc(x + 0.008, y + 0.01, 0.18, "#00000030")
        for radius, colour in ((0.18, "#ffffff"), (0.145, c.dark), (0.135, "#ffffff"), (0.115, "#dd7a33")):
            canvas.disc(x, y, radius, colour)
        for dx, dy in rng.uniform(-0.04, 0.04, (9, 2)):
            canvas.disc(x + dx, y + dy, 0.009, rng.choice(["#3f7d32", "#fff3d6"]))


SCENES: dict[str, Callable[[Sketch, Colours, Generator], None]] = {
    draw.__name__.removeprefix("_"): draw
    for draw in (_hills, _lights, _peaks, _rays, _sea, _night, _arches, _city, _leaves, _tiles, _table)
}
DARK_SCENES = ("night", "lights")


def scene(name: str, size_px: tuple[int, int], colours: Colours, rng: Generator) -> Image.Image:
    return smoothed(sketch(name, size_px, colours, rng))


def smoothed(image: Image.Image) -> Image.Image:
    """Pillow's shapes have jagged edges."""
    return image.filter(ImageFilter.SMOOTH)


def sketch(name: str, size_px: tuple[int, int], colours: Colours, rng: Generator) -> Image.Image:
    """A scene before it is smoothed. The top third is left plain, for a headline."""
    if name in DARK_SCENES:
        sky = mix(colours.dark, "black", 0.4), mix(colours.dark, colours.accent, 0.6)
    else:
        sky = colours.light, mix(mix(colours.accent, "#ffd9a0", 0.6), "white", 0.1)
    canvas = Sketch(size_px, *sky)
    SCENES[name](canvas, colours, rng)
    return canvas.image
