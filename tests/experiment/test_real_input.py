import shutil

import numpy as np
import pandas as pd
import pytest

from adgaze.analysis import read_session, read_table


@pytest.mark.longer
def test_a_live_run_on_replayed_recordings_stores_them_unchanged(
    adgaze, display, shared, small_video_study, tmp_path
):
    folder = shutil.copytree(small_video_study, tmp_path / "study")
    gaze_file, ppg_file = (
        shared / "data/gaze/video-gaze/gazecom_once_beach.csv.gz",
        shared / "data/ppg/neurokit_rest.csv.gz",
    )
    (folder / "rig.toml").write_text(
        f"[gaze]\nsource = 'replay'\nfile = '{gaze_file}'\n[ppg]\nsource = 'replay'\nfile = '{ppg_file}'\n"
    )
    # A busy machine drops frames.
    (folder / "study.toml").write_text(
        "[video]\nads = 'stimuli/ads/quillora.mp4'\nbaseline_s = 11\n[exclusions]\nmax_dropped_frames = 1\n"
    )
    assert "Details:" in adgaze("run", folder, "--participant", "R1", "--dry-run").stdout
    session = read_session(folder / "simulated" / "R1.h5")
    gaze, ppg = session["gaze"], session["ppg"]
    assert len(gaze) > 60 * 20 and len(ppg) > 100 * 20
    source = pd.read_csv(gaze_file, float_precision="round_trip")[: len(gaze)]
    np.testing.assert_array_equal(gaze[["x_px", "y_px"]], source[["x_px", "y_px"]])
    source = pd.read_csv(ppg_file, float_precision="round_trip")[: len(ppg)]
    np.testing.assert_array_equal(ppg["value"], source["ppg"])
    np.testing.assert_allclose(ppg["time_s"] - ppg["time_s"][0], source["time_s"], atol=1e-6)

    adgaze("simulate", folder, "--participants", 1)  # iGDI takes two viewers
    adgaze("analyze", folder, "--simulated")
    tables = {
        name: read_table(folder / "results" / "simulated" / f"{name}.csv")
        for name in ("igdi", "hrv", "fixations")
    }
    assert tables["igdi"]["viewers"].item() == 2 and 0 < tables["igdi"]["igdi"].item() < 1
    assert tables["hrv"].query("participant == 'R1'")["baseline_rmssd_ms"].between(5, 150).sum() == 2
    assert len(tables["fixations"].query("participant == 'R1'")) > 4
