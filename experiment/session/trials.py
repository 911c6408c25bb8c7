"""Runs a plan's trials in turn, with the checks of gaze and the operator's breaks between them."""

import json
from collections.abc import Sequence
from itertools import accumulate

from ..blocks.protocol import Trial
from ..calibration import Calibration
from ..screen.stage import Stage
from .controls import Controls, Decision, TrialStopped
from .resume import SessionProgress
from .screening import SCREENED_OUT


def run_trials(
    controls: Controls, calibration: Calibration, trials: Sequence[Trial], progress: SessionProgress
) -> None:
    """Run those that are not over yet. An interrupted trial is shown again from its start.

    None is run after answers that end the session.
    """
    stage = controls.stage
    controls.trials_total = len(trials)
    starts_s = [0.0, *accumulate(trial.expected_s for trial in trials)]
    total_s = starts_s[-1]
    for index, trial in enumerate(trials):
        if SCREENED_OUT in stage.memory:
            break
        stage.share_done = starts_s[index] / total_s if total_s else 0.0
        controls.trials_done = index
        controls.left_s = total_s - starts_s[index] if stage.display.live else 0
        while not progress.is_over(trial.name):
            if stage.first_trial is None:
                stage.first_trial = trial.name
            _prepare(controls, calibration, trial)
            if trial is trials[-1]:
                controls.possible.discard("recalibrate")
            _attempt(controls, trial, progress)
    stage.share_done = 1.0
    controls.left_s = 0
    if SCREENED_OUT in stage.memory:
        controls.possible = set()
        return
    controls.trials_done = len(trials)
    controls.possible = {"pause"}
    _take_break(controls, calibration)


def close_trials(controls: Controls, calibration: Calibration) -> None:
    """The closing validation, and the last chance of a pause."""
    calibration.close()
    _take_break(controls, calibration)
    controls.possible = set()


def _prepare(controls: Controls, calibration: Calibration, trial: Trial) -> None:
    """All that comes before a trial. The operator may ask for more while any of it is under way."""
    controls.possible = {"pause", "recalibrate"} if calibration.applies else {"pause"}
    if trial.needs_gaze:
        calibration.ensure_open()
    needs_check = trial.checks_drift
    while _take_break(controls, calibration) or needs_check:
        calibration.check_drift()
        needs_check = False


def _take_break(controls: Controls, calibration: Calibration) -> bool:
    """Do all that the operator has asked for. Returns whether there was a pause."""
    paused = False
    while controls.pending or controls.notes.draft is not None:
        if controls.notes.draft is not None:
            controls.activity = "Waiting for the note"
            controls.wait_for_note()
        elif "pause" in controls.pending:
            _pause(controls)
            paused = True
        else:
            controls.pending.discard("recalibrate")
            calibration.open()
    return paused


def _pause(controls: Controls) -> None:
    controls.pending.discard("pause")
    controls.activity = "Paused"
    options = {"continue": "Go on"}
    if "recalibrate" in controls.possible:
        options["recalibrate"] = "Recalibrate"
    text = controls.stage.study.config.calibration.texts.paused
    with controls.paused("operator"):
        if controls.decide(Decision("The session is paused.", options), text) == "recalibrate":
            controls.pending.add("recalibrate")


def _attempt(controls: Controls, trial: Trial, progress: SessionProgress) -> None:
    stage = controls.stage
    outcome = "interrupted"
    memory_before = json.dumps(stage.memory)
    stage.trial = controls.activity = trial.name
    again = {"repeated": True} if trial.name in progress.outcomes else {}
    stage.log("trial_start", **trial.logged(), **again)
    try:
        # Nobody is asked about what they were not shown.
        if progress.outcomes.get(trial.about) == "skipped":
            raise TrialStopped("skipped")
        controls.in_trial = True
        trial.run(stage)
        outcome = "complete"
    except TrialStopped as stopped:
        outcome = stopped.args[0]
    except BaseException:
        # The window may be gone, so the scene is closed in the log alone.
        stage.log_scenes([(stage.now(), [])])
        _end(stage, progress, outcome, memory_before)
        raise
    finally:
        controls.in_trial = False
    if stage.layers:
        stage.present([])
    _end(stage, progress, outcome, memory_before)


def _end(stage: Stage, progress: SessionProgress, outcome: str, memory_before: str) -> None:
    """Log the trial's end. One that was not completed leaves nothing in the person's memory."""
    if outcome != "complete":
        stage.memory.clear()
        stage.memory.update(json.loads(memory_before))
    elif json.dumps(stage.memory) != memory_before:
        stage.log("memory", memory=stage.memory)
    stage.log("trial_end", outcome=outcome)
    progress.outcomes[stage.trial] = outcome
    stage.trial = ""
