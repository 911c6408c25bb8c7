"""What every signal source offers, and the step that moves its samples into a log."""

import math
from concurrent.futures import Future
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ..core.session_writer import Log, log_row
from .recording import CalibrationStep

Samples = dict[str, NDArray]

# Devices deliver in bursts, so a stream has only ended early if it has been silent for longer than this.
_DELIVERY_S = 0.5
NOT_CALIBRATED = {"ok": False, "failed_px": [], "error": "adgaze cannot calibrate this source."}


class SampleLog(Log, Protocol):
    def set_unit(self, table: str, column: str, unit: str) -> None: ...


class Source:
    """One stream of samples. No method may wait for a device once the source is open."""

    def __init__(self, stream: str, kind: str, rate_hz: float, *, simulated: bool, **facts: Any) -> None:
        self.stream = stream
        self.rate_hz = rate_hz
        self.is_simulated = simulated
        facts = {"source": kind, "rate_hz": float(rate_hz), **facts}
        self.attrs: dict[str, Any] = {f"{stream}_{name}": value for name, value in facts.items()}
        self.units: dict[str, str] = {"value": "a.u."} if stream == "ppg" else {}
        self.documents: dict[str, str] = {}
        # Stamps further apart than this mean that samples are missing. A stream of events has no rate.
        self.gap_s = 1.5 / rate_hz if rate_hz else math.inf
        self.can_calibrate = False
        self.credit = ""
        self.warnings: list[str] = []

    def read(self, now_s: float, log: Log) -> Samples | None:
        """The samples that have arrived since the last call. Anything else worth keeping goes to `log`."""
        raise NotImplementedError

    def head(self, now_s: float) -> dict[str, tuple[float, float, float]]:
        return {}

    def look(self, looks: NDArray) -> None:
        """As `Recording.look`."""

    def arouse(self, start_s: float, rmssd_ratio: float) -> None:
        """As `Recording.arouse`."""

    def calibrate(self, step: CalibrationStep, x_px: float, y_px: float) -> Future[dict[str, Any]]:
        return finished(NOT_CALIBRATED)

    def finish(self, log: Log) -> None:
        """Write whatever is left to say at the end of a recording."""

    def release(self) -> None:
        """Let go of the device."""


def finished(result: dict[str, Any]) -> Future[dict[str, Any]]:
    future: Future[dict[str, Any]] = Future()
    future.set_result(result)
    return future


class Metronome:
    """The stamps of a source that samples at an exact rate."""

    def __init__(self, start_s: float, rate_hz: float) -> None:
        self._start_s, self._rate_hz, self._count = start_s, rate_hz, 0

    def until(self, end_s: float) -> NDArray:
        first = self._count
        self._count = max(first, math.floor((end_s - self._start_s) * self._rate_hz) + 1)
        return self._start_s + np.arange(first, self._count) / self._rate_hz


class Intake:
    """Drains sources into a log, and notes where their stamps show that samples are missing."""

    def __init__(self, sources: dict[str, Source], log: SampleLog) -> None:
        self.sources, self._log = sources, log
        self._last_s: dict[str, float] = {}
        log.set_attrs({"gaze_source": "none", "ppg_source": "none"})
        for stream, source in sources.items():
            log.set_attrs(source.attrs)
            for name, text in source.documents.items():
                log.add_document(name, text)
            for column, unit in source.units.items():
                log.set_unit(stream, column, unit)

    def drain(self, stream: str, now_s: float) -> Samples | None:
        source = self.sources[stream]
        samples = source.read(now_s, self._log)
        if not samples or not len(time_s := samples["time_s"]):
            return None
        self._log.append(stream, samples)
        before_s = np.append(self._last_s.get(stream, float(time_s[0])), time_s[:-1])
        if (gaps := np.flatnonzero(time_s - before_s > source.gap_s)).size:
            rows = {"stream": [stream] * gaps.size, "start_s": before_s[gaps], "end_s": time_s[gaps]}
            self._log.append("gaps", rows)
        self._last_s[stream] = time_s[-1]
        return samples

    def finish(self, now_s: float) -> None:
        for stream, source in self.sources.items():
            self.drain(stream, now_s)
            if now_s - self._last_s.get(stream, now_s) > source.gap_s + _DELIVERY_S:
                log_row(self._log, "gaps", stream=stream, start_s=self._last_s[stream], end_s=now_s)
            source.finish(self._log)

    def release(self) -> None:
        for source in self.sources.values():
            source.release()
