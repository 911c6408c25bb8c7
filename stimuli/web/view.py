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
_SMALLEST_PX, _USUAL_PX = (1366, 900), (1920, 1080)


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
                one.get("stimulus") or stimulus,
                Rect(*[value * scale for value in one["rect"]]),
                tuple(one["size"]),
                Rect(*[value * scale for value in one["clip"]]),
                one["region"],
                *(math.nan if one.get(key) is None else one[key] for key in ("frame", "media_time_s")),
            )
            for one in scene
        ]


def block_view(study: Study, settings: WebBlock | ContextBlock, screen: Screen, device: str) -> View:
    size = screen.width_px, screen.height_px
    least, most = (min(size[0] / width, size[1] / height) for width, height in (_SMALLEST_PX, _USUAL_PX))
    scale = settings.scale or (
        max(math.floor(least * 20) / 20, 0.5) if least < 1 else max(math.floor(most * 4) / 4, 1)
    )
    width, height = (math.floor(side / scale + 1e-6) for side in size)
    if device == "desktop":
        return View(scale, (width, height), Rect(0, 0, width - _SCROLLBAR_PX, height), False)
    across, down = settings.phone_px
    if across > width or down > height:
        raise UserError(
            f"{study.settings_path}: at a scale of {scale:g} the screen has room for a phone of "
            f"{width} x {height} at most. Lower {settings.name}.scale or {settings.name}.phone_px."
        )
    return View(scale, (width, height), Rect((width - across) // 2, (height - down) // 2, across, down), True)
