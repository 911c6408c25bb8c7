"""One ad's dispersion over time, and pictures of the passages in which its viewers' gaze scatters."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...divergence.index import Divergence
from ...divergence.windows import WINDOW_S
from ...report.parts import Figure, Part, Pictures
from ...report.time_figure import DASHED, Curve, Panel, Shading, level, time_figure, time_scale
from .divergence import INDEX_NAMES, index_with_interval, main_index
from .frames import FramesByTime, passage_time_s, with_gaze_dots
from .spots import Spot

_MOST_PICTURES = 4
_PASSAGE_SHADE = "#faeccc"


class Passage(NamedTuple):
    start_s: float
    end_s: float
    picture_s: float


class Scatter(NamedTuple):
    """By the ad's main index."""

    index: str
    summary: pd.Series
    # By the middle of each window.
    dispersion_deg: pd.Series
    threshold_deg: float
    # A row of start and end for each divergent passage.
    spans_s: NDArray


def scatter_of(found: Divergence) -> Scatter | None:
    if not (index := main_index(pd.DataFrame([found.summary]))):
        return None
    summary = found.summary
    end = index.removeprefix("igdi")
    deg_per_px = summary[f"mean_dispersion{end}_deg"] / (summary[f"mean_dispersion{end}_px"] or np.nan)
    dispersion_deg = found.windows[f"dispersion{end}_px"] * deg_per_px
    dispersion_deg.index = pd.Index(found.windows["start_s"] + WINDOW_S / 2)
    passages = found.passages[found.passages["index"] == index]
    return Scatter(
        index=index,
        summary=pd.Series(summary),
        dispersion_deg=dispersion_deg,
        threshold_deg=summary[f"threshold{end}_px"] * deg_per_px,
        spans_s=passages[["start_s", "end_s"]].to_numpy(float),
    )


def longest_passages(scatter: Scatter, shots_s: NDArray) -> list[Passage]:
    """In order."""
    starts_s, ends_s = scatter.spans_s.T
    longest = np.argsort(starts_s - ends_s, kind="stable")[:_MOST_PICTURES]
    return [
        Passage(start_s, end_s, passage_time_s(start_s, end_s, scatter.dispersion_deg, shots_s))
        for start_s, end_s in scatter.spans_s[np.sort(longest)]
    ]


def dispersion_figure(spot: Spot, scatter: Scatter) -> Figure:
    duration_s = float(scatter.summary["duration_s"])
    curve = Curve(scatter.dispersion_deg.index.to_numpy(), scatter.dispersion_deg.to_numpy())
    panels = [Panel("Dispersion (°)", [curve, level(scatter.threshold_deg, duration_s, DASHED)], bottom=0)]
    shading = Shading(scatter.spans_s, _PASSAGE_SHADE)
    figure = time_figure(panels, time_scale(panels, duration_s), "Time in the ad (s)", shading)
    igdi = index_with_interval(scatter.summary, scatter.index)
    caption = (
        f"How far apart viewers of “{spot.label}” looked. The dashed line is its threshold, and divergent "
        f"passages are shaded: iGDI {igdi}, {INDEX_NAMES[scatter.index]}."
    )
    return Figure(f"dispersion_{spot.id}", caption, figure)


def passage_pictures(
    spot: Spot, index: str, passages: list[Passage], pictures: FramesByTime, epochs: pd.DataFrame
) -> list[Part]:
    if not (spot.video and passages):
        return []
    if index != "igdi":
        epochs = epochs[epochs["viewing"] == int(index[-1])]
    labelled = [
        (f"{start_s:.2f} to {end_s:.2f} s", with_gaze_dots(pictures[time_s], spot.video, time_s, epochs))
        for start_s, end_s, time_s in passages
    ]
    caption = f"The longest divergent passages of “{spot.label}”, with a dot where each viewer looked."
    return [Pictures(caption, labelled)]
