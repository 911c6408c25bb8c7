"""Publishing a rig's devices on LSL, for a recorder here or elsewhere."""

import math
import time
from collections.abc import Callable
from pathlib import Path

from ..configs.devices import NoSource
from ..configs.rig import Rig, load_rig
from ..core.errors import UserError
from ..core.windows import use_fine_timers
from .clock import now_s
from .devices import open_sources
from .journal import Nowhere
from .lsl.outlets import SampleOutlet, linger

_POLL_S = 0.01


def stream(
    rig: str | Path | None = None,
    seconds: float = math.inf,
    seed: int = 0,
    tell: Callable[[str], None] = print,
) -> None:
    """Publish a rig's signals as `adgaze-gaze`, `adgaze-ppg` and `adgaze-ecg`, until time is up or Ctrl+C.

    Without a rig file, gaze and pulse are simulated from `seed`. Progress and warnings go to `tell`.
    """
    if not seconds > 0:
        raise UserError(f"The length must be above 0 seconds, not {seconds:g}.")
    settings = load_rig(rig) if rig else Rig()
    left_out = [name for name, device in settings.devices.items() if not device.can_publish]
    settings = settings.model_copy(update=dict.fromkeys(left_out, NoSource()) | {"streams": ()})
    use_fine_timers()
    sources = open_sources(settings, seed)
    if not sources:
        raise UserError(f"{rig} has no direct, simulated or replayed source to publish.")
    outlets: dict[str, SampleOutlet] = {}
    told = {""}
    end_s = now_s() + seconds
    try:
        while (now := now_s()) < end_s:
            for name, source in sources.items():
                if samples := source.read(now, Nowhere()):
                    if name not in outlets:
                        outlets[name] = SampleOutlet(source, list(samples), settings.screen.geometry)
                        kind = source.attrs[f"{name}_source"]
                        tell(f"Publishing {outlets[name].name}: {kind}, {source.rate_hz:g} Hz.")
                    outlets[name].push(samples)
                for notice in {source.credit, *source.warnings} - told:
                    told.add(notice)
                    tell(notice)
            time.sleep(_POLL_S)
    finally:
        linger()
        for source in sources.values():
            source.release()
