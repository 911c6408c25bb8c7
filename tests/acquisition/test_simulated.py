import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from recording_helpers import MemoryLog

from adgaze.acquisition.binocular import Binocular, Eye
from adgaze.acquisition.simulated.pulse import SimulatedHeart
from adgaze.acquisition.simulated.tracker import SimulatedTracker
from adgaze.acquisition.virtual import VirtualRecording
from adgaze.configs.rig import Rig
from adgaze.configs.stand_ins import SimulatedGaze, SimulatedPulse
from adgaze.core.session import read_session

SCREEN = Rig().screen.geometry
PERFECT = {"noise_deg": 0, "offset_deg": 0, "blinks_per_min": 0, "loss": 0, "one_eye_loss": 0}


def read(source, *times_s, log=None):
    log = log or MemoryLog()
    for time_s in times_s:
        log.append(source.stream, source.read(time_s, log) or {})
    return log


def tracker(looks=(), seed=0, **settings):
    source = SimulatedTracker(SimulatedGaze(**settings), SCREEN, 0, seed)
    source.look(np.array(looks))
    return source


def angle_deg(first_px, second_px):
    """Between two lines of sight, from their dot product."""
    rays = [
        np.stack(np.broadcast_arrays((x - 960) * 527 / 1920, (y - 540) * 296 / 1080, 650))
        for x, y in (np.atleast_2d(np.asarray(px, float)).T for px in (first_px, second_px))
    ]
    first, second = (ray / np.linalg.norm(ray, axis=0) for ray in rays)
    return np.degrees(np.arccos((first * second).sum(axis=0).clip(-1, 1)))


def rmssd_ms(beats_s):
    return 1000 * np.sqrt(np.mean(np.diff(beats_s, 2) ** 2))


def test_saccades_follow_the_main_sequence_and_pursuit_its_target():
    right_px = 960 + 650 * np.tan(np.radians(10)) * 1920 / 527
    source = tracker([[1, right_px, 540, 0, 0], [2, 500, 300, 100, -50]], **PERFECT, rate_hz=1000)
    source.look([[0, 960, 540, 0, 0], [1, right_px, 540, 0, 0], [2, 500, 300, 100, -50]])
    log = read(source, 0.5, 1.02, 3)
    source.finish(log)
    gaze = log["gaze"]
    speed = angle_deg(gaze[["x_px", "y_px"]][:1900], gaze[["x_px", "y_px"]][1:1901]) * 1000
    assert (speed > 0.01).sum() == pytest.approx(43, abs=1)  # 21 ms + 2.2 ms x 10 degrees
    assert 300 < speed.max() < 500
    assert gaze.iloc[-1][["x_px", "y_px"]].tolist() == pytest.approx([600, 250])
    truth = log["truth_fixations"].iloc[-2:]
    assert truth.iloc[0][["onset_s", "offset_s", "saccade_deg"]].tolist() == pytest.approx([1.043, 2, 10])
    assert truth.pursuit.tolist() == [False, True]


def test_a_new_plan_replaces_the_old_from_its_start_and_cannot_change_the_past():
    source = tracker([[0, 100, 100, 0, 0], [1, 200, 100, 0, 0], [2, 300, 100, 0, 0]], **PERFECT)
    source.look([[1.5, 400, 100, 0, 0]])
    log = read(source, 3)
    source.look([[0, 1, 1, 0, 0], [2, 500, 100, 10, 0]])
    x_px = read(source, 4, log=log)["gaze"].x_px
    assert x_px[[30, 80, 150, 180, 240]].tolist() == pytest.approx([100, 200, 400, 400, 520])


@given(st.lists(st.floats(0, 5), max_size=8))
def test_the_eyes_do_not_depend_on_when_they_are_read(cuts_s):
    whole, parts = (read(tracker(**PERFECT), *times_s, 5) for times_s in ([], sorted(cuts_s)))
    for table in ("gaze", "truth_fixations"):
        np.testing.assert_allclose(parts[table][["x_px", "y_px"]], whole[table][["x_px", "y_px"]])


def test_the_default_is_a_good_remote_tracker():
    source = tracker([[0, 960, 540, 0, 0]])
    errors_deg = []
    for end_s in (300, 600):
        gaze = read(source, end_s)["gaze"]
        errors_deg.append(angle_deg(gaze[["x_px", "y_px"]].mean(), (960, 540))[0])
        source.calibrate("collect", 960, 540)
        assert source.calibrate("compute", 0, 0).result()["ok"]
    assert 0.19 < errors_deg[1] < errors_deg[0] < 0.51
    left = gaze[["left_x_px", "left_y_px"]]
    assert np.sqrt(np.nanmean(angle_deg(left[1:], left[:-1]) ** 2)) == pytest.approx(0.1, rel=0.03)
    assert 0.02 < gaze.x_px.isna().mean() < 0.05


@pytest.mark.parametrize("target", [(960, 540), (100, 60), (1800, 1000)])
def test_a_planted_offset_has_its_size_everywhere_and_survives_calibration(target):
    source = tracker([[0, *target, 0, 0]], seed=target[0], **PERFECT | {"offset_deg": 2})
    source.calibrate("collect", 1, 1)
    source.calibrate("compute", 0, 0)
    assert angle_deg(read(source, 1)["gaze"].iloc[-1][["x_px", "y_px"]], target) == pytest.approx(2, abs=0.02)


