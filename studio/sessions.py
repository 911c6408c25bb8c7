"""Sessions started from the studio. Each has a process of its own that outlives it, and reports in a file."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from ..core.errors import UserError
from ..core.files import discard, replace_text
from ..core.processes import start_detached
from . import memory
from .opened import OpenStudy

_LOG_LINES = 15
_starting = threading.Lock()


class SessionRequest(BaseModel):
    """The arguments of `run_session`."""

    participant: str
    dry_run: bool = False
    short: bool = False
    real_devices: bool = False
    condition: str = ""
    resume: bool = False
    accept_changes: bool = False


class SessionState(BaseModel):
    folder: Path
    request: SessionRequest
    started_s: float
    process: memory.ProcessId
    state: Literal["running", "reviewing", "over", "failed"] = "running"
    step: str = ""
    console: str = ""
    warnings: list[str] = []
    # The fields of an `Outcome`.
    outcome: dict[str, Any] = {}
    error: str = ""
    arguments: tuple[str, ...] = ()


def state_path(opened: OpenStudy) -> Path:
    """Not in the study, which may be shared, since it holds the console's address."""
    return memory.private_folder() / f"session-{opened.key}.json"


def read_state(path: Path) -> SessionState | None:
    with suppress(OSError, ValidationError):
        return SessionState.model_validate_json(path.read_bytes())


def write_state(path: Path, state: SessionState) -> None:
    replace_text(path, state.model_dump_json())


def latest_session(opened: OpenStudy) -> SessionState | None:
    """The one that is running, or else the last one until it is dismissed."""
    path = state_path(opened)
    state = read_state(path)
    if state is None or memory.is_alive(state.process):
        return state
    # It may have written its last word between the two looks.
    if (state := read_state(path)) and state.state in ("running", "reviewing"):
        state.state = "failed"
        state.error = _crash_words(path)
    return state


def _crash_words(path: Path) -> str:
    last_lines = []
    with suppress(OSError):
        last_lines = path.with_suffix(".log").read_text("utf-8", errors="replace").splitlines()[-_LOG_LINES:]
    words = "The session's program stopped. What was recorded is kept, and the session can be resumed."
    return "\n".join([words, *last_lines])


def refuse_during_session() -> None:
    """Of any study, since they all share the screen and the processor."""
    for path in memory.private_folder().glob("session-*.json"):
        state = read_state(path)
        if state and state.state == "running" and memory.is_alive(state.process):
            raise UserError(
                f"The session of {state.request.participant} is running. This has to wait until it ends."
            )


def dismiss(opened: OpenStudy) -> None:
    if (state := latest_session(opened)) and state.state in ("over", "failed"):
        discard(state_path(opened))
        discard(state_path(opened).with_suffix(".log"))


def start_session(opened: OpenStudy, request: SessionRequest) -> SessionState:
    with _starting:
        refuse_during_session()
        opened.jobs.close()  # they may hold the devices, and would take the processor
        path = state_path(opened)
        command = [sys.executable, "-u", "-m", f"{__package__}.session_process", str(path)]
        with path.with_suffix(".log").open("wb") as log:
            process = start_detached(
                command,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                cwd=path.parent,
                env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            )
        state = SessionState(
            folder=opened.folder,
            request=request,
            started_s=time.time(),
            process=memory.process_id(process.pid),
        )
        write_state(path, state)
        # The end of its input tells the process that its file is there.
        threading.Thread(target=process.communicate, daemon=True).start()
        return state
