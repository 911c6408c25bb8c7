"""Inputs of one name in different folders, as a wristband's BVP.csv is for every person."""

from pathlib import Path

import numpy as np
import pandas as pd
from planted_pulse import planted_beats, planted_wave

from adgaze.cli.common import file_labels
from adgaze.cli.heart import hrv


def test_only_namesakes_go_by_their_paths():
    files = [Path("P01/BVP.csv"), Path("P02/BVP.csv"), Path("P03/pulse.csv")]
    assert list(file_labels(files).values()) == ["P01/BVP.csv", "P02/BVP.csv", "pulse.csv"]


def test_each_keeps_its_own_rows_and_corrections(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    time_s = np.arange(0, 35, 1 / 64)
    pulse = pd.DataFrame({"time_s": time_s, "ppg": planted_wave(planted_beats(duration_s=35), time_s)})
    files = [Path("P01/BVP.csv"), Path("P02/BVP.csv")]
    for path in files:
        path.parent.mkdir()
        pulse.to_csv(path, index=False)
    Path("fix.csv").write_text("file,action,time_s,end_s\nP02/BVP.csv,reject,0,35\n")
    hrv(files, out=Path("hrv.csv"), corrections=Path("fix.csv"))
    windows = pd.read_csv("hrv.csv")
    assert windows["file"].tolist() == ["P01/BVP.csv", "P02/BVP.csv"]
    assert windows["rmssd_ms"].notna().tolist() == [True, False]
