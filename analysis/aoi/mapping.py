"""What lies under a point of the screen at a moment, and which regions are showing."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from ...configs.regions import Regions, RegionSettings
from ...core.screen import Screen
from .shapes import Parts

_SCREEN = ["screen_width_px", "screen_height_px"]


class Hits(NamedTuple):
    # The scene of that instant and the row of its topmost layer there; -1 for none.
    scene: NDArray
    row: NDArray
    region: NDArray


class SceneMap:
    """The `scenes` table of one timeline, with the study's regions."""

    def __init__(
        self, scenes: pd.DataFrame, screen: Screen, regions: Regions, settings: RegionSettings
    ) -> None:
        """Where several people's scenes are laid end to end, they have the columns of `standing_alone`."""
        self.table, self.screen, self.regions, self.settings = scenes, screen, regions, settings
        self.first_row = np.flatnonzero(scenes["layer"].to_numpy() == 0)
        self.layers = np.diff(self.first_row, append=len(scenes))
        self.scene_of = np.repeat(np.arange(len(self.first_row)), self.layers)
        self.start_s = scenes["time_s"].to_numpy(float)[self.first_row]
        if "end_s" in scenes:
            self.end_s = scenes["end_s"].to_numpy(float)[self.first_row]
        else:
            self.end_s = np.append(self.start_s[1:], self.start_s[-1:])
        self.trial = scenes["trial"].to_numpy(object)[self.first_row]
        self.stimulus = scenes["stimulus"].to_numpy(object)
        self.layer_region = scenes["region"].to_numpy(object)
        self.media_time_s = scenes["media_time_s"].to_numpy(float)
        # The parts of a resumed session may have had different screens.
        self.px_per_deg = np.broadcast_to(scenes.get("px_per_deg", screen.px_per_deg), len(scenes))
        self.corner = scenes[["x_px", "y_px"]].to_numpy(float)
        self.size = scenes[["width_px", "height_px"]].to_numpy(float)
        self.source_size = scenes[["source_width_px", "source_height_px"]].to_numpy(float)
        clip = scenes[["clip_x_px", "clip_y_px", "clip_width_px", "clip_height_px"]].to_numpy(float)
        # The corners of what each layer paints on the screen.
        self.low = np.maximum(np.maximum(self.corner, clip[:, :2]), 0)
        screen_px = scenes[_SCREEN].to_numpy(float) if _SCREEN[0] in scenes else screen.rect[2:]
        self.high = np.minimum(np.minimum(self.corner + self.size, clip[:, :2] + clip[:, 2:]), screen_px)
        self._screen_px2 = np.broadcast_to(np.prod(screen_px, axis=-1), len(scenes))
        self.high[self.stimulus == ""] = -1
        self.code, stimuli = pd.factorize(self.stimulus)
        self.parts = Parts(regions, np.asarray(stimuli))
        # A layer that is part of a stimulus is placed by the lowest layer of that stimulus in its scene.
        _, lowest, back = np.unique(
            self.scene_of * len(stimuli) + self.code, return_index=True, return_inverse=True
        )
        self.base_row = lowest[back]

    def standing_alone(self) -> dict[str, NDArray]:
        """The table's columns, with all that a row otherwise takes from the screen or the next scene."""
        columns = {str(name): column.to_numpy() for name, column in self.table.items()}
        for name, side_px in zip(_SCREEN, self.screen.rect[2:], strict=True):
            columns[name] = np.full(len(self.table), side_px)
        return columns | {"end_s": self.end_s[self.scene_of], "px_per_deg": self.px_per_deg}

    def scene_at(self, time_s: NDArray) -> NDArray:
        return np.searchsorted(self.start_s, time_s, side="right") - 1

    def fractions(self, row: NDArray, xy_px: NDArray) -> NDArray:
        """Screen positions as fractions of the stimulus that each row belongs to."""
        # A web page that has yet to reflow is several layers, each a shifted view of the whole.
        base = np.where(self.layer_region[row] == "", row, self.base_row[row])
        with np.errstate(divide="ignore", invalid="ignore"):
            return (xy_px - self.corner[base]) / self.size[base]

    def stimulus_of(self, hits: Hits) -> NDArray:
        """The stimulus under each point, or "" for none."""
        return np.where(hits.row >= 0, self.stimulus[hits.row], "")

    def locate(self, time_s: NDArray, xy_px: NDArray) -> Hits:
        return self.locate_in(self.scene_at(time_s), xy_px)

    def locate_in(self, scene: NDArray, xy_px: NDArray) -> Hits:
        row = np.full(len(scene), -1)
        todo = np.flatnonzero((scene >= 0) & np.isfinite(xy_px).all(axis=1))
        candidate = (self.first_row + self.layers - 1)[scene[todo]]
        while len(todo):
            inside = ((xy_px[todo] >= self.low[candidate]) & (xy_px[todo] < self.high[candidate])).all(axis=1)
            row[todo[inside]] = candidate[inside]
            deeper = ~inside & (candidate > self.first_row[scene[todo]])
            todo, candidate = todo[deeper], candidate[deeper] - 1
        region = np.where(row >= 0, self.layer_region[row], "")
        bare = np.flatnonzero((row >= 0) & (region == ""))
        point, part = self._drawn(row[bare], xy_px[bare])
        region[bare[point]] = self.parts.names[part]
        return Hits(scene, row, region)

    def _drawn(self, row: NDArray, xy_px: NDArray) -> tuple[NDArray, NDArray]:
        """The points that fall to a drawn region, and the part that gets each."""
        point, part = self.parts.pairs(self.code[row])
        shapes, bounds, _ = self.parts.at(part, self.media_time_s[row][point])
        place, size = self.fractions(row, xy_px)[point], self.size[row][point]
        margin_px = self.settings.margin_deg * self.px_per_deg[row][point]
        margin = margin_px[:, None] / size
        near = ((place >= bounds[:, :2] - margin) & (place <= bounds[:, 2:] + margin)).all(axis=1)
        point, part, shapes, bounds, place, size = (
            one[near] for one in (point, part, shapes, bounds, place, size)
        )
        inside = shapely.intersects_xy(shapes, *place.T)
        # An ellipse's outline is a polygon, which cuts a sliver off between each two corners.
        oval = np.flatnonzero(self.parts.is_ellipse[part] & ~inside)
        low, high = bounds[oval, :2], bounds[oval, 2:]
        with np.errstate(divide="ignore", invalid="ignore"):
            inside[oval] = np.hypot(*((2 * place[oval] - low - high) / (high - low)).T) <= 1
        distance_px = np.where(inside, 0, np.inf)
        if self.settings.margin_deg and not inside.all():
            out = np.flatnonzero(~inside)
            corners, owner = shapely.get_coordinates(shapes[out], return_index=True)
            on_screen = shapely.set_coordinates(shapes[out], corners * size[out][owner])
            distance_px[out] = shapely.distance(on_screen, shapely.points(place[out] * size[out]))
        precedence = shapely.area(shapes) if self.settings.overlap == "smallest" else -part
        order = np.lexsort((precedence, distance_px, point))
        order = order[distance_px[order] <= margin_px[near][order]]
        winners = order[np.diff(point[order], prepend=-1) > 0]
        return point[winners], part[winners]

    def showing(self) -> pd.DataFrame:
        """`row, region, area_px2, screen_area_pct` for each layer and drawn part that shows at all."""
        rows = np.arange(len(self.stimulus))
        bare = rows[self.layer_region == ""]
        position, part = self.parts.pairs(self.code[bare])
        owner = bare[position]
        _, bounds, areas = self.parts.at(part, self.media_time_s[owner])
        low = np.maximum(self.corner[owner] + bounds[:, :2] * self.size[owner], self.low[owner])
        high = np.minimum(self.corner[owner] + bounds[:, 2:] * self.size[owner], self.high[owner])
        # From here on, the layers come first and the drawn parts after them.
        row = np.r_[rows, owner]
        low, high = np.r_[self.low, low], np.r_[self.high, high]
        seen = (high > low).all(axis=1)
        layers_above = (self.first_row + self.layers - 1)[self.scene_of[row]] - row
        for step in range(1, layers_above.max(initial=0) + 1):
            under = np.flatnonzero(seen & (layers_above >= step))
            cover = row[under] + step
            is_covered = ((self.low[cover] <= low[under]) & (self.high[cover] >= high[under])).all(axis=1)
            seen[under] = ~is_covered
        # A part that the screen's edge or its layer's cuts off loses as much area as its bounding box does.
        share_of_box = areas / np.maximum((bounds[:, 2:] - bounds[:, :2]).prod(axis=1), 1e-12)
        on_screen_px2 = np.r_[np.ones(len(rows)), share_of_box] * (high - low).prod(axis=1)
        table = {
            "row": row,
            "region": np.r_[self.layer_region, self.parts.names[part]],
            "area_px2": np.r_[np.ones(len(rows)), areas] * self.source_size[row].prod(axis=1),
            "screen_area_pct": 100 * on_screen_px2 / self._screen_px2[row],
        }
        return pd.DataFrame(table)[seen]
