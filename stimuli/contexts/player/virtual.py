"""A player without a browser, by the rules of site/player.js."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

from ...stimulus import VideoStimulus
from ..layers import scene_layer
from .layout import Insertion, PlayerLayout


class VirtualPlayer:
    def __init__(
        self, layout: PlayerLayout, programme: VideoStimulus, insertions: Sequence[Insertion]
    ) -> None:
        self._layout = layout
        self._programme = programme
        self._waiting = list(insertions)
        videos = [programme, *(one.ad for one in insertions)]
        self._lengths_s = {one.id: one.video.duration_s for one in videos}
        self._sizes_px = {one.id: one.size_px for one in videos}
        self._rects = {one.id: layout.video_rect(one) for one in videos}
        self._played_s = dict.fromkeys(self._lengths_s, 0.0)
        self._current: Insertion | None = None
        self._time_s = 0.0
        self._is_paused = self._is_skippable = self._is_skipped = False
        self.done = False
        self.events: list[tuple[str, dict[str, Any]]] = []

    @property
    def is_moving(self) -> bool:
        return not self._is_paused

    @property
    def _showing(self) -> str:
        return self._current.ad.id if self._current else self._programme.id

    @property
    def _is_ad_due(self) -> bool:
        return bool(self._waiting) and self._played_s[self._programme.id] >= self._waiting[0].at_s

    def wheel(self, down_px: float) -> None:
        """The page fits the window."""

    def click(self, region: str, stimulus: str) -> None:
        if region == "skip":
            self._is_skipped = True
        elif region == "pause" or stimulus == self._programme.id:
            self._is_paused = not self._is_paused
            self.events.append(("video_pause" if self._is_paused else "video_play", {}))

    def step(self, time_s: float) -> list[dict[str, Any]]:
        showing = self._showing
        if not self._is_paused:
            self._played_s[showing] += time_s - self._time_s
        self._time_s = time_s
        has_ended = self._played_s[showing] >= self._lengths_s[showing]
        if self._current and (has_ended or self._is_skipped):
            media_time_s = min(self._played_s[showing], self._lengths_s[showing])
            event = "ad_ended" if has_ended else "ad_skipped"
            self.events.append((event, {"stimulus": showing, "media_time_s": media_time_s}))
            self._current = None
            self._is_paused = self._is_skippable = self._is_skipped = False
            has_ended = False
        if not self._current and self._is_ad_due:
            self._current = self._waiting.pop(0)
            has_ended = False
        self.done = has_ended
        return self._scene()

    def _scene(self) -> list[dict[str, Any]]:
        layout = self._layout
        showing = self._showing
        window = layout.view.viewport
        layer = partial(scene_layer, clip=window)
        video = {"size": self._sizes_px[showing], "media_time_s": self._played_s[showing]}
        layers = [
            layer(layout.page.id, window),
            layer(layout.page.id, layout.part("pause"), region="pause"),
            layer(showing, self._rects[showing]) | video,
        ]
        after_s = self._current.skip_after_s if self._current else None
        if layout.skip and after_s is not None:
            left_s = math.ceil(after_s - self._played_s[showing])
            if left_s > 0:
                button, region = layout.countdowns[left_s - 1], "countdown"
            else:
                button, region = layout.skip, "skip"
                if not self._is_skippable:
                    self._is_skippable = True
                    self.events.append(("ad_skippable", {"stimulus": showing, "after_s": after_s}))
            rect = layout.button_rect(button)
            layers += [layer(button.id, rect), layer(button.id, rect, region=region)]
        return layers
