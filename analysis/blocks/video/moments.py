"""One person's first viewing of each video, in steps of 50 ms of the video's own time."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ....configs.blocks.video import VideoBlock
from ....core.sampling import sample_durations_s
from ...divergence.windows import STEP_S
from ...gaze.detect import detect_blinks
from ...study import epochs
from ...study.person import Person
from ...study.pupil_course import has_pupil, pupil_course

# Begins the name of a region's column.
REGION = "region:"
# Nobody blinks more often than this over a whole video: the tracker keeps losing the eyes.
_MOST_BLINKS_PER_S = 1.0
_FEWEST_FLICKERS = 5

_Columns = dict[str, NDArray]


class Moments(NamedTuple):
    # By video: `step`, and what is known of it. `tracked`, `on_screen`, `blinking` and each region's column
    # are shares of the step's time, and `blinks` counts those that begin in it.
    steps: dict[str, pd.DataFrame]
    # `video, light_explained, reason`.
    pupil: pd.DataFrame


def first_viewings(person: Person, block: VideoBlock) -> Moments:
    usable = {measure: set(person.trials(measure, block)["trial"]) for measure in ("gaze", "pulse")}
    trials = person.session.trials
    shown = epochs.viewings(person.session, trials[trials["trial"].isin(usable["gaze"] | usable["pulse"])])
    shown = shown[shown["viewing"] == 1]
    steps, pupil = {}, []
    regions = blinks = pd.DataFrame()
    if len(shown) and usable["gaze"]:
        gaze = person.session["gaze"]
        regions, blinks = _showing(person), detect_blinks(gaze["time_s"], gaze["x_px"], gaze["y_px"])
    with_pupil = has_pupil(person)
    for trial, video, onset_s, offset_s in shown[["trial", "video", "onset_s", "offset_s"]].to_numpy():
        edges_s, shares = _step_edges(person, trial, offset_s)
        middles_s = (edges_s[:-1] + edges_s[1:]) / 2
        columns = {"length": shares}
        if trial in usable["gaze"]:
            columns |= _gaze(person, edges_s, regions[regions["trial"] == trial]) | _blinks(blinks, edges_s)
        if trial in usable["gaze"] and with_pupil:
            course = pupil_course(person, onset_s, offset_s)
            pupil.append((video, course.light_explained, course.reason))
            if not course.reason:
                columns["pupil_adjusted_mm"] = np.interp(middles_s, course.time_s, course.adjusted_mm)
        if trial in usable["pulse"]:
            columns["heart_rate_bpm"] = _heart_rate_bpm(person.beats, middles_s)
        columns["step"] = np.arange(len(middles_s))
        steps[video] = pd.DataFrame(np.array(list(columns.values()), np.float32).T, columns=pd.Index(columns))
    return Moments(steps, pd.DataFrame(pupil, columns=pd.Index(["video", "light_explained", "reason"])))


def _step_edges(person: Person, trial: str, offset_s: float) -> tuple[NDArray, NDArray]:
    """When the screen reached each step of the video, and how much of each step the video lasts."""
    scenes = person.scene_map
    rows = scenes.first_row[(scenes.trial == trial) & (scenes.stimulus[scenes.first_row] != "")]
    flips_s, media_s = scenes.start_s[scenes.scene_of[rows]], np.nan_to_num(scenes.media_time_s[rows])
    last_frame_s = np.median(np.diff(media_s)) if len(rows) > 1 else offset_s - flips_s[-1]
    duration_s = media_s[-1] + last_frame_s
    edges_s = np.minimum(np.arange(max(math.ceil(duration_s / STEP_S - 0.01), 1) + 1) * STEP_S, duration_s)
    return np.interp(edges_s, np.r_[media_s, duration_s], np.r_[flips_s, offset_s]), np.diff(edges_s) / STEP_S


def _showing(person: Person) -> pd.DataFrame:
    """`trial, region, scene` wherever a region can be seen."""
    scenes = person.scene_map
    showing = scenes.showing()
    showing = showing[showing["region"] != ""]
    scene = scenes.scene_of[showing["row"].to_numpy(int)]
    return pd.DataFrame(
        {"trial": scenes.trial[scene], "region": showing["region"].to_numpy(), "scene": scene}
    )


def _gaze(person: Person, edges_s: NDArray, showing: pd.DataFrame) -> _Columns:
    gaze = person.session["gaze"]
    # With a margin, for the sample that the first step begins in.
    rows = slice(*np.searchsorted(gaze["time_s"], edges_s[[0, -1]] + [-epochs.MARGIN_S, epochs.MARGIN_S]))
    time_s, x_px, y_px = (gaze[name].to_numpy(float)[rows] for name in ("time_s", "x_px", "y_px"))
    lengths_s, screen = sample_durations_s(time_s), person.screen_at(edges_s[0])
    is_tracked = np.isfinite(x_px + y_px)
    is_on_screen = (x_px >= 0) & (x_px < screen.width_px) & (y_px >= 0) & (y_px < screen.height_px)
    columns = {
        "tracked": _covered(time_s, lengths_s * is_tracked, edges_s),
        "on_screen": _covered(time_s, lengths_s * is_on_screen, edges_s),
    }
    if len(showing):
        scenes = person.scene_map
        looked_at = scenes.locate(time_s, np.column_stack([x_px, y_px])).region
        for region, own in showing.groupby("region", sort=False)["scene"]:
            at = np.unique(own)
            is_shown = _covered(scenes.start_s[at], (scenes.end_s - scenes.start_s)[at], edges_s) > 0.5
            share = _covered(time_s, lengths_s * (looked_at == region), edges_s)
            columns[f"{REGION}{region}"] = np.where(is_shown, share, np.nan)
    return columns


def _blinks(blinks: pd.DataFrame, edges_s: NDArray) -> _Columns:
    onsets_s = blinks["onset_s"].to_numpy()
    counts = np.diff(np.searchsorted(onsets_s, edges_s))
    if counts.sum() > max(_MOST_BLINKS_PER_S * (edges_s[-1] - edges_s[0]), _FEWEST_FLICKERS):
        return {}
    return {"blinks": counts, "blinking": _covered(onsets_s, blinks["duration_s"].to_numpy(), edges_s)}


def _covered(onsets_s: NDArray, lengths_s: NDArray, edges_s: NDArray) -> NDArray:
    """The share of the time between each two edges that these spans, in order and apart, cover."""
    onsets_s, lengths_s = np.r_[-np.inf, onsets_s], np.r_[0, lengths_s]
    last = np.searchsorted(onsets_s, edges_s, side="right") - 1
    so_far_s = (np.cumsum(lengths_s) - lengths_s)[last] + np.minimum(
        edges_s - onsets_s[last], lengths_s[last]
    )
    return np.diff(so_far_s) / np.maximum(np.diff(edges_s), 1e-9)


def _heart_rate_bpm(beats: pd.DataFrame, time_s: NDArray) -> NDArray:
    """That of the interval between beats in which each time lies, if the interval is trusted."""
    intervals_ms = np.where(beats["interval_ok"].to_numpy(bool), beats["interval_ms"].to_numpy(float), np.nan)
    return 60_000 / np.r_[intervals_ms, np.nan][np.searchsorted(beats["time_s"], time_s)]
