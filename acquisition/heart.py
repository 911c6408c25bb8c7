"""Opens a rig's pulse sensor and ECG. Replay is imported only where used, since it needs pandas."""

from collections.abc import Iterator

from ..configs.rig import LslEcg, LslPulse, Replay, Rig, SimulatedEcg, SimulatedPulse
from ..core.signals import HEART_SIGNALS
from .clock import now_s
from .lsl.sources import LslPulseSource
from .simulated.ecg import SimulatedStrap
from .simulated.pulse import SimulatedHeart
from .source import Source


def simulated_sensors(rig: Rig, start_s: float, seed: int) -> Iterator[Source]:
    """Where there are two, they show one heart."""
    heart = None
    if isinstance(rig.ppg, SimulatedPulse):
        planted = {"heart_rate_bpm", "rmssd_ms"} & rig.ecg.model_fields_set
        settings = rig.ppg.model_copy(update={name: getattr(rig.ecg, name) for name in planted})
        yield (finger := SimulatedHeart(settings, start_s, seed))
        heart = finger.heart
    if isinstance(rig.ecg, SimulatedEcg):
        yield SimulatedStrap(rig.ecg, start_s, seed, heart)


def open_heart_sensors(rig: Rig, seed: int) -> Iterator[Source]:
    for signal in HEART_SIGNALS:
        settings = getattr(rig, signal)
        if isinstance(settings, LslPulse | LslEcg):
            yield LslPulseSource(settings)
        elif isinstance(settings, Replay):
            from .replay import replay_pulse

            yield replay_pulse(settings, signal)
    yield from simulated_sensors(rig, now_s(), seed)
