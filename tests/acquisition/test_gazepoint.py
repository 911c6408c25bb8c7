"""The Gazepoint source against the stand-in for Control, and the stand-in against PsychoPy's client."""

import json
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from gazepoint_stand_in import DEFAULT_TARGETS, Control, Viewer, element, eyes
from recording_helpers import MemoryLog, eventually

from adgaze.acquisition.clock import now_s
from adgaze.acquisition.gazepoint import clock, connection
from adgaze.acquisition.gazepoint.clock import CaptureClock
from adgaze.acquisition.gazepoint.source import Gazepoint
from adgaze.acquisition.recording import TargetSequence
from adgaze.acquisition.source import Intake
from adgaze.configs.rig import Rig
from adgaze.configs.trackers import GazepointGaze
from adgaze.core.errors import UserError

SCREEN = Rig().screen.geometry
TARGETS = [(960, 540), (192, 108), (1728, 108), (192, 972), (1728, 972)]


@pytest.fixture
def control():
    with closing(Control()) as control:
        yield control


class Session:
    """A source that is drained as the recorder does it."""

    def __init__(self, port):
        self.source, self.log = Gazepoint(GazepointGaze(port=port), SCREEN), MemoryLog()
        self.intake = Intake({"gaze": self.source}, self.log)

    def gaze(self, rows):
        def arrived():
            self.intake.drain("gaze", now_s())
            return len(self.log["gaze"]) >= rows

        eventually(arrived)
        return self.log["gaze"]

    def step(self, step, *point):
        return self.source.calibrate(step, *(point or (0, 0))).result()

    def start_calibration(self, sample_s=0.01):
        assert self.step("enter") == {"ok": True, "paced": True}
        return self.step(TargetSequence(TARGETS, 0, sample_s))


@pytest.fixture
def connect(control, monkeypatch):
    monkeypatch.setattr(connection, "ANSWER_S", 60)  # these tests send records only now and then
    with ExitStack() as stack:

        def connect():
            stack.callback((session := Session(control.port)).source.release)
            return session

        yield connect


def test_a_rig_with_a_gazepoint_is_real_and_has_no_other_device():
    rig = Rig(gaze={"source": "Gazepoint"})
    assert (rig.gaze.port, rig.is_simulated, list(rig.devices)) == (4242, False, ["gaze"])


@pytest.mark.parametrize("version", ["2.8", "2.0"])
def test_samples_are_each_eyes_raw_gaze_at_the_time_of_capture(control, connect, version):
    if version == "2.0":
        control.ignored = {"ENABLE_SEND_PUPILMM"}
        control.values["PRODUCT_ID"] = {"VALUE": "GP3"}
        control.values["TIME_TICK_FREQUENCY"] = {"FREQ": np.float64(10**7).view(np.int64)}
    session = connect()
    before_s, captured_s, after_s = now_s(), time.perf_counter(), now_s()
    time.sleep(0.1)  # so that a stamp made on arrival would be wrong
    for index, fields in enumerate(
        [eyes(-0.1, 1.1), eyes(left=False), eyes(left=False, right=False), eyes()]
    ):
        control.record(captured_s + index / 60, fields)
    gaze = session.gaze(4)
    assert before_s - 1e-3 < gaze.time_s[0] < after_s + 1e-3
    np.testing.assert_allclose(
        gaze.time_s - gaze.raw_time_s, session.log["clock_offsets"].offset_s[0], atol=1e-6
    )
    np.testing.assert_allclose(np.diff(gaze.time_s), 1 / 60, atol=1e-6)
    np.testing.assert_allclose(gaze.x_px, [-192, 480, np.nan, 480])
    np.testing.assert_allclose(gaze.y_px, [1188, 540, np.nan, 540])
    np.testing.assert_allclose(gaze.left_x_px, [-199.68, np.nan, np.nan, 472.32])
    np.testing.assert_allclose(gaze.left_pupil_mm, [3.5, np.nan, np.nan, 3.5])
    np.testing.assert_allclose(gaze.right_pupil_mm, [3.75, 3.75, np.nan, 3.75])
    np.testing.assert_allclose(gaze.left_distance_mm, [680, np.nan, np.nan, 680])
    assert session.source.head(now_s() - 60) == {
        "left": pytest.approx((0.32, 0.4, 0.6)),
        "right": pytest.approx((0.68, 0.4, 0.6)),
    }
    assert session.source.head(now_s() + 1) == {}
    facts = [session.log.attrs[f"gaze_{name}"] for name in ("maker", "model", "serial", "rate_hz")]
    assert facts == ["Gazepoint", "GP3", "123456789", 60] and session.source.warnings == []


