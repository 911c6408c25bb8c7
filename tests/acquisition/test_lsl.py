"""Real LSL, in this process and between processes."""

import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pylsl
import pytest
from recording_helpers import MemoryLog, eventually, require_loopback_only

from adgaze.acquisition.clock import now_s
from adgaze.acquisition.lsl.config import config_text, configure
from adgaze.acquisition.lsl.sources import FurtherSource, LslGazeSource, LslPulseSource
from adgaze.acquisition.recorder import Recorder
from adgaze.acquisition.source import Intake
from adgaze.configs.lsl import FurtherStream, LslGaze, LslPulse, LslSettings
from adgaze.configs.rig import Rig
from adgaze.core.errors import UserError
from adgaze.core.session import read_session
from adgaze.core.session_writer import log_event

SCREEN = Rig().screen.geometry
NAN = np.nan
_numbers = itertools.count()


@pytest.fixture(scope="module")
def counted():
    require_loopback_only()
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
        import counted_streams
    configure(counted_streams.RIG.lsl)
    return counted_streams


@pytest.fixture
def outlet(counted):
    outlets = []

    def make(name, type, labels, rate_hz=60, format="float32"):
        info = pylsl.StreamInfo(name, type, len(labels), rate_hz, format, f"test-{next(_numbers)}")
        info.set_channel_labels(labels)
        outlets.append(pylsl.StreamOutlet(info))
        return outlets[-1]

    yield make
    for one in outlets:
        one.__del__()  # a failed test's traceback would keep it on the air
        one.obj = None


def take(source, outlet, rows, late_s=0):
    intake = Intake({source.stream: source}, log := MemoryLog())
    try:
        outlet.push_chunk(rows, (now_s() - late_s + np.arange(len(rows)) / 60).tolist())
        eventually(lambda: intake.drain(source.stream, now_s()) and len(log[source.stream]) == len(rows))
    finally:
        intake.release()
    return log


TITTA = [
    f"{label}.{eye}_eye"
    for eye in ("left", "right")
    for label in (
        *("x.position_on_display_area.gaze_point", "y.position_on_display_area.gaze_point"),
        *("valid.gaze_point", "diameter.pupil", "z.position_in_user_coordinates.gaze_origin"),
    )
]
# Each device first looks at (480, 270), then loses both eyes in its own way.
DEVICES = {
    "tobii-pro": (
        {},
        ("Any name", "Gaze", ["left_x", "left_y", "left_pupil", "right_x", "right_y", "right_pupil"]),
        [[0.125, 0.25, 3, 0.375, 0.25, 3], [NAN] * 6],
    ),
    "titta": ({}, ("Tobii_gaze", "Gaze", TITTA), [[0.25, 0.25, 1, 3, 600] * 2, [0.25, 0.25, 0, 3, 600] * 2]),
    "gazepoint": (
        {},
        ("GazepointEyeTracker", "gaze", ["FPOGX", "FPOGY", "FPOGV", "BPOGX", "BPOGY", "BPOGV"]),
        [[0.5, 0.5, 0, 0.25, 0.25, 1], [0.5, 0.5, 1, 0, 0, 0]],
    ),
    "eyelink": (
        {},
        ("EyeLink", "Gaze", ["leftEyeX", "leftEyeY", "rightEyeX", "rightEyeY", "areaL", "areaR"]),
        [[480, 270, -32768, -32768, 900, 0], [5, 5, -32768, -32768, 0, 900]],
    ),
    "pupil-core": (
        {"channels": {"x": "screen_x", "y": "screen_y", "valid": "confidence"}},
        ("pupil_capture", "Gaze", ["confidence", "screen_x", "screen_y"]),
        [[0.9, 0.25, 0.75], [0.55, 0.25, 0.75]],
    ),
    "custom": (
        {"channels": {"x": 2, "y": "UP"}, "units": "px", "origin": "centre"},
        ("Mine", "gaze", ["up", "across"]),
        [[270, -480], [NAN, 0]],
    ),
}


