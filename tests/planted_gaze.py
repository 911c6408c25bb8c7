"""Gaze with known truth, made without any of the product's code."""

import numpy as np
import pandas as pd


def planted_gaze(
    seconds=60.0, rate_hz=60.0, noise_deg=0.15, seed=0, *, pursuit_deg_s=0.0, jitter=0.0, amplitude_deg=3.0
):
    """Times, positions in degrees (n x 2) and each fixation's onset, offset, x and y.

    Fixations last at least 80 ms and lie at least 1 degree apart. `noise_deg` is per axis, and
    `jitter` moves each sample by up to that share of an interval.
    """
    rng = np.random.default_rng(seed)
    knots, truth, now, here = [], [], 0.0, np.zeros(2)
    while now < seconds:
        duration = max(rng.lognormal(np.log(0.23), 0.4), 0.08) * (3 if pursuit_deg_s else 1)
        there = here + _inward(here, pursuit_deg_s * duration, rng)
        knots += [(now, *here), (now + duration, *there)]
        truth.append((now, now + duration, *(here + there) / 2))
        amplitude = np.clip(rng.lognormal(np.log(amplitude_deg), 0.6), 1, 15)
        now, here = now + duration + 0.021 + 0.0022 * amplitude, there + _inward(there, amplitude, rng)
    knots = np.array(knots)
    time = np.arange(int(knots[-1, 0] * rate_hz)) / rate_hz
    time += rng.uniform(-jitter, jitter, len(time)) / rate_hz
    # Saccades, which start at the odd knots, speed up and slow down smoothly.
    whole, part = np.divmod(np.interp(time, knots[:, 0], np.arange(len(knots))), 1)
    place = whole + np.where(whole % 2, (1 - np.cos(np.pi * part)) / 2, part)
    position = np.column_stack([np.interp(place, np.arange(len(knots)), axis) for axis in knots.T[1:]])
    return time, position + rng.normal(0, noise_deg, position.shape), np.array(truth)


def _inward(start, length, rng):
    """A step in any direction, or towards the centre from far out."""
    angle = rng.uniform(0, 2 * np.pi)
    if np.hypot(*start) + length > 12:
        angle = np.arctan2(*-start[::-1]) + rng.normal(0, 0.4)
    return length * np.array([np.cos(angle), np.sin(angle)])


def planted_cohort(viewers=16, seconds=30.0, share=0.3, *, video=0, seed=0, rate_hz=60, lost=0.05):
    """Two viewings of a video whose gaze scatters for `share` of the time, as a table of samples.

    `video` fixes the scenes and `seed` the people, who differ in offset, lag and how often they stray.
    """
    scenes, rng = np.random.default_rng([video, 1]), np.random.default_rng([video, seed, 2])
    time = np.arange(round(seconds * rate_hz)) / rate_hz
    count = int(np.ceil(seconds / 1.5))
    target = scenes.normal((960, 540), (130, 80), (count, 2))
    spread = scenes.uniform(20, 70, count)
    spread[scenes.permutation(count)[: round(share * count)]] = 350
    paths = []
    for _ in range(viewers):
        offset, lag, strays = rng.normal(0, 20, 2), rng.uniform(0.1, 0.3), rng.beta(1, 12)
        for _ in range(2):
            onsets = np.r_[0, np.cumsum(rng.gamma(4, 0.09, int(seconds * 5) + 9))]
            scene = np.clip((onsets - lag) / 1.5, 0, count - 1).astype(int)
            away = np.where(rng.random(len(onsets)) < strays, 300, spread[scene])
            places = target[scene] + offset + away[:, None] * rng.normal(size=(len(onsets), 2))
            fixation = np.searchsorted(onsets, time, "right") - 1
            path = places[fixation] + rng.normal(0, 6, (len(time), 2))
            path[(rng.random(len(onsets)) < lost)[fixation]] = np.nan
            paths.append(path)
    x, y = np.concatenate(paths).T
    return pd.DataFrame(
        {
            "participant": np.repeat([f"p{one:04}" for one in range(viewers)], 2 * len(time)),
            "viewing": np.tile(np.repeat([1, 2], len(time)), viewers),
            "time_s": np.tile(time, 2 * viewers),
            "x_px": x,
            "y_px": y,
        }
    )


def mixed_audience(viewers, seconds, following=0.6, seed=0):
    """One viewing at 20 Hz, with 40 px to a degree. People differ in how often they look at the target."""
    rng = np.random.default_rng(seed)
    time_s = np.arange(round(20 * seconds)) / 20
    look = (time_s * 2.5).astype(int)
    shape = viewers, look[-1] + 1
    inclination = rng.beta(6 * following, 6 * (1 - following), (viewers, 1))
    follows = (rng.random(shape) < inclination)[:, look, None]
    target = np.column_stack([960 + 500 * np.sin(time_s * 1.5), 540 + 200 * np.cos(time_s)])
    elsewhere = rng.uniform((100, 100), (1820, 980), (*shape, 2))[:, look]
    gaze = np.where(follows, target, elsewhere) + rng.normal(0, 25, (viewers, 1, 2))
    gaze += rng.normal(0, 10, gaze.shape)
    gaze[rng.random(gaze.shape[:2]) < 0.05] = np.nan
    columns = {"participant": np.repeat(np.arange(viewers), len(time_s)), "viewing": 1}
    columns |= {
        "time_s": np.tile(time_s, viewers),
        "x_px": gaze[..., 0].ravel(),
        "y_px": gaze[..., 1].ravel(),
    }
    return pd.DataFrame(columns)
