"""One session's quality page: what happened in it, and figures that rest on no declared rate."""

import html
import re

import numpy as np
import pytest
from exported import showing_video, steady_gaze, video_folder, write_session

from adgaze.analysis import analyze, load_participant, load_study, review_session
from adgaze.analysis.quality.incidents import find_incidents
from adgaze.core.session_writer import SessionWriter, log_event

NOTE = "<script>alert(1)</script> sneezed & said {{ 6 * 7 }}"
FAILED = {"purpose": "drift", "attempt": 1, "accuracy_deg": 1.25, "rms_s2s_deg": 0.1, "loss": 0.0}


@pytest.fixture
def lab(tmp_path):
    study = load_study(video_folder(tmp_path))
    study.sessions_folder.mkdir()
    return study


def table_rows(path):
    rows = re.findall("<tr>(.*?)</tr>", path.read_text("utf-8"), re.S)
    return [[html.unescape(cell) for cell in re.findall("<t[dh].*?>(.*?)</t[dh]>", row)] for row in rows]


def test_the_page_shows_what_the_operator_did(lab):
    events = [
        (5, "note", {"text": NOTE}),
        (10, "paused", {"reason": "operator"}),
        (22, "pause_ended", {"reason": "operator"}),
        (65, "validation", FAILED | {"passed": False, "overridden": True}),
        (70, "paused", {"reason": "operator"}),
    ]
    gaze = steady_gaze(0, 75, 900, 500)
    other = ("viewing1/other", *showing_video(30)[1:])
    write_session(lab.sessions_folder / "P1.h5", [other], "skipped", events=events, gaze=gaze)
    events = [
        (0.5, "resumed", {}),
        (8, "paused", {"reason": "note"}),
        (11, "pause_ended", {"reason": "note"}),
    ]
    twice = [showing_video(2), showing_video(12)]
    write_session(lab.sessions_folder / "P1.part2.h5", twice, attrs={"part": 2}, events=events, gaze=gaze)

    path, findings = review_session(lab, "P1")
    assert [row for row in table_rows(path) if re.fullmatch(r"\d+:\d\d", row[0])] == [
        ["0:05", "Note", "", "", NOTE],
        ["0:10", "Pause", "", "12", ""],
        ["0:32", "Skip", "viewing1/other", "", ""],
        ["1:05", "Override", "", "", "a failed drift check was let pass, with an error of 1.25°"],
        ["1:10", "Pause", "", "", ""],
        ["2:15", "Resume", "", "", ""],
        ["2:22", "Pause", "", "3", "for a note"],
        ["2:26", "Repeat", "viewing1/ad", "", "only the last attempt is analysed"],
    ]
    assert "<script>" not in path.read_text("utf-8")
    assert "The session had 1 note, 3 pauses, 1 skip, 1 override, 1 resume, 1 repeat." in findings


def test_a_request_that_was_taken_back_is_no_incident(lab):
    commands = [("pause", "a"), ("recalibrate", "a"), ("continue", "a"), ("pause", "b"), ("continue", "")]
    with SessionWriter(lab.sessions_folder / "P1.h5") as writer:
        for time_s, (command, trial) in enumerate(commands):
            log_event(writer, time_s, "operator", trial, command=command)
    incidents = find_incidents(load_participant(lab, "P1").session)
    assert incidents[["incident", "trial"]].to_numpy().tolist() == [["pause", "b"]]


def test_gaps_are_given_device_by_device(lab):
    time_s = np.r_[np.arange(0, 4, 0.01), np.arange(20, 34, 0.01)]
    gaze = {"time_s": time_s, "x_px": 900 + 0 * time_s, "y_px": 500 + 0 * time_s}
    gaps = {"stream": ["gaze", "ppg"], "start_s": [4.0, 4.0], "end_s": [20.0, 20.0]}
    ppg = {"time_s": time_s, "value": np.sin(7 * time_s)}
    write_session(
        lab.sessions_folder / "P1.h5", [showing_video(2, range(300))], gaze=gaze, ppg=ppg, gaps=gaps
    )

    path, findings = review_session(lab, "P1")
    heads, trial = table_rows(path)[-2:]
    assert {head: cell for head, cell in zip(heads, trial, strict=True) if "Gaps" in head} == {
        "Gaps of the eye tracker (s)": "16",
        "Gaps of the pulse sensor (s)": "16",
    }
    assert ["0:04", "viewing1/ad", "16", "nothing from the pulse sensor"] in table_rows(path)
    assert "Nothing came from the eye tracker for 16 s in all." in findings


def test_a_false_declared_rate_changes_no_figure(lab):
    """Earlier versions stored the declared rate as `gaze_rate_hz`."""
    gaze = steady_gaze(0, 10, 900, 500)
    write_session(lab.sessions_folder / "P1.h5", [showing_video(2)], attrs={"gaze_rate_hz": 600.0}, gaze=gaze)
    results = analyze(lab)
    row = results.tables["sessions"].iloc[0]
    assert (row["gaze_rate_hz"], row["gaze_declared_rate_hz"]) == pytest.approx((60, 600))
    assert row["gaze_loss"] == 0
    methods = " ".join(part for part in results.summary.sections[-1].parts if isinstance(part, str))
    assert "The measured sampling rate was 60.0 Hz" in methods and "600 Hz" not in methods


def test_a_tracker_that_resumes_at_another_rate_loses_nothing(lab):
    write_session(lab.sessions_folder / "P1.h5", [showing_video(2)], gaze=steady_gaze(0, 10, 900, 500))
    time_s = np.arange(0, 30, 1 / 250)
    gaze = {"time_s": time_s, "x_px": 900 + 0 * time_s, "y_px": 500 + 0 * time_s}
    again = ("viewing2/ad", *showing_video(2)[1:])
    write_session(lab.sessions_folder / "P1.part2.h5", [again], attrs={"part": 2}, gaze=gaze)
    assert (load_participant(lab, "P1").quality["gaze_loss"] < 0.01).all()


def test_one_id_in_two_spellings_is_not_two_people(lab):
    for file, name in (("a.h5", "P1"), ("b.h5", "p1")):
        write_session(lab.sessions_folder / file, [showing_video(2)], attrs={"participant": name})
    results = analyze(lab)
    assert list(results.tables["sessions"]["participant"]) == ["P1"]
    assert len(results.problems) == 1 and "only in case or spaces" in results.problems[0]


def test_a_central_drift_check_does_not_clear_an_overridden_validation(lab):
    off = FAILED | {"accuracy_deg": 15.0, "passed": False}
    events = [
        (1, "validation", off | {"purpose": "opening", "overridden": True}),
        (2, "validation", FAILED | {"accuracy_deg": 0.25, "passed": True, "overridden": False}),
        (60, "validation", FAILED | {"accuracy_deg": 0.25, "passed": True, "overridden": False}),
        (70, "validation", off | {"purpose": "closing", "overridden": False}),
    ]
    gaze = steady_gaze(0, 75, 900, 500)
    write_session(lab.sessions_folder / "P1.h5", [showing_video(5)], events=events, gaze=gaze)
    person = load_participant(lab, "P1")
    assert person.quality["accuracy_deg"].tolist() == [15] and person.trials("gaze").empty
    assert "The closing validation failed: gaze was off by 15.00°." in review_session(lab, "P1")[1]
