"""Fictional brands, with a logo and a product drawn for each."""

import math
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFilter, ImageFont


class Brand(NamedTuple):
    name: str
    category: str
    # One of bottle, can, jar, box, cup, phone, watch, tube.
    product: str
    slogan: str
    dark: str
    accent: str
    light: str


BRANDS = [
    Brand("Quillora", "spring water", "bottle", "Straight from the hills", "#0b3c5d", "#2aa9e0", "#dff3fb"),
    Brand("Brewhollow", "coffee", "cup", "Mornings, slowly made", "#3b2314", "#d98e3a", "#f7e9d7"),
    Brand("Zestavo", "lemon soda", "can", "Crack open the sun", "#1f5130", "#e8c21a", "#fbf6d5"),
    Brand("Nuvexa", "phone", "phone", "Two days on one charge", "#1b1f3b", "#7b6cf6", "#e6e4fd"),
    Brand("Oatwick", "granola", "box", "Crunch worth waking for", "#5a3210", "#e3692b", "#fdeedd"),
    Brand("Tempari", "watch", "watch", "Time, well kept", "#1c2b33", "#c9a24b", "#eef0ee"),
    Brand("Lumessa", "face cream", "jar", "Wake up to softer skin", "#5b2340", "#ec7fa9", "#fde8f0"),
    Brand("Mintaro", "toothpaste", "tube", "Fresh until midnight", "#084c4a", "#22c3a6", "#dcf8f2"),
    Brand("Berrowin", "berry jam", "jar", "More fruit in every spoon", "#4a0f24", "#d6335c", "#fce4e9"),
    Brand("Voltique", "energy drink", "can", "Go one more round", "#15181d", "#f2552c", "#fde6de"),
    Brand("Olivanto", "olive oil", "bottle", "Pressed the day it is picked", "#2f3d16", "#9bb53a", "#f1f5dc"),
    Brand("Chaiwren", "tea", "box", "A quiet cup, any hour", "#27304f", "#4f9d9a", "#e3f1ef"),
]
_SMOOTH = 3  # Pillow draws shapes without anti-aliasing, so they are drawn larger and reduced.


@lru_cache(maxsize=256)
def font(size_px: int, face: str = "DejaVuSans-Bold") -> ImageFont.FreeTypeFont:
    """One of the fonts that come with matplotlib, so that every machine draws the same."""
    package = Path(find_spec("matplotlib").origin).parent  # type: ignore[union-attr, arg-type]
    return ImageFont.truetype(package / "mpl-data" / "fonts" / "ttf" / f"{face}.ttf", size_px)


