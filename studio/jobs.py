"""Long work, each in a process of its own, so that pages stay quick and the work can be cancelled."""

import _thread
import inspect
import multiprocessing
import secrets
import signal
import threading
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Literal

import psutil

from ..core.errors import UserError, as_user_error
from ..core.memory import collect_garbage_seldom
from ..core.parallel import stop_workers
from ..core.progress import Progress, report_to

# How long cancelled work may tidy up before it is killed.
_GRACE_S = 4.0
_REPORT_EVERY_S = 0.1


@dataclass
class Job:
    id: str
    name: str
    title: str
    cancellable: bool
    # Nobody asked for it, so it gives way to other work without a word.
    is_automatic: bool
    state: Literal["running", "done", "failed", "cancelled"] = "running"
    step: str = ""
    done: int = 0
    total: int | None = None
    # What the function has yielded so far, if it is a generator.
    items: list[Any] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    result: Any = None
    error: str = ""
    arguments: tuple[str, ...] = ()


@dataclass
class _Worker:
    job: Job
    process: BaseProcess
    pipe: Connection
    latest_only: bool
    ended: threading.Event = field(default_factory=threading.Event)


class Jobs:
    """The latest job of each name."""

    def __init__(self, require_free: Callable[[], None], reword: Callable[[str], str]) -> None:
        """`require_free` raises UserError while no work may start. `reword` is for errors and warnings."""
        self._require_free = require_free
        self._reword = reword
        self._workers: dict[str, _Worker] = {}
        self._lock = threading.Lock()

    def start(
        self,
        name: str,
        title: str,
        function: Callable[..., Any],
        *arguments: Any,
        cancellable: bool = True,
        latest_only: bool = False,
        is_automatic: bool = False,
    ) -> Job:
        """Run a module-level function. While a job of this name runs, a second click gets that one.

        Of what a generator yields, `latest_only` keeps just the last item.
        """
        self._require_free()
        with self._lock:
            if (worker := self._workers.get(name)) and worker.job.state == "running":
                return worker.job
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_work, args=(theirs, function, arguments), name=name)
            process.start()
            theirs.close()
            job = Job(secrets.token_hex(6), name, title, cancellable, is_automatic)
            worker = _Worker(job, process, ours, latest_only)  # type: ignore[arg-type]
            self._workers[name] = worker
        threading.Thread(target=_listen, args=(worker, self._reword), daemon=True).start()
        return job

    def latest(self) -> list[Job]:
        with self._lock:
            return [worker.job for worker in self._workers.values()]

    def named(self, name: str) -> Job | None:
        return next((job for job in self.latest() if job.name == name), None)

    def cancel(self, name: str) -> Job:
        """Returns once the work has ended."""
        if (worker := self._workers.get(name)) is None:
            raise UserError("That work is no longer running.")
        if worker.job.cancellable:
            with suppress(OSError):
                worker.pipe.send("cancel")
            if not worker.ended.wait(_GRACE_S):
                worker.job.state = "cancelled"
                _kill(worker.process)
        worker.ended.wait()
        return worker.job

    def cancel_automatic(self) -> None:
        for job in self.latest():
            if job.is_automatic:
                self.cancel(job.name)

    def close(self) -> None:
        for job in self.latest():
            self.cancel(job.name)


def _kill(process: BaseProcess) -> None:
    children = []
    with suppress(psutil.Error):
        children = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    for child in children:
        with suppress(psutil.Error):
            child.kill()


def _listen(worker: _Worker, reword: Callable[[str], str]) -> None:
    job = worker.job
    with suppress(EOFError, OSError):
        while job.state == "running":
            kind, value = worker.pipe.recv()
            if kind == "progress":
                job.step, job.done, job.total = value
            elif kind == "item":
                job.items = [value] if worker.latest_only else [*job.items, value]
            elif kind == "warning":
                job.warnings.append(reword(value))
            elif kind == "done":
                job.result = value
                job.state = "done"
            elif kind == "failed":
                error, job.arguments = value
                job.error = reword(error)
                job.state = "failed"
            else:
                job.state = "cancelled"
    if job.state == "running":
        job.error = "The work stopped without a word. The computer may have run out of memory."
        job.state = "failed"
    worker.ended.set()
    worker.process.join()
    worker.pipe.close()


def _work(pipe: Connection, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
    sending = threading.Lock()
    last_report_s = 0.0
    unfinished: dict[str, Progress] = {}

    def send(kind: str, value: Any = None) -> None:
        with sending, suppress(OSError):
            pipe.send((kind, value))

    def report(progress: Progress) -> None:
        nonlocal last_report_s
        shown = _shown_progress(unfinished, progress)
        if progress.done == 0 or shown != progress or time.monotonic() - last_report_s > _REPORT_EVERY_S:
            last_report_s = time.monotonic()
            send("progress", shown)

    def warn(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
        if category is UserWarning:
            send("warning", str(message))

    report_to(report)
    warnings.showwarning = warn
    collect_garbage_seldom()
    # A studio that was started in the background ignores Ctrl+C, and passes that on.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Thread(target=_interrupt_when_asked, args=(pipe,), daemon=True).start()
        result = function(*arguments)
        if inspect.isgenerator(result):
            with closing(result):
                for item in result:
                    send("item", item)
            result = None
        send("done", result)
    except KeyboardInterrupt:
        send("cancelled")
    except Exception as error:
        if mistake := as_user_error(error):
            send("failed", (str(mistake), mistake.arguments))
        else:
            send("failed", (f"This is a fault in adgaze. Please report it.\n{traceback.format_exc()}", ()))
    finally:
        # Otherwise this process would wait for them to leave by themselves.
        stop_workers()


def _interrupt_when_asked(pipe: Connection) -> None:
    """As Ctrl+C would, so that the work tidies up."""
    with suppress(EOFError, OSError):
        pipe.recv()
        _thread.interrupt_main()


def _shown_progress(unfinished: dict[str, Progress], latest: Progress) -> Progress:
    """When a step within another ends, the outer one's count shows again. Keeps `unfinished` up to date."""
    if latest.total and latest.done < latest.total:
        unfinished[latest.step] = latest
        return latest
    if unfinished.pop(latest.step, None) or latest.total == 0:
        return next(reversed(unfinished.values()), latest)
    return latest
