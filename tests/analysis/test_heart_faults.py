"""Rhythms, waves and stamps that must give the right RMSSD, or none."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted_pulse import in_packets, planted_beats, planted_wave, true_rmssd_ms, with_early_beats
from recording_helpers import MemoryLog
from scipy.signal import butter, sosfiltfilt

from adgaze.acquisition.simulated.pulse import SimulatedHeart
from adgaze.analysis import UserError, correct_beats, detect_beats, hrv_spans, hrv_windows
from adgaze.configs.stand_ins import SimulatedPulse

TIME_S = np.arange(0, 120.5, 1 / 60)
STARTS_S = np.arange(0, 120, 30)
ERRATIC = "intervals too erratic to measure"


def truth_ms(beats_s, starts_s=STARTS_S):
    return np.array([true_rmssd_ms(beats_s, start_s, start_s + 30) for start_s in starts_s])


def windows_of(beats_s, time_s=TIME_S):
    return hrv_windows(time_s, planted_wave(beats_s, time_s))


def erratic_beats(bpm, spread, duration_s=125, seed=0):
    """Intervals that are drawn independently, as in fibrillation."""
    count = int(duration_s * bpm / 60) + 10
    return np.cumsum(60 / bpm * np.random.default_rng(seed).lognormal(0, spread, count))


def two_humps(beats_s, time_s, height):
    period_s = np.median(np.diff(beats_s))
    lags = (time_s[:, None] - beats_s) / period_s
    return (np.exp(-0.5 * (lags / 0.09) ** 2) + height * np.exp(-0.5 * ((lags - 0.5) / 0.09) ** 2)).sum(
        axis=1
    )


def band_noise(band_hz, order=4, seed=0):
    noise = np.random.default_rng(seed).normal(size=len(TIME_S))
    return sosfiltfilt(butter(order, band_hz, "band", fs=60, output="sos"), noise)


def loose_sensor(seed, duration_s=300):
    log = MemoryLog()
    samples = SimulatedHeart(SimulatedPulse(loose=0.08, rmssd_ms=21), 0, seed).read(duration_s + 0.5, log)
    return samples["time_s"], samples["value"], np.asarray(log["truth_beats"]["time_s"])


def through_the_command(adgaze, folder, recordings, *options):
    """The windows of each named pair of times and values."""
    tables = [
        pd.DataFrame({"participant": name, "time_s": time_s, "ppg": ppg})
        for name, (time_s, ppg) in recordings.items()
    ]
    pd.concat(tables).to_csv(folder / "pulse.csv", index=False)
    adgaze("hrv", "pulse.csv", "--out", "windows.csv", *options, cwd=folder)
    return pd.read_csv(folder / "windows.csv").set_index("participant")


def test_the_command_gives_the_right_figure_or_none(adgaze, tmp_path):
    beats_s, slow_s = planted_beats(70, 21.5), np.arange(0, 120.5, 1 / 25)
    arrived, lossy_s = in_packets(slow_s, lost=0.01)
    loose_s, loose, loose_beats_s = loose_sensor(seed=1, duration_s=120)
    right = {
        "every twelfth early": (TIME_S, planted_wave(with_early_beats(beats_s, 12, 0.15), TIME_S)),
        "lost packets": (lossy_s, planted_wave(beats_s, slow_s)[arrived]),
        "stalls": (in_packets(slow_s, stall_s=0.3)[1], planted_wave(beats_s, slow_s)),
    }
    none = {
        "trigeminy": (TIME_S, planted_wave(with_early_beats(beats_s, 3, 0.3), TIME_S)),
        "noise": (TIME_S, band_noise((0.8, 2))),
        "hum": (TIME_S, np.sin(2 * np.pi * 58.8 * TIME_S)),
    }
    windows = through_the_command(adgaze, tmp_path, right | none | {"loose": (loose_s, loose)})
    for name in right:
        np.testing.assert_allclose(windows.rmssd_ms[name], truth_ms(beats_s), rtol=0.15, err_msg=name)
    assert windows.rmssd_ms[list(none)].isna().all()
    assert {*windows.reason[["noise", "hum"]]} == {"no pulse found"}
    assert np.nanmax(np.abs(windows.rmssd_ms["loose"] - truth_ms(loose_beats_s))) < 3


def test_rhythms_that_cardiologists_labelled(adgaze, shared, tmp_path):
    segments = {}
    for path in sorted((shared / "data/physio/ppg_rhythm").glob("liu*.csv.gz")):
        labels = pd.read_csv(path.with_name(path.name.replace(".csv.gz", ".labels.csv")), index_col="segment")
        for segment, rows in pd.read_csv(path).groupby("segment"):
            segments[f"{labels.rhythm[segment]} {path.name} {segment}"] = rows.time_s, rows.ppg
    windows = through_the_command(adgaze, tmp_path, segments, "--window-s", 10)
    assert len(windows) == len(segments)
    answered = windows.rmssd_ms.notna().groupby(lambda name: name.split()[0]).mean()
    assert answered["atrial_fibrillation"] <= 0.15
    assert answered["sinus"] >= 0.97


def test_an_awake_persons_deep_sinus_arrhythmia_and_a_doubled_pulse(adgaze, shared, tmp_path):
    paths = sorted((shared / "data/physio/ppg_awake").glob("padua_3*.csv.gz"))
    doubled = shared / "cases/pulse-doubled-100bpm/dbl_100bpm.csv"
    adgaze("hrv", *paths, doubled, "--out", tmp_path / "windows.csv")
    windows = pd.read_csv(tmp_path / "windows.csv").set_index("file")
    assert windows.heart_rate_bpm[doubled.name] == pytest.approx(99.9, abs=0.2)
    assert windows.rmssd_ms[doubled.name] == pytest.approx(22, abs=1)
    errors = []
    for path in paths:
        reference = pd.read_csv(path.with_name(path.name.replace(".csv.gz", ".beats.csv")))
        for start_s, rmssd_ms in windows.loc[path.name, ["start_s", "rmssd_ms"]].to_numpy():
            if reference.interval_ok[reference.time_s.between(start_s, start_s + 30)][1:].all():
                errors.append(
                    abs(rmssd_ms - true_rmssd_ms(reference.time_s.to_numpy(), start_s, start_s + 30))
                )
    assert windows.rmssd_ms.notna().mean() >= 0.95
    # Tuned HeartPy, the better peer here, has 2.7 and 5.0.
    assert np.nanmedian(errors) < 2.5 and np.nanmean(errors) < 4


@pytest.mark.parametrize("bpm", [55, 70, 95])
@pytest.mark.parametrize("every", [2, 3, 4, 6, 12, 25])
@pytest.mark.parametrize(("share", "pause"), [(0.15, 1), (0.2, 0), (0.3, 0.5)])
def test_early_beats_are_left_out(bpm, every, share, pause):
    beats_s = planted_beats(bpm, 21.5, duration_s=150, seed=every)
    found_ms = windows_of(with_early_beats(beats_s, every, share, pause)).rmssd_ms
    assert found_ms.dropna().between(15, 28).all()
    assert every < 12 or found_ms.notna().all()


@pytest.mark.parametrize("bpm", [50, 60, 72])
@pytest.mark.parametrize(("breath_hz", "rmssd_ms"), [(0.1, 90), (0.17, 150), (0.25, 90), (0.25, 150)])
def test_deep_sinus_arrhythmia_is_answered(bpm, breath_hz, rmssd_ms):
    beats_s = planted_beats(bpm, rmssd_ms, breath_hz=breath_hz)
    found = detect_beats(TIME_S, planted_wave(beats_s, TIME_S))
    np.testing.assert_allclose(
        hrv_spans(found, STARTS_S, STARTS_S + 30).rmssd_ms, truth_ms(beats_s), rtol=0.1
    )


@pytest.mark.parametrize("seed", range(6))
def test_breathing_and_a_slower_wave_together_still_show_order(seed):
    heart = SimulatedHeart(SimulatedPulse(heart_rate_bpm=55, rmssd_ms=200), 0, seed)
    samples = heart.read(180.5, MemoryLog())
    assert hrv_windows(samples["time_s"], samples["value"]).rmssd_ms.notna().all()


@pytest.mark.parametrize("bpm", [60, 80, 110])
@pytest.mark.parametrize("spread", [0.13, 0.25])
def test_an_erratic_rhythm_is_declined(bpm, spread):
    assert windows_of(erratic_beats(bpm, spread)).rmssd_ms.isna().all()


def test_an_erratic_spell_costs_only_its_own_windows():
    calm_s, spell_s = planted_beats(70, 30, 120), erratic_beats(85, 0.18, 85)
    beats_s = np.cumsum(np.r_[np.diff(calm_s), np.diff(spell_s), np.diff(calm_s)])
    windows = windows_of(beats_s, np.arange(0, 330, 1 / 60))
    assert {*windows.reason[4:7]} == {ERRATIC}
    assert windows.rmssd_ms.dropna().between(25, 35).all()
    assert windows.rmssd_ms[[0, 1, 2, 8, 9, 10]].notna().all()


def test_a_lull_is_judged_with_its_session_and_no_correction_frees_it():
    lull_s = np.random.default_rng(1).normal(0.8, 0.04, 40)
    wild_s = np.diff(erratic_beats(75, 0.17, 100))
    beats_s, time_s = np.cumsum(np.r_[wild_s, lull_s, wild_s]), np.arange(0, 240, 1 / 60)
    wave, start_s = planted_wave(beats_s, time_s), wild_s.sum() + 1
    alone = (time_s >= start_s) & (time_s < start_s + 30.5)
    assert hrv_windows(time_s[alone], wave[alone]).reason[0] == ""
    beats = detect_beats(time_s, wave)
    rows = [("reject", 0, start_s - 1), ("reject", start_s + 31, 240), ("remove", beats.time_s[20], None)]
    corrected = correct_beats(beats, pd.DataFrame(rows, columns=["action", "time_s", "end_s"]))
    for table in (beats, corrected):
        assert hrv_spans(table, start_s, start_s + 30).reason[0] == ERRATIC


def test_saved_corrections_that_are_already_met_are_passed_over():
    beats = detect_beats(TIME_S, planted_wave(planted_beats(), TIME_S))
    rows = pd.DataFrame({"action": ["add", "remove"], "time_s": [beats.time_s[9], beats.time_s[20] + 0.4]})
    pd.testing.assert_frame_equal(correct_beats(beats, rows, strict=False), beats)
    with pytest.raises(UserError, match="no beat within"):
        correct_beats(beats, rows)


@pytest.mark.parametrize("bpm", [45, 60, 80, 100, 120])
@pytest.mark.parametrize("height", [0.4, 0.6, 0.75, 0.88])
def test_a_second_hump_never_doubles_the_rate(bpm, height):
    found = hrv_windows(TIME_S, two_humps(planted_beats(bpm, 22), TIME_S, height)).heart_rate_bpm
    np.testing.assert_allclose(found.dropna(), bpm, rtol=0.02)
    assert bpm < 80 or height > 0.6 or found.notna().all()


@pytest.mark.parametrize("band_hz", [(0.8, 2), (0.9, 1.3), (0.5, 3), (1, 3)])
@pytest.mark.parametrize("order", [2, 4])
def test_filtered_noise_is_no_pulse(band_hz, order):
    assert hrv_windows(TIME_S, band_noise(band_hz, order, seed=order), 10).heart_rate_bpm.isna().all()


@pytest.mark.parametrize("alias_hz", [0.8, 1.3, 2.7])
@pytest.mark.parametrize(("noise", "second"), [(0, 0), (0.02, 0), (0.2, 0), (0, 0.1)])
def test_hum_is_no_pulse(alias_hz, noise, second):
    phase = 2 * np.pi * alias_hz * TIME_S
    wave = (
        np.sin(phase) + second * np.sin(2 * phase) + noise * np.random.default_rng(0).normal(size=len(phase))
    )
    assert hrv_windows(TIME_S, wave).heart_rate_bpm.isna().all()


@pytest.mark.parametrize(("rate_hz", "packet_s"), [(25, 0.1), (60, 0.05), (130, 73 / 130)])
@pytest.mark.parametrize("dated_back", [False, True])
@pytest.mark.parametrize(
    "trouble",
    [{"lost": 0.01}, {"lost": 0.01, "jitter_s": 0}, {"stall_s": 0.3}, {"stall_s": 2, "stalls": 0.004}],
)
def test_packets_stamped_on_arrival_keep_their_intervals(rate_hz, packet_s, dated_back, trouble):
    beats_s, time_s = planted_beats(rmssd_ms=30), np.arange(0, 122, 1 / rate_hz)
    arrived, stamps_s = in_packets(time_s, packet_s, dated_back=dated_back, **trouble)
    beats = detect_beats(stamps_s, planted_wave(beats_s, time_s)[arrived])[2:-2]
    nearest = np.abs(beats.time_s.to_numpy()[:, None] - beats_s).argmin(axis=1)
    errors_ms = beats.interval_ms - 1000 * (beats_s[nearest] - beats_s[nearest - 1])
    assert beats.interval_ok.mean() > (0.75 if "lost" in trouble else 0.99)
    assert errors_ms[beats.interval_ok].abs().max() < 7


def test_a_loose_sensor_costs_intervals_and_not_accuracy():
    errors = []
    for seed in range(100, 115):
        time_s, ppg, beats_s = loose_sensor(seed)
        windows = hrv_windows(time_s, ppg)
        errors += list(np.abs(windows.rmssd_ms / truth_ms(beats_s, windows.start_s) - 1))
    assert np.isfinite(errors).mean() > 0.7
    assert np.nanmax(errors) < 0.3


@given(
    st.sampled_from([1, 3, 10]),
    st.sampled_from([0.02, 0.1, 0.56, 2]),
    st.sampled_from([0, 0.3]),
    st.sampled_from([0, 0.004, 0.1]),
    st.booleans(),
    st.integers(0, 10**6),
)
def test_any_scrap_of_packets_gives_ordered_beats(length_s, packet_s, lost, jitter_s, dated_back, seed):
    time_s = TIME_S[: 60 * length_s]
    arrived, stamps_s = in_packets(time_s, packet_s, lost, 3, 0.3, jitter_s, dated_back, seed)
    try:
        beats = detect_beats(stamps_s, planted_wave(planted_beats(), time_s)[arrived])
    except UserError as error:
        assert "time_s" in str(error)
    else:
        assert beats.time_s.is_monotonic_increasing
