"""Agreement with human coders. `--peers` adds pymovements and I2MC, which takes some minutes."""

import sys
from pathlib import Path

import pandas as pd

from adgaze.analysis import FixationSettings

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests"))
from coded_gaze import CodedGaze, ours, with_slow_noise  # noqa: E402

FIGURES = ["f1", "kappa", "count_bias", "duration_bias"]
coded = CodedGaze(ROOT.parent / "shared")
detectors = {"adaptive": ours(), "adaptive, no geometry": ours(geometry=False)}
detectors |= {name: ours(FixationSettings(method=name)) for name in ("ivt", "idt")}
if "--peers" in sys.argv:
    from fixation_peers import i2mc, pymovements_ivt

    detectors |= {"pymovements I-VT": pymovements_ivt, "I2MC": i2mc}


def row(*cells):
    print(
        "|", " | ".join(cell if isinstance(cell, str) else f"{cell:.3f}" for cell in cells), "|", flush=True
    )


def header(*names):
    print()
    row(*names)
    row(*["---"] * len(names))


def at_60_hz(detect):
    return pd.concat([coded.score(detect, condition) for condition in ("60hz", "60hz_noisy")])


header("Detector", *FIGURES, "native f1", "native kappa")
for name, detect in detectors.items():
    row(name, *at_60_hz(detect)[FIGURES].mean(), *coded.score(detect, "native")[FIGURES[:2]].mean())

header("Adaptive, by condition", *FIGURES)
for condition in ("native", "60hz", "60hz_noisy"):
    for dataset, figures in coded.score(ours(), condition)[FIGURES].iterrows():
        row(f"{dataset}, {condition}", *figures)
for dataset, figures in coded.score(with_slow_noise(ours()), "60hz")[FIGURES].iterrows():
    row(f"{dataset}, 60hz, slow noise", *figures)

header("Adaptive, 20 fresh draws of noise and loss", *FIGURES)
draws = pd.concat([coded.score(ours(), "60hz_noisy", seed)[FIGURES] for seed in range(10, 30)])
for dataset, own in draws.groupby(level=0):
    for statistic, figures in own.agg(["mean", "min", "max"]).iterrows():
        row(f"{dataset}, {statistic}", *figures)

header("Share counted as looking, on video", "pursuit", "fixation", "saccade")
for name in ("adaptive", "ivt", "idt"):
    for condition in ("60hz", "60hz_noisy"):
        looking = coded.looking_by_label(detectors[name], condition)
        row(f"{name}, {condition}", *looking[["pursuit", "fixation", "saccade"]])
