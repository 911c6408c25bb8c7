"""Beats and RMSSD against the labels of the MIT-BIH recordings: as published, and spoilt in known ways."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from ecg_peers import PEERS, corrected_neurokit
from scipy import signal

from adgaze.analysis import detect_ecg_beats, hrv_spans

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from ecg_reference import f1, judged_windows, matches, records
from planted_ecg import draw, polar_stamps

RATE_HZ = 360
STARTS_S = np.arange(0, 300, 30)
RECORDS = list(
    records(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[2] / "shared")
)
rng = np.random.default_rng(0)


def ours(time_s, ecg):
    beats = detect_ecg_beats(time_s, ecg)
    return hrv_spans(beats, STARTS_S, STARTS_S + 30), beats["time_s"]


def resampled(ecg, rate_hz):
    ecg = signal.resample_poly(ecg - ecg[0], rate_hz, RATE_HZ)
    return np.arange(len(ecg)) / rate_hz, ecg


def as_polar(ecg):
    time_s, ecg = resampled(ecg, 130)
    return polar_stamps(time_s), ecg


def movement(count):
    noise = signal.sosfiltfilt(
        signal.butter(3, [1, 10], "band", fs=RATE_HZ, output="sos"), rng.normal(size=count)
    )
    return noise / noise.std()


SPOILT = {
    "Resampled to 100 Hz": lambda t, x, beats_s: resampled(x, 100),
    "Resampled to 1000 Hz": lambda t, x, beats_s: resampled(x, 1000),
    "130 Hz in packets stamped on arrival": lambda t, x, beats_s: as_polar(x),
    "Inverted halfway": lambda t, x, beats_s: (t, (x - np.median(x)) * np.sign(140 - t)),
    "1 mV of hum": lambda t, x, beats_s: (t, x + np.sin(2 * np.pi * 50.1 * t)),
    "1.5 mV of wander": lambda t, x, beats_s: (t, x + 1.5 * np.sin(2 * np.pi * 0.3 * t)),
    "T waves 1.5 mV taller": lambda t, x, beats_s: (t, x + draw(t, beats_s, [(1.5, 0.26, 0.045)], 0)),
    "0.1 mV of white noise": lambda t, x, beats_s: (t, x + rng.normal(0, 0.1, len(t))),
    "0.15 mV of movement": lambda t, x, beats_s: (t, x + 0.15 * movement(len(t))),
    "0.3 mV of movement": lambda t, x, beats_s: (t, x + 0.3 * movement(len(t))),
}


def report(name, method, spoil=lambda t, x, beats_s: (t, x)):
    counts, judged = 0, []
    for _, samples, labels in RECORDS:
        windows, beats_s = method(*spoil(*samples[["time_s", "ecg_mv"]].to_numpy().T, labels["time_s"]))
        counts += matches(labels["time_s"], beats_s)
        judged.append(judged_windows(labels, windows))
    kinds = dict(list(pd.concat(judged).groupby("kind")))
    answered = {kind: f"{own['rmssd_ms'].count()} of {len(own)}" for kind, own in kinds.items()}
    clean_ms, ectopic_ms = kinds["clean"]["error_ms"].quantile(0.9), kinds["ectopic"]["error_ms"].median()
    print(
        f"| {name} | {f1(*counts):.4f} | {answered['clean']} | {clean_ms:.2f} | {answered['ectopic']} | "
        f"{ectopic_ms:.2f} | {answered['fibrillation']} |"
    )


print("| | Beat F1 | Clean windows | 90th percentile ms | Ectopic windows | Median ms | Fibrillation |")
print("|---|---|---|---|---|---|---|")
report("**adgaze**", ours)
for name, peer in (PEERS | {"NeuroKit2 with its correction": corrected_neurokit}).items():
    report(name, lambda time_s, ecg, peer=peer: peer(ecg, RATE_HZ))
for name, spoil in SPOILT.items():
    report(name, ours, spoil)