@pytest.mark.parametrize("profile", DEVICES)
def test_each_gaze_profile_gives_screen_pixels(outlet, profile):
    settings, stream, rows = DEVICES[profile]
    sender = outlet(*stream)
    gaze = take(LslGazeSource(LslGaze(profile=profile, **settings), SCREEN), sender, rows)["gaze"]
    np.testing.assert_array_equal(gaze[["x_px", "y_px"]], [[480, 270], [NAN, NAN]])
    assert len(gaze.columns) == 14


@pytest.mark.parametrize(
    ("settings", "stream", "row"),
    [
        ({"profile": "emotibit"}, ("PPG_GRN", "PPGGreen", ["g"]), [7]),
        ({"profile": "opensignals"}, ("OpenSignals", "00:07", ["nSeq", "ECGBIT1", "PULSEOXI3"]), [1, 2, 7]),
        ({"profile": "shimmer", "name": "S3"}, ("S3", "Any", ["GSR", "PPG_A12"]), [1, 7]),
        ({"profile": "custom"}, ("Mine", "PPG", ["only"]), [7]),
    ],
    ids=lambda value: value["profile"] if isinstance(value, dict) else "",
)
def test_each_pulse_profile_finds_its_channel(outlet, settings, stream, row):
    sender = outlet(*stream)
    assert take(LslPulseSource(LslPulse(**settings)), sender, [row])["ppg"].value.tolist() == [7]


def test_further_streams_keep_every_channel(outlet):
    eeg = outlet("Amp", "EEG", ["Fp1/A1", "Cz", "Cz", "time_s"], format="int16")
    notes = outlet("Notes", "Markers", ["text"], 0, "string")
    table = take(FurtherSource(FurtherStream(label="eeg", type="eeg")), eeg, [[1, 2, 3, 4]])["stream_eeg"]
    assert table.iloc[0, 1:5].to_dict() == {"Fp1_A1": 1, "Cz": 2, "Cz_3": 3, "time_s_4": 4}
    log = take(FurtherSource(FurtherStream(label="notes", name="Notes")), notes, [["süß"]])
    assert log["stream_notes"].text.tolist() == ["süß"] and "Notes" in log.documents["lsl_stream_notes.xml"]


def test_a_remote_clock_is_mapped_and_its_jitter_keeps_samples_in_order(outlet, monkeypatch):
    sender = outlet("Far", "PPG", ["v"], 1000)
    source, log = LslPulseSource(LslPulse(profile="custom")), MemoryLog()
    start_s, stamps = now_s(), []
    for step, offset_s in enumerate([500.0, 499.997, 500.0]):
        monkeypatch.setattr(pylsl.StreamInlet, "time_correction", lambda *_, offset_s=offset_s: offset_s)
        sender.push_sample([step], start_s - 500 + step / 1000)
        samples = eventually(lambda: source.read(now_s(), log))
        stamps.append(samples["time_s"][0])
    source.release()
    assert stamps == pytest.approx(start_s + np.arange(3) / 1000, abs=2e-4)
    assert samples["raw_time_s"][0] == start_s - 500 + 0.002 and log["clock_offsets"].offset_s[0] == 500


def test_streams_that_would_give_wrong_data_are_refused(outlet):
    first = outlet("One", "PPG", ["red", "green"])
    with pytest.raises(UserError, match="No LSL stream with name 'adgaze-ppg'.*'One'.*`profile`"):
        LslPulseSource(LslPulse(wait_s=2))
    with pytest.raises(UserError, match="more than one channel.*1 'red', 2 'green'"):
        LslPulseSource(LslPulse(profile="custom"))
    with pytest.raises(UserError, match="local_clock"):
        take(LslPulseSource(LslPulse(profile="custom", channel=2)), first, [[1, 2]], late_s=-1.7e9)
    outlet("Two", "PPG", ["v"])
    with pytest.raises(UserError, match="Several LSL streams"):
        LslPulseSource(LslPulse(profile="custom"))
    with pytest.raises(UserError, match="head-worn camera"):
        LslGazeSource(LslGaze(profile="pupil-companion"), SCREEN)
    outlet("GazepointEyeTracker", "gaze", ["FPOGX", "FPOGY", "FPOGV"])
    with pytest.raises(UserError, match='no channel .BPOGX.*source = "gazepoint"'):
        LslGazeSource(LslGaze(profile="gazepoint"), SCREEN)
    with pytest.raises(UserError, match=r"electrocardiogram.*\[ecg\]"):
        LslPulseSource(LslPulse(profile="polar-h10"))


