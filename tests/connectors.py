"""Sends real recordings over LSL as each maker's program does: its names, its claimed rate, its stamps.

    python connectors.py DATA SESSION TARGET_FILE tobii-pro:60 emotibit:25

It prints the time at which the recordings start, and runs until its standard input closes. Gaze is that of
a viewer of a film. For a moment after TARGET_FILE changes, it is a Tobii Spectrum's recording of someone
fixating, moved onto that target.
"""

import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pylsl

from adgaze.acquisition.lsl.config import configure
from adgaze.configs.lsl import LslSettings

WIDTH_PX, HEIGHT_PX = 1280, 720
HEART_FILES = {"ppg": "ppg/neurokit_rest", "ecg": "physio/ecg/mitdb_103"}
_HOLD_S = 1.5


class Eyes:
    """Left x, y and right x, y in shares of the screen, NaN where lost."""

    def __init__(self, data, target_file):
        film = pd.read_csv(data / "gaze/video-gaze/gazecom_once_beach.csv.gz", nrows=12_000)
        self._film = np.tile(film[["x_px", "y_px"]].to_numpy(), 2)
        rows = pd.read_csv(data / "gaze/exports/tobii_validation_120hz.tsv", sep="\t")
        eyes = rows[["left_x", "left_y", "right_x", "right_y"]].to_numpy()
        errors = eyes - np.tile(rows[["tar_x", "tar_y"]].to_numpy(), 2)
        self._errors = (
            errors[(rows["target_id"] > 0) & (rows["tar_x"] == 0) & (rows["tar_y"] == 0)] * WIDTH_PX / 1920
        )
        self._target = "", -np.inf
        threading.Thread(target=self._watch, args=(target_file,), daemon=True).start()

    def _watch(self, target_file):
        """Apart from the sending, since opening a file on Windows can take longer than a sample."""
        while True:
            with suppress(OSError):
                if (text := target_file.read_text()).endswith("\n") and text != self._target[0]:
                    self._target = text, pylsl.local_clock()
            time.sleep(0.03)

    def at(self, time_s):
        text, since_s = self._target
        if time_s - since_s < _HOLD_S:
            target_px = np.array(text.split()[:2] * 2, float)
            eyes_px = target_px + self._errors[int(time_s * 120) % len(self._errors)]
        else:
            eyes_px = self._film[int(time_s * 60) % len(self._film)]
        return eyes_px / np.tile([WIDTH_PX, HEIGHT_PX], 2)


def wave(data, name, start_s):
    """The value of a recording that starts then, at any time."""
    time_s, values = pd.read_csv(data / f"{name}.csv.gz").to_numpy().T
    return lambda at_s: float(np.interp(at_s - start_s, time_s, values))


def outlet(name, type, labels, declared_hz, format="float32", chunk_size=0):
    info = pylsl.StreamInfo(name, type, len(labels), declared_hz, format, f"{name}-{os.getpid()}")
    if any(labels):
        info.set_channel_labels(labels)
    return pylsl.StreamOutlet(info, chunk_size)


def packets(rate_hz, size=1):
    """The capture times of each packet's samples, once the packet is full."""
    start_s, sent = pylsl.local_clock(), 0
    while True:
        time.sleep(max(start_s + (sent + size - 1) / rate_hz - pylsl.local_clock(), 0))
        yield (start_s + np.arange(sent, sent + size) / rate_hz).tolist()
        sent += size


def tobii_pro(rate_hz, eyes, **_):
    labels = [f"{eye}_{what}" for eye in ("left", "right") for what in ("x", "y", "pupil")]
    out = outlet("Tobii", "Eyetracker", labels, 600, chunk_size=1200)
    for (time_s,) in packets(rate_hz):
        left_x, left_y, right_x, right_y = eyes.at(time_s)
        out.push_sample([left_x, left_y, 3.1, right_x, right_y, 3.2], time_s, pushthrough=False)


