"""Opens the sources that a rig names. Replay is imported only where used, since it needs pandas."""

from ..configs.rig import Rig
from ..core.errors import UserError
from .clock import now_s
from .lsl.config import configure
from .lsl.sources import FurtherSource, LslGazeSource, LslPulseSource
from .mouse import Mouse
from .simulated.pulse import SimulatedHeart
from .simulated.tracker import SimulatedTracker
from .source import Source
from .tobii.source import Tobii


def open_sources(rig: Rig, seed: int) -> dict[str, Source]:
    """The rig's sources by the name of their table, or UserError if one cannot be had."""
    configure(rig.lsl)
    sources: list[Source | None] = []
    try:
        sources.extend(map(FurtherSource, rig.streams))
        sources.append(_pulse(rig, seed))
        sources.append(_gaze(rig, seed))
    except BaseException:
        for source in filter(None, sources):
            source.release()
        raise
    return {source.stream: source for source in reversed(sources) if source}


def _gaze(rig: Rig, seed: int) -> Source | None:
    gaze, screen = rig.gaze, rig.screen.geometry
    if gaze.source == "simulated":
        return SimulatedTracker(gaze, screen, now_s(), seed)
    if gaze.source == "mouse":
        return Mouse(gaze, screen, now_s())
    if gaze.source == "lsl":
        return LslGazeSource(gaze, screen)
    if gaze.source == "tobii":
        if not rig.screen.fullscreen:
            raise UserError(
                "A Tobii reports gaze on the whole screen, so the rig needs screen.fullscreen = true."
            )
        return Tobii(gaze, screen)
    if gaze.source == "replay":
        from .replay import replay_gaze

        return replay_gaze(gaze, screen)
    return None


def _pulse(rig: Rig, seed: int) -> Source | None:
    if rig.ppg.source == "simulated":
        return SimulatedHeart(rig.ppg, now_s(), seed)
    if rig.ppg.source == "lsl":
        return LslPulseSource(rig.ppg)
    if rig.ppg.source == "replay":
        from .replay import replay_pulse

        return replay_pulse(rig.ppg)
    return None
