"""Masters that play from a copy: the copy, the session that plays it, and the browser."""

import io
import os
import shutil
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from first_block import web_of
from masters import INTERLACED, PQ, QUIET_X265, RATE_HZ, flat, numbered, tone, write_master, ycbcr_frame
from numbered_clip import clicks, read_number
from PIL import Image, ImageGrab
from playwright.sync_api import Error
from sittings import copy_study
from web_studies import web_study

from adgaze.configs.rig import Rig
from adgaze.configs.study import load_study
from adgaze.core.errors import UserError
from adgaze.core.session import read_session
from adgaze.experiment.blocks.web.playback import prepare_creatives
from adgaze.stimuli.video import copies as video_copy
from adgaze.stimuli.video import open_video, read_frames, read_sound
from adgaze.stimuli.video.copies import screen_copy
from adgaze.stimuli.video.writer import write_video
from adgaze.stimuli.web import content
from adgaze.stimuli.web.content import WebPage
from adgaze.stimuli.web.experiences import built_in
from adgaze.stimuli.web.site_server import SiteServer, page_request, view_of

SCREEN_PX = (1280, 720)
MAGENTA, GREEN = (255, 0, 255), (0, 168, 98)
EXPERIENCE = "desktop-video-muted"
FAST_X264 = {"preset": "ultrafast"}
# A file's name, codec, pixels and size; how it is written; and the size of its copy.
MASTERS = {
    "4K": ("a.mp4", "libx264", "yuv420p", (3840, 2160), {"options": FAST_X264}, (1280, 720)),
    "interlaced MXF": ("a.mxf", "mpeg2video", "yuv422p", (320, 240), {"options": INTERLACED}, (320, 240)),
    "HDR": ("a.mp4", "libx265", "yuv420p10le", (320, 240), {"options": QUIET_X265, **PQ}, (320, 240)),
    "ProRes": ("a.mov", "prores", "yuv422p10le", (320, 240), {"rate": Fraction(24000, 1001)}, (320, 240)),
    "anamorphic": (
        "a.ts",
        "libx264",
        "yuv420p",
        (720, 576),
        {"sample_aspect_ratio": Fraction(64, 45)},
        (1024, 576),
    ),
    "uneven": ("a.mkv", "ffv1", "yuv420p", (320, 240), {"stamps": [5, 6, 7, 20, 21, 22]}, (320, 240)),
}


@pytest.mark.parametrize("kind", MASTERS)
def test_a_copy_has_its_masters_frames_at_their_times(tmp_path, kind):
    name, codec, pixels, size_px, settings, copy_px = MASTERS[kind]
    master = open_video(write_master(tmp_path / name, codec, numbered(6, size_px, pixels), **settings))
    played = screen_copy(master, SCREEN_PX, tmp_path / "cache")
    with av.open(played.path) as container:
        frames = list(container.decode(video=0))
    assert [read_number(frame.to_image()) for frame in frames] == list(range(6))
    assert {(one.width, one.height, one.format.name, one.interlaced_frame) for one in frames} == {
        (*copy_px, "yuv420p", False)
    }
    stamps = np.array(settings.get("stamps", range(6)))
    times_s = (stamps - stamps[0]) / float(settings.get("rate", 25))
    np.testing.assert_allclose([frame.time for frame in frames], times_s, atol=1e-4)
    np.testing.assert_allclose(played.frame_times_s, times_s, atol=1e-4)
    assert played.path != master.path and played.duration_s == master.duration_s


def test_a_copy_has_the_sound_on_time(tmp_path):
    tracks = [("pcm_s24le", "mono", [clicks(1, [time_s], RATE_HZ)]) for time_s in (0.2, 0.6)]
    master = open_video(write_master(tmp_path / "a.mxf", "mpeg2video", numbered(25), tracks=tracks))
    played = screen_copy(master, SCREEN_PX, tmp_path)
    master.path.unlink()  # playing must not have to read through the master
    assert np.argmax(abs(read_sound(played, 44100)) > 0.2, axis=0) / 44100 == pytest.approx(
        [0.2, 0.6], abs=0.001
    )


