"""One session, from consent to debrief, on either display."""

import json
import platform
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from ..acquisition.recording import Recording, RecordingStopped, opening_attrs
from ..configs.model import read_text
from ..configs.rig import Rig, load_rig
from ..configs.study import Study, load_study
from ..core.errors import UserError, suggest
from ..core.files import file_hash
from ..core.progress import track
from ..core.session_writer import refuse_existing
from .blocks import Finding, protocols
from .calibration import Calibration, expected_s
from .screen.display import WindowClosed
from .screen.questions import Question, ask, tell
from .screen.stage import Stage, Trial
from .session import checks
from .session.controls import Aborted, Controls, Decision
from .session.device_checks import probe_devices, rig_findings
from .session.keys import describe_keys
from .session.ledger import (
    Entry,
    check_id,
    find_entry,
    new_entry,
    part_path,
    refuse_used,
    save_entry,
    settle_ledger,
    sole_use,
)
from .session.resume import Progress, changes_since, describe_changes, read_progress, recover_journals
from .session.trials import close_trials, run_trials
from .simulated.participant import SimulatedParticipant

if TYPE_CHECKING:
    from .console.server import Console


@dataclass
class Visit:
    """What is known about one sitting before it starts, beyond the person's entry in the ledger."""

    progress: Progress = field(default_factory=Progress)
    # Edits of the study that the operator has accepted.
    changes: Sequence[str] = ()
    # Whether a video is over the limits on flashing.
    flashes: bool = False
    console: "Console | None" = None


def plan_session(study: Study, entry: Entry, short: bool = False, rig: Rig | None = None) -> list[Trial]:
    """Given a rig, without the trials that it has no device for."""
    parts = zip(protocols(study), entry.assignment.values(), strict=True)
    trials = [trial for protocol, assignment in parts for trial in protocol.plan(study, assignment)]
    trials = [trial for trial in trials if rig is None or trial.applies_to(rig)]
    if short:
        first = {trial.kind: trial for trial in reversed(trials) if trial.typical}
        return [trial for trial in trials if first.get(trial.kind) is trial]
    return trials


def session_length_s(study: Study, rig: Rig, trials: Sequence[Trial]) -> float:
    """How long these trials should take, with consent, calibration and debrief."""
    blocks = sum(trial.starts_block for trial in trials)
    gaze_s = expected_s(study.config.calibration, blocks) if rig.gaze.source != "none" else 0
    return 60 + gaze_s + sum(trial.expected_s for trial in trials)


def stimulus_hashes(study: Study) -> dict[str, str]:
    paths = [path for protocol in protocols(study) for path in protocol.stimulus_files(study)]
    inside = {
        path: path.relative_to(study.folder) if path.is_relative_to(study.folder) else path for path in paths
    }
    return {name.as_posix(): file_hash(path) for path, name in track(inside.items(), "Reading the stimuli")}


def rig_for(rig: Rig, entry: Entry, simulate_devices: bool) -> Rig:
    """The rig as this session uses it."""
    if any(not assignment.get("tracked", True) for assignment in entry.assignment.values()):
        return rig.without_devices()
    if not simulate_devices:
        return rig
    return rig.with_simulated(name for name, device in rig.devices.items() if device.is_real)


def _describe(stage: Stage, recording: Recording, entry: Entry, hashes: dict[str, str], part: int) -> None:
    study = stage.study
    recording.set_attrs(
        {
            "participant": entry.participant,
            "part": part,
            "origin": "simulated" if study.simulated else "person",
            "condition": entry.condition,
            "clock": "real" if stage.display.live else "virtual",
            "refresh_hz": 1 / stage.display.frame_s,
            "psychopy_version": version("psychopy"),
            "python_version": platform.python_version(),
            "system": f"{platform.system()} {platform.release()}",
            **opening_attrs(stage.rig, entry.seed),
        }
    )
    for name in ("study.toml", "rig.toml", "regions.toml"):
        if (study.folder / name).exists():
            recording.add_document(name, read_text(study.folder / name))
    recording.add_document("assignment.json", json.dumps(entry.assignment))
    recording.add_document("stimulus_hashes.json", json.dumps(hashes))


