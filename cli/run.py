"""Commands for running participants."""

import sys
from typing import Annotated

import typer

from ..core.errors import UserError
from ..core.words import counted
from .common import StudyFolder

app = typer.Typer()

NewParticipantOption = Annotated[str, typer.Option(metavar="ID", help="A code, never a name.")]
Condition = Annotated[str, typer.Option(help="Such as `home` in a magazine study.")]
_LEVEL_COLOURS = {"ok": "green", "warning": "yellow", "problem": "red"}


@app.command()
def check(folder: StudyFolder) -> None:
    """Check the study, its stimuli and the rig before anyone sits down."""
    from ..experiment.readiness import check_study

    seen = []
    for finding in check_study(folder):
        if finding not in seen:
            seen.append(finding)
            level = typer.style(f"{finding.level:<8}", _LEVEL_COLOURS[finding.level])
            typer.echo(f"{level} {finding.text}")
    if problems := [finding.text for finding in seen if finding.level == "problem"]:
        raise UserError("\n  ".join(["The study is not ready to run.", *problems]))


@app.command()
def start(folder: StudyFolder, condition: Condition = "") -> None:
    """Run one participant after another, asking for each ID."""
    from ..experiment.session.assistant import start

    start(folder, condition)


@app.command()
def run(
    folder: StudyFolder,
    participant: NewParticipantOption,
    resume: Annotated[bool, typer.Option("--resume", help="Go on at the interrupted trial.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="The simulated participant takes part.")] = False,
    short: Annotated[bool, typer.Option("--short", help="A dry run of one trial of each kind.")] = False,
    real_devices: Annotated[
        bool, typer.Option("--real-devices", help="In a dry run, record from the rig's own devices.")
    ] = False,
    condition: Condition = "",
    accept_changes: Annotated[
        bool,
        typer.Option("--accept-changes", help="Run although the study was edited since the last person."),
    ] = False,
) -> None:
    """Run one session. The exit status is 1 if it ends early."""
    from ..experiment.runner import run_session
    from ..experiment.session.outcome import outcome_of

    path = run_session(
        folder,
        participant,
        dry_run=dry_run or short,
        short=short,
        real_devices=real_devices,
        condition=condition,
        resume=resume,
        accept_changes=accept_changes,
    )
    if path:
        print(f"Saved {path}")
    outcome = outcome_of(folder, path, short)
    for sentence in outcome.sentences:
        print(sentence)
    if outcome.quality_page:
        print(f"Details: {outcome.quality_page}")
    if outcome.is_rehearsal and not short:
        print("This was a rehearsal. Only `adgaze analyze --simulated` uses such sessions.")
    if outcome.has_ended_early:
        print("The session ended early. What was recorded is kept, and --resume goes on where it stopped.")
        raise typer.Exit(1)


@app.command()
def withdraw(
    folder: StudyFolder,
    participant: NewParticipantOption,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Delete a person's data, and all results that it went into."""
    from ..experiment.withdrawal import plan_withdrawal, withdraw

    plan = plan_withdrawal(folder, participant)
    print(
        "To be deleted:",
        *plan.own,
        *plan.exports,
        f"and {counted(len(plan.derived), 'file')} of results",
        sep="\n  ",
    )
    if sys.stdin.isatty() and not yes:
        typer.confirm("This cannot be undone. Delete them?", abort=True)
    done = withdraw(folder, participant)
    print(f"{participant} is withdrawn. `adgaze analyze` makes the results again.")
    print(*done.sentences(), sep="\n")
