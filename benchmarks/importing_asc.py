"""CPU time to read an EyeLink ASC file, beside pymovements. The gaze is simulated."""

import sys
import tempfile
import time
import timeit
import warnings
from pathlib import Path

import numpy as np
import pymovements

from adgaze.acquisition.importers import read_gaze

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from planted_gaze import planted_gaze
from tracker_files import ASC_HEAD, asc_samples

TRIAL_S, PAUSE_S, RATE_HZ = 5, 1, 1000
SETTINGS = "GAZE\tLEFT\tRATE\t1000.00\tTRACKING\tCR\tFILTER\t2"


def write_asc(path, trials):
    """A block for each trial, with its messages and three fixations a second."""
    time_s, degrees, _ = planted_gaze(TRIAL_S)
    since_s = np.arange(TRIAL_S * RATE_HZ) / RATE_HZ
    x_px, y_px = (
        np.interp(since_s, time_s, centre + 30 * axis)
        for centre, axis in zip((960, 540), degrees.T, strict=True)
    )
    x_px[2000:2150] = np.nan
    with path.open("w", encoding="utf-8") as file:
        file.write(ASC_HEAD)
        for trial in range(trials):
            start_s = 100 + trial * (TRIAL_S + PAUSE_S)
            start_ms = 1000 * start_s
            file.write(f"MSG\t{start_ms - 9} TRIALID {trial}\nMSG\t{start_ms - 1} RECCFG CR 1000 2 1 L\n")
            file.write(f"MSG\t{start_ms - 1} GAZE_COORDS 0.00 0.00 1919.00 1079.00\n")
            file.write(f"START\t{start_ms} \tLEFT\tSAMPLES\tEVENTS\nPRESCALER\t1\nPUPIL\tAREA\n")
            file.write(f"EVENTS\t{SETTINGS}\nSAMPLES\t{SETTINGS}\nMSG\t{start_ms} 0 !V IMGLOAD FILL ad.png\n")
            for rows in np.array_split(np.c_[start_s + since_s, x_px, y_px], 3 * TRIAL_S):
                first_ms, last_ms = (round(1000 * rows[at, 0]) for at in (0, -1))
                file.write(f"SFIX L   {first_ms}\n{asc_samples(rows)}")
                file.write(f"EFIX L   {first_ms}\t{last_ms}\t{len(rows)}\t  960.0\t  540.0\t    900\n")
            file.write(f"END\t{start_ms + 1000 * TRIAL_S} \tSAMPLES\tEVENTS\tRES\t  35.00\t  35.00\n")


def adgaze(path):
    return read_gaze(path)[0]["x_px"].to_numpy()


def peer(path):
    return pymovements.gaze.from_asc(path).samples["pixel"].list.get(0).to_numpy()


def timed(read, path, repeats):
    """The best time, and what was read."""
    results = []
    times_s = timeit.repeat(
        lambda: results.append(read(path)), number=1, timer=time.process_time, repeat=repeats
    )
    return min(times_s), results[0]


warnings.simplefilter("ignore")
print("| Recording at 1000 Hz | adgaze | pymovements |\n|---|---|---|")
with tempfile.TemporaryDirectory() as folder:
    for name, trials, repeats in (("5 s", 1, 10), ("20 minutes", 240, 1)):
        path = Path(folder, "recording.asc")
        write_asc(path, trials)
        (ours_s, ours), (peer_s, theirs) = (timed(read, path, repeats) for read in (adgaze, peer))
        np.testing.assert_allclose(ours, theirs)
        size_mb = path.stat().st_size / 1e6
        print(f"| {name}, {size_mb:.1f} MB | {ours_s:.3g} s | {peer_s:.3g} s ({peer_s / ours_s:.1f}x) |")
