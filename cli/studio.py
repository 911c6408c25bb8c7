"""The command that opens the studio."""

from pathlib import Path
from typing import Annotated

import typer

from .common import Browser

app = typer.Typer()


@app.command()
def studio(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="A study to open.")] = None,
    browser: Browser = True,
) -> None:
    """Design, run and analyse studies in the browser."""
    from ..studio.launch import open_studio

    open_studio(folder, open_browser=browser)