def test_a_copy_is_made_once_for_each_content_and_screen(tmp_path):
    def copy(name, screen_px=(320, 180)):
        path = screen_copy(open_video(tmp_path / name), screen_px, tmp_path / "cache").path
        return path, path.stat().st_mtime_ns

    write_master(tmp_path / "a.mp4", "libx264", numbered(5, (640, 360)))
    first = copy("a.mp4")
    assert copy("a.mp4", (640, 360))[0] == tmp_path / "a.mp4"
    shutil.copyfile(tmp_path / "a.mp4", tmp_path / "renamed.mp4")
    assert copy("renamed.mp4") == first and copy("a.mp4", (160, 90))[0] != first[0]
    write_master(tmp_path / "a.mp4", "libx264", numbered(7, (640, 360)))
    assert len(list(read_frames(open_video(copy("a.mp4")[0])))) == 7
    os.truncate(first[0], first[0].stat().st_size // 2)
    assert len(list(read_frames(open_video(copy("renamed.mp4")[0])))) == 5


@pytest.mark.parametrize(
    ("trouble", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), UserError)],
)
def test_an_interrupted_copy_leaves_nothing(tmp_path, monkeypatch, trouble, raised):
    def interrupted(frames, *_):
        yield next(frames)
        raise trouble

    master = open_video(write_master(tmp_path / "a.mkv", "ffv1", numbered(5)))
    monkeypatch.setattr(video_copy, "track", interrupted)
    with pytest.raises(raised):
        screen_copy(master, SCREEN_PX, tmp_path / "cache")
    assert not list((tmp_path / "cache/videos").iterdir())


@pytest.mark.longer
def test_a_session_plays_the_copy_and_logs_the_master(small_video_study, tmp_path, display, adgaze):
    edits = [('"stimuli/fillers"', "[]"), ("audience_scores = ", "# "), ('"stimuli/ads"', '"ads"')]
    folder = copy_study(small_video_study, tmp_path / "study", *edits)
    (folder / "ads").mkdir()
    write_master(folder / "ads/spot.mxf", "mpeg2video", [*numbered(1, (3840, 2160))] * 50)
    assert "spot.mxf plays from a copy for this screen, of 1920 x 1080" in adgaze("check", folder).stdout
    # The master is black, so magenta on the screen can only come from the copy.
    [copy] = (load_study(folder).cache_folder / "videos").iterdir()
    write_video(copy, iter([Image.new("RGB", (64, 36), MAGENTA)] * 50), Fraction(25))
    command = [sys.executable, "-m", "adgaze.cli", "run", folder, "--participant", "one", "--short"]
    was_shown = False
    with subprocess.Popen(command) as run:
        while run.poll() is None and not was_shown:
            was_shown = is_near(ImageGrab.grab(xdisplay=os.environ["DISPLAY"]).getpixel((640, 360)), MAGENTA)
            time.sleep(0.1)
    assert was_shown and run.returncode == 0
    scenes = read_session(folder / "simulated/rehearsals/one.h5")["scenes"].query("stimulus == 'spot'")
    assert set(zip(scenes["source_width_px"], scenes["source_height_px"], strict=True)) == {(3840, 2160)}
    np.testing.assert_allclose(scenes["media_time_s"], scenes["frame"] / 25)


def is_near(pixel, colour):
    return bool(abs(np.subtract(pixel[:3], colour)).max() <= 6)


def video_study(tmp_path_factory):
    """Returns the study, and the folder of its one advertiser, which lacks its video."""
    study = web_study(tmp_path_factory, ["library"], experiences=[EXPERIENCE], design="single")
    creatives = study.folder / "stimuli/creatives"
    for other in ("brewhollow", "mintaro"):
        shutil.rmtree(creatives / other)
    (creatives / "nuvexa/video.mp4").unlink()
    return study, creatives / "nuvexa"


