import numpy as np
import pytest
from PIL import Image

from adgaze.stimuli.examples.filming import Frame, ShotBackdrop, Sprite, Take, jingle, write_film
from adgaze.stimuli.video import open_video, read_frames, read_sound
from adgaze.stimuli.video.reader import still


def test_a_take_with_few_frames_plays_in_a_loop(tmp_path):
    def take(levels, length):
        return Take([Frame.of(Image.new("RGB", (64, 48), (level,) * 3)) for level in levels], length)

    takes = [take([10, 30], 2), take([60, 100, 140], 71), take([], 0), take([200, 240], 2)]
    write_film(tmp_path / "a.mp4", takes, 25, jingle(3, 0))
    video = open_video(tmp_path / "a.mp4")
    shown = [frame[..., :3].mean() for frame in read_frames(video)]
    assert shown == pytest.approx([10, 30, *([60, 100, 140] * 24)[:71], 200, 240], abs=3)
    assert video.duration_s == 3
    assert np.mean(still(video, 69 / 25)) == pytest.approx(100, abs=3)
    assert 0.1 < abs(read_sound(video, 8000)).max() < 0.35


@pytest.mark.parametrize("left, top", [(8, 8), (9, 8), (8, 9), (9, 9)])
def test_a_sprite_keeps_its_place_and_colour(left, top, tmp_path):
    frame = ShotBackdrop(Image.new("RGB", (80, 48), (0, 0, 90))).view(3, 64)
    frame.paste(Sprite(Image.new("RGBA", (31, 20), (250, 200, 10, 128))), left, top)
    write_film(tmp_path / "a.mp4", [Take([frame], 2)], 25, jingle(0.08, 0))
    picture = still(open_video(tmp_path / "a.mp4"), 0)
    assert picture.getpixel((24, 18)) == pytest.approx((125, 100, 50), abs=4)
    assert picture.convert("L").point(lambda level: 255 * (level > 55)).getbbox() == (
        left,
        top,
        left + 31,
        top + 20,
    )
