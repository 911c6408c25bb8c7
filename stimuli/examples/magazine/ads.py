"""Eight layouts for a full-page ad. Each draws the page and says where its elements are."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw

from ....configs.regions import Region
from ....core.screen import Rect
from ..brands import Brand, emblem_sides, product
from .scenery import DARK_SCENES, Colours, sketch, smoothed
from .sheet import HEIGHT, ITALIC, PAGE, SANS, SANS_BOLD, SERIF, SERIF_BOLD, WIDTH, Paint, Sheets, text_width

PX_PER_PT = 1.7
_PRODUCT_PX = 560
# By the number of copies of a product, where each stands. The middle one is in front.
_SIDES = {1: (0,), 3: (-1, 1, 0)}
_MARGIN = 40
_INSIDE = WIDTH - 2 * _MARGIN
_SMALL_PRINT = (
    "You will find us in good shops everywhere, usually on the shelf above the one where you look. "
    "If you are not delighted, write and tell us why. A person will read it, and a person will reply.\n\n"
    "We are a small firm and mean to stay that way. It lets us know our suppliers by name, and take as long "
    "over things as they need. We think that you can tell."
)


@dataclass
class Draft:
    """One ad while it is drawn."""

    sheets: Sheets
    brand: Brand
    copy: str
    scene: str
    rng: Generator
    regions: list[Region] = field(default_factory=list)
    headline: str = ""

    @property
    def ink(self) -> str:
        """For text over the picture."""
        return "#ffffff" if self.scene in DARK_SCENES else self.brand.dark

    def mark(
        self, name: str, where: Any, shape: Literal["rectangle", "ellipse", "polygon"] = "rectangle"
    ) -> None:
        if isinstance(where, Rect):
            box = where.intersect(PAGE)
            where = [box[:2], (box.x + box.width, box.y + box.height)]
        points = [(round(x / WIDTH, 4), round(y / HEIGHT, 4)) for x, y in where]
        self.regions.append(Region(name=name, shape=shape, points=points))

    def illustration(self, box: Rect, x: float, foot: float, share: float, copies: int = 1) -> Paint:
        """The scene, with the product standing at `x` and `foot`; these and its height are fractions."""
        size_px = round(box.width * PX_PER_PT), round(box.height * PX_PER_PT)
        brand = self.brand
        # Sketched at once, since the pages take their turns at one generator.
        rough = sketch(self.scene, size_px, Colours(brand.dark, brand.accent, brand.light), self.rng)

        def paint() -> Image.Image:
            image = smoothed(rough)
            pack = product(brand, _PRODUCT_PX)
            for side in _SIDES[copies]:
                height_px = round(share * size_px[1] * (0.78 if side else 1))
                one = pack.resize((round(0.64 * height_px), height_px), Image.Resampling.BICUBIC)
                left = x * size_px[0] + (1.05 * side - 0.5) * one.width
                image.paste(one, (round(left), round(foot * size_px[1] - height_px)), one)
            return image

        return paint

    def picture(self, box: Rect, x: float, foot: float, share: float, copies: int = 1) -> None:
        self.sheets.picture(self.illustration(box, x, foot, share, copies), box)
        self.mark("pictorial", box)

    def text(self, text: str, box: Rect, size: float, face: str, colour: str, **options: Any) -> float:
        """Returns where it ends."""
        x, y, width, height = self.sheets.text(text, box, size, face, colour, **options)
        self.mark("text", Rect(x - 8, y - 6, width + 16, height + 12))
        return y + height

    def head(self, box: Rect, size: float, colour: str, centred: bool = False) -> float:
        self.headline = self.brand.slogan
        face = str(self.rng.choice([SANS_BOLD, SERIF_BOLD, ITALIC]))
        return self.text(self.headline, box, size, face, colour, centred=centred)

    def name(self, box: Rect, colour: str) -> None:
        """The emblem and the name, as large as fits in the middle of the box."""
        name = self.brand.name
        face = SERIF_BOLD if len(name) % 2 else SANS_BOLD
        size = min(box.height * 0.46, box.width * 0.88 / (text_width(name, 1, face) + 1.5))
        x, y = box.centre[0] - (text_width(name, size, face) + 1.5 * size) / 2, box.centre[1]
        sides = emblem_sides(self.brand)
        for radius, fill in ((0.62, self.brand.accent), (0.28, colour)):
            self.sheets.polygon(_ring(x + 0.62 * size, y, radius * size, sides), fill)
        self.sheets.line(name, x + 1.5 * size, y + 0.35 * size, size, face, colour)

    def logo(self, box: Rect, plate: bool = True) -> None:
        if plate:
            self.sheets.fill(box, self.brand.dark)
        self.name(box, "#ffffff" if plate else self.brand.dark)
        self.mark("brand", box)


def _ring(x: float, y: float, radius: float, sides: int) -> list[tuple[float, float]]:
    angles = np.arange(sides) * math.tau / sides
    return [(x + radius * math.sin(angle), y - radius * math.cos(angle)) for angle in angles]


def _full_bleed(ad: Draft) -> None:
    ad.picture(PAGE, ad.rng.uniform(0.35, 0.65), 0.85, 0.48)
    end = ad.head(Rect(_MARGIN, 48, _INSIDE, 130), 52, ad.ink, centred=True)
    ad.text(ad.copy.split(". ")[0] + ".", Rect(90, end + 16, WIDTH - 180, 60), 15, SANS, ad.ink, centred=True)
    width = ad.rng.uniform(260, 460)
    ad.logo(Rect(WIDTH - width, HEIGHT - 24 - 0.26 * width, width, 0.26 * width))


def _classic(ad: Draft) -> None:
    split = ad.rng.uniform(450, 500)
    ad.picture(Rect(0, 0, WIDTH, split), 0.5, 0.95, 0.7, copies=3)
    end = ad.head(Rect(_MARGIN, split + 20, _INSIDE, 50), 36, ad.brand.dark, centred=True)
    ad.text(ad.copy, Rect(_MARGIN, end + 16, _INSIDE, HEIGHT - end - 104), 19, SERIF, "#222222", columns=2)
    ad.logo(Rect(WIDTH / 2 - 110, HEIGHT - 78, 220, 66), plate=False)


def _poster(ad: Draft) -> None:
    ad.picture(PAGE, 0.5, 0.96, 0.6, copies=int(ad.rng.choice([1, 3])))
    ad.logo(Rect(24, 30, WIDTH - 48, ad.rng.uniform(220, 270)))


def _side_column(ad: Draft) -> None:
    width = ad.rng.uniform(195, 225)
    left = ad.rng.random() < 0.5
    ad.sheets.fill(PAGE, ad.brand.light)
    ad.picture(Rect(width if left else 0, 0, WIDTH - width, HEIGHT), 0.5, 0.9, 0.52)
    x = 0 if left else WIDTH - width
    end = ad.head(Rect(x + 24, 70, width - 48, 220), 38, ad.brand.dark)
    ad.text(ad.copy, Rect(x + 24, end + 26, width - 48, 560 - end), 23, SERIF, "#222222")
    ad.logo(Rect(x, HEIGHT - 130, width, 130))


def _band(ad: Draft) -> None:
    height = ad.rng.uniform(120, 190)
    ad.picture(Rect(0, 0, WIDTH, HEIGHT - height), ad.rng.uniform(0.55, 0.72), 0.97, 0.6)
    ad.head(Rect(_MARGIN, 44, 440, 180), 62, ad.ink)
    ad.logo(Rect(0, HEIGHT - height, WIDTH, height))


def _in_oval(image: Image.Image) -> Image.Image:
    outside = Image.new("L", (2 * image.width, 2 * image.height), 255)
    ImageDraw.Draw(outside).ellipse((0, 0, *outside.size), 0)
    image.paste("white", mask=outside.reduce(2))
    return image


def _long_copy(ad: Draft) -> None:
    end = ad.head(Rect(_MARGIN, 40, _INSIDE, 110), 46, ad.brand.dark, centred=True)
    split = ad.rng.uniform(330, 420)
    box = Rect(70, end + 16, WIDTH - 140, split - end - 36)
    paint = ad.illustration(box, 0.5, 0.93, 0.82)
    ad.sheets.picture(lambda: _in_oval(paint()), box)
    ad.mark("pictorial", box, "ellipse")
    copy = f"{ad.copy}\n\n{_SMALL_PRINT}"
    ad.text(copy, Rect(_MARGIN, split, _INSIDE, 668 - split), 22, SERIF, "#222222", columns=2)
    ad.logo(Rect(WIDTH - 250, HEIGHT - 74, 220, 62), plate=False)


def _diagonal(ad: Draft) -> None:
    high, low = ad.rng.uniform(490, 530), 630
    box = Rect(0, 0, WIDTH, low)
    ad.sheets.picture(ad.illustration(box, 0.42, 0.82, 0.62), box)
    ad.mark("pictorial", [(0, 0), (WIDTH, 0), (WIDTH, low), (0, high)], "polygon")
    ad.sheets.polygon([(0, high), (WIDTH, low), (WIDTH, HEIGHT), (0, HEIGHT)], ad.brand.dark)
    end = ad.head(Rect(_MARGIN, 618, 400, 40), 32, "#ffffff")
    ad.text(ad.copy, Rect(_MARGIN, end + 14, _INSIDE, 62), 12, SANS, ad.brand.light)
    radius = ad.rng.uniform(85, 115)
    x, y = WIDTH - radius - 22, radius + 22
    ad.sheets.polygon(_ring(x, y, radius, 72), "#ffffff")
    ad.name(Rect(x - radius, y - radius, 2 * radius, 2 * radius), ad.brand.dark)
    ad.mark("brand", Rect(x - radius, y - radius, 2 * radius, 2 * radius), "ellipse")


def _card(ad: Draft) -> None:
    ad.picture(PAGE, 0.76, 0.95, 0.5)
    card = Rect(30, ad.rng.uniform(40, 110), 280, 370)
    ad.sheets.fill(card, "#ffffff")
    end = ad.head(Rect(card.x + 22, card.y + 24, 236, 150), 42, ad.brand.dark)
    ad.text(ad.copy, Rect(card.x + 22, end + 18, 236, card.y + 336 - end), 23, SERIF, "#222222")
    ad.logo(Rect(card.x, card.y + card.height, card.width, ad.rng.uniform(80, 140)))


# Those that resemble most ads in the paper's magazine come more than once.
LAYOUTS: list[Callable[[Draft], None]] = [
    *(_classic, _full_bleed, _side_column, _band, _card, _poster),
    *(_diagonal, _full_bleed, _long_copy, _band, _card, _diagonal),
]
