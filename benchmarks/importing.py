"""Import a made-up Tobii Pro Lab export of 40 recordings, beside `pandas.read_csv` reading it.

    python benchmarks/importing.py [megabytes, by default 1000]

Each side runs in a process of its own, with the file in the system's cache, and is timed after its imports.
The import writes a study with a session file for each recording. pandas only reads, and is told the
separator and the decimal comma.
"""

import multiprocessing
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from PIL import Image

RECORDINGS, RATE_HZ, PICTURES = 40, 120, 10


def one_recording(rows):
    """The columns of Pro Lab 24, with a mouse row for every twelve, 5% loss, and NAME for who it is."""
    random = np.random.default_rng(0)
    picture = np.arange(rows) * PICTURES // rows
    names = np.char.add("ad", picture.astype(str))
    starts, ends = np.diff(picture, prepend=-1) != 0, np.diff(picture, append=-1) != 0
    is_event = starts | ends
    is_mouse = (np.arange(rows) % 12 == 5) & ~is_event
    is_gaze = ~is_mouse & ~is_event
    time_us = (np.cumsum(is_gaze) * 1_000_000 // RATE_HZ) + 900 * ~is_gaze
    seen = is_gaze & (random.random(rows // 20 + 1).repeat(20)[:rows] > 0.05)
    fixation = np.arange(rows) // 30
    places = {"X": random.uniform(200, 1700, rows)[fixation], "Y": random.uniform(100, 1000, rows)[fixation]}

    def measured(values, digits=0, where=seen):
        text = np.char.replace(np.char.mod(f"%.{digits}f", np.broadcast_to(values, rows)), ".", ",")
        return np.where(where, text, "")

    def noisy(mean, sd):
        return random.normal(mean, sd, rows)

    table = {"Recording timestamp": time_us, "Computer timestamp": time_us + 2_239_737_646_000}
    table["Sensor"] = np.select([is_gaze, is_mouse], ["Eye Tracker", "Mouse"], "")
    table |= {"Project name": "Spring campaign", "Export date": "18.02.2025", "Participant name": "PNAME"}
    table |= {"Age group": "25-34", "Recording name": "RecordingNAME"}
    for zone in ("", " UTC"):
        table |= {f"Recording date{zone}": "18.02.2025", f"Recording start time{zone}": "12:26:06.525"}
    table |= {"Recording duration": time_us[-1] // 1000, "Timeline name": "Timeline1"}
    table |= {
        "Recording Fixation filter name": "Tobii I-VT (Fixation)",
        "Recording software version": "24.21.435",
    }
    table |= {"Recording resolution height": 1080, "Recording resolution width": 1920}
    table["Recording monitor latency"] = "10,00"
    for stage in ("calibration", "validation"):
        for unit, value in (("mm", "5,7"), ("degrees", "0,44"), ("pixels", "20")):
            for measure in ("accuracy", "precision SD", "precision RMS"):
                table[f"Average {stage} {measure} ({unit})"] = value
    table["Eyetracker timestamp"] = measured(time_us + 6_402_212_080, where=is_gaze)
    table["Event"] = np.select([starts, ends], ["ImageStimulusStart", "ImageStimulusEnd"], "")
    table["Event value"] = np.where(is_event, names, "")
    for eye in ("", "left ", "right "):
        for axis, size_px in (("X", 1920), ("Y", 1080)):
            gaze_px = noisy(places[axis], 6)
            table[f"Gaze point {eye}{axis}"] = measured(gaze_px)
            table[f"Gaze point {eye}{axis} (MCSnorm)"] = measured(gaze_px / size_px, 4)
            if eye:
                table[f"Gaze point {eye}{axis} (DACSmm)"] = measured(gaze_px * 0.275, 1)
    for eye in ("left", "right", "filtered"):
        table[f"Pupil diameter {eye}"] = measured(noisy(3, 0.05), 3)
        table[f"Eye openness {eye}"] = measured(noisy(9, 0.2), 3)
    for eye in ("left", "right"):
        table[f"Validity {eye}"] = np.select([seen, is_gaze], ["Valid", "Invalid"], "")
        for axis, place_mm in (("X", 240), ("Y", 105), ("Z", 630)):
            table[f"Gaze direction {eye} {axis}"] = measured(noisy(0, 0.2), 5)
            table[f"Eye position {eye} {axis} (DACSmm)"] = measured(noisy(place_mm, 1), 1)
    table |= {"Presented Stimulus name": names, "Presented Media name": np.char.add(names, ".png")}
    for kind in ("Presented", "Original"):
        table |= {f"{kind} Media width": 1920, f"{kind} Media height": 1080}
    table |= {f"Presented Media position {axis} (DACSpx)": 0 for axis in "XY"}
    table |= {"Eye movement type": "Fixation", "Eye movement event duration": 250}
    table["Eye movement type index"] = fixation + 1
    for axis, size_px in (("X", 1920), ("Y", 1080)):
        table[f"Fixation point {axis}"] = measured(places[axis])
        table[f"Fixation point {axis} (MCSnorm)"] = measured(places[axis] / size_px, 4)
        table[f"Mouse position {axis}"] = measured(places[axis], where=is_mouse)
    return pd.DataFrame(table).to_csv(sep="\t", index=False, lineterminator="\r\n").encode()


def write_export(folder, megabytes):
    row_bytes = len(one_recording(2000)) / 2000
    header, _, rows = one_recording(round(megabytes * 1e6 / RECORDINGS / row_bytes)).partition(b"\n")
    with (folder / "export.tsv").open("wb") as file:
        file.write(header + b"\n")
        for number in range(RECORDINGS):
            file.write(rows.replace(b"NAME", b"%04d" % number))
    (folder / "pictures").mkdir()
    for number in range(PICTURES):
        Image.new("RGB", (1920, 1080), (20 * number, 90, 90)).save(folder / f"pictures/ad{number}.png")
    return header.count(b"\t") + 1


def peak_mb():
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 1e6
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def timed(work):
    wall_s, cpu_s = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall_s, time.process_time() - cpu_s, peak_mb()


def with_adgaze(folder):
    from adgaze.acquisition.importers import import_project

    result = timed(
        lambda: import_project([folder / "export.tsv"], folder / "study", stimuli=folder / "pictures")
    )
    assert len(list((folder / "study/sessions").glob("*.h5"))) == RECORDINGS
    return result


def with_pandas(folder):
    return timed(lambda: pd.read_csv(folder / "export.tsv", sep="\t", decimal=","))


def apart(work, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        columns = apart(write_export, folder, float(sys.argv[1]) if sys.argv[1:] else 1000)
        size_mb = (folder / "export.tsv").stat().st_size / 1e6
        print(f"{size_mb:.0f} MB, {RECORDINGS} recordings, {columns} columns (made up)")
        ours, theirs = apart(with_adgaze, folder), apart(with_pandas, folder)
    for label, (wall_s, cpu_s, memory_mb) in (("adgaze import", ours), ("pandas.read_csv", theirs)):
        print(f"{label:16} {wall_s:6.1f} s, {cpu_s:6.1f} s of CPU, {memory_mb:5.0f} MB at most")
    print(f"{theirs[0] / ours[0]:.2f} times as fast ({theirs[1] / ours[1]:.2f} by CPU time)")