def titta(rate_hz, eyes, **_):
    """With an X2-30, which claims 40 Hz."""
    own = [f"{axis}.position_on_display_area.gaze_point" for axis in "xy"]
    own += ["valid.gaze_point", "diameter.pupil", "z.position_in_user_coordinates.gaze_origin"]
    labels = [f"{label}.{eye}_eye" for eye in ("left", "right") for label in own]
    out = outlet("Tobii_gaze", "Gaze", labels, 40, "double64")
    for (time_s,) in packets(rate_hz):
        rows = [[x, y, np.isfinite(x), 3.1, 640] for x, y in eyes.at(time_s).reshape(2, 2)]
        out.push_sample(np.ravel(rows).tolist(), time_s)


def gazepoint(rate_hz, eyes, **_):
    """Stamped as each record is read from a socket, five at a time here."""
    labels = [f"{which}POG{what}" for which in "FLRB" for what in "XYV"]
    out = outlet("GazepointEyeTracker", "gaze", labels, 150)
    for times_s in packets(rate_hz, 5):
        for left, right in [eyes.at(time_s).reshape(2, 2) for time_s in times_s]:
            points = [(*np.nan_to_num(one), np.isfinite(one[0])) for one in (left, right, (left + right) / 2)]
            out.push_sample([0.9, 0.9, 0, *np.ravel(points)])


def eyelink(rate_hz, eyes, **_):
    """Polls the right eye, and stamps each sample then."""
    labels = ["leftEyeX", "leftEyeY", "rightEyeX", "rightEyeY", "leftPupilArea", "rightPupilArea"]
    labels += ["pixelsPerDegreeX", "pixelsPerDegreeY", "eyelink_timestamp", "LSL_timestamp"]
    out = outlet("EyeLink", "Gaze", labels, 500, "double64")
    for (time_s,) in packets(rate_hz):
        x_px, y_px = np.nan_to_num(eyes.at(time_s)[2:] * (WIDTH_PX, HEIGHT_PX), nan=-32768)
        area, now_s = 0 if x_px == -32768 else 900, pylsl.local_clock()
        out.push_sample([0, 0, x_px, y_px, 0, area, 28, 28, round(1000 * time_s), now_s], now_s)


def on_arrival(out, rate_hz, size, values):
    for times_s in packets(rate_hz, size):
        for row in [values(time_s) for time_s in times_s]:
            out.push_sample(row)


def emotibit(rate_hz, ppg, **_):
    out = outlet("PPG_GRN", "PPGGreen", [""], 25)
    on_arrival(out, rate_hz, 3, lambda time_s: [round(9000 - 500 * ppg(time_s))])


def shimmer(rate_hz, ppg, **_):
    out = outlet("Shimmer3", "Sensor", ["GSR", "PPG_A12"], 51.2)
    on_arrival(out, rate_hz, 2, lambda time_s: [4.2, ppg(time_s)])


def polar_h10(rate_hz, ecg, **_):
    out = outlet("Polar H10 1234ABCD", "ECG", [""], 130, chunk_size=74)
    on_arrival(out, rate_hz, 73, lambda time_s: [round(1000 * ecg(time_s))])


def opensignals(rate_hz, ppg, ecg, **_):
    """A chunk at a time, which LSL dates back from its arrival."""
    out = outlet("OpenSignals", "00:07:80:4D:2E:76", ["nSeq", "ECGBIT1", "PULSEOXI3"], rate_hz)
    for times_s in packets(rate_hz, 150):
        out.push_chunk([[index, ecg(time_s), ppg(time_s)] for index, time_s in enumerate(times_s)])


def main(data, session, target_file, *connectors):
    configure(LslSettings(session_id=session))
    data, start_s = Path(data), pylsl.local_clock()
    body = {signal: wave(data, file, start_s) for signal, file in HEART_FILES.items()}
    body["eyes"] = Eyes(data, Path(target_file))
    for name, rate_hz in (connector.split(":") for connector in connectors):
        send = globals()[name.replace("-", "_")]
        threading.Thread(target=send, args=(float(rate_hz),), kwargs=body, daemon=True).start()
    print(start_s, flush=True)
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
