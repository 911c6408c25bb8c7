"""The participant's screen as a page in the browser has it."""

import math
from typing import Any, NamedTuple

from ...configs.blocks.context import ContextBlock
from ...configs.blocks.web import WebBlock
from ...configs.study import Study
from ...core.errors import UserError
from ...core.scenes import Layer
from ...core.screen import Rect, Screen

_SCROLLBAR_PX = 14
# The least that holds every built-in experience, and the most that keeps the site from looking tiny.
_SMALLEST_PX = (1366, 900)
_USUAL_PX = (1920, 1080)
_LEAST_SCALE = 0.5


class View(NamedTuple):
    """The screen as the site sees it, in CSS pixels."""

    scale: float
    screen: tuple[int, int]
    viewport: Rect
    phone: bool

    @property
    def scale_flag(self) -> str:
        """For the browser. The study sets the scale, so the system's display scaling changes nothing."""
        return f"--force-device-scale-factor={self.scale}"

    def layers(self, stimulus: str, scene: list[dict[str, Any]]) -> list[Layer]:
        """A scene as scene.js reports it, in screen pixels. `stimulus` is for layers that name none."""
        scale = self.scale
        return [
            Layer(
                stimulus=one.get("stimulus") or stimulus,
                rect=Rect(*[value * scale for value in one["rect"]]),
                size_px=tuple(one["size"]),
                clip=Rect(*[value * scale for value in one["clip"]]),
                region=one["region"],
                frame=_or_nan(one.get("frame")),
                media_time_s=_or_nan(one.get("media_time_s")),
            )
            for one in scene
        ]


def _or_nan(value: float | None) -> float:
    return math.nan if value is None else value


def _usual_scale(screen: Screen) -> float:
    """A small screen shrinks pages in twentieths, and a large one enlarges them in quarters."""

    def times_as_large(size_px: tuple[int, int]) -> float:
        return min(screen.width_px / size_px[0], screen.height_px / size_px[1])

    if times_as_large(_SMALLEST_PX) < 1:
        return max(math.floor(times_as_large(_SMALLEST_PX) * 20) / 20, _LEAST_SCALE)
    return max(math.floor(times_as_large(_USUAL_PX) * 4) / 4, 1)


def block_view(study: Study, settings: WebBlock | ContextBlock, screen: Screen, device: str) -> View:
    scale = settings.scale or _usual_scale(screen)
    width, height = (math.floor(side / scale + 1e-6) for side in (screen.width_px, screen.height_px))
    if device == "desktop":
        return View(scale, (width, height), Rect(0, 0, width - _SCROLLBAR_PX, height), phone=False)
    phone_width, phone_height = settings.phone_px
    if phone_width > width or phone_height > height:
        raise UserError(
            f"{study.settings_path}: at a scale of {scale:g} the screen has room for a phone of "
            f"{width} x {height} at most. Lower {settings.name}.scale or {settings.name}.phone_px."
        )
    viewport = Rect((width - phone_width) // 2, (height - phone_height) // 2, phone_width, phone_height)
    return View(scale, (width, height), viewport, phone=True)
