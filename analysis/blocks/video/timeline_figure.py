"""A video's timeline as one figure: frames from its shots above a panel for each kind of measure."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import ConnectionPatch
from matplotlib.ticker import MaxNLocator

from ...report.figures import BLUE, GREY, PALETTE, WIDTH_IN, new_figure, wrapped
from .frames import ShotFrame
from .timeline_table import TIMELINE_MEASURES

FRAMES_IN_FIGURE = 6
_PANELS = (
    "watching",
    "on_ad",
    "synchrony",
    "on_screen",
    "region_share",
    "blinks_per_min",
    "heart_rate_centred_bpm",
    "pupil_adjusted_mm",
)
_PANEL_IN, _TALLEST_FRAME_IN = 0.95, 1.5
_SHADE = "#eef1f4"
# Narrower shots, as a share of the video, have no room for their number.
_NUMBERED_SHARE = 0.025
# More regions' intervals than this would hide one another.
_MOST_BANDS = 3


def timeline_figure(timeline: pd.DataFrame, frames: Sequence[ShotFrame], chance: float) -> Figure | None:
    """`chance` is the synchrony of gaze from different times."""
    seconds = timeline[timeline["span"] == "second"]
    panels = [name for name in _PANELS if (seconds["measure"] == name).any()]
    if "on_ad" in panels:
        panels.remove("on_screen")
    if not panels:
        return None
    frames = sorted(sorted(frames, key=lambda one: one.start_s - one.end_s)[:FRAMES_IN_FIGURE])
    heights_in = [_PANEL_IN] * len(panels)
    if frames:
        width_px, height_px = frames[0].picture.size
        frame_in = 0.88 * WIDTH_IN / max(len(frames), 4) * height_px / width_px
        heights_in.insert(0, min(frame_in, _TALLEST_FRAME_IN) + 0.65)
    figure, grid = new_figure(
        len(heights_in), height_in=sum(heights_in) + 0.5, squeeze=False, height_ratios=heights_in
    )
    shots = timeline[timeline["span"] == "shot"].drop_duplicates("shot").sort_values("shot")
    duration_s = timeline["end_s"].max()
    for axes, measure in zip(grid[-len(panels) :, 0], panels, strict=True):
        shaded = shots[shots["shot"] % 2 == 0]
        spans = list(zip(shaded["time_s"], shaded["end_s"] - shaded["time_s"], strict=True))
        axes.broken_barh(spans, (0, 1), transform=axes.get_xaxis_transform(), color=_SHADE, linewidth=0)
        _panel(axes, seconds, measure, chance)
        axes.set_xlim(0, duration_s)
        if measure != panels[-1]:
            axes.set_xticks([])
    grid[-1, 0].set_xlabel("Time in the video (s)")
    if frames:
        _strip(grid[0, 0], frames, shots, duration_s)
    return figure


def _panel(axes: Any, seconds: pd.DataFrame, measure: str, chance: float) -> None:
    kind = TIMELINE_MEASURES[measure]
    unit = "%" if kind.is_share else kind.unit
    axes.set_title(f"{kind.title} ({unit})" if unit else kind.title, loc="left", size=9, pad=3, y=1)
    axes.yaxis.set_major_locator(MaxNLocator(3))
    regions = seconds[seconds["measure"] == measure].groupby("region", sort=False)
    for number, (region, rows) in enumerate(regions):
        label = wrapped(str(region), 14) if measure == "region_share" else None
        style = {"color": PALETTE[number % len(PALETTE)], "label": label}
        style["linestyle"] = "-" if number < len(PALETTE) else "--"
        _curve(axes, rows, 100 if kind.is_share else 1, regions.ngroups <= _MOST_BANDS, **style)
    if measure == "synchrony":
        axes.axhline(chance, color=GREY, linestyle="--", linewidth=1, label="chance")
        axes.set(ylim=(0, 1), yticks=[0, 0.5, 1])
    elif measure in ("on_screen", "on_ad"):
        tracked = seconds[seconds["measure"] == "tracked"]
        _curve(axes, tracked, 100, False, color=GREY, linestyle=":", label="tracked")
    elif measure == "blinks_per_min":
        axes.set_ylim(bottom=0)
    elif not kind.is_share:
        axes.axhline(0, color=GREY, linewidth=0.6)
    if kind.is_share:
        axes.set(ylim=(0, 104), yticks=[0, 50, 100])
    if lines := [line for line in axes.lines if line.get_gid() == "named" or line.get_label() == "chance"]:
        place = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "borderaxespad": 0.2}
        axes.legend(handles=lines, frameon=False, fontsize=8, handlelength=1.4, labelspacing=0.45, **place)


def _curve(axes: Any, rows: pd.DataFrame, scale: float, has_band: bool, **style: Any) -> None:
    """A level for each second. Seconds without a row stay empty."""
    time_s = rows[["time_s", "end_s"]].to_numpy(float).ravel()
    gaps = np.flatnonzero(time_s[2::2] > time_s[1:-1:2]) * 2 + 2
    mean, low, high = (
        np.insert(scale * rows[name].to_numpy(float).repeat(2), gaps, np.nan)
        for name in ("mean", "low", "high")
    )
    time_s = np.insert(time_s, gaps, time_s[gaps])
    if has_band:
        axes.fill_between(time_s, low, high, color=style["color"], alpha=0.18, linewidth=0)
    axes.plot(time_s, mean, linewidth=1.4, gid="named" if style["label"] else None, **style)


def _strip(axes: Any, frames: Sequence[ShotFrame], shots: pd.DataFrame, duration_s: float) -> None:
    """The frames side by side, each joined to its shot in a numbered band."""
    axes.set(xlim=(0, duration_s), ylim=(0, 1))
    axes.set_axis_off()
    band = 0.13
    for number, start_s, end_s in shots[["shot", "time_s", "end_s"]].to_numpy():
        colour = "#c9d1d8" if number % 2 == 0 else _SHADE
        axes.broken_barh([(start_s, end_s - start_s)], (0, band), color=colour, linewidth=0)
        if end_s - start_s >= _NUMBERED_SHARE * duration_s:
            axes.text((start_s + end_s) / 2, band / 2, str(number), ha="center", va="center_baseline", size=8)
    width = 1 / len(frames)
    for place, frame in enumerate(frames):
        inset = axes.inset_axes(((place + 0.02) * width, 0.3, 0.96 * width, 0.7), anchor="S")
        inset.imshow(frame.picture, interpolation="none")
        inset.set_axis_off()
        middle = (frame.start_s + frame.end_s) / 2, band
        line = ConnectionPatch((0.5, 0), middle, inset.transAxes, axes.transData, color=BLUE, linewidth=0.8)
        axes.add_artist(line)
