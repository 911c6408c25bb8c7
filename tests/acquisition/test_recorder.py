import subprocess
import sys
import time

import numpy as np
import pandas as pd
import psutil
import pytest
from recording_helpers import eventually

from adgaze.acquisition import recorder as recorder_module
from adgaze.acquisition.clock import now_s
from adgaze.acquisition.journal import journal_path
from adgaze.acquisition.recorder import Recorder
from adgaze.acquisition.recording import RecordingStopped
from adgaze.acquisition.recovery import recover_folder
from adgaze.acquisition.virtual import VirtualRecording
from adgaze.configs.rig import Rig
from adgaze.core.errors import UserError
from adgaze.core.session import read_session
from adgaze.core.session_writer import log_event

# With no main guard, as users write them.
RUNNER = """
import sys
from adgaze.acquisition.clock import now_s
from adgaze.acquisition.recorder import Recorder
from adgaze.configs.rig import Rig
from adgaze.core.session_writer import log_event
import time
recorder = Recorder(sys.argv[1], Rig())
log_event(recorder, now_s(), "hello")
mark_s = now_s() + 0.5
while not len(recorder.recent("gaze", mark_s, mark_s + 60)["time_s"]):
    time.sleep(0.02)
print(recorder.pid, mark_s, flush=True)
time.sleep(100)
"""


def record_until(recorder, time_s, stream="gaze"):
    eventually(lambda: len(recorder.recent(stream, time_s, np.inf)["time_s"]))


def stopped(recorder):
    try:
        recorder.status()
    except RecordingStopped as error:
        return str(error)
    return None


def assert_unbroken(session, until_s):
    for stream, rate_hz in (("gaze", 60), ("ppg", 100)):
        np.testing.assert_allclose(np.diff(session[stream].time_s), 1 / rate_hz, atol=1e-6)
        assert session[stream].time_s.iloc[-1] > until_s - 0.011


def test_a_session_from_start_to_end(tmp_path):
    path, rig = tmp_path / "new folder" / "Zoë.h5", Rig(gaze={"source": "simulated", "offset_deg": 0})
    with Recorder(path, rig) as recorder:
        recorder.set_attrs({"participant": "Zoë", "origin": "person"})
        log_event(recorder, start_s := now_s(), "hello", "t1", answer="ja")
        recorder.look([[start_s, 300, 200, 0, 0]])
        recorder.arouse(start_s, 0.5)
        assert recorder.calibrate("enter").result(60) == {"ok": True}
        record_until(recorder, (seen_s := now_s()) + 1)
        live, status = recorder.recent("gaze", seen_s + 0.2, seen_s + 1), recorder.status()
        assert psutil.Process(recorder.pid).net_connections() == []
        assert [result.outcome for result in recover_folder(tmp_path)] == ["in use"]
        with pytest.raises(UserError, match="being recorded"):
            Recorder(path, rig)
        end_s = now_s()
    assert status.rate_hz == {"gaze": 60, "ppg": 100} and set(status.head) == {"left", "right"}
    assert np.nanmedian([live["x_px"], live["y_px"]], axis=1) == pytest.approx([300, 200], abs=3)
    session = read_session(path)
    stored = session["gaze"][session["gaze"].time_s.between(seen_s + 0.2, seen_s + 1)]
    pd.testing.assert_frame_equal(stored.reset_index(drop=True), pd.DataFrame(live))
    assert_unbroken(session, end_s - 0.02)
    assert (session.attrs["status"], session.attrs["origin"]) == ("complete", "simulated")
    assert session.events("hello").answer.tolist() == ["ja"]
    assert [one.name for one in path.parent.iterdir()] == ["Zoë.h5"]
    with pytest.raises(UserError, match="never overwritten"):
        Recorder(path, rig)

    clock = [0.0]
    virtual = VirtualRecording(tmp_path / "virtual.h5", rig, lambda: clock[0], 0)
    clock[0] = 5
    virtual.close("complete")
    twin = read_session(virtual.path)
    for table in ("gaze", "ppg", "truth_fixations", "truth_offsets"):
        pd.testing.assert_series_equal(twin[table].dtypes, session[table].dtypes)


@pytest.mark.parametrize(
    ("both", "status"), [(False, "aborted"), (True, "recovered")], ids=["runner", "both"]
)
def test_a_killed_runner_loses_nothing_that_it_had_seen(tmp_path, both, status):
    (script := tmp_path / "runner.py").write_text(RUNNER)
    path = tmp_path / "a.h5"
    with subprocess.Popen([sys.executable, script, path], stdout=subprocess.PIPE, text=True) as runner:
        pid, mark_s = runner.stdout.readline().split()
        if both:
            psutil.Process(int(pid)).kill()
        runner.kill()
    if both:
        with pytest.raises(UserError, match="adgaze recover"):
            Recorder(path, Rig())
        assert [result.outcome for result in recover_folder(tmp_path)] == ["recovered"]
    eventually(path.exists)
    session = read_session(path)
    assert session.attrs["status"] == status and len(session.events("hello")) == 1
    assert_unbroken(session, float(mark_s))


