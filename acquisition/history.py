"""The last half minute of each stream, for validation and the console."""

import threading
from collections import defaultdict, deque

import numpy as np

from ..core.signals import SIGNAL_COLUMNS
from .source import Samples

KEEP_S = 30


class History:
    def __init__(self) -> None:
        self._batches: dict[str, deque[Samples]] = defaultdict(deque)
        self._lock = threading.Lock()

    def add(self, stream: str, samples: Samples) -> None:
        with self._lock:
            batches = self._batches[stream]
            batches.append(samples)
            while batches[0]["time_s"][-1] < samples["time_s"][-1] - KEEP_S:
                batches.popleft()

    def between(self, stream: str, start_s: float, end_s: float) -> Samples:
        wanted: list[Samples] = []
        with self._lock:
            for batch in reversed(self._batches[stream]):
                wanted.append(batch)
                if batch["time_s"][0] < start_s:
                    break
        if not wanted:
            return {name: np.empty(0) for name in SIGNAL_COLUMNS.get(stream, ("time_s",))}
        joined = {name: np.concatenate([batch[name] for batch in reversed(wanted)]) for name in wanted[0]}
        inside = (joined["time_s"] >= start_s) & (joined["time_s"] <= end_s)
        return {name: values[inside] for name, values in joined.items()}
