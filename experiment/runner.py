"""One session, from consent to debrief, on either display."""

import json
import platform
from collections.abc import Callable
from contextlib import closing
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from ..acquisition.recording import Recording
from ..configs.model import read_text
from ..configs.rig import NoSource, Rig, SimulatedGaze, SimulatedPulse, load_rig
from ..configs.study import Study, load_study
from ..core.errors import UserError
from ..core.files import file_hash
from ..core.session_writer import screen_attrs
from .display import WindowClosed
from .ledger import Entry, new_entry, read_ledger, save_entry
from .participant import SimulatedParticipant
from .protocols import protocols
from .questions import Question, ask, tell
from .stage import Stage, Trial


def plan_session(study: Study, entry: Entry, short: bool = False) -> list[Trial]:
    parts = zip(protocols(study), entry.assignment.values(), strict=True)
    trials = [trial for protocol, assignment in parts for trial in protocol.plan(study, assignment)]
    if short:
        first = {trial.kind: trial for trial in reversed(trials)}
        return [trial for trial in trials if first[trial.kind] is trial]
    return trials


def stimulus_hashes(study: Study) -> dict[str, str]:
    paths = [path for protocol in protocols(study) for path in protocol.stimulus_files(study)]
    inside = {
        path: path.relative_to(study.folder) if path.is_relative_to(study.folder) else path for path in paths
    }
    return {name.as_posix(): file_hash(path) for path, name in inside.items()}


def rig_for(rig: Rig, entry: Entry, simulate_devices: bool) -> Rig:
    """The rig as this session uses it."""
    if any(not assignment.get("tracked", True) for assignment in entry.assignment.values()):
        return rig.model_copy(update={"gaze": NoSource(), "ppg": NoSource(), "streams": ()})
    if not simulate_devices:
        return rig
    stand_ins = {"gaze": SimulatedGaze.model_validate({}), "ppg": SimulatedPulse.model_validate({})}
    real = {name: one for name, one in stand_ins.items() if getattr(rig, name).source in ("tobii", "lsl")}
    return rig.model_copy(update=real | {"streams": ()})


def _describe(stage: Stage, recording: Recording, entry: Entry, hashes: dict[str, str]) -> None:
    study = stage.study
    recording.set_attrs(
        {
            "participant": entry.participant,
            "part": 1,
            "origin": "simulated" if study.simulated else "person",
            "condition": entry.condition,
            "seed": entry.seed,
            "started": datetime.now().astimezone().isoformat(timespec="seconds"),
            "clock": "real" if stage.display.live else "virtual",
            "refresh_hz": 1 / stage.display.frame_s,
            "adgaze_version": version("adgaze"),
            "psychopy_version": version("psychopy"),
            "python_version": platform.python_version(),
            "system": f"{platform.system()} {platform.release()}",
            **{f"latency_{name}": value for name, value in stage.rig.latency.model_dump().items()},
            **screen_attrs(stage.screen),
        }
    )
    for name in ("study.toml", "rig.toml", "regions.toml"):
        if (study.folder / name).exists():
            recording.add_document(name, read_text(study.folder / name))
    recording.add_document("assignment.json", json.dumps(entry.assignment))
    recording.add_document("stimulus_hashes.json", json.dumps(hashes))


def _consents(stage: Stage) -> bool:
    texts = stage.study.config.texts
    if ask(stage, Question("consent", texts.consent, texts.consent_options), lambda _: 1).value != 1:
        return False
    return all(one.screening(stage) for one in protocols(stage.study) if hasattr(one, "screening"))


def conduct(
    stage: Stage, entry: Entry, hashes: dict[str, str], start_recording: Callable[[], Recording]
) -> str:
    """Take one person through the study. Returns `complete`, `aborted` or `declined`."""
    study = stage.study
    trials = plan_session(study, entry, stage.short)
    if not _consents(stage):
        tell(stage, study.config.texts.declined)
        return "declined"
    stage.recording = recording = start_recording()
    stage.memory = entry.memory
    status = "aborted"
    try:
        with stage.resources:
            _describe(stage, recording, entry, hashes)
            stage.log("consent")
            stage.watchers.append(lambda: None if recording.status() else None)
            for trial in trials:
                stage.trial = trial.name
                stage.log("trial_start", kind=trial.kind, stimulus=trial.stimulus, **trial.details)
                trial.run(stage)
                if stage.layers:
                    stage.present([])
                stage.log("trial_end", outcome="complete")
                stage.trial = ""
            status = "complete"
            tell(stage, study.config.texts.debrief)
    except WindowClosed:
        pass
    finally:
        entry.status = status
        if not stage.short:
            save_entry(study, entry)
        recording.close(status)
    return status


def run_session(
    folder: str | Path,
    participant: str,
    *,
    dry_run: bool = False,
    short: bool = False,
    real_devices: bool = False,
    condition: str = "",
) -> Path | None:
    """Run one session in the real window. Returns its file, or None if consent was declined.

    In a dry run the simulated participant takes part, with simulated devices unless `real_devices`.
    A `short` one samples each kind of trial, and is kept apart from what is analysed.
    """
    from ..acquisition.recorder import Recorder
    from .live.window import Window

    study = load_study(folder, simulated=True)
    rig = load_rig(study.folder / "rig.toml")
    study = Study(study.folder, study.config, dry_run or rig.is_simulated)
    entry = new_entry(study, participant, read_ledger(study), study.config.seed, condition)
    rig = rig_for(rig, entry, dry_run and not real_devices)
    path = study.sessions_folder / ("rehearsals" if short else "") / f"{participant}.h5"
    with closing(Window(rig, study.config.appearance, silent_ok=study.simulated)) as window:
        rig = _on_this_screen(rig, window.size_px, study.simulated)
        for protocol in protocols(study):
            protocol.prepare(study, rig, True)
        stage = Stage(
            study, rig, window, SimulatedParticipant(entry.seed, study.config.seed) if dry_run else None
        )
        stage.short = short
        status = conduct(stage, entry, stimulus_hashes(study), lambda: Recorder(path, rig, entry.seed))
    return None if status == "declined" else path


def _on_this_screen(rig: Rig, size_px: tuple[int, int], rehearsal: bool) -> Rig:
    screen = rig.screen
    if size_px == (screen.width_px, screen.height_px):
        return rig
    if not rehearsal:
        raise UserError(
            f"The screen has {size_px[0]} x {size_px[1]} pixels, but rig.toml says "
            f"{screen.width_px} x {screen.height_px}. Correct [screen], or the display settings."
        )
    size = {
        "width_px": size_px[0],
        "height_px": size_px[1],
        "height_mm": screen.width_mm * size_px[1] / size_px[0],
    }
    return rig.model_copy(update={"screen": screen.model_copy(update=size)})
