"""An ECG drawn from known beats."""

import numpy as np

# Waves as height in mV, time from the R peak and width in seconds.
NORMAL = ((0.15, -0.17, 0.025), (-0.1, -0.03, 0.008), (1.0, 0, 0.01), (-0.25, 0.03, 0.009), (0.3, 0.26, 0.05))
VENTRICULAR = ((-1.4, 0, 0.028), (0.6, 0.24, 0.06))
SHAPES = {
    "normal": NORMAL,
    "tall T waves": (*NORMAL[:-1], (1.8, 0.26, 0.045)),
    "left bundle branch block": ((0.9, 0, 0.018), (0.75, 0.055, 0.02), (-0.4, 0.3, 0.06)),
    "right bundle branch block": (
        (0.6, -0.06, 0.009),
        (-0.4, -0.032, 0.01),
        (1, 0, 0.016),
        (-0.2, 0.24, 0.05),
    ),
    "R and S alike": ((1, 0, 0.01), (-1.0, 0.035, 0.01), (0.3, 0.26, 0.05)),
}


def sinus_beats(duration_s=120, bpm=70, seed=0):
    """Beats that swing with the breath, and a little by chance."""
    rng, count = np.random.default_rng(seed), int(1.1 * duration_s * bpm / 60)
    swings = 0.04 * np.sin(2 * np.pi * np.arange(count) * 15 / bpm) + rng.normal(0, 0.012, count)
    beats_s = np.cumsum(60 / bpm * (1 + swings))
    return beats_s[beats_s < duration_s - 0.4]


def draw(time_s, beats_s, waves=NORMAL, noise_mv=0.01):
    ecg = np.random.default_rng(1).normal(0, noise_mv, len(time_s))
    for beat_s in beats_s:
        near = slice(*np.searchsorted(time_s, [beat_s - 0.4, beat_s + 0.7]))
        breath = 1 + 0.1 * np.sin(1.5 * beat_s)
        for height_mv, at_s, width_s in waves:
            ecg[near] += breath * height_mv * np.exp(-0.5 * ((time_s[near] - beat_s - at_s) / width_s) ** 2)
    return ecg


def rmssd_ms(beats_s):
    return 1000 * np.sqrt(np.mean(np.diff(beats_s, 2) ** 2))


def polar_stamps(time_s, dated_back=False):
    """A Polar H10's packets of 73 samples, stamped when they arrive some tens of ms late."""
    packet = np.arange(len(time_s)) // 73
    last_s = time_s[np.minimum(73 * packet + 72, len(time_s) - 1)]
    late_s = np.random.default_rng(2).exponential(0.02, packet[-1] + 1)[packet]
    if dated_back:
        return np.maximum.accumulate(time_s + late_s)
    return last_s + late_s + np.arange(len(time_s)) % 73 * 2e-5
