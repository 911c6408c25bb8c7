"""A study from outside pictures and a video to slides, in the browser alone.

The person is a made-up LSL tracker that looks at each target, with the system's own keys.
"""

import json
import shutil
import subprocess
import sys
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress

import numpy as np
import pylsl
import pytest
from browser_hands import ChromiumHands, firefox_hands
from PIL import Image
from pptx import Presentation
from recording_helpers import eventually
from sittings import xdotool
from studio_pages import window

from adgaze.acquisition.lsl.config import configure
from adgaze.analysis import analyze
from adgaze.configs.lsl import LslSettings
from adgaze.core.presses import DOUBLE_PRESS_S
from adgaze.core.screen import Rect
from adgaze.stimuli.video.writer import write_video

SIZE_PX = np.array([1280, 720])
# Within the region that is drawn from the middle of a poster.
ON_THE_BRAND_PX = SIZE_PX / 2 + 30


def named(words, tag="button"):
    return f"//{tag}[contains(normalize-space(.), '{words}')]"


def field(title):
    return f"//label[span[@class='title' and .='{title}']]//*[self::input or self::textarea or self::select]"


class Participant:
    """Sees the screen through the console's address, once that is known."""

    def __init__(self):
        self.console, self.items, self._gone = "", [], threading.Event()
        self._threads = [threading.Thread(target=work) for work in (self._look, self._watch)]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._gone.set()
        for thread in self._threads:
            thread.join()

    def _watch(self):
        while not self._gone.wait(0.05):
            with suppress(OSError, ValueError), urllib.request.urlopen(f"{self.console}state/live") as reply:
                self.items = json.load(reply)["items"]

    def _look(self):
        configure(LslSettings())
        info = pylsl.StreamInfo("Tracker", "Gaze", 6, 60, "float32", "made-up")
        info.set_channel_labels(
            [f"{eye}_{what}" for eye in ("left", "right") for what in ("x", "y", "pupil")]
        )
        outlet, rng, due_s = pylsl.StreamOutlet(info), np.random.default_rng(1), pylsl.local_clock()
        while not self._gone.wait(max(due_s - pylsl.local_clock(), 0)):
            targets = [Rect(*item["rect"]).centre for item in self.items if item.get("round")]
            x, y = (rng.normal(targets[-1] if targets else ON_THE_BRAND_PX, 1) / SIZE_PX).tolist()
            outlet.push_sample([x, y, 3.5] * 2, due_s)
            due_s += 1 / 60

    def answers(self, words, key):
        def is_showing():
            return any(words in item.get("text", "") for item in self.items)

        eventually(is_showing, 90)
        time.sleep(DOUBLE_PRESS_S)
        xdotool("key", key)
        eventually(lambda: not is_showing() or words == "last part", 60)


@contextmanager
def studio(*arguments):
    """Killed, as a closed terminal would end it."""
    command = [sys.executable, "-m", "adgaze.cli", "studio", *map(str, arguments), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.kill()


# Every page has its own tests in Chromium.
@pytest.fixture(params=["firefox", pytest.param("chromium", marks=pytest.mark.longer)])
def hands(request, tmp_path):
    if request.param == "firefox":
        with firefox_hands(tmp_path / "profile") as hands:
            yield hands
    else:
        with window(request.getfixturevalue("browser")) as context:
            yield ChromiumHands(context.new_page())


@pytest.fixture
def outside_files(tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (3, 9, 12, 3), np.uint8)
    poster, *frames = (Image.fromarray(one).resize((320, 240), Image.Resampling.BICUBIC) for one in noise)
    poster.save(tmp_path / "Müsli poster.jpg")
    write_video(tmp_path / "spot.mp4", [Image.blend(*frames, at / 25) for at in range(25)], 25)
    return [tmp_path / "Müsli poster.jpg", tmp_path / "spot.mp4"]


def design(hands, parent, files):
    hands.click(named("Your own study"))
    hands.type(field("Title"), "Breakfast")
    hands.type(field("Keep it in"), str(parent))
    hands.click(named("Create"))
    hands.give_files("//input[@type='file' and @multiple]", files)
    hands.see("//h1[.='video']")
    hands.click("//*[@data-part='block-0']")
    hands.type(field("Time on the screen (s)"), "1,5")
    hands.click(named("Add a question"))
    hands.type(field("Text"), "Would you eat it?")
    hands.click("//*[@data-part='calibration']")
    hands.choose(field("Calibration targets"), "5")
    hands.choose(field("Validation targets"), "4")
    hands.type(field("Largest share of lost gaze"), "1")
    hands.type(field("Time measured (s)"), "0.3")
    for check in ("Drift checks", "Closing validation"):
        hands.click(named(check, "label"))
    hands.click("//*[@data-part='block-1']")
    hands.click(named("More settings", "summary"))
    hands.click("//*[@aria-label='Questions after']//button[@aria-label='Remove']")


def set_the_room_up(hands):
    hands.click("//a[.='Room']")
    hands.click(named("Monitor 0"))
    hands.click("//*[@data-part='console']")
    hands.choose(field("Show the console"), "Always")
    hands.click("//*[@data-part='devices']")
    hands.click(named("Find devices"))
    hands.click(f"{named('Tracker', 'b')}/../button[.='Use as the eye tracker']")


def mark(hands):
    hands.click("//a[.='Regions']")
    hands.see("//img[@id='picture']")
    hands.click("//button[@data-element='brand']")
    hands.drag("//img[@id='picture']", 90)
    hands.see("//*[@id='regions']/li")
    hands.see("//*[@id='status' and .='Saved']")


def test_a_study_is_built_marked_rehearsed_run_and_handed_over(hands, display, outside_files, tmp_path):
    if not shutil.which("xdotool"):
        pytest.skip("needs xdotool")
    folder = tmp_path / "studies" / "Breakfast"
    with Participant() as participant:
        with studio() as address:
            hands.go(address)
            design(hands, folder.parent, outside_files)
            set_the_room_up(hands)
            mark(hands)
            hands.click("//a[.='Collect']")
            hands.click(named("Quick rehearsal"))
            hands.see(named("The rehearsal is over", "h2"))
            hands.click(named("Start the session"))
            participant.console = hands.attribute(named("Open the console", "a"), "href")
            participant.answers("In this study", "1")
        participant.answers("Sit comfortably", "space")
        participant.answers("some pictures", "space")
        participant.answers("Would you eat it?", "4")
        participant.answers("You will now see some", "space")
        participant.answers("last part", "space")
        with studio(folder) as address:
            hands.go(address)
            hands.click("//a[.='Collect']")
            hands.see(named("The session of P01 is over", "h2"))
            hands.see("//tr[td='P01']//span[.='Finished']")
            hands.click("//a[.='Results']")
            hands.click("//nav//*[self::a or self::button][starts-with(normalize-space(.), 'Save')]")
            hands.click(named("Save slides"))
            hands.see(named("Download", "a"))

    (slides,) = folder.rglob("*.pptx")
    texts = [
        shape.text for slide in Presentation(slides).slides for shape in slide.shapes if shape.has_text_frame
    ]
    assert any("Müsli poster" in text for text in texts)
    measures = (
        analyze(folder).tables["measures"].set_index(["participant", "ad", "region", "measure"])["value"]
    )
    assert measures["P01", "Müsli poster", "whole", "question"] == 4
    assert 1 < measures["P01", "Müsli poster", "brand", "dwell_s"] < 1.7
