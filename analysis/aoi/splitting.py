"""Puts fixations on stimuli and regions, splitting one where what lies under it changes."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .mapping import SceneMap
from .shapes import each_of

# Within a changing scene, gaze is averaged over at least this long, so that noise splits nothing.
_STEADY_S = 0.2


class Pieces(NamedTuple):
    """Fixations, cut wherever the scene changes. They do not depend on the regions."""

    scene: NDArray
    # The place of the whole fixation among all that were detected, and its length.
    owner: NDArray
    whole_s: NDArray
    start_s: NDArray
    end_s: NDArray
    xy_px: NDArray


def place_fixations(
    fixations: pd.DataFrame, gaze: pd.DataFrame, scenes: SceneMap, shortest_s: float
) -> pd.DataFrame:
    """Fixations made while any stimulus was showing.

    Returns
    -------
    DataFrame
        `trial`, `fixation` (its number, shared by the pieces of one), `onset_s, offset_s, duration_s`,
        `x_px, y_px` on the screen, `stimulus` and `region` ("" for none), `x_fraction, y_fraction` of the
        stimulus, and `media_time_s`. A piece that a split leaves shorter than `shortest_s` is dropped.
    """
    return place_pieces(cut_fixations(fixations, gaze, scenes), scenes, shortest_s).drop(columns="scene")


def cut_fixations(fixations: pd.DataFrame, gaze: pd.DataFrame, scenes: SceneMap) -> Pieces:
    onset_s, offset_s = fixations["onset_s"].to_numpy(float), fixations["offset_s"].to_numpy(float)
    first = scenes.scene_at(onset_s)
    counts = np.searchsorted(scenes.start_s, offset_s) - first
    owner, scene = each_of(first, counts)
    start_s = np.maximum(onset_s[owner], scenes.start_s[scene])
    end_s = np.minimum(offset_s[owner], scenes.end_s[scene])
    keep = (scene >= 0) & (end_s > start_s) & (scenes.stimulus[scenes.first_row[scene]] != "")
    owner, scene, start_s, end_s = (one[keep] for one in (owner, scene, start_s, end_s))

    # Each piece lies where the eyes were around then, which follows a pursuit.
    middle_s = (start_s + end_s) / 2
    half_window_s = np.maximum(end_s - start_s, _STEADY_S) / 2
    valid = np.column_stack([gaze[name].to_numpy(float) for name in ("time_s", "x_px", "y_px")])
    valid = valid[~np.isnan(valid).any(axis=1)]
    sums = np.vstack([[0, 0], np.cumsum(valid[:, 1:], axis=0)])
    low = np.searchsorted(valid[:, 0], np.maximum(middle_s - half_window_s, onset_s[owner]))
    high = np.searchsorted(valid[:, 0], np.minimum(middle_s + half_window_s, offset_s[owner]))
    xy_px = fixations[["x_px", "y_px"]].to_numpy(float)[owner]
    cut = (counts[owner] > 1) & (high > low)
    xy_px[cut] = (sums[high] - sums[low])[cut] / (high - low)[cut, None]
    return Pieces(scene, owner, (offset_s - onset_s)[owner], start_s, end_s, xy_px)


def place_pieces(pieces: Pieces, scenes: SceneMap, shortest_s: float) -> pd.DataFrame:
    """As `place_fixations`, with the `scene` in which each begins."""
    scene, owner, whole_s, start_s, end_s, xy_px = pieces
    hits = scenes.locate_in(scene, xy_px)
    is_on_stimulus = hits.row >= 0
    trial = scenes.trial[scene]
    stimulus = scenes.stimulus_of(hits)
    # Pieces of one fixation join again where nothing under it changed.
    changes = [label[1:] != label[:-1] for label in (owner, trial, stimulus, hits.region)]
    begins = np.ones(len(owner), bool)
    begins[1:] = np.any(changes, axis=0) | (start_s[1:] > end_s[:-1])
    run = np.cumsum(begins) - 1
    heads = np.flatnonzero(begins)
    duration_s = np.bincount(run, end_s - start_s, len(heads))
    places = np.c_[xy_px, np.where(is_on_stimulus[:, None], scenes.fractions(hits.row, xy_px), np.nan)]
    x_px, y_px, x_fraction, y_fraction = (
        np.bincount(run, p * (end_s - start_s), len(heads)) / duration_s for p in places.T
    )
    table = {
        "trial": trial[heads],
        "fixation": owner[heads] + 1,
        "onset_s": start_s[heads],
        "offset_s": start_s[heads] + duration_s,
        "duration_s": duration_s,
        "x_px": x_px,
        "y_px": y_px,
        "stimulus": stimulus[heads],
        "region": hits.region[heads],
        "x_fraction": x_fraction,
        "y_fraction": y_fraction,
        "media_time_s": np.where(is_on_stimulus, scenes.media_time_s[hits.row], np.nan)[heads],
        "scene": scene[heads],
    }
    long_enough = duration_s >= np.minimum(shortest_s, whole_s[heads]) - 1e-9
    return pd.DataFrame({name: column[long_enough] for name, column in table.items()})
