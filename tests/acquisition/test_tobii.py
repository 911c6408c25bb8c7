import importlib.util
import inspect
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from recording_helpers import MemoryLog, eventually

from adgaze.acquisition.clock import now_s
from adgaze.acquisition.recorder import Recorder
from adgaze.acquisition.source import Intake
from adgaze.acquisition.tobii import device as tobii_device
from adgaze.acquisition.tobii import source as tobii_source
from adgaze.acquisition.tobii.source import Tobii
from adgaze.configs.rig import Rig, load_rig
from adgaze.configs.trackers import TobiiGaze
from adgaze.core.errors import UserError
from adgaze.core.session import read_session

STAND_IN = Path(__file__).parents[1] / "tobii_stand_in"
SCREEN = Rig().screen.geometry


def load_stand_in():
    spec = importlib.util.spec_from_file_location("stand_in", STAND_IN / "tobii_research.py")
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


@pytest.fixture
def sdk(monkeypatch):
    monkeypatch.setitem(sys.modules, "tobii_research", module := load_stand_in())
    return module


@pytest.fixture
def bench(sdk):
    yield sdk._trackers[0].bench
    assert not sdk._trackers[0].bench.hidden_errors


@pytest.fixture
def connect(sdk, monkeypatch):
    monkeypatch.setattr(tobii_source, "_RECONNECT_AFTER_S", 3600)
    sources = []

    def connect(**settings):
        sources.append(Tobii(TobiiGaze(**settings), SCREEN))
        return sources[-1]

    yield connect
    for source in sources:
        source.release()


def test_samples_are_in_pixels_on_the_lsl_clock(sdk, bench, connect):
    source, log = connect(), MemoryLog()
    before_s, stamp_us, after_s = now_s(), sdk.get_system_time_stamp(), now_s()
    bench.gaze(stamp_us, left=(-0.1, 0.5), right=(0.1, 1.1))
    time.sleep(0.05)  # so that a stamp made on arrival would be wrong
    row = {name: values[0] for name, values in source.read(now_s(), log).items()}
    assert before_s - 1e-3 < row["time_s"] < after_s + 1e-3
    assert row["raw_time_s"] + log["clock_offsets"].offset_s[0] == row["time_s"]
    assert row["device_time_s"] == (stamp_us - 10**9) / 1e6
    assert [row["left_x_px"], row["right_y_px"], row["x_px"], row["y_px"]] == pytest.approx(
        [-192, 1188, 0, 864]
    )
    # 620 mm in front of the foot of a screen that leans back with a cosine of 0.96.
    assert row["left_distance_mm"] == pytest.approx(620 * 0.96)
    assert source.head(now_s()) == {
        "left": pytest.approx((0.4, 0.4, 0.6)),
        "right": pytest.approx((0.6, 0.4, 0.6)),
    }
    assert source.head(now_s() + 1) == {}


def test_a_sample_needs_its_flag_and_a_finite_value_and_a_missing_one_is_a_gap(bench, connect):
    intake = Intake({"gaze": connect()}, log := MemoryLog())
    bench.gaze(0)
    bench.gaze(16_667, left=None)
    bench.gaze(33_333, right_gaze_point_validity=0, left_pupil_validity=0)
    bench.gaze(66_667, left=None, right=None, left_gaze_point_validity=1)
    intake.drain("gaze", now_s())
    gaze = log["gaze"]
    intake.finish(gaze.time_s.max())
    assert gaze.left_valid.tolist() == [True, False, True, False]
    assert gaze.right_valid.tolist() == [True, True, False, False]
    assert gaze.left_pupil_mm.notna().tolist() == [True, False, False, False]
    np.testing.assert_allclose(gaze.x_px, [0.26 * 1920] * 3 + [np.nan])
    assert log["gaps"][["start_s", "end_s"]].to_numpy().tolist() == [gaze.time_s[2:].tolist()]


