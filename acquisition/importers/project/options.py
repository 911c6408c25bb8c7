"""What the user says of recordings beyond their files, and the screen that follows from both."""

import json
import math
from dataclasses import asdict, dataclass, fields, replace
from typing import NamedTuple

import numpy as np

from ....core.errors import UserError
from ....core.screen import Screen
from ..export import Export, Placement
from ..patterns import compile_pattern

# The usual desktop monitors of eye-tracking labs, 24 inches wide-screen and 19 inches otherwise.
_WIDE_DIAGONAL_MM, _SQUARE_DIAGONAL_MM = 610, 483
_USUAL_DISTANCE_MM = 650
_PLAUSIBLE_DISTANCE_MM = (300, 1500)
_WITHOUT_GAZE = Screen(1920, 1080, 531, 299, _USUAL_DISTANCE_MM)


@dataclass(frozen=True)
class ImportOptions:
    screen_px: tuple[float, float] | None = None
    screen_mm: tuple[float, float] | None = None
    distance_mm: float | None = None
    onset_pattern: str | None = None
    offset_pattern: str | None = None
    placement: Placement | None = None

    def check(self) -> None:
        # A screen refuses impossible figures. A 1 stands in for each that is not given.
        distance_mm = 1 if self.distance_mm is None else self.distance_mm
        width_px, height_px = self.screen_px or (1, 1)
        Screen(round(width_px), round(height_px), *(self.screen_mm or (1, 1)), distance_mm)
        if self.offset_pattern and not self.onset_pattern:
            raise UserError("A pattern for offsets needs one for onsets too.", arguments=["onset_pattern"])
        for argument in ("onset_pattern", "offset_pattern"):
            if (pattern := getattr(self, argument)) is not None:
                compile_pattern(pattern, argument)
        if self.placement not in (None, "fit", "actual"):
            raise UserError(
                f"The placement is fit or actual, not '{self.placement}'.", arguments=["placement"]
            )

    def over(self, earlier_json: str) -> "ImportOptions":
        """With what an earlier import was told, wherever this one is told nothing."""
        earlier = json.loads(earlier_json)
        if self.onset_pattern:
            earlier.pop("offset_pattern", None)
        unsaid = [one.name for one in fields(self) if getattr(self, one.name) is None]
        return replace(self, **{name: earlier.get(name) for name in unsaid})

    def to_json(self) -> str:
        return json.dumps(asdict(self))


class Geometry(NamedTuple):
    screen: Screen
    # Those of its figures that neither the user nor the file gave, such as "size".
    assumed: list[str]
    description: str


def geometry_of(export: Export, options: ImportOptions) -> Geometry:
    """The file's resolution comes first, since its positions count in that. For the rest, the user's word."""
    if export.gaze is None:
        return Geometry(_WITHOUT_GAZE, [], "")
    if not (resolution := export.resolution or options.screen_px):
        raise UserError(
            f"{export.path} does not say how many pixels the screen had, so its gaze cannot be placed on a "
            "stimulus. Give the screen's size in pixels.",
            arguments=["screen_px"],
        )
    width_px, height_px = map(round, resolution)
    if export.mapping.units == "mm" and not (options.screen_mm or export.screen_mm):
        raise UserError(
            f"{export.path} gives gaze in millimetres. Give the screen's size in those.",
            arguments=["screen_mm"],
        )
    # By where each comes from, in order of preference.
    sizes = {
        "given": options.screen_mm,
        "from the file": export.screen_mm,
        "assumed": _usual_size_mm(width_px, height_px),
    }
    size_source, size_mm = next((source, size) for source, size in sizes.items() if size)
    distances = {
        "given": options.distance_mm,
        "measured": _measured_distance_mm(export),
        "from the file": export.distance_mm,
        "assumed": _USUAL_DISTANCE_MM,
    }
    distance_source, distance_mm = next((source, value) for source, value in distances.items() if value)

    pixels_source = "from the file" if export.resolution else "given"
    if options.screen_px and tuple(options.screen_px) != (width_px, height_px) and export.resolution:
        pixels_source += ", in place of the given"
    if distance_source == "measured":
        distance = "at the distance that the tracker measured"
    else:
        distance = f"{distance_mm:.0f} mm away ({distance_source})"
    sources = {"size": size_source, "distance": distance_source}
    width_mm, height_mm = size_mm
    return Geometry(
        screen=Screen(width_px, height_px, width_mm, height_mm, distance_mm),
        assumed=[figure for figure, source in sources.items() if source == "assumed"],
        description=f"{width_px}x{height_px} pixels ({pixels_source}), {width_mm:.0f}x{height_mm:.0f} mm "
        f"({size_source}), {distance}.",
    )


def _usual_size_mm(width_px: int, height_px: int) -> tuple[float, float]:
    is_wide = max(width_px, height_px) > 1.4 * min(width_px, height_px)
    pixel_mm = (_WIDE_DIAGONAL_MM if is_wide else _SQUARE_DIAGONAL_MM) / math.hypot(width_px, height_px)
    return round(width_px * pixel_mm), round(height_px * pixel_mm)


def _measured_distance_mm(export: Export) -> float | None:
    if export.gaze is None:
        return None
    distances_mm = export.gaze.filter(like="distance").to_numpy(float)
    distances_mm = distances_mm[distances_mm > 0]
    median_mm = round(float(np.median(distances_mm))) if len(distances_mm) else 0
    nearest_mm, farthest_mm = _PLAUSIBLE_DISTANCE_MM
    return median_mm if nearest_mm <= median_mm <= farthest_mm else None
