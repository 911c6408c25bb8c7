"""A day of sessions for an assistant, who answers questions in the terminal and types no commands."""

import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import typer

from ...analysis.study.roll import Record, Roll
from ...configs.ledger import Entry
from ...configs.rig import load_rig
from ...configs.study import Study, load_study
from ...core.errors import UserError
from .ledger import is_unfinished, next_id, read_roll, refuse_used, run_here
from .plan import prepare_blocks
from .preflight import prepare_videos
from .resume import changes_to_approve, describe_changes
from .screening import quota_findings


def start(folder: str | Path, condition: str = "") -> None:
    """Ask for a participant's ID and run their session, again and again."""
    while True:
        study = load_study(folder)
        rig = load_rig(study.folder / "rig.toml")
        study = replace(study, simulated=rig.is_simulated)
        # Now, and not once a participant is seated.
        prepare_videos(study, rig)
        prepare_blocks(study, rig, live=True)
        roll = read_roll(study)
        statuses = Counter(record.status for record in roll.records)
        typer.echo(f"\n{study.config.title}: {statuses['complete']} finished so far.")
        if statuses["screened_out"]:
            typer.echo(f"{statuses['screened_out']} screened out.")
        for finding in quota_findings(study, roll.ledger):
            typer.echo(finding.text)
        if study.simulated:
            typer.echo("rig.toml names a simulated device. This is a REHEARSAL, and will not count as data.")
        participant, resumed = _ask_who(study, roll)
        options = [f"--participant={participant}", f"--condition={condition}"]
        if resumed:
            options.append("--resume")
        if changes := changes_to_approve(study, resumed or roll.ledger):
            typer.echo(describe_changes(changes))
            if not typer.confirm("Has the researcher approved these changes?", default=False):
                typer.echo("Please ask the researcher before running anyone.")
                return
            options.append("--accept-changes")
        _run([sys.executable, "-m", "adgaze.cli", "run", str(study.folder), *options])
        if not typer.confirm("\nRun another session?", default=True):
            return


def _ask_who(study: Study, roll: Roll) -> tuple[str, list[Entry]]:
    """An ID, with its entry if the session is to be resumed."""
    latest = max(run_here(study, roll.ledger), key=lambda entry: entry.started, default=None)
    # No default: one press of Enter too many must not put a new person into the last one's session.
    for record in roll.records:
        if latest and record.entry is latest and is_unfinished(record) and _is_here(record):
            return record.participant, [latest]
    while True:
        participant = typer.prompt("Participant ID", default=next_id(study, roll)).strip()
        try:
            record = roll.find(participant)
            if not (record and record.entry and is_unfinished(record)):
                refuse_used(study, participant, roll)
                return participant, []
            if _is_here(record):
                return record.participant, [record.entry]
        except UserError as error:
            typer.echo(str(error))


def _is_here(record: Record) -> bool:
    return typer.confirm(
        f"{record.participant} did not finish. Is the same person here to go on?", default=None
    )


def _run(command: list[str]) -> None:
    """In a process of its own, so that every participant gets a fresh start and a crash can be resumed."""
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as session:
        try:
            session.wait()
        except KeyboardInterrupt:  # the session got it too, and is saving
            session.wait()
