"""Compiles the detectors during set-up, so that nobody waits for that after their first participant."""

import numpy as np

from .variability import hrv_windows


def precompile() -> None:
    time_s = np.arange(60 * 130) / 130
    beats_s = np.cumsum(np.random.default_rng(0).normal(0.85, 0.03, 69))
    since_s = time_s[:, None] - beats_s
    pulse, ecg = (np.exp(-((since_s / width_s) ** 2)).sum(axis=1) for width_s in (0.1, 0.015))
    hrv_windows(time_s, pulse)
    hrv_windows(time_s, ecg, signal="ecg")


if __name__ == "__main__":
    print("Compiling the heartbeat detectors. The first time, this takes about a minute.", flush=True)
    precompile()
