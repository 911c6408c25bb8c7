"""The simulated reader: skims line by line, scrolls, glances at ads, and closes what is in the way."""

import numpy as np

from ...configs.blocks.experience import Experience
from ...core.scenes import Layer
from ...core.screen import Rect
from ...stimuli.web.layouts import Layout
from ..blocks.web.visit import Visit
from .participant import SimulatedParticipant, still_looks

# The chance, before each line, of a glance at the ads in view.
_PULL = {"still": 0.05, "animated": 0.14, "flashing": 0.25, "video": 0.22}
# The chance of a glance at an ad that has just come into view.
_NOVELTY = 0.5
_WATCHES_COUNTDOWN = 0.4
# How far the eyes jump along a line.
_WORDS_PX = 150
# In a short rehearsal, it reads one line in so many.
_HURRY_LINES = 9


class WebReader:
    def __init__(
        self, visit: Visit, layout: Layout, person: SimulatedParticipant, experience: Experience
    ) -> None:
        self.visit = visit
        self.rng = person.rng
        self.experience = experience
        self.layout = layout
        self.scale = visit.view.scale
        self.window = Rect(*(side * self.scale for side in visit.view.viewport))
        self.pull = _PULL[experience.motion] * np.exp(0.4 * person.trait("ad curiosity"))
        self.noticed = False
        # The planted truth: time for which the eyes were sent to a point on an ad.
        self.ad_looking_s = 0.0

    def read(self) -> None:
        """Ends when the visit raises Over."""
        lines = self.layout.lines[::_HURRY_LINES] if self.visit.stage.short else self.layout.lines
        self._look(*self.window.centre)
        for line in lines:
            self._glance()
            first = line.x + self.rng.uniform(0.1, 0.9) * min(_WORDS_PX, line.width)
            for x in np.arange(first, line.x + line.width, _WORDS_PX).tolist():
                self._look(*self._bring(x, line.centre[1]))
        finish = next(part.rect for part in self.layout.parts if part.region == "finish")
        while True:
            self._press(*self._bring(*finish.centre))

    def _look(self, x_px: float, y_px: float) -> None:
        visit, stage = self.visit, self.visit.stage
        start_s = stage.now()
        layer = visit.layer_at(x_px, y_px)
        stage.look(start_s, still_looks([0], [(x_px, y_px)]))
        try:
            visit.wait(self.rng.lognormal(-1.45, 0.25))
        finally:
            if layer and layer.region == "ad":
                self.ad_looking_s += stage.now() - start_s

    def _press(self, x_px: float, y_px: float) -> None:
        self._look(x_px, y_px)
        self.visit.click(x_px, y_px)
        self.visit.wait(0.2)

    def _showing(self, region: str) -> list[Rect]:
        """The parts in view of this region's layers, where enough shows to be looked at."""
        named: list[Layer] = [layer for layer in self.visit.layers if layer.region == region]
        shown = [layer.rect.intersect(layer.clip or layer.rect) for layer in named]
        return [rect for rect in shown if min(rect[2:]) > 20 * self.scale]

    def _view_ad(self, fixations: int) -> None:
        for _ in range(fixations):
            ads = self._showing("ad")
            ad = ads[self.rng.integers(len(ads))] if ads else self.window
            across, down = self.rng.uniform(0.25, 0.75, 2)
            self._look(ad.x + across * ad.width, ad.y + down * ad.height)

    def _glance(self) -> None:
        if self._showing("ad"):
            if self.rng.random() < (self.pull if self.noticed else _NOVELTY):
                self._view_ad(int(self.rng.integers(1, 4)))
            self.noticed = True

    def _bring(self, x: float, y: float) -> tuple[float, float]:
        """Get a point of the page into clear view, and return where it is on the screen."""
        visit, window = self.visit, self.window
        while True:
            sheets = [layer.rect for layer in visit.layers if not layer.region]
            below = self.layout.trigger is not None and y >= self.layout.trigger.y
            sheet = sheets[-1] if below else sheets[0]
            point = sheet.x + x * self.scale, sheet.y + y * self.scale
            depth = (point[1] - window.y) / window.height
            more_below = sheets[-1].y + sheets[-1].height > window.y + window.height + 2
            if counters := self._showing("countdown"):
                if self.rng.random() < _WATCHES_COUNTDOWN:
                    self._look(*counters[0].centre)
                else:
                    self._view_ad(1)
            elif self._showing("close"):
                self._view_ad(int(self.rng.integers(1, 5)))
                for close in self._showing("close"):
                    self._press(*close.centre)
            elif (depth > 0.8 and more_below) or (depth < 0.15 and sheet.y < window.y - 2):
                visit.wheel(min(depth - 0.3, 0.6) * window.height)
                visit.wait(0.25 + (1 / self.experience.jank_fps if self.experience.jank_fps else 0))
            elif self._showing("waiting") and below:
                self._look(*self._showing("waiting")[0].centre)
            else:
                return point
