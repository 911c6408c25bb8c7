import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adgaze.analysis import Screen, gaze_quality
from adgaze.core.sampling import sample_durations_s, sample_interval_s, sampling_rate_hz

TICKS = np.arange(3600)


def in_bursts(lasts, rate_hz=60, apart_s=2e-4):
    """Each sample is stamped when the last one of its burst arrives."""
    ticks = np.arange(lasts[-1] + 1)
    arrival = lasts[np.searchsorted(lasts, ticks)]
    return arrival / rate_hz + (ticks - arrival) * apart_s


STAMPS = {
    "even": TICKS / 60,
    "whole milliseconds": (TICKS / 60).round(3),
    "jitter": np.sort(TICKS / 60 + np.random.default_rng(1).uniform(0, 0.015, len(TICKS))),
    **{f"bursts of {size}": in_bursts(TICKS[size - 1 :: size]) for size in (2, 3, 4, 5, 6)},
    "bursts of 1 to 3": in_bursts(np.cumsum(np.resize([1, 2, 1, 3], 2056)) - 1),
}


@pytest.mark.parametrize("time_s", STAMPS.values(), ids=STAMPS)
@pytest.mark.parametrize("lost", [0, 600, 2400])
def test_the_rate_and_the_time_tracked_do_not_depend_on_how_samples_were_stamped(time_s, lost):
    time_s = np.delete(time_s, np.s_[600 : 600 + lost])
    assert sampling_rate_hz(time_s) == pytest.approx(60, rel=0.002)
    assert sample_interval_s(time_s) == pytest.approx(1 / 60, rel=0.002)
    assert sample_durations_s(time_s).sum() == pytest.approx(len(time_s) / 60, rel=0.01)


@pytest.mark.parametrize("time_s", STAMPS.values(), ids=STAMPS)
def test_no_loss_is_read_into_uneven_stamps(time_s):
    x_px = np.full(len(time_s), 500.0)
    assert gaze_quality(time_s, x_px, x_px, Screen(1920, 1080, 527, 296, 650)).loss < 0.003


def test_a_dropped_sample_is_not_credited_to_the_one_before():
    np.testing.assert_allclose(sample_durations_s(np.delete(TICKS, np.s_[::10]) / 60), 1 / 60)


@pytest.mark.parametrize("rate_hz", [25, 30, 51.2, 60, 90, 120, 150, 250, 300, 400, 600, 1000, 1200, 2000])
@pytest.mark.parametrize("tick_s", [0.001, 0.01, 0.015625])
def test_rounded_stamps_give_the_rate(rate_hz, tick_s):
    time_s = 86400 + np.floor(np.arange(20 * rate_hz) / rate_hz / tick_s + 0.3) * tick_s
    assert sampling_rate_hz(time_s) == pytest.approx(rate_hz, rel=0.002)


@given(
    rate_hz=st.sampled_from([30, 60, 100, 120, 250, 300, 500, 1000]),
    lost=st.floats(0, 0.4),
    run=st.sampled_from([1, 3, 20]),
    decimals=st.sampled_from([3, 6]),
    seed=st.integers(0, 1000),
)
def test_rows_lost_by_chance_leave_the_rate(rate_hz, lost, run, decimals, seed):
    kept = np.repeat(np.random.default_rng(seed).random(3000 // run) >= lost, run)
    time_s = (np.flatnonzero(kept) / rate_hz).round(decimals)
    assert sampling_rate_hz(time_s) == pytest.approx(rate_hz, rel=0.003)


@given(
    rate_hz=st.sampled_from([25, 60, 130, 250, 1000]),
    packet_s=st.floats(0.01, 0.12) | st.just(0.56),
    apart_s=st.sampled_from([0, 2e-5]),
    lost=st.sampled_from([0, 0.01]),
    seed=st.integers(0, 1000),
)
def test_packets_that_are_late_stalled_or_lost_leave_the_rate(rate_hz, packet_s, apart_s, lost, seed):
    rng, packet_s = np.random.default_rng(seed), min(packet_s, 100 / rate_hz)
    packet = (np.arange(60 * rate_hz) / rate_hz // packet_s).astype(int)
    late_s = rng.exponential(0.003, packet[-1] + 1) + 0.3 * (rng.random(packet[-1] + 1) < packet_s / 10)
    arrival_s = np.maximum.accumulate((np.arange(len(late_s)) + 1) * packet_s + late_s)[packet]
    time_s = arrival_s + apart_s * (np.arange(len(packet)) - np.searchsorted(arrival_s, arrival_s))
    time_s = time_s[(rng.random(len(late_s)) >= lost)[packet]]
    assert sampling_rate_hz(time_s) == pytest.approx(rate_hz, rel=0.012 if lost else 0.004)


def test_stamps_dated_back_by_a_false_rate_give_the_true_one():
    assert sampling_rate_hz(in_bursts(TICKS[4::5], 120, 1 / 600)) == pytest.approx(120, rel=0.001)
    assert sampling_rate_hz(in_bursts(TICKS[4::5], 60, 1 / 150)) == pytest.approx(60, rel=0.001)


@pytest.mark.parametrize("jitter_s", [0, 0.005, 0.02])
def test_uneven_packets_that_are_dated_back_from_their_arrival_give_the_rate(jitter_s):
    rng = np.random.default_rng(1)
    packet = np.arange(3000) * 2 // 5
    behind = np.searchsorted(packet, packet, "right") - 1 - np.arange(3000)
    time_s = (0.1 * np.arange(1200) + rng.uniform(0, jitter_s, 1200))[packet] - behind / 25
    assert sampling_rate_hz(time_s[(rng.random(1200) > 0.01)[packet]]) == pytest.approx(25, rel=0.004)


@pytest.mark.parametrize("time_s", [[], [1.0], [1.0, 1.0, 1.0]])
def test_stamps_that_do_not_move_give_no_rate(time_s):
    assert np.isnan(sampling_rate_hz(np.array(time_s)))


def test_a_real_trackers_rounded_stamps_agree_with_its_exact_ones(shared):
    rows = pd.read_csv(shared / "data/gaze/exports/tobii_sdk_4c.csv", sep=";").dropna()
    exact_s, rounded_s = (rows[f"{clock}_time_stamp"].to_numpy(float) / 1e6 for clock in ("device", "system"))
    assert sampling_rate_hz(exact_s) == pytest.approx(90, rel=0.005)
    assert sampling_rate_hz(rounded_s) == pytest.approx(90, rel=0.005)
