"""Signals that look like another: hum, humps, quick breathing, and stamps that step back."""

import numpy as np
import pytest
from planted_pulse import in_packets, planted_beats, planted_wave, true_rmssd_ms, with_early_beats

from adgaze.analysis import UserError, detect_beats, hrv_spans, hrv_windows

STARTS_S = np.arange(0, 240, 30)
TIME_S = np.arange(0, 241, 1 / 100)


def breathing_beats(bpm, breaths_a_minute=15, depth=0.0, chance_s=0.01, seed=0):
    rng, beats_s = np.random.default_rng(seed), [0.5]
    while beats_s[-1] < 243:
        swing = depth * np.sin(2 * np.pi * breaths_a_minute / 60 * beats_s[-1])
        beats_s.append(beats_s[-1] + 60 / bpm * (1 + swing) + rng.normal(0, chance_s))
    return np.array(beats_s)


def bumps(times_s, rise_s=0.055, fall_s=0.1):
    lags_s = TIME_S[:, None] - times_s
    return np.exp(-0.5 * (lags_s / np.where(lags_s < 0, rise_s, fall_s)) ** 2).sum(axis=1)


def with_noise(wave):
    return wave + 0.1 * np.sin(1.3 * TIME_S) + np.random.default_rng(1).normal(0, 0.01, len(wave))


def truth_ms(beats_s):
    return np.array([true_rmssd_ms(beats_s, start_s, start_s + 30) for start_s in STARTS_S])


def interval_errors_ms(beats, beats_s):
    nearest = np.abs(beats.time_s.to_numpy()[:, None] - beats_s).argmin(axis=1)
    return (beats.interval_ms - 1000 * (beats_s[nearest] - beats_s[nearest - 1]))[beats.interval_ok].abs()


@pytest.mark.parametrize("rate_hz", [25.6, 49, 51.2, 52])
@pytest.mark.parametrize(("second", "third"), [(0.05, 0), (0.3, 0), (0.3, 0.15), (0.6, 0.3)])
@pytest.mark.parametrize("noise", [0, 0.03, 0.1])
def test_drifting_hum_with_harmonics_is_no_pulse(rate_hz, second, third, noise):
    time_s = np.arange(0, 240, 1 / rate_hz)
    phase = 2 * np.pi * np.cumsum(50 + 0.03 * np.sin(time_s / 9)) / rate_hz
    wave = np.sin(phase) + second * np.sin(2 * phase) + third * np.sin(3 * phase)
    wave += np.random.default_rng(0).normal(0, noise, len(wave))
    assert hrv_windows(time_s, wave).heart_rate_bpm.isna().all()


@pytest.mark.parametrize("bpm", [50, 72, 120])
@pytest.mark.parametrize("rmssd_ms", [0, 3])
def test_a_steady_heart_is_no_hum(bpm, rmssd_ms):
    wave = planted_wave(planted_beats(bpm, rmssd_ms, 245), TIME_S, breathing=0)
    np.testing.assert_allclose(hrv_windows(TIME_S, wave).heart_rate_bpm, bpm, rtol=0.01)


def test_a_heart_with_the_shape_of_hum_is_answered():
    beats_s = planted_beats(72, 20, 245)
    phase = 2 * np.pi * np.interp(TIME_S, beats_s, np.arange(len(beats_s)))
    found = hrv_windows(TIME_S, with_noise(np.sin(phase) + 0.3 * np.sin(2 * phase)))
    np.testing.assert_allclose(found.heart_rate_bpm, 72, rtol=0.01)


@pytest.mark.parametrize("bpm", [42, 45, 50, 60])
@pytest.mark.parametrize(("height", "clip"), [(0.7, 2), (0.8, 2), (0.95, 2), (0.8, 0.7)])
def test_a_slow_heart_with_a_hump_midway_is_answered(bpm, height, clip):
    beats_s = breathing_beats(bpm, chance_s=0.015, seed=bpm)
    wave = with_noise(bumps(beats_s) + height * bumps(beats_s + 30 / bpm, 0.08, 0.08))
    found = hrv_windows(TIME_S, wave.clip(max=clip))
    np.testing.assert_allclose(found.heart_rate_bpm, bpm, rtol=0.02)
    np.testing.assert_allclose(found.rmssd_ms, truth_ms(beats_s), rtol=0.2)


@pytest.mark.parametrize("seed", range(4))
def test_true_beats_that_alternate_are_not_halved(seed):
    beats_s = breathing_beats(90, chance_s=0.015, seed=seed)
    found = hrv_windows(TIME_S, with_noise(bumps(beats_s[::2]) + 0.7 * bumps(beats_s[1::2])))
    assert {*found.reason} == {"pulses alternate in shape"}


