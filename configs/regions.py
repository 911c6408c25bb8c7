"""regions.toml: what is marked on each stimulus, and the `[regions]` table of study.toml."""

from pathlib import Path
from typing import Literal

import tomli_w
from pydantic import Field, model_validator

from ..core.files import replace_text
from .model import Model, load_toml

# Fractions of the stimulus's width and height, from its top left.
Points = list[tuple[float, float]]
# The name under which a stimulus as a whole is reported.
WHOLE = "whole"


class Keyframe(Model):
    time_s: float = Field(ge=0)
    points: Points = Field(min_length=2, max_length=500)
    # False hides the region from this time until the next keyframe.
    visible: bool = True


class Region(Model):
    """One part of an element. Parts with the same name on one stimulus form that element.

    A rectangle or ellipse has two points, opposite corners of its box. On video, `keyframes` replace
    `points`: the region appears at the first, moves linearly between them, and stays after the last.
    """

    name: str = Field(min_length=1)
    shape: Literal["rectangle", "ellipse", "polygon"] = "rectangle"
    points: Points = Field(default=[], max_length=500)
    keyframes: list[Keyframe] = []

    @model_validator(mode="after")
    def _check(self) -> "Region":
        if self.name == WHOLE:
            raise ValueError(f"'{WHOLE}' stands for the entire stimulus. Give the region another name.")
        outlines = [frame.points for frame in self.keyframes] or [self.points]
        counts = {len(points) for points in outlines}
        if len(counts) > 1:
            raise ValueError("every keyframe of a region needs the same number of points.")
        if min(counts) < 3 if self.shape == "polygon" else counts != {2}:
            raise ValueError("a rectangle or ellipse needs two points, and a polygon at least three.")
        if any(not -1 <= value <= 2 for points in outlines for point in points for value in point):
            raise ValueError("points are fractions of the width and height, from 0 to 1, not pixels.")
        times_s = [frame.time_s for frame in self.keyframes]
        if times_s != sorted(set(times_s)):
            raise ValueError("keyframes must be in order of time, each at its own time.")
        return self


class Marking(Model):
    # The ad that this page belongs to; pages with the same name are one ad. Empty for editorial pages.
    ad: str = ""
    brand: str = ""
    headline: str = ""
    regions: list[Region] = []


class Regions(Model):
    stimuli: dict[str, Marking] = {}


class RegionSettings(Model):
    # Gaze this close to a drawn region, and inside none, counts for the nearest.
    margin_deg: float = Field(default=0.0, ge=0, le=5)
    # Where drawn regions overlap: the smallest one, or the one drawn last, gets the gaze.
    overlap: Literal["smallest", "last"] = "smallest"
    # A region is "not tracked" if gaze is known for less than this share of the time that it showed.
    min_tracked_share: float = Field(default=0.5, gt=0, le=1)


def load_regions(folder: Path) -> Regions:
    path = folder / "regions.toml"
    return load_toml(path, Regions) if path.exists() else Regions()


def save_regions(folder: Path, regions: Regions) -> None:
    replace_text(folder / "regions.toml", tomli_w.dumps(regions.model_dump(exclude_defaults=True)))
