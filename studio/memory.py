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


def home() -> Path:
    return Path(os.environ.get("ADGAZE_HOME") or user_state_path("adgaze", appauthor=False))


def _read(name: str) -> Any:
    with suppress(OSError, ValueError):
        return json.loads((home() / "studio" / name).read_text("utf-8"))


def _write(name: str, value: Any) -> None:
    with suppress(OSError):  # the studio works without its memory
        (home() / "studio").mkdir(_OWNER_ONLY, parents=True, exist_ok=True)
        replace_text(home() / "studio" / name, json.dumps(value))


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
        started_s = psutil.Process().create_time()
        _write("running.json", {"address": address, "process": os.getpid(), "started_s": started_s})


def running_address() -> str:
    """The address of a studio that this user has running, or nothing."""
    if running := _read("running.json"):
        with suppress(psutil.Error):
            process = psutil.Process(running["process"])
            is_same = abs(process.create_time() - running["started_s"]) < 2
            if is_same and process.status() != psutil.STATUS_ZOMBIE:
                return running["address"]
    return ""
