"""The recorder's process: it drains the sources and the runner's messages into the journal.

Messages are pickled tuples on the standard input and output, which only the parent holds.
"""

import os
import pickle
import queue
import shutil
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
import psutil

from ..configs.rig import Rig
from ..core.errors import UserError
from ..core.files import delete
from ..core.session_writer import log_row, refuse_existing
from ..core.signals import HEART_SIGNALS
from ..core.windows import use_fine_timers
from ..core.words import in_words
from .clock import now_s
from .devices import open_sources
from .journal import Journal, journal_path
from .lsl.outlets import MarkerOutlet, linger
from .recovery import FILE_PER_JOURNAL_BYTE, convert, holding
from .source import Intake, Samples

POLL_S = 0.025
_FIRST_SAMPLE_S = 10
_LEAST_FREE_BYTES = 100_000_000
_UNSYNCED_WARNING_S = 0.25
_DISK_CHECK_EVERY_S = 2
# Live samples for a runner that has stopped reading are dropped. The journal has them all.
_MOST_UNSENT = 1200


class Live(NamedTuple):
    """What the runner is told of the regular streams at every poll."""

    # When each one's next samples are due, and its next usable ones.
    due_s: dict[str, float]
    usable_due_s: dict[str, float]
    rate_hz: dict[str, float]
    head: dict[str, tuple[float, float, float]]
    warnings: tuple[str, ...]


class Ready(NamedTuple):
    """What the runner is told once every device delivers."""

    pid: int
    can_calibrate: bool
    credit: str
    is_simulated: bool


def receive(pipe: IO[bytes]) -> Iterator[tuple]:
    """The messages from the other process, until it ends."""
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)


class Sender:
    """Sends messages from a thread, so that a full pipe never holds up the caller."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self.queue: queue.SimpleQueue[tuple | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, args=(pipe,), daemon=True)
        self._thread.start()

    def send(self, *message: Any) -> None:
        self.queue.put(message)

    def _run(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while message := self.queue.get():
                pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
                if self.queue.empty():
                    pipe.flush()

    def close(self, wait_s: float) -> None:
        self.queue.put(None)
        self._thread.join(wait_s)


class _Loop:
    def __init__(self, path: Path, journal: Journal, intake: Intake, runner: Sender) -> None:
        self._path, self._journal, self._intake, self._runner = path, journal, intake, runner
        self._sources = intake.sources
        self.markers: MarkerOutlet | None = None
        self.inbox: queue.SimpleQueue[tuple] = queue.SimpleQueue()
        self._arrived_s: dict[str, float] = {}
        self._usable_s = dict.fromkeys(self._sources, now_s())
        self._warnings: dict[str, str] = {}
        self._told: set[str] = set()
        self._disk_checked_s = -np.inf
        self._last_values = dict.fromkeys(HEART_SIGNALS, np.nan)

    def listen(self, pipe: IO[bytes]) -> None:
        for message in receive(pipe):
            self.inbox.put(message)
        self.inbox.put(("close", "aborted"))  # the runner has gone

    def start(self) -> None:
        """Record until every regular stream has delivered."""
        deadline_s = now_s() + _FIRST_SAMPLE_S
        while silent := [stream for stream in self._intake.paces if stream not in self._arrived_s]:
            if now_s() > deadline_s:
                raise UserError(
                    f"The source of {in_words(silent)} sent nothing in {_FIRST_SAMPLE_S} s. "
                    "Check that the device is switched on and that its program is streaming."
                )
            self._poll()
            time.sleep(POLL_S)
        self._poll()

    def run(self) -> str:
        """Record until told to stop. Returns the session's status."""
        while True:
            started_s = now_s()
            for _ in range(self.inbox.qsize()):
                kind, *arguments = self.inbox.get()
                if kind == "close":
                    return arguments[0]
                self._obey(kind, arguments)
            self._poll()
            time.sleep(max(started_s + POLL_S - now_s(), 0.001))

    def _obey(self, kind: str, arguments: list[Any]) -> None:
        if kind == "record":
            self._journal.write(*arguments)
        elif kind == "marker":
            if self.markers:
                self.markers.push(*arguments)
        elif kind == "calibrate":
            ticket, *step = arguments

            def answer(done: Future) -> None:
                self._runner.send("calibrated", ticket, done.result())

            self._sources["gaze"].calibrate(*step).add_done_callback(answer)
        elif kind == "look":
            for source in self._sources.values():
                source.look(*arguments)
        elif kind == "arouse":
            for source in self._sources.values():
                source.arouse(*arguments)

    def _poll(self) -> None:
        now = now_s()
        batches = {stream: self._intake.drain(stream, now) for stream in self._sources}
        self._watch_disk(now)
        warnings = (
            *self._warnings.values(),
            *(text for one in self._sources.values() for text in one.warnings),
        )
        for text in warnings:
            if text not in self._told:
                self._told.add(text)
                log_row(self._journal, "warnings", time_s=now, message=text)
        self._journal.flush()
        fresh = {stream: samples for stream, samples in batches.items() if samples}
        for stream, samples in fresh.items():
            self._arrived_s[stream] = now
            if self._is_usable(stream, samples):
                self._usable_s[stream] = now
        if self._runner.queue.qsize() < _MOST_UNSENT:
            self._runner.send("live", fresh, self._live(now, warnings))

    def _live(self, now: float, warnings: tuple[str, ...]) -> Live:
        paces = {stream: pace for stream, pace in self._intake.paces.items() if stream in self._arrived_s}
        waits_s = {stream: max(pace.wait_s, self._sources[stream].packet_s) for stream, pace in paces.items()}
        return Live(
            due_s={stream: self._arrived_s[stream] + wait_s for stream, wait_s in waits_s.items()},
            usable_due_s={stream: self._usable_s[stream] + wait_s for stream, wait_s in waits_s.items()},
            rate_hz={stream: pace.rate_hz for stream, pace in paces.items()},
            head=self._sources["gaze"].head(now) if "gaze" in self._sources else {},
            warnings=warnings,
        )

    def _is_usable(self, stream: str, samples: Samples) -> bool:
        if stream == "gaze":
            return bool(np.isfinite(samples["x_px"]).any())
        if stream not in HEART_SIGNALS:
            return True
        # A sensor that has come off sends one value over and over.
        values, before = samples["value"], self._last_values[stream]
        self._last_values[stream] = values[-1]
        return bool((np.isfinite(values) & (values != before)).any())

    def _watch_disk(self, now: float) -> None:
        if now - self._disk_checked_s < _DISK_CHECK_EVERY_S:
            return
        self._disk_checked_s = now
        if self._journal.worst_unsynced_s > _UNSYNCED_WARNING_S:
            self._warnings["slow"] = f"The disk is slow: a power cut could lose over {_UNSYNCED_WARNING_S} s."
        with suppress(OSError):
            needed = journal_path(self._path).stat().st_size * FILE_PER_JOURNAL_BYTE + _LEAST_FREE_BYTES
            self._warnings.pop("full", None)
            if shutil.disk_usage(self._path.parent).free < needed:
                self._warnings["full"] = "The disk is nearly full. Free some space now."


