"""What every signal source offers, and the step that moves its samples into a log."""

import math
from concurrent.futures import Future
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ..core.session_writer import Log, log_row
from ..core.signals import HEART_SIGNALS, SIGNALS
from .pace import Pace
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
        """`rate_hz` is what the device declares, or 0 for a stream of events. The recorder measures it."""
        self.stream = stream
        self.rate_hz = rate_hz
        self.is_simulated = simulated
        facts = {"source": kind, "rate_hz": float(rate_hz), "declared_rate_hz": float(rate_hz), **facts}
        self.attrs: dict[str, Any] = {f"{stream}_{name}": value for name, value in facts.items()}
        self.units: dict[str, str] = {"value": "a.u."} if stream in HEART_SIGNALS else {}
        self.documents: dict[str, str] = {}
        # How late a stamp may be with no sample missing. It is 0 where stamps mark capture.
        self.jitter_s = 0.0
        # The time between packets, where it is known to be long.
        self.packet_s = 0.0
        self.can_calibrate = False
        self.credit = ""
        self.warnings: list[str] = []

    def read(self, now_s: float, log: Log) -> Samples | None:
        """The samples that have arrived since the last call. Anything else worth keeping goes to `log`."""
        raise NotImplementedError

    def follow_rate(self, rate_hz: float) -> None:
        """Told the measured rate, whenever that changes."""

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
    """Drains sources into a log, with their measured rates and where samples are missing."""

    def __init__(self, sources: dict[str, Source], log: SampleLog) -> None:
        self.sources, self._log = sources, log
        # Streams of events have none.
        self.paces = {name: Pace(one.rate_hz, one.jitter_s) for name, one in sources.items() if one.rate_hz}
        self._logged_hz = {stream: pace.rate_hz for stream, pace in self.paces.items()}
        log.set_attrs({f"{signal}_source": "none" for signal in SIGNALS})
        for stream, source in sources.items():
            log.set_attrs(source.attrs)
            for name, text in source.documents.items():
                log.add_document(name, text)
            for column, unit in source.units.items():
                log.set_unit(stream, column, unit)

    def drain(self, stream: str, now_s: float) -> Samples | None:
        samples = self.sources[stream].read(now_s, self._log)
        if not samples or not len(samples["time_s"]):
            return None
        self._log.append(stream, samples)
        if pace := self.paces.get(stream):
            self._note(stream, pace.add(samples["time_s"], samples.get("record_number")))
        return samples

    def _note(self, stream: str, gaps_s: NDArray) -> None:
        if len(gaps_s):
            rows = {"stream": [stream] * len(gaps_s), "start_s": gaps_s[:, 0], "end_s": gaps_s[:, 1]}
            self._log.append("gaps", rows)
        rate_hz = self.paces[stream].rate_hz
        if rate_hz != self._logged_hz[stream]:
            self._logged_hz[stream] = rate_hz
            self._log.set_attrs({f"{stream}_rate_hz": rate_hz})
            self.sources[stream].follow_rate(rate_hz)

    def finish(self, now_s: float) -> None:
        for stream, source in self.sources.items():
            self.drain(stream, now_s)
            if pace := self.paces.get(stream):
                self._note(stream, pace.finish())
                if now_s - pace.last_s > pace.gap_s + _DELIVERY_S:
                    log_row(self._log, "gaps", stream=stream, start_s=pace.last_s, end_s=now_s)
            source.finish(self._log)

    def release(self) -> None:
        for source in self.sources.values():
            source.release()
