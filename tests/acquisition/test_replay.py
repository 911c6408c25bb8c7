import numpy as np
import pandas as pd
import pytest
from recording_helpers import MemoryLog

from adgaze.acquisition.replay import replay_gaze, replay_pulse
from adgaze.acquisition.source import Intake
from adgaze.configs.rig import Rig
from adgaze.configs.stand_ins import Replay, ReplayGaze
from adgaze.core.errors import UserError

SCREEN = Rig().screen.geometry


def play(source, times_s):
    intake = Intake({source.stream: source}, log := MemoryLog())
    for time_s in times_s:
        intake.drain(source.stream, time_s)
    intake.finish(times_s[-1])
    return log


@pytest.fixture
def viewers(tmp_path):
    """Two viewers, row about, each at 10 Hz."""
    rows = [
        f"{who},ad,1,{step / 10},{base + step},5"
        for step in range(10)
        for who, base in (("b", 100), ("a", 200))
    ]
    (path := tmp_path / "viewers.csv").write_text(
        "participant,video,viewing,time_s,x_px,y_px\n" + "\n".join(rows)
    )
    return path


def test_viewers_play_in_turn_and_then_again(viewers):
    log = play(replay_gaze(ReplayGaze(file=viewers), SCREEN), 50 + np.arange(0, 3, 0.033))
    assert log["gaze"].x_px.tolist() == [*range(100, 110), *range(200, 210), *range(100, 110)]
    np.testing.assert_allclose(log["gaze"].time_s, 50 + np.arange(30) / 10)
    assert log["replayed"].participant.tolist() == ["b", "a", "b"]
    assert log.attrs["gaze_rate_hz"] == 10 and log["gaps"].empty


def test_one_viewer_can_be_chosen(viewers):
    source = replay_gaze(ReplayGaze(file=viewers, participant="a", viewing=1, loop=False), SCREEN)
    assert play(source, [0, 100])["gaze"].x_px.tolist() == list(range(200, 210))
    with pytest.raises(UserError, match="no participant 'c'. Choose from: b, a"):
        replay_gaze(ReplayGaze(file=viewers, participant="c"), SCREEN)


def test_a_hole_in_the_file_is_a_gap(tmp_path):
    pd.DataFrame({"time_s": [0, 0.1, 0.2, 0.9, 1], "ppg": 1}).to_csv(
        path := tmp_path / "pulse.csv", index=False
    )
    gaps = play(replay_pulse(Replay(file=path, loop=False)), [10, 10.5, 11.1])["gaps"]
    assert gaps.to_numpy().tolist() == [["ppg", pytest.approx(10.2), pytest.approx(10.9)]]


@pytest.mark.parametrize("name", ["sfu_crew", "gazecom_trailer_epiii"])
def test_every_sample_of_a_real_table_is_kept(shared, name):
    path = shared / f"data/gaze/video-gaze/{name}.csv.gz"
    stored = play(replay_gaze(ReplayGaze(file=path, loop=False), SCREEN), np.arange(0, 900, 7.3))["gaze"]
    original = pd.read_csv(path, float_precision="round_trip")
    np.testing.assert_array_equal(
        stored[["raw_time_s", "x_px", "y_px"]], original[["time_s", "x_px", "y_px"]]
    )
    assert (np.diff(stored.time_s) > 0).all()
