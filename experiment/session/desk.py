"""A day of sessions for an assistant, who answers questions in the terminal and types no commands."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import typer

from ...configs.rig import load_rig
from ...configs.study import Study, load_study
from ...core.errors import UserError
from .checks import prepare_videos
from .ledger import Entry, find_entry, next_id, read_ledger, refuse_used
from .plan import prepare_blocks, stimulus_hashes
from .resume import changes_since, describe_changes


def start(folder: str | Path, condition: str = "") -> None:
    """Ask for a participant's ID and run their session, again and again."""
    while True:
        study = load_study(folder)
        rig = load_rig(study.folder / "rig.toml")
        study = replace(study, simulated=rig.is_simulated)
        # Now, and not once a participant is seated.
        prepare_videos(study, rig)
        prepare_blocks(study, rig, live=True)
        ledger = read_ledger(study)
        typer.echo(
            f"\n{study.config.title}: {sum(one.status == 'complete' for one in ledger)} finished so far."
        )
        if study.simulated:
            typer.echo("rig.toml names a simulated device. This is a REHEARSAL, and will not count as data.")
        participant, resumed = _ask_who(study, ledger)
        options = [f"--participant={participant}", f"--condition={condition}"]
        if resumed:
            options.append("--resume")
        if not study.simulated and (
            changes := changes_since(study, stimulus_hashes(study), resumed or ledger)
        ):
            typer.echo(describe_changes(changes))
            if not typer.confirm("Has the researcher approved these changes?", default=False):
                typer.echo("Please ask the researcher before running anyone.")
                return
            options.append("--accept-changes")
        _run([sys.executable, "-m", "adgaze.cli", "run", str(study.folder), *options])
        if not typer.confirm("\nRun another session?", default=True):
            return


def _ask_who(study: Study, ledger: list[Entry]) -> tuple[str, list[Entry]]:
    """An ID, with its entry if the session is to be resumed."""
    latest = max(ledger, key=lambda entry: entry.started, default=None)
    # No default: one press of Enter too many must not put a new person into the last one's session.
    if latest and latest.status != "complete" and _is_here(latest):
        return latest.participant, [latest]
    while True:
        participant = typer.prompt("Participant ID", default=next_id(study, ledger)).strip()
        entry = find_entry(ledger, participant)
        if entry and entry.is_unfinished:
            if _is_here(entry):
                return entry.participant, [entry]
            continue
        try:
            refuse_used(study, participant, ledger)
        except UserError as error:
            typer.echo(str(error))
        else:
            return participant, []


def _is_here(entry: Entry) -> bool:
    return typer.confirm(
        f"{entry.participant} did not finish. Is the same person here to go on?", default=None
    )


def _run(command: list[str]) -> None:
    """In a process of its own, so that every participant gets a fresh start and a crash can be resumed."""
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as session:
        try:
            session.wait()
        except KeyboardInterrupt:  # the session got it too, and is saving
            session.wait()
