"""The Media Rating Council's rule: how much of an ad must be in view, and for how long."""

import numpy as np
from numpy.typing import NDArray

from ..aoi.mapping import SceneMap

METHOD = (
    "An ad was viewable, as the Media Rating Council defines it, after one unbroken second with half of it "
    "in the window (30% for ads of 242,500 pixels or more), or for video two seconds of play."
)
# The same for a report's reader.
IN_PLAIN_WORDS = (
    "“Viewable” is the industry's rule: half of the ad in the window for one unbroken second, or for two "
    "seconds of a video's play."
)
_SHARE, _LARGE_SHARE = 0.5, 0.3
_LARGE_PX2 = 242_500
_DISPLAY_S, _VIDEO_S = 1.0, 2.0


def is_in_view(share: NDArray, area_px2: NDArray, is_video: NDArray | bool) -> NDArray:
    """Whether this share is enough of an ad that takes so many CSS pixels."""
    is_large = (area_px2 >= _LARGE_PX2) & np.logical_not(is_video)
    return share >= np.where(is_large, _LARGE_SHARE, _SHARE) - 1e-9


def is_viewable(scenes: SceneMap, in_view: NDArray, is_video: bool) -> bool:
    """`in_view` are the scenes, in order, in which enough of the ad showed and, if it is a video, played."""
    start_s, end_s = scenes.start_s[in_view], scenes.end_s[in_view]
    previous_end_s = np.r_[-np.inf, end_s][:-1]
    run = np.cumsum(start_s > previous_end_s + 1e-9)
    longest_s = np.bincount(run, end_s - start_s).max(initial=0)
    return bool(longest_s >= (_VIDEO_S if is_video else _DISPLAY_S))
