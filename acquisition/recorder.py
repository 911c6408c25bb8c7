"""The real-time recording, as the runner sees it. The work is done in a process of its own."""

import itertools
import json
import subprocess
import sys
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import IO, Any, Literal, cast

import numpy as np
from numpy.typing import NDArray
from typing_extensions import override

from ..configs.rig import Rig
from ..core.errors import UserError
from ..core.processes import start_detached
from ..core.session_writer import Columns, refuse_existing
from .clock import now_s
from .history import History
from .journal import Encoder, journal_path
from .process import Live, Ready, Sender, receive
from .recording import LOOK_COLUMNS, CalibrationStep, RecordingStopped, Status
from .recovery import recover
from .source import NOT_CALIBRATED, finished

# Unlike multiprocessing's spawn, this does not run the user's script again.
_LAUNCH = (
    "import sys; del sys.path[0]; import json; sys.path[:] = json.loads(sys.argv[1]); "
    f"from {__package__}.process import main; main()"
)
_HUNG_S = 10


def _launch() -> subprocess.Popen:
    command = [sys.executable, "-c", _LAUNCH, json.dumps(sys.path, default=str)]
    # The recorder finishes the file even if this process is killed.
    return start_detached(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


class Recorder(Encoder):
    """A `Recording` of the rig's devices into the session file `path`, which is never overwritten.

    The constructor returns once every device delivers, or raises UserError and leaves no file. If this
    process dies, the recorder finishes the file as aborted. A `with` block closes it.
    """

    def __init__(self, path: str | Path, rig: Rig, seed: int = 0) -> None:
        self.path = Path(path).absolute()
        if self.path.suffix != ".h5":
            raise UserError(f"A session file's name must end in .h5, unlike {path}.")
        refuse_existing(self.path)
        # Also true if an LSL stream says that it is simulated, which the rig cannot know.
        self.is_simulated = rig.is_simulated
        self._publishes = rig.lsl.publish_markers
        self._history = History()
        self._is_ready = False
        self._can_calibrate = False
        self._credit = ""
        self._live = Live(due_s={}, usable_due_s={}, rate_hz={}, head={}, warnings=())
        # When the recorder last said anything, and when its silence was first noticed.
        self._heard_s = now_s()
        self._doubted_s = -np.inf
        self._problem = ""
        self._closed = False
        self._tickets = itertools.count()
        self._calibrations: dict[int, Future[dict[str, Any]]] = {}
        self._started, self._stopping = threading.Event(), threading.Event()
        self._process = _launch()
        # Until the recorder gives its own: in a virtual environment on Windows, this one only starts it.
        self.pid = self._process.pid
        self._sender = Sender(cast(IO[bytes], self._process.stdin))
        self._sender.send(self.path, rig, seed)
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        try:
            while not self._started.wait(0.2):  # on Windows, Ctrl+C cannot break a wait with no limit
                pass
        except BaseException:
            self._sender.close(wait_s=1)
            raise
        if not self._is_ready:
            self._end_process()
            raise UserError(self._problem or "The recorder ended before it had started.")

    def _listen(self) -> None:
        with cast(IO[bytes], self._process.stdout) as pipe:
            for message in receive(pipe):
                self._heard_s = now_s()
                self._hear(message)
        self._stopping.set()
        self._started.set()
        self._fail_calibrations()

    def _hear(self, message: tuple) -> None:
        match message:
            case ("live", fresh, live):
                for stream, samples in fresh.items():
                    self._history.add(stream, samples)
                self._live = live
            case ("calibrated", ticket, result):
                if future := self._calibrations.pop(ticket, None):
                    future.set_result(result)
            case ("ready", Ready() as ready):
                self.pid = ready.pid
                self.is_simulated = ready.is_simulated
                self._can_calibrate = ready.can_calibrate
                self._credit = ready.credit
                self._is_ready = True
                self._started.set()
            case ("stopped", problem):
                self._problem = f"{self._problem} {problem}".strip()
            case ("saving",):
                self._stopping.set()

    def _fail_calibrations(self) -> None:
        for ticket in list(self._calibrations):
            if future := self._calibrations.pop(ticket, None):
                future.set_exception(self._stopped())

    def _stopped(self) -> RecordingStopped:
        if self._closed and not self._problem:
            return RecordingStopped("The recording is closed.")
        problem = self._problem or "The recorder ended unexpectedly."
        return RecordingStopped(f"{problem} What was recorded until then is kept for {self.path}.")

    @override
    def write(self, record: bytes) -> None:
        self._sender.send("record", record)

    @override
    def append(self, table: str, columns: Columns) -> None:
        super().append(table, columns)
        if self._publishes and table == "events":
            for marker in zip(columns["time_s"], columns["event"], columns["trial"], strict=True):
                self._sender.send("marker", *marker)

    @override
    def set_attrs(self, attrs: Mapping[str, Any]) -> None:
        if self.is_simulated and attrs.get("origin") == "person":
            attrs = {**attrs, "origin": "simulated"}
        super().set_attrs(attrs)

    def status(self) -> Status:
        now = now_s()
        if now - self._heard_s > _HUNG_S and not self._stopping.is_set():
            # It may be this process that was held up, so give the listener a moment to catch up.
            if self._doubted_s < self._heard_s:
                self._doubted_s = now
            elif now - self._doubted_s > 1:
                self._problem = f"The recorder has not answered for {_HUNG_S} s."
        if self._problem or self._stopping.is_set():
            raise self._stopped()
        live = self._live
        return Status(
            silent_s={stream: max(now - due_s, 0) for stream, due_s in live.due_s.items()},
            invalid_s={stream: max(now - due_s, 0) for stream, due_s in live.usable_due_s.items()},
            rate_hz=live.rate_hz,
            head=live.head,
            can_calibrate=self._can_calibrate,
            credit=self._credit,
            warnings=live.warnings,
        )

    def recent(self, stream: str, start_s: float, end_s: float) -> dict[str, NDArray]:
        return self._history.between(stream, start_s, end_s)

    def calibrate(self, step: CalibrationStep, x_px: float = 0, y_px: float = 0) -> Future[dict[str, Any]]:
        if not self._can_calibrate:
            return finished(NOT_CALIBRATED)
        ticket = next(self._tickets)
        future = self._calibrations[ticket] = Future()
        future.set_running_or_notify_cancel()
        self._sender.send("calibrate", ticket, step, x_px, y_px)
        if self._stopping.is_set():
            self._fail_calibrations()
        return future

    def look(self, looks: NDArray) -> None:
        self._sender.send("look", np.array(looks, float).reshape(-1, LOOK_COLUMNS))

    def arouse(self, start_s: float, rmssd_ratio: float) -> None:
        self._sender.send("arouse", float(start_s), float(rmssd_ratio))

    def close(self, status: Literal["complete", "aborted", "screened_out"]) -> None:
        """Raises RecordingStopped if the file cannot be put in place, or is cut short though "complete"."""
        if self._closed:
            return
        self._sender.send("close", status)
        if not self._stopping.wait(_HUNG_S):
            self._process.kill()
        self._end_process()
        if journal_path(self.path).exists() and self._process.returncode:
            self._problem = self._problem or "The recorder ended unexpectedly."
            result = recover(self.path, wait_s=5)
            if result.outcome != "recovered":
                self._problem += f" {result.message}"
        self._closed = True
        if not self.path.exists():
            raise RecordingStopped(self._problem or f"{self.path} was not written.")
        if self._problem and status == "complete":
            raise self._stopped()

    def _end_process(self) -> None:
        self._process.wait()
        self._listener.join()
        self._sender.close(wait_s=1)

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        self.close("aborted" if error_type else "complete")
