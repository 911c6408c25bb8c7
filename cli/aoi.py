"""The command that opens the studio at its Regions page."""

import typer

from .common import BrowserOption, StudyFolder

app = typer.Typer()


@app.command()
def aoi(folder: StudyFolder, browser: BrowserOption = True) -> None:
    """Mark ads and draw regions on pages or videos."""
    from ..configs.regions import load_regions
    from ..configs.study import load_study
    from ..studio.launch import open_studio

    load_regions(load_study(folder).folder)  # a mistake in either file is told here, and at once
    open_studio(folder, "regions", open_browser=browser)
