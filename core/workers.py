"""Processes for work that is done person by person."""

from typing import Any

from joblib import Parallel, cpu_count

# Fewer people are done before further processes have started.
_PARALLEL_FROM = 24
_MAX_WORKERS = 8


def workers(people: int, **options: Any) -> Parallel:
    count = min(cpu_count(), _MAX_WORKERS) if people >= _PARALLEL_FROM else 1
    # Idle workers leave soon, since each holds some 300 MB.
    return Parallel(count, idle_worker_timeout=5, **options)
