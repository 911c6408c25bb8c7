"""Colours, sound and endings of the files that clients deliver, against the standards' own numbers."""

from contextlib import closing
from pathlib import Path

import av
import numpy as np
import pytest
from first_block import videos_of
from masters import (
    BT601,
    BT709,
    BT2020,
    HLG,
    INTERLACED,
    PQ,
    QUIET_X265,
    RATE_HZ,
    flat,
    numbered,
    tone,
    write_master,
    ycbcr_frame,
)
from numbered_clip import read_number
from PIL import Image

from adgaze.configs.rig import Rig
from adgaze.configs.study import load_study
from adgaze.core.errors import UserError
from adgaze.experiment.session.preflight import prepare_videos
from adgaze.stimuli.video import open_video, read_frames, read_sound
from adgaze.stimuli.video.copies import browser_copy
from adgaze.stimuli.video.reader import FrameReader, still
from adgaze.stimuli.video.writer import write_video

GREEN = np.array([0, 168, 98])
# Numbered pictures, each but the last held for five frames by empty packets. PyAV has no Theora encoder.
REPEATS = Path(__file__).parents[1] / "data" / "repeats.ogv"


def middles(path):
    """The middle pixel as the window gets it, as the editor and the report do, in a copy and in a replay."""
    video = open_video(path)
    copy = browser_copy(video, (64, 64), path.parent / "cache")
    with closing(FrameReader(video)) as reader:
        replayed = reader.pixels(0, (98, 55))
    pictures = next(read_frames(video)), np.asarray(still(video, 0, 64)), next(read_frames(copy)), replayed
    return np.array([one[len(one) // 2, one.shape[1] // 2, :3] for one in pictures], int)


@pytest.mark.parametrize(
    ("size_px", "matrix", "tags"),
    [
        pytest.param((1280, 720), BT709, {}, id="untagged HD"),
        pytest.param((1280, 536), BT709, {}, id="untagged widescreen HD"),
        pytest.param((720, 1280), BT709, {}, id="untagged upright HD"),
        pytest.param((720, 576), BT601, {}, id="untagged SD"),
        pytest.param((1280, 720), BT601, {"colorspace": 6}, id="HD tagged 601"),
        pytest.param((320, 180), BT709, {"colorspace": 1}, id="SD tagged 709"),
        pytest.param((1280, 720), BT709, {"color_range": 2}, id="untagged full range"),
        pytest.param((320, 180), BT709, {"colorspace": 1, "color_range": 2}, id="709 full range"),
    ],
)
@pytest.mark.parametrize(("codec", "pixels"), [("libx264", "yuv420p"), ("ffv1", "yuv422p10le")])
def test_a_brand_colour_is_shown_as_it_was_made(tmp_path, size_px, matrix, tags, codec, pixels):
    frame = ycbcr_frame(flat(GREEN / 255, size_px), matrix, pixels, tags.get("color_range") == 2)
    assert abs(middles(write_master(tmp_path / "a.mkv", codec, [frame], **tags)) - GREEN).max() <= 3


def test_our_own_files_are_bt709_and_say_so(tmp_path):
    write_video(tmp_path / "a.mp4", iter([Image.new("RGB", (64, 48), (255, 0, 0))] * 2), 25, fine=True)
    with av.open(tmp_path / "a.mp4") as container:
        frame = next(container.decode(video=0))
    assert (frame.colorspace, frame.color_range) == (1, 1)
    assert [bytes(plane)[0] for plane in frame.planes] == pytest.approx([63, 102, 240], abs=1)


def hdr_colour(tmp_path, signal, tags):
    frame = ycbcr_frame(flat(signal, (128, 72)), BT2020, "yuv420p10le")
    path = tmp_path / f"{len(list(tmp_path.iterdir()))}.mp4"
    found = middles(write_master(path, "libx265", [frame], options=QUIET_X265 | {"crf": "4"}, **tags))
    assert np.ptp(found, axis=0).max() <= 4
    return found[0]


# ITU-R BT.2408, table 1: the signals of an 18% grey card (26 cd/m2) and of white (203 cd/m2).
@pytest.mark.parametrize(("tags", "grey", "white"), [(PQ, 0.38, 0.58), (HLG, 0.38, 0.75)], ids=["PQ", "HLG"])
def test_hdr_keeps_its_mid_tones_and_its_highlights_stay_apart(tmp_path, tags, grey, white):
    greys = [hdr_colour(tmp_path, [signal] * 3, tags) for signal in (0, grey, white, white + 0.1, 1)]
    assert np.ptp(greys, axis=1).max() <= 2
    black, card, paper, highlight, peak = np.array(greys)[:, 1]
    assert black == 0 and card == pytest.approx(255 * (26 / 203) ** (1 / 2.4), abs=2)
    assert 220 < paper < highlight - 5 and highlight < peak and peak > 245


def test_an_ordinary_colour_in_an_hdr_master_comes_back(tmp_path):
    to_bt2020 = [
        [0.6274, 0.3293, 0.0433],
        [0.0691, 0.9195, 0.0114],
        [0.0164, 0.0880, 0.8956],
    ]  # ITU-R BT.2087
    orange = np.array([180, 110, 60])
    power = (to_bt2020 @ (orange / 255) ** 2.4 * 203 / 10000) ** (2610 / 16384)
    signal = ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    assert abs(hdr_colour(tmp_path, signal, PQ) - orange).max() <= 3


def levels(sound, *frequencies_hz):
    """Of each tone, in left and right."""
    middle = sound[RATE_HZ // 4 : 3 * RATE_HZ // 4]
    return abs(np.fft.rfft(middle, axis=0))[[hz // 2 for hz in frequencies_hz]] * 2 / len(middle)


def sound_of(path, tracks):
    codec = "mpeg2video" if path.suffix == ".mxf" else "mpeg4"
    return read_sound(open_video(write_master(path, codec, numbered(25), tracks=tracks)), RATE_HZ)


def test_loud_surround_sound_does_not_clip(tmp_path):
    sound = sound_of(tmp_path / "a.mkv", [("flac", "5.1", [tone(440, 0.7)] * 6)])
    assert abs(sound).max() <= 1
    np.testing.assert_allclose(levels(sound, 440, 1320), [[1, 1], [0, 0]], atol=0.002)


TONES_HZ = (400, 600, 1000, 60, 1400, 1800)
SURROUND = [tone(hz, 0.2) for hz in TONES_HZ]
SILENCE = tone(0)
STEREO_MIX = [(1, 0), (0, 1), (0, 0), (0, 0), (0, 0), (0, 0)]
SURROUND_MIX = [(1, 0), (0, 1), (0.707, 0.707), (0, 0), (0.707, 0), (0, 0.707)]  # ITU-R BS.775


def separate(channels, names=("mono",) * 8):
    return [("pcm_s24le", name, [one]) for name, one in zip(names, channels, strict=False)]


@pytest.mark.parametrize(
    ("name", "tracks", "mix"),
    [
        pytest.param("a.mkv", [("flac", "5.1", SURROUND)], SURROUND_MIX, id="one 5.1 track"),
        pytest.param("a.mxf", [("pcm_s24le", "5.1", SURROUND)], SURROUND_MIX, id="one track in MXF"),
        pytest.param("a.mxf", separate(SURROUND[:2]), STEREO_MIX, id="left and right"),
        pytest.param("a.mxf", separate(SURROUND[:2] + [SILENCE] * 6), STEREO_MIX, id="with empty tracks"),
        pytest.param("a.mxf", separate(SURROUND + SURROUND[:2]), SURROUND_MIX, id="5.1, then stereo"),
        pytest.param("a.mxf", separate(SURROUND[:2] + SURROUND), STEREO_MIX, id="stereo, then 5.1"),
        pytest.param(
            "a.mov",
            separate([SURROUND[n] for n in (0, 2, 1, 4, 5, 3)], ("FL", "FC", "FR", "BL", "BR", "LFE")),
            SURROUND_MIX,
            id="labelled, in film order",
        ),
    ],
)
def test_every_channel_reaches_its_side_at_its_level(tmp_path, name, tracks, mix):
    np.testing.assert_allclose(levels(sound_of(tmp_path / name, tracks), *TONES_HZ) / 0.2, mix, atol=0.01)


def test_interlaced_frames_show_one_moment_everywhere(tmp_path):
    def bar(field):
        picture = np.zeros((96, 320, 3))
        picture[:, 8 * field : 8 * field + 32] = 1
        return picture

    def woven(number):
        picture = bar(2 * number)
        picture[1::2] = bar(2 * number + 1)[1::2]
        return ycbcr_frame(picture, pixels="yuv422p")

    options = INTERLACED | {"b": "20M"}
    video = open_video(write_master(tmp_path / "a.mxf", "mpeg2video", map(woven, range(12)), options=options))
    copy = browser_copy(video, (320, 96), tmp_path / "cache")
    stills = [np.asarray(still(video, number / 25)) for number in range(12)]
    for pictures in (list(read_frames(video)), list(read_frames(copy)), stills):
        assert len(pictures) == 12
        for number, picture in list(enumerate(pictures))[1:-1]:
            assert abs(picture[8:-8, :, :3] / 255 - bar(2 * number)[8:-8]).max() < 0.3


def test_theora_frames_that_repeat_are_frames():
    video = open_video(REPEATS)
    numbers = [read_number(Image.fromarray(pixels)) for pixels in read_frames(video)]
    assert numbers == [frame // 5 for frame in range(46)]
    np.testing.assert_allclose(video.frame_times_s, np.arange(46) / 25)
    assert read_number(still(video, 0.58)) == 2


def noisy(path, codec, sound_codec):
    """Noise makes frames of many packets each, as real pictures are."""
    rng = np.random.default_rng(0)
    frames = (ycbcr_frame(rng.random((96, 128, 3))) for _ in range(50))
    return write_master(path, codec, frames, tracks=[(sound_codec, "stereo", [tone(440, duration_s=2)] * 2)])


@pytest.mark.parametrize(
    ("name", "codecs", "block_bytes"),
    [
        ("a.ts", ("libx264", "aac"), 4096),
        ("a.ts", ("libx264", "aac"), 188),
        ("a.m2ts", ("mpeg2video", "ac3"), 4096),
        ("a.mpg", ("mpeg1video", "mp2"), 4096),
        ("a.vob", ("mpeg2video", "ac3"), 2048),
        ("a.wmv", ("wmv2", "pcm_s16le"), 4096),
        ("a.mxf", ("mpeg2video", "pcm_s16le"), 4096),
        ("a.flv", ("libx264", "aac"), 4096),
        ("a.ogv", ("libvpx", "libopus"), 4096),
    ],
)
def test_half_a_copy_is_refused_and_the_whole_is_not(tmp_path, name, codecs, block_bytes):
    whole = noisy(tmp_path / name, *codecs).read_bytes()
    assert len(open_video(tmp_path / name).frame_times_s) == 50
    for share in (0.4, 0.5, 0.6):
        part = whole[: int(share * len(whole)) // block_bytes * block_bytes]
        # Windows gives the copy its full size before it fills it.
        for kind, data in (("short", part), ("blank", part.ljust(len(whole), b"\0"))):
            (path := tmp_path / f"{kind}{share}{name}").write_bytes(data)
            with pytest.raises(UserError, match=f"{path.name} .*Copy or export it again"):
                open_video(path)


def test_a_cut_file_that_people_have_watched_is_analysed_but_not_shown_again(tmp_path):
    path = noisy(tmp_path / "a.ts", "libx264", "aac")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 8192 * 4096])
    (tmp_path / "study.toml").write_text('[video]\nads = "."')
    assert 20 < len(videos_of(load_study(tmp_path))[0]["a"].frame_times_s) < 30
    with pytest.raises(UserError, match="a.ts is cut off"):
        prepare_videos(load_study(tmp_path), Rig())