def test_drift_loss_and_sparse_pupils_can_be_planted():
    faults = {"drift_deg_per_min": 0.2, "loss": 0.4, "rate_hz": 120, "pupil_rate_hz": 40}
    log = read(tracker([[0, 960, 540, 0, 0]], **PERFECT | faults), 100.3, 600)
    gaze, spells = log["gaze"], log["truth_faults"]
    seen = gaze.dropna(subset="x_px")
    assert angle_deg(seen.iloc[-1][["x_px", "y_px"]], (960, 540)) == pytest.approx(2, abs=0.02)
    assert gaze.x_px.isna().mean() == pytest.approx(0.4, abs=0.03)
    assert seen.left_pupil_mm.notna().mean() == pytest.approx(1 / 3, abs=0.01)
    planted = pd.IntervalIndex.from_arrays(spells.start_s, spells.end_s).get_indexer(gaze.time_s) >= 0
    np.testing.assert_array_equal(gaze.x_px.isna(), planted)


def test_a_pause_in_delivery_delays_samples_but_loses_none():
    source, log, delays_s, last_s = tracker(pauses_per_min=60), MemoryLog(), [], 0
    for now_s in np.arange(0, 10, 0.02):
        if samples := source.read(now_s, log):
            assert samples["time_s"][0] == pytest.approx(last_s + (1 / 60 if now_s else 0))
            last_s = samples["time_s"][-1]
        delays_s.append(now_s - last_s)
    assert 0.1 < max(delays_s) < 0.4


@pytest.mark.parametrize("rate_bpm", [50, 75, 110])
def test_the_pulse_peaks_at_its_beats_with_the_planted_variability(rate_bpm):
    heart = SimulatedHeart(SimulatedPulse(rate_hz=500, heart_rate_bpm=rate_bpm, rmssd_ms=40, noise=0), 0, 1)
    heart.arouse(300, 0.5)
    log = read(heart, 0.01, 123.4, 600)
    beats_s, value = log["truth_beats"].time_s.to_numpy(), log["ppg"].value.to_numpy()
    assert len(beats_s) / 10 == pytest.approx(rate_bpm, abs=1)
    assert rmssd_ms(beats_s[beats_s < 300]) == pytest.approx(40, rel=0.08)
    assert rmssd_ms(beats_s[beats_s > 301]) == pytest.approx(20, rel=0.08)
    around = np.round(beats_s[1:-1, None] * 500).astype(int) + np.arange(-100, 101)
    assert np.abs(value[around].argmax(axis=1) - 100).max() <= 2


def test_a_loose_sensor_hides_the_pulse():
    good, loose = (read(SimulatedHeart(SimulatedPulse(loose=share), 0, 1), 60)["ppg"] for share in (0, 1))
    assert abs(np.corrcoef(good.value, loose.value)[0, 1]) < 0.2


@given(st.lists(st.sampled_from(["both", "left", "right", "none"]), max_size=40), st.integers(0, 40))
def test_losing_one_eye_does_not_move_the_gaze(states, cut):
    states = np.array(["both", *states])
    truth, time_s, binocular = np.linspace(0, 900, len(states)), np.arange(len(states)) / 60, Binocular(60)
    eyes = [
        np.where(np.isin(states, ["both", side]), np.tile(truth + shift, (4, 1)), np.nan)
        for side, shift in (("left", -20), ("right", 20))
    ]
    parts = [slice(cut), slice(cut, None)]
    batches = [binocular.columns(time_s[part], *(Eye(*eye[:, part]) for eye in eyes)) for part in parts]
    for axis in ("x_px", "y_px"):
        combined = np.concatenate([batch[axis] for batch in batches])
        np.testing.assert_allclose(combined, np.where(states == "none", np.nan, truth), atol=1e-9)


def test_a_virtual_recording_follows_its_clock_and_its_seed(tmp_path):
    def session(name, seed):
        clock = [10.0]
        rig = Rig(gaze={"source": "tobii"}, ppg={"source": "lsl"})
        recording = VirtualRecording(tmp_path / name, rig, lambda: clock[0], seed)
        clock[0] = 100
        assert len(recording.recent("gaze", 98.999, 200)["x_px"]) == 61
        recording.close("aborted")
        return read_session(recording.path)

    first, again, other = session("a.h5", 1), session("b.h5", 1), session("c.h5", 2)
    assert (len(first["gaze"]), len(first["ppg"]), first.attrs["status"]) == (5401, 9001, "aborted")
    assert first["gaze"].equals(again["gaze"]) and first["ppg"].equals(again["ppg"])
    assert first.attrs["truth_rmssd_ms"] != other.attrs["truth_rmssd_ms"]


def test_a_strap_and_a_finger_sensor_show_one_heart(tmp_path):
    clock, rig = [0.0], Rig(ecg={"source": "simulated", "rate_hz": 1000, "rmssd_ms": 25, "noise": 0})
    recording = VirtualRecording(tmp_path / "a.h5", rig, lambda: clock[0], 1)
    for clock[0] in (0.2, 77, 300):
        recording.recent("ecg", 0, 0)
    recording.close("complete")
    session = read_session(recording.path)
    peaks_s, pulses_s = (session[name]["time_s"].to_numpy() for name in ("truth_r_peaks", "truth_beats"))
    np.testing.assert_allclose(peaks_s[:200] + 0.3, pulses_s[pulses_s > 0.3][:200])
    assert rmssd_ms(peaks_s) == pytest.approx(25, rel=0.08)
    around = np.round(peaks_s[1:-1, None] * 1000).astype(int) + np.arange(-400, 401)
    assert np.abs(session["ecg"]["value"].to_numpy()[around].argmax(axis=1) - 400).max() <= 1
