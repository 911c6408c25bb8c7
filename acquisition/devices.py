"""Opens the sources that a rig names. Each driver is imported only if the rig uses it."""

from ..configs.rig import Rig
from .clock import now_s
from .source import Source


def open_sources(rig: Rig, seed: int) -> dict[str, Source]:
    """The rig's sources by the name of their table, or UserError if one cannot be had."""
    sources = [_gaze(rig, seed), _pulse(rig, seed)]
    return {source.stream: source for source in sources if source}


def _gaze(rig: Rig, seed: int) -> Source | None:
    gaze, screen = rig.gaze, rig.screen.geometry
    if gaze.source == "simulated":
        from .simulated.tracker import SimulatedTracker

        return SimulatedTracker(gaze, screen, now_s(), seed)
    return None


def _pulse(rig: Rig, seed: int) -> Source | None:
    if rig.ppg.source == "simulated":
        from .simulated.pulse import SimulatedHeart

        return SimulatedHeart(rig.ppg, now_s(), seed)
    return None
