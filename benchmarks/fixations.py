"""CPU time from 60 Hz samples to fixations, beside pymovements and I2MC. The gaze is simulated."""

import sys
import time
import timeit
from pathlib import Path

import numpy as np
import pandas as pd
from fixation_peers import i2mc, pymovements_ivt

from adgaze.analysis import Screen, detect_fixations

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from planted_gaze import planted_gaze

SCREEN = Screen(1920, 1080, 510, 287, 650)


def recording(seconds):
    time_s, degrees, _ = planted_gaze(seconds)
    degrees[time_s % 4 < 0.15] = np.nan
    x, y = SCREEN.to_pixels(*degrees.T)
    return pd.DataFrame({"time_s": time_s, "x_px": x, "y_px": y})


def adgaze(gaze, screen):
    return detect_fixations(gaze.time_s, gaze.x_px, gaze.y_px, screen)


def quickest_pymovements(gaze, screen):
    return pymovements_ivt(gaze, screen, "preceding")


def best_s(detect, gaze, repeats):
    return min(timeit.repeat(lambda: detect(gaze, SCREEN), number=1, timer=time.process_time, repeat=repeats))


minute = recording(60)
i2mc_minute_s = best_s(i2mc, minute, 2)
print("| Recording | adgaze | pymovements I-VT | I2MC |\n|---|---|---|---|")
for name, gaze, repeats in (("1 minute", minute, 20), ("10 hours", recording(36_000), 3)):
    ours_s, peer_s = best_s(adgaze, gaze, repeats), best_s(quickest_pymovements, gaze, repeats)
    i2mc_s = i2mc_minute_s * len(gaze) / len(minute)
    scaled = "" if gaze is minute else ", scaled from the minute"
    print(
        f"| {name} | {ours_s:.3g} s | {peer_s:.3g} s ({peer_s / ours_s:.1f}x) "
        f"| {i2mc_s:.4g} s ({i2mc_s / ours_s:.0f}x{scaled}) |"
    )
