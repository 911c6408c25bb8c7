"""Example web ads: one campaign for each brand, in every size and motion that the experiences need."""

import math
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

from PIL import Image, ImageDraw

from ..web.content import Size, ad_sizes
from ..web.experiences import built_in
from .brands import Brand, font, gradient, lettering, logo, product
from .filming import Frame, Take, jingle, write_film

_VIDEO_PX = (640, 360)
_VIDEO_S = 8
_VIDEO_FPS = 20
_GIF_FRAMES = 50
# Where the product, the logo, the headline and the button go: boxes by their middle and size, in fractions.
_BOXES = {
    "strip": ((0.07, 0.5, 0.12, 0.86), (0.43, 0.26, 0.3, 0.3), (0.43, 0.68, 0.56, 0.34),
              (0.86, 0.5, 0.23, 0.46)),
    "card": ((0.79, 0.52, 0.36, 0.8), (0.32, 0.17, 0.46, 0.15), (0.32, 0.48, 0.54, 0.32),
             (0.32, 0.8, 0.38, 0.15)),
    "tower": ((0.5, 0.57, 0.8, 0.42), (0.5, 0.08, 0.82, 0.07), (0.5, 0.23, 0.86, 0.15),
              (0.5, 0.88, 0.7, 0.07)),
}  # fmt: skip


@lru_cache(maxsize=32)
def _sprites(brand: Brand, second: bool, shape: str) -> tuple[Image.Image, ...]:
    ink = brand.dark if second else "#ffffff"
    words = (f"Try our new {brand.category}" if second else brand.slogan).split()
    half = (len(words) + 1) // 2
    between = " " if shape == "strip" else "\n"
    headline = " ".join(words[:half]) + between + " ".join(words[half:])
    button = Image.new("RGBA", (480, 140))
    draw = ImageDraw.Draw(button)
    draw.rounded_rectangle((0, 0, 479, 139), 70, fill=brand.dark if second else brand.light)
    draw.text((240, 70), "Shop now", brand.light if second else brand.dark, font(64), "mm")
    return _product(brand), logo(brand, 100, ink), lettering(headline, 90, ink), button


@lru_cache(maxsize=4)
def _product(brand: Brand) -> Image.Image:
    return product(brand, 600)


@lru_cache(maxsize=16)
def _fitted(brand: Brand, size: Size, second: bool) -> tuple[Image.Image, list[tuple[Image.Image, int, int]]]:
    """The background, and each sprite with its corner."""
    width, height = size
    if width > 2.9 * height:
        shape = "strip"
    elif height > 1.5 * width:
        shape = "tower"
    else:
        shape = "card"
    ground = gradient(size, brand.light, "#ffffff") if second else Image.new("RGB", size, brand.dark)
    x, y, across, down = _BOXES[shape][0]
    radius = 0.62 * min(down * height, 1.5 * across * width)
    disc = Image.new("L", (2 * width, 2 * height))
    around = [2 * (middle + side * radius) for side in (-1, 1) for middle in (x * width, y * height)]
    ImageDraw.Draw(disc).ellipse(around, fill=90)
    ground.paste(brand.accent, mask=disc.reduce(2))
    ImageDraw.Draw(ground).rectangle((0, 0, width - 1, height - 1), outline=brand.dark)
    placed = []
    for sprite, (x, y, across, down) in zip(_sprites(brand, second, shape), _BOXES[shape], strict=True):
        scale = min(across * width / sprite.width, down * height / sprite.height)
        sprite = sprite.resize(
            (round(sprite.width * scale), round(sprite.height * scale)), Image.Resampling.LANCZOS
        )
        placed.append((sprite, round(x * width - sprite.width / 2), round(y * height - sprite.height / 2)))
    return ground, placed


def _banner(
    brand: Brand, size: Size, second: bool = False, slide: float = 0, bounce: float = 0
) -> Image.Image:
    """`slide` moves the headline out to the left, and `bounce` lifts the product."""
    ground, placed = _fitted(brand, size, second)
    picture = ground.copy()
    shifts = [(0, -bounce * 0.07 * size[1]), (0, 0), (-slide * 0.7 * size[0], 0), (0, 0)]
    for (sprite, x, y), (right, down) in zip(placed, shifts, strict=True):
        picture.paste(sprite, (round(x + right), round(y + down)), sprite)
    return picture


def _moving(brand: Brand, size: Size, phase: float, second: bool = False) -> Image.Image:
    """One round of a calm animation, which starts and ends on the still ad."""
    slide = max(0, 1 - abs(phase - 0.6) / 0.15) ** 2
    return _banner(brand, size, second, slide, math.sin(4 * math.pi * phase))


def _write_gif(path: Path, frames: list[Image.Image], loop_s: float) -> None:
    sample = Image.new("RGB", (2 * frames[0].width, frames[0].height))
    sample.paste(frames[0])
    sample.paste(frames[1], (frames[0].width, 0))
    palette = sample.quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    first.save(
        path, save_all=True, append_images=rest, duration=1000 * loop_s / len(frames), loop=0, optimize=False
    )


def _wallpaper(brand: Brand, size: Size) -> Image.Image:
    """The page covers the middle, so the message stands at both sides."""
    picture = Image.new("RGB", size, brand.dark)
    side = (400, 900)
    tower = _banner(brand, side).crop((2, 2, side[0] - 2, side[1] - 2))
    for x in (30, size[0] - 30 - side[0]):
        picture.paste(tower, (x, 70))
    return picture


def creative_jobs(folder: Path, brand: Brand, seed: int) -> list[Callable[[], None]]:
    """Makes the advertiser's folder. Each job writes one file into it."""
    folder.mkdir(parents=True)
    needed = {((300, 250), "second")}
    for one in built_in().values():
        kind = "takeover" if one.place == "takeover" else one.motion
        needed |= {(size, kind) for size in ad_sizes(one) if kind != "video"}
    banners = [partial(_write_banner, folder, brand, size, kind) for size, kind in sorted(needed)]
    return [partial(_write_video, folder / "video.mp4", brand, seed), *banners]


def _write_banner(folder: Path, brand: Brand, size: Size, kind: str) -> None:
    stem = f"{size[0]}x{size[1]}"
    if kind == "animated":
        frames = [_moving(brand, size, number / _GIF_FRAMES) for number in range(_GIF_FRAMES)]
        _write_gif(folder / f"{stem}-animated.gif", frames, loop_s=5)
    elif kind == "flashing":
        # Dark and light twice a second: striking, yet under the limit of three flashes.
        poses = [(False, 1), (True, -1), (False, -1), (True, 1)]
        frames = [_banner(brand, size, second, bounce=bounce) for second, bounce in poses]
        _write_gif(folder / f"{stem}-flashing.gif", frames, loop_s=1)
    elif kind == "takeover":
        _wallpaper(brand, size).save(folder / f"{stem}-takeover.jpg", quality=92)
    elif kind == "second":
        _banner(brand, size, second=True).save(folder / f"{stem}-second.jpg", quality=95, subsampling=0)
    else:
        _banner(brand, size).save(folder / f"{stem}.jpg", quality=95, subsampling=0)


def _write_video(path: Path, brand: Brand, seed: int) -> None:
    """A round of the animation in each of the two designs."""
    count = _VIDEO_S * _VIDEO_FPS // 2
    takes = []
    for second in (False, True):
        pictures = [_moving(brand, _VIDEO_PX, number / count, second) for number in range(count)]
        takes.append(Take(map(Frame.of, pictures), count))
    write_film(path, takes, _VIDEO_FPS, jingle(_VIDEO_S, seed))
