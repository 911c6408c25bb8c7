"""Finds one LSL stream and keeps hold of it, through restarts of its sender."""

import math
import threading
import time
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pylsl
from numpy.typing import NDArray
from pylsl.util import LostError
from pylsl.util import TimeoutError as LslTimeout

from ...configs.lsl import LslStream
from ...core.errors import UserError
from ...core.sampling import sampling_rate_hz
from ...core.session_writer import Log, log_row
from ...core.signals import SIGNALS
from ..clock import now_s

_SEARCH_S = 0.5
_OPEN_S = 5
_MEASURE_S = 2
_REJOIN_AFTER_S = 1
_OFFSET_EVERY_S = 5
# A larger change of offset is a clock that was reset, not jitter.
_CLOCK_JUMP_S = 0.05
# First samples further than this from the present were not stamped with LSL's clock.
_WRONG_CLOCK_S = 30
_PULL = 1024


class Pulled(NamedTuple):
    time_s: NDArray
    raw_time_s: NDArray
    values: NDArray


class Link:
    """An open inlet with its stream's description."""

    def __init__(self, found: pylsl.StreamInfo) -> None:
        # With `recover`, samples that were buffered when the sender died can still be read.
        # Without `max_chunklen` the sender decides, and App-TobiiPro then holds back 1,200 samples.
        self.inlet = pylsl.StreamInlet(found, max_chunklen=1, recover=True)
        self.info = self.inlet.info(_OPEN_S)  # without it, a pull from a dead sender never returns
        self.inlet.time_correction(_OPEN_S)
        self.inlet.open_stream(_OPEN_S)
        self.labels = self._per_channel(self.info.get_channel_labels())
        self.units = self._per_channel(self.info.get_channel_units())

    def _per_channel(self, texts: list[str | None] | None) -> list[str]:
        count = self.info.channel_count()
        given = [text or "" for text in texts or []][:count]
        return given + [""] * (count - len(given))

    @property
    def layout(self) -> tuple:
        return self.labels, self.info.channel_format(), self.info.nominal_srate()


def _describe(info: pylsl.StreamInfo) -> str:
    return f"'{info.name()}' (type '{info.type()}', source_id '{info.source_id()}', on {info.hostname()})"


