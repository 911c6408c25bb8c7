"""`adgaze check`, and the path of a real participant with a stand-in for the Tobii SDK."""

import os
import shutil
import subprocess
from fractions import Fraction
from pathlib import Path

import pytest
from PIL import Image
from recording_helpers import eventually
from sittings import copy_study, live_run

from adgaze.configs.rig import Rig
from adgaze.configs.study import load_study
from adgaze.core.errors import UserError
from adgaze.core.session import read_session
from adgaze.experiment.runner import run_session
from adgaze.experiment.session import preflight
from adgaze.experiment.session.device_checks import Signal
from adgaze.stimuli.video.writer import write_video

TOBII = """
[gaze]
source = "tobii"
[console]
show = "always"
[screen]
width_px = {}
height_px = {}
width_mm = 527
height_mm = 296
distance_mm = 650
"""


@pytest.fixture
def folder(small_video_study, tmp_path):
    """A study whose ads are silent. One flashes five times a second."""
    edits = [('"stimuli/fillers"', "[]"), ("audience_scores = ", "# "), ('"stimuli/ads"', '"ads"')]
    edits += [
        ("[appearance]", "[calibration]\npoints = 5\nvalidation_points = 4\nsample_s = 0.3\n[appearance]")
    ]
    folder = copy_study(small_video_study, tmp_path / "study", *edits, rig=TOBII.format(1280, 720))
    (folder / "ads").mkdir()
    for name, light in (("calm", 0), ("strobe", 255)):
        frames = (Image.new("RGB", (320, 180), (light * (index // 3 % 2),) * 3) for index in range(60))
        write_video(folder / f"ads/{name}.mp4", frames, Fraction(30))
    return folder


@pytest.fixture
def with_tobii(display):
    return os.environ | {"PYTHONPATH": str(Path(__file__).parents[1] / "tobii_stand_in")}


def test_check_reports_everything_at_once_and_stores_nothing(folder, with_tobii, adgaze):
    (folder / "rig.toml").write_text(TOBII.format(1920, 1080) + '[ppg]\nsource = "simulated"\n')
    done = adgaze("check", folder, status=2, env=with_tobii)
    for line in (
        "ok       gaze: 60.0 Hz, 100% valid",
        "warning  strobe.mp4 flashes 5 times a second",
        "ok       All 2 videos decode, and 1 are within",
        "ok       A session has 10 trials",
        "problem  The screen has 1280 x 720 pixels, but rig.toml says 1920 x 1080",
        'problem  rig.toml: one device is real, but ppg.source is "simulated"',
    ):
        assert line in done.stdout
    assert not list((folder / "sessions").iterdir())
    with pytest.raises(UserError, match="one device is real"):
        run_session(folder, "P01")


def test_a_video_that_breaks_off_is_found_though_it_passed_before(folder):
    study, path = load_study(folder), folder / "ads/strobe.mp4"
    assert [
        one.passed
        for one in preflight.scan_videos(study, Rig(), preflight.prepare_videos(study, Rig())).values()
    ] == [True, False]
    data = bytearray(path.read_bytes())
    middle = data.index(b"moov") * 2 // 3
    data[middle : data.index(b"moov") - 4] = bytes(data.index(b"moov") - 4 - middle)
    path.write_bytes(data)
    with pytest.raises(UserError, match="strobe.mp4"):
        preflight.scan_videos(study, Rig(), preflight.prepare_videos(study, Rig()))


def test_the_disk_must_hold_the_session(folder, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: shutil._ntuple_diskusage(0, 0, 1e9))
    signals = {"gaze": Signal(1200, 1200, 1, 13, False)}
    levels = [preflight.disk_finding(load_study(folder), signals, seconds).level for seconds in (600, 3600)]
    assert levels == ["ok", "problem"]


def test_a_person_is_warned_calibrated_and_overridden_by_keyboard(folder, with_tobii):
    def press_until(key, words):
        def shown():
            state = run.state()
            return words in f"{state['items']} {state['decision']} {state['trial']}"

        eventually(lambda: shown() or subprocess.run(["xdotool", "key", key, "sleep", "0.5"]).returncode, 120)

    with live_run(folder, "P01", env=with_tobii) as run:
        run.until(lambda state: state["items"])
        press_until("1", "flashing images")
        assert not list((folder / "sessions").iterdir())
        press_until("1", "Seat the participant")
        assert "Tobii" in run.state()["credit"]
        press_until("space", "Go on anyway")  # the stand-in's eyes never move
        press_until("ctrl+shift+F9", "text/instructions")  # there is no heart sensor, and so no baseline
        run.send("abort")
        assert "quality" in run.end(1)
    session = read_session(folder / "sessions/P01.h5")
    assert (session.attrs["origin"], session.events("calibration")["ok"].tolist()) == ("person", [True])
    assert session.events("validation")[["passed", "overridden"]].to_numpy().tolist() == [[False, True]]
