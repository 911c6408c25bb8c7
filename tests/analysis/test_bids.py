"""BIDS exports, before the official validator and against what it lets through."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from bids_reader import read, validator_errors
from exported import showing_video, simulated_study, steady_gaze, video_folder, write_session
from hypothesis import given
from hypothesis import strategies as st

from adgaze.analysis import export_bids, load_participant, load_study, read_session
from adgaze.analysis.export.bids import subject_labels
from adgaze.analysis.export.bids.physio import regular_grid
from adgaze.core.errors import UserError

TYPED = ["a\tb\nc", '"Quoted" and \\t', "=1+1", "n/a", "Zoë, 12", "-3", "'tis"]


@pytest.mark.parametrize("kind", ["video", "magazine", "web"])
def test_each_kind_of_study_is_valid_and_complete(kind, tmp_path_factory, tmp_path):
    study = simulated_study(tmp_path_factory, kind)
    out = export_bids(study, tmp_path / "bids").folder
    assert validator_errors(out) == []
    session, own = read_session(study.sessions_folder / "sim001.h5"), out / "sub-sim001"
    for label, eye, prefix in (
        ("eye1", "left", "left_"),
        ("eye2", "right", "right_"),
        ("eye3", "cyclopean", ""),
    ):
        table, sidecar = read(own, f"*_recording-{label}_physio")
        assert (sidecar["PhysioType"], sidecar["RecordedEye"]) == ("eyetrack", eye)
        assert sidecar["SampleCoordinateSystem"] == "gaze-on-screen"
        assert [sidecar[name]["Units"] for name in table.columns[:3]] == ["s", "pixel", "pixel"]
        assert not prefix or "diameter" in sidecar["pupil_size"]["Description"]
        recorded = session["gaze"][[f"{prefix}x_px", f"{prefix}y_px"]]
        np.testing.assert_allclose(table[table["received"] == 1].iloc[:, 1:3], recorded, atol=1e-4)
    assert all("_recording-" in path.name for path in out.rglob("*_physio*"))
    assert any(own.rglob("*ppg*")) == (kind != "magazine")
    if kind != "magazine":
        pulse, sidecar = read(own, "*_recording-ppg_physio")
        assert sidecar["PhysioType"] == "generic"
        np.testing.assert_array_equal(pulse["cardiac"][pulse["received"] == 1], session["ppg"]["value"])

    events, sidecar = read(own, "*_events")
    screen = sidecar["StimulusPresentation"]
    assert screen["ScreenSize"] == [session.screen.width_mm / 1000, session.screen.height_mm / 1000]
    assert screen["ScreenDistance"] == session.screen.distance_mm / 1000
    assert list(events["trial"][events["trial_type"] == "trial"]) == list(session.trials["trial"])
    assert set(events["stimulus"][events["trial_type"] == "stimulus"]) == set(
        session["scenes"]["stimulus"]
    ) - {""}
    assert list(read(own, "*_beh")[0]["question"]) == list(session["answers"]["question"])
    fixations = read(own, "*_physioevents")[0].query("trial_type == 'fixation'")
    found = load_participant(study, "sim001").detected_fixations
    assert len(fixations) == pytest.approx(len(found), rel=0.01)

    assert "SIMULATED" in (out / "README").read_text("utf-8")
    assert "simulated" in json.loads((out / "dataset_description.json").read_text("utf-8"))["Name"]
    assert all(json.loads(path.read_text("utf-8"))["Simulated"] for path in own.rglob("*.json"))


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    folder = video_folder(tmp_path_factory.mktemp("awkward"))
    sessions, trial = folder / "sessions", showing_video(101)
    gaze = pd.DataFrame(steady_gaze(100, 110, np.arange(600), 500))
    gaze["time_s"] += np.random.default_rng(0).uniform(-0.003, 0.003, 600) * (gaze.index > 0)
    gaze.loc[30, ["x_px", "y_px"]] = np.nan
    answers = {"time_s": [103.05] * 7, "trial": [trial[0]] * 7, "question": ["why"] * 7, "label": TYPED}
    answers |= {"stimulus": ["ad"] * 7, "value": [np.nan] * 7, "response_time_s": [1.0] * 7}
    write_session(
        sessions / "P-01.h5",
        [trial],
        attrs={"latency_display_ms": 20, "latency_pulse_ms": 50},
        events=[(105, "note", {"text": "Her name is on the form"})],
        gaze=dict(gaze.drop(range(300, 420))),
        ppg={"time_s": np.arange(100, 110, 0.01), "value": np.sin(np.arange(1000) / 15)},
        answers=answers,
        block_pairs={"time_s": [102.0], "trial": [trial[0]], "winner": ["ad"]},
    )
    first = {"attrs": {"status": "aborted", "part": 1}, "gaze": steady_gaze(100, 104, 1, 1)}
    write_session(sessions / "P01.h5", [trial], "interrupted", **first)
    write_session(sessions / "P01.2.h5", [showing_video(6)], attrs={"part": 2}, gaze=steady_gaze(5, 9, 2, 2))
    write_session(sessions / "Zoë.h5", [trial])
    write_session(sessions / "empty.h5")
    (sessions / "broken.h5").write_bytes((sessions / "P01.h5").read_bytes()[:3000])
    return export_bids(load_study(folder), folder / "bids")


def of(export, participant):
    return export.folder / f"sub-{export.labels[participant]}"


def test_awkward_sessions_are_valid_and_a_damaged_one_is_named(awkward):
    assert validator_errors(awkward.folder) == []
    people = read(awkward.folder, "participants")[0].set_index("source_id")
    assert set(people.index) == {"P-01", "P01", "Zoë", "empty"} and people["participant_id"].is_unique
    assert len(awkward.problems) == 1 and "broken.h5" in awkward.problems[0]
    assert not any(of(awkward, "Zoë").rglob("*physio*"))
    assert "simulated" not in (awkward.folder / "README").read_text("utf-8").lower()


def test_the_validator_does_find_errors(awkward, tmp_path):
    folder = shutil.copytree(awkward.folder, tmp_path / "spoilt")
    path = next(folder.rglob("*eye3_physio.json"))
    path.write_text(path.read_text("utf-8").replace("StartTime", "Start"), "utf-8")
    assert validator_errors(folder)


def test_row_numbers_keep_time_across_a_gap(awkward):
    table, sidecar = read(of(awkward, "P-01"), "*eye3_physio")
    assert sidecar["SamplingFrequency"] == pytest.approx(60, abs=0.1)
    # x was the sample's number, so it tells where each belongs.
    assert list(table["x_coordinate"].dropna()) == list(table["x_coordinate"].dropna().index)
    assert list(table.index[table["received"] == 0]) == list(range(300, 420))
    assert np.isnan(table["x_coordinate"][30]) and table["timestamp"].is_monotonic_increasing
    by_row_s = sidecar["StartTime"] + table.index / sidecar["SamplingFrequency"]
    assert abs(by_row_s - table["timestamp"]).max() == pytest.approx(
        sidecar["MaxTimestampDeviation"], abs=1e-5
    )
    assert not any(of(awkward, "P-01").rglob("*eye1*"))


def test_streams_and_events_share_a_clock_that_allows_for_latencies(awkward):
    events = read(of(awkward, "P-01"), "*_events")[0].set_index("trial_type")
    assert list(events.loc["stimulus", ["onset", "duration"]]) == pytest.approx([1.02, 2])
    assert events.loc["trial", "onset"] == pytest.approx(0.9)
    assert read(of(awkward, "P-01"), "*ppg_physio")[1]["StartTime"] == pytest.approx(-0.05)
    assert "note" not in events.index


def test_typed_text_stays_in_its_cell_and_can_be_had_back(awkward):
    (path,) = of(awkward, "P-01").rglob("*task-video_beh.tsv")
    assert {line.count("\t") for line in path.read_text("utf-8").splitlines()} == {7}
    cells = list(read(path.parent, "*task-video_beh")[0]["label"])
    assert cells[2] == "'=1+1" and cells[5] == "-3"
    plain = {"t": "\t", "n": "\n", "\\": "\\"}
    assert [re.sub(r"\\(.)", lambda m: plain[m[1]], cell.removeprefix("'")) for cell in cells] == TYPED
    assert list(read(path.parent, "*task-pairs_beh")[0]["winner"]) == ["ad"]


def test_a_resumed_session_has_a_run_for_each_part(awkward):
    # The second showing is no first viewing, so only its answers count.
    for run, excluded in (1, "gaze pulse answers"), (2, "gaze pulse"):
        trial = read(of(awkward, "P01"), f"*run-{run}_events")[0].set_index("trial_type").loc["trial"]
        assert trial["onset"] == pytest.approx(0.9) and trial["excluded"] == excluded
        assert set(read(of(awkward, "P01"), f"*run-{run}_*eye3_physio")[0]["x_coordinate"]) == {run}


def test_what_the_rules_exclude_is_kept_and_marked(awkward, tmp_path):
    study = load_study(awkward.folder.parent).with_settings(exclusions={"participants": {"P-01": "slept"}})
    own = of(export_bids(study, tmp_path), "P-01")
    assert read(own, "*_events")[0].set_index("trial_type").loc["trial", "exclusion_reason"] == "slept"
    assert set(read(own, "*task-video_beh")[0]["excluded"]) == {"gaze pulse answers"}


def test_the_command_never_overwrites_and_leaves_nothing_when_it_fails(awkward, adgaze, tmp_path):
    folder = awkward.folder.parent
    assert "Left out" in adgaze("export", folder, "--bids", tmp_path / "new").stdout
    for path in awkward.folder.rglob("*.*"):
        assert path.read_bytes() == (tmp_path / "new" / path.relative_to(awkward.folder)).read_bytes()
    with pytest.raises(UserError, match="never overwrites"):
        export_bids(load_study(folder), tmp_path / "new")
    with pytest.raises(UserError, match="no session"):
        export_bids(load_study(folder, simulated=True), tmp_path / "other")
    assert [path.name for path in tmp_path.iterdir()] == ["new"]


@given(st.sets(st.text("pP01-_ë", min_size=1, max_size=4), max_size=12))
def test_labels_are_legal_and_distinct_on_any_disk(ids):
    labels = subject_labels(ids).values()
    assert len({label.lower() for label in labels}) == len(ids)
    assert all(re.fullmatch("[A-Za-z0-9]+", label) for label in labels)


@given(
    st.integers(0, 999),
    st.sampled_from([30, 59.94, 120, 1000]),
    st.floats(0, 0.45),
    st.floats(0, 0.3),
    st.sampled_from([1, 1, 4]),
)
def test_every_sample_gets_its_own_row_near_its_time(seed, rate_hz, jitter, lost, chunk):
    rng = np.random.default_rng(seed)
    numbers = np.flatnonzero(rng.random(20_000) >= lost)
    numbers = numbers + 5000 * (numbers > 9000)
    time_s = 5e4 + np.sort(numbers // chunk * chunk + rng.uniform(-jitter, jitter, len(numbers))) / rate_hz
    grid = regular_grid(time_s)
    assert grid.rows[0] == 0 and (np.diff(grid.rows) > 0).all()
    assert abs(time_s[0] + grid.rows / grid.rate_hz - time_s).max() <= max((1 + chunk) / rate_hz, 0.025)
    assert grid.rate_hz <= 4.5 * rate_hz
    if chunk == 1 and jitter < 0.2:
        assert grid.rate_hz == pytest.approx(rate_hz, rel=0.003)
