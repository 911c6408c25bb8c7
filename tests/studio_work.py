"""Work for jobs, in a module that a spawned process can import."""

import itertools
import os
import time
import warnings

from adgaze.core.errors import UserError
from adgaze.core.progress import track


def count_to(count):
    yield from track(range(count), "Counting")
    warnings.warn("Counted.", stacklevel=1)


def refuse():
    raise UserError("No.", arguments=["resume"])


def crash():
    os._exit(3)


def wait_tidily(path):
    path.touch()
    try:
        for _ in track(itertools.count(), "Waiting"):
            time.sleep(0.02)
    finally:
        path.unlink()
