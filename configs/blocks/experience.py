"""An ad experience: where the ads stand on a web page, and how they behave."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from ..model import Model

Place = Literal[
    "none", "inline", "top", "left", "right", "sides", "sticky_top", "sticky_bottom",
    "popup", "prestitial", "postitial", "fullscreen", "takeover", "spread",
]  # fmt: skip
Pixels = Annotated[int, Field(ge=20, le=4000)]
Seconds = Annotated[float, Field(ge=0, le=300)]

OVERLAYS = ("popup", "prestitial", "postitial")
_RAILS = ("left", "right", "sides")
# Where each setting has a meaning. Anywhere else it would silently do nothing.
_PLACES = {
    "count": ("inline", *_RAILS),
    "fill": _RAILS,
    "sticky": _RAILS,
    "full_width": ("sticky_top", "sticky_bottom"),
    "density": ("spread",),
    "chunked": ("spread",),
    "delay_s": ("popup", "inline"),
    "countdown_s": OVERLAYS,
    "reflow": ("inline",),
    "latency_s": ("inline",),
    "lock_s": ("fullscreen",),
    "must_close": ("fullscreen",),
}


class Experience(Model):
    label: str = ""
    # In study.toml: a built-in experience, whose settings stand wherever this one gives none.
    like: str | None = None
    device: Literal["desktop", "mobile"] = "desktop"
    place: Place = "inline"
    size_px: tuple[Pixels, Pixels] = (300, 250)
    count: int = Field(default=1, ge=1, le=10)
    # As many ads as the column has room for.
    fill: bool = False
    # In a side column, what stays on the screen while the page scrolls.
    sticky: Literal["no", "ad", "rail"] = "no"
    full_width: bool = False
    density: float = Field(default=0, ge=0, le=0.6)
    chunked: bool = False
    motion: Literal["still", "animated", "flashing", "video"] = "still"
    refresh_s: Seconds = 0
    # Before a pop-up opens, or between the reader reaching a reflowing ad and its arrival.
    delay_s: Seconds = 0
    countdown_s: Seconds = 0
    reflow: bool = False
    # How long a reflowing ad takes to push the text down.
    slide_s: Seconds = 0
    latency_s: Seconds = 0
    jank_fps: float = Field(default=0, ge=0, le=60)
    lock_s: Seconds = 0
    must_close: bool = False
    autoplay: bool = True
    sound: bool = False
    hard_to_pause: bool = False

    @model_validator(mode="after")
    def _meaningful(self) -> "Experience":
        if self.like:
            return self  # checked once the two are merged
        changed = self.model_dump(exclude_defaults=True)
        for name, places in _PLACES.items():
            if name in changed and self.place not in places:
                raise ValueError(f"{name} needs place = {' or '.join(map(repr, places))}.")
        video, several = self.motion == "video", self.count > 1 or self.fill
        mistakes = {
            f"a phone has no room for place = '{self.place}'.": (
                self.device == "mobile" and self.place in (*_RAILS, "takeover")
            ),
            "place = 'spread' needs a density from 0.1 to 0.6.": self.place == "spread"
            and self.density < 0.1,
            "autoplay, sound and hard_to_pause need motion = 'video'.": (
                not video and changed.keys() & {"autoplay", "sound", "hard_to_pause"}
            ),
            "a video must be the only ad on its page.": (
                video and (several or self.place in ("sides", "takeover", "spread"))
            ),
            "refresh_s needs motion = 'still'.": self.refresh_s and self.motion != "still",
            "refresh_s must be at least 1.": 0 < self.refresh_s < 1,
            "slide_s, and delay_s on an inline ad, need reflow = true.": (
                not self.reflow and (self.slide_s or self.delay_s and self.place == "inline")
            ),
            "reflow and latency_s need a single ad, and cannot be combined.": (
                self.reflow + bool(self.latency_s) + several > 1
            ),
            "only a single ad can be sticky.": self.sticky != "no" and several,
            "choose either lock_s or must_close.": self.lock_s and self.must_close,
        }
        if found := [text for text, made in mistakes.items() if made]:
            raise ValueError(found[0])
        return self