@pytest.mark.parametrize(("bpm", "breaths"), [(45, 18), (50, 20), (55, 22), (65, 24), (54, 17.5), (54, 18.5)])
@pytest.mark.parametrize("seed", range(3))
def test_breathing_every_few_beats_is_answered(bpm, breaths, seed):
    beats_s = breathing_beats(bpm, breaths, 0.08, seed=seed)
    found = hrv_windows(TIME_S, planted_wave(beats_s, TIME_S))
    np.testing.assert_allclose(found.rmssd_ms, truth_ms(beats_s), rtol=0.05)


def test_an_early_beat_amid_such_breathing_is_still_left_out():
    beats_s = breathing_beats(55, 22, 0.08)
    found = hrv_windows(TIME_S, planted_wave(with_early_beats(beats_s, 90, 0.45), TIME_S))
    assert found.rmssd_ms.notna().sum() >= 4
    assert np.nanmax(found.rmssd_ms / truth_ms(beats_s)) < 1.1


@pytest.mark.parametrize("pause", [0, 0.5, 1])
@pytest.mark.parametrize("spacings", [[3], [2, 3]])
@pytest.mark.parametrize("breaths", [12, 18])
def test_frequent_early_beats_are_not_taken_for_breathing(pause, spacings, breaths):
    intervals_s = np.diff(breathing_beats(54, breaths, 0.015))
    early = np.cumsum(np.random.default_rng(0).choice(spacings, 120))
    early = early[early < len(intervals_s) - 1]
    intervals_s[early] -= 0.17
    intervals_s[early + 1] += 0.17 * pause
    found = hrv_windows(TIME_S, planted_wave(np.cumsum(intervals_s), TIME_S))
    assert found.rmssd_ms.isna().all()


@pytest.mark.parametrize("packet_s", [1, 2])
@pytest.mark.parametrize(
    "trouble", [{}, {"jitter_s": 0.005}, {"stall_s": 1.5, "stalls": 0.04}, {"stall_s": 4, "lost": 0.02}]
)
def test_long_packets_that_are_dated_back_keep_their_intervals(packet_s, trouble):
    beats_s, time_s = planted_beats(72, 30, 245), TIME_S[:24000:4]
    arrived, stamps_s = in_packets(time_s, packet_s, dated_back=True, **{"jitter_s": 0.012} | trouble)
    beats = detect_beats(stamps_s, planted_wave(beats_s, time_s)[arrived])[2:-2]
    assert beats.interval_ok.mean() > (0.85 if "lost" in trouble else 0.99)
    assert interval_errors_ms(beats, beats_s).max() < 7


def test_a_sample_lost_during_a_stall_shifts_no_trusted_beat():
    beats_s, time_s = planted_beats(72, 30, 245), TIME_S[:24000:4]
    stalled = (time_s % 20 > 10) & (time_s % 20 < 12)
    stamps_s = time_s + np.random.default_rng(0).exponential(0.002, len(time_s))
    stamps_s = np.maximum.accumulate(np.where(stalled, time_s // 20 * 20 + 12, stamps_s))
    arrived = np.arange(len(time_s)) % 500 != 290
    beats = detect_beats(stamps_s[arrived], planted_wave(beats_s, time_s)[arrived])[2:-2]
    assert beats.interval_ok.mean() > 0.75
    assert interval_errors_ms(beats, beats_s).max() < 7


def test_stamps_that_step_far_back_cost_only_their_stretch():
    beats_s = planted_beats(72, 30, 245)
    wave, stamps_s = planted_wave(beats_s, TIME_S), TIME_S.copy()
    stamps_s[10500:11500] -= 10
    stamps_s[[4000, 20000]] = 0, 1e6
    beats = detect_beats(stamps_s, wave)
    found = hrv_spans(beats, STARTS_S, STARTS_S + 30)
    assert found.reason.tolist() == [""] * 3 + ["gap in the signal"] + [""] * 4
    assert interval_errors_ms(beats[2:-2], beats_s).max() < 3


@pytest.mark.parametrize("stamps_s", [TIME_S[::-1], np.where(TIME_S < 20, TIME_S, TIME_S - 20)])
def test_reversed_or_joined_recordings_are_refused(stamps_s):
    with pytest.raises(UserError, match="goes back"):
        detect_beats(stamps_s, planted_wave(planted_beats(duration_s=245), TIME_S))
