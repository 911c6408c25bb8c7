"""From `check` to the report, with a real Gazepoint recording played by a stand-in in another process."""

import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sittings import edit, live_run, two_ad_study

from adgaze.core.session import read_session


@pytest.fixture
def export(shared):
    return shared / "data/gaze/exports/gazepoint_a.csv"


@pytest.fixture
def start_control(export):
    with ExitStack() as stack:

        def start(port):
            command = [sys.executable, Path(__file__).parents[1] / "gazepoint_stand_in.py", export, str(port)]
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
            stack.enter_context(process)
            stack.callback(process.kill)
            return process, int(process.stdout.readline())

        yield start


def look_at_the_target(control, state):
    target = ""
    if state["activity"] in ("Calibration", "Validation") and state["items"]:
        x, y, width, height = state["items"][-1]["rect"]
        target = f"{(x + width / 2) / 1280} {(y + height / 2) / 720}"
    print(target, file=control.stdin, flush=True)


def test_a_session_is_calibrated_outlives_its_connection_and_reaches_a_report(
    small_video_study, tmp_path, display, adgaze, start_control, export
):
    control, port = start_control(0)
    folder = two_ad_study(
        small_video_study, tmp_path / "study", f'[gaze]\nsource = "gazepoint"\nport = {port}'
    )
    edit(
        folder / "study.toml",
        ("settle_s = 0.4\nsample_s = 0.3\nmax_loss = 1", "sample_s = 0.5"),
        # The recording is a noisy one, and a busy machine drops frames.
        ("max_precision_deg = 1.0", "max_precision_deg = 3"),
        ("max_dropped_frames = 0.25", "max_dropped_frames = 1"),
    )
    checked = subprocess.run(
        [sys.executable, "-m", "adgaze.cli", "check", folder], capture_output=True, text=True
    )
    assert re.search(r"ok +gaze: 6[01]", checked.stdout), checked.stdout + checked.stderr
    # A test machine may have no sound device.
    assert set(re.findall(r"(?m)^problem +(\w+)", checked.stdout)) <= {"Sound"}, checked.stdout

    with live_run(folder, "P1", "--dry-run", "--real-devices") as run:
        run.until(lambda state: look_at_the_target(control, state) or state["trial"].startswith("viewing"))
        control.kill()
        control.wait()
        run.until(lambda state: "No signal" in state["alarms"].get("gaze", ""))
        start_control(port)
        run.end(0)

    session = read_session(folder / "simulated/P1.h5")
    assert (session.attrs["gaze_source"], session.attrs["gaze_model"]) == ("gazepoint", "GP3")
    assert session.attrs["gaze_rate_hz"] == pytest.approx(60.9, abs=0.2)
    # The stand-in is 3.6° off until its viewer has looked at its targets at its own pace.
    assert session.events("calibration")["ok"].iloc[-1] and session.events("validation")["passed"].iloc[-1]
    assert len(session.events("head_position"))
    gaze, gap = session["gaze"], session["gaps"].iloc[0]
    alarm = session.events("alarm").query("text.str.startswith('No signal')")
    assert alarm["time_s"].between(gap.start_s, gap.end_s + 1).any()
    assert gaze["time_s"].iloc[-1] > session.trials["end_s"].max()
    # Every sample after the gap is the recording's, in its order and with its own uneven steps.
    after, recorded = gaze[gaze["time_s"] >= gap.end_s].head(300), pd.read_csv(export)
    recorded = recorded.iloc[after["record_number"].astype(int)]
    np.testing.assert_allclose(after["left_y_px"], recorded["BPOGY"].where(after["left_valid"].array) * 720)
    np.testing.assert_allclose(np.diff(after["time_s"]), np.diff(recorded.iloc[:, 3]), atol=2e-4)

    adgaze("analyze", folder, "--simulated")
    assert "Gazepoint" in (folder / "results/simulated/report.html").read_text("utf-8")
    assert len(pd.read_csv(folder / "results/simulated/fixations.csv")) >= 3
