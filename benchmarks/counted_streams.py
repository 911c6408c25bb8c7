"""Gaze and pulse over LSL whose every value follows from its stamp, so that any wrong row shows.

Run as a script, it publishes until it is killed or its standard input closes.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pylsl

from adgaze.acquisition.clock import now_s
from adgaze.acquisition.lsl.config import configure
from adgaze.configs.rig import Rig

RATES_HZ = {"gaze": 1200, "ppg": 1000}
# A session of their own, shared with child processes, keeps these streams apart from any others.
_SESSION = os.environ.setdefault("ADGAZE_COUNTED_SESSION", f"counted-{os.getpid()}")
_SOURCE = {"source": "lsl", "wait_s": 60}
RIG = Rig.model_validate({"gaze": _SOURCE, "ppg": _SOURCE, "lsl": {"session_id": _SESSION}})


def expected(stream: str, index: np.ndarray) -> dict[str, np.ndarray]:
    """The values of the samples stamped index / rate."""
    if stream == "ppg":
        return {"value": index.astype(float)}
    x_px, y_px = index % 1919.0, index % 1079.0
    columns = {"x_px": x_px, "y_px": y_px}
    for eye, shift in (("left", -1), ("right", 1)):
        columns |= {f"{eye}_x_px": x_px + shift, f"{eye}_y_px": y_px + shift}
        columns |= {f"{eye}_pupil_mm": 4 + index % 7 / 7, f"{eye}_distance_mm": 650.0 + index % 11}
    return columns


def check(stream: str, table) -> tuple[int, int, float]:
    """Counts of wrong rows and of missing ones, and the worst error of a stamp in seconds."""
    time_s = table["time_s"].to_numpy()
    index = np.round(time_s * RATES_HZ[stream]).astype(np.int64)
    wrong = np.diff(index, prepend=index[0] - 1) < 1
    for name, values in expected(stream, index).items():
        wrong |= table[name].to_numpy() != values
    missing = index[-1] - index[0] + 1 - len(index)
    return int(wrong.sum()), int(missing), float(np.abs(time_s - index / RATES_HZ[stream]).max())


@contextmanager
def publishing(source_id: str = "counted") -> Iterator[subprocess.Popen]:
    with subprocess.Popen([sys.executable, __file__, source_id], stdin=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            process.kill()


def _publish(source_id: str) -> None:
    configure(RIG.lsl)
    outlets, sent = {}, {}
    for stream, rate_hz in RATES_HZ.items():
        labels = list(expected(stream, np.arange(1)))
        info = pylsl.StreamInfo(
            f"adgaze-{stream}", stream, len(labels), rate_hz, "double64", source_id + stream
        )
        info.set_channel_labels(labels)
        info.desc().append_child("acquisition").append_child_value("simulated", "true")
        outlets[stream], sent[stream] = pylsl.StreamOutlet(info), int(now_s() * rate_hz)
    threading.Thread(target=lambda: (sys.stdin.read(), os._exit(0)), daemon=True).start()
    while True:
        time.sleep(0.008)
        for stream, rate_hz in RATES_HZ.items():
            index = np.arange(sent[stream], int(now_s() * rate_hz))
            if len(index):
                values = np.column_stack(list(expected(stream, index).values()))
                outlets[stream].push_chunk(values, (index / rate_hz).tolist())
                sent[stream] = index[-1] + 1


if __name__ == "__main__":
    _publish(sys.argv[1])
