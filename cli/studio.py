"""The command that opens the studio."""

from pathlib import Path
from typing import Annotated

import typer

from .common import BrowserOption

app = typer.Typer()


@app.command()
def studio(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="A study to open.")] = None,
    browser: BrowserOption = True,
    shortcut: Annotated[bool, typer.Option("--shortcut", help="Only make a shortcut that opens it.")] = False,
) -> None:
    """Design, run and analyse studies in the browser."""
    if shortcut:
        from ..studio.shortcut import make_shortcut

        print(f"Made the shortcut {make_shortcut()}")
        return

    from ..studio.launch import open_studio

    open_studio(folder, open_browser=browser)
