import importlib.util

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from planted_pulse import planted_beats, planted_wave, true_rmssd_ms

from adgaze.analysis import (
    UserError,
    change_from_baseline,
    correct_beats,
    detect_beats,
    hrv_by_recording,
    hrv_spans,
    hrv_windows,
)
from adgaze.configs.pulse import PulseSettings

TIME_S = np.arange(0, 120, 1 / 60)
BEATS_S = planted_beats()
WAVE = planted_wave(BEATS_S, TIME_S)
NOISE = np.random.default_rng(1).normal(size=len(TIME_S))
INTERRUPTED = (TIME_S % 30 > 9) & (TIME_S % 30 < 12)


def errors_ms(time_s, wave, beats_s=BEATS_S, settings=None):
    windows = hrv_windows(time_s, wave, settings=settings)
    assert len(windows) == 4
    truth = [true_rmssd_ms(beats_s, *span) for span in zip(windows.start_s, windows.end_s, strict=True)]
    return np.abs(windows.rmssd_ms.to_numpy() - truth)


def table_of(time_s):
    intervals = 1000 * np.diff(time_s, prepend=np.nan)
    return pd.DataFrame({"time_s": time_s, "interval_ms": intervals, "interval_ok": intervals > 0})


@pytest.mark.parametrize("rate_hz", [25, 60, 1000])
@pytest.mark.parametrize(("bpm", "rmssd_ms"), [(40, 60), (70, 40), (120, 15), (180, 6)])
def test_planted_rmssd_is_found_within_a_millisecond(rate_hz, bpm, rmssd_ms):
    beats_s, time_s = planted_beats(bpm, rmssd_ms), np.arange(0, 120, 1 / rate_hz)
    assert errors_ms(time_s, planted_wave(beats_s, time_s, noise=0.001), beats_s).max() < 1


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("hump", [0, 0.4])
def test_pulses_that_rise_as_they_fall_are_not_timed_by_their_troughs(sign, hump):
    beats_s = np.cumsum(np.random.default_rng(0).normal(0.85, 0.03, 150)) - 1
    lags = TIME_S[:, None] - beats_s
    wave = (np.exp(-((lags / 0.1) ** 2)) + hump * np.exp(-(((lags - 0.3) / 0.12) ** 2))).sum(axis=1)
    assert np.median(errors_ms(TIME_S, sign * wave, beats_s)) < 1


def test_a_hump_that_runs_into_the_next_pulse_does_not_smooth_the_rhythm():
    beats_s = np.cumsum(np.random.default_rng(0).normal(0.6, 0.02, 220)) - 1
    lags = TIME_S[:, None] - beats_s
    wave = (np.exp(-((lags / 0.085) ** 2)) + 0.4 * np.exp(-(((lags - 0.25) / 0.11) ** 2))).sum(axis=1)
    assert np.median(errors_ms(TIME_S, wave, beats_s)) < 1


def test_beats_lie_at_the_planted_peaks():
    found = detect_beats(TIME_S + 1.7e9, WAVE).time_s.to_numpy() - 1.7e9
    planted = BEATS_S[(BEATS_S > 1) & (BEATS_S < 119)]
    np.testing.assert_allclose(found[(found > 1) & (found < 119)], planted, atol=0.015)


