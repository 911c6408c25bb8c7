"""`adgaze run` in the real window with the real recorder, and the console in Chromium."""

import os
import subprocess
import sys
import urllib.error
import urllib.request

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect
from recording_helpers import eventually
from sittings import SCREEN, live_run, two_ad_study, xdotool

from adgaze.analysis.study.person import load_participant
from adgaze.configs.study import load_study
from adgaze.core.session import read_session

LSL = '[gaze]\nsource = "lsl"\nwait_s = 100\n[ppg]\nsource = "lsl"\nwait_s = 100\n'
expect.set_options(timeout=120_000)


@pytest.fixture
def make(small_video_study, tmp_path, display):
    def make(rig="", baseline_s=1):
        return two_ad_study(small_video_study, tmp_path / "study", rig, baseline_s)

    return make


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors


def click(page, label, twice=False):
    button = page.get_by_role("button", name=label)
    expect(button).to_be_enabled()
    # In one go, since a loaded machine could let the confirmation lapse between two clicks.
    button.evaluate("(button, twice) => { button.click(); if (twice) button.click(); }", twice)


def close_from_the_task_bar():
    """The message that a window manager sends, which xdotool can only bring about by Alt+F4."""
    from pyglet.libs.x11 import xlib

    window = int(subprocess.check_output(["xdotool", "search", "--onlyvisible", "--name", "^adgaze$"]))
    server, event = xlib.XOpenDisplay(None), xlib.XEvent()
    message = event.xclient
    message.type, message.window, message.format = xlib.ClientMessage, window, 32
    message.message_type = xlib.XInternAtom(server, b"WM_PROTOCOLS", False)
    message.data.l[0] = xlib.XInternAtom(server, b"WM_DELETE_WINDOW", False)
    xlib.XSendEvent(server, window, False, 0, event)
    xlib.XCloseDisplay(server)


def playing(state):
    return state["trial"].startswith("viewing") and state["video"]


def test_a_session_outlives_a_closed_window_a_dead_recorder_and_a_killed_runner(make, page):
    folder = make('[gaze]\nsource = "simulated"\n[ppg]\nsource = "simulated"\n')
    with live_run(folder, "P1", "--dry-run") as run:
        first_ad = run.until(playing)["trial"]
        close_from_the_task_bar()
        assert "ended early" in run.end(1)
    with live_run(folder, "P1", "--dry-run", "--resume") as run:
        page.goto(run.url)
        run.until(lambda state: state["done"] >= 4)
        page.fill("#note", "the fan is loud")
        run.until(lambda state: state["draft"] == "the fan is loud")
        run.recorder().kill()
        said = run.end(2)
        assert "The recorder ended unexpectedly" in said and "the fan is loud" in said
        expect(page.locator("#banner.alarm")).to_contain_text("The session failed. The recorder ended")
    with live_run(folder, "P1", "--dry-run", "--resume") as run:
        page.goto(run.url)
        expect(page.locator("#participant")).to_have_text("P1")
        run.until(lambda state: state["done"] >= 6)
        run.process.kill()
        expect(page.locator("#banner.alarm")).to_contain_text("not answering")
    with live_run(folder, "P1", "--dry-run", "--resume") as run:
        page.goto(run.url)
        assert "P1.part4.h5" in run.end(0)
        expect(page.locator("#banner.good")).to_contain_text("complete and saved")
    parts = [read_session(folder / f"simulated/P1{part}.h5") for part in ("", ".part2", ".part3", ".part4")]
    assert [part.attrs["status"] for part in parts] == ["aborted", "recovered", "aborted", "complete"]
    assert parts[0].events("ended_early")["reason"].tolist() == ["window closed"]
    assert parts[0].trials["trial"].iloc[-1] == parts[1].trials["trial"].iloc[0] == first_ad
    for part in parts:
        assert part["gaze"]["time_s"].iloc[-1] > part["events"]["time_s"].max() - 0.1
    done = [name for part in parts for name in part.trials.query("outcome == 'complete'")["trial"]]
    person = load_participant(load_study(folder, simulated=True), "P1")
    assert len(done) == 7 and person.session.trials["trial"].tolist() == done
    assert len(person.session["answers"]) == 4


