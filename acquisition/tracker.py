"""What the drivers of eye trackers have in common."""

import json
import math
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from typing_extensions import override

from ..core.session_writer import Log, log_row
from .binocular import Binocular
from .clock import now_s
from .source import Source

T = TypeVar("T")

RECONNECTED = "The tracker was reconnected. Check its accuracy, or calibrate again."
OFFSET_EVERY_S = 5
_HEAD_LASTS_S = 0.5


class Tracker(Source):
    """A real tracker's gaze. Its driver keeps `_head` and `_head_s` up to date."""

    def __init__(self, kind: str, rate_hz: float, **facts: Any) -> None:
        super().__init__("gaze", kind, rate_hz, simulated=False, **facts)
        self._binocular = Binocular(rate_hz)
        self._head: dict[str, tuple[float, float, float]] = {}
        self._head_s = -math.inf

    @override
    def follow_rate(self, rate_hz: float) -> None:
        self._binocular.follow_rate(rate_hz)

    @override
    def head(self, now_s: float) -> dict[str, tuple[float, float, float]]:
        return self._head if now_s - self._head_s < _HEAD_LASTS_S else {}

    def _warn(self, text: str) -> None:
        if text not in self.warnings:
            self.warnings.append(text)


def drain(queue: deque[T]) -> list[T]:
    """What is in a queue that another thread is filling."""
    return [queue.popleft() for _ in range(len(queue))]


def clock_offset_s(read_clock_s: Callable[[], float]) -> float:
    """What to add to another clock of this computer to get LSL's, from the quickest of 20 readings."""
    readings = [(now_s(), read_clock_s(), now_s()) for _ in range(20)]
    before_s, other_s, after_s = min(readings, key=lambda reading: reading[2] - reading[0])
    return (before_s + after_s) / 2 - other_s


def log_notice(log: Log, time_s: float, event: str, details: Mapping[str, Any]) -> None:
    log_row(log, "device_notices", time_s=time_s, event=event, details=json.dumps(details, default=str))
