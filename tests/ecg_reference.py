"""Scores beats and RMSSD against the cardiologists' labels of the MIT-BIH Arrhythmia Database."""

import numpy as np
import pandas as pd

TOLERANCE_S = 0.15


def records(shared):
    """Each record's name, samples and labelled beats."""
    folder = shared / "data" / "physio" / "ecg"
    for file in pd.read_csv(folder / "index.csv")["file"]:
        yield file, pd.read_csv(folder / file), pd.read_csv(folder / file.replace(".csv.gz", ".beats.csv"))


def nearest(sorted_s, times_s):
    return np.searchsorted((sorted_s[1:] + sorted_s[:-1]) / 2, times_s)


def matches(labelled_s, found_s):
    """How many beats of any kind were found, missed and invented. Each labelled beat matches once."""
    labelled_s, found_s = np.asarray(labelled_s), np.asarray(found_s)
    closest = nearest(labelled_s, found_s)
    hits = len(np.unique(closest[np.abs(labelled_s[closest] - found_s) <= TOLERANCE_S]))
    return np.array([hits, len(labelled_s) - hits, len(found_s) - hits])


def f1(hits, missed, invented):
    return 2 * hits / (2 * hits + missed + invented)


def judged_windows(labels, windows):
    """The windows with their `kind`, and their `error_ms` beside the RMSSD of normal-to-normal intervals."""
    kinds, references_ms = [], []
    for start_s, end_s in zip(windows["start_s"], windows["end_s"], strict=True):
        inside = labels[(labels["time_s"] >= start_s) & (labels["time_s"] < end_s)]
        normal = inside["interval_ok"].to_numpy(bool)[1:]
        differences_ms = 1000 * np.diff(inside["time_s"], 2)[normal[1:] & normal[:-1]]
        references_ms.append(np.sqrt(np.mean(differences_ms**2)) if len(differences_ms) else np.nan)
        if (inside["rhythm"] == "AFIB").mean() > 0.5:
            kinds.append("fibrillation")
        else:
            kinds.append("clean" if normal.all() else "ectopic")
    return windows.assign(kind=kinds, error_ms=(windows["rmssd_ms"] - references_ms).abs())