HARD = {
    "inverted": (TIME_S, 500 - 3 * WAVE, 1),
    "tiny units": (TIME_S, WAVE * 1e-9, 1),
    "clipped": (TIME_S, WAVE.clip(0.15, 0.8), 3),
    "drifting": (TIME_S, WAVE + 3 * np.sin(1.2 * TIME_S), 1),
    "second hump nearly as high": (TIME_S, planted_wave(BEATS_S, TIME_S, hump=0.85), 1),
    "missed pulses": (TIME_S, planted_wave(np.delete(BEATS_S, [20, 50, 90]), TIME_S), 3),
    "premature beats": (
        TIME_S,
        planted_wave(BEATS_S - 0.25 * (np.arange(len(BEATS_S)) % 37 == 20), TIME_S),
        3,
    ),
    "lost samples": (TIME_S, np.where(INTERRUPTED, np.nan, WAVE), 3),
    "missing rows": (TIME_S[~INTERRUPTED], WAVE[~INTERRUPTED], 3),
    "flat stretches": (TIME_S, WAVE * ~INTERRUPTED, 4),
    "movement": (TIME_S, WAVE + 2 * NOISE * INTERRUPTED, 3),
    "stamped on arrival": (TIME_S + 0.003 * NOISE.clip(-2, 2), WAVE, 1),
    "stamped in bursts": (np.arange(len(TIME_S)) // 6 / 10, WAVE, 1),
    "truly uneven": (
        uneven := TIME_S[::2] + 0.007 * NOISE[::2].clip(-2, 2),
        planted_wave(BEATS_S, uneven),
        1,
    ),
}


@pytest.mark.parametrize(("time_s", "wave", "limit_ms"), HARD.values(), ids=HARD)
def test_hard_signals_keep_their_rmssd(time_s, wave, limit_ms):
    assert errors_ms(time_s, wave).max() < limit_ms


@pytest.mark.parametrize(("rmssd_ms", "breath_hz"), [(120, 0.25), (220, 0.25), (90, 0.1)])
def test_deep_sinus_arrhythmia_is_no_artefact(rmssd_ms, breath_hz):
    beats_s = planted_beats(58, rmssd_ms, breath_hz=breath_hz)
    wave = planted_wave(beats_s, TIME_S)
    assert detect_beats(TIME_S, wave).interval_ok[2:-1].all()
    assert errors_ms(TIME_S, wave, beats_s)[:3].max() < 0.03 * rmssd_ms


def test_the_papers_low_pass_and_a_stated_polarity():
    assert errors_ms(TIME_S, -WAVE, settings=PulseSettings(low_pass_hz=7, polarity="down")).max() < 1


@pytest.mark.parametrize(
    ("wave", "reason"),
    [
        (np.full(len(TIME_S), 3.0), "no pulse found"),
        (np.full(len(TIME_S), np.nan), "no pulse found"),
        (NOISE, "distorted pulse"),
        (NOISE.cumsum(), "distorted pulse"),
        (np.where(TIME_S % 30 < 15, WAVE, np.nan), "gap in the signal"),
    ],
)
def test_a_window_that_cannot_be_trusted_is_declined(wave, reason):
    windows = hrv_windows(TIME_S, wave)
    assert windows[["rmssd_ms", "sdnn_ms", "pnn50", "heart_rate_bpm"]].isna().all(axis=None)
    assert windows.reason.tolist() == [reason] * 4


def test_early_noise_and_a_days_gap_leave_later_beats_alone():
    errors = errors_ms(TIME_S, WAVE + 20 * NOISE * (TIME_S < 28))
    assert np.isnan(errors[0]) and errors[1:].max() < 1
    beats = detect_beats(np.r_[TIME_S, TIME_S + 86400], np.r_[WAVE, WAVE])
    spans = hrv_spans(beats, [30, 86430], [60, 86460])
    np.testing.assert_allclose(spans.rmssd_ms, true_rmssd_ms(BEATS_S, 30, 60), atol=1)
    assert beats.interval_ms.max() < 1000


@pytest.mark.parametrize(
    ("time_s", "message"),
    [(TIME_S * 1000, "in seconds"), (TIME_S % 60, "goes back"), (TIME_S[1:], "equally")],
)
def test_wrong_times_are_refused(time_s, message):
    with pytest.raises(UserError, match=message):
        detect_beats(time_s, WAVE)


@given(st.integers(0, 400), st.sampled_from([15, 25, 60, 333]), st.integers(0, 10**6), st.floats(0, 1))
def test_any_scrap_of_signal_gives_ordered_beats(count, rate_hz, seed, lost):
    rng = np.random.default_rng(seed)
    time_s = np.cumsum(rng.choice([1, 1, 1, 1, 1, 1, 1, 1, 1, 1 + 40 * lost], count)) / rate_hz
    try:
        beats = detect_beats(time_s, rng.integers(0, 3, count))
    except UserError as error:
        assert "a sample every" in str(error)
    else:
        assert beats.time_s.is_monotonic_increasing
        assert beats.interval_ms[beats.interval_ok].between(270, 2000).all()


@given(st.integers(0, 10**6), st.floats(0, 60), st.floats(15, 60))
def test_measures_equal_their_definitions(seed, start_s, length_s):
    beats = table_of(planted_beats(rmssd_ms=60, seed=seed))
    beats["interval_ok"] &= np.random.default_rng(seed).random(len(beats)) > 0.05
    got = hrv_spans(beats, start_s, start_s + length_s, PulseSettings(min_usable_share=0.1)).iloc[0]
    inside = beats[(beats.time_s >= start_s) & (beats.time_s < start_s + length_s)]
    intervals = inside.interval_ms.where(inside.interval_ok)[1:]
    differences = intervals.diff().dropna()
    expected = [(differences**2).mean() ** 0.5, intervals.std(), 100 * (differences.abs() > 50).mean()]
    assert got[["rmssd_ms", "sdnn_ms", "pnn50"]].tolist() == pytest.approx(expected)
    assert (got.heart_rate_bpm, got.beats) == pytest.approx((60_000 / intervals.mean(), len(inside)))


def test_change_is_a_percentage_of_the_baseline():
    intervals_s = np.r_[np.tile([0.98, 1.02], 150), np.tile([0.97, 1.03], 30)]
    beats = table_of(np.cumsum(intervals_s) - 0.5)
    row = change_from_baseline(beats, (0, 299), [305], [335]).iloc[0]
    assert (row.baseline_rmssd_ms, row.change_pct, row.matched_change_pct) == pytest.approx((40, 50, 50))
    assert row.baseline_windows == 9
    row = change_from_baseline(beats, (-100, 0), [305], [335]).iloc[0]
    assert np.isnan([row.change_pct, row.matched_change_pct]).all() and row.reason.startswith("baseline")


def test_the_interval_of_a_change_holds_zero_for_95_percent_of_unchanged_hearts():
    covered = []
    for seed in range(150):
        beats = table_of(np.cumsum(np.random.default_rng(seed).normal(0.85, 0.03, 720)))
        rows = change_from_baseline(beats, (1, 301), np.arange(310, 570, 30), np.arange(340, 600, 30))
        covered += list((rows.matched_change_low_pct < 0) & (rows.matched_change_high_pct > 0))
    assert 0.92 < np.mean(covered) < 0.975


def corrections(*rows):
    return pd.DataFrame(rows, columns=["action", "time_s", "end_s"])


def test_corrections_add_remove_and_reject():
    beats = detect_beats(TIME_S, planted_wave(np.delete(BEATS_S, 50), TIME_S))
    assert (~beats.interval_ok[2:-1]).sum() == 1
    mended = correct_beats(beats, corrections((" Add", BEATS_S[50], None)))
    assert mended.interval_ok[2:-1].all() and len(mended) == len(beats) + 1
    undone = correct_beats(mended, corrections(("remove", BEATS_S[50] + 0.1, None)))
    pd.testing.assert_frame_equal(undone, beats)
    rejected = correct_beats(mended, corrections(("reject", BEATS_S[20] + 0.3, BEATS_S[22] + 0.3)))
    np.testing.assert_allclose(
        rejected.time_s[rejected.reason == "rejected by hand"], BEATS_S[21:24], atol=0.02
    )


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("remov", 1, None), "Did you mean 'remove'"),
        (("remove", BEATS_S[9] + 0.4, None), "no beat within"),
        (("add", BEATS_S[9], None), "already a beat"),
        (("reject", 5, None), "later end_s"),
    ],
)
def test_a_correction_that_cannot_apply_is_refused(row, message):
    with pytest.raises(UserError, match=message):
        correct_beats(detect_beats(TIME_S, WAVE), corrections(row))


