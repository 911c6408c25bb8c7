"""Opens the sources that a rig names. Each driver is imported only where it is used."""

from collections.abc import Callable

from typing_extensions import assert_never

from ..configs.lsl import LslEcg, LslGaze, LslPulse
from ..configs.rig import DeviceSettings, Rig
from ..configs.stand_ins import MouseGaze, Replay, ReplayGaze, SimulatedEcg, SimulatedGaze, SimulatedPulse
from ..configs.trackers import GazepointGaze, TobiiGaze
from ..core.errors import UserError
from .mouse import Mouse
from .simulated.ecg import SimulatedStrap
from .simulated.pulse import SimulatedHeart
from .simulated.tracker import SimulatedTracker
from .source import Source


def open_sources(rig: Rig, seed: int) -> dict[str, Source]:
    """The rig's sources by the name of their table, or UserError if one cannot be had."""
    from .clock import now_s
    from .lsl.config import configure
    from .lsl.sources import FurtherSource

    configure(rig.lsl)
    further: list[Source] = []
    try:
        further.extend(map(FurtherSource, rig.streams))
        return open_devices(rig, seed, now_s) | {source.stream: source for source in further}
    except BaseException:
        for source in further:
            source.release()
        raise


def open_devices(rig: Rig, seed: int, clock: Callable[[], float]) -> dict[str, Source]:
    """A source for each of the rig's signals."""
    opened: dict[str, Source] = {}
    try:
        # A tracker sends from the moment that it is open, so it must not wait for the others.
        for signal, settings in sorted(rig.devices.items(), key=lambda device: device[0] == "gaze"):
            if settings.needs_fullscreen and not rig.screen.fullscreen:
                raise UserError(
                    "The tracker reports gaze on the whole screen, so the rig needs screen.fullscreen = true."
                )
            opened[signal] = _open(signal, settings, rig, clock(), seed, opened)
    except BaseException:
        for source in opened.values():
            source.release()
        raise
    return {signal: opened[signal] for signal in rig.devices}


def _open(
    signal: str, settings: DeviceSettings, rig: Rig, start_s: float, seed: int, opened: dict[str, Source]
) -> Source:
    screen = rig.screen.geometry
    match settings:
        case SimulatedGaze():
            return SimulatedTracker(settings, screen, start_s, seed)
        case SimulatedEcg():
            # Beside a simulated finger sensor, it shows the same heart.
            finger = opened.get("ppg")
            heart = finger.heart if isinstance(finger, SimulatedHeart) else None
            return SimulatedStrap(settings, start_s, seed, heart)
        case SimulatedPulse():
            # What is planted in the ECG's settings is of that one heart.
            planted = {"heart_rate_bpm", "rmssd_ms"} & rig.ecg.model_fields_set
            shared = settings.model_copy(update={name: getattr(rig.ecg, name) for name in planted})
            return SimulatedHeart(shared, start_s, seed)
        case MouseGaze():
            return Mouse(settings, screen, start_s)
        case LslGaze():
            from .lsl.sources import LslGazeSource

            return LslGazeSource(settings, screen)
        case LslPulse() | LslEcg():
            from .lsl.sources import LslPulseSource

            return LslPulseSource(settings)
        case TobiiGaze():
            from .tobii.source import Tobii

            return Tobii(settings, screen)
        case GazepointGaze():
            from .gazepoint.source import Gazepoint

            return Gazepoint(settings, screen)
        case ReplayGaze():
            from .replay import replay_gaze

            return replay_gaze(settings, screen)
        case Replay():
            from .replay import replay_pulse

            return replay_pulse(settings, "ecg" if signal == "ecg" else "ppg")
        case _:
            assert_never(settings)
