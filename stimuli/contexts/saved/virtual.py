"""A saved page without a browser, by the rules of site/saved.js. A test holds the two together."""

from collections.abc import Mapping
from typing import Any

from ....core.screen import Rect
from ...stimulus import Stimulus, VideoStimulus
from ...web.view import View
from ..creatives import fitted_px
from ..layers import PLAYING_SHARE, centred, scene_layer, share_in
from .layout import Piece, SavedLayout


class VirtualSavedPage:
    def __init__(self, layout: SavedLayout, view: View, ads: Mapping[str, Stimulus]) -> None:
        """`ads` are by the name of the slot."""
        self._layout = layout
        self._window = view.viewport
        self._ads = {slot.name: ads[slot.name] for slot in layout.slots if slot.name in ads}
        videos = [one for one in ads.values() if isinstance(one, VideoStimulus)]
        self._lengths_s = {one.id: one.video.duration_s for one in videos}
        self._played_s = dict.fromkeys(self._lengths_s, 0.0)
        self._playing: set[str] = set()
        self._scroll = self._time_s = 0.0
        self.done = False
        self.events: list[tuple[str, dict[str, Any]]] = []

    @property
    def is_moving(self) -> bool:
        return bool(self._playing)

    def wheel(self, down_px: float) -> None:
        most = self._layout.page.size[1] - self._window.height
        self._scroll = min(max(self._scroll + down_px, 0), most)

    def click(self, region: str, stimulus: str) -> None:
        if region == "finish":
            self.done = True
            self.events.append(("finished", {}))

    def _on_screen(self, rect: Rect) -> Rect:
        return rect._replace(x=rect.x + self._window.x, y=rect.y + self._window.y - self._scroll)

    def step(self, time_s: float) -> list[dict[str, Any]]:
        for video in self._playing:
            self._played_s[video] = (self._played_s[video] + time_s - self._time_s) % self._lengths_s[video]
        self._time_s = time_s
        self._playing = set()
        layout, page = self._layout, self._layout.page
        sheet = self._on_screen(page.parts["sheet"]).intersect(self._window)
        # The saved page stops scrolling when the button under it comes into view.
        scroll = min(self._scroll, page.parts["sheet"].height - self._window.height)
        pieces = [
            (one.level, scene_layer(one.name, self._on_screen(one.at(scroll)), sheet))
            for one in layout.floating
        ]
        pieces += [(one.level, self._ad(one, scroll, sheet)) for one in layout.slots if one.name in self._ads]
        # The sort is stable, so an ad stays above what floats at its own level.
        pieces.sort(key=lambda piece: piece[0])
        layers = [
            scene_layer(page.id, self._on_screen(Rect(0, 0, *page.size)), self._window),
            *(layer for _, layer in pieces),
            scene_layer(page.id, self._on_screen(page.parts["finish"]), self._window, "finish"),
        ]
        return [layer for layer in layers if share_in(layer["rect"], layer["clip"])]

    def _ad(self, slot: Piece, scroll: float, sheet: Rect) -> dict[str, Any]:
        ad = self._ads[slot.name]
        room = slot.at(scroll)
        on_screen = self._on_screen(centred(fitted_px(ad, (room.width, room.height)), room))
        layer: dict[str, Any] = scene_layer(ad.id, on_screen, sheet) | {"size": ad.size_px}
        if ad.id in self._played_s:
            layer["media_time_s"] = self._played_s[ad.id]
            if share_in(on_screen, sheet) >= PLAYING_SHARE:
                self._playing.add(ad.id)
        return layer
