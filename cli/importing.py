"""The command that imports other programs' recordings."""

from pathlib import Path
from typing import Annotated

import typer

from .common import Columns, DistanceMm, ScreenMm, ScreenPx, emit, parse_screen

app = typer.Typer()


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="A Tobii, EyeLink, Gazepoint or XDF file, or a table.")],
    out: Annotated[Path, typer.Option(metavar="FILE.h5", help="The session file to write.")],
    participant: Annotated[
        str | None, typer.Option(metavar="ID", help="By default the output's name.")
    ] = None,
    onsets: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="stimulus, onset_s, offset_s: what was shown when.")
    ] = None,
    columns: Columns = None,
    screen_px: ScreenPx = None,
    screen_mm: ScreenMm = None,
    distance_mm: DistanceMm = None,
) -> None:
    """Turn another program's recording into a session file."""
    from ..acquisition.importers import import_recording

    screen = parse_screen(screen_px, screen_mm, distance_mm)
    summary = import_recording(
        file, out, screen=screen, participant=participant, columns=columns, onsets=onsets
    )
    emit(summary, None, [])
    print(f"Wrote {out}.")
