"""The real PsychoPy window, a real X server and a real audio server."""

import os
import shutil
import subprocess
import sys
import threading
import time
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from numbered_clip import clicks, numbered_frame
from sittings import xdotool

from adgaze.core.session import read_session
from adgaze.stimuli.video.writer import write_video

DRIVER = Path(__file__).parents[1] / "window_driver.py"


@pytest.fixture
def command(display, small_video_study, tmp_path):
    return lambda job, *clips: [sys.executable, DRIVER, job, small_video_study, tmp_path / "log.h5", *clips]


def test_the_logged_frame_is_the_one_on_the_screen(command, tmp_path):
    rates = {"film": Fraction(24000, 1001), "pal": Fraction(25), "ntsc": Fraction(30)}
    for name, fps in rates.items():
        write_video(tmp_path / f"{name}.mp4", map(numbered_frame, range(72)), fps)
    subprocess.run(command("read_back", *(tmp_path / f"{name}.mp4" for name in rates)), check=True)
    session = read_session(tmp_path / "log.h5")
    for name, fps in rates.items():
        scenes, seen = (session[table].query(f"trial == {name!r}") for table in ("scenes", "seen"))
        logged = scenes["frame"].to_numpy()[
            np.searchsorted(scenes["time_s"], seen["flip_s"], side="right") - 1
        ]
        assert len(seen) > 10
        assert list(logged) == list(seen["frame"])
        shown = scenes.dropna(subset="frame")
        # However many frames a busy machine drops, the clip keeps its speed and its shape.
        assert np.polyfit(shown["time_s"], shown["frame"], 1)[0] == pytest.approx(float(fps), rel=0.04)
        assert tuple(shown.iloc[0][["x_px", "y_px", "width_px", "height_px"]]) == (160, 0, 960, 720)


@pytest.fixture
def audio_server(tmp_path):
    """PulseAudio with a null sink. Yields the environment that leads to it."""
    if not shutil.which("pulseaudio"):
        pytest.skip("needs PulseAudio")
    (tmp_path / ".asoundrc").write_text("pcm.!default { type pulse }\n")
    environment = os.environ | {"HOME": str(tmp_path), "PULSE_SERVER": f"unix:{tmp_path / 'pulse'}"}
    modules = [
        "module-null-sink",
        f"module-native-protocol-unix auth-anonymous=1 socket={tmp_path / 'pulse'}",
    ]
    options = ["-n", "--exit-idle-time=-1", "--use-pid-file=no", *(f"--load={module}" for module in modules)]
    with subprocess.Popen(["pulseaudio", *options], env=environment, stderr=subprocess.DEVNULL) as server:
        while not (tmp_path / "pulse").exists():
            assert server.poll() is None
            time.sleep(0.05)
        yield environment
        server.terminate()


def test_sound_reaches_the_sink_with_its_frame(command, tmp_path, audio_server, record_property):
    at_s = np.arange(1, 10) * 0.6
    write_video(tmp_path / "a.mp4", map(numbered_frame, range(150)), Fraction(25), clicks(6, at_s))
    listen = [
        "parec",
        "-d",
        "null.monitor",
        "--format=s16le",
        "--channels=1",
        "--rate=44100",
        "--latency-msec=5",
    ]
    heard_s = [-np.inf]

    def hear(stream):
        while block := stream.read(2 * 220):
            # On Linux this is the clock that LSL reads.
            if abs(np.frombuffer(block, np.int16)).max() > 6000 and time.monotonic() > heard_s[-1] + 0.3:
                heard_s.append(time.monotonic())

    with subprocess.Popen(listen, env=audio_server, stdout=subprocess.PIPE) as monitor:
        (thread := threading.Thread(target=hear, args=(monitor.stdout,))).start()
        try:
            subprocess.run(command("play", tmp_path / "a.mp4"), env=audio_server, check=True)
        finally:
            monitor.terminate()
            thread.join()
    scenes = read_session(tmp_path / "log.h5")["scenes"].dropna(subset="frame")
    # By the frames that came on time. A busy machine draws others late, which is no fault of the sound's.
    shown_s = at_s + np.quantile(scenes["time_s"] - scenes["media_time_s"], 0.1)
    assert len(heard_s) - 1 >= 7
    lags_s = [heard - shown_s[abs(shown_s - heard).argmin()] for heard in heard_s[1:]]
    record_property("lags_ms", np.round(np.multiply(lags_s, 1000)).tolist())
    assert abs(np.median(lags_s)) < 0.04, lags_s


