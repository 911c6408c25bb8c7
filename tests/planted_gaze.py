"""Gaze with known fixations, made without any of the product's code."""

import numpy as np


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
