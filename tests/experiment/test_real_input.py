import shutil

import numpy as np
import pandas as pd

from adgaze.analysis import read_session, read_table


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
    # Recorded eyes cannot follow our targets, and a busy machine drops frames.
    (folder / "study.toml").write_text(
        "[video]\nads = 'stimuli/ads'\nads_per_person = 1\nbaseline_s = 11\n"
        "[calibration]\nvalidation_points = 4\nsettle_s = 0.3\nsample_s = 0.3\ndrift_checks = false\n"
        "closing_validation = false\n[exclusions]\nmax_accuracy_deg = 90\nmax_dropped_frames = 1\n"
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

    adgaze("analyze", folder, "--simulated")
    results = folder / "results" / "simulated"
    assert read_table(results / "igdi.csv")["igdi"].between(0, 1).all()
    assert read_table(results / "hrv.csv")["baseline_rmssd_ms"].between(5, 150).all()
    assert len(read_table(results / "fixations.csv")) > 4