def write_creative(path, codec="libx265", pixels="yuv420p", sound="aac", **settings):
    frames = [ycbcr_frame(flat(np.divide(GREEN, 255), (1280, 720)), pixels=pixels)] * 25
    return write_master(path, codec, frames, tracks=[(sound, "stereo", [tone(440)] * 2)], **settings)


def video_box(tab):
    return tab.locator("video").bounding_box()


def build_page(browser, study, swapped_video=None):
    tab = browser.new_page(viewport={"width": 1920, "height": 1080})
    site, view = SiteServer(tab), view_of(web_of(study), Rig().screen.geometry, "desktop")
    order = page_request(
        web_of(study), view, WebPage(EXPERIENCE, "library", "nuvexa"), built_in()[EXPERIENCE]
    )
    if swapped_video:
        [reel] = order.spec["reels"].values()
        (name,) = [name for name in order.files if reel["urls"][0].endswith(name)]
        order.files[name] = swapped_video
    site.open()
    site.build(order)
    return tab


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("video.mp4", {"options": QUIET_X265}),
        ("video.mov", {"codec": "prores", "pixels": "yuv422p10le", "sound": "pcm_s24le"}),
    ],
    ids=["H.265", "ProRes"],
)
def test_the_browser_shows_a_creative_that_it_cannot_decode(tmp_path_factory, browser, name, settings):
    study, advertiser = video_study(tmp_path_factory)
    write_creative(advertiser / name, **settings)
    prepare_creatives(web_of(study), Rig())
    [copy] = (study.cache_folder / "videos").glob("*.mp4")
    tab = build_page(browser, study)
    assert [*(study.cache_folder / "videos").glob("*.mp4")] == [copy]
    tab.evaluate("site.start()")
    tab.evaluate("y => { document.querySelector('#scroller').scrollTop = y }", video_box(tab)["y"] - 300)
    tab.wait_for_function("document.querySelector('video').currentTime > 0.3")
    shot = Image.open(io.BytesIO(tab.screenshot(clip=video_box(tab))))
    assert is_near(shot.getpixel((shot.width // 2, shot.height // 4)), GREEN)
    assert "video_failed" not in tab.evaluate("site.drain()")
    tab.close()


def test_sound_without_a_picture_does_not_pass_for_a_video(tmp_path_factory, browser):
    study, advertiser = video_study(tmp_path_factory)
    # No browser decodes this picture, while some have hardware for H.265.
    master = write_creative(advertiser / "video.mp4", "mpeg2video")
    with pytest.raises(Error, match="cannot be decoded"):
        build_page(browser, study, master)


def test_a_browser_that_lacks_the_codec_is_found_beforehand(tmp_path_factory, browser, monkeypatch):
    study, advertiser = video_study(tmp_path_factory)
    write_creative(advertiser / "video.mp4", "mpeg2video")
    monkeypatch.setattr(content, "browser_copy", lambda video, *_: video)
    with pytest.raises(UserError, match=r"does not play .*video\.mp4"):
        prepare_creatives(web_of(study), Rig())


def test_a_video_that_stops_playing_interrupts_its_trial(tmp_path_factory, tmp_path, display):
    study, advertiser = video_study(tmp_path_factory)
    write_creative(advertiser / "video.mp4", options=QUIET_X265)
    reader = Path(__file__).parents[1] / "stalled_video_reader.py"
    subprocess.run([sys.executable, reader, tmp_path, f"stalled|{study.folder}|{EXPERIENCE}"], check=True)
    session = read_session(tmp_path / "0.h5")
    assert list(session.trials["outcome"]) == ["interrupted"]
    assert list(session.events("browser_problem")["reason"]) == ["unable to play the video"]
