"""Drawn regions as geometry, in fractions of their stimulus."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from ...configs.regions import Region, Regions

_ANGLES = np.linspace(0, 2 * np.pi, 180, endpoint=False)
_UNIT_OUTLINES = {
    "rectangle": np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float),
    "ellipse": (1 + np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])) / 2,
}


def outline(region: Region, media_times_s: NDArray) -> NDArray:
    """The region's shape at each time: None while it is hidden."""
    if region.keyframes:
        times_s = [frame.time_s for frame in region.keyframes]
        keyed = np.array([frame.points for frame in region.keyframes])
        moving = [np.interp(media_times_s, times_s, one) for one in keyed.reshape(len(keyed), -1).T]
        points = np.nan_to_num(np.stack(moving, axis=1)).reshape(len(media_times_s), -1, 2)
        latest = np.searchsorted(times_s, np.nan_to_num(media_times_s + 1e-6, nan=-1), side="right")
        visible = np.array([False, *(frame.visible for frame in region.keyframes)])[latest]
    else:
        points = np.repeat([region.points], len(media_times_s), axis=0)
        visible = True
    if region.shape == "polygon":
        return np.where(visible, shapely.make_valid(shapely.polygons(points)), None)  # type: ignore[call-overload]
    points = points[:, :1] + _UNIT_OUTLINES[region.shape] * (points[:, 1:] - points[:, :1])
    return np.where(visible, shapely.polygons(points), None)  # type: ignore[call-overload]


def element_areas(regions: list[Region]) -> dict[str, float]:
    """The share of a still stimulus that each element covers; where its parts overlap, that counts once."""
    parts: dict[str, list[Any]] = {}
    for region in regions:
        parts.setdefault(region.name, []).append(outline(region, np.zeros(1))[0])
    page = shapely.box(0, 0, 1, 1)
    return {name: shapely.union_all(shapes).intersection(page).area for name, shapes in parts.items()}


def each_of(first: NDArray, counts: NDArray) -> tuple[NDArray, NDArray]:
    """Ranges of whole numbers, laid end to end: the range that each number is from, and the number."""
    owner = np.repeat(np.arange(len(first)), counts)
    return owner, first[owner] + np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]


class Parts:
    """The parts of every region on the given stimuli, in flat arrays, each stimulus's in drawing order."""

    def __init__(self, regions: Regions, stimuli: NDArray) -> None:
        groups = [regions.stimuli[name].regions if name in regions.stimuli else [] for name in stimuli]
        self.regions = [region for group in groups for region in group]
        self.names = np.array([region.name for region in self.regions], object)
        self.is_ellipse = np.array([region.shape == "ellipse" for region in self.regions], bool)
        self.counts = np.array([len(group) for group in groups], int)
        self._first_part = np.cumsum(self.counts) - self.counts
        self._still = np.array(
            [None if r.keyframes else outline(r, np.zeros(1))[0] for r in self.regions], object
        )
        shapely.prepare(self._still)
        # A still part's area, less what earlier parts of the same element already cover.
        self._own_area = shapely.area(self._still)
        first = np.repeat(self._first_part, self.counts)
        for part in np.flatnonzero(self._own_area > 0):
            earlier = self._still[first[part] : part][self.names[first[part] : part] == self.names[part]]
            if len(earlier) and shapely.intersects(earlier, self._still[part]).any():
                self._own_area[part] = shapely.area(
                    shapely.difference(self._still[part], shapely.union_all(earlier))
                )

    def pairs(self, stimulus: NDArray) -> tuple[NDArray, NDArray]:
        """For each position in `stimulus` and each part on that stimulus: the position, and the part."""
        return each_of(self._first_part[stimulus], self.counts[stimulus])

    def at(self, part: NDArray, media_time_s: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        """Shapes, their bounds (left, top, right, bottom; NaN while hidden) and their own areas."""
        shapes = self._still[part]
        bounds = shapely.bounds(self._still)[part]
        areas = self._own_area[part]
        for index, region in enumerate(self.regions):
            if not region.keyframes:
                continue
            own = part == index
            if own.any():
                times_s, time_of = np.unique(media_time_s[own], return_inverse=True)
                moved = outline(region, times_s)
                shapes[own] = moved[time_of]
                bounds[own] = shapely.bounds(moved)[time_of]
                areas[own] = shapely.area(moved)[time_of]
        return shapes, bounds.reshape(-1, 4), areas
