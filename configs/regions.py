"""regions.toml: what is marked on each stimulus, and the `[regions]` table of study.toml."""

import json
from pathlib import Path
from typing import Literal

import tomli_w
from pydantic import Field, model_validator

from ..core.errors import UserError
from ..core.files import replace_text
from .model import MAX_TOML_BYTES, Label, Model, Trimmed, load_toml

# Fractions of the stimulus's width and height, from its top left.
Points = list[tuple[float, float]]
# The name under which a stimulus as a whole is reported.
WHOLE = "whole"
_SMALLEST_PART = 0.01
# Of the size that can be read. The rest is room for Windows' longer line ends.
_FULLEST = 0.95


def _require_fractions(outlines: list[Points]) -> None:
    if any(not -1 <= value <= 2 for points in outlines for point in points for value in point):
        raise ValueError("points are fractions of the width and height, from 0 to 1, not pixels.")


def _on_page(fraction: float) -> float:
    return min(max(fraction, 0.0), 1.0)


class Keyframe(Model):
    time_s: float = Field(ge=0, title="Time (s)", description="From the start of the video.")
    points: Points = Field(
        min_length=2,
        max_length=500,
        title="Points",
        description="The region's outline at this time, in fractions of the width and height.",
    )
    visible: bool = Field(
        default=True,
        title="Visible",
        description="If not, the region is hidden from this time until the next keyframe.",
    )
    followed: bool = Field(
        default=False,
        title="Followed",
        description="It came from following the object, and is replaced when that is followed again.",
    )
    unsure: bool = Field(
        default=False,
        title="Unsure",
        description="The following was unsure from here to the next keyframe. The region still counts.",
    )


class Region(Model):
    """One part of an element. Parts with the same name on one stimulus form that element.

    A rectangle or ellipse has two points, opposite corners of its box. On video, `keyframes` replace
    `points`: the region appears at the first, moves linearly between them, and stays after the last.
    """

    name: str = Field(
        min_length=1,
        title="Name",
        description="What results call it. Parts with the same name count together.",
    )
    shape: Literal["rectangle", "ellipse", "polygon"] = Field(
        default="rectangle", title="Shape", description="A rectangle, an ellipse or a polygon."
    )
    points: Points = Field(
        default=[],
        max_length=500,
        title="Points",
        description="Two opposite corners, or all of a polygon's, in fractions of the width and height.",
    )
    keyframes: list[Keyframe] = Field(
        default=[],
        title="Keyframes",
        description="On video, in place of the points: where the region is at each time.",
    )

    @model_validator(mode="after")
    def _check(self) -> "Region":
        if self.name == WHOLE:
            raise ValueError(f"'{WHOLE}' stands for the entire stimulus. Give the region another name.")
        outlines = [frame.points for frame in self.keyframes] or [self.points]
        counts = {len(points) for points in outlines}
        if len(counts) > 1:
            raise ValueError("every keyframe of a region needs the same number of points.")
        (count,) = counts
        fits_shape = count >= 3 if self.shape == "polygon" else count == 2
        if not fits_shape:
            raise ValueError("a rectangle or ellipse needs two points, and a polygon at least three.")
        _require_fractions(outlines)
        times_s = [frame.time_s for frame in self.keyframes]
        if times_s != sorted(set(times_s)):
            raise ValueError("keyframes must be in order of time, each at its own time.")
        return self


class AdRecord(Model):
    """An ad, to which pages and parts of pages belong. Its key in `[ads]` is its identity."""

    name: Trimmed = Field(default="", title="Name", description="What results call it. By default its key.")
    brand: str = Field(default="", title="Brand", description="Readers are asked how well they know it.")
    headline: str = Field(default="", title="Headline", description="Its words are counted.")