class Inlet:
    """Stamps are stored raw, beside the same instant on this machine's clock."""

    def __init__(
        self, stream: str, settings: LslStream, name: str | None = None, types: tuple[str, ...] = ()
    ) -> None:
        """`name` and any of `types` are sought if the settings do not say which stream to take."""
        self._stream = stream
        given = {"name": settings.name, "type": settings.type, "source_id": settings.source_id}
        self._wanted: dict[str, tuple[str, ...]] = {key: (value,) for key, value in given.items() if value}
        if not self._wanted and name:
            self._wanted = {"name": (name,)}
        elif not self._wanted and types:
            self._wanted = {"type": types}
        self._link = self._open(settings.wait_s)
        self.info, self.labels, self.units = self._link.info, self._link.labels, self._link.units
        self.warnings: list[str] = []
        self._next_link: Link | None = None
        self._uid = self.info.uid()
        self._arrived_s = now_s()
        self._has_delivered = False
        self._offset_logged_s = -math.inf
        self._offset_s = math.inf
        self._step_s = 1 / (self.info.nominal_srate() or 1)
        self._held: list[tuple[NDArray, NDArray]] = []
        self._released = threading.Event()
        self._rejoiner = threading.Thread(target=self._keep_rejoining, daemon=True)

    def _search(self) -> tuple[list[pylsl.StreamInfo], list[pylsl.StreamInfo]]:
        seen = pylsl.resolve_streams(_SEARCH_S)
        return [info for info in seen if self._is_wanted(info)], seen

    def _is_wanted(self, info: pylsl.StreamInfo) -> bool:
        return all(
            getattr(info, key)().casefold() in map(str.casefold, values)
            for key, values in self._wanted.items()
        )

    def _open(self, wait_s: float) -> Link:
        if not self._wanted:
            raise UserError(
                f"The rig does not say which LSL stream is {self._stream}. Give its name or type."
            )
        deadline_s = now_s() + wait_s
        wanted = " and ".join(
            f"{key} {' or '.join(map(repr, values))}" for key, values in self._wanted.items()
        )
        while True:
            matching, seen = self._search()
            if len(matching) > 1:
                raise UserError(
                    f"Several LSL streams with {wanted} could be {self._stream}: "
                    f"{', '.join(map(_describe, matching))}. Choose one in the rig by its name or source_id."
                )
            if matching:
                with suppress(LslTimeout, LostError):
                    return Link(matching[0])
            if now_s() < deadline_s:
                continue
            if matching:
                raise UserError(
                    f"The LSL stream {_describe(matching[0])} does not answer. Check the firewall."
                )
            raise UserError(
                f"No LSL stream with {wanted} appeared for {self._stream} in {wait_s:g} s. "
                f"Streams found: {', '.join(map(_describe, seen)) or 'none'}. "
                + ("If it is one of those, give its `profile` or `name` in the rig. " if seen else "")
                + "Start the device's LSL program if it is not running. "
                "If it runs on another computer, list that under `hosts` in the rig's [lsl]."
            )

    def _keep_rejoining(self) -> None:
        """liblsl rejoins only a sender that keeps its source_id, and many make a new one at each start."""
        while not self._released.wait(0.25 if self.info.nominal_srate() else 2):
            if self._next_link or now_s() - self._arrived_s < _REJOIN_AFTER_S:
                continue
            # Another computer's stream of the same name would be another person's.
            matching = [info for info in self._search()[0] if info.hostname() == self.info.hostname()]
            if len(matching) != 1 or matching[0].uid() == self._uid:
                continue
            with suppress(LslTimeout, LostError):
                link = Link(matching[0])
                self._uid = matching[0].uid()
                if link.layout == self._link.layout:
                    self._next_link = link
                else:
                    self.warnings.append(
                        f"The LSL stream for {self._stream} came back with other channels or another rate, "
                        "so it was not rejoined. Restart it as it was."
                    )

    def measure_rate_hz(self) -> float:
        """For a stream that declares no rate. The samples are kept for the first pull."""
        time.sleep(_MEASURE_S)
        values, stamps_s = self._link.inlet.pull_chunk(_OPEN_S, 16 * _PULL, min_samples=3, as_numpy=True)
        rate_hz = sampling_rate_hz(np.asarray(stamps_s))
        if not rate_hz > 0:
            raise UserError(f"The LSL stream {_describe(self.info)} sends no samples. Start its device.")
        self._held.append((values, stamps_s))  # type: ignore[arg-type]
        self._step_s = 1 / rate_hz
        return float(f"{rate_hz:.3g}")

    def pull(self, now_s: float, log: Log) -> Pulled | None:
        if self._rejoiner.ident is None:  # not before, so that a refused stream leaves no search running
            self._rejoiner.start()
        pulled = self._pull(now_s, log)
        if self._next_link:
            # If liblsl has rejoined the old inlet meanwhile, a change would lose or repeat samples.
            if now_s - self._arrived_s >= _REJOIN_AFTER_S and not self._held:
                self._link = self._next_link
            self._next_link = None
        return pulled

    def _pull(self, now_s: float, log: Log) -> Pulled | None:
        inlet = self._link.inlet
        with suppress(LostError):
            while True:
                values, stamps_s = inlet.pull_chunk(0.0, _PULL, as_numpy=True)
                if len(stamps_s):
                    self._held.append((values, stamps_s))  # type: ignore[arg-type]
                if len(stamps_s) < _PULL:
                    break
        if not self._held:
            return None
        try:
            self._follow_offset(inlet.time_correction(0.0), now_s, log)
        except LslTimeout:
            return None  # the sender has restarted, perhaps with a new clock, which is being measured
        except LostError:
            pass
        values, raw_s = (np.concatenate(parts) for parts in zip(*self._held, strict=True))
        self._held = []
        self._arrived_s = now_s
        pulled = Pulled(raw_s + self._offset_s, raw_s, values)
        if not self._has_delivered:
            self._check_clock(abs(now_s - pulled.time_s[-1]))
            self._has_delivered = True
        return pulled

    def _check_clock(self, from_present_s: float) -> None:
        if from_present_s < _WRONG_CLOCK_S:
            return
        problem = (
            f"The stamps of the LSL stream {_describe(self.info)} are {from_present_s:.0f} s from the "
            "present, so they cannot be matched to what is shown. Its program must stamp with LSL's "
            "local_clock."
        )
        if self._stream in SIGNALS:
            raise UserError(problem)
        self.warnings.append(problem)

    def _follow_offset(self, measured_s: float, now_s: float, log: Log) -> None:
        jumped = abs(measured_s - self._offset_s) > _CLOCK_JUMP_S
        if jumped:
            self._offset_s = measured_s
        else:
            # Small steps keep the network's jitter from putting samples out of order.
            step_s = 0.1 * self._step_s
            self._offset_s = min(max(measured_s, self._offset_s - step_s), self._offset_s + step_s)
        if jumped or now_s - self._offset_logged_s > _OFFSET_EVERY_S:
            self._offset_logged_s = now_s
            log_row(log, "clock_offsets", stream=self._stream, time_s=now_s, offset_s=measured_s)

    def release(self) -> None:
        self._released.set()
        self._link.inlet.close_stream()
