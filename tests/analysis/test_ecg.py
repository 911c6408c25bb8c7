"""R peaks against cardiologists' labels, and against planted beats."""

import numpy as np
import pandas as pd
import pytest
from ecg_reference import f1, judged_windows, matches, nearest, records
from planted_ecg import NORMAL, SHAPES, VENTRICULAR, draw, polar_stamps, rmssd_ms, sinus_beats
from scipy import signal

from adgaze.analysis import UserError, detect_ecg_beats, hrv_spans, read_table, write_table

TIME_S = np.arange(120 * 250) / 250
BEATS_S = sinus_beats()
ECG = draw(TIME_S, BEATS_S)


def assert_recovered(beats, planted_s, within_ms=0.4):
    assert len(beats) == len(planted_s) and beats["interval_ok"][1:].all()
    assert rmssd_ms(beats["time_s"]) == pytest.approx(rmssd_ms(planted_s), abs=within_ms)


def assert_trusted_intervals_are_true(beats, planted_s, within_ms=2):
    trusted = beats[beats["interval_ok"]]
    true_ms = 1000 * np.diff(planted_s, prepend=np.nan)[nearest(planted_s, trusted["time_s"])]
    np.testing.assert_allclose(trusted["interval_ms"], true_ms, atol=within_ms)


@pytest.fixture(scope="module")
def labelled(shared, adgaze, tmp_path_factory):
    """The counts of matches and the judged windows, from one run of the command."""
    folder, everyone = tmp_path_factory.mktemp("mitdb"), list(records(shared))
    samples = [own.rename(columns={"ecg_mv": "ecg"}).assign(participant=name) for name, own, _ in everyone]
    write_table(pd.concat(samples), folder / "ecg.csv")
    adgaze("hrv", folder / "ecg.csv", "--out", folder / "hrv.csv", "--beats", folder / "beats.csv")
    windows, beats = (read_table(folder / name).groupby("participant") for name in ("hrv.csv", "beats.csv"))
    counts = sum(matches(labels["time_s"], beats.get_group(name)["time_s"]) for name, _, labels in everyone)
    judged = pd.concat(judged_windows(labels, windows.get_group(name)) for name, _, labels in everyone)
    return counts, dict(list(judged.groupby("kind")))


def test_labelled_beats_of_every_kind_are_found(labelled):
    assert f1(*labelled[0]) >= 0.998


def test_rmssd_is_right_in_clean_windows(labelled):
    errors_ms = labelled[1]["clean"]["error_ms"]
    assert errors_ms.notna().all() and errors_ms.quantile(0.9) <= 0.6


def test_rmssd_is_that_of_normal_beats_in_windows_with_ectopic_ones(labelled):
    errors_ms = labelled[1]["ectopic"]["error_ms"]
    assert errors_ms.notna().mean() > 0.5 and errors_ms.median() <= 5


def test_fibrillation_is_declined(labelled):
    windows = labelled[1]["fibrillation"]
    assert len(windows) == 19 and windows["rmssd_ms"].isna().all() and windows["reason"].notna().all()


@pytest.mark.parametrize("rate_hz", [100, 130, 256, 360, 1000, 2000])
def test_peaks_are_placed_between_samples(rate_hz):
    time_s = np.arange(120 * rate_hz) / rate_hz
    beats = detect_ecg_beats(time_s, draw(time_s, BEATS_S))
    assert_recovered(beats, BEATS_S)
    np.testing.assert_allclose(beats["time_s"], BEATS_S, atol=0.002)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("scale", [1e-3, -1e3])
def test_any_shape_unit_and_polarity(shape, scale):
    assert_recovered(detect_ecg_beats(TIME_S, scale * (30 + draw(TIME_S, BEATS_S, SHAPES[shape]))), BEATS_S)


@pytest.mark.parametrize("bpm", [40, 120, 180])
def test_slow_and_fast_hearts(bpm):
    planted_s, squeeze = sinus_beats(bpm=bpm), np.sqrt(60 / bpm)
    waves = (*NORMAL[:-1], (0.3, 0.26 * squeeze, 0.05 * squeeze))
    assert_recovered(detect_ecg_beats(TIME_S, draw(TIME_S, planted_s, waves)), planted_s)


@pytest.mark.parametrize(("hz", "height_mv"), [(0.3, 2), (50, 1), (60, 1)])
def test_wander_and_hum_move_no_beat(hz, height_mv):
    assert_recovered(detect_ecg_beats(TIME_S, ECG + height_mv * np.sin(2 * np.pi * hz * TIME_S)), BEATS_S)


@pytest.mark.parametrize("dated_back", [False, True])
def test_packets_stamped_on_arrival(dated_back):
    time_s = np.arange(73 * 214) / 130.02
    beats = detect_ecg_beats(polar_stamps(time_s, dated_back), draw(time_s, BEATS_S))
    assert_recovered(beats, BEATS_S)


