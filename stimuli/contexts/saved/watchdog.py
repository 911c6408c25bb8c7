"""Ends the wait for a page whose script never returns, which Playwright would sit out for ever."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import TYPE_CHECKING

import psutil

from ....core.errors import UserError
from ...browser import browser_process

if TYPE_CHECKING:
    from playwright.sync_api import Page as Tab

# As long as a session waits for its browser to answer.
_SILENCE_S = 10
_BEAT_S = 0.25


@contextmanager
def refusing_frozen_scripts(tab: "Tab", place: str) -> Iterator[None]:
    """The tab beats on a timer, which a running script holds up. One that is only slow to load beats on."""
    from playwright.sync_api import Error

    assert tab.context.browser
    process = browser_process(tab.context.browser)
    beat, over, frozen = Event(), Event(), Event()
    tab.expose_function("beat", lambda: beat.set())
    tab.evaluate("(every_ms) => void setInterval(beat, every_ms)", 1000 * _BEAT_S)
    # A loop that takes ever more memory ends in a crash.
    tab.on("crash", lambda _: frozen.set())

    def watch() -> None:
        while beat.wait(_SILENCE_S) and not over.is_set():
            beat.clear()
        if not over.is_set():
            frozen.set()
            with suppress(psutil.Error):
                process.kill()

    Thread(target=watch, name="page watchdog", daemon=True).start()
    try:
        yield
    except (Error, UserError):
        if not frozen.is_set():
            raise
    finally:
        over.set()
    if frozen.is_set():
        raise UserError(
            f"{place}: a script of the page never ends, and freezes the browser. Turn its scripts off, or "
            "use an MHTML file or a long screenshot of the page."
        )
