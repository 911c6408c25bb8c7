"""Pulse waves with known beats, made without any of the product's code."""

import numpy as np


def planted_beats(bpm=70, rmssd_ms=40, duration_s=125, seed=0, breath_hz=0.25):
    """Beat times that swing with breathing and by chance."""
    rng = np.random.default_rng(seed)
    count = np.arange(int(duration_s * bpm / 60) + 4)
    swing = np.sin(2 * np.pi * breath_hz * count * 60 / bpm) + 0.3 * rng.normal(size=len(count))
    return np.cumsum(60 / bpm + swing * rmssd_ms / 1000 / np.diff(swing).std()) - 60 / bpm - 0.4


def planted_wave(beats_s, time_s, hump=0.4, noise=0.003, breathing=0.1, seed=0):
    """A systolic peak at each beat and a second hump after it, on a wandering baseline."""
    rng = np.random.default_rng(seed)
    size = min(np.median(np.diff(beats_s)) / 0.85, 1.2)
    wave = 0.2 * np.sin(1.1 * time_s) + noise * rng.normal(size=len(time_s))
    for beat_s in beats_s:
        near = slice(*np.searchsorted(time_s, (beat_s - 0.5, beat_s + 1.2)))
        lag = (time_s[near] - beat_s) / size
        pulse = np.exp(-0.5 * (lag / np.where(lag < 0, 0.065, 0.1)) ** 2)
        pulse += hump * np.exp(-0.5 * ((lag - 0.3) / np.where(lag < 0.3, 0.07, 0.15)) ** 2)
        wave[near] += (1 + breathing * np.sin(1.5 * beat_s)) * pulse
    return wave


def true_rmssd_ms(beats_s, start_s, end_s):
    return 1000 * np.sqrt(np.mean(np.diff(beats_s[(beats_s >= start_s) & (beats_s < end_s)], 2) ** 2))
