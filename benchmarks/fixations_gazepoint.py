"""Our fixations beside Gazepoint's own, on two real recordings of reading."""

from pathlib import Path

import numpy as np
import pandas as pd

from adgaze.acquisition.importers import read_gaze
from adgaze.analysis import Screen, detect_fixations

RESULTS = Path(__file__).resolve().parents[2] / "shared/data/vision/projects/gazepoint/result"
# The export does not give the screen's size or distance. This is a 22-inch monitor.
SCREEN = Screen(1680, 1050, 474, 296, 650)
CLEAR_DEG = 2

for path in sorted(RESULTS.glob("*_all_gaze.csv")):
    gaze, _ = read_gaze(path, SCREEN)
    rows = pd.read_csv(path).assign(time_s=gaze["time_s"]).query("FPOGV == 1")
    theirs = rows.groupby(["MEDIA_ID", "FPOGID"], sort=False)[["time_s", "FPOGD"]].max()
    offsets_s, durations_s = theirs.to_numpy().T
    ours = detect_fixations(gaze["time_s"], gaze["x_px"], gaze["y_px"], SCREEN)

    middles_s = (ours["onset_s"] + ours["offset_s"]).to_numpy() / 2
    within = np.searchsorted(offsets_s - durations_s, middles_s) - 1
    is_inside = (within >= 0) & (middles_s <= offsets_s[within])
    is_split = is_inside[1:] & is_inside[:-1] & (np.diff(within) == 0)
    right_deg, down_deg = (np.diff(axis)[is_split] for axis in SCREEN.to_degrees(ours["x_px"], ours["y_px"]))
    is_clear = np.hypot(right_deg, down_deg) >= CLEAR_DEG
    figures = {
        "Gazepoint's fixations": len(theirs),
        "  their median (s)": np.median(durations_s),
        "  under 0.1 s": (durations_s < 0.1).sum(),
        "  with none of ours": len(theirs) - len(set(within[is_inside])),
        "our fixations": len(ours),
        "  our median (s)": ours["duration_s"].median(),
        "  outside Gazepoint's": (~is_inside).sum(),
        "our saccades within Gazepoint's fixations": is_split.sum(),
        f"  of {CLEAR_DEG} degrees or more": is_clear.sum(),
    }
    print(path.name, *(f"{name:45}{value:.3g}" for name, value in figures.items()), sep="\n  ")
