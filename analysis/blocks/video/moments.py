"""One person's first viewing of each video, in steps of 50 ms of the video's own time."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ....configs.blocks import Block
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


class StepMeter:
    """Measures one person in spans of the session, each of which is one step of a video."""

    def __init__(self, person: Person, block: Block) -> None:
        self._person = person
        self.gaze_trials = set(person.trials("gaze", block)["trial"])
        self.pulse_trials = set(person.trials("pulse", block)["trial"])

    def columns(self, trial: str, video: str, spans_s: NDArray) -> _Columns:
        """`spans_s` has a row of start and end for each step. What the trial cannot give is left out."""
        columns = {}
        if trial in self.gaze_trials:
            columns |= self._gaze(trial, video, spans_s) | _blinks(self._all_blinks, spans_s)
        if trial in self.pulse_trials:
            columns["heart_rate_bpm"] = _heart_rate_bpm(self._person.beats, spans_s.mean(axis=1))
        return columns

    @cached_property
    def _samples(self) -> NDArray:
        """A row each for time, x and y."""
        gaze = self._person.session["gaze"]
        return np.array([gaze["time_s"], gaze["x_px"], gaze["y_px"]], float)

    @cached_property
    def _all_blinks(self) -> pd.DataFrame:
        return detect_blinks(*self._samples)

    @cached_property
    def _showing(self) -> pd.DataFrame:
        """`trial, stimulus, region, scene` wherever a region can be seen."""
        scenes = self._person.scene_map
        showing = scenes.showing()
        showing = showing[showing["region"] != ""]
        # Drawn regions come before a post's name and buttons, since figures have room for few.
        is_of_post = scenes.layer_region[showing["row"].to_numpy(int)] != ""
        showing = showing.iloc[np.argsort(is_of_post, kind="stable")]
        row = showing["row"].to_numpy(int)
        scene = scenes.scene_of[row]
        place = {"trial": scenes.trial[scene], "stimulus": scenes.stimulus[row]}
        return pd.DataFrame(place | {"region": showing["region"].to_numpy(), "scene": scene})

    def _gaze(self, trial: str, video: str, spans_s: NDArray) -> _Columns:
        person = self._person
        scenes = person.scene_map
        # With a margin, for the sample that the first step begins in.
        ends_s = spans_s.min() - epochs.MARGIN_S, spans_s.max() + epochs.MARGIN_S
        first, stop = np.searchsorted(self._samples[0], ends_s)
        time_s, x_px, y_px = self._samples[:, first:stop]
        lengths_s = sample_durations_s(time_s)
        screen = person.screen_at(spans_s[0, 0])
        is_on_screen = (x_px >= 0) & (x_px < screen.width_px) & (y_px >= 0) & (y_px < screen.height_px)
        hits = scenes.locate(time_s, np.column_stack([x_px, y_px]))
        is_on_video = (hits.row >= 0) & (scenes.stimulus[hits.row] == video)
        columns = {
            "tracked": _covered(time_s, lengths_s * np.isfinite(x_px + y_px), spans_s),
            "on_screen": _covered(time_s, lengths_s * is_on_screen, spans_s),
            "on_ad": _covered(time_s, lengths_s * is_on_video, spans_s),
        }
        if self._showing.empty:
            return columns
        showing = self._showing[(self._showing["trial"] == trial) & (self._showing["stimulus"] == video)]
        for region, own in showing.groupby("region", sort=False)["scene"]:
            at = np.unique(own)
            is_shown = _covered(scenes.start_s[at], (scenes.end_s - scenes.start_s)[at], spans_s) > 0.5
            share = _covered(time_s, lengths_s * (is_on_video & (hits.region == region)), spans_s)
            columns[f"{REGION}{region}"] = np.where(is_shown, share, np.nan)
        return columns


def first_viewings(person: Person, block: VideoBlock) -> Moments:
    meter, trials = StepMeter(person, block), person.session.trials
    usable = trials[trials["trial"].isin(meter.gaze_trials | meter.pulse_trials)]
    shown = epochs.viewings(person.session, usable)
    shown = shown[shown["viewing"] == 1]
    steps, pupil = {}, []
    with_pupil = has_pupil(person)
    for trial, video, onset_s, offset_s in shown[["trial", "video", "onset_s", "offset_s"]].to_numpy():
        edges_s, shares = _step_edges(person, trial, offset_s)
        spans_s = np.c_[edges_s[:-1], edges_s[1:]]
        columns = meter.columns(trial, video, spans_s)
        columns.pop("on_ad", None)  # there is nothing else on the screen
        if trial in meter.gaze_trials and with_pupil:
            course = pupil_course(person, onset_s, offset_s)
            pupil.append((video, course.light_explained, course.reason))
            if not course.reason:
                middles_s = spans_s.mean(axis=1)
                columns["pupil_adjusted_mm"] = np.interp(middles_s, course.time_s, course.adjusted_mm)
        steps[video] = step_table(shares, columns)
    return Moments(steps, pd.DataFrame(pupil, columns=pd.Index(["video", "light_explained", "reason"])))


def step_table(lengths: NDArray, columns: _Columns) -> pd.DataFrame:
    """`lengths` is how much of each step the video lasts."""
    columns = {"length": lengths, **columns, "step": np.arange(len(lengths))}
    return pd.DataFrame(np.array(list(columns.values()), np.float32).T, columns=pd.Index(columns))


def step_edges_s(duration_s: float) -> NDArray:
    """In the video's own time. The last step ends with the video."""
    return np.minimum(np.arange(max(math.ceil(duration_s / STEP_S - 0.01), 1) + 1) * STEP_S, duration_s)


