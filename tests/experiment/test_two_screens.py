"""A session with the console on a second monitor, run with the X server's own pointer and keyboard."""

import shutil
import subprocess
import time

import psutil
import pytest
from playwright.sync_api import expect
from recording_helpers import eventually
from sittings import live_run, two_ad_study, xdotool

from adgaze.core.session import read_session

RIG = '[gaze]\nsource = "mouse"\n[ecg]\nsource = "simulated"\n'
PARTICIPANTS_KEYS = "Escape Escape F2 F5 F6 F7 F7 F8 F8 F12 F12 ctrl+F5 ctrl+shift+F5 ctrl+w ctrl+r alt+F4"
expect.set_options(timeout=120_000)


@pytest.fixture
def two_monitors(monkeypatch):
    if not all(map(shutil.which, ("Xvfb", "openbox", "xdotool", "xrandr"))):
        pytest.skip("needs Xvfb, openbox, xdotool and xrandr")
    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "2560x720x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, **piped) as server:
        try:
            monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
            for name, left_px, output in (("*participant", 0, "screen"), ("operator", 1280, "none")):
                place = f"1280/527x720/296+{left_px}+0"
                subprocess.run(["xrandr", "--setmonitor", name, place, output], check=True, **piped)
            manager = subprocess.Popen(["openbox", "--startup", "echo up"], **piped)
            manager.stdout.readline()
            yield
        finally:
            server.terminate()
    manager.communicate()


def asked(*words):
    return subprocess.run(["xdotool", *words], capture_output=True, text=True).stdout.strip()


def focused():
    return asked("getwindowfocus", "getwindowname")


def texts(state):
    return " ".join(item.get("text", "") for item in state["items"])


class Desk:
    """The console's real window. A second tab of the same size, out of sight, says what is where."""

    def __init__(self, run, browser):
        self.run = run
        self.window = eventually(lambda: asked("search", "--onlyvisible", "--name", "^adgaze console$"), 120)
        lines = asked("getwindowgeometry", "--shell", self.window).split()
        geometry = {name: int(value) for name, value in (line.split("=") for line in lines)}
        assert geometry["X"] >= 1280
        self.tab = browser.new_page(viewport={"width": geometry["WIDTH"], "height": geometry["HEIGHT"]})
        self.tab.goto(run.url)

    def point_at(self, selector):
        expect(self.tab.locator(selector)).to_be_enabled()
        box = self.tab.locator(selector).bounding_box()
        middle = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
        xdotool("mousemove", "--window", self.window, *middle)

    def click(self, selector):
        self.point_at(selector)
        xdotool("click", 1)

    def press_until(self, key, condition):
        def met():
            if not (done := condition(self.run.state())):
                xdotool("key", key, "sleep", 0.7)
            return done

        eventually(met, 120)


def test_operator_and_participant_share_one_keyboard(two_monitors, small_video_study, tmp_path, browser):
    folder = two_ad_study(small_video_study, tmp_path / "study", RIG, baseline_s=600)
    with live_run(folder, "P1") as run:
        desk = Desk(run, browser)
        banner = desk.tab.locator("#banner")
        eventually(lambda: focused() == "adgaze")
        desk.press_until("1", lambda state: state["activity"] != "Consent")
        run.until(lambda state: state["trial"] == "text/baseline")
        desk.press_until("space", lambda state: state["trial"] == "baseline")
        xdotool("key", *PARTICIPANTS_KEYS.split())
        expect(desk.tab.locator("#heart-name")).to_have_text("ECG")

        # Asked for in the participant's window, a note appears on the console alone.
        xdotool("key", "ctrl+shift+F2", "type", "Door slammed")
        expect(desk.tab.locator("#note")).to_have_value("Door slammed")
        assert "Door" not in texts(run.state()) and run.state()["trial"] == "baseline"
        xdotool("key", "Return")
        expect(desk.tab.locator("#notes")).to_have_text("Noted: Door slammed")

        # After a click on the console the keyboard is the participant's again.
        desk.click("footer [data-command=pause]")
        expect(banner).to_contain_text("Pausing after this trial")
        eventually(lambda: focused() == "adgaze")
        xdotool("key", "ctrl+shift+F8", "ctrl+shift+F8")
        expect(banner).to_contain_text("The session is paused")
        desk.click("#choices [data-command=continue]")
        run.until(lambda state: state["trial"] == "text/instructions")

        # A stall in the ad drops more frames than the analysis allows.
        desk.press_until("space", lambda state: state["trial"] != "text/instructions")
        run.until(lambda state: state["video"])
        (runner := psutil.Process(run.process.pid)).suspend()
        time.sleep(1.5)
        runner.resume()
        expect(banner).to_contain_text("Analysis leaves out those over 25%")

        # A note is begun at a question, which is hidden until the note is saved.
        question = texts(run.until(lambda state: state["trial"].startswith("questions") and state["items"]))
        desk.click("#note")
        run.until(lambda state: texts(state) == "One moment, please.")
        xdotool("type", "Coughed at")
        run.until(lambda state: state["draft"] == "Coughed at")
        xdotool("key", "F5", "sleep", 0.5, "key", "ctrl+r", "sleep", 16, "type", " 1")
        run.until(lambda state: state["draft"] == "Coughed at 1")
        # The participant's click takes the focus, but the keys that follow are still the operator's.
        xdotool("mousemove", 640, 400, "click", 1)
        eventually(lambda: focused() == "adgaze")
        xdotool("type", "2 s")
        xdotool("key", "Return", "Return")
        run.until(lambda state: texts(state) == question)
        desk.press_until("4", lambda state: texts(state) != question)

        desk.click("#note")
        run.until(lambda state: state["draft"] == "")
        xdotool("type", "Feels unwell")
        run.until(lambda state: state["draft"] == "Feels unwell")
        desk.point_at("[data-command=abort]")
        xdotool("click", "--repeat", 2, "--delay", 700, 1)
        expect(banner).to_contain_text("ended early. All that was recorded is saved")
        assert asked("search", "--onlyvisible", "--name", "^adgaze console$")
        desk.click("#choices [data-command=dismiss]")
        run.end(1)
        desk.tab.close()
    session = read_session(folder / "simulated/P1.h5")
    assert session.events("note")["text"].tolist() == ["Door slammed", "Coughed at 12 s", "Feels unwell"]
    assert session["answers"]["value"].tolist() == [4]
    assert session.events("operator")["command"].tolist() == ["pause", "skip", "continue", "abort"]
    playback = session.events("playback").iloc[0]
    assert playback["frames_shown"] < 0.75 * playback["frames_due"]
