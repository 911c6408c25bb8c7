import shutil

import numpy as np
import pandas as pd
import pytest
from planted_gaze import planted_cohort

from adgaze.experiment.cohort import simulate

GEOMETRY = ("--screen-px", "1920x1080", "--screen-mm", "510x287", "--distance-mm", 650)


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    path = tmp_path_factory.mktemp("gaze") / "cohort.csv"
    planted_cohort(3, 4).assign(video="ad").to_csv(path, index=False)
    return path


def test_fixations_for_every_reference_file_without_geometry(adgaze, shared, tmp_path):
    files = sorted((shared / "data/gaze/fixations").glob("*.gz"))
    done = adgaze("fixations", *files, "--out", tmp_path / "out.csv")
    table = pd.read_csv(tmp_path / "out.csv")
    assert list(table)[:6] == ["file", "onset_s", "offset_s", "duration_s", "x_px", "y_px"]
    assert set(table.file) == {path.name for path in files}
    np.testing.assert_allclose(table.duration_s, table.offset_s - table.onset_s)
    assert set(table.scale) == {"data"}
    assert "No screen geometry" in done.stderr


def test_events_of_a_table_with_several_recordings(adgaze, cohort, tmp_path):
    adgaze("fixations", cohort, *GEOMETRY, "--events", "--out", tmp_path / "out.csv")
    table = pd.read_csv(tmp_path / "out.csv")
    assert table.groupby(["participant", "viewing"]).ngroups == 6
    assert {"fixation", "saccade"} <= set(table.event)


def test_a_threshold_of_another_method_is_refused(adgaze, cohort):
    assert "method is ivt" in adgaze("fixations", cohort, "--velocity-deg-s", 20, status=2).stderr


def test_igdi_for_every_reference_file(adgaze, shared, tmp_path):
    folder = shared / "data/gaze/video-gaze"
    index = pd.read_csv(folder / "index.csv")
    adgaze("igdi", *(folder / name for name in index.file), "--out", tmp_path / "out.csv")
    table = pd.read_csv(tmp_path / "out.csv")
    assert list(table)[:6] == ["file", "video", "igdi", "igdi_within_1", "igdi_within_2", "threshold_px"]
    assert table[["file", "video"]].equals(index[["file", "video"]])
    assert table.igdi_within_1.between(0, 1).all()
    assert table.igdi.notna().equals(index.viewers_twice > 0)


def test_igdi_names_the_file_and_the_missing_column(adgaze, cohort, tmp_path):
    pd.read_csv(cohort).drop(columns="viewing").to_csv(tmp_path / "short.csv", index=False)
    assert "short.csv: There is no column viewing" in adgaze("igdi", tmp_path / "short.csv", status=2).stderr


def test_session_files_bring_their_geometry_and_the_videos_length(adgaze, small_video_study, tmp_path):
    sessions = simulate(shutil.copytree(small_video_study, tmp_path / "study"), 2)
    adgaze("igdi", *sessions, "--out", tmp_path / "igdi.csv")
    table = pd.read_csv(tmp_path / "igdi.csv")
    assert table.viewers.tolist() == [2, 2, 2]
    assert table.duration_s.tolist() == pytest.approx([3, 3, 3], abs=0.05)
    assert table.mean_dispersion_deg.notna().all()
    adgaze("fixations", sessions[0], "--out", tmp_path / "fixations.csv")
    assert set(pd.read_csv(tmp_path / "fixations.csv").scale) == {"screen"}


def test_an_option_out_of_range_is_named(adgaze, tmp_path):
    for command, option in (("fixations", "--max-gap-s"), ("hrv", "--low-pass-hz")):
        message = adgaze(command, tmp_path / "samples.csv", option, 50, status=2).stderr
        assert f"{option} should be less than or equal to" in message and "not 50" in message