class AdPart(Model):
    """A rectangle of a page that belongs to an ad. The regions inside it are that ad's."""

    ad: Label = Field(title="Ad", description="The key of the ad.")
    points: Points = Field(min_length=2, max_length=2, title="Corners", description="Two opposite corners.")

    @property
    def box(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom, as far as it is on the page."""
        xs = [_on_page(x) for x, _ in self.points]
        ys = [_on_page(y) for _, y in self.points]
        return min(xs), min(ys), max(xs), max(ys)

    @model_validator(mode="after")
    def _check(self) -> "AdPart":
        _require_fractions([self.points])
        left, top, right, bottom = self.box
        if min(right - left, bottom - top) < _SMALLEST_PART:
            raise ValueError(f"an ad takes at least {_SMALLEST_PART:.0%} of its page's width and height.")
        return self


class Marking(Model):
    ad: Trimmed = Field(
        default="", title="Ad", description="The key of the ad that it belongs to. Empty for editorial pages."
    )
    brand: str = Field(default="", title="Brand", description="May be written here, or in the ad's record.")
    headline: str = Field(default="", title="Headline", description="Counts if the ad's record has none.")
    parts: list[AdPart] = Field(
        default=[], title="Ads on the page", description="Those that take part of it."
    )
    regions: list[Region] = Field(default=[], title="Regions", description="In fractions of the whole.")
    content: str = Field(
        default="", title="Content", description="Set by the editor, to find the page again if it moves."
    )


class Regions(Model):
    ads: dict[str, AdRecord] = Field(
        default={}, title="Ads", description="By key. An ad that has no record here is named after its key."
    )
    stimuli: dict[str, Marking] = Field(default={}, title="Markings", description="By the stimulus's name.")


class RegionSettings(Model):
    margin_deg: float = Field(
        default=0.0,
        ge=0,
        le=5,
        title="Margin (degrees)",
        description="Gaze this close to a drawn region, and inside none, counts for the nearest.",
    )
    overlap: Literal["smallest", "last"] = Field(
        default="smallest",
        title="Where regions overlap",
        description="The smallest one, or the one drawn last, gets the gaze.",
    )
    min_tracked_share: float = Field(
        default=0.5,
        gt=0,
        le=1,
        title="Least tracked share",
        description="A region is not tracked if gaze is known for less than this share of its time on show.",
    )


def load_regions(folder: Path) -> Regions:
    path = folder / "regions.toml"
    return load_toml(path, Regions) if path.exists() else Regions()


def save_regions(folder: Path, regions: Regions) -> None:
    path = folder / "regions.toml"
    text = _as_toml(regions)
    if len(text.encode()) > _FULLEST * MAX_TOML_BYTES:
        raise UserError(f"{path} would be too large to read again. Remove some keyframes or corners.")
    replace_text(path, text)


def _as_toml(regions: Regions) -> str:
    """With a line for each keyframe. A TOML writer gives each number one, and following makes thousands."""
    import tomlkit

    tables = [tomli_w.dumps(regions.model_dump(exclude_defaults=True, include={"ads"}))]
    for name, marking in regions.stimuli.items():
        about = marking.model_dump(exclude_defaults=True, exclude={"regions"})
        tables.append(tomli_w.dumps({"stimuli": {name: about}}))
        key = tomlkit.key(name).as_string()
        tables += [f"[[stimuli.{key}.regions]]\n{_region_lines(region)}" for region in marking.regions]
    return "\n".join(filter(None, tables))


def _region_lines(region: Region) -> str:
    lines = tomli_w.dumps(region.model_dump(exclude_defaults=True, include={"name", "shape"}))
    # JSON writes numbers, lists and truth values as TOML does.
    if region.points:
        lines += f"points = {json.dumps(region.points)}\n"
    if region.keyframes:
        lines += "keyframes = [\n"
        for keyframe in region.keyframes:
            fields = keyframe.model_dump(exclude_defaults=True).items()
            lines += "  { " + ", ".join(f"{name} = {json.dumps(value)}" for name, value in fields) + " },\n"
        lines += "]\n"
    return lines
