"""CPU time from samples to all three indices with thresholds, beside a SciPy loop. The gaze is simulated.

`--large` adds a study of 2,000 viewers.
"""

import sys
import time
import timeit
import tracemalloc
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist, pdist

from adgaze.analysis import gaze_divergence
from adgaze.analysis.divergence import INDICES

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from planted_gaze import planted_cohort


def scipy_loop(samples, viewers, draws=1000):
    """The paper's recipe for complete 60 Hz recordings: every window, then a sampled null."""
    gaze = samples[["x_px", "y_px"]].to_numpy().reshape(viewers, 2, -1, 2)
    windows = (gaze.shape[2] - 15) // 3 + 1
    viewer = np.arange(viewers)[:, None]

    def dispersions(window):
        one, two = (gaze[viewer, at, 3 * window[at][:, None] + np.arange(15)].reshape(-1, 2) for at in (0, 1))
        one, two = one[np.isfinite(one[:, 0])], two[np.isfinite(two[:, 0])]
        return cdist(one, two).mean(), pdist(one).mean(), pdist(two).mean()

    observed = np.array([dispersions(np.full((2, viewers), at)) for at in range(windows)])
    null = [
        dispersions(window) for window in np.random.default_rng(0).integers(windows, size=(draws, 2, viewers))
    ]
    return (observed > np.mean(null, axis=0)).mean(axis=0)


def best(function, repeats):
    results = []
    return min(
        timeit.repeat(lambda: results.append(function()), number=1, timer=time.process_time, repeat=repeats)
    ), results[0]


def measure(viewers, seconds):
    samples, repeats = planted_cohort(viewers, seconds), 7 if viewers < 100 else 1
    plain_s, result = best(lambda: gaze_divergence(samples, resamples=0), repeats)
    full_s, _ = best(lambda: gaze_divergence(samples), repeats)
    tracemalloc.start()
    gaze_divergence(samples)
    peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    peer = "not run | "
    if viewers < 100:
        loop_s, indices = best(lambda: scipy_loop(samples, viewers), 2)
        difference = np.abs(indices - [result.summary[name] for name in INDICES]).max()
        peer = f"{loop_s:.3g} s ({loop_s / plain_s:.0f}x) | {difference:.3f}"
    print(f"| {viewers} x {seconds} s | {plain_s:.3g} s | {full_s:.3g} s | {peak_mb:.0f} MB | {peer} |")


print(
    "| Viewers | adgaze | With intervals and reliability | Memory | SciPy loop | Largest difference in iGDI |"
)
print("|---|---|---|---|---|---|")
for size in [(16, 60), (50, 30), (200, 60)] + [(2000, 30)] * ("--large" in sys.argv):
    measure(*size)
