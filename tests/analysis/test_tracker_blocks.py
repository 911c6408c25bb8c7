"""Recordings in blocks, whose rates differ or whose times leave out the pauses between them."""

import shutil

import numpy as np
import pandas as pd
import pytest

from adgaze.acquisition.importers.export import Export
from adgaze.acquisition.importers.eyelink_edf import _close_pauses
from adgaze.acquisition.importers.writing import prepare, write_session
from adgaze.analysis import Screen, load_participant, load_study
from adgaze.analysis.export.bids.physio import gaze_files, regular_grid
from adgaze.configs.columns import ColumnMapping
from adgaze.configs.fixations import FixationSettings


@pytest.mark.parametrize("rates_hz", [(250, 2000), (60, 1000), (1000, 250)])
def test_bids_rows_keep_their_times_when_the_rate_changes(rates_hz):
    time_s = np.r_[np.arange(9000) / rates_hz[0], 200 + np.arange(4000) / rates_hz[1]]
    grid = regular_grid(time_s)
    assert grid.rate_hz == pytest.approx(max(rates_hz))
    np.testing.assert_allclose(grid.rows / grid.rate_hz, time_s, atol=0.001)


def test_no_fixation_spans_a_pause_that_the_times_leave_out(small_video_study, tmp_path):
    study = shutil.copytree(small_video_study, tmp_path / "study")
    x, y = np.random.default_rng(0).normal(500, 0.5, (2, 500))
    gaze = pd.DataFrame({"time_s": np.r_[0:250, 5000:5250] / 500, "left_x": x, "left_y": y})
    export = Export(tmp_path / "a.edf", "EyeLink", ColumnMapping(units="px", origin="top-left"), gaze)
    _close_pauses(export, gaze, np.array([250]))
    recording = prepare(export, Screen(1920, 1080, 528, 297, 600))
    write_session(study / "sessions/a.h5", recording, [], {"participant": "a"})
    person = load_participant(load_study(study), "a")
    assert person.detected_fixations.duration_s.tolist() == pytest.approx([0.5, 0.5], abs=0.02)
    events, _ = gaze_files(person.session, FixationSettings())["recording-eye3_physioevents"]
    assert events.trial_type.tolist() == ["fixation"] * 2
