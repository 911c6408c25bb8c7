"""CPU time from a 60 Hz pulse wave to RMSSD in 30 s windows, beside NeuroKit2. The wave is simulated."""

import sys
import tempfile
import time
import timeit
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from pulse_peers import neurokit

from adgaze.analysis import hrv_windows, read_table, write_table

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from planted_pulse import planted_beats, planted_wave


def compare(name, ours, peer, repeats):
    ours_s, peer_s = (
        min(timeit.repeat(f, number=1, timer=time.process_time, repeat=repeats)) for f in (ours, peer)
    )
    print(f"| {name} | {ours_s * 1000:.4g} ms | {peer_s * 1000:.4g} ms | {peer_s / ours_s:.1f}x |")


print("| Job and peer | adgaze | Peer | Times as fast |\n|---|---|---|---|")
for length, seconds, repeats in (("1 minute", 60, 50), ("10 hours", 36_000, 3)):
    time_s = np.arange(seconds * 60) / 60
    ppg = planted_wave(planted_beats(duration_s=seconds), time_s)
    compare(
        f"RMSSD, {length}, NeuroKit2", partial(hrv_windows, time_s, ppg), partial(neurokit, ppg, 60), repeats
    )

table = pd.DataFrame({"time_s": time_s, "ppg": ppg})
with tempfile.TemporaryDirectory() as folder:
    path = Path(folder) / "pulse.csv"
    compare(
        "Writing 10 hours, pandas",
        lambda: write_table(table, path),
        lambda: table.to_csv(path, index=False),
        1,
    )
    compare("Reading 10 hours, pandas", lambda: read_table(path, list(table)), lambda: pd.read_csv(path), 2)
    path.write_bytes(path.read_bytes().replace(b",", b";").replace(b".", b","))
    theirs = partial(pd.read_csv, path, sep=";", decimal=",")
    compare("The same with decimal commas", lambda: read_table(path, list(table)), theirs, 2)
