"""A feed without a browser: its measured layout, moved by the rules of site/feed.js.

A test holds the two together. Lengths are CSS pixels.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from ....core.screen import Rect
from ...stimulus import VideoStimulus
from ..layers import PLAYING_SHARE, moved, scene_layer, share_in
from .layout import POST_REGIONS, FeedLayout, LaidPost

_SLIDE_S = 0.28


class Slider:
    """Shows one of several slides, and glides to another. As site/slider.js, without the dragging."""

    def __init__(self, count: int, step_px: float) -> None:
        self.count = count
        self.step_px = step_px
        self.index = 0
        self.offset = 0.0
        # Where and when the latest glide began.
        self._from = 0.0
        self._since_s = 0.0

    @property
    def is_moving(self) -> bool:
        return self.offset != self.index * self.step_px

    def go(self, by: int, time_s: float) -> None:
        self.index = min(max(self.index + by, 0), self.count - 1)
        self._from = self.offset
        self._since_s = time_s

    def step(self, time_s: float) -> None:
        progress = min((time_s - self._since_s) / _SLIDE_S, 1)
        share_to_go = (1 - progress) ** 3
        goal = self.index * self.step_px
        self.offset = goal + round((self._from - goal) * share_to_go)


class VirtualFeed:
    def __init__(self, layout: FeedLayout, order: Sequence[str]) -> None:
        self._layout = layout
        self._window = layout.window
        self._posts = [layout.posts[post] for post in order]
        self._tops = [0, *accumulate(post.surround.size[1] for post in self._posts)]
        self._carousels = {
            post.post.id: Slider(len(post.post.cards), post.surround.parts["media"].width)
            for post in self._posts
        }
        is_swiped = layout.look["style"] == "shorts"
        self._swiping = Slider(len(order) + 1, layout.end.size[1]) if is_swiped else None
        cards = [card for post in self._posts for card in post.post.cards]
        self._post_of = {card.id: laid.post for laid in self._posts for card in laid.post.cards}
        self._sizes_px = {card.id: card.size_px for card in cards}
        self._lengths_s = {
            card.id: card.video.duration_s for card in cards if isinstance(card, VideoStimulus)
        }
        self._played_s = dict.fromkeys(self._lengths_s, 0.0)
        self._playing: list[str] = []
        self._scroll = 0.0
        self._time_s = 0.0
        self.done = False
        self.events: list[tuple[str, dict[str, Any]]] = []

    @property
    def _sliders(self) -> list[Slider]:
        sliders = list(self._carousels.values())
        if self._swiping:
            sliders.append(self._swiping)
        return sliders

    @property
    def is_moving(self) -> bool:
        return bool(self._playing) or any(slider.is_moving for slider in self._sliders)

    def wheel(self, down_px: float) -> None:
        if self._swiping is None:
            most = self._tops[-1] + self._layout.end.size[1] - self._window.height
            self._scroll = max(min(self._scroll + down_px, most), 0)
        elif not self._swiping.is_moving:
            self._swiping.go(1 if down_px > 0 else -1, self._time_s)

    def click(self, region: str, stimulus: str) -> str | None:
        """The simulated participant clicks a card only on its arrow, and the actions only on the heart."""
        post = self._post_of.get(stimulus)
        if region == "finish":
            self.done = True
            self.events.append(("finished", {}))
        elif post and region == "post actions":
            self.events.append(("liked", {"stimulus": post.id}))
            return "like"
        elif post and not region and stimulus != post.cards[-1].id:
            carousel = self._carousels[post.id]
            carousel.go(1, self._time_s)
            self.events.append(("card_shown", {"stimulus": post.cards[carousel.index].id}))
            return "next"
        return None

    def step(self, time_s: float) -> list[dict[str, Any]]:
        for video in self._playing:
            self._played_s[video] += time_s - self._time_s
        self._time_s = time_s
        self._playing = []
        for slider in self._sliders:
            slider.step(time_s)
        layout, window = self._layout, self._window
        scroll = self._swiping.offset if self._swiping else self._scroll
        layers = [scene_layer(layout.app.id, layout.view.viewport, layout.view.viewport)]
        for post, top in zip(self._posts, self._tops, strict=False):
            rect = Rect(window.x, window.y + top - scroll, *post.surround.size)
            if share_in(rect, window):
                layers += self._post_layers(post, rect)
        end = Rect(window.x, window.y + self._tops[-1] - scroll, *layout.end.size)
        for region, rect in (("", end), ("finish", moved(layout.end.parts["finish"], end.x, end.y))):
            if share_in(rect, window):
                layers.append(scene_layer(layout.end.id, rect, window, region))
        return layers

    def _post_layers(self, post: LaidPost, rect: Rect) -> list[dict[str, Any]]:
        window = self._window
        carousel = self._carousels[post.post.id]
        surround = post.surround
        layers = [] if self._swiping else [scene_layer(surround.id, rect, window)]
        clip = moved(surround.parts["media"], rect.x, rect.y).intersect(window)
        for at, card in enumerate(post.post.cards):
            place = moved(post.card_rect(at), rect.x + at * carousel.step_px - carousel.offset, rect.y)
            share = share_in(place, clip)
            if share or at == carousel.index:
                layer = scene_layer(card.id, place, clip) | {"size": self._sizes_px[card.id]}
                if card.id in self._lengths_s:
                    layer["media_time_s"] = self._played_s[card.id] % self._lengths_s[card.id]
                    if share >= PLAYING_SHARE:
                        self._playing.append(card.id)
                layers.append(layer)
        for name, part in surround.parts.items():
            place = moved(part, rect.x, rect.y)
            if name in POST_REGIONS and share_in(place, window):
                if self._swiping:
                    layers.append(scene_layer(surround.id, rect, place.intersect(window)))
                if post.post.is_ad:
                    layers.append(scene_layer(post.post.cards[carousel.index].id, place, window, name))
        return layers
