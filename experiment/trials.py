"""Runs a plan's trials in turn, with the checks of gaze and the operator's breaks between them."""

import json
from collections.abc import Sequence

from .calibration import Calibration
from .controls import Controls, Decision, TrialStopped
from .resume import Progress
from .stage import Stage, Trial


def run_trials(
    controls: Controls, calibration: Calibration, trials: Sequence[Trial], progress: Progress
) -> None:
    """Run those that are not over yet. An interrupted trial is shown again from its start."""
    stage = controls.stage
    controls.trials_total = len(trials)
    for index, trial in enumerate(trials):
        controls.trials_done = index
        controls.left_s = sum(later.expected_s for later in trials[index:]) if stage.display.live else 0
        while not progress.is_over(trial.name):
            calibration.ensure_open()
            if _take_break(controls, calibration) or trial.starts_block:
                calibration.check_drift()
            _attempt(controls, trial, progress)
    controls.trials_done, controls.left_s = len(trials), 0
    if "note" in controls.pending:
        controls.take_note()


def _take_break(controls: Controls, calibration: Calibration) -> bool:
    """Do what the operator asked for during the last trial. Returns whether there was a pause."""
    pending, paused = controls.pending, "pause" in controls.pending
    if "note" in pending:
        controls.take_note()
    if paused:
        controls.activity = "Paused"
        options = {"continue": "Go on"} | ({"recalibrate": "Recalibrate"} if calibration.applies else {})
        text = controls.stage.study.config.calibration.texts.paused
        pending.add(controls.decide(Decision("The session is paused.", options), text))
    if "recalibrate" in pending:
        calibration.open()
    pending -= {"pause", "continue", "recalibrate"}
    return paused


def _attempt(controls: Controls, trial: Trial, progress: Progress) -> None:
    stage, outcome = controls.stage, "interrupted"
    before = json.dumps(stage.memory)
    stage.trial = controls.activity = trial.name
    again = {"repeated": True} if trial.name in progress.outcomes else {}
    stage.log("trial_start", kind=trial.kind, stimulus=trial.stimulus, **trial.details, **again)
    try:
        # Nobody is asked about what they were not shown.
        if progress.outcomes.get(trial.details.get("about", "")) == "skipped":
            raise TrialStopped("skipped")
        controls.in_trial = True
        trial.run(stage)
        outcome = "complete"
    except TrialStopped as stopped:
        outcome = stopped.args[0]
    except BaseException:
        # The window may be gone, so the scene is closed in the log alone.
        stage.log_scenes([(stage.now(), [])])
        _end(stage, progress, outcome, before)
        raise
    finally:
        controls.in_trial = False
    if stage.layers:
        stage.present([])
    _end(stage, progress, outcome, before)


def _end(stage: Stage, progress: Progress, outcome: str, memory_before: str) -> None:
    if outcome != "complete":
        stage.memory.clear()
        stage.memory.update(json.loads(memory_before))
    elif json.dumps(stage.memory) != memory_before:
        stage.log("memory", memory=stage.memory)
    stage.log("trial_end", outcome=outcome)
    progress.outcomes[stage.trial] = outcome
    stage.trial = ""
