"""Processes for work that is done person by person."""

import os
import threading
from contextlib import suppress
from typing import Any

import psutil
from joblib import Parallel, cpu_count

# Fewer people are done before further processes have started.
_PARALLEL_FROM = 24
_MAX_WORKERS = 8


def workers(people: int, **options: Any) -> Parallel:
    count = min(cpu_count(), _MAX_WORKERS) if people >= _PARALLEL_FROM else 1
    # Idle workers leave soon, since each holds some 300 MB.
    return Parallel(count, idle_worker_timeout=5, initializer=_end_with, initargs=(os.getpid(),), **options)


def _end_with(parent_pid: int) -> None:
    """The workers of a killed command would go on writing into the study, with nobody holding its lock."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent_pid).wait()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
