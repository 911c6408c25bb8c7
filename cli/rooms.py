"""Commands for a study that lives in more than one folder, and for its people's IDs."""

from pathlib import Path
from typing import Annotated

import typer

from ..core.words import counted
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
    lists = {"Added": done.added, "Brought up to date": done.updated, "Withdrawn, as there": done.withdrawn}
    for heading, people in lists.items():
        if people:
            print(f"{heading}: {', '.join(people)}")
    for here, there in done.prefixed.items():
        print(f"The ID {there} was taken, so that room's {there} is {here} here.")
    for note in done.notes:
        print(note)
    print("`adgaze analyze` makes the results again." if any(lists.values()) else "There was nothing new.")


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
    from ..analysis.study.sessions import faults_in_files
    from ..experiment.erasure import sides
    from ..experiment.rooms.backup import back_up

    place, copied = back_up(folder)
    faults = faults_in_files(sides(folder)[0])
    state = (
        "up to date, but the study's own files are not all sound:" if faults else "up to date and verified."
    )
    print(f"Copied {counted(copied, 'session file')}. The backup in {place} is {state}", *faults, sep="\n  ")