def _check_place(path: Path) -> None:
    refuse_existing(path)
    if journal_path(path).exists():
        raise UserError(
            f"{journal_path(path)} holds an interrupted recording. "
            f"Run `adgaze recover` on {path.parent}, and choose another name."
        )
    if (free := shutil.disk_usage(path.parent).free) < _LEAST_FREE_BYTES:
        raise UserError(
            f"The disk of {path.parent} has only {free / 1e6:.0f} MB free. "
            f"A recording needs at least {_LEAST_FREE_BYTES / 1e6:.0f} MB, so free some space."
        )


def _record(path: Path, rig: Rig, seed: int, pipe: IO[bytes], runner: Sender) -> None:
    _check_place(path)
    sources = open_sources(rig, seed)
    journal = Journal(journal_path(path))
    intake = Intake(sources, journal)
    loop = _Loop(path, journal, intake, runner)
    simulated = any(source.is_simulated for source in sources.values())
    journal.set_attrs({"pylsl_version": version("pylsl")})
    if simulated:
        journal.set_attrs({"origin": "simulated"})
    try:
        loop.markers = MarkerOutlet() if rig.lsl.publish_markers else None
        loop.start()
    except BaseException:
        journal.close()
        delete(journal_path(path))
        intake.release()
        raise
    gaze = sources.get("gaze")
    ready = Ready(
        pid=os.getpid(),
        can_calibrate=gaze is not None and gaze.can_calibrate,
        credit=gaze.credit if gaze else "",
        is_simulated=simulated,
    )
    runner.send("ready", ready)
    threading.Thread(target=loop.listen, args=(pipe,), daemon=True).start()
    try:
        status = loop.run()
        intake.finish(now_s())
        journal.set_attrs({"status": status, "worst_unsynced_s": journal.worst_unsynced_s})
        journal.flush()
    except Exception as error:
        reason = (
            f"it cannot write to the disk ({error.strerror})" if isinstance(error, OSError) else repr(error)
        )
        runner.send("stopped", f"The recorder stopped: {reason}.")
    runner.send("saving")
    journal.close()
    try:
        convert(path)
    finally:
        intake.release()
        if loop.markers:
            linger()


def main() -> None:
    use_fine_timers()
    if sys.platform == "win32":  # here, since a venv's launcher would not pass it on
        psutil.Process().nice(psutil.ABOVE_NORMAL_PRIORITY_CLASS)
    # Libraries print to the standard output, and on Windows loading one can hang while the input is read.
    pipe = os.fdopen(os.dup(0), "rb")
    runner = Sender(os.fdopen(os.dup(1), "wb"))
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the runner decides what Ctrl+C means
    if order := next(receive(pipe), None):  # There is none if the runner has gone already.
        path, rig, seed = order
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with holding(path):
                _record(path, rig, seed, pipe, runner)
        except UserError as error:
            runner.send("stopped", str(error))
        except OSError as error:
            runner.send("stopped", f"{path} cannot be recorded: {error.strerror or error}.")
        except Exception as error:
            runner.send("stopped", f"The recorder failed: {error!r}.")
    runner.close(wait_s=10)
    os._exit(0)  # a device's threads must not keep a finished recorder alive
