"""When each frame of a video played in view, however often the video stopped, looped or left the screen."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..aoi.mapping import SceneMap
from ..aoi.shapes import each_of

# A frame that stays this much longer than it should was paused, or had stalled.
_PAUSE_S = 0.25
# Finer than any frame.
_GRID_S = 0.005


class Frames(NamedTuple):
    """One entry for each time that a frame played."""

    # On the session's clock.
    start_s: NDArray
    end_s: NDArray
    # In the video's own time.
    from_s: NDArray
    to_s: NDArray

    def take(self, at: NDArray) -> "Frames":
        return Frames(*(column[at] for column in self))

    def media_time_s(self, time_s: NDArray) -> NDArray:
        """At these times of the session. NaN while none of the frames played."""
        return _carried(time_s, self.start_s, self.end_s, self.from_s, self.to_s)

    def session_time_s(self, media_time_s: NDArray) -> NDArray:
        """The reverse, for frames of which each played once."""
        return _carried(media_time_s, self.from_s, self.to_s, self.start_s, self.end_s)


def _carried(values: NDArray, low: NDArray, high: NDArray, new_low: NDArray, new_high: NDArray) -> NDArray:
    """From spans on one axis to their counterparts on another."""
    if not len(low):
        return np.full(len(values), np.nan)
    order = np.argsort(low)
    at = order[np.maximum(np.searchsorted(low[order], values, side="right") - 1, 0)]
    share = (values - low[at]) / (high - low)[at]
    return np.where((share >= 0) & (share < 1), new_low[at] + share * (new_high - new_low)[at], np.nan)


def rows_in_view(scenes: SceneMap, trial: str, stimulus: str) -> NDArray:
    """The layers of a stimulus itself, in a trial, of which some part is on the screen."""
    rows = np.flatnonzero((scenes.stimulus == stimulus) & (scenes.layer_region == ""))
    scene = scenes.scene_of[rows]
    is_shown = (scenes.high[rows] > scenes.low[rows]).all(axis=1) & (scenes.end_s > scenes.start_s)[scene]
    return rows[is_shown & (scenes.trial[scene] == trial)]


def played_frames(scenes: SceneMap, rows: NDArray) -> Frames:
    """From one video's `rows_in_view`, in order of time. It plays while its time moves on."""
    scene, first = np.unique(scenes.scene_of[rows], return_index=True)
    media_s = scenes.media_time_s[rows[first]]
    follows = scenes.start_s[scene] == np.r_[np.nan, scenes.end_s[scene]][:-1]
    # A frame stays through several scenes while the page scrolls.
    heads = np.flatnonzero(~follows | (np.diff(media_s, prepend=np.nan) != 0))
    tails = np.r_[heads[1:], len(scene)][: len(heads)] - 1
    start_s, end_s, from_s = scenes.start_s[scene[heads]], scenes.end_s[scene[tails]], media_s[heads]
    stay_s, step_s = end_s - start_s, np.diff(from_s, append=np.nan)
    goes_on = np.r_[follows[heads], False][1:] & (step_s > 0) & (step_s <= stay_s + _PAUSE_S)
    if not goes_on.any():
        return Frames(*np.empty((4, 0)))
    is_last = np.r_[False, goes_on[:-1]] & ~goes_on
    step_s = np.where(goes_on, step_s, np.minimum(np.median(step_s[goes_on]), stay_s))
    # A paused frame plays as the video starts again or, if it never does, as it arrives.
    is_paused = stay_s > step_s + _PAUSE_S
    start_s = np.where(is_paused & goes_on, end_s - step_s, start_s)
    end_s = np.where(is_paused & is_last, start_s + step_s, end_s)
    return Frames(start_s, end_s, from_s, from_s + step_s).take(goes_on | is_last)


def first_play(frames: Frames) -> Frames:
    """Those that showed a part of the video for the first time."""
    first, stop = (np.rint(edge_s / _GRID_S).astype(int) for edge_s in (frames.from_s, frames.to_s))
    frame, cell = each_of(first, np.maximum(stop - first, 1))
    cells, earliest = np.unique(cell, return_index=True)
    owner = frame[earliest][np.searchsorted(cells, (first + stop) // 2)]
    return frames.take(owner == np.arange(len(first)))
