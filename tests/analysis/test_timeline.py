"""Session files written by hand, so that every time and position is known."""

import numpy as np
import pytest

from adgaze.analysis.study.epochs import video_epochs
from adgaze.analysis.study.sessions import group_sessions
from adgaze.analysis.study.timeline import load_timeline
from adgaze.core.scenes import Layer, scene_columns
from adgaze.core.screen import Rect, Screen
from adgaze.core.session_writer import SessionWriter, log_event, log_row, screen_attrs

VIDEO = Layer("ad", Rect(100, 50, 800, 400), (400, 200))
STEADY = [(frame / 10, frame) for frame in range(10)]


def write(path, trials, **attrs):
    """`trials` are (name, onset_s, flips, finished). Gaze has the time since the first onset as its x_px."""
    time_s = np.arange(-200, 800) / 100 + 0.005
    with SessionWriter(path) as log:
        log.set_attrs(
            {
                "participant": "P1",
                "origin": "person",
                **screen_attrs(Screen(1000, 500, 500, 250, 600)),
                **attrs,
            }
        )
        log.append(
            "gaze", {"time_s": trials[0][1] + time_s, "x_px": 100 + time_s, "y_px": np.full(1000, 450)}
        )
        log.append("ppg", {"time_s": [trials[0][1]], "value": [1]})
        for name, onset_s, flips, finished in trials:
            log_event(log, onset_s - 0.5, "trial_start", name, kind="video", stimulus="ad", viewing=1)
            scenes = [
                (onset_s + t, [VIDEO._replace(frame=frame, media_time_s=frame / 10)]) for t, frame in flips
            ]
            log.append("scenes", scene_columns(scenes + [(onset_s + 1, [])] * finished, name))
            log_row(log, "answers", time_s=onset_s, trial=name, value=attrs.get("part", 1))
            if finished:
                log_event(log, onset_s + 1.5, "trial_end", name, outcome="complete")
    return path


def epoch(path):
    session = load_timeline([path])
    return video_epochs(session, session.trials).iloc[0]


def test_an_epoch_is_in_video_pixels_from_a_second_before_to_a_second_after(tmp_path):
    found = epoch(write(tmp_path / "a.h5", [("a", 50, STEADY, True)]))
    time_s, x_px, y_px = found["samples"].T
    np.testing.assert_allclose(time_s, np.arange(-100, 200) / 100 + 0.005, atol=1e-5)
    np.testing.assert_allclose([x_px, y_px], [time_s / 2, np.full(300, 200)], atol=1e-4)
    assert found["duration_s"] == pytest.approx(1)


def test_gaze_during_a_stall_belongs_to_the_frame_that_stayed(tmp_path):
    stalled = [flip for flip in STEADY if flip[1] not in (3, 4, 5)]
    time_s, x_px, _ = epoch(write(tmp_path / "a.h5", [("a", 50, stalled, True)]))["samples"].T
    during = (2 * x_px > 0.2) & (2 * x_px < 0.6)
    assert during.sum() == 40
    assert time_s[during].min() > 0.2 and time_s[during].max() < 0.3
    assert not ((time_s > 0.3) & (time_s < 0.6)).any()


def test_measured_latencies_are_applied(tmp_path):
    path = write(tmp_path / "a.h5", [("a", 50, STEADY, True)], latency_display_ms=30, latency_pulse_ms=200)
    time_s, x_px, _ = epoch(path)["samples"].T
    np.testing.assert_allclose(2 * x_px - time_s, 0.03, atol=1e-4)
    assert load_timeline([path])["ppg"]["time_s"][0] == pytest.approx(49.8)


def test_parts_join_across_a_clock_reset_and_no_trial_counts_twice(tmp_path):
    first = write(tmp_path / "P1.h5", [("a", 5000, STEADY, True), ("b", 5003, STEADY[:4], False)])
    second = write(tmp_path / "P1.part2.h5", [("b", 10, STEADY, True)], part=2)
    copy = tmp_path / "P1 - Copy.h5"
    copy.write_bytes(first.read_bytes())
    people, problems = group_sessions([second, copy, first])
    assert people == {"P1": [first, second]}
    assert len(problems) == 1 and "P1 - Copy.h5" in problems[0]
    session = load_timeline(people["P1"])
    assert session["gaze"]["time_s"].is_monotonic_increasing
    assert session.trials[["trial", "attempts"]].to_numpy().tolist() == [["a", 1], ["b", 2]]
    assert list(session["answers"]["value"]) == [1, 2]
    assert [len(samples) for samples in video_epochs(session, session.trials)["samples"]] == [300, 300]
