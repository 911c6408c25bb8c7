"""What is replayed: a timeline of scenes, with gaze tied to the layers that it fell on."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...configs.regions import Regions
from ...core.scenes import Layer
from ...core.screen import Rect
from ...stimuli.contexts.surrounds import SURROUND
from ...stimuli.ids import block_prefix

# A stimulus, its named part or "", and which of the scene's parts of that name it is.
Anchor = tuple[str, str, int]
# By anchor, in order of time: rows of (time_s, viewer, x_fraction, y_fraction, duration_s).
LooksByAnchor = dict[Anchor, NDArray]
# The columns of those rows.
TIME_S = 0
VIEWER = 1
XY = slice(2, 4)
DURATION_S = 4
# By name, as the replay page draws them.
Charts = dict[str, Any]
# The name of the part that pools a block's two viewings.
BOTH = "both"
_MOST_POINTS = 20_000


class SoundSpan(NamedTuple):
    """A stretch of a video that is heard."""

    # When the video's own time would have been 0.
    start_s: float
    stimulus: str
    # In the video's own time.
    from_s: float = 0.0
    to_s: float = math.inf


class ListedClip(NamedTuple):
    """A clip as it is listed, before it is built."""

    name: str
    group: str
    title: str
    stimuli: tuple[str, ...]
    build: Callable[[], "Clip"]
    # None for the whole session.
    part: "TrialGroup | None" = None
    # What it shares with clips of other stimuli: a web page's experience.
    topic: str = ""


class TrialGroup(NamedTuple):
    """Trials of one block that belong together, such as its first viewing or its reading."""

    block: str
    name: str

    def in_words(self, with_block: bool) -> str:
        words = "both viewings" if self.name == BOTH else self.name.replace("viewing", "viewing ")
        words = words.replace("_", " ")
        return f"{self.block}: {words}" if with_block else words


def parts_by_trial(trials: pd.DataFrame) -> dict[str, TrialGroup]:
    viewings = trials.reindex(columns=["viewing"])["viewing"].fillna(1)
    return {
        trial: TrialGroup(block, f"viewing{viewing:.0f}" if kind == "video" else kind)
        for trial, block, kind, viewing in zip(
            trials["trial"], trials["block"], trials["kind"], viewings, strict=True
        )
    }


def unused_name(name: str, part: TrialGroup, entries: Sequence[ListedClip]) -> str:
    """The first block to have a clip of some name keeps it plain."""
    return block_prefix(part.block) + name if any(one.name == name for one in entries) else name


@dataclass
class Clip:
    """Times count from the clip's start, and places are pixels of `size_px`."""

    caption: str
    simulated: bool
    duration_s: float
    size_px: tuple[float, float]
    px_per_deg: float
    scene_at: Callable[[float], Sequence[Layer]]
    looks: LooksByAnchor
    regions: Regions
    # One person's own: samples on the screen as rows of (time_s, x_px, y_px), and fixations as looks.
    gaze: NDArray | None = None
    fixations: LooksByAnchor = field(default_factory=dict)
    trials: list[tuple[float, float, str]] = field(default_factory=list)
    sounds: list[SoundSpan] = field(default_factory=list)
    # Web pages are drawn with their ads in place, since no layer holds those.
    whole_pages: bool = False
    find_charts: Callable[[], Charts] = dict
    notes: list[str] = field(default_factory=list)

    @cached_property
    def charts(self) -> Charts:
        """Worked out when they are asked for, since a film has none."""
        return self.find_charts()


def anchors(layers: Sequence[Layer]) -> Iterator[Anchor]:
    """Every view of a whole stimulus has the same anchor."""
    seen: Counter[tuple[str, str]] = Counter()
    for layer in layers:
        yield layer.stimulus, layer.region, seen[layer.stimulus, layer.region]
        if layer.region:
            seen[layer.stimulus, layer.region] += 1


def painted(layer: Layer) -> Rect:
    return layer.rect.intersect(layer.clip or layer.rect)


def inside(rect: Rect, xy_px: NDArray) -> NDArray:
    x_px, y_px = xy_px.T
    return (x_px >= rect.x) & (x_px < rect.x + rect.width) & (y_px >= rect.y) & (y_px < rect.y + rect.height)


def place(looks: LooksByAnchor, layers: Sequence[Layer], start_s: float, end_s: float) -> NDArray:
    """The looks of a span that a scene has in view, with pixels for fractions. They move as it scrolls."""
    placed: list[NDArray] = [np.empty((0, 5))]
    for level, (layer, anchor) in enumerate(zip(layers, anchors(layers), strict=True)):
        if anchor not in looks:
            continue
        first, stop = np.searchsorted(looks[anchor][:, TIME_S], [start_s, end_s], side="right")
        every = 1 + (stop - first) // _MOST_POINTS
        rows = looks[anchor][first:stop:every].copy()
        # A look that is kept stands for the time of those that are skipped.
        rows[:, DURATION_S] *= every
        x, y, width, height = layer.rect
        rows[:, XY] = rows[:, XY] * (width, height) + (x, y)
        rows = rows[inside(painted(layer), rows[:, XY])]
        for above in layers[level + 1 :]:
            rows = rows[~inside(painted(above), rows[:, XY])]
        placed.append(rows)
    rows = np.concatenate(placed)
    return rows[np.argsort(rows[:, TIME_S], kind="stable")]


def title_of(stimuli: Sequence[str], regions: Regions, part: TrialGroup) -> str:
    names = [name.removeprefix(block_prefix(part.block)).removesuffix("/screenshot") for name in stimuli]
    names = ["the whole page" if name.startswith(SURROUND) else name.replace("/", " · ") for name in names]
    brands = dict.fromkeys(regions.stimuli[name].brand for name in stimuli[:2] if name in regions.stimuli)
    shown = " + ".join(names) if len(names) < 3 else f"{names[0]} and {len(names) - 1} more"
    return " · ".join(filter(None, [shown, *brands]))
