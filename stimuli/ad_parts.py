"""Ads that take up part of a page. Each part is treated as a small page of its own."""

from collections import Counter
from collections.abc import Collection

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from ..configs.regions import AdPart, Marking, Region
from ..core.errors import UserError

_PART_SIGN = "#"


def part_ids(page: str, marking: Marking) -> list[str]:
    """The page's id and the ad's key, which stay as they are when the ad is renamed or others are added."""
    ids = []
    seen = Counter()
    for part in marking.parts:
        seen[part.ad] += 1
        number = f"{_PART_SIGN}{seen[part.ad]}" if seen[part.ad] > 1 else ""
        ids.append(f"{page}{_PART_SIGN}{part.ad}{number}")
    return ids


def page_and_key(place: str, pages: Collection[str]) -> tuple[str, str]:
    """Takes a part's id apart. A whole page has an empty key."""
    if place in pages:
        return place, ""
    for page in pages:
        if place.startswith(page + _PART_SIGN):
            return page, place.removeprefix(page + _PART_SIGN)
    return place, ""


def require_still_regions(page: str, marking: Marking) -> None:
    if any(region.keyframes for region in marking.regions):
        raise UserError(f"regions.toml: {page} is a page, so its regions take no keyframes.")


def regions_by_part(marking: Marking) -> tuple[list[list[Region]], list[Region]]:
    """Each part's regions, in fractions of that part, and those that are left to the page.

    A region belongs to the smallest part that holds at least half of it.
    """
    boxes = [shapely.box(*part.box) for part in marking.parts]
    owned: list[list[Region]] = [[] for _ in boxes]
    rest = []
    for region in marking.regions:
        shape = outline(region)
        half_area = shape.area / 2
        holding = [at for at, box in enumerate(boxes) if half_area > 0 and (shape & box).area >= half_area]
        if holding:
            at = min(holding, key=lambda at: boxes[at].area)
            owned[at].append(_within(region, marking.parts[at]))
        else:
            rest.append(region)
    return owned, rest


def _within(region: Region, part: AdPart) -> Region:
    left, top, right, bottom = part.box
    points = [((x - left) / (right - left), (y - top) / (bottom - top)) for x, y in region.points]
    return region.model_copy(update={"points": points})


def outline(region: Region, aspect: float = 1) -> BaseGeometry:
    """What a still region covers of a stimulus that is 1 high and `aspect` wide."""
    points = np.multiply(region.points, (aspect, 1))
    if region.shape == "rectangle":
        (left, top), (right, bottom) = points
        points = np.array([(left, top), (right, top), (right, bottom), (left, bottom)])
    elif region.shape == "ellipse":
        circle = shapely.get_coordinates(shapely.Point(0, 0).buffer(1, 64))
        points = points.mean(axis=0) + circle * (points[1] - points[0]) / 2
    return shapely.make_valid(shapely.Polygon(points)).buffer(0) & shapely.box(0, 0, aspect, 1)
