"""A video's timeline as one figure: frames from its shots above a panel for each kind of measure."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

import numpy as np
import pandas as pd

from ...report.drawing import add_line, add_picture, add_text
from ...report.figures import BLUE, GREY, PALETTE
from ...report.html import jpeg_url
from ...report.time_figure import (
    DASHED,
    DOTTED,
    Axis,
    Curve,
    Panel,
    Shading,
    add_span,
    level,
    time_figure,
    time_scale,
)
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
_TALLEST_FRAME_PT, _BETWEEN_FRAMES_PT, _POINTER_PT, _BAND_PT = 108, 3, 14, 10
_SHADE, _DARKER_SHADE = "#eef1f4", "#c9d1d8"
# Narrower shots, as a share of the video, have no room for their number.
_NUMBERED_SHARE = 0.025
# More regions' intervals than this would hide one another.
_MOST_BANDS = 3


def timeline_figure(timeline: pd.DataFrame, frames: Sequence[ShotFrame], chance: float) -> Element | None:
    """`chance` is the synchrony of gaze from different times."""
    seconds = dict(list(timeline[timeline["span"] == "second"].groupby("measure")))
    measures = [name for name in _PANELS if name in seconds]
    if "on_ad" in measures:
        measures.remove("on_screen")
    if not measures:
        return None
    duration_s = timeline["end_s"].max()
    panels = [
        _panel(measure, seconds[measure], seconds.get("tracked"), duration_s, chance) for measure in measures
    ]
    x_of = time_scale(panels, duration_s)
    shots = timeline[timeline["span"] == "shot"].drop_duplicates("shot").sort_values("shot")
    even_shots_s = shots.loc[shots["shot"] % 2 == 0, ["time_s", "end_s"]].to_numpy(float)
    longest = sorted(frames, key=lambda one: one.start_s - one.end_s)[:FRAMES_IN_FIGURE]
    strip, strip_pt = _strip(sorted(longest), shots, x_of)
    figure = time_figure(panels, x_of, "Time in the video (s)", Shading(even_shots_s, _SHADE), strip_pt)
    figure.append(strip)
    return figure


def _panel(
    measure: str, rows: pd.DataFrame, tracked: pd.DataFrame | None, duration_s: float, chance: float
) -> Panel:
    kind = TIMELINE_MEASURES[measure]
    unit = "%" if kind.is_share else kind.unit
    title = f"{kind.title} ({unit})" if unit else kind.title
    regions = rows.groupby("region", sort=False)
    curves = []
    for number, (region, own) in enumerate(regions):
        curve = _steps(own, 100 if kind.is_share else 1)
        curves.append(
            curve._replace(
                colour=PALETTE[number % len(PALETTE)],
                dashes="" if number < len(PALETTE) else DASHED,
                label=str(region) if measure == "region_share" else "",
                band=curve.band if regions.ngroups <= _MOST_BANDS else None,
            )
        )
    if measure in ("on_screen", "on_ad") and tracked is not None:
        curves.append(_steps(tracked, 100)._replace(colour=GREY, dashes=DOTTED, label="tracked", band=None))
    if measure == "synchrony":
        return Panel(title, [*curves, level(chance, duration_s, DASHED, "chance")], bottom=0, top=1)
    if kind.is_share:
        return Panel(title, curves, bottom=0, top=104)
    if measure == "blinks_per_min":
        return Panel(title, curves, bottom=0)
    return Panel(title, [level(0, duration_s), *curves])


def _steps(rows: pd.DataFrame, scale: float) -> Curve:
    """A level for each second. Seconds without a row stay empty."""
    starts_s, ends_s = rows["time_s"].to_numpy(float), rows["end_s"].to_numpy(float)
    time_s = np.column_stack([starts_s, ends_s]).ravel()
    gaps = 2 * (np.flatnonzero(starts_s[1:] > ends_s[:-1]) + 1)
    mean, low, high = (
        np.insert(scale * rows[name].to_numpy(float).repeat(2), gaps, np.nan)
        for name in ("mean", "low", "high")
    )
    return Curve(np.insert(time_s, gaps, time_s[gaps]), mean, band=(low, high))


def _strip(frames: Sequence[ShotFrame], shots: pd.DataFrame, x_of: Axis) -> tuple[Element, float]:
    """The frames side by side, each joined to its shot in a numbered band; and their height."""
    strip = Element("g")
    if not frames:
        return strip, 0
    room_pt = (x_of.last_pt - x_of.first_pt) / len(frames)
    aspect = frames[0].picture.width / frames[0].picture.height
    height_pt = min((room_pt - _BETWEEN_FRAMES_PT) / aspect, _TALLEST_FRAME_PT)
    width_pt = height_pt * aspect
    band_top_pt = height_pt + _POINTER_PT
    band_bottom_pt = band_top_pt + _BAND_PT
    for number, start_s, end_s in shots[["shot", "time_s", "end_s"]].to_numpy():
        colour = _DARKER_SHADE if number % 2 == 0 else _SHADE
        add_span(strip, x_of, (start_s, end_s), band_top_pt, band_bottom_pt, colour)
        if end_s - start_s >= _NUMBERED_SHARE * x_of.last:
            middle_pt = float(x_of((start_s + end_s) / 2))
            add_text(strip, str(number), middle_pt, band_top_pt + _BAND_PT / 2, 8, "middle")
    for place, frame in enumerate(frames):
        middle_pt = x_of.first_pt + (place + 0.5) * room_pt
        add_picture(strip, jpeg_url(frame.picture), middle_pt - width_pt / 2, 0, (width_pt, height_pt))
        shot_pt = float(x_of((frame.start_s + frame.end_s) / 2))
        add_line(strip, (middle_pt, height_pt), (shot_pt, band_top_pt), BLUE)
    return strip, band_bottom_pt
