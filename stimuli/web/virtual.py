"""A page without a browser: its measured layout, moved by the rules of site/timeline.js."""

import math
from collections import Counter
from typing import Any

from ...configs.blocks.experience import OVERLAYS, Experience
from ...core.screen import Rect
from ..video import open_video
from .content import Reel, Size
from .layouts import Layout, PagePart

# Shares of the window's height, which site/timeline.js explains.
_REFLOW_LINE = 0.6
_LOADING_LINE = 0.4


class VirtualPage:
    """Times count from the page's first frame, and lengths are CSS pixels."""

    def __init__(self, layout: Layout, experience: Experience, reels: dict[Size, Reel]) -> None:
        self.layout = layout
        self.experience = experience
        self.reels = reels
        # Where the reader has scrolled to, and where the page has followed.
        self.wanted = self.scroll = 0.0
        self.clicked = ""
        self.done = False
        # What happened since the caller last emptied it.
        self.events: list[tuple[str, dict[str, Any]]] = []
        # Its videos and animations are logged only when the reader does something.
        self.is_moving = False
        # When each thing happened, by the name of its event.
        self._at: dict[str, float] = {}
        self._trigger = layout.trigger or Rect(0, 0, 0, 0)
        # The height of a reflowing ad, and how much of it the page still lacks.
        self._gap = self._trigger.height if experience.reflow else 0
        self._missing = self._gap
        # A janky page follows the reader only when this changes.
        self._tick = math.nan
        self._refreshes = 0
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
        arrived = "ad_shown" in at
        age_s = time_s - at.get("ad_shown", time_s)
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
        states = {
            "open": self._open,
            "closable": closable,
            "counting": self._open and not closable,
            "arrived": arrived,
            "waiting": not arrived,
        }
        return self.scene(states, age_s)

    def _is_due(self, time_s: float) -> bool:
        experience = self.experience
        if experience.place == "postitial":
            return "finished" in self._at
        if experience.place == "popup":
            return time_s >= experience.delay_s
        if not (experience.reflow or experience.latency_s):
            return experience.place != "none"
        line = _REFLOW_LINE if experience.reflow else 1
        if self._trigger.y - self.scroll < self.layout.view.viewport.height * line:
            self._once("reached", time_s)
        return time_s >= self._at.get("reached", math.inf) + experience.delay_s + experience.latency_s

    def _follow(self, time_s: float) -> None:
        at, experience = self._at, self.experience
        limit = self.layout.size[1] - self._missing - self.layout.view.viewport.height
        if experience.latency_s and "ad_shown" not in at:
            limit = min(limit, round(self._trigger.y - _LOADING_LINE * self.layout.view.viewport.height))
        if experience.lock_s or experience.must_close:
            self._update_lock(time_s)
            if "unlocked" not in at:
                limit = self._trigger.y
        self.wanted = self.scroll if self._open else max(min(self.wanted, limit), 0)
        tick = math.floor(time_s * experience.jank_fps) if experience.jank_fps else time_s
        if tick != self._tick:
            self.scroll = self.wanted
        self._tick = tick

    def _update_lock(self, time_s: float) -> None:
        """The page stops at the ad, until that is closed or its time is up."""
        at, experience = self._at, self.experience
        if self.wanted >= self._trigger.y:
            self._once("locked", time_s)
        if "locked" not in at:
            return
        if experience.must_close:
            self._once("closable", time_s)
            is_released = "dismissed" in at
        else:
            is_released = time_s >= at["locked"] + experience.lock_s
        if is_released:
            self._once("unlocked", time_s)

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
        seen = Counter()
        for part in layout.parts:
            if part.during and not states.get(part.during):
                continue
            up = self._scrolled_up(part)
            layer = {"region": part.region, "rect": on_screen(part.rect, up), "size": part.size, "clip": view}
            if part.clip:
                layer["clip"] = on_screen(part.clip, 0)
            elif part.region == "ad" and self._gap:
                opened = self._trigger._replace(height=self._gap - missing)
                layer["clip"] = on_screen(opened, up).intersect(view)
            if part.region == "ad" and self._video_s:
                layer["media_time_s"] = self._video_time_s(age_s)
            elif part.region == "ad" and self.reels:
                layer["frame"] = self.reels[part.size].frame_at(age_s, seen[part.size])  # type: ignore[index]
                seen[part.size] += 1
            layers.append(layer)
        return layers

    def _scrolled_up(self, part: PagePart) -> float:
        """How far above its place on the final page a part is."""
        if part.fixed:
            up = 0
        elif part.region == "finish":
            up = self.scroll + self._missing
        else:
            up = self.scroll
        if part.pinned:
            pinned_from, pinned_until = part.pinned
            up = min(up, pinned_from) + max(up - pinned_until, 0)
        return up

    def _video_time_s(self, age_s: float) -> float:
        """In tenths of a second, as site/creatives.js logs it. No simulated reader starts a video."""
        if not self.experience.autoplay:
            return 0.0
        return math.floor(age_s % self._video_s * 10) / 10

    def showcase(self) -> list[dict[str, Any]]:
        """The scene that best reminds a reader of the ads: all of them out, and the first one in view."""
        self._missing = 0
        height = self.layout.view.viewport.height
        ads = [part.rect for part in self.layout.parts if part.region == "ad" and not part.fixed]
        in_text = [
            ad for ad in ads if any(line.x < ad.centre[0] < line.x + line.width for line in self.layout.lines)
        ]
        first = next(iter(in_text or ads), Rect(0, 0, 0, 0))
        wanted = 0 if first.y + first.height < height else first.centre[1] - height / 2
        self.scroll = round(min(wanted, self.layout.size[1] - height))
        counting = self.experience.countdown_s > 0
        return self.scene({"open": True, "arrived": True, "counting": counting, "closable": not counting}, 0)