def test_trackers_are_chosen_by_serial_number(sdk, connect):
    sdk._trackers.append(sdk.EyeTracker("TPS-2"))
    assert connect(serial="tps-2", rate_hz=120).attrs["gaze_serial"] == "TPS-2"
    assert [tracker.bench.rate_hz for tracker in sdk._trackers] == [60, 120]
    with pytest.raises(UserError, match="Several.*TPS-1.*TPS-2"):
        connect()
    with pytest.raises(UserError, match="serial 'X'.*TPS-1"):
        connect(serial="X")


@pytest.mark.parametrize(
    ("fault", "settings", "message"),
    [
        ({"plugged_in": False}, {}, "No Tobii tracker was found.*Spectrum.*Network Runtime.*X2-30.*SDK 1.11"),
        ({}, {"rate_hz": 600}, "offers only 60, 120"),
        ({"obeys_rate": False}, {"rate_hz": 120}, "stayed at 60 Hz"),
        ({"size_mm": (345, 194)}, {}, "345 x 194 mm, but the rig says 527 x 296"),
        ({"licensed": False}, {}, "licence for analytical use.*gaze.licence_file"),
        ({"failing_subscriptions": 2}, {}, "cable and power"),
    ],
)
def test_a_tracker_that_is_not_ready_is_refused_and_left_free(bench, connect, fault, settings, message):
    vars(bench).update(fault)
    with pytest.raises(UserError, match=message):
        connect(**settings)
    assert not bench.callbacks


def test_a_missing_package_is_explained(monkeypatch):
    monkeypatch.setitem(sys.modules, "tobii_research", None)
    with pytest.raises(UserError, match="Python 3.10"):
        Tobii(TobiiGaze(), SCREEN)


def test_a_failed_subscription_is_cleared_before_the_retry(bench, connect):
    bench.failing_subscriptions = 1
    source = connect()
    bench.gaze(0)
    assert len(source.read(now_s(), MemoryLog())["time_s"]) == 1


def test_notifications_are_stored_and_the_bad_ones_shown(sdk, bench, connect):
    source, log = connect(), MemoryLog()
    bench.notify("calibration_changed")
    bench.notify("device_faults", faults="ok")
    bench.notify("device_warnings", warnings="too hot")
    bench.notify("gaze_output_frequency_changed", gaze_output_frequency=120.0)
    bench.deliver(sdk.EYETRACKER_STREAM_ERRORS, {"error": "e", "source": "s", "message": "{broken}"})
    source.read(now_s(), log)
    assert log["device_notices"].event.tolist()[::2] == [
        "calibration_changed",
        "device_warnings",
        "stream_error",
    ]
    assert source.warnings == [
        "The tracker warns: too hot",
        "The tracker's rate changed to 120 Hz.",
        "The tracker reports an error: {broken}",
    ]


def calibrate(source, *targets):
    assert source.calibrate("enter", 0, 0).result()["ok"]
    assert all(source.calibrate("collect", *target).result()["ok"] for target in targets)
    result = source.calibrate("compute", 0, 0).result()
    assert source.calibrate("leave", 0, 0).result()["ok"]
    return result


def test_calibration_trusts_only_the_result(bench, connect):
    source = connect()
    bench.calibrating = True  # as a crashed run leaves it
    bench.timing_out = {(0.5, 0.5)}
    assert calibrate(source, (192, 108), (960, 540), (192, 108)) == {"ok": True, "failed_px": [(960, 540)]}
    assert bench.calibration == b"[(0.1, 0.1)]"
    assert calibrate(source, (960, 540))["failed_px"] == [(960, 540)]
    bench.compute = "failure"
    assert not calibrate(source, (192, 108))["ok"]
    assert not bench.calibrating
    assert not source.calibrate("collect", 1, 1).result()["ok"]


