"""A page without a browser: its measured layout, moved by the rules of site/timeline.js."""

import math
from typing import Any

from ...configs.blocks.experience import OVERLAYS, Experience
from ...core.screen import Rect
from ..video import open_video
from .content import Reel, Size
from .layouts import Layout

_REFLOW_LINE = 0.6
_LOADING_LINE = 0.4


class VirtualPage:
    """Times count from the page's first frame, and lengths are CSS pixels."""

    def __init__(self, layout: Layout, experience: Experience, reels: dict[Size, Reel]) -> None:
        self.layout, self.experience, self.reels = layout, experience, reels
        # Where the reader has scrolled to, and where the page has followed.
        self.wanted = self.scroll = 0.0
        self.clicked = ""
        self.done = False
        # What happened since the caller last emptied it.
        self.events: list[tuple[str, dict[str, Any]]] = []
        # Its videos and animations are logged only when the reader does something.
        self.is_moving = False
        self._at: dict[str, float] = {}
        self._trigger = layout.trigger or Rect(0, 0, 0, 0)
        self._missing = self._gap = self._trigger.height if experience.reflow else 0
        self._tick, self._refreshes = math.nan, 0
        video = next((reel.files[0] for reel in reels.values() if reel.motion == "video"), None)
        self._video_s = open_video(video).duration_s if video else 0

    def wheel(self, down_px: float) -> None:
        self.wanted += down_px

    def click(self, region: str, stimulus: str) -> None:
        self.clicked = region

    def _once(self, event: str, time_s: float) -> None:
        if event not in self._at:
            self._at[event] = time_s
            self.events.append((event, {}))

    @property
    def _open(self) -> bool:
        return self.experience.place in OVERLAYS and "ad_shown" in self._at and "dismissed" not in self._at

    def step(self, time_s: float) -> list[dict[str, Any]]:
        """Move on to this time, and return the scene as site/scene.js would."""
        at, experience = self._at, self.experience
        if self.clicked == "finish":
            self._once("finished", time_s)
        if self.clicked == "close" and "closable" in at and "dismissed" not in at:
            self._once("dismissed", time_s)
            if experience.must_close:
                self.wanted = self._trigger.y + self._trigger.height
        self.clicked = ""
        self._follow(time_s)
        if self._is_due(time_s):
            self._once("ad_shown", time_s)
        age_s, arrived = time_s - at.get("ad_shown", time_s), "ad_shown" in at
        if self._open and age_s >= experience.countdown_s:
            self._once("closable", time_s)
        if experience.refresh_s and age_s // experience.refresh_s > self._refreshes:
            self._refreshes = age_s // experience.refresh_s
            self.events.append(("ad_refreshed", {}))
        if arrived and self._video_s and experience.autoplay:
            self._once("video_play", time_s)
        slid = min(age_s / experience.slide_s, 1) if experience.slide_s else 1
        self._missing = round(self._gap * (1 - slid)) if arrived else self._gap
        self.done = "finished" in at and (experience.place != "postitial" or "dismissed" in at)
        closable = "closable" in at and "dismissed" not in at
        states = {"open": self._open, "closable": closable, "counting": self._open and not closable}
        return self.scene(states | {"arrived": arrived, "waiting": not arrived}, age_s)

    def _is_due(self, time_s: float) -> bool:
        experience = self.experience
        if experience.place == "postitial":
            return "finished" in self._at
        if experience.place == "popup":
            return time_s >= experience.delay_s
        if not (experience.reflow or experience.latency_s):
            return experience.place != "none"
        if self._trigger.y - self.scroll < self.layout.view.viewport.height * (
            _REFLOW_LINE if experience.reflow else 1
        ):
            self._once("reached", time_s)
        return time_s >= self._at.get("reached", math.inf) + experience.delay_s + experience.latency_s

    def _follow(self, time_s: float) -> None:
        at, experience = self._at, self.experience
        limit = self.layout.size[1] - self._missing - self.layout.view.viewport.height
        if experience.latency_s and "ad_shown" not in at:
            limit = min(limit, round(self._trigger.y - _LOADING_LINE * self.layout.view.viewport.height))
        if experience.lock_s or experience.must_close:
            if self.wanted >= self._trigger.y:
                self._once("locked", time_s)
            if "locked" in at and experience.must_close:
                self._once("closable", time_s)
            if (
                "dismissed" in at
                if experience.must_close
                else time_s >= at.get("locked", math.inf) + experience.lock_s
            ):
                self._once("unlocked", time_s)
            if "unlocked" not in at:
                limit = self._trigger.y
        self.wanted = self.scroll if self._open else max(min(self.wanted, limit), 0)
        tick = math.floor(time_s * experience.jank_fps) if experience.jank_fps else time_s
        if tick != self._tick:
            self.scroll = self.wanted
        self._tick = tick

    def scene(self, states: dict[str, bool], age_s: float) -> list[dict[str, Any]]:
        layout, missing, scroll = self.layout, self._missing, self.scroll
        view = layout.view.viewport

        def on_screen(rect: Rect, up: float) -> Rect:
            return Rect(view.x + rect.x, view.y + rect.y - up, rect.width, rect.height)

        def sheet(shift: float, clip: Rect) -> dict[str, Any]:
            rect = on_screen(Rect(0, 0, *layout.size), scroll + shift)
            return {"region": "", "rect": rect, "size": layout.size, "clip": clip}

        layers = [sheet(0, view)]
        if missing:
            layers += [
                sheet(missing, on_screen(rect, scroll + missing).intersect(view)) for rect in layout.shifts
            ]
        seen: dict[Any, int] = {}
        for part in layout.parts:
            if part.during and not states.get(part.during):
                continue
            extra = missing if part.region == "finish" else 0
            up = 0 if part.fixed else scroll + extra
            if part.pinned:
                up = min(up, part.pinned[0]) + max(up - part.pinned[1], 0)
            layer = {"region": part.region, "rect": on_screen(part.rect, up), "size": part.size, "clip": view}
            if part.clip:
                layer["clip"] = on_screen(part.clip, 0)
            elif part.region == "ad" and self._gap:
                layer["clip"] = on_screen(self._trigger._replace(height=self._gap - missing), up).intersect(
                    view
                )
            if part.region == "ad" and self._video_s:
                layer["media_time_s"] = math.floor(age_s % self._video_s * 10) / 10 * self.experience.autoplay
            elif part.region == "ad" and self.reels:
                seen[part.size] = seen.get(part.size, -1) + 1
                layer["frame"] = self.reels[part.size].frame_at(age_s, seen[part.size])  # type: ignore[index]
            layers.append(layer)
        return layers

    def showcase(self) -> list[dict[str, Any]]:
        """The scene that best reminds a reader of the ads: all of them out, and the first one in view."""
        self._missing, height = 0, self.layout.view.viewport.height
        ads = [part.rect for part in self.layout.parts if part.region == "ad" and not part.fixed]
        in_text = [
            ad for ad in ads if any(line.x < ad.centre[0] < line.x + line.width for line in self.layout.lines)
        ]
        first = next(iter(in_text or ads), Rect(0, 0, 0, 0))
        wanted = 0 if first.y + first.height < height else first.centre[1] - height / 2
        self.scroll = round(min(wanted, self.layout.size[1] - height))
        counting = self.experience.countdown_s > 0
        return self.scene({"open": True, "arrived": True, "counting": counting, "closable": not counting}, 0)
