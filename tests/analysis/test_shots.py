"""Shots in videos with planted transitions, and in real clips."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.ndimage import gaussian_filter
from vision_scoring import score_transitions

from adgaze.core.errors import UserError
from adgaze.stimuli.video.shots import find_shots
from adgaze.stimuli.video.writer import write_video


def scene(seed, frames=30, speed_px=1, level=1.0):
    """A pan across a landscape with both coarse and fine detail."""
    noise = np.random.default_rng(seed).normal(size=(2, 72, 900, 3))
    coarse, fine = (
        gaussian_filter(one, (blur, blur, 0)) * blur for one, blur in zip(noise, (9, 2), strict=True)
    )
    landscape = level * np.clip(128 + 150 * coarse + 60 * fine, 0, 255)
    return [landscape[:, at * speed_px : at * speed_px + 128] for at in range(frames)]


def faded(frames, colour=0):
    return [
        colour + (frame - colour) * share
        for frame, share in zip(frames, np.linspace(1, 0, len(frames)), strict=True)
    ]


def dissolve():
    one, other = scene(1, 50), scene(2, 50)
    shares = np.linspace(0, 1, 20)
    blend = [a + (b - a) * share for a, b, share in zip(one[30:], other[:20], shares, strict=True)]
    return one[:30] + blend + other[20:]


def through(colour):
    one, other = scene(1, 45), scene(2, 45)
    return one[:30] + faded(one[30:], colour) + faded(other[14::-1], colour)[::-1] + other[15:]


def wipe():
    one, other = scene(1, 42), [frame * (1, 0.6, 0.3) for frame in scene(2, 42)]
    wiped = [np.hstack([other[at][:, : 10 * at], one[30 + at][:, 10 * at :]]) for at in range(12)]
    return one[:30] + wiped + other[12:]


def flashes():
    frames = scene(1, 90)
    for at, added in {20: 255, 40: 120, 41: 60, 60: 255, 61: 255, 62: 255}.items():
        frames[at] = np.minimum(frames[at] + added, 255)
    return frames


# The frames, where new shots begin, and how many frames the answer may be off.
PLANTED = {
    "cuts": (lambda: scene(1) + scene(2, 4) + scene(3) + scene(4, 3), [30, 34, 64], 0),
    "dark cut": (lambda: scene(1, level=0.2) + scene(2, level=0.2), [30], 0),
    "cut in fast motion": (lambda: scene(1, speed_px=12) + scene(2, speed_px=12), [30], 0),
    "sudden fast pan": (lambda: scene(1, speed_px=0) + scene(1, speed_px=24), [], 0),
    "repeated frames": (lambda: [frame for frame in scene(1, speed_px=18) for _ in range(3)], [], 0),
    "flashes": (flashes, [], 0),
    "dissolve": (dissolve, [40], 4),
    "wipe": (wipe, [36], 2),
    "fade through black": (lambda: through(0), [45], 2),
    "fade through white": (lambda: through(255), [45], 2),
    "fade in and out": (lambda: faded(scene(1, 15))[::-1] + scene(1) + faded(scene(1, 45)[30:]), [], 0),
    "one frame": (lambda: scene(1, 1), [], 0),
}


@pytest.mark.parametrize("name", PLANTED)
def test_planted_transitions(name, tmp_path):
    make, starts, tolerance = PLANTED[name]
    frames = make()
    write_video(
        tmp_path / "clip.mp4", (Image.fromarray(one.astype(np.uint8)) for one in frames), Fraction(25)
    )
    shots = find_shots(tmp_path / "clip.mp4")
    assert list(shots["first_frame"]) == pytest.approx([0, *starts], abs=tolerance)
    assert list(shots["last_frame"] + 1) == [*shots["first_frame"][1:], len(frames)]


def test_real_clips(shared):
    scores = [
        score_transitions(find_shots(video)["first_frame"][1:], pd.read_csv(video.with_suffix(".csv")))
        for video in (shared / "data/vision/shots").glob("*.mp4")
    ]
    cuts, gradual, false = np.sum(scores, axis=0)
    assert cuts >= 34 and gradual >= 10 and false <= 1


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match="no video file"):
        find_shots(tmp_path / "absent.mp4")
