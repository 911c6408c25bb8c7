from ..configs.rig import Rig
from ..core.signals import HeartSignal
from .clock import now_s
from .lsl.sources import LslPulseSource
from .simulated.pulse import SimulatedHeart
from .source import Source


def open_heart(rig: Rig, signal: HeartSignal, seed: int) -> Source | None:
    if signal != "ppg":
        return None
    if rig.ppg.source == "simulated":
        return SimulatedHeart(rig.ppg, now_s(), seed)
    if rig.ppg.source == "lsl":
        return LslPulseSource(rig.ppg)
    if rig.ppg.source == "replay":
        from .replay import replay_pulse

        return replay_pulse(rig.ppg)
    return None