def test_real_jitter_is_no_gap_and_every_lost_record_is_one(control, connect, shared, monkeypatch):
    viewer, session = Viewer(shared / "data/gaze/exports/gazepoint_a.csv"), connect()
    captured_s = np.cumsum(viewer.steps_s) + time.perf_counter() - 30
    assert max(viewer.steps_s) > 1.5 / 60
    monkeypatch.setattr(clock, "_PLAUSIBLE_DELAY_S", (0, 600))  # they are all sent at once
    for index, one_s in enumerate(captured_s):
        if index == 300:
            control.count += 1
            control.send(b'<REC CNT="301" TIME_TI\xff\x00')
        elif 600 <= index < 610:
            control.count += 1
        elif not 900 <= index < 905:  # pictures that Control had no time for are not counted
            control.record(one_s, eyes())
    gaze = session.gaze(len(captured_s) - 16)
    gaps = session.log["gaps"].sort_values("start_s")[["start_s", "end_s"]]
    assert session.log.attrs["gaze_rate_hz"] == 60.9
    expected = captured_s[np.array([[299, 301], [599, 610], [899, 905]])]
    np.testing.assert_allclose(gaps - gaze.time_s[0], expected - captured_s[0], atol=1e-3)


def test_records_that_cannot_be_placed_are_left_out(control, connect):
    session, captured_s = connect(), time.perf_counter() - 0.1
    control.record(captured_s, eyes())
    control.send(element("REC", CNT=2, LPOGX=0.5) + element("REC", CNT=3, TIME_TICK="soon"))
    control.record(captured_s, eyes())
    control.record(captured_s + 0.05, eyes() | {"LPOGX": "-1.#IND0", "RPMM": 0.0})
    gaze = session.gaze(2)
    assert gaze.left_valid.tolist() == [True, False] and gaze.right_pupil_mm.notna().tolist() == [True, False]


@pytest.mark.parametrize("drift", [-5e-5, 0, 5e-5])
def test_another_clock_is_placed_by_the_quickest_record(drift):
    rng = np.random.default_rng(0)
    captured_s = now_s() + np.arange(0, 3600, 1 / 60)
    arrived_s = np.maximum.accumulate(captured_s + 0.01 + rng.exponential(0.004, len(captured_s)))
    arrived_s[5000:5120] = arrived_s[5120]  # a stall of 2 s
    ticks_s = (captured_s + 1e6) * (1 + drift)
    clock = CaptureClock(ticks_s[0], arrived_s[0])
    late_s = np.array(list(map(clock.place_s, ticks_s.tolist(), arrived_s.tolist()))) - captured_s
    assert not clock.is_shared and np.abs(late_s[120:] - 0.01).max() < 0.002


def test_a_clock_that_is_not_the_computers_is_reported_and_may_start_again(control, connect):
    session = connect()
    for rows, control.clock_ahead_s in enumerate([1000, -1000, 0], 1):
        before_s = now_s()
        control.record(time.perf_counter(), eyes())
        assert before_s - 1e-3 < session.gaze(rows).time_s.iloc[-1] < now_s()
    assert "clock is not this computer's" in session.source.warnings[0]


def test_another_screen_is_reported(control, connect):
    control.values["SCREEN_SIZE"]["WIDTH"] = 2560
    session = connect()
    control.send(b'<UPDATE ACTIVE_ID="2" MAX_ID="2" X="0" Y="0" WIDTH="1920" HEIGHT="1080" >\r\n')
    control.record(time.perf_counter(), eyes())
    session.gaze(1)
    assert "2560 x 1080" in session.source.warnings[0] and "switched" in session.source.warnings[1]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        # A listener that is being closed may still take one connection, and drop it.
        (Control.close, "does not answer on port .* Start it|was lost. See that the program on port"),
        (lambda control: control.refused.add("ENABLE_SEND_POG_LEFT"), "refused ENABLE_SEND_POG_LEFT"),
        (lambda control: control.values["TIME_TICK_FREQUENCY"].update(FREQ=0), "rate of its clock"),
        (lambda control: control.ignored.add("TIME_TICK_FREQUENCY"), "See that the program on port"),
    ],
)
def test_a_control_that_is_not_ready_is_refused_and_left_free(control, connect, monkeypatch, fault, message):
    fault(control)
    if control.ignored:
        monkeypatch.setattr(connection, "ANSWER_S", 0.3)
    with pytest.raises(UserError, match=message):
        connect()
    eventually(lambda: not control.clients)