@pytest.mark.parametrize("settings", [{}, {"rate_hz": 120}])
def test_the_rate_is_restored_after_calibration(bench, connect, settings):
    bench.calibration_rate_hz = 33
    source, log = connect(**settings), MemoryLog()
    assert calibrate(source, (192, 108))["ok"]
    assert bench.rate_hz == settings.get("rate_hz", 60)
    source.read(now_s(), log)
    assert len(log["device_notices"]) == 2 and source.warnings == []
    bench.obeys_rate = False
    calibrate(source, (192, 108))
    assert "could not be restored" in source.warnings[0] and "stayed at 33 Hz" in source.warnings[0]


def test_a_tracker_that_comes_back_at_another_rate_is_still_recorded(bench, connect, monkeypatch):
    source = connect(rate_hz=120)
    bench.unplug()
    source.read(now_s(), MemoryLog())
    bench.obeys_rate, bench.plugged_in = False, True
    monkeypatch.setattr(tobii_source, "_RECONNECT_AFTER_S", 0.3)
    eventually(lambda: bench.gaze(0) and source.read(now_s(), MemoryLog()))
    assert "stayed at 60 Hz" in source.warnings[1]


def test_a_tracker_that_names_a_false_rate_is_measured_and_keeps_its_setting(bench, connect):
    bench.rate_hz = 40.0  # as an X2-30 does
    intake = Intake({"gaze": (source := connect())}, log := MemoryLog())
    for index in range(90):
        bench.gaze(round(index * 1e6 / 30))
    intake.drain("gaze", now_s())
    assert (log.attrs["gaze_rate_hz"], log.attrs["gaze_declared_rate_hz"]) == (30, 40) and log["gaps"].empty
    assert calibrate(source, (192, 108))["ok"] and source.warnings == []


def test_sdk_1_records_and_calibrates(sdk, bench, connect):
    sdk._become_version_1()
    source, log = connect(), MemoryLog()
    bench.notify("track_box_changed")
    bench.gaze(0)
    assert len(source.read(now_s(), log)["time_s"]) == 1
    assert log["device_notices"].event.tolist() == ["track_box_changed"] and source.warnings == []
    assert calibrate(source, (192, 108))["ok"]
    bench.plugged_in = False
    with pytest.raises(UserError, match="SDK 1.11.0.6 is installed.*newer model may need SDK 2"):
        connect()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"old", "TPS-1 refused gaze.licence_file: it has expired"),
        (b"next door's", "another serial number"),
        (b"%PDF", "not a licence"),
        (b"", "is empty"),
        pytest.param(bytes(1_000_001), "at most 1 MB", id="large"),
    ],
)
def test_a_refused_licence_is_explained(sdk, bench, connect, tmp_path, content, message):
    bench.licences = {b"old": sdk.LICENSE_EXPIRED, b"next door's": sdk.LICENSE_INVALID_SERIAL_NUMBER}
    (path := tmp_path / "key").write_bytes(content)
    with pytest.raises(UserError, match=message):
        connect(licence_file=path)
    assert not bench.callbacks


def test_a_licence_beside_the_rig_is_applied_at_every_connection(sdk, bench, connect, tmp_path, monkeypatch):
    licence = "key\r\n".encode("utf-16")
    (tmp_path / "key").write_bytes(licence)
    screen = "width_px = 1920\nheight_px = 1080\nwidth_mm = 527\nheight_mm = 296\ndistance_mm = 650"
    (rig := tmp_path / "rig.toml").write_text(
        f'[screen]\n{screen}\n[gaze]\nsource = "tobii"\nlicence_file = "key"'
    )
    bench.licensed, bench.licences = False, {licence: ""}
    source = connect(**dict(load_rig(rig).gaze))
    (tmp_path / "key").unlink()  # it was on a stick, say
    bench.unplug()
    source.read(now_s(), MemoryLog())
    bench.licences[licence], bench.plugged_in = sdk.LICENSE_EXPIRED, True
    monkeypatch.setattr(tobii_source, "_RECONNECT_AFTER_S", 0.3)
    eventually(lambda: "it has expired" in source.warnings[-1])
    bench.licences[licence] = ""
    eventually(lambda: bench.gaze(0) and source.read(now_s(), MemoryLog()))


