"""How followed boxes and found shots are scored against labelled ones."""

import numpy as np
import pandas as pd

BOX = ["x_px", "y_px", "width_px", "height_px"]


def iou(one, other):
    """Intersection over union of rows of left, top, width and height. A blank row scores 0."""
    one, other = np.asarray(one, float), np.asarray(other, float)
    high = np.minimum(one[..., :2] + one[..., 2:], other[..., :2] + other[..., 2:])
    shared = np.clip(high - np.maximum(one[..., :2], other[..., :2]), 0, None).prod(axis=-1)
    return np.nan_to_num(shared / (one[..., 2:].prod(axis=-1) + other[..., 2:].prod(axis=-1) - shared))


def labelled_boxes(video):
    return pd.read_csv(video.with_suffix(".csv"))[BOX].to_numpy(float)


def score_transitions(starts, known):
    """Cuts found, gradual changes found, and false ones. Each start counts once, and may be a frame off."""
    left, found = list(starts), {"cut": 0, "gradual": 0}
    for first, last, kind in known.sort_values("kind", kind="stable").itertuples(index=False):
        if near := [start for start in left if first - 1 <= start <= last + 1]:
            left.remove(near[0])
            found[kind] += 1
    return found["cut"], found["gradual"], len(left)
