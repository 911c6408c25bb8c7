"""What a page put before its reader, from its scenes: density, viewability, and how it was dismissed."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....core.screen import Rect
from ....stimuli.web.layouts import ad_density
from ...aoi.mapping import SceneMap
from ...study.person import Person
from ..viewability import is_in_view, is_viewable
from ..visits import click_count, scenes_of_visit, trial_events, unfocused_s


def viewability(scenes: SceneMap, rows: NDArray, playing: NDArray) -> dict[str, float]:
    """Of the ads in these rows of the scenes. `playing` tells for each scene whether a video was running."""
    # The two sides of a takeover are neighbouring layers with one rectangle, and count as one ad.
    places = np.c_[scenes.scene_of[rows], scenes.corner[rows], scenes.size[rows]]
    first = np.diff(places, axis=0, prepend=-1).any(axis=1)
    shown = np.bincount(np.cumsum(first) - 1, (scenes.high[rows] - scenes.low[rows]).clip(0).prod(axis=1))
    # The page hides its middle by design, so its sides are all that there is to see.
    is_takeover = not first.all()
    rows = rows[first]
    scene = scenes.scene_of[rows]
    video = np.isfinite(scenes.media_time_s[rows])
    # An ad is known by its place among those of its scene.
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


def page_exposure(person: Person, trial: dict[Any, Any]) -> dict[str, Any]:
    """One reading of one page."""
    scenes, events = person.scene_map, trial_events(person, trial)

    def times_s(*names: str) -> list[float]:
        return sorted(event["time_s"] for name in names for event in events[name])

    def first_s(*names: str) -> float:
        """Of the first of these that happened at all."""
        return next((events[name][0]["time_s"] for name in names if events[name]), np.nan)

    own = scenes_of_visit(scenes, trial["trial"])
    rows = np.flatnonzero(np.isin(scenes.scene_of, own) & (scenes.layer_region == "ad"))
    switches = np.searchsorted(times_s("video_play", "video_pause"), (scenes.start_s + scenes.end_s) / 2)
    seen = viewability(scenes, rows, playing=switches % 2 == 1)
    shown = events["page_shown"][0]
    sheet = scenes.first_row[own[0]]
    window_px2 = (scenes.high[sheet] - scenes.low[sheet]).prod()
    ad_px2_s = seen.pop("ad_px2_s")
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
        "screen_density": ad_px2_s / (window_px2 * reading_s),
        **seen,
        "time_to_dismiss_s": first_s("dismissed") - first_s("locked", "ad_shown"),
        "dismiss_delay_s": first_s("dismissed") - first_s("closable"),
        "ad_clicks": click_count(ad_clicks_s),
    }


def _density(scenes: SceneMap, rows: NDArray, shown: dict[str, Any]) -> float:
    """In the last scene with ads, by when any that reflow have arrived."""
    rows = rows[scenes.scene_of[rows] == scenes.scene_of[rows].max(initial=0)]
    corners = scenes.corner[rows] - scenes.corner[scenes.base_row[rows]]
    places = np.c_[corners, scenes.size[rows]] / shown["scale"]
    return ad_density([Rect(*place) for place in places], Rect(*shown["content_px"]), shown["phone"])
