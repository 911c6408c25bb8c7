"""Scores a detector against the human coders of the reference recordings, by their own scorer."""

import runpy

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from adgaze.analysis import Screen, detect_fixations


def ours(settings=None, geometry=True):
    def detect(gaze, screen):
        return detect_fixations(gaze.time_s, gaze.x_px, gaze.y_px, screen if geometry else None, settings)

    return detect


def with_slow_noise(detect, step_deg=(0.3, 0.35), memory=0.85):
    """The detector, given gaze whose noise carries over from sample to sample, as a GP3's does."""
    rng = np.random.default_rng(0)

    def noisy(gaze, screen):
        noise_deg = lfilter([1], [1, -memory], rng.normal(0, step_deg, (len(gaze), 2)), axis=0)
        x_px, y_px = (gaze[["x_px", "y_px"]].to_numpy() + noise_deg * screen.px_per_deg).T
        return detect(gaze.assign(x_px=x_px, y_px=y_px), screen)

    return noisy


class CodedGaze:
    def __init__(self, shared):
        self.folder = shared / "data/gaze/fixations"
        self.scorer = runpy.run_path(str(shared / "tools/score_fixations.py"))
        self.index = pd.read_csv(self.folder / "index.csv")

    def recordings(self, kind, condition, seed=0):
        for row in self.index[self.index.stimulus_kind == kind].itertuples():
            screen = Screen(
                row.screen_w_px, row.screen_h_px, row.screen_w_mm, row.screen_h_mm, row.distance_mm
            )
            yield row.file, self.scorer["load"](self.folder, row, condition, seed), screen

    def score(self, detect, condition, seed=0):
        """The scorer's figures on still images, by data set."""
        found = [
            detect(gaze, screen)[["onset_s", "offset_s"]].assign(file=file)
            for file, gaze, screen in self.recordings("image", condition, seed)
        ]
        return self.scorer["score"](self.folder, pd.concat([table for table in found if len(table)]))

    def looking_by_label(self, detect, condition):
        """On the videos, the share of the samples with each label that lie in a detected fixation."""
        parts = []
        for file, gaze, screen in self.recordings("video", condition):
            table = pd.read_csv(self.folder / file)
            spans = detect(gaze, screen)[["onset_s", "offset_s"]].to_numpy(float)
            looking = self.scorer["covered"](table.time_s.to_numpy(), spans)
            parts += [
                pd.Series(looking, np.array(labels)) for _, labels in table.filter(like="label_").items()
            ]
        return pd.concat(parts).groupby(level=0).mean()
