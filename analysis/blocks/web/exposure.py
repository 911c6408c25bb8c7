"""What a page put before its reader, from its scenes: density, viewability, and how it was dismissed."""

import json
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....core.presses import DOUBLE_PRESS_S
from ....core.screen import Rect
from ....stimuli.web.layouts import ad_density
from ...aoi.mapping import SceneMap
from ...study.person import Person
from ..viewability import is_in_view, is_viewable


def viewability(scenes: SceneMap, rows: NDArray, playing: NDArray) -> dict[str, float]:
    """Of the ads in these rows of the scenes. `playing` tells for each scene whether a video was running."""
    # The two sides of a takeover are neighbouring layers with one rectangle, and count as one ad.
    places = np.c_[scenes.scene_of[rows], scenes.corner[rows], scenes.size[rows]]
    first = np.diff(places, axis=0, prepend=-1).any(axis=1)
    shown = np.bincount(np.cumsum(first) - 1, (scenes.high[rows] - scenes.low[rows]).clip(0).prod(axis=1))
    # The page hides its middle by design, so its sides are all that there is to see.
    is_takeover = not first.all()
    rows = rows[first]
    scene, video = scenes.scene_of[rows], np.isfinite(scenes.media_time_s[rows])
    ad = np.arange(len(rows)) - np.searchsorted(scene, scene)
    in_view = is_in_view(shown / scenes.size[rows].prod(axis=1), scenes.source_size[rows].prod(axis=1), video)
    in_view |= is_takeover
    counting = in_view & (playing[scene] | ~video)
    spans = (scene[counting & (ad == number)] for number in np.unique(ad))
    lengths_s = scenes.end_s - scenes.start_s
    return {
        "ads": len(np.unique(ad)),
        "viewable_ads": sum(is_viewable(scenes, at, bool(video.any())) for at in spans),
        "in_view_s": lengths_s[np.unique(scene[in_view])].sum(),
        "ad_px2_s": shown @ lengths_s[scene],
    }


def trial_events(person: Person, trial: dict[Any, Any]) -> dict[str, list[dict[str, Any]]]:
    """The events of a trial's last attempt, by name: each its details and `time_s`."""
    columns = (person.session["events"][name].to_numpy() for name in ("time_s", "trial", "event", "details"))
    found = defaultdict(list)
    for time_s, name, event, details in zip(*columns, strict=True):
        if name == trial["trial"] and time_s >= trial["start_s"]:
            found[event].append(json.loads(details) | {"time_s": time_s})
    return found


def unfocused_s(events: dict[str, list[dict[str, Any]]], end_s: float) -> float:
    """For how long another window had the focus, in a visit that ended then."""
    changes_s = sorted(event["time_s"] for name in ("focus_lost", "focus_back") for event in events[name])
    return float(np.diff([*changes_s, end_s]).clip(0)[::2].sum())


def page_exposure(person: Person, trial: dict[Any, Any]) -> dict[str, Any]:
    """One reading of one page."""
    scenes, events = person.scene_map, trial_events(person, trial)

    def times_s(*names: str) -> list[float]:
        return sorted(event["time_s"] for name in names for event in events[name])

    def first_s(*names: str) -> float:
        """Of the first of these that happened at all."""
        return next((events[name][0]["time_s"] for name in names if events[name]), np.nan)

    own = np.flatnonzero((scenes.trial == trial["trial"]) & (scenes.stimulus[scenes.first_row] != ""))
    rows = np.flatnonzero(np.isin(scenes.scene_of, own) & (scenes.layer_region == "ad"))
    switches = np.searchsorted(times_s("video_play", "video_pause"), (scenes.start_s + scenes.end_s) / 2)
    seen = viewability(scenes, rows, playing=switches % 2 == 1)
    shown, sheet = events["page_shown"][0], scenes.first_row[own[0]]
    reading_s = (scenes.end_s - scenes.start_s)[own].sum()
    ad_clicks_s = [click["time_s"] for click in events["click"] if click["region"] == "ad"]
    return {
        "phone": shown["phone"],
        "scale": shown["scale"],
        "page_width_px": scenes.source_size[sheet, 0],
        "page_height_px": scenes.source_size[sheet, 1],
        "reading_s": reading_s,
        "unfocused_s": unfocused_s(events, scenes.end_s[own].max()),
        "timed_out": bool(events["reading_limit"]),
        "page_density": _density(scenes, rows, shown) if shown["in_content"] else np.nan,
        "screen_density": seen.pop("ad_px2_s")
        / ((scenes.high[sheet] - scenes.low[sheet]).prod() * reading_s),
        **seen,
        "time_to_dismiss_s": first_s("dismissed") - first_s("locked", "ad_shown"),
        "dismiss_delay_s": first_s("dismissed") - first_s("closable"),
        "ad_clicks": int((np.diff(ad_clicks_s, prepend=-np.inf) > DOUBLE_PRESS_S).sum()),
    }


def _density(scenes: SceneMap, rows: NDArray, shown: dict[str, Any]) -> float:
    """In the last scene with ads, by when any that reflow have arrived."""
    rows = rows[scenes.scene_of[rows] == scenes.scene_of[rows].max(initial=0)]
    places = (
        np.c_[scenes.corner[rows] - scenes.corner[scenes.base_row[rows]], scenes.size[rows]] / shown["scale"]
    )
    return ad_density([Rect(*place) for place in places], Rect(*shown["content_px"]), shown["phone"])
