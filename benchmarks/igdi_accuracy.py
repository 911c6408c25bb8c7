"""Coverage of iGDI's intervals and accuracy of its reliability curve, on simulated panels. Takes minutes."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from adgaze.analysis import gaze_divergence
from adgaze.analysis.divergence import INDICES

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from planted_gaze import planted_cohort

SHARES, PANELS = (0, 0.1, 0.3, 0.6, 1), 100


def panel(viewers, video, seed, resamples):
    samples = planted_cohort(viewers, 20, SHARES[video], video=10 + video, seed=seed, rate_hz=20)
    return gaze_divergence(samples, resamples=resamples, seed=seed)


crowds = [panel(1000, video, PANELS, 0).summary for video in range(len(SHARES))]
print("| Viewers | Covers the mean of such panels (lowest) | Covers the index of 1,000 (lowest) ", end="")
print("| Projected reliability | Between fresh panels |\n|---|---|---|---|---|")
for viewers in (5, 8, 16, 48):
    rows = []
    for video, crowd in enumerate(crowds):
        results = [panel(viewers, video, seed, 400) for seed in range(PANELS)]
        table = pd.DataFrame(result.summary for result in results)
        curves = pd.concat(result.reliability for result in results).query("viewers == @viewers")
        for name, end in INDICES.items():
            low, high = table[f"{name}_low"], table[f"{name}_high"]
            covers = [
                ((low <= truth) & (truth <= high)).mean() for truth in (table[name].mean(), crowd[name])
            ]
            between = pd.concat([result.windows[f"dispersion{end}_px"] for result in results], axis=1).corr()
            fresh = between.to_numpy()[np.triu_indices(PANELS, 1)].mean()
            rows.append([*covers, curves.reliability[curves["index"] == name].mean(), fresh])
    mean, least = np.mean(rows, axis=0), np.min(rows, axis=0)
    print(
        f"| {viewers} | {mean[0]:.0%} ({least[0]:.0%}) | {mean[1]:.0%} ({least[1]:.0%}) "
        f"| {mean[2]:.2f} | {mean[3]:.2f} |",
        flush=True,
    )
