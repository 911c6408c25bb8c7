import math

import ETDQualitizer as etdq
import numpy as np
import pandas as pd
import pytest

from adgaze.analysis.gaze.quality import gaze_quality, windowed_precision
from adgaze.core.screen import Screen

SCREEN = Screen(1920, 1080, 528, 297, 650)
THEIR_SCREEN = etdq.ScreenConfiguration(528, 297, 1920, 1080, 650)


@pytest.fixture(scope="module", params=[0, 0.1], ids=["as recorded", "a tenth made invalid"])
def recording(shared, request):
    table = pd.read_csv(shared / "data/gaze/exports/tobii_validation_120hz.tsv", sep="\t")
    lost = np.random.default_rng(0).random(len(table)) < request.param
    table.loc[lost, ["left_x", "left_y", "right_x", "right_y"]] = np.nan
    return table


def samples(rows, eye):
    return rows["timestamp"] / 1000, rows[f"{eye}_x"] + 960, rows[f"{eye}_y"] + 540


def test_validation_figures_equal_etdqualitizers(recording):
    theirs = etdq.compute_data_quality_from_validation(
        recording, "pixels", THEIR_SCREEN, include_data_loss=True
    )
    assert len(theirs) == 18
    for (eye, target), expected in theirs.iterrows():
        rows = recording[recording["target_id"] == target]
        target_px = rows["tar_x"].iloc[0] + 960, rows["tar_y"].iloc[0] + 540
        ours = gaze_quality(*samples(rows, eye), SCREEN, target_px=target_px)
        assert ours[:4] == pytest.approx(expected[["accuracy", "rms_s2s", "std", "bcea"]].tolist(), rel=1e-9)
        assert 100 * ours.invalid == pytest.approx(expected["data_loss"])
        assert ours.effective_rate_hz == pytest.approx(expected["effective_frequency"])
        loss = etdq.data_loss_from_expected(rows[f"{eye}_x"], rows[f"{eye}_y"], 1.1, 120)
        assert 100 * gaze_quality(
            *samples(rows, eye), SCREEN, rate_hz=120, duration_s=1.1
        ).loss == pytest.approx(loss)


def test_windowed_precision_equals_etdqualitizers(recording):
    theirs = etdq.DataQuality(
        recording["left_x"], recording["left_y"], recording["timestamp"], "pixels", THEIR_SCREEN
    )
    expected = [theirs.precision_using_moving_window(24, metric) for metric in ("RMS-S2S", "STD")]
    # Not to the last digit: their steps span the pauses between targets, which the file leaves out.
    assert windowed_precision(*samples(recording, "left"), SCREEN, keep_saccades=True) == pytest.approx(
        expected, rel=5e-3
    )


@pytest.mark.parametrize("rate_hz", [30, 60, 600])
@pytest.mark.parametrize("noise_deg", [0.05, 0.5])
def test_planted_noise_is_found_among_four_saccades_a_second(rate_hz, noise_deg):
    rng, time = np.random.default_rng(1), np.arange(0, 60, 1 / rate_hz)
    places = rng.uniform(-10, 10, (2, 240))[:, (4 * time).astype(int)]
    x_px, y_px = SCREEN.to_pixels(*places + rng.normal(0, noise_deg / 2, places.shape))
    assert windowed_precision(time, x_px, y_px, SCREEN) == pytest.approx(
        (noise_deg, noise_deg / 2**0.5), rel=0.12
    )


def test_samples_that_never_arrived_are_lost_and_make_no_step():
    time = np.r_[0:30, 60:90] / 60
    quality = gaze_quality(time, np.repeat([900, 1000], 30), np.full(60, 540), SCREEN)
    assert (quality.invalid, quality.rms_s2s_deg) == (0, 0)
    assert (quality.loss, quality.effective_rate_hz) == pytest.approx((1 / 3, 40))


@pytest.mark.parametrize("count", [0, 1, 30])
def test_no_valid_sample_gives_no_figure(count):
    columns = np.arange(count) / 60, np.full(count, np.nan), np.zeros(count)
    quality = gaze_quality(*columns, SCREEN, target_px=(0, 0))
    assert all(map(math.isnan, [*quality[:4], *windowed_precision(*columns, SCREEN)]))
    assert quality.loss == 1
