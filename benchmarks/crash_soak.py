"""Kills the runner, the recorder or both at random moments, and checks every row of what is recovered.

Gaze and pulse come over LSL at 1200 and 1000 Hz. Some kills land while the session file is being written.
LSL listens on the network, so on Linux run it in a namespace:
unshare -rn sh -c 'ip link set lo up; exec python benchmarks/crash_soak.py --kills 200'
"""

import argparse
import multiprocessing
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from counted_streams import RATES_HZ, RIG, check, publishing

from adgaze.acquisition.clock import now_s
from adgaze.acquisition.recorder import Recorder
from adgaze.acquisition.recording import RecordingStopped
from adgaze.acquisition.recovery import recover
from adgaze.core.progress import track
from adgaze.core.session import read_session
from adgaze.core.session_writer import log_event

VICTIMS = ("runner", "recorder", "both")
RUN_S = 0.6


def run(path: Path, pipe) -> None:
    """A runner that logs a numbered event every 5 ms."""
    recorder = Recorder(path, RIG)
    end_s = now_s() + RUN_S
    pipe.send((recorder.pid, end_s))
    with suppress(RecordingStopped), recorder:
        for number in range(10**6):
            log_event(recorder, now_s(), "tick", str(number))
            recorder.status()
            if now_s() > end_s:
                break
            time.sleep(0.005)


def crash(path: Path, victim: str, before_end_s: float) -> dict:
    ours, theirs = multiprocessing.Pipe()
    runner = multiprocessing.Process(target=run, args=(path, theirs))
    runner.start()
    theirs.close()
    recorder_pid, end_s = ours.recv()
    pids = {"runner": [runner.pid], "recorder": [recorder_pid], "both": [recorder_pid, runner.pid]}[victim]
    processes = [psutil.Process(pid) for pid in pids]
    time.sleep(max(end_s - before_end_s - now_s(), 0))
    killed_s = now_s()
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    runner.join()
    recover(path, wait_s=60)
    if not path.exists():
        return {"victim": victim, "recovered": False}
    session = read_session(path)
    counts = np.sum([check(stream, session[stream])[:2] for stream in RATES_HZ], axis=0)
    numbers = session["events"]["trial"].astype(int).to_numpy()
    last_s = min(
        session[table]["time_s"].to_numpy().max(initial=end_s - RUN_S) for table in (*RATES_HZ, "events")
    )
    return {
        "victim": victim,
        "recovered": True,
        "wrong": counts[0] + (numbers != np.arange(len(numbers))).sum(),
        "missing": counts[1],
        "lost_ms": 1000 * max(min(killed_s, end_s) - last_s, 0),
        "unsynced_ms": 1000 * session.attrs.get("worst_unsynced_s", np.nan),
        "while_saving": killed_s > end_s,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=30)
    kills = parser.parse_args().kills
    rng = np.random.default_rng(0)
    results, loads = [], []
    with tempfile.TemporaryDirectory() as folder, publishing():
        for number in track(range(kills), "Killing"):
            before_end_s = rng.uniform(-0.06, 0) if rng.random() < 0.2 else rng.uniform(0, RUN_S - 0.15)
            results.append(crash(Path(folder) / f"{number}.h5", VICTIMS[number % 3], before_end_s))
            loads.append(psutil.getloadavg()[0])
    table = pd.DataFrame(results)
    print(
        "| Killed | Kills | While saving | Recovered | Wrong rows | Missing inside | Lost: "
        "median | Lost: worst |"
    )
    print("| --- " * 8 + "|")
    for victim, rows in table.groupby("victim", sort=False):
        counts = [
            len(rows),
            *(int(rows[name].sum()) for name in ("while_saving", "recovered", "wrong", "missing")),
        ]
        lost = [f"{rows['lost_ms'].median():.0f} ms", f"{rows['lost_ms'].max():.0f} ms"]
        print("|", " | ".join(map(str, [victim, *counts, *lost])), "|")
    print(f"\nKills that lost over 0.1 s: {(table['lost_ms'] > 100).sum()}.")
    print(f"Longest wait for the disk: {table['unsynced_ms'].max():.0f} ms.")
    print(f"Load average {np.mean(loads):.1f} (at most {max(loads):.1f}) on {psutil.cpu_count()} cores.")


if __name__ == "__main__":
    main()
