"""Synchrony on real clips and on simulated panels: panel size, agreement, coverage, false claims and time.

Give the folder with GazeCom's `gazecom_once_*.csv.gz`.
"""

import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd

from adgaze.analysis import compare, gaze_divergence
from adgaze.analysis.divergence.samples import read_viewings
from adgaze.analysis.divergence.synchrony import synchrony_summary

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from planted_gaze import mixed_audience

NAMES = ["synchrony", "synchrony_above_chance"]
# GazeCom's 1280 pixels span 400 mm, seen from 450 mm.
PX_PER_DEG = 1280 / 400 * 450 * np.tan(np.radians(1))
rng = np.random.default_rng(1)


def panel(viewings, viewers, px_per_deg):
    gaze = viewings.first.take(np.isin(viewings.first.viewer, viewers))
    return synchrony_summary(gaze, viewings.participants, px_per_deg)


def real_clips(folder):
    clips = [pd.read_csv(path) for path in sorted(folder.glob("gazecom_once_*.csv.gz"))]
    for clip in clips:
        viewings = read_viewings(clip, None, rng)
        full = pd.Series(panel(viewings, range(viewings.viewers), PX_PER_DEG)[1])[NAMES]
        fives = [five for _ in range(200) for five in rng.permutation(viewings.viewers)[:45].reshape(9, 5)]
        small = pd.DataFrame(panel(viewings, five, PX_PER_DEG)[1] for five in fives)[NAMES].mean()
        print(f"{clip['video'][0]}, five against all: {(small / full - 1).map('{:+.1%}'.format).tolist()}")
    halves = [
        clip[clip["time_s"].between(start_s, start_s + 10)].eval(f"time_s = time_s - {start_s}")
        for clip in clips
        for start_s in (0, 10)
    ]
    for name, pieces, duration_s in (("5 clips", clips, 20), ("their 10 halves", halves, 10)):
        agreement = []
        for _ in range(25):
            sides = [], []
            for piece in pieces:
                for side, people in zip(
                    sides, rng.permutation(piece["participant"].unique())[:16].reshape(2, 8), strict=True
                ):
                    own = piece[piece["participant"].isin(people)]
                    side.append(gaze_divergence(own, duration_s, px_per_deg=PX_PER_DEG, resamples=0).summary)
            one, other = (pd.DataFrame(side)[[*NAMES, "igdi_within_1"]] for side in sides)
            agreement.append(one.corrwith(other))
        print(f"r between panels of 8 over {name}:", pd.DataFrame(agreement).mean().round(2).to_dict())


def coverage():
    for viewers in (4, 5, 10, 30, 100):
        found, values = [], []
        for seed in range(600):
            viewings = read_viewings(mixed_audience(viewers, 4, seed=seed), None, rng)
            synchrony, summary = synchrony_summary(viewings.first, viewings.participants, 40)
            found.append(summary)
            own = {"participant": synchrony.participants, "value": synchrony.overall().pseudovalues[:, 0]}
            values.append(pd.DataFrame(own).assign(video=seed))
        table = pd.DataFrame(found)
        covers = [
            table[f"{n}_low"].le(table[n].mean()) & table[f"{n}_high"].ge(table[n].mean()) for n in NAMES
        ]
        studies = [pd.concat(values[at : at + 3]) for at in range(0, len(values), 3)]
        claims = sum((compare(study, "value", "video")["p_holm"] < 0.01).any() for study in studies)
        shares = [f"{one.mean():.1%}" for one in covers]
        print(f"{viewers} viewers: coverage {shares}, a false claim in {claims} of {len(studies)} studies")


def cost():
    viewings = read_viewings(mixed_audience(2000, 30), None, rng)
    tracemalloc.start()
    start_s = time.process_time()
    synchrony_summary(viewings.first, viewings.participants, 40)
    cpu_s, peak_mb = time.process_time() - start_s, tracemalloc.get_traced_memory()[1] / 1e6
    print(f"2,000 viewers of 30 s: {cpu_s:.1f} s, {peak_mb:.0f} MB")


real_clips(Path(sys.argv[1]))
coverage()
cost()
