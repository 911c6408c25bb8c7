"""One session in the real window, with the checks that come before it."""

from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from ..acquisition.recording import RecordingStopped
from ..configs.rig import Rig, load_rig
from ..configs.study import Study, load_study
from ..core.errors import UserError
from ..core.locking import study_lock
from ..core.session_writer import refuse_existing
from .rooms.backup import back_up_session, backup_findings
from .screen.stage import Stage
from .session import preflight
from .session.conduct import conduct, rig_for
from .session.description import keep_shown
from .session.device_checks import Signal, probe_devices, rig_findings
from .session.enrolment import enrol
from .session.findings import require
from .session.keys import describe_keys
from .session.ledger import check_id, part_path
from .session.plan import plan_session, prepare_blocks, session_length_s
from .simulated.participant import SimulatedParticipant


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
    console_opened: Callable[[str], None] = lambda _: None,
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
    console_opened
        Is told the console's address, if there is a console.
    """
    from ..acquisition.recorder import Recorder
    from .console.server import open_console
    from .screen.live.window import Window

    if not resume:
        check_id(participant)
    study = load_study(folder)
    rig = load_rig(study.folder / "rig.toml")
    study = replace(study, simulated=dry_run or rig.is_simulated)
    if not dry_run:
        require(rig_findings(rig))
    simulate_devices = dry_run and not real_devices
    with study_lock(study.folder, "rehearsal" if study.simulated else "session"), ExitStack() as stack:
        entry, enrolment, hashes = enrol(study, participant, condition, resume, accept_changes)
        require(backup_findings(study))
        # Once the window is closed, and however the session ends.
        stack.callback(_back_up, study)
        rig = rig_for(rig, entry, simulate_devices)
        path = part_path(study, entry.participant, enrolment.progress.part)
        if short:
            path = path.parent / "rehearsals" / path.name
        refuse_existing(path)
        copies = preflight.prepare_videos(study, rig)
        prepare_blocks(study, rig, live=True)
        keep_shown(study, rig, hashes)
        signals = {}
        if not study.simulated:
            signals = probe_devices(rig, 0)
            _refuse_simulated(signals)
            scanned = preflight.scan_videos(study, rig, copies)
            enrolment.flashes = not all(flashing.passed for flashing in scanned.values())
        length_s = session_length_s(study, rig, plan_session(study, entry, short, rig))
        require([preflight.disk_finding(study, signals, length_s)])
        window = stack.enter_context(closing(Window(rig, study.config.appearance, silent_ok=study.simulated)))
        if not study.simulated:
            require(preflight.screen_findings(window, rig))
        elif (fitted := on_this_screen(rig, window.size_px)) is not rig:
            rig = fitted
            prepare_blocks(study, rig, live=True)
        window.use_copies(copies)
        simulated_participant = SimulatedParticipant(entry.seed, study.config.seed) if dry_run else None
        stage = Stage(study, rig, window, simulated_participant)
        stage.short = short
        enrolment.console = stack.enter_context(open_console(window, rig, entry.participant, console_opened))
        print(describe_keys(), flush=True)
        # Quotas that a simulated cohort has filled must not turn a rehearsal away.
        counts = Counter() if dry_run else None
        try:
            status = conduct(
                stage, entry, hashes, lambda: Recorder(path, rig, entry.seed), enrolment, counts=counts
            )
        except RecordingStopped as error:
            raise RecordingStopped(
                f"{error} The session was stopped, and can be resumed.", arguments=["resume"]
            ) from error
        if enrolment.console:
            enrolment.console.end(status if stage.recording or status == "declined" else "unrecorded")
    return path if stage.recording else None


def _refuse_simulated(signals: dict[str, Signal]) -> None:
    for name, signal in signals.items():
        if signal.is_simulated:
            raise UserError(
                f"The {name} stream is simulated, so it is no use for a participant. "
                "Start the real device, or rehearse with a dry run on the real devices.",
                arguments=["dry_run", "real_devices"],
            )


def _back_up(study: Study) -> None:
    for finding in back_up_session(study):
        require([finding])
        if finding.level == "ok":
            print(finding.text)


def on_this_screen(rig: Rig, size_px: tuple[int, int]) -> Rig:
    """A rehearsal makes do with whatever screen there is."""
    screen = rig.screen
    if size_px == (screen.width_px, screen.height_px):
        return rig
    height_mm = screen.width_mm * size_px[1] / size_px[0]
    size = {"width_px": size_px[0], "height_px": size_px[1], "height_mm": height_mm}
    return rig.model_copy(update={"screen": screen.model_copy(update=size)})
