"""A study's magazine: its pages, how they face each other, and the ads marked on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ...configs.blocks.magazine import ELEMENTS, MagazineBlock
from ...configs.regions import Marking, Region
from ...configs.study import Study
from ...core.errors import UserError
from ..catalogue import Catalogue
from ..ids import DISTRACTOR, WARM_UP, id_prefix
from .pages import Page, find_pages

Spread = tuple[Page, ...]
_OPENED: dict[object, "Magazine"] = {}
_MOST_OPENED = 8


@dataclass(frozen=True)
class Ad:
    name: str
    brand: str
    headline: str
    pages: tuple[Page, ...]

    @property
    def id(self) -> str:
        """What its answers are stored under: its first page, which stays when the ad is renamed."""
        return self.pages[0].id


@dataclass(frozen=True, eq=False)
class Magazine:
    settings: MagazineBlock
    pages: list[Page]
    warm_up: list[Page]
    distractors: list[Page]
    markings: dict[str, Marking]
    # As Hebrew and Arabic magazines are, whose pages run from right to left.
    bound_right: bool = False

    @cached_property
    def by_id(self) -> dict[str, Page]:
        return {page.id: page for page in (*self.pages, *self.warm_up, *self.distractors)}

    def marking(self, page: Page) -> Marking:
        return self.markings.get(page.id) or Marking()

    @cached_property
    def ads(self) -> list[Ad]:
        """In the order in which they appear."""
        pages: dict[str, list[Page]] = {}
        for page in self.pages:
            if name := self.marking(page).ad:
                pages.setdefault(name, []).append(page)
        for name, own in pages.items():
            # Results know an ad by its name and any other page by its id, so the two would be added up.
            if name in self.by_id and self.by_id[name] not in own:
                raise UserError(
                    f"The ad on {own[0].id} is called '{name}', as another page is. Rename the ad."
                )

        def first(own: list[Page], key: str) -> str:
            return next(filter(None, (getattr(self.marking(page), key).strip() for page in own)), "")

        return [
            Ad(name, first(own, "brand"), first(own, "headline"), tuple(own)) for name, own in pages.items()
        ]

    @cached_property
    def ad_of(self) -> dict[str, Ad]:
        """The ad on each page that has one, by the page's id."""
        return {page.id: ad for ad in self.ads for page in ad.pages}

    @cached_property
    def spreads(self) -> list[Spread]:
        return self._facing(self.pages, self.settings.cover)

    def _facing(self, pages: Sequence[Page], cover: bool) -> list[Spread]:
        """Each spread has its left page first."""
        spreads = facing(pages, cover)
        return [spread[::-1] for spread in spreads] if self.bound_right else spreads

    def spread_of(self, page: Page) -> Spread:
        return next(spread for spread in self.spreads if page in spread)

    def views(self, pages: Sequence[Page], cover: bool) -> list[Spread]:
        """What a reader sees at a time."""
        if self.settings.layout == "single":
            return [(page,) for page in pages]
        return self._facing(pages, cover)

    def area_in2(self, page: Page) -> float | None:
        """The printed page's area, where that is known."""
        height_mm = self.settings.page_height_mm
        height_in = height_mm / 25.4 if height_mm else page.height_in
        return height_in and height_in**2 * page.aspect

    def element_shares(self, page: Page) -> list[float]:
        """The share of the page that is drawn as brand, pictorial and text. Overlaps count for each."""
        parts = [(region.name.casefold(), outline(region, page)) for region in self.marking(page).regions]
        elements = ([shape for name, shape in parts if name == element] for element in ELEMENTS)
        return [shapely.union_all(shapes).area / page.aspect for shapes in elements]


def outline(region: Region, page: Page) -> BaseGeometry:
    """What a region covers of its page, in page heights."""
    points = np.multiply(region.points, (page.aspect, 1))
    if region.shape == "rectangle":
        points = np.array([points[0], (points[1, 0], points[0, 1]), points[1], (points[0, 0], points[1, 1])])
    elif region.shape == "ellipse":
        circle = shapely.get_coordinates(shapely.Point(0, 0).buffer(1, 64))
        points = points.mean(axis=0) + circle * (points[1] - points[0]) / 2
    return shapely.make_valid(shapely.Polygon(points)).buffer(0) & shapely.box(0, 0, page.aspect, 1)


def facing(pages: Sequence[Page], cover: bool) -> list[Spread]:
    """Pages in pairs. One that is wider than tall is taken to be a whole spread already."""
    spreads: list[Spread] = []
    open_right = False
    for number, page in enumerate(pages):
        narrow = page.aspect <= 1
        if open_right and narrow:
            spreads[-1] += (page,)
            open_right = False
        else:
            spreads.append((page,))
            open_right = narrow and not (cover and number == 0)
    return spreads


def open_magazine(study: Study, settings: MagazineBlock) -> Magazine:
    """The magazine of a block, with what regions.toml says of it."""
    prefix = id_prefix(study, settings)
    pages = find_pages(settings.pages, prefix)
    if not pages:
        places = " or ".join(map(str, settings.pages))
        raise UserError(f"There are no pages in {places}. Put a PDF, or one image per page, there.")
    warm_up = find_pages(settings.warm_up, prefix + WARM_UP)
    distractors = find_pages(settings.distractors, prefix + DISTRACTOR)
    if both := {page.path for page in pages} & {page.path for page in (*warm_up, *distractors)}:
        raise UserError(f"{min(both)} is in the magazine, so it cannot be a warm-up or a distractor too.")
    marks = study.folder / "regions.toml"
    version = (marks.stat().st_mtime_ns, marks.stat().st_size) if marks.exists() else None
    bound_right = settings.binding == "right" if settings.binding else study.config.appearance.right_to_left
    key = marks, version, bound_right, settings.model_dump_json(), tuple(pages + warm_up + distractors)
    # The same object for as long as nothing changes, so that what is worked out from it is kept too.
    if (magazine := _OPENED.get(key)) is None:
        markings = Catalogue(study).regions.stimuli
        for page in (*pages, *distractors):
            if page.id in markings and any(region.keyframes for region in markings[page.id].regions):
                raise UserError(f"{marks}: {page.id} is a page, so its regions take no keyframes.")
        if len(_OPENED) >= _MOST_OPENED:
            _OPENED.clear()
        magazine = _OPENED[key] = Magazine(settings, pages, warm_up, distractors, markings, bound_right)
    return magazine
