"""Error of RMSSD against the ECG beside NeuroKit2 and HeartPy, and the rhythms that are declined.

Usage: python benchmarks/pulse_accuracy.py [FOLDER], where FOLDER holds data/ and tools/score_ppg.py.
"""

import importlib
import itertools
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
# Each set's folder, and the group and start of name of its recordings.
SETS = {
    "Awake, person 3": ("physio/ppg_awake", "contact", "padua_3"),
    "Awake, person 1": ("physio/ppg_awake", "contact", "padua_1"),
    "Contact": ("ppg", "contact", ""),
    "Camera": ("ppg", "camera", ""),
}
RUNS = [
    *((group, interpolated, name) for group in list(SETS)[:3] for name in METHODS),
    ("Contact", polyphase, "adgaze"),
    ("Contact", as_recorded, "adgaze"),
    ("Camera", as_recorded, "adgaze"),
    *(("Camera", interpolated, name) for name in ("NeuroKit2", "HeartPy")),
]

print(
    "| Set | Sampling | Method | Answered | Median ms | Mean ms | 90th percentile ms | Beat F1 "
    "| Median and mean ms where adgaze answers |\n|---|---|---|---|---|---|---|---|---|"
)
answered = {}
for label, sample, name in RUNS:
    folder, group, prefix = SETS[label]
    reference = scorer.load_reference(SHARED / "data" / folder, group)
    reference = {file: beats for file, beats in reference.items() if file.startswith(prefix)}
    windows, beats = [], []
    for file in reference:
        samples = pd.read_csv(SHARED / "data" / folder / file).to_numpy(float).T
        rmssd, beats_s = METHODS[name](*sample(*samples))
        windows.append(rmssd.assign(file=file))
        beats.append(pd.DataFrame({"file": file, "time_s": beats_s}))
    windows = pd.concat(windows)
    scores = scorer.score(reference, windows, pd.concat(beats))
    if name == "adgaze":
        answered[label] = windows.dropna(subset="rmssd_ms")[scorer.KEY]
    shared = scorer.score(reference, windows.merge(answered[label]))["30s"]
    errors = " | ".join(f"{scores['30s'][key]:.2f}" for key in ("median_ms", "mean_ms", "p90_ms"))
    print(
        f"| {label} | {sample.__name__.replace('_', ' ')} | {name} | {scores['30s']['answered']:.0%} "
        f"| {errors} | {scores['beat_f1']['mean']:.3f} | {shared['median_ms']:.2f}, {shared['mean_ms']:.2f} |"
    )

segments = []
for path in sorted((SHARED / "data/physio/ppg_rhythm").glob("liu*.csv.gz")):
    labels = pd.read_csv(path.with_name(path.name.replace(".csv.gz", ".labels.csv")), index_col="segment")
    for segment, rows in pd.read_csv(path).groupby("segment"):
        segments.append((labels.rhythm[segment], hrv_windows(rows.time_s, rows.ppg, 10).rmssd_ms[0]))
print("\n| Rhythm | Segments | Answered | Median RMSSD ms |\n|---|---|---|---|")
for rhythm, found in pd.DataFrame(segments, columns=["rhythm", "rmssd_ms"]).groupby("rhythm")["rmssd_ms"]:
    print(
        f"| {rhythm.replace('_', ' ')} | {len(found)} | {found.notna().mean():.0%} | {found.median():.0f} |"
    )

print("\n| Simulated early beats | True RMSSD ms | Answered | Over 25% off |\n|---|---|---|---|")
time_s = np.arange(0, 120, 1 / 60)
for (share, pause), rmssd_ms in itertools.product(((0.1, 1), (0.15, 0), (0.15, 1), (0.3, 0.5)), (20, 50)):
    found = []
    for seed, (bpm, every) in enumerate(itertools.product((55, 65, 75, 90), (2, 3, 4, 6, 12, 25)), 1000):
        beats_s = planted.with_early_beats(
            planted.planted_beats(bpm, rmssd_ms, 150, seed), every, share, pause
        )
        found += list(hrv_windows(time_s, planted.planted_wave(beats_s, time_s, seed=seed)).rmssd_ms)
    wrong = np.abs(np.array(found) / rmssd_ms - 1) > 0.25
    kind = f"{share:.0%} early, {pause:.0%} made up"
    print(f"| {kind} | {rmssd_ms} | {np.isfinite(found).mean():.0%} | {wrong.mean():.0%} |")

print("\n| Simulated rate | Windows | Mean error ms | 95th percentile ms |\n|---|---|---|---|")
for rate_hz in (25, 60, 1000):
    errors, time_s = [], np.arange(120 * rate_hz) / rate_hz
    for seed, bpm in enumerate(range(40, 181, 5)):
        beats_s = planted.planted_beats(bpm, 2400 / bpm, seed=seed)
        found = hrv_windows(time_s, planted.planted_wave(beats_s, time_s, seed=seed))
        truth = [planted.true_rmssd_ms(beats_s, start_s, start_s + 30) for start_s in found.start_s]
        errors += list(np.abs(found.rmssd_ms - truth))
    print(f"| {rate_hz} Hz | {len(errors)} | {np.mean(errors):.2f} | {np.quantile(errors, 0.95):.2f} |")
