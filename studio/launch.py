"""Starts the studio, for the commands and for the shortcut."""

import webbrowser
from pathlib import Path

from ..core.local_server import browse
from . import memory
from .server import Studio


def open_studio(
    folder: str | Path | None = None, page: str = "design", *, open_browser: bool = True, **query: str
) -> None:
    """Open the studio, at a page of a study if one is given, and wait until the user quits it."""
    address = memory.running_address()
    if address and folder is None and open_browser:
        print(f"The studio is already at {address}")
        webbrowser.open(address)
        return
    studio = Studio(prepares=True)
    opened = None if folder is None else studio.open(folder)
    with studio.serving(memory.last_port()) as address:
        memory.note_running(address)
        start = address if opened is None else address + opened.page(page, **query)
        browse(start, studio.finished, open_browser=open_browser)
