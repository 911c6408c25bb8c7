"""Planted flashes on either side of each limit of WCAG 2.3.1."""

import av
import numpy as np
import pytest

from adgaze.core.screen import Screen
from adgaze.stimuli.video import open_video
from adgaze.stimuli.video.flashing import check_flashing, video_flashing

BLACK, WHITE, RED = (0, 0, 0), (255, 255, 255), (255, 0, 0)
TIMES = np.arange(120) / 60


def blink(rate_hz, first=BLACK, second=WHITE, patches=(np.s_[:, :],), times=TIMES):
    """Frames of 40 x 20 degrees, at 4 pixels to the degree."""
    for time in times:
        frame = np.zeros((80, 160, 3), np.uint8)
        for patch in patches:
            frame[patch] = second if int(2 * rate_hz * time + 1e-9) % 2 else first
        yield frame


def check(frames, times=TIMES, **options):
    return check_flashing(frames, times, (40, 20), **options)


def grey(luminance):
    return (round(255 * (1.055 * luminance ** (1 / 2.4) - 0.055)),) * 3


@pytest.mark.parametrize("rate_hz", [0, 1, 2, 3, 5, 10, 30])
def test_the_rate_is_measured_and_three_is_the_limit(rate_hz):
    result = check(blink(rate_hz))
    assert (result.general_per_s, result.red_per_s, result.passed) == (rate_hz, 0, rate_hz <= 3)


@pytest.mark.parametrize(
    ("dark", "light", "passed"), [(0.3, 0.39, True), (0.3, 0.41, False), (0.81, 1, True), (0.78, 1, False)]
)
def test_contrast_and_the_darker_state(dark, light, passed):
    assert check(blink(5, grey(dark), grey(light))).passed == passed


def test_a_gradual_flash_counts():
    frames = (np.full((8, 16, 3), grey(0.3 + 0.07 * np.sin(2 * np.pi * 4 * t)), np.uint8) for t in TIMES)
    assert check(frames).general_per_s == 4


@pytest.mark.parametrize(
    ("patches", "passed"),
    [
        ([np.s_[:17, :17]], True),  # 18.1 square degrees; 0.006 sr is 19.7
        ([np.s_[-18:, -18:]], False),
        ([np.s_[:14, :14], np.s_[20:34, 20:34]], False),
        ([np.s_[:14, :14], np.s_[:14, 100:114]], True),
        ([np.s_[:7, :]], True),
    ],
)
def test_the_area_within_one_field(patches, passed):
    assert check(blink(5, patches=patches)).passed == passed


def test_a_reversing_pattern_flashes_though_its_mean_is_steady():
    board = (np.indices((20, 40)).sum(axis=0) % 2).repeat(4, 0).repeat(4, 1)[..., None].astype(bool)
    assert not check(np.where(board, frame, 255 - frame) for frame in blink(5)).passed


def test_red_flashes_need_no_change_of_luminance():
    result = check(blink(5, RED, grey(0.2126)))
    assert (result.general_per_s, result.red_per_s, result.passed) == (0, 5, False)
    assert check(blink(5, (120, 0, 0), BLACK))[:2] == (0, 5)
    assert check(blink(5, (0, 0, 255), grey(0.0722))).passed
    assert check(blink(5, (6, 0, 0), BLACK)).passed


def test_flashes_on_both_sides_of_the_seam_add_up():
    times = [0, 0.1, 0.2, 0.3, 0.4, 2.7, 2.8, 2.9]
    frames = list(blink(0.5, times=range(8)))
    assert check(frames, times).passed
    assert check(frames, times, loop_s=3).general_per_s == 4
    assert check(frames[:2], times[:2], loop_s=0.2).general_per_s == 5


def test_a_burst_in_a_video_is_found_and_placed(tmp_path):
    with av.open(tmp_path / "ad.mp4", "w") as container:
        stream = container.add_stream("mpeg4", 30)
        stream.width, stream.height = 160, 80
        for frame in blink(5, times=np.clip(np.arange(120) / 30, 2, 3)):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame)))
        container.mux(stream.encode())
    result = video_flashing(open_video(tmp_path / "ad.mp4"), Screen(1920, 1080, 527, 296, 650))
    assert (result.general_per_s, result.time_s) == (5, pytest.approx(3))