def test_a_questionnaire_takes_real_keys_and_instant_clicks(command, tmp_path):
    with subprocess.Popen(command("questionnaire"), stdout=subprocess.PIPE, text=True) as driver:

        def screen(name):
            texts = (
                next(line for line in driver.stdout if line.startswith(f"screen|{name}@")).strip().split("|")
            )
            time.sleep(0.3)
            return {text.rpartition("@")[0]: text.rpartition("@")[2].split(",") for text in texts}

        try:
            screen("instructions")
            xdotool(
                "key", "--delay", "0", "space", "1"
            )  # the second key is left over, and must answer nothing
            xdotool("mousemove", *screen("click")["3   high"], "click", "1")
            screen("number")
            xdotool("key", "2")
            screen("arrows")
            xdotool("key", "Down", "Down", "Up", "Return")
            screen("typed")
            xdotool("type", "=Hallo Weltt")
            xdotool("key", "BackSpace", "Return")
            keys = screen("touched")
            for key in ("4", "2", "Continue"):
                xdotool("mousemove", *keys[key], "click", "1")
            assert driver.wait(60) == 0
        finally:
            driver.kill()
    answers = read_session(tmp_path / "log.h5")["answers"]
    assert list(answers["label"]) == ["high", "middle", "low", "=Hallo Welt", "42"]
    assert list(answers["value"].dropna()) == [3, 2, 1, 42]
    assert (answers["response_time_s"] > 0.25).all()


def test_one_screen_gives_the_operator_every_control_and_the_participant_none(command, tmp_path):
    job = command("one_screen", tmp_path / "session.h5")
    with subprocess.Popen(job, stdout=subprocess.PIPE, text=True) as driver:

        def shown(text):
            assert any(text in line for line in driver.stdout), text
            time.sleep(0.6)

        try:
            shown("|a@")
            pressed = "Escape Escape F2 F5 F6 F7 F7 F8 F8 F12 F12 ctrl+shift+F5 ctrl+w alt+F4"
            xdotool("key", *pressed.split())
            xdotool("keydown", "ctrl+shift+F12", "sleep", 1, "keyup", "ctrl+shift+F12")  # held is not twice
            xdotool("key", "ctrl+shift+F2", "type", "2 coughs")
            shown("2 coughs_")
            xdotool("key", "Return")
            shown("|a@")
            xdotool("key", "ctrl+shift+F8", "1")
            shown("|b@")
            xdotool("key", "ctrl+shift+F8", "ctrl+shift+F7", "ctrl+shift+F7")
            shown("Ctrl+Shift+F9: Go on")
            xdotool("key", "ctrl+shift+F9")
            shown("|b@")
            xdotool("key", "ctrl+shift+F8", "ctrl+shift+F8")
            shown("|c@")
            xdotool("key", "2")
            shown("|d@")
            xdotool("key", "ctrl+shift+F3", "1")
            shown("Ctrl+Shift+F12: End the session")
            xdotool("key", "ctrl+shift+F12", "ctrl+shift+F12")
            assert driver.wait(60) == 0
        finally:
            driver.kill()
    session = read_session(tmp_path / "session.h5")
    assert session.events("operator")["command"].tolist() == ["repeat", "continue", "skip", "pause", "abort"]
    assert session.events("note")["text"].tolist() == ["2 coughs"]
    assert session["answers"][["question", "value"]].to_numpy().tolist() == [["a", 1], ["c", 2], ["d", 1]]


def test_many_videos_and_changing_texts_use_up_nothing(command, tmp_path):
    write_video(tmp_path / "a.mp4", map(numbered_frame, range(3)), Fraction(25))
    subprocess.run(command("endure", tmp_path / "a.mp4"), check=True)
    growth = read_session(tmp_path / "log.h5")["use"][["files", "threads", "memory"]].diff().iloc[-1]
    assert (growth["files"], growth["threads"]) == (0, 0)
    assert growth["memory"] < 5e6