def _step_edges(person: Person, trial: str, offset_s: float) -> tuple[NDArray, NDArray]:
    """When the screen reached each step of the video, and how much of each step the video lasts."""
    scenes = person.scene_map
    rows = scenes.first_row[scenes.trial == trial]
    rows = rows[scenes.stimulus[rows] != ""]
    flips_s = scenes.start_s[scenes.scene_of[rows]]
    media_s = np.nan_to_num(scenes.media_time_s[rows])
    last_frame_s = np.median(np.diff(media_s)) if len(rows) > 1 else offset_s - flips_s[-1]
    duration_s = media_s[-1] + last_frame_s
    edges_s = step_edges_s(duration_s)
    return np.interp(edges_s, np.r_[media_s, duration_s], np.r_[flips_s, offset_s]), np.diff(edges_s) / STEP_S


def _blinks(blinks: pd.DataFrame, spans_s: NDArray) -> _Columns:
    onsets_s = blinks["onset_s"].to_numpy()
    counts = np.diff(np.searchsorted(onsets_s, spans_s)).ravel()
    if counts.sum() > max(_MOST_BLINKS_PER_S * np.diff(spans_s).sum(), _FEWEST_FLICKERS):
        return {}
    return {"blinks": counts, "blinking": _covered(onsets_s, blinks["duration_s"].to_numpy(), spans_s)}


def _covered(onsets_s: NDArray, lengths_s: NDArray, spans_s: NDArray) -> NDArray:
    """The share of each span that these stretches, in order and apart, cover."""
    onsets_s, lengths_s = np.r_[-np.inf, onsets_s], np.r_[0, lengths_s]
    last = np.searchsorted(onsets_s, spans_s, side="right") - 1
    within_s = np.minimum(spans_s - onsets_s[last], lengths_s[last])
    so_far_s = (np.cumsum(lengths_s) - lengths_s)[last] + within_s
    return (np.diff(so_far_s) / np.maximum(np.diff(spans_s), 1e-9)).ravel()


def _heart_rate_bpm(beats: pd.DataFrame, time_s: NDArray) -> NDArray:
    """That of the interval between beats in which each time lies, if the interval is trusted."""
    intervals_ms = np.where(beats["interval_ok"].to_numpy(bool), beats["interval_ms"].to_numpy(float), np.nan)
    return 60_000 / np.r_[intervals_ms, np.nan][np.searchsorted(beats["time_s"], time_s)]
