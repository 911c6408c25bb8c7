"""What one visit put before a person of each ad, from its scenes and events."""

import math
from typing import Any

import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from ....configs.regions import WHOLE
from ....stimuli.stimulus import Stimulus, VideoStimulus
from ...aoi.mapping import SceneMap
from ...aoi.metrics import NOT_SHOWN
from ...study.person import Person
from ...study.plays import Frames, first_play, played_frames, rows_in_view
from ..viewability import is_in_view, is_viewable
from ..visits import VisitEvents, click_count, scenes_of_visit, trial_events, unfocused_s

GAZE = ["status", "fixation_count", "dwell_s", "dwell_share", "time_to_first_fixation_s"]
# What someone who has met the ads before does otherwise.
FIRST_TIME_ONLY = ["in_view_s", "played_s", "watched_s", "completed", "skipped", "skip_s", "skip_delay_s"]
_COLUMNS = [
    *("trial", "stimulus", "ad", "version", "position", "place", "format", "phone", "scale", "repeated"),
    *("visit_s", "unfocused_s", "timed_out", "width_deg", "reached", "viewable", "ad_clicks"),
    *("duration_s", "skippable_after_s", *FIRST_TIME_ONLY),
]
# A browser shows a frame or two less than a video has, as it starts and ends.
_COMPLETE_WITHIN_S = 0.25


def ad_rows(person: Person, trial: dict[Any, Any], attention: pd.DataFrame) -> pd.DataFrame:
    """A row for each ad that the visit held, whether or not it was reached."""
    scenes, events = person.scene_map, trial_events(person, trial)
    own = scenes_of_visit(scenes, trial["trial"])
    shown = events["page_shown"][0]
    visit = {
        "trial": trial["trial"],
        "phone": shown["phone"],
        "scale": shown["scale"],
        "repeated": trial["trial"] in person.repeated,
        "visit_s": (scenes.end_s - scenes.start_s)[own].sum(),
        "unfocused_s": unfocused_s(events, scenes.end_s[own].max()),
        "timed_out": bool(events["reading_limit"]),
    }
    # The cards of a carousel are one ad if they are marked as one.
    placed: dict[str, list[dict[str, Any]]] = {}
    for event in events["ad_placed"]:
        placed.setdefault(person.catalogue[event["stimulus"]].label, []).append(event)
    rows, keys = [], []
    for label, (first, *others) in placed.items():
        creatives = [person.catalogue[one["stimulus"]] for one in (first, *others)]
        about = {"stimulus": label, "ad": creatives[0].ad, "version": creatives[0].version}
        about |= {"position": first["position"], "place": first["place"]}
        rows.append(visit | about | _exposure(scenes, trial["trial"], creatives, events))
        marking = person.regions.stimuli.get(creatives[0].id)
        keys.append(marking.ad if marking and marking.ad else creatives[0].id)
    table = pd.DataFrame(rows, columns=pd.Index(_COLUMNS)).astype(dict.fromkeys(FIRST_TIME_ONLY, float))
    if visit["repeated"]:
        table[FIRST_TIME_ONLY] = math.nan
    gaze = attention[attention["region"] == WHOLE].set_index("stimulus")[GAZE].reindex(keys)
    return pd.concat([table, gaze.fillna({"status": NOT_SHOWN}).reset_index(drop=True)], axis=1)


def _exposure(scenes: SceneMap, trial: str, creatives: list[Stimulus], events: VisitEvents) -> dict[str, Any]:
    first = creatives[0]
    ids = [one.id for one in creatives]
    rows = np.sort(np.concatenate([rows_in_view(scenes, trial, stimulus) for stimulus in ids]))
    is_video = isinstance(first, VideoStimulus)
    in_view = _scenes_in_view(scenes, rows, events["page_shown"][0]["scale"], is_video)
    # Liking an ad or turning its cards is no click on it.
    clicks = (click for click in events["click"] if click.get("stimulus") in ids and not click.get("control"))
    clicks_s = [click["time_s"] for click in clicks]
    widths_deg = scenes.size[rows, 0] / scenes.px_per_deg[rows]
    found = {
        "format": "video" if is_video else "picture",
        "width_deg": widths_deg[0] if len(rows) else math.nan,
        "reached": float(len(rows) > 0),
        "in_view_s": (scenes.end_s - scenes.start_s)[in_view].sum(),
        "ad_clicks": click_count(clicks_s),
    }
    if isinstance(first, VideoStimulus):
        frames = played_frames(scenes, rows[scenes.stimulus[rows] == first.id])
        middles_s = (scenes.start_s + scenes.end_s)[in_view] / 2
        in_view = in_view[np.isfinite(frames.media_time_s(middles_s))]
        found |= _watching(frames, first.video.duration_s) | _skipping(first.id, events)
    return found | {"viewable": float(is_viewable(scenes, in_view, is_video))}


def _scenes_in_view(scenes: SceneMap, rows: NDArray, scale: float, is_video: bool) -> NDArray:
    """Those with enough of the ad. While a carousel slides, its two cards count together."""
    scene, first, back = np.unique(scenes.scene_of[rows], return_index=True, return_inverse=True)
    area_px2 = scenes.size[rows[first]].prod(axis=1)
    share = np.bincount(back, _uncovered_px2(scenes, rows), len(scene)) / area_px2
    return scene[is_in_view(share, area_px2 / scale**2, is_video)]


def _uncovered_px2(scenes: SceneMap, rows: NDArray) -> NDArray:
    """The area of each layer that is on the screen and under no other stimulus, such as a page's header."""
    shapes = shapely.box(*scenes.low[rows].T, *scenes.high[rows].T)
    above = (scenes.first_row + scenes.layers - 1)[scenes.scene_of[rows]] - rows
    for step in range(1, above.max(initial=0) + 1):
        at = np.flatnonzero(above >= step)
        own, cover = rows[at], rows[at] + step
        low = np.maximum(scenes.low[own], scenes.low[cover])
        high = np.minimum(scenes.high[own], scenes.high[cover])
        hides = (high > low).all(axis=1) & (scenes.code[own] != scenes.code[cover])
        shapes[at[hides]] = shapely.difference(shapes[at[hides]], shapely.box(*low[hides].T, *high[hides].T))
    return shapely.area(shapes)


def _watching(frames: Frames, duration_s: float) -> dict[str, float]:
    new = first_play(frames)
    watched_s = min(float((new.to_s - new.from_s).sum()), duration_s)
    return {
        "duration_s": duration_s,
        "played_s": (frames.to_s - frames.from_s).sum(),
        "watched_s": watched_s,
        "completed": float(watched_s > max(duration_s - _COMPLETE_WITHIN_S, 0)),
    }


def _skipping(stimulus: str, events: VisitEvents) -> dict[str, float]:
    """Nothing for an ad that never offered to be skipped."""
    offered, skipped = (
        next((event for event in events[name] if event["stimulus"] == stimulus), None)
        for name in ("ad_skippable", "ad_skipped")
    )
    if offered is None:
        return {}
    found = {"skippable_after_s": offered["after_s"], "skipped": float(skipped is not None)}
    if skipped:
        found |= {"skip_s": skipped["media_time_s"], "skip_delay_s": skipped["time_s"] - offered["time_s"]}
    return found
