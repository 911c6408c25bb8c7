"""Commands for a study that lives in more than one folder, and for its people's IDs."""

from pathlib import Path
from typing import Annotated

import typer

from .common import Simulated, StudyFolder

app = typer.Typer()


@app.command()
def merge(
    folder: StudyFolder,
    other: Annotated[Path, typer.Argument(metavar="OTHER", help="Another room's folder, or a backup.")],
    accept_changes: Annotated[
        bool, typer.Option("--accept-changes", help="Merge although that room's study was edited.")
    ] = False,
) -> None:
    """Bring another room's sessions of the same study into DIR."""
    from ..experiment.rooms.merge import merge

    done = merge(folder, other, accept_changes=accept_changes)
    print(*done.sentences(), sep="\n")
    if done.is_anything_new:
        print("`adgaze analyze` makes the results again.")


@app.command()
def rename(
    folder: StudyFolder,
    participant: Annotated[str, typer.Option(metavar="ID", help="The ID that they have now.")],
    to: Annotated[str, typer.Option(metavar="ID", help="Their new ID.")],
    simulated: Simulated = False,
) -> None:
    """Change a person's ID."""
    from ..experiment.rooms.renaming import rename

    notes = rename(folder, participant, to, simulated=simulated)
    print(f"{participant} is now {to}. `adgaze analyze` makes the results again.", *notes, sep="\n")


@app.command()
def backup(folder: StudyFolder) -> None:
    """Bring the backup that rig.toml names up to date, and verify all of it."""
    from ..experiment.rooms.backup import back_up_and_verify

    print(*back_up_and_verify(folder), sep="\n  ")
