"""The recorder at 1200 Hz gaze plus 1000 Hz pulse over LSL, while a runner logs 60 scenes a second.

LSL listens on the network, so on Linux run it in a namespace:
unshare -rn sh -c 'ip link set lo up; exec python benchmarks/recorder.py --seconds 1800'
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from counted_streams import RATES_HZ, RIG, check, publishing

from adgaze.acquisition.clock import now_s
from adgaze.acquisition.recorder import Recorder
from adgaze.core.progress import track
from adgaze.core.scenes import Layer, scene_columns
from adgaze.core.screen import Rect
from adgaze.core.session import read_session


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=45)
    seconds = parser.parse_args().seconds
    with tempfile.TemporaryDirectory() as folder, publishing():
        path = Path(folder) / "benchmark.h5"
        recorder = Recorder(path, RIG)
        process = psutil.Process(recorder.pid)
        start_s, cpu_before_s = now_s(), sum(process.cpu_times()[:2])
        memory_mb, calls_us = [], []
        for second in track(range(seconds), "Recording"):
            for frame in range(second * 60, second * 60 + 60):
                time.sleep(max(start_s + frame / 60 - now_s(), 0))
                layer = Layer("ad", Rect(0, 0, 1920, 1080), (1920, 1080), frame=frame)
                scene = scene_columns([(now_s(), [layer])], "trial")
                before_s = time.thread_time()
                recorder.append("scenes", scene)
                recorder.status()
                calls_us.append(1e6 * (time.thread_time() - before_s))
            memory_mb.append(process.memory_info().rss / 1e6)
        cpu_share = (sum(process.cpu_times()[:2]) - cpu_before_s) / (now_s() - start_s)
        closed_s = now_s()
        recorder.close("complete")
        closing_s = now_s() - closed_s
        session = read_session(path)
    rows = {"Length": f"{seconds} s", "Load average (last 15 minutes)": f"{psutil.getloadavg()[2]:.1f}"}
    for stream in RATES_HZ:
        wrong, missing, error_s = check(stream, session[stream])
        rows[f"{stream}: samples, missing, wrong"] = f"{len(session[stream]):,}, {missing}, {wrong}"
        rows[f"{stream}: worst stamp error"] = f"{1000 * error_s:.4f} ms"
    rows |= {
        "Scenes missing": str(seconds * 60 - len(session["scenes"])),
        "Recorder's share of a core": f"{cpu_share:.1%}",
        "Recorder's memory: early, at the end": f"{memory_mb[seconds // 10]:.1f} MB, {memory_mb[-1]:.1f} MB",
        "Runner's CPU per frame: median, 99%": "{:.0f} µs, {:.0f} µs".format(
            *np.percentile(calls_us, [50, 99])
        ),
        "Longest wait for the disk": f"{session.attrs['worst_unsynced_s']:.3f} s",
        "Writing and checking the session file": f"{closing_s:.1f} s",
    }
    print("| Recorder | Measured |\n| --- | --- |")
    print("\n".join(f"| {name} | {value} |" for name, value in rows.items()))


if __name__ == "__main__":
    main()
