"""An ad's videos second by second, as the page is sent them."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from ...analysis.blocks.video.timeline_table import TIMELINE_MEASURES
from ...analysis.report.html import jpeg_url
from ...analysis.report.timelines import Watched, watched_videos

if TYPE_CHECKING:
    from .board import Board

_CURVE = ["time_s", "end_s", "people", "mean", "low", "high"]


def timelines(board: "Board", ad: str, by: str, level: str) -> list[dict[str, Any]]:
    """One for each video, with a curve for each group in each panel."""
    table = board.results.tables.get("timeline")
    if table is None or board.current.by_block is None:
        return []
    if (ad, by, level) not in board.timelines:
        videos = watched_videos(board.results.study, board.current.by_block, ad)
        watched = {(block, one.spot.label): one for block, one in videos}
        board.timelines[ad, by, level] = [
            _video(rows, watched.get(key), board.groups(by, level))  # type: ignore[arg-type]
            for key, rows in table[table["ad"] == ad].groupby(["block", "stimulus"], sort=False)
        ]
    return board.timelines[ad, by, level]


def _video(
    everyone: pd.DataFrame, watched: Watched | None, groups: dict[str, list[str] | None]
) -> dict[str, Any]:
    by_level = {"": everyone}
    if watched and "" not in groups:
        by_level = {level: watched.of_people(people or []).timeline() for level, people in groups.items()}
        if len(groups) == 1:
            watched = watched.of_people(next(iter(groups.values())) or [])
    seconds = {level: rows[rows["span"] == "second"] for level, rows in by_level.items() if len(rows)}
    panels = []
    for measure, kind in TIMELINE_MEASURES.items():
        for region in everyone["region"][everyone["measure"] == measure].unique():
            curves = []
            for level, rows in seconds.items():
                own = rows[(rows["measure"] == measure) & (rows["region"] == region)]
                if len(own):
                    curves.append({"level": level, "points": own[_CURVE].to_dict("records")})
            title = f"Gaze on “{region}”" if measure == "region_share" else kind.title
            if curves:
                panels.append(kind._asdict() | {"title": title, "curves": curves})
    shots = everyone[everyone["span"] == "shot"].drop_duplicates("shot").sort_values("shot")
    frames = watched.frames() if watched and seconds else []
    return {
        "name": everyone["stimulus"].iloc[0],
        "duration_s": everyone["end_s"].max(),
        "levels": list(by_level),
        "shots": shots[["time_s", "end_s"]].to_dict("records"),
        "frames": [one._asdict() | {"picture": jpeg_url(one.picture)} for one in frames],
        "panels": panels,
    }