def test_calibration_follows_controls_pace_with_its_window_hidden(control, connect):
    control.values["CALIBRATE_SHOW"]["STATE"] = "1"
    session, seen = connect(), []
    control.sees = lambda target: seen.append(target) or target != (0.9, 0.1)
    assert session.start_calibration()["ok"]
    assert control.values["CALIBRATE_SHOW"]["STATE"] == "0"
    for number, target in enumerate(TARGETS, 1):
        assert session.step("collect", *target)["ok"] and len(seen) >= number
    assert session.step("compute") == {"ok": True, "failed_px": [(1728, 108)]}
    assert seen == [(0.5, 0.5), (0.1, 0.1), (0.9, 0.1), (0.1, 0.9), (0.9, 0.9)]
    assert session.step("leave")["ok"] and not session.step("collect", *TARGETS[0])["ok"]
    # The second attempt must not take the first one's messages for its own.
    control.sees = lambda target: False
    session.start_calibration()
    assert session.step("compute") == {"ok": False, "failed_px": TARGETS}
    control.record(time.perf_counter(), eyes())
    session.gaze(1)
    results = session.log["device_notices"].query("event == 'calib_result'").details.map(json.loads)
    assert [result["LV1"] for result in results] == ["1", "0"]


def test_a_calibration_on_other_targets_is_refused(control, connect):
    control.refused = {"CALIBRATE_CLEAR"}
    session = connect()
    assert "refused CALIBRATE_CLEAR" in session.start_calibration()["error"]
    control.refused, obey = set(), control._obey
    # As a program that expects decimal commas would read our numbers.
    control._obey = lambda *command: obey(*command[:3], command[3] | {"X": "0"})
    assert "other targets" in session.start_calibration()["error"]


def test_a_lost_connection_ends_a_calibration_at_once_and_release_stops_one(control, connect):
    session = connect()
    session.start_calibration(sample_s=600)
    waiting = session.source.calibrate("collect", *TARGETS[0])
    control.hang_up()
    assert "was lost" in waiting.result(60)["error"] and "was lost" in session.step("compute")["error"]
    eventually(lambda: "reconnected" in "".join(session.source.warnings))
    assert session.start_calibration(sample_s=600)["ok"]
    session.source.release()
    assert control.values["CALIBRATE_START"]["STATE"] == "0"
    eventually(lambda: not control.clients)


def test_a_restarted_control_is_rejoined_and_leaves_one_gap(control, connect):
    session = connect()
    control.count = 5000
    control.record(time.perf_counter(), eyes())
    control.close()  # before the source has been drained
    eventually(lambda: session.source.warnings)
    with closing(Control(control.port)) as again:
        eventually(lambda: len(session.source.warnings) == 2)
        again.record(time.perf_counter(), eyes())
        gaze = session.gaze(2)
    session.intake.finish(0)
    assert gaze.record_number.tolist() == [5001, 1]
    assert session.log["gaps"][["start_s", "end_s"]].to_numpy().tolist() == [gaze.time_s.tolist()]
    assert "was lost" in session.source.warnings[0] and "reconnected" in session.source.warnings[1]


def test_a_connection_that_falls_silent_is_made_afresh(control, connect, monkeypatch):
    monkeypatch.setattr(connection, "ANSWER_S", 2)
    session = connect()
    eventually(lambda: "reconnected" in "".join(session.source.warnings))


def test_psychopys_client_calibrates_the_stand_in_and_reads_the_same_gaze(control, connect, shared):
    export = shared / "data/gaze/exports/gazepoint_a.csv"
    session, stop = connect(), threading.Event()
    playing = threading.Thread(target=Viewer(export).play, args=(control, stop))
    playing.start()
    try:
        command = [sys.executable, Path(__file__).parents[1] / "gazepoint_peer.py", str(control.port)]
        done = subprocess.run(command, capture_output=True, text=True)
    finally:
        stop.set()
        playing.join()
    assert done.returncode == 0, done.stderr
    peer = json.loads(done.stdout.splitlines()[-1])
    targets = [(peer["calibration"][f"CALX{n}"], peer["calibration"][f"CALY{n}"]) for n in range(1, 6)]
    assert targets == DEFAULT_TARGETS and control.is_calibrated
    ours = session.gaze(control.count)
    both = pd.DataFrame(peer["samples"]).merge(ours, left_on="device_time", right_on="device_time_s")
    assert len(both) >= 60
    for eye, lost in (("left", (20, 22)), ("right", (2, 22))):
        assert both[f"{eye}_valid"].tolist() == [status not in lost for status in both.status]
        seen = both[both[f"{eye}_valid"]]
        np.testing.assert_allclose(seen[f"{eye}_gaze_x"], seen[f"{eye}_x_px"] - 960, atol=0.01)
        np.testing.assert_allclose(seen[f"{eye}_gaze_y"], 540 - seen[f"{eye}_y_px"], atol=0.01)
        np.testing.assert_allclose(seen[f"{eye}_pupil_measure2"], seen[f"{eye}_pupil_mm"], atol=0.01)
    # What both read is the export's.
    recorded_px = pd.read_csv(export).query("BPOGV == 1").BPOGY * 1080
    assert ours.left_y_px.dropna().round(3).isin(recorded_px.round(3)).all()
