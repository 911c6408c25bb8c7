"""Recording the devices alone, with no study."""

import math
import time
from pathlib import Path

from ..configs.model import read_text
from ..configs.rig import Rig, load_rig
from ..core.errors import UserError
from ..core.progress import track
from .clock import now_s
from .recorder import Recorder
from .recording import opening_attrs

MAX_SECONDS = 7 * 24 * 3600
_TICK_S = 0.1


def record(out: str | Path, seconds: float, rig: str | Path | None = None, seed: int = 0) -> tuple[str, ...]:
    """Record a rig's devices into a new session file, and return any warnings.

    Parameters
    ----------
    out
        The session file, ending in .h5. Its name is the participant's.
    seconds
        How long to record. Ctrl+C ends it early and keeps the file, as aborted.
    rig
        The rig file. Without one, both devices are simulated from `seed`.
    """
    if not 0 < seconds <= MAX_SECONDS:
        raise UserError(f"The length must be above 0 and at most {MAX_SECONDS} seconds, not {seconds:g}.")
    settings = load_rig(rig) if rig else Rig()
    if settings.gaze.follows_pointer:
        raise UserError(f"{rig}: the mouse stands in for gaze only in a study's window. Use `adgaze run`.")
    if not settings.devices and not settings.streams:
        raise UserError(f"{rig} names no device, so there is nothing to record.")
    warnings: dict[str, None] = {}
    with Recorder(out, settings, seed) as recorder:
        end_s = now_s() + seconds
        recorder.set_attrs(
            {"participant": Path(out).stem, "origin": "person"} | opening_attrs(settings, seed)
        )
        if rig:
            recorder.add_document("rig.toml", read_text(Path(rig)))
        label = f"Recording. {recorder.status().credit}"
        ticks = math.ceil(seconds / _TICK_S)
        for ticks_left in track(range(ticks - 1, -1, -1), label):
            time.sleep(max(end_s - ticks_left * _TICK_S - now_s(), 0))
            status = recorder.status()
            warnings |= dict.fromkeys(status.warnings)
            silent = [stream for stream, silent_s in status.silent_s.items() if silent_s > 1]
            warnings |= dict.fromkeys(f"The {name} signal stopped. See the table `gaps`." for name in silent)
    return tuple(warnings)
