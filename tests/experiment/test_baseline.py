"""The resting baseline, and what tells the participant how far they are."""

import numpy as np
import pytest
from sittings import copy_study, edit

from adgaze.acquisition.virtual import VirtualRecording
from adgaze.analysis import read_session
from adgaze.analysis.study.pipeline import analyze
from adgaze.configs.rig import Rig
from adgaze.configs.study import load_study
from adgaze.experiment.screen.display import Shape, Text
from adgaze.experiment.screen.stage import Stage
from adgaze.experiment.screen.virtual_display import VirtualDisplay
from adgaze.experiment.session.conduct import conduct
from adgaze.experiment.session.controls import Aborted
from adgaze.experiment.session.enrolment import enrol
from adgaze.experiment.session.ledger import part_path
from adgaze.experiment.session.plan import plan_session, session_length_s
from adgaze.experiment.simulated.participant import SimulatedParticipant

NO_HEART = {"gaze": {"source": "simulated"}, "ppg": {"source": "none"}}
PULSE = NO_HEART | {"ppg": {"source": "simulated"}}


@pytest.fixture
def folder(small_video_study, tmp_path):
    return copy_study(small_video_study, tmp_path / "study", ("baseline_s = 2", "baseline_s = 90"))


def take_part(folder, devices, participant="P1", stop_at="never", resume=False):
    """The session's file, and each screen with the trial that showed it."""
    study, rig = load_study(folder, simulated=True), Rig.model_validate(devices)
    entry, visit, hashes = enrol(study, participant, resume=resume)
    display, screens = VirtualDisplay(), []
    stage = Stage(study, rig, display, SimulatedParticipant(entry.seed, study.config.seed))
    present = display.present

    def keep(items):
        if stage.trial.startswith(stop_at):
            raise Aborted
        screens.append((stage.trial, items))
        return present(items)

    display.present = keep
    path = part_path(study, participant, visit.progress.part)
    conduct(stage, entry, hashes, lambda: VirtualRecording(path, rig, display.now, entry.seed), visit)
    return read_session(path), screens


def test_without_a_heart_sensor_there_is_no_baseline_even_on_resuming(folder):
    first, _ = take_part(folder, NO_HEART, stop_at="viewing2")
    second, _ = take_part(folder, NO_HEART, resume=True)
    take_part(folder, NO_HEART, "P2")
    assert not any("baseline" in name for part in (first, second) for name in part.trials["trial"])
    assert second.trials["trial"].iloc[0].startswith("viewing2")
    summary = analyze(load_study(folder, simulated=True)).summary
    assert set(summary.tables["igdi"]["viewers"]) == {2}
    assert summary.methods and "baseline" not in " ".join(summary.methods)


@pytest.mark.parametrize("signal", ["ppg", "ecg"])
def test_either_heart_sensor_adds_the_baseline_to_the_sessions_length(folder, signal):
    study = load_study(folder, simulated=True)
    entry = enrol(study, "P1")[0]
    rigs = [Rig.model_validate(one) for one in (NO_HEART, NO_HEART | {signal: {"source": "simulated"}})]
    without_s, with_s = (session_length_s(study, rig, plan_session(study, entry, rig=rig)) for rig in rigs)
    assert 90 < with_s - without_s < 120


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (None, "This takes 1 min 30 s."),
        ("Bitte ruhig sitzen.", "Bitte ruhig sitzen.\n\n1 min 30 s"),
        ("Potrwa to {seconds} sekund {tak}", "Potrwa to 90 sekund {tak}"),
    ],
)
def test_the_baseline_says_how_long_it_lasts(folder, text, shown):
    if text:
        edit(folder / "study.toml", ("# [video.texts]", f'[video.texts]\nbaseline = "{text}"'))
    _, screens = take_part(folder, PULSE, stop_at="baseline")
    assert any(shown in item.text for item in screens[-1][1] if isinstance(item, Text))


def test_progress_shows_in_the_baseline_and_between_stimuli_only(folder):
    session, screens = take_part(folder, PULSE)
    rest = session.trials.set_index("trial").loc["baseline"]
    assert rest["end_s"] - rest["start_s"] == pytest.approx(90, abs=0.04)
    resting = [items for trial, items in screens if trial == "baseline"]
    assert len(set(map(tuple, resting))) >= 20
    # Nothing lies more than a degree from the dot, and only round things leave the pointer hidden.
    screen = Rig().screen.geometry
    for item in resting[-1]:
        assert item.round and np.hypot(*np.subtract(item.rect.centre, screen.rect.centre)) < screen.px_per_deg

    def bar(items):
        return [item.rect.width for item in items if isinstance(item, Shape) and item.rect.y < 30]

    shares = [bar(items)[1] / bar(items)[0] for _, items in screens if bar(items)]
    assert shares == sorted(shares) and (shares[0], shares[-1]) == (0, 1) and len(set(shares)) > 6
    assert not any(items for trial, items in screens if trial.startswith(("viewing", "filler")))
