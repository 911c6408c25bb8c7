"""Gaze during each viewing of a video, in the video's own pixels and time."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...core.session import Session
from ..divergence.index import Divergence, gaze_divergence
from ..divergence.samples import FROM_SESSIONS
from .timeline import screen_at

MARGIN_S = 1.0
_PLACE = ["x_px", "y_px", "width_px", "height_px", "source_width_px", "source_height_px"]


def viewings(session: Session, trials: pd.DataFrame) -> pd.DataFrame:
    """The trials that showed an ad: `trial, video, viewing`, and `onset_s, offset_s` on the screen."""
    spans = session.shown_spans
    place = spans.index.get_indexer(pd.Index(trials["trial"]))
    is_ad = (trials["kind"].to_numpy() == "video") & (place >= 0)
    viewing = trials["viewing"].to_numpy(float)[is_ad] if "viewing" in trials else np.ones(is_ad.sum())
    columns = {
        "trial": trials["trial"].to_numpy()[is_ad],
        "video": trials["stimulus"].to_numpy()[is_ad],
        "viewing": np.nan_to_num(viewing, nan=1).astype(int),
        "onset_s": spans["onset_s"].to_numpy()[place[is_ad]],
        "offset_s": spans["offset_s"].to_numpy()[place[is_ad]],
    }
    return pd.DataFrame(columns)


def video_epochs(session: Session, trials: pd.DataFrame) -> pd.DataFrame:
    """A row for each viewing among `trials`, from 1 s before the video to 1 s after it.

    `samples` holds rows of (time_s, x_px, y_px). A sample's time lies within the frame that was on the
    screen, so a stall or a dropped frame never credits gaze to a picture that nobody saw.
    """
    table, scenes = viewings(session, trials), session["scenes"]
    gaze = session["gaze"][["time_s", "x_px", "y_px"]].to_numpy(float)
    rows_of = scenes.groupby(scenes["trial"].where(scenes["stimulus"] != "")).indices
    flips_s = scenes["time_s"].to_numpy()
    media_s = scenes["media_time_s"].fillna(0).to_numpy()
    places = scenes[_PLACE].to_numpy()
    frames = scenes["frame"].to_numpy()
    samples, durations_s, scales = [], [], []
    for trial, onset_s, offset_s in zip(table["trial"], table["onset_s"], table["offset_s"], strict=True):
        rows = rows_of[trial]
        first, stop = np.searchsorted(gaze[:, 0], [onset_s - MARGIN_S, offset_s + MARGIN_S])
        own = gaze[first:stop]
        time_s, duration_s = _in_video_time(own[:, 0], flips_s[rows], media_s[rows], frames[rows], offset_s)
        corner_px, size_px, source_px = places[rows[0]].reshape(3, 2)
        scale = np.nan_to_num(source_px / size_px, nan=1)
        samples.append(np.c_[time_s, (own[:, 1:] - corner_px) * scale].astype(np.float32))
        durations_s.append(duration_s)
        scales.append(scale[0])
    screens = [screen_at(session, onset_s) for onset_s in table["onset_s"]]
    px_per_deg = np.array(scales) * [screen.px_per_deg if screen else np.nan for screen in screens]
    return table.assign(
        duration_s=durations_s, px_per_deg=px_per_deg, samples=pd.Series(samples, dtype=object)
    )


def _in_video_time(
    time_s: NDArray, flips_s: NDArray, media_s: NDArray, frames: NDArray, offset_s: float
) -> tuple[NDArray, float]:
    """The times and the video's length, from when each frame was shown, its own time and its number."""
    shown_s = np.diff(flips_s, append=offset_s)
    steps_s = np.diff(media_s) / np.nan_to_num(np.diff(frames), nan=1)
    frame_s = np.append(steps_s, np.median(steps_s) if len(steps_s) else shown_s[-1])
    duration_s = media_s[-1] + frame_s[-1]
    # While a frame stays longer than it should, the video's time runs slower.
    pace = frame_s / np.maximum(frame_s, shown_s)
    at = np.maximum(np.searchsorted(flips_s, time_s, side="right") - 1, 0)
    during_s = media_s[at] + (time_s - flips_s[at]) * pace[at]
    before_s = time_s - flips_s[0]
    after_s = duration_s + time_s - offset_s
    return np.select([time_s >= offset_s, before_s < 0], [after_s, before_s], during_s), duration_s


def epoch_samples(epochs: pd.DataFrame) -> pd.DataFrame:
    """Epochs of any number of people as `participant, video, viewing, time_s, x_px, y_px`."""
    values = np.concatenate([np.empty((0, 3), np.float32), *epochs["samples"]])
    lengths = [len(samples) for samples in epochs["samples"]]
    columns = {name: pd.Categorical(epochs[name]).repeat(lengths) for name in ("participant", "video")}
    columns["viewing"] = epochs["viewing"].to_numpy(np.int8).repeat(lengths)
    samples = pd.DataFrame(columns | dict(zip(("time_s", "x_px", "y_px"), values.T, strict=True)))
    samples.attrs[FROM_SESSIONS] = True
    return samples


def epoch_divergence(epochs: pd.DataFrame, resamples: int = 400) -> Divergence:
    """Of everyone's epochs of one video."""
    duration_s, px_per_deg = epochs["duration_s"].max(), epochs["px_per_deg"].mean()
    return gaze_divergence(epoch_samples(epochs), duration_s, px_per_deg=px_per_deg, resamples=resamples)
