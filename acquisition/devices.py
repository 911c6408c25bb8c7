"""Opens the sources that a rig names. Replay is imported only where used, since it needs pandas."""

from ..configs.devices import Device
from ..configs.rig import Rig
from ..core.errors import UserError
from .clock import now_s
from .gazepoint.source import Gazepoint
from .heart import open_heart_sensors
from .lsl.config import configure
from .lsl.sources import FurtherSource, LslGazeSource
from .mouse import Mouse
from .simulated.tracker import SimulatedTracker
from .source import Source
from .tobii.source import Tobii


def open_sources(rig: Rig, seed: int) -> dict[str, Source]:
    """The rig's sources by the name of their table, or UserError if one cannot be had."""
    configure(rig.lsl)
    sources: list[Source | None] = []
    try:
        sources.extend(map(FurtherSource, rig.streams))
        sources.extend(open_heart_sensors(rig, seed))
        sources.append(_gaze(rig, seed))
    except BaseException:
        for source in filter(None, sources):
            source.release()
        raise
    return {source.stream: source for source in reversed(sources) if source}


def _gaze(rig: Rig, seed: int) -> Source | None:
    gaze, screen = rig.gaze, rig.screen.geometry
    if isinstance(gaze, Device) and gaze.needs_fullscreen and not rig.screen.fullscreen:
        raise UserError(
            "The tracker reports gaze on the whole screen, so the rig needs screen.fullscreen = true."
        )
    if gaze.source == "simulated":
        return SimulatedTracker(gaze, screen, now_s(), seed)
    if gaze.source == "mouse":
        return Mouse(gaze, screen, now_s())
    if gaze.source == "lsl":
        return LslGazeSource(gaze, screen)
    if gaze.source == "tobii":
        return Tobii(gaze, screen)
    if gaze.source == "gazepoint":
        return Gazepoint(gaze, screen)
    if gaze.source == "replay":
        from .replay import replay_gaze

        return replay_gaze(gaze, screen)
    return None
