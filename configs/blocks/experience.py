"""An ad experience: where the ads stand on a web page, and how they behave."""

from typing import Annotated, Literal

from pydantic import Field, model_validator

from ..model import Model

AdPlace = Literal[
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
    label: str = Field(default="", title="Label", description="What the report calls it.")
    like: str | None = Field(
        default=None,
        title="Like",
        description="A built-in experience, whose settings stand wherever this one gives none.",
    )
    device: Literal["desktop", "mobile"] = Field(
        default="desktop",
        title="Device",
        description="Whether the page is laid out for a computer or for a phone.",
    )
    place: AdPlace = Field(default="inline", title="Place", description="Where the ads stand on the page.")
    size_px: tuple[Pixels, Pixels] = Field(
        default=(300, 250), title="Size (pixels)", description="The ad's width and height."
    )
    count: int = Field(
        default=1, ge=1, le=10, title="Number of ads", description="In the text, or in a side column."
    )
    fill: bool = Field(
        default=False, title="Fill the column", description="As many ads as the side column has room for."
    )
    sticky: Literal["no", "ad", "rail"] = Field(
        default="no",
        title="Stays in view",
        description='In a side column, the "ad" or the whole "rail" stays while the page scrolls.',
    )
    full_width: bool = Field(
        default=False,
        title="Full width",
        description="An ad that is fixed to the top or bottom has black bars beside it.",
    )
    density: float = Field(
        default=0,
        ge=0,
        le=0.6,
        title="Density",
        description='For the place "spread": the share of the content that is ads, from 0.1 to 0.6.',
    )
    chunked: bool = Field(
        default=False, title="In one piece", description='For the place "spread": all ads stand together.'
    )
    motion: Literal["still", "animated", "flashing", "video"] = Field(
        default="still", title="Motion", description="Whether the ad is still, animated, flashing or a video."
    )
    refresh_s: Seconds = Field(
        default=0, title="Refresh (s)", description="How often a still ad changes. With 0 it never does."
    )
    delay_s: Seconds = Field(
        default=0,
        title="Delay (s)",
        description="Before a pop-up opens, or from the reader reaching a reflowing ad to its arrival.",
    )
    countdown_s: Seconds = Field(
        default=0,
        title="Countdown (s)",
        description="The wait before a pop-up, prestitial or postitial can be closed.",
    )
    reflow: bool = Field(
        default=False,
        title="Reflow",
        description="The ad arrives once its place is in the top 60% of the window, and pushes the "
        "text down.",
    )
    slide_s: Seconds = Field(
        default=0, title="Slide (s)", description="How long a reflowing ad takes to push the text down."
    )
    latency_s: Seconds = Field(
        default=0, title="Late loading (s)", description="The ad and the text below it load this much later."
    )
    jank_fps: float = Field(
        default=0,
        ge=0,
        le=60,
        title="Jerky scrolling",
        description="Scrolling moves only this many times a second. With 0 it is smooth.",
    )
    lock_s: Seconds = Field(
        default=0, title="Scroll lock (s)", description="How long a full-screen ad holds the scrolling."
    )
    must_close: bool = Field(
        default=False,
        title="Must be closed",
        description="A full-screen ad holds the scrolling until it is closed.",
    )
    autoplay: bool = Field(default=True, title="Autoplay", description="A video ad starts by itself.")
    sound: bool = Field(default=False, title="Sound", description="A video ad plays with its sound.")
    hard_to_pause: bool = Field(
        default=False, title="Hard to pause", description="A video ad stops only by its small button."
    )

    @model_validator(mode="after")
    def _meaningful(self) -> "Experience":
        if self.like:
            return self  # checked once the two are merged
        changed = self.model_dump(exclude_defaults=True)
        for name, places in _PLACES.items():
            if name in changed and self.place not in places:
                raise ValueError(f"{name} needs place = {' or '.join(map(repr, places))}.")
        is_video = self.motion == "video"
        has_several = self.count > 1 or self.fill
        if self.device == "mobile" and self.place in (*_RAILS, "takeover"):
            raise ValueError(f"a phone has no room for place = '{self.place}'.")
        if self.place == "spread" and self.density < 0.1:
            raise ValueError("place = 'spread' needs a density from 0.1 to 0.6.")
        if not is_video and changed.keys() & {"autoplay", "sound", "hard_to_pause"}:
            raise ValueError("autoplay, sound and hard_to_pause need motion = 'video'.")
        if is_video and (has_several or self.place in ("sides", "takeover", "spread")):
            raise ValueError("a video must be the only ad on its page.")
        if self.refresh_s and self.motion != "still":
            raise ValueError("refresh_s needs motion = 'still'.")
        if 0 < self.refresh_s < 1:
            raise ValueError("refresh_s must be at least 1.")
        if not self.reflow and (self.slide_s or (self.delay_s and self.place == "inline")):
            raise ValueError("slide_s, and delay_s on an inline ad, need reflow = true.")
        arrives_late = self.reflow or self.latency_s
        if (arrives_late and has_several) or (self.reflow and self.latency_s):
            raise ValueError("reflow and latency_s need a single ad, and cannot be combined.")
        if self.sticky != "no" and has_several:
            raise ValueError("only a single ad can be sticky.")
        if self.lock_s and self.must_close:
            raise ValueError("choose either lock_s or must_close.")
        return self