def _consents(stage: Stage, flashes: bool) -> bool:
    texts = stage.study.config.texts
    for text in (texts.consent, *[texts.flashing] * flashes):
        if ask(stage, Question("consent", text, texts.consent_options), lambda _: 1).value != 1:
            return False
    return all(one.screening(stage) for one in protocols(stage.study) if hasattr(one, "screening"))


def _start(controls: Controls, start_recording: Callable[[], Recording]) -> Recording:
    """A cable that came loose since the checks should not send the participant home."""
    stage, wait = controls.stage, controls.stage.study.config.calibration.texts.wait
    while True:
        controls.activity = "Starting the recording"
        stage.present([])
        try:
            return start_recording()
        except UserError as error:
            if stage.participant:
                raise
            controls.decide(Decision(str(error), {"continue": "Try again"}), wait)


def conduct(
    stage: Stage,
    entry: Entry,
    hashes: dict[str, str],
    start_recording: Callable[[], Recording],
    visit: Visit | None = None,
) -> str:
    """Take one person through the study, or the rest of it. Returns `complete`, `aborted` or `declined`.

    Nothing is stored until they have consented and the recording has started.
    """
    study, visit = stage.study, visit or Visit()
    trials = plan_session(study, entry, stage.short, stage.rig)
    controls = Controls(stage)
    calibration = Calibration(stage, controls)
    if visit.console:
        visit.console.attach(controls, calibration)
    status = "aborted"
    try:
        with stage.resources:
            if visit.progress.part == 1 and not _consents(stage, visit.flashes):
                status = "declined"
                tell(stage, study.config.texts.declined)
                return status
            stage.recording = _start(controls, start_recording)
            stage.memory = entry.memory = visit.progress.memory
            entry.started = datetime.now(timezone.utc).isoformat()
            if stage.display.live:
                _keep(stage, entry, "started")
            _describe(stage, stage.recording, entry, hashes, visit.progress.part)
            stage.log("consent" if visit.progress.part == 1 else "resumed")
            controls.notes.store(earliest_s=stage.now())
            if visit.changes:
                stage.log("study_changed", changes=visit.changes)
            run_trials(controls, calibration, trials, visit.progress)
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
            _keep(stage, entry, status)
    return status


def _keep(stage: Stage, entry: Entry, status: str) -> None:
    entry.status = status
    if not stage.short:
        save_entry(stage.study, entry)


