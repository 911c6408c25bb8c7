from fractions import Fraction

import av
import numpy as np
import pytest
from numbered_clip import clicks, numbered_frame, read_number
from PIL import Image

from adgaze.configs.study import load_study
from adgaze.core.errors import UserError
from adgaze.stimuli.video import find_videos, open_video, read_frames, read_sound
from adgaze.stimuli.video.audience import read_audience_scores
from adgaze.stimuli.video.reader import still
from adgaze.stimuli.video.writer import write_video


def encode(path, codec, stamps, rate=25, **settings):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate, width=320, height=240)
        for name, value in settings.items():
            setattr(stream.codec_context, name, value)
        for number, stamp in enumerate(stamps):
            frame = av.VideoFrame.from_image(numbered_frame(number))
            frame.pts, frame.time_base = stamp, Fraction(1, rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return open_video(path)


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mp4", "libx264"),
        ("a.mkv", "libx264"),
        ("a.webm", "libvpx"),
        ("a.avi", "mpeg4"),
        ("a.ts", "libx264"),
    ],
)
def test_frames_and_their_times_in_every_container(tmp_path, name, codec):
    video = encode(tmp_path / name, codec, range(40))
    np.testing.assert_allclose(video.frame_times_s, np.arange(40) / 25, atol=1e-3)
    assert video.duration_s == pytest.approx(1.6)
    assert [read_number(Image.fromarray(pixels)) for pixels in read_frames(video)] == list(range(40))
    assert [read_number(still(video, time_s)) for time_s in (0, 0.5, 1.59)] == [0, 12, 39]


def test_uneven_frame_times_are_kept(tmp_path):
    video = encode(tmp_path / "a.mkv", "libx264", [0, 1, 2, 10, 11, 12])
    assert list(video.frame_at([0.05, 0.3, 0.4])) == [1, 2, 3]


def test_wide_pixels_give_a_wider_picture(tmp_path):
    assert encode(tmp_path / "a.mp4", "libx264", range(3), sample_aspect_ratio=Fraction(4, 3)).size_px == (
        427,
        240,
    )


def test_sound_lies_where_it_was_put(tmp_path):
    write_video(tmp_path / "a.mp4", map(numbered_frame, range(50)), Fraction(25), clicks(2, [1.2]))
    sound = read_sound(open_video(tmp_path / "a.mp4"), 48000)
    assert sound.shape == (96000, 2)
    assert np.argmax(abs(sound[:, 0]) > 0.2) / 48000 == pytest.approx(1.2, abs=0.002)


def test_a_file_that_is_no_video_is_named(tmp_path):
    (tmp_path / "a.mp4").write_text("no video")
    with pytest.raises(UserError, match="a.mp4 cannot be played"):
        open_video(tmp_path / "a.mp4")


@pytest.mark.parametrize(("name", "codec"), [("a.mkv", "mpeg4"), ("a.webm", "libvpx"), ("a.avi", "mpeg4")])
def test_a_file_that_was_not_copied_to_its_end_does_not_pass_for_a_shorter_ad(tmp_path, name, codec):
    path = encode(tmp_path / name, codec, range(100)).path
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    with pytest.raises(UserError, match=rf"{name} is cut off after \d.\d of 4.0 s"):
        open_video(path)


def test_a_video_in_another_format_is_not_passed_over(tmp_path):
    encode(tmp_path / "a.mp4", "libx264", range(3))
    (tmp_path / "Thumbs.db").touch()
    assert len(find_videos([tmp_path])) == 1
    encode(tmp_path / "b.MTS", "libx264", range(30))
    assert len(find_videos([tmp_path])) == 2
    (tmp_path / "c.GIF").touch()
    with pytest.raises(UserError, match="c.GIF is not in a format"):
        find_videos([tmp_path])


def test_scores_find_their_ads_as_macs_and_spreadsheets_leave_the_names(tmp_path):
    for name in ("Mu\u0308ller", "007", "1", "01", "spot v1"):
        encode(tmp_path / f"{name}.mp4", "libx264", range(3))
    (tmp_path / "study.toml").write_text('[video]\nads = "."\naudience_scores = "scores.csv"')

    def scores(rows):
        (tmp_path / "scores.csv").write_text(f"video,score\n{rows}", "utf-8")
        return read_audience_scores(study := load_study(tmp_path), study.blocks[0]).to_dict()

    assert scores("MÜLLER.mp4,1\n7,2\n1,3\n01,4") == {"Müller": 1, "007": 2, "1": 3, "01": 4}
    for unclear in ("001", "spot v1.2"):
        with pytest.raises(UserError, match="is not one of the study's ads"):
            scores(f"{unclear},1")