@pytest.mark.parametrize("new_id", ["counted", "another"], ids=["same source_id", "new source_id"])
def test_a_sender_that_is_killed_and_restarted_leaves_a_gap_and_the_run_goes_on(tmp_path, counted, new_id):
    with counted.publishing() as sender, Recorder(tmp_path / "a.h5", counted.RIG) as recorder:
        assert recorder.is_simulated
        sender.kill()
        sender.wait()
        killed_s = now_s()
        eventually(lambda: min(recorder.status().silent_s.values()) > 3)
        # The search must leave most of LSL's 32 ports free for the sender to come back on.
        assert len(psutil.Process(recorder.pid).net_connections("udp")) < 16
        with counted.publishing(new_id):
            eventually(
                lambda: all(
                    len(recorder.recent(s, killed_s, np.inf)["time_s"]) > 2500 for s in ("gaze", "ppg")
                )
            )
            recorder.close("complete")
    session = read_session(recorder.path)
    for stream, rate_hz in counted.RATES_HZ.items():
        wrong, missing, stamp_error_s = counted.check(stream, session[stream])
        gaps = session["gaps"][session["gaps"].stream == stream]
        gaps = gaps[gaps.end_s <= session[stream].time_s.max()]
        assert wrong == 0 and stamp_error_s < 1e-3
        assert gaps.start_s.iloc[0] < killed_s < gaps.end_s.iloc[0] - 1
        assert np.round((gaps.end_s - gaps.start_s) * rate_hz - 1).sum() == missing


def test_stream_publishes_a_rig_and_the_recorder_its_markers(tmp_path, counted):
    (rig := tmp_path / "rig.toml").write_text(f'[lsl]\nsession_id = "{counted.RIG.lsl.session_id}"')
    command = [sys.executable, "-m", "adgaze.cli", "stream", "--rig", rig, "--seconds", "120"]
    settings = counted.RIG.model_copy(
        update={"lsl": counted.RIG.lsl.model_copy(update={"publish_markers": True})}
    )
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as sender:
        try:
            with Recorder(tmp_path / "a.h5", settings) as recorder:
                inlet = pylsl.StreamInlet(pylsl.resolve_byprop("name", "adgaze-markers", timeout=60)[0])
                inlet.open_stream(60)
                log_event(recorder, time_s := now_s(), "trial_start", "ad_1", note="private")
                assert inlet.pull_sample(60) == (["trial_start/ad_1"], time_s)
                eventually(lambda: recorder.recent("gaze", 0, np.inf)["left_valid"].any())  # past a blink
            with pytest.raises(UserError, match="1920x1080 pixels, but this rig's has 1280x720"):
                LslGazeSource(LslGaze(), Rig(screen={"width_px": 1280, "height_px": 720}).screen.geometry)
        finally:
            sender.kill()
    session = read_session(tmp_path / "a.h5")
    assert session.attrs["origin"] == "simulated" and session["gaze"].left_valid.any()
    np.testing.assert_allclose(np.diff(session["ppg"].time_s), 0.01, atol=1e-4)


def test_discovery_leaves_this_machine_only_when_asked():
    assert "ResolveScope = machine\n" in config_text(LslSettings())
    assert "KnownPeers = {127.0.0.1, localhost}\n" in config_text(LslSettings(hosts=["localhost"]))
    assert "ResolveScope" not in config_text(LslSettings(network=True))


def test_liblsl_accepts_our_settings(outlet, counted):
    # One bad value would make it drop them all, the session among them.
    assert outlet("Any", "Any", ["v"]).get_info().session_id() == counted.RIG.lsl.session_id