def test_no_interval_crosses_a_gap_or_a_lead_that_came_off():
    ecg, rng = ECG.copy(), np.random.default_rng(0)
    ecg[rng.random(len(ecg)) < 0.005] = np.nan
    ecg[(TIME_S > 20) & (TIME_S < 22.5)] = np.nan
    off = (TIME_S > 60) & (TIME_S < 80)
    ecg[off] = 5 + rng.normal(0, 0.3, off.sum())
    kept = (TIME_S < 40) | (TIME_S > 47)
    beats = detect_ecg_beats(TIME_S[kept], ecg[kept])
    assert_trusted_intervals_are_true(beats, BEATS_S, within_ms=4)
    assert beats["interval_ok"].sum() > 0.65 * len(BEATS_S)
    assert not beats["time_s"].between(61, 79).any()


def test_a_strap_that_is_put_back_the_other_way_round():
    beats = detect_ecg_beats(TIME_S, np.where(TIME_S < 50, ECG, -0.3 * ECG))
    assert_trusted_intervals_are_true(beats, BEATS_S)
    assert beats["interval_ok"].sum() > 0.9 * len(BEATS_S)


@pytest.mark.parametrize(
    ("every", "early_s", "ventricular_share"), [(2, 0.3, 1), (3, 0.3, 1), (15, 0.04, 1), (15, 0, 0.4)]
)
def test_beats_of_another_shape_are_found_and_not_trusted(every, early_s, ventricular_share):
    """Bigeminy, trigeminy, and ventricular and fusion beats that come too nearly on time to show by it."""
    odd = np.arange(len(BEATS_S)) % every == 1
    odd_s = BEATS_S[odd] - early_s
    ecg = draw(TIME_S, BEATS_S[~odd]) + ventricular_share * draw(TIME_S, odd_s, VENTRICULAR)
    beats = detect_ecg_beats(TIME_S, ecg + (1 - ventricular_share) * draw(TIME_S, odd_s))
    assert len(beats) == len(BEATS_S)
    assert (beats["interval_ok"] == ~(odd | np.roll(odd, 1)))[1:].all()
    assert set(beats["reason"][odd]) == {"beat of another shape"}


@pytest.mark.parametrize("every", [2, 3, 4, 7])
def test_small_beats_are_found_between_huge_ventricular_ones(every):
    odd = np.arange(len(BEATS_S)) % every == 1
    huge = ((5, 0, 0.017), (-1.5, 0.25, 0.06))
    beats = detect_ecg_beats(TIME_S, draw(TIME_S, BEATS_S[~odd]) + draw(TIME_S, BEATS_S[odd] - 0.3, huge))
    assert f1(*matches(np.sort(BEATS_S - 0.3 * odd), beats["time_s"])) > 0.98
    assert_trusted_intervals_are_true(beats, BEATS_S)


def test_a_p_wave_that_no_complex_follows_is_no_beat():
    blocked = np.arange(len(BEATS_S)) % 9 == 4
    ecg = draw(TIME_S, BEATS_S[~blocked], NORMAL[1:]) + draw(TIME_S, BEATS_S, [(0.3, -0.17, 0.022)], 0)
    assert len(detect_ecg_beats(TIME_S, ecg)) == (~blocked).sum()


def _band(rng, low_hz, high_hz):
    sections = signal.butter(3, [low_hz, high_hz], "band", fs=250, output="sos")
    return signal.sosfiltfilt(sections, rng.normal(size=len(TIME_S)))


NO_ECG = {
    "flat": lambda rng: np.full(len(TIME_S), 3.3),
    "all missing": lambda rng: np.full(len(TIME_S), np.nan),
    "white noise": lambda rng: rng.normal(size=len(TIME_S)),
    "drift": lambda rng: rng.normal(size=len(TIME_S)).cumsum(),
    "noise in the band of a complex": lambda rng: _band(rng, 5, 15),
    "hum": lambda rng: np.sin(2 * np.pi * 50.02 * TIME_S),
    "from rail to rail": lambda rng: np.sign(_band(rng, 0.2, 1)),
    "pops": lambda rng: signal.lfilter([1], [1, -0.9], rng.random(len(TIME_S)) < 0.004),
    "a pulse wave": lambda rng: draw(TIME_S, BEATS_S, ((1, 0, 0.075), (0.4, 0.27, 0.1)), 0.002),
}


@pytest.mark.parametrize("kind", NO_ECG)
def test_no_beats_come_from_what_is_no_ecg(kind):
    beats = detect_ecg_beats(TIME_S, NO_ECG[kind](np.random.default_rng(0)))
    assert beats.empty and hrv_spans(beats, 0, 120)["rmssd_ms"].isna().all()


def test_no_beats_come_from_real_pulse_waves(shared):
    for path in sorted((shared / "data" / "ppg").glob("capnobase_*.csv.gz")):
        pulse = pd.read_csv(path)
        assert detect_ecg_beats(pulse["time_s"], pulse["ppg"]).empty, path.name


@pytest.mark.parametrize("samples", [0, 1, 30, 260, 600, 1100])
def test_a_scrap_gives_no_false_beat(samples):
    assert_trusted_intervals_are_true(detect_ecg_beats(TIME_S[:samples], ECG[:samples]), BEATS_S)


def test_too_low_a_rate_is_refused():
    with pytest.raises(UserError, match="100 or more"):
        detect_ecg_beats(TIME_S[::5], ECG[::5])
