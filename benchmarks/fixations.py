"""CPU time from 60 Hz samples to fixations, beside pymovements and I2MC. The gaze is simulated.

`--quick` leaves out I2MC, and takes one hour in place of ten.
"""

import sys
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pymovements as pm
from fixation_peers import i2mc, pymovements_ivt

from adgaze.analysis import FixationSettings, Screen, detect_fixations

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from planted_gaze import planted_gaze

SCREEN, RATE_HZ = Screen(1920, 1080, 510, 287, 650), 60
WHAT_IS_TIMED = """
adgaze, either method: `detect_fixations` on NumPy arrays of seconds and pixels. It checks the input, measures
  the rate, converts to degrees, detects, and returns a table with times, mean positions and lost time. Its
  I-VT also fills gaps, takes velocities and merges neighbours.
pymovements, documented path: makes a `Gaze` of the same samples, then `pix2deg`, `pos2vel("preceding")`, the
  quickest velocity, and `detect("ivt")`. It returns onsets and offsets.
pymovements, bare: `events.ivt` alone, on NumPy velocities that were computed BEFORE the clock started. It
  applies the threshold and the shortest duration, and returns onsets and offsets.
Every I-VT uses 30 deg/s and 60 ms. Each time is the best of several calls, after compiling.
"""


def recording(seconds):
    time_s, degrees, _ = planted_gaze(seconds, RATE_HZ)
    # Blinks, and dropouts that are short enough for I-VT to fill.
    degrees[(time_s % 4 < 0.15) | (time_s % 3.1 < 0.04)] = np.nan
    x, y = SCREEN.to_pixels(*degrees.T)
    return pd.DataFrame({"time_s": time_s, "x_px": x, "y_px": y})


def adgaze(gaze, method):
    columns = (gaze[name].to_numpy() for name in ("time_s", "x_px", "y_px"))
    return partial(detect_fixations, *columns, SCREEN, FixationSettings(method=method))


def bare_pymovements(gaze):
    degrees = np.column_stack(SCREEN.to_degrees(gaze.x_px, gaze.y_px))
    velocities = np.diff(degrees, axis=0, prepend=np.nan) * RATE_HZ
    time_ms = np.rint(gaze.time_s.to_numpy() * 1000).astype(int)
    return partial(pm.events.ivt, velocities, timesteps=time_ms, velocity_threshold=30, minimum_duration=60)


def best_s(call, repeats):
    return min(timeit.repeat(call, number=1, timer=time.process_time, repeat=repeats))


def compare(name, method, ours_s, peer, peer_s):
    print(f"| {name} | {method} | {ours_s:.3g} s | {peer} | {peer_s:.3g} s | {peer_s / ours_s:.1f} |")


quick = "--quick" in sys.argv
hours = 1 if quick else 10
print(WHAT_IS_TIMED)
print("| Recording | adgaze | Time | Peer | Time | Times as fast |\n|---|---|---|---|---|---|")
for name, seconds, repeats in (("1 min", 60, 50), (f"{hours} h", 3600 * hours, 3)):
    gaze = recording(seconds)
    ours_s = {method: best_s(adgaze(gaze, method), repeats) for method in ("adaptive", "ivt")}
    peers_s = {
        "pymovements, documented path": best_s(partial(pymovements_ivt, gaze, SCREEN, "preceding"), repeats),
        "pymovements, bare": best_s(bare_pymovements(gaze), repeats),
    }
    for peer, peer_s in peers_s.items():
        for method, own_s in ours_s.items():
            compare(name, method, own_s, peer, peer_s)
    if seconds == 60 and not quick:
        compare(name, "adaptive", ours_s["adaptive"], "I2MC", best_s(partial(i2mc, gaze, SCREEN), 2))
