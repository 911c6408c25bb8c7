"""Error of RMSSD against the ECG beside NeuroKit2 and HeartPy, and against planted beats.

Usage: python benchmarks/pulse_accuracy.py [FOLDER], where FOLDER holds data/ppg and tools/score_ppg.py.
"""

import importlib
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from pulse_peers import filtered_heartpy, neurokit
from scipy.signal import resample_poly

from adgaze.analysis import hrv_by_recording, hrv_windows

# The scorer also averages 60 s windows, which get no answers here.
warnings.simplefilter("ignore", RuntimeWarning)
ROOT = Path(__file__).resolve().parents[1]
SHARED = Path(sys.argv[1]) if sys.argv[1:] else ROOT.parent / "shared"
sys.path[:0] = [str(ROOT / "tests"), str(SHARED / "tools")]
scorer, planted = map(importlib.import_module, ("score_ppg", "planted_pulse"))


def interpolated(time_s, ppg):
    ticks = np.arange(0, time_s[-1], 1 / 60)
    return ticks, np.interp(ticks, time_s, ppg)


def polyphase(time_s, ppg):
    values = resample_poly(ppg, 60, round((len(time_s) - 1) / time_s[-1]), padtype="line")
    return np.arange(len(values)) / 60, values


def as_recorded(time_s, ppg):
    return time_s, ppg


def adgaze(time_s, ppg):
    windows, beats = hrv_by_recording(pd.DataFrame({"time_s": time_s, "ppg": ppg}))
    return windows.round({"start_s": 3, "end_s": 3}), beats.time_s


METHODS = {
    "adgaze": adgaze,
    "NeuroKit2": lambda _, ppg: neurokit(ppg, 60),
    "HeartPy": lambda _, ppg: filtered_heartpy(ppg, 60),
}
RUNS = [
    *(("contact", interpolated, name) for name in METHODS),
    ("contact", polyphase, "adgaze"),
    ("contact", as_recorded, "adgaze"),
    ("camera", as_recorded, "adgaze"),
    *(("camera", interpolated, name) for name in ("NeuroKit2", "HeartPy")),
]

print("| Set | Sampling | Method | Answered | Median ms | Mean ms | 90th percentile ms | Beat F1 |")
print("|---|---|---|---|---|---|---|---|")
for group, sample, name in RUNS:
    reference = scorer.load_reference(SHARED / "data/ppg", group)
    windows, beats = [], []
    for file in reference:
        rmssd, beats_s = METHODS[name](*sample(*pd.read_csv(SHARED / "data/ppg" / file).to_numpy(float).T))
        windows.append(rmssd.assign(file=file))
        beats.append(pd.DataFrame({"file": file, "time_s": beats_s}))
    scores = scorer.score(reference, pd.concat(windows), pd.concat(beats))
    errors = " | ".join(f"{scores['30s'][key]:.2f}" for key in ("median_ms", "mean_ms", "p90_ms"))
    print(
        f"| {group} | {sample.__name__.replace('_', ' ')} | {name} | {scores['30s']['answered']:.0%} "
        f"| {errors} | {scores['beat_f1']['mean']:.4f} |"
    )

print("\n| Simulated rate | Windows | Mean error ms | 95th percentile ms |\n|---|---|---|---|")
for rate_hz in (25, 60, 1000):
    errors, time_s = [], np.arange(120 * rate_hz) / rate_hz
    for seed, bpm in enumerate(range(40, 181, 5)):
        beats_s = planted.planted_beats(bpm, 2400 / bpm, seed=seed)
        found = hrv_windows(time_s, planted.planted_wave(beats_s, time_s, seed=seed))
        truth = [planted.true_rmssd_ms(beats_s, start_s, start_s + 30) for start_s in found.start_s]
        errors += list(np.abs(found.rmssd_ms - truth))
    print(f"| {rate_hz} Hz | {len(errors)} | {np.mean(errors):.2f} | {np.quantile(errors, 0.95):.2f} |")
