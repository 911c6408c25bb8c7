"""Commands for running participants."""

from typing import Annotated

import typer

from .common import StudyFolder

app = typer.Typer()


@app.command()
def run(
    folder: StudyFolder,
    participant: Annotated[str, typer.Option(metavar="ID", help="A code, never a name.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="The simulated participant takes part.")] = False,
    short: Annotated[bool, typer.Option("--short", help="A dry run of one trial of each kind.")] = False,
    real_devices: Annotated[
        bool, typer.Option("--real-devices", help="In a dry run, record from the rig's own devices.")
    ] = False,
    condition: Annotated[str, typer.Option(help="Such as `home` in a magazine study.")] = "",
) -> None:
    """Run one session."""
    from ..experiment.runner import run_session

    path = run_session(
        folder,
        participant,
        dry_run=dry_run or short,
        short=short,
        real_devices=real_devices,
        condition=condition,
    )
    print(f"Saved {path}" if path else "Consent was declined, and nothing was stored.")
