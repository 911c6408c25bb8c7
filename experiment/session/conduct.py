"""One session, from consent to debrief, on either display."""

from collections.abc import Callable
from datetime import datetime, timezone

from ...acquisition.recording import Recording
from ...configs.blocks.magazine import READING
from ...configs.ledger import Entry
from ...configs.rig import Rig
from ...configs.study import Study
from ...core.errors import UserError
from ..blocks import protocols
from ..blocks.protocol import BlockProtocol
from ..calibration import Calibration
from ..screen.display import WindowClosed
from ..screen.questions import Prompt, ask
from ..screen.stage import Stage
from ..screen.widgets import tell
from .controls import Aborted, Controls, Decision
from .description import describe_session
from .enrolment import Enrolment
from .ledger import read_ledger, save_entry
from .plan import plan_session
from .screening import SCREENED_OUT, Counts, count_answers, questions_with_quotas
from .trials import close_trials, run_trials

# Those who read the magazine at home, and those who rate its ads, only answer questions.
_UNTRACKED = ("home", "coder")


def rig_for(rig: Rig, entry: Entry, simulate_devices: bool) -> Rig:
    """The rig as this session uses it."""
    if entry.levels.get(READING) in _UNTRACKED:
        return rig.without_devices()
    if not simulate_devices:
        return rig
    return rig.with_simulated(name for name, device in rig.devices.items() if device.is_real)


def consents(stage: Stage, flashes: bool) -> bool:
    texts = stage.study.config.texts
    questions = [texts.consent]
    if flashes:
        questions.append(texts.flashing)
    for text in questions:
        if ask(stage, Prompt("consent", text, texts.consent_options), lambda _: 1).value != 1:
            return False
    return all(protocol.admits(stage) for protocol in _own_protocols(stage))


def _own_protocols(stage: Stage) -> list[BlockProtocol]:
    return [one for one in protocols(stage.study) if one.block.is_for(stage.levels)]


def _start_recording(controls: Controls, start_recording: Callable[[], Recording]) -> Recording:
    """A cable that came loose since the checks should not send the participant home."""
    stage = controls.stage
    please_wait = stage.study.config.calibration.texts.wait
    while True:
        controls.activity = "Starting the recording"
        stage.present([])
        try:
            return start_recording()
        except UserError as error:
            if stage.participant:
                raise
            controls.decide(Decision(str(error), {"continue": "Try again"}), please_wait)


def conduct(
    stage: Stage,
    entry: Entry,
    hashes: dict[str, str],
    start_recording: Callable[[], Recording],
    enrolment: Enrolment | None = None,
    counts: Counts | None = None,
) -> str:
    """Take one person through the study, or the rest of it.

    Returns `complete`, `aborted`, `screened_out` or `declined`. Nothing is stored until they have consented
    and the recording has started. Quotas go by the `counts` of others' answers, by default the ledger's.
    """
    study = stage.study
    enrolment = enrolment or Enrolment()
    progress = enrolment.progress
    trials = plan_session(study, entry, stage.short, stage.rig)
    stage.set_person(entry)
    stage.answer_counts = _others_answers(study, entry) if counts is None else counts
    controls = Controls(stage)
    calibration = Calibration(stage, controls)
    if enrolment.console:
        enrolment.console.attach(controls, calibration)
    status = "aborted"
    try:
        with stage.resources:
            if progress.part == 1 and not consents(stage, enrolment.flashes):
                status = "declined"
                tell(stage, study.config.texts.declined)
                return status
            for protocol in _own_protocols(stage):
                protocol.warm_up(stage)
            stage.recording = _start_recording(controls, start_recording)
            stage.memory = entry.memory = progress.memory
            entry.started = datetime.now(timezone.utc).isoformat()
            if stage.display.live:
                _save_status(stage, entry, "started")
            describe_session(stage, stage.recording, entry, hashes, progress.part)
            stage.log("consent" if progress.part == 1 else "resumed")
            controls.notes.store(earliest_s=stage.now())
            if enrolment.changes:
                stage.log("study_changed", changes=enrolment.changes)
            run_trials(controls, calibration, trials, progress)
            if reason := stage.memory.get(SCREENED_OUT):
                status = "screened_out"
                stage.log("screened_out", reason=reason)
                controls.activity = f"Screened out: {reason}"
                tell(stage, study.config.texts.screened_out)
                return status
            status = "complete"
            close_trials(controls, calibration)
            controls.activity = "Debrief"
            tell(stage, study.config.texts.debrief)
    except (WindowClosed, Aborted, KeyboardInterrupt) as reason:
        if isinstance(reason, KeyboardInterrupt) and not stage.display.live:
            raise
        stage.log("ended_early", reason="window closed" if isinstance(reason, WindowClosed) else "operator")
    finally:
        controls.activity = "Saving"
        controls.notes.finish()
        if stage.recording:
            # If this raises, the entry stays unfinished, and so it can be resumed.
            stage.recording.close(status)  # type: ignore[arg-type]
            _save_status(stage, entry, status)
    return status


def _others_answers(study: Study, entry: Entry) -> Counts:
    ledger = read_ledger(study) if questions_with_quotas(study) else []
    return count_answers(one for one in ledger if one.participant != entry.participant)


def _save_status(stage: Stage, entry: Entry, status: str) -> None:
    entry.status = status
    if not stage.short:
        save_entry(stage.study, entry)
