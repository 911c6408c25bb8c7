"""Each video second by second, under frames from its shots."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from PIL.Image import Image

from ...configs.regions import WHOLE
from ...core.progress import track
from ...stimuli.catalogue import Catalogue
from ...stimuli.stimulus import Stimulus
from ..blocks.video.timeline_table import TIMELINE_MEASURES, shot_times
from ..study.pipeline import Results
from .slides_charts import MOST_SERIES, ChartSeries, Plot, add_lines, axis_ends
from .slides_deck import ABOVE_NOTE, FIGURE, Deck, add_picture

_ATTENTION = ("on_screen", "synchrony", "region_share")
# In a feed, a player or a saved page.
_IN_CONTEXT = ("watching", "on_ad", "region_share")
_BODY = ("blinks_per_min", "heart_rate_centred_bpm", "pupil_adjusted_mm")
# With more videos than this, each gets one slide.
_FEW_VIDEOS = 12
_MOST_FRAMES, _FRAME_PX = 7, 400
_FRAMES_IN = 1.4


def add_timelines(deck: Deck, results: Results) -> None:
    table = results.tables.get("timeline", pd.DataFrame())
    if table.empty:
        return
    stimuli = {(one.block, one.label): one for one in Catalogue(results.study).stimuli}
    videos = table.groupby(["block", "stimulus"], sort=False)
    for (block, label), own in track(videos, "Drawing timelines", len(videos)):  # type: ignore[misc]
        seconds = own[own["span"] == "second"]
        shots = own[own["span"] == "shot"].drop_duplicates("shot")
        attention = _IN_CONTEXT if (seconds["measure"] == "watching").any() else _ATTENTION
        topics = {"attention": list(_plots(seconds, attention)), "the body": list(_plots(seconds, _BODY))}
        topics = {topic: plots for topic, plots in topics.items() if plots}
        frames = list(_frames(stimuli[str(block), str(label)], shots))
        name = f"{label} ({block})" if table["block"].nunique() > 1 else label
        notes = [f"Means of up to {seconds['people'].max()} people with 95% intervals, by second."]
        if len(frames) < len(shots):
            notes.append(f"The frames are from {len(frames)} of {len(shots)} shots.")
        if len(videos) > _FEW_VIDEOS:
            topics = dict(list(topics.items())[:1])
            notes.append("The report and the workbook have every measure.")
        for topic, plots in topics.items():
            slide = deck.add(FIGURE, f"{name}: {topic}, second by second", [" ".join(notes)])
            above, below = ABOVE_NOTE.above_and_below(_FRAMES_IN)
            places = above.grid(_MOST_FRAMES, _MOST_FRAMES)
            for (frame, caption), place in zip(frames, places, strict=False):
                add_picture(slide, frame, caption, place)
            for plot, place in zip(plots, below.grid(len(plots), len(plots)), strict=True):
                add_lines(slide, plot, place)


def _frames(video: Stimulus, shots: pd.DataFrame) -> Iterator[tuple[Image, str]]:
    """From the middle of shots that are spread over the video."""
    chosen = np.unique(np.linspace(0, len(shots) - 1, min(len(shots), _MOST_FRAMES)).round().astype(int))
    for shot in shots.iloc[chosen].to_dict("records"):
        frame = video.picture((shot["time_s"] + shot["end_s"]) / 2)
        frame.thumbnail((_FRAME_PX, _FRAME_PX))
        yield frame, f"{shot_times(shot['time_s'], shot['end_s'])} s"


def _plots(seconds: pd.DataFrame, measures: tuple[str, ...]) -> Iterator[Plot]:
    times_s = np.sort(seconds["time_s"].unique())
    for name in measures:
        measure = TIMELINE_MEASURES[name]
        rows = seconds[seconds["measure"] == name].dropna(subset="mean")
        if rows.empty:
            continue
        regions = rows.groupby("region")["mean"].sum().sort_values(ascending=False, kind="stable").index
        series = []
        for region in regions[:MOST_SERIES]:
            own = rows[rows["region"] == region].set_index("time_s").reindex(times_s)
            numbers = (own[column].tolist() for column in ("mean", "low", "high"))
            series.append(ChartSeries(measure.title if region == WHOLE else region, *numbers))
        title = f"{measure.title}, {measure.unit}" if measure.unit else measure.title
        if len(regions) > MOST_SERIES:
            title += f": the {MOST_SERIES} most watched of {len(regions)}"
        elif len(regions) == 1 and regions[0] != WHOLE:  # One line has no legend.
            title += f": {regions[0]}"
        ends = (0.0, 1.0) if measure.is_share or name == "synchrony" else axis_ends(rows)
        yield Plot(title, [f"{time_s:g}" for time_s in times_s], series, measure.is_share, *ends)