def lettering(text: str, size_px: int, colour: str, face: str = "DejaVuSans-Bold") -> Image.Image:
    """Text on a transparent picture that just holds it."""
    style = {"font": font(size_px, face), "spacing": size_px // 4}
    box = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((0, 0), text, **style)
    image = Image.new("RGBA", (math.ceil(box[2]) + 2, math.ceil(box[3]) + 2), (*ImageColor.getrgb(colour), 0))
    ImageDraw.Draw(image).text((0, 0), text, fill=colour, **style)
    return image


def gradient(size_px: tuple[int, int], top: str, bottom: str) -> Image.Image:
    column_px = 1, size_px[1]
    column = Image.new("RGB", column_px, top)
    column.paste(bottom, mask=Image.linear_gradient("L").resize(column_px))
    return column.resize(size_px, Image.Resampling.NEAREST)


def emblem_sides(brand: Brand) -> int:
    """Its name picks the polygon. One of 40 sides passes for a circle."""
    choices = (3, 4, 5, 6, 8, 40)
    return choices[sum(brand.name.encode()) % len(choices)]


def _emblem(draw: ImageDraw.ImageDraw, brand: Brand, x: float, y: float, radius: float, fill: str) -> None:
    sides = emblem_sides(brand)
    draw.regular_polygon((x, y, radius), sides, rotation=45 if sides == 4 else 0, fill=fill)
    draw.text((x, y), brand.name[0], fill="white", font=font(round(radius * 0.95)), anchor="mm")


def logo(brand: Brand, height_px: int, colour: str | None = None) -> Image.Image:
    """The emblem and the name, on a transparent picture."""
    size = height_px * _SMOOTH
    face = font(round(size * 0.58), "DejaVuSerif-Bold" if len(brand.name) % 2 else "DejaVuSans-Bold")
    image = Image.new("RGBA", (round(size * 1.2 + face.getlength(brand.name)), size))
    draw = ImageDraw.Draw(image)
    _emblem(draw, brand, size / 2, size / 2, size / 2, brand.accent)
    draw.text((size * 1.12, size / 2), brand.name, fill=colour or brand.dark, font=face, anchor="lm")
    return image.reduce(_SMOOTH)


# Rounded boxes (left, top, right, bottom, radius, colour) on a canvas of 64 by 100, and the label's middle.
_STEEL = "#c5ccd3"
_PRODUCTS = {
    "bottle": ([(26, 6, 38, 36, 3, "accent"), (24, 1, 40, 9, 2, "dark"), (13, 25, 51, 96, 13, "accent"),
                (13, 48, 51, 82, 0, "light")], 63),
    "can": ([(14, 10, 50, 96, 4, _STEEL), (10, 15, 54, 92, 5, "accent"), (10, 36, 54, 72, 0, "light")], 52),
    "jar": ([(5, 40, 59, 96, 10, "accent"), (8, 28, 56, 43, 3, "dark"), (5, 52, 59, 86, 0, "light")], 67),
    "box": ([(4, 10, 60, 96, 1, "accent"), (4, 10, 60, 20, 1, "dark"), (10, 32, 54, 76, 8, "light")], 52),
    "cup": ([(13, 28, 51, 96, 7, "white"), (10, 28, 54, 80, 5, "white"), (13, 17, 51, 26, 3, "dark"),
             (7, 23, 57, 30, 2, "dark"), (9, 43, 55, 79, 1, "light")], 59),
    "phone": ([(9, 3, 55, 96, 8, "#20242b"), (11, 5, 53, 94, 6, "accent"), (26, 8, 38, 11, 2, "#20242b"),
               (13, 32, 51, 70, 5, "light")], 49),
    "watch": ([(20, 2, 44, 96, 7, "dark"), (57, 45, 63, 53, 2, "accent"), (4, 21, 60, 77, 28, "accent"),
               (8, 25, 56, 73, 24, "light")], 46),
    "tube": ([(21, 80, 43, 96, 3, "dark"), (14, 6, 50, 84, 9, "accent"), (12, 3, 52, 14, 1, "accent"),
              (14, 30, 50, 64, 0, "light")], 45),
}  # fmt: skip


def product(brand: Brand, height_px: int) -> Image.Image:
    """The product, lit from the left and standing on its shadow, on a transparent picture."""
    unit = height_px * _SMOOTH / 100
    size = round(64 * unit), round(100 * unit)
    body = Image.new("RGBA", size)
    draw = ImageDraw.Draw(body)
    boxes, label_y = _PRODUCTS[brand.product]
    for *box, radius, colour in boxes:
        fill = getattr(brand, colour, colour)  # one of the brand's own, or any other
        draw.rounded_rectangle([edge * unit for edge in box], radius * unit, fill=fill)
    _emblem(draw, brand, 32 * unit, (label_y - 5) * unit, 8 * unit, brand.dark)
    name = font(round(min(6.5, 48 / len(brand.name)) * unit))
    draw.text((32 * unit, (label_y + 8) * unit), brand.name, fill=brand.dark, font=name, anchor="mm")
    draw.text((32 * unit, (label_y + 14) * unit), brand.category, brand.dark, font(round(3 * unit)), "mm")
    pixels = np.asarray(body.reduce(_SMOOTH)).astype(np.float32)
    across = np.linspace(-1, 1, pixels.shape[1])[:, None]
    pixels[..., :3] *= 1 - 0.3 * (across + 0.2) ** 2
    pixels[..., :3] += 45 * np.exp(-(((across + 0.35) / 0.09) ** 2))
    body = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    return Image.alpha_composite(_shadow(body.size), body)


def _shadow(size_px: tuple[int, int]) -> Image.Image:
    unit = size_px[1] / 100
    opacity = Image.new("L", size_px)
    ImageDraw.Draw(opacity).ellipse([edge * unit for edge in (8, 93, 56, 98)], fill=110)
    shadow = Image.new("RGBA", size_px)
    shadow.putalpha(opacity.filter(ImageFilter.GaussianBlur(unit)))
    return shadow