@pytest.mark.parametrize(
    ("group", "answered", "limits"),
    [("contact", 0.97, {"median_ms": 3.9, "mean_ms": 4.8, "p90_ms": 10}), ("camera", 0.75, {"p90_ms": 9})],
)
@pytest.mark.filterwarnings("ignore:Mean of empty slice")  # The scorer's 60 s windows get no answers.
def test_accuracy_against_the_ecg(shared, group, answered, limits):
    spec = importlib.util.spec_from_file_location("score_ppg", shared / "tools/score_ppg.py")
    spec.loader.exec_module(scorer := importlib.util.module_from_spec(spec))
    reference = scorer.load_reference(shared / "data/ppg", group)
    results = []
    for file in reference:
        pulse = pd.read_csv(shared / "data/ppg" / file)
        if group == "contact":
            ticks = np.arange(0, pulse.time_s.iloc[-1], 1 / 60)
            pulse = pd.DataFrame({"time_s": ticks, "ppg": np.interp(ticks, pulse.time_s, pulse.ppg)})
        results.append([table.assign(file=file) for table in hrv_by_recording(pulse)])
    scores = scorer.score(reference, *map(pd.concat, zip(*results, strict=True)))
    assert scores["30s"]["answered"] >= answered
    assert all(scores["30s"][name] <= limit for name, limit in limits.items()), scores
    assert group == "camera" or scores["beat_f1"]["mean"] >= 0.995


def test_the_command_writes_windows_and_beats_for_each_person(adgaze, tmp_path):
    people = [pd.DataFrame({"participant": id, "time_s": TIME_S, "ppg": WAVE}) for id in ("007", "008")]
    pd.concat(people).to_csv(tmp_path / "pulse.csv", sep=";", decimal=",", index=False)
    (tmp_path / "fix.csv").write_text("participant,action,time_s,end_s\n008,reject,0,60\n")
    options = ["--window-s", 60, "--out", "w.csv", "--beats", "b.csv", "--corrections", "fix.csv"]
    adgaze("hrv", "pulse.csv", *options, cwd=tmp_path)
    windows, beats = pd.read_csv(tmp_path / "w.csv"), pd.read_csv(tmp_path / "b.csv")
    assert (list(windows)[:4], list(beats)[:2]) == (
        ["file", "start_s", "end_s", "rmssd_ms"],
        ["file", "time_s"],
    )
    assert windows.reason.fillna("").tolist() == ["", "", "rejected by hand", ""]
    assert windows.rmssd_ms[0] == pytest.approx(true_rmssd_ms(BEATS_S, 0, 60), abs=1)
    assert "is an input" in adgaze("hrv", "pulse.csv", "--beats", "pulse.csv", cwd=tmp_path, status=2).stderr
