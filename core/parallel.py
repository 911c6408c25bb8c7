"""Shares jobs out between this process and some workers."""

import os
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeVar

import psutil
from joblib import cpu_count

# Unlike the standard library's, these workers do not run the user's script again.
from joblib.externals.loky import ProcessPoolExecutor

from .memory import collect_garbage_seldom
from .progress import track

T = TypeVar("T")
# Fewer people are done before a worker has loaded its libraries.
_PARALLEL_FROM_PEOPLE = 12
_MOST_PROCESSES = 8
# Idle workers leave, since each holds some 300 MB.
_IDLE_S = 10
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}

_workers: list[ProcessPoolExecutor] = []


def start_workers(people: int, module: str) -> None:
    """Let the workers load a module while this process does."""
    for worker in _workers_for(people):
        worker.submit(_load, module)


def in_parallel(
    function: Callable[..., T], jobs: Sequence[tuple[Any, ...]], description: str, people: int
) -> list[T]:
    """The function's result for each job's arguments, in order. `people` is how many the work is about.

    This process takes jobs too, and a worker takes none until it has started, so nobody waits for that.
    Without a description, no progress is shown.
    """
    results = [Future[T]() for _ in jobs]
    waiting = deque(zip(jobs, results, strict=True))
    for worker in _workers_for(people)[: max(len(jobs) - 1, 0)]:
        threading.Thread(target=_feed, args=(worker, function, waiting), daemon=True).start()
    try:
        done = []
        for result in track(results, description) if description else results:
            while not result.done() and (job := next(_taken(waiting), None)):
                arguments, own_result = job
                own_result.set_result(function(*arguments))
            done.append(result.result())
        return done
    except BaseException:
        # Otherwise they would go on writing into the study, with nobody holding its lock.
        waiting.clear()
        stop_workers()
        raise


def stop_workers() -> None:
    while _workers:
        _workers.pop().shutdown(kill_workers=True)


def process_count(people: int) -> int:
    """How many processes share the work on so many people, this one included."""
    return min(cpu_count(), _MOST_PROCESSES) if people >= _PARALLEL_FROM_PEOPLE else 1


def _workers_for(people: int) -> list[ProcessPoolExecutor]:
    count = process_count(people) - 1
    # A worker that has been idle, or has grown by 300 MB, is replaced, and no job is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
    while len(_workers) < count:
        options = {"initializer": _set_up, "initargs": (os.getpid(),), "env": _ONE_THREAD}
        _workers.append(ProcessPoolExecutor(1, timeout=_IDLE_S, **options))
    return _workers[:count]


def _feed(worker: ProcessPoolExecutor, function: Callable[..., Any], waiting: deque) -> None:
    try:
        worker.submit(_load, function.__module__).result()
    except RuntimeError:
        return  # it has died or been shut down, and the others do its share
    for arguments, result in _taken(waiting):
        try:
            result.set_result(worker.submit(function, *arguments).result())
        except BaseException as error:
            result.set_exception(error)
            return


def _taken(waiting: deque) -> Iterator[Any]:
    """Several threads may be taking from it."""
    with suppress(IndexError):
        while True:
            yield waiting.popleft()


def _load(module: str) -> None:
    import_module(module)


def _set_up(parent_pid: int) -> None:
    collect_garbage_seldom()
    threading.Thread(target=_end_with, args=(parent_pid,), daemon=True).start()


def _end_with(parent_pid: int) -> None:
    """The workers of a killed command would go on writing into the study."""
    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent_pid).wait()
    os._exit(1)