def test_the_console_runs_a_session_by_hand(make, page):
    folder = make('[gaze]\nsource = "mouse"\n[ppg]\nsource = "simulated"\n', baseline_s=600)
    with live_run(folder, "P1") as run:
        page.goto(run.url)
        expect(page.locator("#recording")).to_have_text("Not recording")
        page.fill("#note", "before consent")
        page.press("#note", "Enter")
        expect(page.locator("#notes")).to_contain_text("before consent")

        # The participant's keys get through even if the console has the focus.
        eventually(lambda: page.keyboard.press("1") or run.state()["activity"] != "Consent")
        run.until(lambda state: state["trial"] == "text/baseline")
        eventually(lambda: xdotool("key", "space") or run.state()["trial"] == "baseline")
        xdotool("mousemove", 300, 200)
        run.until(lambda state: state["gaze"] and abs(np.subtract(state["gaze"][-1], (300, 200))).max() <= 1)
        expect(page.locator("#valid")).to_have_text("100%")

        page.fill("#note", "<b>Door</b> slammed")
        page.press("#note", "Enter")
        expect(page.locator("#notes")).to_contain_text("Noted: <b>Door</b> slammed")
        click(page, "Pause")
        expect(page.locator("#message")).to_have_text("Pausing after this trial")
        run.send("skip", trial="an earlier one")
        click(page, "Skip", twice=True)
        click(page, "Go on")
        run.until(lambda state: state["trial"] == "text/instructions")
        eventually(lambda: xdotool("key", "space") or run.state()["trial"] != "text/instructions")
        with page.expect_response(lambda response: response.url.endswith("frame") and response.status == 200):
            pass

        for url, headers in [
            (run.url.rsplit("/", 3)[0] + "/", {}),
            (run.url, {"Host": "example.org"}),
            (run.url, {"Origin": "http://example.org"}),
        ]:
            abort = urllib.request.Request(f"{url}send", b'{"kind": "command", "value": "abort"}', headers)
            with pytest.raises(urllib.error.HTTPError, match="403"):
                urllib.request.urlopen(abort)
        family = [runner := psutil.Process(run.process.pid), *runner.children(recursive=True)]
        sockets = [one for process in family for one in process.net_connections("inet")]
        assert {one.laddr.ip for one in sockets} == {"127.0.0.1"}

        click(page, "End session", twice=True)
        run.end(1)
        expect(page.locator("#banner.warn")).to_contain_text("ended early")
    session = read_session(folder / "simulated/P1.h5")
    assert session.events("operator")["command"].tolist() == ["pause", "skip", "continue", "abort"]
    assert session.events("note")["text"].tolist() == ["before consent", "<b>Door</b> slammed"]


def test_a_dry_run_over_lsl_raises_the_alarm_and_goes_on(make, page):
    networked = any(card.isup and "loopback" not in card.flags for card in psutil.net_if_stats().values())
    if networked and not os.environ.get("ADGAZE_TEST_LSL"):
        pytest.skip("LSL outlets listen on the network; use scripts/test, or set ADGAZE_TEST_LSL=1")
    folder = make(LSL, baseline_s=600)
    (sender_rig := folder / "sender.toml").write_text(SCREEN)
    command, senders = [sys.executable, "-m", "adgaze.cli", "stream", "--rig", sender_rig], []
    try:
        senders.append(subprocess.Popen(command, stdout=subprocess.DEVNULL))
        with live_run(folder, "P1", "--dry-run", "--real-devices") as run:
            run.until(lambda state: state["trial"] == "baseline")
            page.goto(run.url)
            expect(page.locator("#verdict")).to_have_text("failed")  # those eyes do not see our targets
            senders[0].kill()
            expect(page.locator("#banner.alarm")).to_contain_text("No signal from the eye tracker")
            senders.append(subprocess.Popen(command, stdout=subprocess.DEVNULL))
            expect(page.locator("#message")).to_have_text("All signals are arriving")
            page.goto("about:blank")
            run.send("skip", trial="baseline")
            run.end(0)
    finally:
        for sender in senders:
            sender.kill()
            sender.wait()
    session = read_session(folder / "simulated/P1.h5")
    alarms = session.events("alarm")
    for stream in ("gaze", "ppg"):
        gap = session["gaps"].query("stream == @stream and end_s - start_s > 0.5").iloc[0]
        raised = alarms[(alarms["stream"] == stream) & alarms["text"].str.startswith("No signal")]
        assert raised["time_s"].between(gap["start_s"], gap["end_s"] + 1).any()
        assert session[stream]["time_s"].iloc[-1] > session.trials["end_s"].max()
