import numpy as np
import pandas as pd
import pytest
from coded_gaze import CodedGaze, ours
from hypothesis import given
from hypothesis import strategies as st
from planted_gaze import planted_gaze

from adgaze.analysis import (
    FixationSettings,
    Screen,
    UserError,
    detect_events,
    detect_fixations,
    fixations_by_recording,
)

SCREEN = Screen(1920, 1080, 510, 287, 650)
METHODS = ("adaptive", "ivt", "idt")


def detect(time, degrees, function=detect_fixations, **settings):
    return function(time, *SCREEN.to_pixels(*degrees.T), SCREEN, FixationSettings(**settings))


def steps(*parts):
    """60 Hz gaze that holds each (samples, azimuth) in turn."""
    x = np.concatenate([np.full(count, float(place)) for count, place in parts])
    return np.arange(len(x)) / 60, np.column_stack([x, 0 * x])


def matched_share(found, truth):
    """Planted fixations that one found overlaps by at least half of their union."""
    onset, offset = found.onset_s.to_numpy()[:, None], found.offset_s.to_numpy()[:, None]
    overlap = np.minimum(offset, truth[:, 1]) - np.maximum(onset, truth[:, 0])
    union = np.maximum(offset, truth[:, 1]) - np.minimum(onset, truth[:, 0])
    return ((overlap / union).max(axis=0) >= 0.5).mean()


@pytest.fixture(scope="module")
def coded(shared):
    return CodedGaze(shared)


def test_agrees_with_human_coders_at_60_hz(coded):
    mean = pd.concat([coded.score(ours(), condition) for condition in ("60hz", "60hz_noisy")]).mean()
    assert mean.f1 >= 0.89
    assert mean.kappa >= 0.74
    assert abs(mean.count_bias) <= 0.06
    assert abs(mean.duration_bias) <= 0.06


def test_agrees_with_human_coders_at_native_rates(coded):
    mean = coded.score(ours(), "native").mean()
    assert mean.f1 >= 0.9
    assert mean.kappa >= 0.78


def test_noise_lengthens_durations_little_in_either_data_set(coded):
    assert (coded.score(ours(), "60hz_noisy").duration_bias.abs() <= 0.06).all()


def test_works_without_geometry(coded):
    assert coded.score(ours(geometry=False), "60hz").f1.mean() >= 0.85


def test_pursuit_on_real_video_counts_as_looking(coded):
    looking = coded.looking_by_label(ours(), "60hz")
    assert looking["pursuit"] >= 0.95
    assert looking["saccade"] <= 0.2


@pytest.mark.parametrize("noise_deg", [0, 0.1, 0.2])
def test_counts_a_readers_fixations(noise_deg):
    time, gaze, truth = planted_gaze(120, noise_deg=noise_deg, amplitude_deg=1.5, seed=11)
    found = detect(time, gaze)
    assert len(found) == pytest.approx(len(truth), rel=0.02)
    assert matched_share(found, truth) >= 0.97
    nearest = np.abs(found.onset_s.to_numpy()[:, None] - truth[:, 0]).argmin(axis=1)
    error = np.column_stack(SCREEN.to_degrees(found.x_px, found.y_px)) - truth[nearest, 2:]
    assert np.median(np.hypot(*error.T)) < 0.1


@pytest.mark.parametrize("rate_hz", [60, 250])
@pytest.mark.parametrize("noise_deg", [0.05, 0.2])
@pytest.mark.parametrize("wobbles", [False, True])
def test_a_fixation_starts_when_the_eye_rests_whatever_the_noise(rate_hz, noise_deg, wobbles):
    time, gaze, truth = planted_gaze(120, rate_hz, noise_deg, seed=15)
    since_landing_s = time - truth[np.searchsorted(truth[:, 0], time, "right") - 1, 0]
    if wobbles:  # by 0.8 degrees, which has died down to 0.1 after 31 ms
        gaze[:, 0] += 0.8 * np.exp(-since_landing_s / 0.015) * np.cos(2 * np.pi * 25 * since_landing_s)
    found = detect(time, gaze)
    late_s = np.abs(found.onset_s.to_numpy()[:, None] - truth[:, 0]).min(axis=1)
    low_s, high_s = (0.015, 0.035) if wobbles else (0, 0.008)
    assert low_s <= np.median(late_s) <= high_s


def test_noise_does_not_hide_steps_of_under_a_degree():
    time, gaze = steps(*[(24, 0), (24, 0.7)] * 50)
    noisy = gaze[:, ::-1] + np.random.default_rng(0).normal(0, 0.2, gaze.shape)
    assert 85 <= len(detect(time, noisy)) <= 100


