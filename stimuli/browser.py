"""Finding and starting the Chrome, Edge or Chromium that is installed on this computer."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import psutil

from ..core.errors import UserError

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Playwright

_Result = TypeVar("_Result")

# A study needs no network, so the browser makes no requests of its own.
OFFLINE = (
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)
# For a browser whose every request is answered from files. A page can also open connections that are no
# requests, such as WebSocket, WebRTC and preconnect, so no name or number leads anywhere.
SEALED = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_COMMANDS = ("google-chrome", "google-chrome-stable", "microsoft-edge", "chromium", "chromium-browser")
_ON_WINDOWS = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "Chromium/Application/chrome.exe",
)
_ON_MACOS = ("Google Chrome", "Microsoft Edge", "Chromium")
_REMEDY = (
    "Install Chrome, Edge or Chromium, or give the program's file as `path` under [browser] in rig.toml."
)


def _usual_places() -> Iterator[Path]:
    for command in _COMMANDS:
        if found := shutil.which(command):
            yield Path(found)
    for program in _ON_WINDOWS:
        for variable in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"):
            if root := os.environ.get(variable):
                yield Path(root, program)
    for name in _ON_MACOS:
        for root in (Path("/"), Path.home()):
            yield root / f"Applications/{name}.app/Contents/MacOS/{name}"


def find_browser(path: Path | None = None) -> Path:
    """The browser's program: `path` if given, or else the first one found in the usual places."""
    if path:
        if not Path(path).is_file():
            raise UserError(f"{path} is not a program. {_REMEDY}")
        return Path(path)
    for place in _usual_places():
        if place.is_file():
            return place
    raise UserError(f"No browser was found. {_REMEDY}")


def in_own_thread(work: Callable[[], _Result]) -> _Result:
    """Playwright refuses to start in a thread that has an event loop, as a notebook's has."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work).result()


def launch(
    playwright: "Playwright", path: Path | None = None, headless: bool = True, args: Sequence[str] = ()
) -> "Browser":
    """Start the browser with an empty profile of its own. The caller closes it."""
    from playwright.sync_api import Error

    program = find_browser(path)
    try:
        # Ctrl+C must reach Python alone, which then ends the session in order.
        return playwright.chromium.launch(
            executable_path=program, headless=headless, args=[*OFFLINE, *args], handle_sigint=False
        )
    except Error as error:
        raise UserError(f"{program} did not start: {error.message.splitlines()[0]} {_REMEDY}") from error


def browser_process(browser: "Browser") -> psutil.Process:
    """For another thread to end, when the one that drives the browser is stuck."""
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    return psutil.Process(next(one["id"] for one in processes if one["type"] == "browser"))
