"""How the simulated participant browses a feed: post by post, sometimes reading, swiping and liking."""

import math
from collections.abc import Sequence

from ...core.screen import Rect
from ...stimuli.contexts.feed.layout import FeedLayout, LaidPost
from ...stimuli.stimulus import Stimulus, VideoStimulus
from ..blocks.web.visit import Visit
from .context_viewer import Viewer
from .effects import ad_of
from .participant import SimulatedParticipant, still_looks

# The usual time with a picture and with a video.
_PICTURE_S = 2.0
_VIDEO_S = 3.5
# The chances of a glance at each part of a post, of going on to a carousel's next card, and of pressing.
_READS = {"post header": 0.6, "post caption": 0.45, "post button": 0.25}
_NEXT_CARD = 0.65
_LIKES = 0.15
_CLICKS = 0.06
# What it waits for scrolling and sliding to end.
_SETTLING_S = 0.35
_HURRIED_S = 0.4
_BAR_PX = 35


class FeedReader:
    def __init__(
        self, visit: Visit, person: SimulatedParticipant, layout: FeedLayout, order: Sequence[str]
    ) -> None:
        self.visit = visit
        self.person = person
        self.layout = layout
        self.order = order
        self.viewer = Viewer(visit, person)
        self.rng = person.rng
        self.scale = visit.view.scale
        self.window = Rect(*(side * self.scale for side in layout.window))

    def read(self) -> None:
        """Ends when the visit raises Over."""
        for post in self.order:
            self._read(self.layout.posts[post])
        end = self.layout.end
        self._bring(end.id)
        while True:
            if finish := self.viewer.layer_of(end.id, "finish"):
                self.viewer.press(finish.rect)
            self.visit.wait(_SETTLING_S)

    def _bring(self, stimulus: str) -> None:
        """Scroll on until this is in the middle of the window, or as near as it comes."""
        while not (layer := self.viewer.layer_of(stimulus)):
            self._scroll(0.6 * self.window.height)
        below_px = layer.rect.centre[1] - self.window.centre[1]
        if self.layout.look["style"] == "posts" and below_px > 1:
            self._scroll(below_px)

    def _scroll(self, down_px: float) -> None:
        """Meanwhile the eyes rest on one of the app's bars, so that ads get only the gaze that is planted."""
        window, stage = self.window, self.visit.stage
        has_top_bar = self.layout.app.parts["window"].y > 0
        beyond_px = _BAR_PX * self.scale
        y_px = window.y - beyond_px if has_top_bar else window.y + window.height + beyond_px
        stage.look(stage.now(), still_looks([0], [(window.centre[0], y_px)]))
        self.visit.wheel(down_px)
        self.visit.wait(_SETTLING_S)

    def _part(self, post: LaidPost, name: str) -> Rect | None:
        """Where it is on the screen, if the post has it and its middle is in the window."""
        whole = self.viewer.layer_of(post.surround.id)
        part = post.surround.parts.get(name)
        if not (whole and part):
            return None
        x, y, width, height = (side * self.scale for side in part)
        rect = Rect(whole.rect.x + x, whole.rect.y + y, width, height)
        return rect if self.window.contains(*rect.centre) else None

    def _read(self, post: LaidPost) -> None:
        viewer = self.viewer
        first, *further = post.post.cards
        self._bring(first.id)
        self._glance(post, "post header")
        viewer.view(first.id, self._viewing_s(first))
        for card in further:
            arrow = self._by_chance(_NEXT_CARD, post, "next")
            if not arrow:
                break
            viewer.press(arrow)
            self.visit.wait(_SETTLING_S)
            viewer.view(card.id, 0.6 * self._viewing_s(card))
        self._glance(post, "post caption")
        self._glance(post, "post button")
        if not post.post.is_ad:
            return
        for name, chance in (("like", _LIKES), ("post button", _CLICKS)):
            if rect := self._by_chance(chance, post, name):
                viewer.press(rect)

    def _by_chance(self, chance: float, post: LaidPost, name: str) -> Rect | None:
        return self._part(post, name) if self.rng.random() < chance else None

    def _glance(self, post: LaidPost, name: str) -> None:
        if self.visit.stage.short:
            return
        if rect := self._by_chance(_READS[name], post, name):
            self.viewer.glance(rect)

    def _viewing_s(self, card: Stimulus) -> float:
        """It follows from the ad and the person, so that versions differ by chance alone."""
        stage, person = self.visit.stage, self.person
        if stage.short:
            return _HURRIED_S
        ad = ad_of(stage, card.id)
        interest = 0.2 * person.planted("interest", ad) + 0.3 * person.trait("taste", ad)
        usual_s = _VIDEO_S if isinstance(card, VideoStimulus) else _PICTURE_S
        return usual_s * math.exp(0.25 * person.trait("pace") + interest)
