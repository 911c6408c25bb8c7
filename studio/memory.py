"""What the studio remembers for one user of this computer: recent studies, and where it is served."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil
from platformdirs import user_state_path

from ..core.files import replace_text

_MAX_RECENT = 30
# The address holds the token.
_OWNER_ONLY = 0o700
# The system works a process's start out from the time of day, which gets corrected.
_CLOCK_SLIP_S = 5

# Its number, and when it started, since numbers are given again.
ProcessId = tuple[int, float]


def home() -> Path:
    return Path(os.environ.get("ADGAZE_HOME") or user_state_path("adgaze", appauthor=False))


def private_folder() -> Path:
    (home() / "studio").mkdir(_OWNER_ONLY, parents=True, exist_ok=True)
    return home() / "studio"


def process_id(pid: int) -> ProcessId:
    return pid, psutil.Process(pid).create_time()


def is_alive(process: ProcessId) -> bool:
    pid, started_s = process
    with suppress(psutil.Error):
        found = psutil.Process(pid)
        return abs(found.create_time() - started_s) < _CLOCK_SLIP_S and found.status() != psutil.STATUS_ZOMBIE
    return False


def _read(name: str) -> Any:
    with suppress(OSError, ValueError):
        return json.loads((private_folder() / name).read_text("utf-8"))


def _write(name: str, value: Any) -> None:
    with suppress(OSError):  # the studio works without its memory
        replace_text(private_folder() / name, json.dumps(value))


def recent_studies() -> list[Path]:
    return [Path(folder) for folder in _read("recent.json") or []]


def note_opened(folder: Path) -> None:
    others = [one for one in recent_studies() if one != folder]
    _write("recent.json", [str(one) for one in [folder, *others][:_MAX_RECENT]])


def forget(folder: Path) -> None:
    _write("recent.json", [str(one) for one in recent_studies() if one != folder])


def last_port() -> int:
    """A browser keeps unsaved work by port, so the studio comes back to the same one."""
    return _read("port.json") or 0


def note_running(address: str) -> None:
    if not running_address():
        _write("port.json", urlsplit(address).port)
        _write("running.json", {"address": address, "process": process_id(os.getpid())})


def running_address() -> str:
    """The address of a studio that this user has running, or nothing."""
    running = _read("running.json")
    return running["address"] if running and is_alive(running["process"]) else ""
