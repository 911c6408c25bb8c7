"""What a page put before its reader, from its scenes: density, viewability, and how it was dismissed."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ....core.screen import Rect
from ....stimuli.web.layouts import ad_density
from ...aoi.mapping import SceneMap
from ...person import Person

# The Media Rating Council's rule: the share of an ad that must be in view, and for how long.
_SHARE, _LARGE_SHARE, _LARGE_PX2 = 0.5, 0.3, 242_500
_DISPLAY_S, _VIDEO_S = 1.0, 2.0


def longest_run_s(start_s: NDArray, end_s: NDArray) -> float:
    """The longest unbroken stretch that these ordered spans of time make."""
    run = np.cumsum(start_s > np.r_[-np.inf, end_s][:-1] + 1e-9)
    return float(np.bincount(run, end_s - start_s).max(initial=0))


def viewability(scenes: SceneMap, rows: NDArray, playing: NDArray) -> dict[str, float]:
    """Of the ads in these rows of the scenes. `playing` tells for each scene whether a video was running."""
    ads = pd.DataFrame(np.c_[scenes.corner[rows], scenes.size[rows]], columns=pd.Index(Rect._fields)).assign(
        scene=scenes.scene_of[rows],
        shown=(scenes.high[rows] - scenes.low[rows]).clip(0).prod(axis=1),
        large=scenes.source_size[rows].prod(axis=1) >= _LARGE_PX2,
        video=np.isfinite(scenes.media_time_s[rows]),
    )
    # The two sides of a takeover are one ad.
    ads = ads.groupby(["scene", *Rect._fields, "large", "video"], sort=False, as_index=False)["shown"].sum()
    ads["ad"] = ads.groupby("scene").cumcount()
    needed = np.where(ads["large"] & ~ads["video"], _LARGE_SHARE, _SHARE)
    in_view = ads[ads["shown"] >= needed * ads["width"] * ads["height"] - 1e-6]
    viewable = 0
    for _, own in in_view.groupby("ad"):
        video, at = own["video"].any(), own["scene"].to_numpy()
        at = at[playing[at]] if video else at
        viewable += longest_run_s(scenes.start_s[at], scenes.end_s[at]) >= (_VIDEO_S if video else _DISPLAY_S)
    lengths_s = scenes.end_s - scenes.start_s
    return {
        "ads": ads["ad"].nunique(),
        "viewable_ads": viewable,
        "in_view_s": lengths_s[in_view["scene"].unique()].sum(),
        "ad_px2_s": ads["shown"] @ lengths_s[ads["scene"]],
    }


def page_exposure(person: Person, trial: dict[Any, Any]) -> dict[str, Any]:
    """One reading of one page."""
    scenes, session = person.scene_map, person.session
    own = np.flatnonzero((scenes.trial == trial["trial"]) & (scenes.stimulus[scenes.first_row] != ""))
    events = session["events"]
    events = events[(events["trial"] == trial["trial"]) & (events["time_s"] >= trial["start_s"])]
    at = events.groupby("event")["time_s"].first().reindex(["ad_shown", "locked", "closable", "dismissed"])
    shown = session.events("page_shown").loc[lambda rows: rows["trial"] == trial["trial"]].iloc[-1]
    clicks = session.events("click").reindex(columns=["time_s", "region"])
    clicks = clicks[clicks["time_s"].between(trial["start_s"], trial["end_s"])]

    switches = events[events["event"].isin(["video_play", "video_pause"])]
    latest = np.searchsorted(switches["time_s"], (scenes.start_s + scenes.end_s) / 2)
    playing = np.r_[False, switches["event"] == "video_play"][latest]
    rows = np.flatnonzero(np.isin(scenes.scene_of, own) & (scenes.layer_region == "ad"))
    seen = viewability(scenes, rows, playing)

    focus = events[events["event"].isin(["focus_lost", "focus_back"])]
    sheets = scenes.first_row[own]
    reading_s, window_px2 = (
        (scenes.end_s - scenes.start_s)[own].sum(),
        (scenes.high - scenes.low)[sheets[0]].prod(),
    )
    return {
        "phone": shown["phone"],
        "scale": shown["scale"],
        "page_width_px": scenes.source_size[sheets[0], 0],
        "page_height_px": scenes.source_size[sheets[0], 1],
        "reading_s": reading_s,
        "unfocused_s": np.diff(np.r_[focus["time_s"], scenes.end_s[own[-1]]]).clip(0)[::2].sum(),
        "timed_out": (events["event"] == "reading_limit").any(),
        "page_density": _density(scenes, rows, shown) if shown["in_content"] else np.nan,
        "screen_density": seen.pop("ad_px2_s") / (window_px2 * reading_s),
        **seen,
        "time_to_dismiss_s": at["dismissed"] - (at["ad_shown"] if np.isnan(at["locked"]) else at["locked"]),
        "dismiss_delay_s": at["dismissed"] - at["closable"],
        "ad_clicks": (clicks["region"] == "ad").sum(),
    }


def _density(scenes: SceneMap, rows: NDArray, shown: pd.Series) -> float:
    """In the last scene with ads, by when any that reflow have arrived."""
    rows = rows[scenes.scene_of[rows] == scenes.scene_of[rows].max(initial=0)]
    places = (
        np.c_[scenes.corner[rows] - scenes.corner[scenes.base_row[rows]], scenes.size[rows]] / shown["scale"]
    )
    return ad_density([Rect(*place) for place in places], Rect(*shown["content_px"]), shown["phone"])
