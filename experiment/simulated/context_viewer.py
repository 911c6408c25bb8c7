"""How the simulated participant looks at what a context shows: at creatives as it would on their own."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...core.scenes import Layer
from ...core.screen import Rect
from ...stimuli.names import file_id
from ...stimuli.stimulus import VideoStimulus
from ..blocks.web.visit import Visit
from . import stills_viewer, video_viewer
from .effects import move_heart
from .participant import SimulatedParticipant, keyed_rng, still_looks


class Viewer:
    """Each method takes time, and so raises Over once the visit has ended."""

    def __init__(self, visit: Visit, person: SimulatedParticipant) -> None:
        self.visit = visit
        self.person = person
        self.stage = visit.stage

    def layer_of(self, stimulus: str, region: str = "") -> Layer | None:
        own = (one for one in self.visit.layers if (one.stimulus, one.region) == (stimulus, region))
        return next(own, None)

    def view(self, stimulus: str, duration_s: float) -> None:
        """Look at a creative that stays where it is. An ad gets its planted effects, and is remembered."""
        stage = self.stage
        layer = self.layer_of(stimulus)
        if layer is None:
            return
        creative = stage.catalogue[stimulus]
        if creative.use != "ad":
            looks = self.person.scan(layer.rect.intersect(layer.clip or layer.rect), duration_s)
        elif isinstance(creative, VideoStimulus):
            looks = self._watching(creative, layer, duration_s)
        else:
            rng = keyed_rng(self.person.seed, "creative", stage.trial, creative.ad, len(self.visit.seen))
            looks = stills_viewer.looks(stage, self.person, [layer], duration_s, rng)
        stage.look(stage.now(), looks)
        self.visit.wait(duration_s)

    def _watching(self, creative: VideoStimulus, layer: Layer, duration_s: float) -> NDArray:
        """The looks at the whole video, from where it has got to."""
        video = replace(creative.video, prefix=creative.id.removesuffix(file_id(creative.path)))
        looks = video_viewer.looks(self.person, layer, video)
        looks[:, 0] -= np.nan_to_num(layer.media_time_s)
        move_heart(self.stage, [creative.id], duration_s)
        ahead = looks[(looks[:, 0] > 0) & (looks[:, 0] < duration_s)]
        return np.vstack([still_looks([0], [layer.rect.centre]), ahead])

    def glance(self, rect: Rect) -> None:
        """One fixation near the middle of this part of the screen."""
        across, down = self.person.rng.uniform(0.35, 0.65, 2)
        point = rect.x + across * rect.width, rect.y + down * rect.height
        self.stage.look(self.stage.now(), still_looks([0], [point]))
        self.visit.wait(self.person.rng.lognormal(-1.3, 0.25))

    def press(self, rect: Rect) -> None:
        self.glance(rect)
        self.visit.click(*rect.centre)
