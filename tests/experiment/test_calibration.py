"""Faults planted in the simulated tracker, met by whole sessions on the virtual clock."""

import numpy as np
import pytest
from sittings import copy_study, once, showing, sit

from adgaze.acquisition.simulated.tracker import SimulatedTracker
from adgaze.acquisition.source import finished
from adgaze.acquisition.virtual import VirtualRecording
from adgaze.configs.study import load_study
from adgaze.core.session import read_session


@pytest.fixture
def study(small_video_study, tmp_path):
    return load_study(copy_study(small_video_study, tmp_path / "study"), simulated=True)


def session_of(study, *watchers, name="a", **options):
    return read_session(sit(study, name, *watchers, **options)[1])


def verdicts(session, purpose):
    events = session.events("validation")
    return events[events["purpose"] == purpose][["attempt", "passed", "overridden"]].to_numpy().tolist()


@pytest.mark.parametrize("offset_deg", [0.3, 0.95, 1.05, 1.5, 4])
def test_a_planted_offset_is_measured_and_meets_the_gate(study, offset_deg):
    session = session_of(study, name=f"p{offset_deg * 100:.0f}", gaze={"offset_deg": offset_deg})
    assert np.abs(session["validations"]["accuracy_deg"] - offset_deg).max() < 0.05
    assert np.abs(session.events("validation")["accuracy_deg"] - offset_deg).max() < 0.02
    retried_then_overridden = [[1, False, False], [2, False, True]]
    assert verdicts(session, "opening")[:2] == (
        retried_then_overridden if offset_deg > 1 else [[1, True, False]]
    )
    assert verdicts(session, "closing") == [[1, offset_deg < 1, False]]


@pytest.mark.parametrize("points", [5, 9, 13])
def test_validation_is_per_eye_on_fresh_targets(study, points):
    session = session_of(study.with_settings(calibration={"points": points}), gaze={"noise_deg": 0.3})
    calibrated = {tuple(point) for point in session.events("calibration")["targets_px"][0]}
    opening = session["validations"].query("purpose == 'opening'")
    assert len(calibrated) == points
    assert not calibrated & set(zip(opening["target_x_px"], opening["target_y_px"], strict=True))
    assert opening["eye"].value_counts().to_dict() == {"left": 9, "right": 9, "both": 9}
    assert opening.query("eye != 'both'")["rms_s2s_deg"].mean() == pytest.approx(0.3, rel=0.1)
    assert opening["time_s"].max() < session.trials["start_s"].min()


def test_the_gate_is_a_setting(study):
    session = session_of(study.with_settings(calibration={"max_error_deg": 2}), gaze={"offset_deg": 1.2})
    assert verdicts(session, "opening") == [[1, True, False]]


def test_unseen_eyes_fail_with_no_figure(study):
    session = session_of(study, gaze={"loss": 1})
    assert not session.events("calibration")["ok"].any()
    assert session["validations"]["accuracy_deg"].isna().all()
    assert verdicts(session, "opening")[:2] == [[1, False, False], [2, False, True]]


def test_drift_is_caught_before_the_next_block_and_mended(study):
    session = session_of(study.with_settings(video={"baseline_s": 240}), gaze={"drift_deg_per_min": 0.6})
    assert verdicts(session, "drift")[:2] == [[1, False, False], [2, False, False]]
    assert verdicts(session, "opening") == [[1, True, False], [2, True, False]]
    trials = session.trials.set_index("trial")
    assert (
        trials["end_s"]["baseline"]
        < session.events("calibration")["time_s"][1]
        < trials["start_s"]["text/instructions"]
    )


def test_the_participants_keys_cannot_override_and_an_abort_keeps_the_attempt(study):
    keys = once(showing("Gaze is off by 2.0"), "space", "return", "abort", "abort")
    session = session_of(study, keys, gaze={"offset_deg": 2.02})
    assert session.attrs["status"] == "aborted" and session.trials.empty
    assert verdicts(session, "opening") == [[1, False, False]]


def test_a_tracker_too_noisy_for_the_analysis_fails_the_gate(study):
    session = session_of(
        study, once(showing("from sample to sample"), "abort", "abort"), gaze={"noise_deg": 2}
    )
    assert session.attrs["status"] == "aborted" and verdicts(session, "opening") == [[1, False, False]]


def test_a_tracker_with_its_own_software_is_only_validated(study):
    class OwnSoftware(VirtualRecording):
        def status(self):
            return type(status := super().status())(**vars(status) | {"can_calibrate": False, "head": {}})

    session = session_of(study, recording=OwnSoftware)
    assert session.events("calibration").empty
    assert verdicts(session, "opening") == [[1, True, False]]


def test_a_missed_target_is_collected_again_and_the_mode_is_always_left(study):
    steps = []

    class Missing(VirtualRecording):
        def calibrate(self, step, *point):
            steps.append((step, *point))
            if steps.count(("compute",)) == 1 and step == "compute":
                return finished({"ok": True, "failed_px": [(192.00001, 108)]})
            return super().calibrate(step, *point)

    sit(study, "a", recording=Missing)
    assert steps[10:] == [
        ("compute",),
        ("discard", 192, 108),
        ("collect", 192, 108),
        ("compute",),
        ("leave",),
    ]
    steps.clear()
    sit(study, "b", once(lambda _: len(steps) == 3, "abort", "abort"), recording=Missing)
    assert [step[0] for step in steps] == ["enter", "collect", "collect", "leave"]


@pytest.mark.parametrize("knows_place", [True, False])
def test_the_head_guide_approves_only_a_place_that_the_tracker_gives(study, monkeypatch, knows_place):
    if not knows_place:
        monkeypatch.setattr(SimulatedTracker, "head", lambda *_: {})
    texts, shown = study.config.calibration.texts, set()
    sit(study, "a", lambda stage: shown.update(getattr(item, "text", "") for item in stage.items))
    assert (texts.position in shown, texts.sit in shown) == (knows_place, not knows_place)
