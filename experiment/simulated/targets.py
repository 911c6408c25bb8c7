"""Where on a picture the simulated eyes go when they mean to look at a region."""

from collections.abc import Sequence

import numpy as np
import shapely
from numpy.random import Generator
from numpy.typing import NDArray

from ...configs.regions import Region
from ...stimuli.still.magazine import outline
from ...stimuli.still.pages import Page

# How far inside a region it looks, in page heights, so that the tracker's error seldom crosses the edge.
INSET = 0.025


def points_on(page: Page, regions: Sequence[Region], name: str, overlap: str, rng: Generator) -> NDArray:
    """Fractions of the page where gaze counts for the regions of this name, mostly central.

    With no name, where it counts for none. There are no points if other regions cover that.
    """
    parts = [(region.name.casefold(), outline(region, page)) for region in regions]
    shape = shapely.Polygon() if name else shapely.box(0, 0, page.aspect, 1)
    # Each part is painted over those that it takes gaze from.
    if overlap == "smallest":
        parts.sort(key=lambda one: -one[1].area)
    for own, part in parts:
        shape = shape | part if own == name.casefold() else shape - part
    for inset in (INSET, INSET / 2, INSET / 4, 0):
        inner = shape.buffer(-inset)
        if inner.area > 0.1 * shape.area:
            left, top, right, bottom = inner.bounds
            points = (left, top) + rng.beta(1.6, 1.6, (4000, 2)) * (right - left, bottom - top)
            points = points[shapely.contains_xy(inner, *points.T)]
            if len(points):
                return points[:200] / (page.aspect, 1)
    return np.empty((0, 2))