@pytest.mark.parametrize("rate_hz", [30, 50, 90, 120, 250, 1000, 2000])
@pytest.mark.parametrize("jitter", [0, 0.4])
def test_any_rate_and_uneven_stamps(rate_hz, jitter):
    time, gaze, truth = planted_gaze(40, rate_hz, seed=12, jitter=jitter)
    found = detect(time + 1.7e9, gaze)
    found[["onset_s", "offset_s"]] -= 1.7e9
    assert len(found) == pytest.approx(len(truth), rel=0.03)
    assert matched_share(found, truth) >= 0.95
    assert found.lost_s.sum() < 0.01 * found.duration_s.sum()


TRACKER_HABITS = {
    "moving average": lambda time, gaze: (time, pd.DataFrame(gaze).rolling(3, 1, True).mean().to_numpy()),
    "moving median": lambda time, gaze: (time, pd.DataFrame(gaze).rolling(5, 1, True).median().to_numpy()),
    "exponential filter": lambda time, gaze: (time, pd.DataFrame(gaze).ewm(alpha=0.5).mean().to_numpy()),
    "coarse positions": lambda time, gaze: (time, np.round(gaze / 0.4) * 0.4),
    "repeated samples": lambda time, gaze: (time, gaze[np.arange(len(time)) // 2 * 2]),
    "stamps to 10 ms": lambda time, gaze: (time.round(2), gaze),
    "stamped in pairs": lambda time, gaze: (time[np.arange(len(time)) // 2 * 2], gaze),
    "spikes": lambda time, gaze: (time, gaze + 4 * (np.arange(len(time)) % 47 == 0)[:, None]),
    "every third row absent": lambda time, gaze: (
        np.delete(time, np.s_[::3]),
        np.delete(gaze, np.s_[::3], 0),
    ),
    "noise that triples": lambda time, gaze: (
        time,
        gaze + np.random.default_rng(0).normal(0, 0.3, gaze.shape) * (time % 10 > 5)[:, None],
    ),
}


@pytest.mark.parametrize("habit", TRACKER_HABITS)
def test_survives_what_trackers_do_to_the_signal(habit):
    time, gaze, truth = planted_gaze(120, seed=13)
    found = detect(*TRACKER_HABITS[habit](time, gaze))
    assert len(found) == pytest.approx(len(truth), rel=0.05)
    assert matched_share(found, truth) >= 0.9


@pytest.mark.parametrize("speed", [3, 10, 25])
def test_pursuit_is_one_look_between_saccades(speed):
    time, gaze, truth = planted_gaze(100, pursuit_deg_s=speed, seed=14)
    found = detect(time, gaze)
    assert len(found) == pytest.approx(len(truth), rel=0.05)
    assert found.duration_s.sum() >= 0.95 * np.diff(truth[:, :2]).sum()


def test_steady_gaze_is_one_fixation():
    gaze = np.random.default_rng(0).normal(0, 0.3, (1200, 2))
    assert detect(np.arange(1200) / 60, gaze).duration_s.tolist() == pytest.approx([20])


@pytest.mark.parametrize(("method", "limit"), [("adaptive", 12), ("ivt", 4), ("idt", 4)])
@pytest.mark.parametrize("rows_absent", [False, True])
def test_loss_is_bridged_up_to_the_limit_and_no_further(method, limit, rows_absent):
    for lost, bridged in ((limit, True), (limit + 1, False)):
        time, gaze = steps((30, 0), (lost, np.nan), (30, 0))
        keep = np.isfinite(gaze[:, 0]) | (not rows_absent)
        found = detect(time[keep], gaze[keep], method=method)
        assert found.lost_s.tolist() == pytest.approx([lost / 60] if bridged else [0, 0], abs=1e-5)


def test_a_gap_that_hides_a_saccade_is_shared_only_in_part():
    found = detect(*steps((30, 0), (10, np.nan), (30, 8)))
    assert len(found) == 2
    assert 0 < found.lost_s.sum() < 10 / 60 - 0.04
    assert detect(*steps((30, 0), (10, np.nan), (30, 8)), max_gap_s=0).lost_s.sum() == 0


def test_scattered_glimpses_make_no_fixation():
    assert detect(*steps(*[(1, 0), (11, np.nan)] * 10)).empty


def test_ivt_follows_tobiis_steps():
    # At 60 Hz, 30 deg/s is 0.5 degrees a sample. A stretch's first sample has no velocity.
    found = detect(*steps((12, 0), (12, 0.45), (12, 5), (4, 8), (12, 3), (1, 4), (12, 3.2)), method="ivt")
    assert (found.onset_s * 60).tolist() == pytest.approx([0.5, 24.5, 40.5])
    assert (found.duration_s * 60).tolist() == pytest.approx([23, 11, 24])


@pytest.mark.parametrize("method", ["ivt", "idt"])
def test_a_long_recording_gives_the_same_fixations_in_pieces(method):
    time, gaze, _ = planted_gaze(150, 1000, noise_deg=0.05, seed=16)
    gaze[(time % 4 < 0.15) | (time % 3.1 < 0.04)] = np.nan
    in_pieces = detect(time, gaze, method=method)
    whole = detect(time, gaze, detect_events, method=method).query("event == 'fixation'")
    np.testing.assert_allclose(in_pieces, whole[in_pieces.columns], atol=1e-6)


def test_ivt_median_removes_a_spike():
    gaze = steps((12, 0), (1, 3), (12, 0))
    assert len(detect(*gaze, method="ivt", merge_gap_s=0)) == 2
    assert len(detect(*gaze, method="ivt", merge_gap_s=0, median_samples=3)) == 1


def test_idt_grows_a_window_until_it_is_too_wide():
    found = detect(*steps((10, 0), (10, 0.9), (6, 2), (5, 6), (12, 9)), method="idt")
    assert (found.onset_s * 60).tolist() == pytest.approx([-0.5, 19.5, 30.5])
    assert (found.duration_s * 60).tolist() == pytest.approx([20, 6, 12])


def test_saccades_and_blinks():
    gaze = steps((30, 0), (30, 6), (8, np.nan), (1, 12), (9, np.nan), (30, 6), (60, np.nan), (30, -4))
    events = detect(*gaze, detect_events)
    assert events.event.tolist() == ["fixation", "saccade", "fixation", "blink", "fixation", "fixation"]
    assert events.amplitude_deg[1] == pytest.approx(6, abs=0.01)
    assert events.onset_s[1] < 29.5 / 60 < events.offset_s[1]
    assert events.duration_s[3] == pytest.approx(0.3)


@given(
    st.lists(
        st.tuples(
            st.sampled_from([0.0, 0.001, 0.004, 1 / 60, 1 / 60, 1 / 60, 0.03, 0.15, 2.0]),
            st.sampled_from([500, 500, 503, 560, 1500, -1e5, 1e30, np.nan, np.inf]),
            st.integers(1, 15),
        ),
        max_size=20,
    ),
    st.sampled_from(METHODS),
    st.sampled_from([None, 0.0]),
)
def test_any_input_gives_ordered_fixations_or_a_clear_error(runs, method, shortest):
    step, x = (np.array([run[at] for run in runs for _ in range(run[2])], float) for at in (0, 1))
    settings = FixationSettings(method=method, min_duration_s=shortest)
    try:
        events = detect_events(np.cumsum(step), x, x, SCREEN, settings)
    except UserError as error:
        assert "time_s" in str(error)
        return
    found = events[events.event == "fixation"]
    assert (found.duration_s > 0).all()
    assert np.isfinite(found[["x_px", "y_px"]]).all(axis=None)
    assert (found.onset_s.to_numpy()[1:] >= found.offset_s.to_numpy()[:-1] - 1e-9).all()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("parts", [[(0, 0)], [(1, 0)], [(60, np.nan)], [(2, 0), (60, np.nan)]])
def test_no_gaze_gives_an_empty_table(method, parts):
    found = detect(*steps(*parts), detect_events, method=method)
    assert not (found.event == "fixation").any()


def two_people():
    tables = []
    for seed, name in enumerate("ab"):
        time, gaze, _ = planted_gaze(5, seed=seed)
        x, y = SCREEN.to_pixels(*gaze[:290].T)
        tables.append(pd.DataFrame({"participant": name, "time_s": time[:290], "x_px": x, "y_px": y}))
    return tables


def test_recordings_in_one_table_stay_apart():
    people = two_people()
    found = fixations_by_recording(pd.concat(people).sort_values("time_s", kind="stable"), SCREEN)
    alone = detect_fixations(people[1].time_s, people[1].x_px, people[1].y_px, SCREEN)
    assert found[found.participant == "b"].onset_s.tolist() == alone.onset_s.tolist()


def test_unlabelled_recordings_in_one_table_are_refused():
    table = pd.concat(two_people()).drop(columns="participant")
    for rows in (table, table.sort_values("time_s", kind="stable")):
        with pytest.raises(UserError, match="several recordings"):
            fixations_by_recording(rows, SCREEN)


def test_milliseconds_are_refused():
    time, gaze = steps((60, 0))
    with pytest.raises(UserError, match="in seconds"):
        detect(time * 1000, gaze)


def test_angular_thresholds_need_geometry():
    with pytest.raises(UserError, match="viewing distance"):
        detect_fixations([0, 0.01], [1, 1], [1, 1], None, FixationSettings(method="ivt"))