def test_release_leaves_calibration_mode(bench, connect):
    source = Tobii(TobiiGaze(), SCREEN)
    source.calibrate("enter", 0, 0).result()
    source.release()
    assert not bench.calibrating and not bench.callbacks


def test_a_tracker_that_comes_back_gets_its_rate_and_calibration_again(bench, connect, monkeypatch):
    source = connect(rate_hz=120)
    calibrate(source, (192, 108))
    bench.unplug()
    assert "cable" in source.calibrate("enter", 0, 0).result()["error"]
    source.read(now_s(), MemoryLog())
    monkeypatch.setattr(tobii_source, "_RECONNECT_AFTER_S", 0.3)
    time.sleep(0.6)
    bench.plugged_in = True
    eventually(lambda: bench.calibration == b"[(0.1, 0.1)]")
    eventually(lambda: bench.gaze(0) and source.read(now_s(), MemoryLog()))
    assert bench.rate_hz == 120
    assert "lost" in source.warnings[0] and "reconnected" in source.warnings[1]


def test_a_recording_through_the_recorder_process(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(STAND_IN)
    with Recorder(tmp_path / "a.h5", Rig(gaze={"source": "tobii"})) as recorder:
        status = recorder.status()
        assert status.can_calibrate and "Tobii" in status.credit and not recorder.is_simulated
        assert calibrate(recorder, (192, 108), (960, 540)) == {"ok": True, "failed_px": []}
        eventually(lambda: recorder.status().head)
    session = read_session(tmp_path / "a.h5")
    facts = [
        session.attrs[f"gaze_{name}"] for name in ("maker", "serial", "firmware", "sdk_version", "rate_hz")
    ]
    assert facts == ["Tobii", "TPS-1", "1.2.3", "2.1.0", 60] and session.attrs["ppg_source"] == "none"
    assert len(session["gaze"]) > 5 and session["gaps"].empty


def test_the_stand_in_matches_the_installed_package():
    real, stand_in = (
        pytest.importorskip("tobii_research", reason="it exists for Python 3.10 only"),
        load_stand_in(),
    )
    if real.__version__.startswith("1."):
        stand_in._become_version_1()
    public = {n: v for n, v in vars(stand_in).items() if not n.startswith("_") and not inspect.ismodule(v)}
    assert len(public) > 25
    for name, ours in public.items():
        theirs = getattr(real, name)
        if isinstance(ours, str):
            assert ours == theirs
        elif inspect.isfunction(ours):
            assert inspect.signature(ours) == inspect.signature(theirs)
        else:
            assert issubclass(ours, Exception) == (theirs.__bases__ == (Exception,))
            for member in [*vars(ours), *vars(ours).get("__annotations__", ())]:
                if member.startswith("_") and member != "__init__":
                    continue
                if inspect.isfunction(method := vars(ours).get(member)):
                    assert inspect.signature(method) == inspect.signature(getattr(theirs, member))
                else:
                    assert isinstance(getattr(theirs, member), property)
    notifications = {name for name in vars(real) if name.startswith("EYETRACKER_NOTIFICATION_")}
    assert notifications == {name for name in public if name.startswith("EYETRACKER_NOTIFICATION_")}
    assert notifications < {f"EYETRACKER_NOTIFICATION_{name}" for name in tobii_source.NOTIFICATIONS}
    refusals = {value for name, value in vars(real).items() if name.startswith("LICENSE_")}
    assert refusals - {real.LICENSE_UNKNOWN_ERROR} == set(tobii_device._LICENCE_FAULTS)
    # The package's own classes read these dictionaries, so they accept only the real keys.
    gaze, guide = stand_in._trackers[0].bench.gaze(7)
    assert real.GazeData(gaze).right_eye.gaze_point.position_on_display_area == (0.27, 0.5)
    assert real.GazeData(gaze).left_eye.gaze_origin.position_in_user_coordinates == (-32, 0, 600)
    assert real.UserPositionGuide(guide).left_eye.user_position == (0.6, 0.4, 0.6)
