"""CPU time from a simulated ECG to RMSSD in 30 s windows, beside NeuroKit2 and, if installed, SleepECG."""

import sys
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np
from ecg_peers import PEERS

from adgaze.analysis import hrv_windows

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from planted_ecg import draw, sinus_beats


def least_ms(job, repeats):
    return 1000 * min(timeit.repeat(job, number=1, timer=time.process_time, repeat=repeats))


print("| ECG | Peer | adgaze | Peer | Times as fast |\n|---|---|---|---|---|")
for minutes, rate_hz, repeats in ((5, 130, 30), (5, 360, 30), (60, 130, 7), (60, 360, 7), (60, 1000, 5)):
    time_s = np.arange(60 * minutes * rate_hz) / rate_hz
    ecg = draw(time_s, sinus_beats(60 * minutes))
    ours_ms = least_ms(partial(hrv_windows, time_s, ecg, signal="ecg"), repeats)
    for name, peer in PEERS.items():
        peer_ms = least_ms(partial(peer, ecg, rate_hz), repeats)
        figures = f"{ours_ms:.3g} ms | {peer_ms:.3g} ms | {peer_ms / ours_ms:.1f}x"
        print(f"| {minutes} min at {rate_hz} Hz | {name} | {figures} |")
