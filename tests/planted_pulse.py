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


def with_early_beats(beats_s, every, share, pause=1.0):
    """Each `every`th beat comes `share` of an interval early, and `pause` of that is made up by the next."""
    intervals_s = np.diff(beats_s)
    early = np.arange(3, len(intervals_s) - 1, every)
    leads_s = share * intervals_s[early]
    intervals_s[early] -= leads_s
    intervals_s[early + 1] += pause * leads_s
    return beats_s[0] + np.r_[0, np.cumsum(intervals_s)]


def in_packets(
    time_s, packet_s=0.1, lost=0.0, stall_s=0.0, stalls=0.01, jitter_s=0.004, dated_back=False, seed=0
):
    """Which samples arrive, and their stamps: their packet's arrival, or dated back from it."""
    rng = np.random.default_rng(seed)
    packets = (time_s / packet_s + 1e-9).astype(int)
    count = packets[-1] + 1
    delays_s = rng.exponential(jitter_s, count) + stall_s * (rng.random(count) < stalls)
    stamps_s = np.maximum.accumulate((np.arange(count) + 1) * packet_s + delays_s)[packets]
    if dated_back:
        stamps_s -= time_s[np.searchsorted(packets, packets, "right") - 1] - time_s
    arrived = (rng.random(count) >= lost)[packets]
    return arrived, stamps_s[arrived]
