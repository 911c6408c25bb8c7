"""The command that opens the region editor."""

from typing import Annotated

import typer

from .common import StudyFolder

app = typer.Typer()


@app.command()
def aoi(
    folder: StudyFolder,
    browser: Annotated[bool, typer.Option(help="Open a browser, or only print the address.")] = True,
) -> None:
    """Mark ads and draw regions on pages or videos."""
    from ..studio.editor import edit_regions

    edit_regions(folder, open_browser=browser)
