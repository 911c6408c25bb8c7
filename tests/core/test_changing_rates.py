"""A tracker that is set to another rate between blocks has lost nothing."""

import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tracker_files import ASC_HEAD, TARGETS_PX, asc_block, three_looks

from adgaze.acquisition.importers import import_recording
from adgaze.analysis import Screen, detect_fixations, gaze_quality
from adgaze.analysis.divergence.samples import read_viewings
from adgaze.analysis.gaze.detect import detect_events
from adgaze.configs.fixations import FixationSettings
from adgaze.core.sampling import rate_runs, sample_durations_s, sampling_rate_hz

SCREEN = Screen(1920, 1080, 528, 297, 600)
BLOCKS = st.tuples(st.sampled_from([60, 250, 500, 1000, 2000]), st.integers(300, 400), st.floats(0.02, 9))


@given(st.lists(BLOCKS, min_size=1, max_size=4))
def test_each_sample_stands_for_the_step_of_its_block(blocks):
    steps_s = np.concatenate(
        [[pause_s + 0.02] + [1 / rate_hz] * (count - 1) for rate_hz, count, pause_s in blocks]
    )
    own_s = np.concatenate([[1 / rate_hz] * count for rate_hz, count, _ in blocks])
    np.testing.assert_allclose(sample_durations_s(np.cumsum(steps_s)), own_s, rtol=1e-3)


@pytest.mark.parametrize("kept", [0.9, 0.5, 0.25])
def test_rows_that_go_missing_are_no_other_rate(kept):
    time_s = np.arange(60_000) / 1000
    is_kept = (time_s < 30) | (np.random.default_rng(1).random(len(time_s)) < kept)
    assert len(rate_runs(time_s[is_kept])) == 1


@pytest.mark.parametrize("method", ["adaptive", "ivt", "idt"])
@pytest.mark.parametrize("rates_hz", [(1000, 250), (250, 1000)])
def test_fixations_and_quality_see_no_loss(rates_hz, method):
    time_s, x_px, y_px = np.r_[three_looks(rates_hz[0], 1), three_looks(rates_hz[1], 2.5)].T
    fixations = detect_fixations(time_s, x_px, y_px, SCREEN, FixationSettings(method=method))
    np.testing.assert_allclose(fixations[["x_px", "y_px"]], TARGETS_PX * 2, atol=1)
    assert (fixations.lost_s == 0).all()
    assert (fixations.onset_s[1:].to_numpy() >= fixations.offset_s[:-1].to_numpy() - 1e-9).all()
    assert "blink" not in detect_events(time_s, x_px, y_px, SCREEN).event.tolist()
    assert gaze_quality(time_s, x_px, y_px, SCREEN).loss < 0.002
    assert sampling_rate_hz(time_s) == pytest.approx(1000)


def test_viewings_at_two_rates_cover_a_video():
    viewings = [
        pd.DataFrame(three_looks(rate_hz, 0), columns=["time_s", "x_px", "y_px"]) for rate_hz in (1000, 250)
    ]
    samples = pd.concat([one.assign(participant="p", viewing=n) for n, one in enumerate(viewings, 1)])
    assert read_viewings(samples, 1.5, np.random.default_rng(0)).coverage.min() > 0.99


def test_a_studys_results_show_no_loss(adgaze, small_video_study, tmp_path):
    study = shutil.copytree(small_video_study, tmp_path / "study")
    ad = min((study / "stimuli/ads").glob("*.mp4")).stem
    blocks = asc_block(three_looks(1000, 1, 1.1)) + asc_block(three_looks(250, 10, 1.1))
    (tmp_path / "a.asc").write_text(ASC_HEAD + blocks, "utf-8")
    (tmp_path / "onsets.csv").write_text(
        f"stimulus,onset_s,offset_s\n{ad},1.1,4.1\n{ad},10.1,13.1\n", "utf-8"
    )
    out, onsets = study / "sessions/p1.h5", tmp_path / "onsets.csv"
    summary = import_recording(tmp_path / "a.asc", out, screen=SCREEN, onsets=onsets)
    assert summary.lost_share.tolist() == [0]
    assert summary.rate_hz[0] == pytest.approx(1000)
    adgaze("analyze", study, "--out", tmp_path / "results")
    quality = pd.read_csv(tmp_path / "results/quality.csv")
    assert quality.gaze_loss.tolist() == pytest.approx([0, 0], abs=0.002)
    assert quality.precision_deg.notna().all()
