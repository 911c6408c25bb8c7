"""One person's first play of each video ad, in the ad's own pixels and time."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ....configs.blocks import AnyContext
from ....stimuli.stimulus import VideoStimulus
from ...divergence.windows import STEP_S
from ...study.person import Person
from ...study.plays import Frames, first_play, played_frames, rows_in_view
from ..video.moments import StepMeter, step_edges_s, step_table


class Play(NamedTuple):
    video: VideoStimulus
    # Each part of it when it first played on the screen.
    frames: Frames
    # In the video's own pixels.
    px_per_deg: float


def ad_plays(person: Person, trial: str) -> Iterator[Play]:
    """Of the video ads that began to play in a visit."""
    scenes = person.scene_map
    is_video = (scenes.trial[scenes.scene_of] == trial) & np.isfinite(scenes.media_time_s)
    for stimulus in dict.fromkeys(scenes.stimulus[is_video]):
        video = person.catalogue.find(stimulus)
        if isinstance(video, VideoStimulus) and video.use == "ad":
            rows = rows_in_view(scenes, trial, stimulus)
            frames = first_play(played_frames(scenes, rows))
            if len(frames.start_s):
                px_per_deg = scenes.px_per_deg[rows[0]] * video.size_px[0] / scenes.size[rows[0], 0]
                yield Play(video, frames, px_per_deg)


def play_epoch(person: Person, trial: str, play: Play) -> pd.DataFrame:
    """A row as of `video_epochs`. Gaze that was not on the ad has no place in it."""
    scenes, video, frames = person.scene_map, play.video, play.frames
    gaze = person.session["gaze"][["time_s", "x_px", "y_px"]].to_numpy(float)
    start, stop = np.searchsorted(gaze[:, 0], [frames.start_s[0], frames.end_s[-1]])
    gaze = gaze[start:stop]
    media_s = frames.media_time_s(gaze[:, 0])
    gaze, media_s = gaze[np.isfinite(media_s)], media_s[np.isfinite(media_s)]
    row = scenes.locate(gaze[:, 0], gaze[:, 1:]).row
    fractions = scenes.fractions(row, gaze[:, 1:])
    is_on = (row >= 0) & (scenes.stimulus[row] == video.id) & (abs(fractions - 0.5) <= 0.5).all(axis=1)
    samples = np.c_[media_s, np.where(is_on[:, None], fractions * video.size_px, np.nan)]
    epoch = {
        "trial": trial,
        "video": video.id,
        "viewing": 1,
        "duration_s": video.video.duration_s,
        "px_per_deg": play.px_per_deg,
        "samples": samples[np.argsort(media_s, kind="stable")].astype(np.float32),
    }
    return pd.DataFrame([epoch])


def first_plays(
    person: Person, block: AnyContext, visits: Sequence[dict[Any, Any]]
) -> tuple[dict[str, pd.DataFrame], dict[str, pd.DataFrame]]:
    """By video: its epoch and its steps. A visit that was begun twice has neither."""
    meter = StepMeter(person, block)
    epochs, steps = {}, {}
    for trial in (visit["trial"] for visit in visits if visit["trial"] not in person.repeated):
        for play in ad_plays(person, trial):
            if play.video.id not in steps:
                steps[play.video.id] = _steps(meter, trial, play)
                if trial in meter.gaze_trials:
                    epochs[play.video.id] = play_epoch(person, trial, play)
    return epochs, steps


def _steps(meter: StepMeter, trial: str, play: Play) -> pd.DataFrame:
    edges_s = step_edges_s(play.video.video.duration_s)
    lengths_s = np.diff(edges_s)
    middles_s = play.frames.session_time_s(edges_s[:-1] + lengths_s / 2)
    played = np.isfinite(middles_s)
    columns: dict[str, NDArray] = {"playing": played}
    if played.any():
        spans_s = (middles_s[:, None] + lengths_s[:, None] * (-0.5, 0.5))[played]
        for name, values in meter.columns(trial, play.video.id, spans_s).items():
            columns[name] = np.full(len(played), np.nan)
            columns[name][played] = values
    return step_table(lengths_s / STEP_S, columns)
