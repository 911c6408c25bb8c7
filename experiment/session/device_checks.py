"""What to make sure of about the rig's devices before anyone sits down."""

import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...acquisition.clock import now_s
from ...acquisition.devices import open_sources
from ...acquisition.journal import Nowhere
from ...acquisition.source import Samples, Source
from ...configs.rig import Rig
from ...core.errors import UserError
from ...core.sampling import sampling_rate_hz
from ...core.signals import HEART_SIGNALS, SIGNAL_COLUMNS
from .findings import Finding

_FIRST_SAMPLE_S = 10
_MOST_MISSING = 0.1


class Signal(NamedTuple):
    nominal_hz: float
    # From the stamps, or NaN if they do not tell.
    measured_hz: float
    valid: float
    columns: int
    is_simulated: bool
    # The share of the samples due that did not come.
    missing: float = 0
    # What the rig asks for, if anything.
    wanted_hz: float | None = None


def rig_findings(rig: Rig) -> Iterator[Finding]:
    """A simulated device left in beside a real one would turn a person's hour into a rehearsal."""
    if not rig.has_real_device:
        return
    for name, device in rig.devices.items():
        # The mouse is chosen on purpose, to try a real sensor without a tracker.
        if not device.is_real and not device.follows_pointer:
            yield Finding(
                "problem",
                f'rig.toml: one device is real, but {name}.source is "{device.source}", so no session '
                'would count as data. Name the real device, or write source = "none".',
            )


def probe_devices(rig: Rig, seconds: float) -> dict[str, Signal]:
    """Watch each device for a while, storing nothing. Raises UserError if one is absent or silent."""
    sources = open_sources(rig, 0)
    batches: dict[str, list[dict]] = {name: [] for name, source in sources.items() if source.rate_hz}
    start_s = now_s()
    try:
        while True:
            silent = [name for name, received in batches.items() if not received]
            if not silent and now_s() >= start_s + seconds:
                break
            if silent and now_s() > start_s + _FIRST_SAMPLE_S:
                raise UserError(
                    f"The source of {' and '.join(silent)} was found, but it sends nothing. "
                    "Check that the device is switched on and that its program is streaming."
                )
            time.sleep(0.02)
            for name, received in batches.items():
                samples = sources[name].read(now_s(), Nowhere())
                if samples and len(samples["time_s"]):
                    received.append(samples)
    finally:
        for source in sources.values():
            source.release()
    return {name: _signal(rig, sources[name], received) for name, received in batches.items()}


def _signal(rig: Rig, source: Source, received: list[Samples]) -> Signal:
    name = source.stream
    # A signal's second column is NaN where a sample is invalid. All of a further stream's count as valid.
    value_column = SIGNAL_COLUMNS[name][1] if name in SIGNAL_COLUMNS else "time_s"
    time_s = np.concatenate([batch["time_s"] for batch in received])
    values = np.concatenate([batch[value_column] for batch in received])
    span_s = np.ptp(time_s)
    rate_hz = sampling_rate_hz(time_s) if span_s > 1 else np.nan
    samples_due = span_s * rate_hz + 1
    is_flat = name in HEART_SIGNALS and np.ptp(values) == 0
    return Signal(
        nominal_hz=source.rate_hz,
        measured_hz=rate_hz,
        valid=0.0 if is_flat else float(np.isfinite(values).mean()),
        columns=len(received[0]),
        is_simulated=source.is_simulated,
        missing=1 - len(time_s) / samples_due,
        wanted_hz=getattr(rig.devices.get(name), "rate_hz", None),
    )


def signal_findings(signals: dict[str, Signal]) -> Iterator[Finding]:
    # Here, since a session has no use for the detectors, which are slow to load.
    from ...analysis.gaze import trace
    from ...analysis.heart import ecg, wave

    least_rates_hz = {"gaze": trace.MIN_RATE_HZ, "ppg": wave.MIN_RATE_HZ, "ecg": ecg.MIN_RATE_HZ}
    for name, signal in signals.items():
        text = f"{name}: {signal.measured_hz:.1f} Hz, {signal.valid:.0%} valid"
        least_hz = least_rates_hz.get(name, 0)
        if signal.is_simulated:
            yield Finding("warning", f"{text}, but not from a person. Sessions will count as rehearsals.")
        elif np.isnan(signal.measured_hz):
            level = "warning" if name in SIGNAL_COLUMNS else "ok"
            yield Finding(level, f"{name} delivers, but too little to measure its rate.")
        elif signal.measured_hz < 0.98 * least_hz:
            yield Finding("problem", f"{text}, but analysis needs {least_hz} Hz. Raise the device's rate.")
        elif signal.wanted_hz and _rates_differ(signal.measured_hz, signal.wanted_hz):
            yield Finding("warning", f"{text}, but rig.toml asks for {signal.wanted_hz:g} Hz.")
        elif signal.missing > _MOST_MISSING:
            yield Finding("warning", f"{text}, but {signal.missing:.0%} never arrived. Check the connection.")
        elif signal.valid < 0.5:
            advice = "Sit in front of the tracker" if name == "gaze" else "Put the sensor on"
            yield Finding("warning", f"{text}. {advice} and check again.")
        elif _rates_differ(signal.measured_hz, signal.nominal_hz):
            yield Finding("ok", f"{text}. It declares {signal.nominal_hz:g} Hz; the measured rate is used.")
        else:
            yield Finding("ok", f"{text}.")


def _rates_differ(rate_hz: float, other_hz: float) -> bool:
    return abs(rate_hz / other_hz - 1) > 0.1
