"""Real recordings, sent as the makers' LSL programs send them, from `check` to the report."""

import os
import subprocess
import sys
from collections import namedtuple
from contextlib import contextmanager

import connectors
import numpy as np
import pandas as pd
import pytest
from numbered_clip import numbered_frame
from recording_helpers import require_loopback_only

from adgaze.analysis import read_session, read_table
from adgaze.stimuli.video.writer import write_video

STUDY = """
[video]
ads = 'silent.mp4'
baseline_s = 12
viewings = 1
[calibration]
validation_points = 4
settle_s = 0.5
sample_s = 0.5
closing_validation = false
texts = { follow = "" }
[exclusions]
max_dropped_frames = 1  # a busy machine drops frames
"""
SCREEN = "[screen]\nwidth_px = 1280\nheight_px = 720\nwidth_mm = 527\nheight_mm = 296\ndistance_mm = 650\n"
# The command, with each target also written where the sender's eyes can follow it.
WATCHED = """
import sys, time
from pathlib import Path
from adgaze.cli.main import main
from adgaze.experiment.calibration import validation
target_file, draw = Path(sys.argv.pop(1)), validation.draw_eyes_to
def tell_and_draw(stage, point):
    target_file.write_text(f"{point[0]} {point[1]} {time.time()}\\n")
    draw(stage, point)
validation.draw_eyes_to = tell_and_draw
main()
"""
# By signal: the profile, the rate at which it runs, and the rate that it declares.
ROOMS = {
    "A": {"gaze": ("tobii-pro", 120, 600), "ppg": ("emotibit", 25, 25)},
    "B": {"gaze": ("titta", 30, 40), "ppg": ("shimmer", 51.2, 51.2)},
    "C": {"gaze": ("gazepoint", 60, 150), "ecg": ("polar-h10", 130, 130)},
    "D": {
        "gaze": ("eyelink", 250, 500),
        "ppg": ("opensignals", 1000, 1000),
        "ecg": ("opensignals", 1000, 1000),
    },
}
# Each room takes a minute, and two under Wine.
if not os.environ.get("ADGAZE_LONGER"):
    ROOMS = {"C": ROOMS["C"]}
pytestmark = pytest.mark.timeout(1200)
# What `check` said, and when the sender started.
Sitting = namedtuple("Sitting", "room checked session start_s")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    require_loopback_only()
    (folder := tmp_path_factory.mktemp("connectors") / "study").mkdir()
    write_video(folder / "silent.mp4", map(numbered_frame, [0] * 75), 25)
    (folder / "study.toml").write_text(STUDY)
    return folder


@contextmanager
def connected(room, study, shared):
    session = f"connectors-{os.getpid()}-{room}"
    rig = f"{SCREEN}[lsl]\nsession_id = '{session}'\n"
    for signal, (profile, *_) in ROOMS[room].items():
        rig += f"[{signal}]\nsource = 'lsl'\nprofile = '{profile}'\n"
        rig += "name = 'Shimmer3'\n" if profile == "shimmer" else ""
    (study / "rig.toml").write_text(rig)
    sent = {f"{profile}:{rate_hz}" for profile, rate_hz, _ in ROOMS[room].values()}
    command = [sys.executable, connectors.__file__, shared / "data", session, study.parent / "target", *sent]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as sender:
        try:
            yield float(sender.stdout.readline())
        finally:
            sender.kill()


def sit(room, adgaze, shared, study):
    with connected(room, study, shared) as start_s:
        checked = adgaze("check", study).stdout
        run = ["run", study, "--participant", room, "--dry-run", "--real-devices"]
        done = subprocess.run(
            [sys.executable, "-c", WATCHED, study.parent / "target", *run],
            stdin=subprocess.PIPE,
            capture_output=True,
        )
    assert done.returncode == 0, done.stderr.decode()
    return Sitting(room, " ".join(checked.split()), read_session(study / "simulated" / f"{room}.h5"), start_s)


@pytest.fixture(scope="module")
def sittings(adgaze, display, shared, study):
    """One person in each room, and then the analysis of them all."""
    sat = {room: sit(room, adgaze, shared, study) for room in ROOMS}
    adgaze("analyze", study, "--simulated")
    return sat


@pytest.fixture(params=ROOMS)
def sitting(request, sittings):
    return sittings[request.param]


def test_the_measured_rate_is_checked_and_stored(sitting):
    room, checked, session, _ = sitting
    for signal, (_, rate_hz, declared_hz) in ROOMS[room].items():
        assert session.attrs[f"{signal}_rate_hz"] == pytest.approx(rate_hz, rel=0.01)
        assert session.attrs[f"{signal}_declared_rate_hz"] == declared_hz
        assert float(checked.split(f"{signal}: ")[1].split()[0]) == pytest.approx(rate_hz, rel=0.05)
    assert f"It declares {ROOMS[room]['gaze'][2]} Hz" in checked


def test_gaze_on_the_targets_passes_validation_at_once(sitting):
    verdict = sitting.session.events("validation").iloc[0]
    assert verdict["passed"] and verdict["accuracy_deg"] < 0.8 and verdict["loss"] < 0.1


def test_packets_are_neither_gaps_nor_silence(sitting):
    gaps, alarms = sitting.session["gaps"], sitting.session.events("alarm")
    # A busy machine may hold a sender up now and then. Polar's packets alone would be two a second.
    assert len(gaps) <= 3 and len(alarms) <= 6


def test_the_report_has_real_fixations_and_the_recorded_hearts(sitting, shared, study):
    room, _, session, start_s = sitting
    results = study / "results" / "simulated"
    own = {
        name: read_table(results / f"{name}.csv").query(f"participant == '{room}'")
        for name in ("quality", "fixations", "hrv")
    }
    assert (results / "report.html").stat().st_size > 10_000
    assert own["quality"]["gaze_loss"].max() < 0.15 and len(own["fixations"]) >= 2

    baseline = session.trials.query("kind == 'baseline'").iloc[0]
    file = connectors.HEART_FILES["ecg" if "ecg" in ROOMS[room] else "ppg"]
    beats_s = start_s + pd.read_csv(shared / "data" / f"{file}.beats.csv")["time_s"]
    beats_s = beats_s[beats_s.between(baseline["start_s"], baseline["end_s"])]
    true_ms = 1000 * np.sqrt(np.mean(np.diff(beats_s, 2) ** 2))
    # Wide, since the pulse and its delivery lag the ECG, and so one beat in 15 may differ.
    assert own["hrv"]["baseline_rmssd_ms"].item() == pytest.approx(true_ms, rel=0.3, abs=12)