def run_session(
    folder: str | Path,
    participant: str,
    *,
    dry_run: bool = False,
    short: bool = False,
    real_devices: bool = False,
    condition: str = "",
    resume: bool = False,
    accept_changes: bool = False,
) -> Path | None:
    """Run one session in the real window. Returns its file, or None if it ended before anything was stored.

    Parameters
    ----------
    dry_run, real_devices
        The simulated participant takes part, with simulated devices unless `real_devices`.
    short
        Sample each kind of trial. The file is kept apart from what is analysed.
    resume
        Go on at the trial where this person's session was interrupted, into a further file.
    accept_changes
        Run although the study or a stimulus was edited since the last participant.
    """
    from ..acquisition.recorder import Recorder
    from .console.server import open_console
    from .screen.live.window import Window

    check_id(participant)
    study = load_study(folder)
    rig = load_rig(study.folder / "rig.toml")
    study = replace(study, simulated=dry_run or rig.is_simulated)
    _require(() if dry_run else rig_findings(rig))
    simulate_devices = dry_run and not real_devices
    with sole_use(study), ExitStack() as stack:
        entry, visit, hashes = enrol(study, participant, condition, resume, accept_changes)
        rig = rig_for(rig, entry, simulate_devices)
        path = part_path(study, entry.participant, visit.progress.part)
        refuse_existing(path := path.parent / "rehearsals" / path.name if short else path)
        copies = checks.prepare_videos(study, rig)
        signals = {} if study.simulated else probe_devices(rig, 0)
        if not study.simulated:
            if fake := [name for name, signal in signals.items() if signal.is_simulated]:
                raise UserError(
                    f"The {fake[0]} stream is simulated, so it is no use for a participant. "
                    "Start the real device, or rehearse with --dry-run --real-devices."
                )
            visit.flashes = not all(one.passed for one in checks.scan_videos(study, rig).values())
        length_s = session_length_s(study, rig, plan_session(study, entry, short, rig))
        _require([checks.disk_finding(study, signals, length_s)])
        window = stack.enter_context(closing(Window(rig, study.config.appearance, silent_ok=study.simulated)))
        if study.simulated:
            rig = on_this_screen(rig, window.size_px)
        else:
            _require(checks.screen_findings(window, rig))
        window.video_copies = copies
        if any(video.has_sound for video in copies.values()):
            window.open_sound()
        for protocol in protocols(study):
            protocol.prepare(study, rig, True)
        stage = Stage(
            study, rig, window, SimulatedParticipant(entry.seed, study.config.seed) if dry_run else None
        )
        stage.short = short
        visit.console = stack.enter_context(open_console(window, rig, entry.participant))
        print(describe_keys(), flush=True)
        try:
            status = conduct(stage, entry, hashes, lambda: Recorder(path, rig, entry.seed), visit)
        except RecordingStopped as error:
            raise RecordingStopped(f"{error} The session was stopped; --resume continues it.") from error
        if visit.console:
            visit.console.end(status if stage.recording or status == "declined" else "unrecorded")
    return path if stage.recording else None


def enrol(
    study: Study, participant: str, condition: str = "", resume: bool = False, accept_changes: bool = False
) -> tuple[Entry, Visit, dict[str, str]]:
    """Find the person in the ledger, or assign them, and see that the study is still the same."""
    ledger, visit = settle_ledger(study), Visit()
    if not resume:
        refuse_used(study, participant, ledger)
        entry = new_entry(study, participant, ledger, study.config.seed, condition)
    elif (entry := find_entry(ledger, participant)) is None:
        unfinished = [one.participant for one in ledger if one.status != "complete"]
        hint = suggest(participant, unfinished) if unfinished else "Nobody's session is unfinished."
        raise UserError(f"{study.sessions_folder} has no session of {participant} to resume. {hint}")
    elif entry.status == "complete":
        raise UserError(f"{entry.participant} has finished the study, so there is nothing to resume.")
    else:
        visit.progress = read_progress(study, entry)
    _require(Finding("warning", problem) for problem in recover_journals(study))
    hashes = stimulus_hashes(study)
    visit.changes = changes_since(study, hashes, [entry] if resume else ledger)
    if visit.changes and not (accept_changes or study.simulated):
        raise UserError(
            f"{describe_changes(visit.changes)}\nUndo that, or add --accept-changes to run it as it is."
        )
    return entry, visit, hashes


def _require(findings: Iterable[Finding]) -> None:
    for finding in findings:
        if finding.level == "problem":
            raise UserError(finding.text)
        if finding.level == "warning":
            print(f"Warning: {finding.text}", file=sys.stderr)


def on_this_screen(rig: Rig, size_px: tuple[int, int]) -> Rig:
    """A rehearsal makes do with whatever screen there is."""
    screen = rig.screen
    if size_px == (screen.width_px, screen.height_px):
        return rig
    height_mm = screen.width_mm * size_px[1] / size_px[0]
    size = {"width_px": size_px[0], "height_px": size_px[1], "height_mm": height_mm}
    return rig.model_copy(update={"screen": screen.model_copy(update=size)})
