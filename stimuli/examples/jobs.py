"""Makes an example's files side by side."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from ...core.progress import track

T = TypeVar("T")


def run_side_by_side(jobs: Sequence[Callable[[], T]], description: str) -> list[T]:
    """Threads will do, since drawing and encoding both release the interpreter's lock."""
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(track(pool.map(lambda job: job(), jobs), description, len(jobs)))
