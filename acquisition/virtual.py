"""A recording on a virtual clock: simulated devices, no process, no journal."""

import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Literal

from numpy.typing import NDArray

from ..configs.rig import Rig
from ..core.session_writer import Columns, SessionWriter
from .devices import open_devices
from .history import History
from .recording import CalibrationStep, RecordingStopped, Status
from .simulated.pupil import Pupil
from .simulated.tracker import SimulatedTracker
from .source import NOT_CALIBRATED, Intake, finished


class VirtualRecording:
    """A `Recording` whose samples are made only when `recent` or `close` needs them.

    Every device of the rig is simulated, with the rig's faults where it plants some. A source of
    "none" stays absent.
    """

    def __init__(self, path: str | Path, rig: Rig, clock: Callable[[], float], seed: int) -> None:
        self.path, self._clock = Path(path), clock
        self._sources = open_devices(rig.with_simulated(rig.devices), seed, clock)
        self._writer = SessionWriter(self.path)
        self._intake = Intake(self._sources, self._writer)
        self._history = History()
        self._lock = threading.RLock()
        self._closed = False

    @property
    def pupil(self) -> Pupil | None:
        gaze = self._sources.get("gaze")
        return gaze.pupil if isinstance(gaze, SimulatedTracker) else None

    def append(self, table: str, columns: Columns) -> None:
        with self._lock:
            self._writer.append(table, columns)

    def set_attrs(self, attrs: Mapping[str, Any]) -> None:
        self._writer.set_attrs(attrs)

    def add_document(self, name: str, text: str) -> None:
        self._writer.add_document(name, text)

    def status(self) -> Status:
        if self._closed:
            raise RecordingStopped("The recording is closed.")
        gaze = self._sources.get("gaze")
        return Status(
            silent_s=dict.fromkeys(self._sources, 0.0),
            invalid_s=dict.fromkeys(self._sources, 0.0),
            rate_hz={stream: source.rate_hz for stream, source in self._sources.items()},
            head=gaze.head(self._clock()) if gaze else {},
            can_calibrate=gaze is not None,
        )

    def _catch_up(self, stream: str) -> None:
        if stream in self._sources and (samples := self._intake.drain(stream, self._clock())):
            self._history.add(stream, samples)

    def recent(self, stream: str, start_s: float, end_s: float) -> dict[str, NDArray]:
        with self._lock:
            self._catch_up(stream)
        return self._history.between(stream, start_s, end_s)

    def calibrate(self, step: CalibrationStep, x_px: float = 0, y_px: float = 0) -> Future[dict[str, Any]]:
        if "gaze" not in self._sources:
            return finished(NOT_CALIBRATED)
        with self._lock:
            if step == "compute":  # what came before keeps the old offset
                self._catch_up("gaze")
            return self._sources["gaze"].calibrate(step, x_px, y_px)

    def look(self, looks: NDArray) -> None:
        with self._lock:
            for source in self._sources.values():
                source.look(looks)

    def arouse(self, start_s: float, rmssd_ratio: float) -> None:
        with self._lock:
            for source in self._sources.values():
                source.arouse(start_s, rmssd_ratio)

    def close(self, status: Literal["complete", "aborted", "screened_out"]) -> None:
        with self._lock:
            if self._closed:
                return
            self._closed = True
            with self._writer:
                self._intake.finish(self._clock())
                self._writer.set_attrs({"status": status})
