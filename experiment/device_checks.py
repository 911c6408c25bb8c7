"""What to make sure of about the rig's devices before anyone sits down."""

import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..acquisition.clock import now_s
from ..acquisition.devices import open_sources
from ..acquisition.journal import Nowhere
from ..configs.rig import Rig
from ..core.errors import UserError
from .protocols import Finding

_FIRST_SAMPLE_S = 10


class Signal(NamedTuple):
    nominal_hz: float
    # NaN if it was not watched for long enough.
    measured_hz: float
    valid: float
    columns: int
    is_simulated: bool


def rig_findings(rig: Rig) -> Iterator[Finding]:
    """A simulated device left in beside a real one would turn a person's hour into a rehearsal."""
    if not rig.has_real_device:
        return
    for name, device in rig.devices.items():
        source = getattr(rig, name).source
        # The mouse is chosen on purpose, to try a real sensor without a tracker.
        if not device.is_real and source != "mouse":
            yield Finding(
                "problem",
                f'rig.toml: one device is real, but {name}.source is "{source}", so no session would '
                'count as data. Name the real device, or write source = "none".',
            )


def probe_devices(rig: Rig, seconds: float) -> dict[str, Signal]:
    """Watch each device for a while, storing nothing. Raises UserError if one is absent or silent."""
    sources = open_sources(rig, 0)
    batches: dict[str, list[dict]] = {name: [] for name, source in sources.items() if source.rate_hz}
    start_s = now_s()
    try:
        while (silent := [name for name in batches if not batches[name]]) or now_s() < start_s + seconds:
            if silent and now_s() > start_s + _FIRST_SAMPLE_S:
                raise UserError(
                    f"The source of {' and '.join(silent)} was found, but it sends nothing. "
                    "Check that the device is switched on and that its program is streaming."
                )
            time.sleep(0.02)
            for name, received in batches.items():
                if (samples := sources[name].read(now_s(), Nowhere())) and len(samples["time_s"]):
                    received.append(samples)
    finally:
        for source in sources.values():
            source.release()
    signals = {}
    for name, received in batches.items():
        main = {"gaze": "x_px", "ppg": "value"}.get(name, "time_s")
        time_s, values = (
            np.concatenate([batch[column] for batch in received]) for column in ("time_s", main)
        )
        rate_hz = (len(time_s) - 1) / np.ptp(time_s) if np.ptp(time_s) > 1 else np.nan
        valid = float(np.isfinite(values).mean()) if name != "ppg" or np.ptp(values) != 0 else 0.0
        signals[name] = Signal(
            sources[name].rate_hz, rate_hz, valid, len(received[0]), sources[name].is_simulated
        )
    return signals


def signal_findings(signals: dict[str, Signal]) -> Iterator[Finding]:
    for name, signal in signals.items():
        text = f"{name}: {signal.measured_hz:.1f} Hz, {signal.valid:.0%} valid"
        if signal.is_simulated:
            yield Finding("warning", f"{text}, but not from a person. Sessions will count as rehearsals.")
        elif not abs(signal.measured_hz / signal.nominal_hz - 1) < 0.1:
            yield Finding("warning", f"{text}, but the device should give {signal.nominal_hz:g} Hz.")
        elif signal.valid < 0.5:
            advice = "Sit in front of the tracker" if name == "gaze" else "Put the sensor on"
            yield Finding("warning", f"{text}. {advice} and check again.")
        else:
            yield Finding("ok", f"{text}.")
