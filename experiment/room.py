"""Setting a room up: its monitors and speakers, and its devices' signals as they come."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..acquisition.clock import now_s
from ..acquisition.recorder import Recorder
from ..configs.rig import Rig
from ..core.windows import use_real_pixels
from .session.readings import gaze_figures, heart_points, signal_state

_READ_EVERY_S = 0.08


def monitors() -> list[dict[str, int]]:
    """In the order of `screen.number`. None where there is no screen to open a window on."""
    use_real_pixels()
    from pyglet.canvas import get_display

    try:
        screens = get_display().get_screens()
    except Exception:  # pyglet has another class of error on each system
        return []
    return [{"number": at, "width_px": one.width, "height_px": one.height} for at, one in enumerate(screens)]


def sound_outputs() -> list[str]:
    with suppress(OSError):  # PortAudio is missing
        import sounddevice

        devices: Any = sounddevice.query_devices()
        return list(dict.fromkeys(one["name"] for one in devices if one["max_output_channels"]))
    return []


def watch_signals(rig: Rig, seconds: float) -> Iterator[dict[str, Any]]:
    """Readings of the devices, through the recorder that a session uses. Its file is thrown away."""
    with (
        tempfile.TemporaryDirectory(prefix="adgaze-signals-", ignore_cleanup_errors=True) as folder,
        Recorder(Path(folder) / "signals.h5", rig) as recorder,
    ):
        end_s = now_s() + seconds
        while (time_s := now_s()) < end_s:
            yield signal_state(recorder, time_s) | {
                "heart": heart_points(recorder, rig, time_s),
                "figures": gaze_figures(recorder, rig.screen.geometry, time_s),
                "rate_hz": recorder.status().rate_hz,
                "is_simulated": recorder.is_simulated,
                "screen_px": (rig.screen.width_px, rig.screen.height_px),
            }
            time.sleep(_READ_EVERY_S)