def test_a_dead_recorder_stops_the_run_and_its_data_is_kept(tmp_path):
    recorder = Recorder(tmp_path / "a.h5", Rig())
    record_until(recorder, mark_s := now_s() + 0.2)
    psutil.Process(recorder.pid).kill()
    assert "ended unexpectedly" in eventually(lambda: stopped(recorder))
    assert isinstance(recorder.calibrate("enter").exception(60), RecordingStopped)
    with pytest.raises(RecordingStopped):
        recorder.close("complete")
    assert read_session(recorder.path).attrs["status"] == "recovered"
    assert_unbroken(read_session(recorder.path), mark_s)


def test_a_hung_recorder_stops_the_run(tmp_path, monkeypatch):
    recorder = Recorder(tmp_path / "a.h5", Rig())
    psutil.Process(recorder.pid).suspend()
    monkeypatch.setattr(recorder_module, "_HUNG_S", 0.2)
    assert "not answered" in eventually(lambda: stopped(recorder))
    recorder.close("aborted")
    assert len(read_session(recorder.path)["gaze"])


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on the size of another process's files")
def test_a_disk_that_takes_no_more_stops_the_run_and_keeps_the_journal(tmp_path):
    recorder = Recorder(tmp_path / "a.h5", Rig())
    record_until(recorder, mark_s := now_s() + 0.2)
    limit = journal_path(recorder.path).stat().st_size + 100_000
    psutil.Process(recorder.pid).rlimit(psutil.RLIMIT_FSIZE, (limit, limit))
    recorder.append("filler", {"x": np.zeros(50_000)})
    assert "cannot write to the disk" in eventually(lambda: stopped(recorder))
    with pytest.raises(RecordingStopped, match="cannot write to the disk"):
        recorder.close("complete")
    recover_folder(tmp_path)
    assert_unbroken(read_session(recorder.path), mark_s)


def test_a_source_that_cannot_start_leaves_no_file(tmp_path):
    (table := tmp_path / "pulse.csv").write_text("time_s,ppg\n0,1\n")
    with pytest.raises(UserError, match="pulse.csv"):
        Recorder(tmp_path / "a.h5", Rig(ppg={"source": "replay", "file": table}))
    assert list(tmp_path.iterdir()) == [table]


def test_lost_eyes_and_a_flat_pulse_show_in_the_status(tmp_path):
    (table := tmp_path / "flat.csv").write_text("time_s,ppg\n0,512\n0.01,512\n")
    rig = Rig(gaze={"source": "simulated", "loss": 1}, ppg={"source": "replay", "file": table})
    with Recorder(tmp_path / "a.h5", rig) as recorder:

        def arriving_but_useless():
            status = recorder.status()
            return all(status.invalid_s[name] - status.silent_s[name] > 0.5 for name in ("gaze", "ppg"))

        eventually(arriving_but_useless)
        assert recorder.status().head == {}


def test_the_mouse_stands_in_for_both_eyes(tmp_path):
    with Recorder(tmp_path / "a.h5", Rig(gaze={"source": "mouse"}, ppg={"source": "none"})) as recorder:
        for x_px in (10, 20, 30):
            recorder.look([[now_s(), x_px, 5, 0, 0]])
            eventually(lambda x_px=x_px: x_px in recorder.recent("gaze", 0, np.inf)["left_x_px"])
    assert read_session(recorder.path)["gaze"].x_px.unique().tolist() == [960, 10, 20, 30]


def test_real_recordings_are_replayed_through_the_recorder_unchanged(tmp_path, shared):
    gaze, ppg = (
        shared / "data/gaze/video-gaze/gazecom_repeat_beach.csv.gz",
        shared / "data/ppg/capnobase_0009.csv.gz",
    )
    rig = Rig(gaze={"source": "replay", "file": gaze}, ppg={"source": "replay", "file": ppg})
    with Recorder(tmp_path / "a.h5", rig) as recorder:
        time.sleep(1)
    session = read_session(recorder.path)
    for stream, file, columns in (("gaze", gaze, ["x_px", "y_px"]), ("ppg", ppg, ["value"])):
        stored = session[stream]
        original = pd.read_csv(file, nrows=len(stored), float_precision="round_trip").rename(
            columns={"ppg": "value"}
        )
        assert len(stored) >= 60
        np.testing.assert_array_equal(stored[["raw_time_s", *columns]], original[["time_s", *columns]])
