"""Leafing through pages at one's own pace."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from ....core.scenes import Layer
from ....core.screen import Rect
from ....stimuli.still.editions import Spread
from ....stimuli.still.magazine import Magazine
from ...screen.display import Input, Item, Picture
from ...screen.stage import Stage
from ...screen.widgets import button
from ...simulated import magazine_reader as reader
from ...simulated.participant import Behaviour
from ..protocol import paragraphs
from .layout import ReadingLayout, lay_out, pictures, reading_layout

_FORWARD_KEYS = ("space", "pagedown")
_BACK_KEYS = ("pageup", "backspace")
_CORNER_SIGNS = {"left": "◄", "right": "►"}
_ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
_SHORT_RUN_VIEWS = 4


def instructions(magazine: Magazine, opening: str) -> str:
    settings = magazine.settings
    texts = settings.texts
    lines = [opening, texts.turning]
    if settings.going_back:
        lines.append(texts.going_back)
    if settings.zoom > 1:
        lines.append(texts.zooming)
    return paragraphs(*lines)


def leaf(stage: Stage, magazine: Magazine, views: Sequence[Spread], first: int, last: int) -> None:
    """Open the magazine at view `first`, and go on until the reader turns past view `last`.

    A reader who may go back does so within this call, so each trial ends on a turn to new pages.
    """
    layout = reading_layout(stage.screen.rect, magazine)
    if stage.short:
        last = min(first + _SHORT_RUN_VIEWS, len(views)) - 1
    script = None
    if stage.participant:
        script = reader.leaf(stage, stage.participant, magazine, layout, views, range(first, last + 1))
    at = first
    while at <= last:
        at += _look_at(stage, magazine, layout, views, at, script)
    if at < len(views) and not stage.short:
        # The scene ends with its trial, but the pages stay up for the frame until the next ones come.
        # Left open, the scene would be closed with an empty screen, which flashes at every turn.
        stage.log_scenes([(stage.now(), [])])


def get_ready(stage: Stage, magazine: Magazine, view: Spread) -> None:
    """Load a view while the screen before it is still up."""
    area = reading_layout(stage.screen.rect, magazine).area
    stage.display.preload(pictures(stage, magazine, lay_out(view, area)))


def _look_at(
    stage: Stage,
    magazine: Magazine,
    layout: ReadingLayout,
    views: Sequence[Spread],
    at: int,
    script: Iterator[Behaviour] | None,
) -> int:
    """Show one view, enlarged or not as the reader likes. Returns 1 for forward and -1 for back."""
    zoom = magazine.settings.zoom
    may_go_back = magazine.settings.going_back and at > 0
    forward, back = ("left", "right") if magazine.bound_right else ("right", "left")
    corners: list[Item] = button(stage, _CORNER_SIGNS[forward], layout.forward)
    if may_go_back:
        corners += button(stage, _CORNER_SIGNS[back], layout.back)

    def shown(layers: Sequence[Layer]) -> list[Picture]:
        return pictures(stage, magazine, layers)

    def meaning(entry: Input, layers: Sequence[Layer], enlarged: bool) -> str | None:
        if enlarged and entry.kind == "key" and entry.value in _ARROWS:
            return "pan"
        if _is_key_or_press(entry, (*_FORWARD_KEYS, forward), layout.forward):
            return "forward"
        if may_go_back and _is_key_or_press(entry, (*_BACK_KEYS, back), layout.back):
            return "back"
        if zoom > 1 and any(_is_key_or_press(entry, ("z",), layer.clip or layer.rect) for layer in layers):
            return "zoom"
        return None

    focus: tuple[float, float] | None = None
    action = None
    onset_s = math.nan
    while True:
        layers = lay_out(views[at], layout.area, zoom if focus else 1, focus)
        shown_s = stage.present([*shown(layers), *corners])
        # Panning makes no new screen, so quick presses of one arrow all count.
        if action != "pan":
            onset_s = shown_s
        if script:
            stage.act(shown_s, next(script))
        if stage.display.live and not focus:
            # The likeliest first: the next view, this one enlarged, the one after, and the one before.
            near = list(views[at + 1 : at + 3])
            if may_go_back:
                near.append(views[at - 1])
            ahead = [lay_out(view, layout.area) for view in near]
            ahead.insert(1, lay_out(views[at], layout.area, zoom))
            stage.display.preload([picture for layers in ahead for picture in shown(layers)])
        understand = partial(meaning, layers=layers, enlarged=bool(focus))
        entry = stage.wait(accept=understand, onset_s=onset_s, allow_runs=True)
        assert entry is not None
        action = understand(entry)
        stage.log("page", entry.time_s, action=action, by=entry.kind)
        if action == "pan" and focus:
            focus = _panned(focus, _ARROWS[entry.value], layout.area)
        elif action == "zoom":
            pressed = (entry.x_px, entry.y_px) if entry.kind == "press" else layout.area.centre
            focus = None if focus else pressed
        else:
            return 1 if action == "forward" else -1


def _is_key_or_press(entry: Input, keys: Sequence[str], rect: Rect) -> bool:
    return entry.value in keys if entry.kind == "key" else rect.contains(entry.x_px, entry.y_px)


def _panned(focus: tuple[float, float], step: tuple[int, int], area: Rect) -> tuple[float, float]:
    """Moved by a sixth of the area, and kept inside it."""
    x = focus[0] + step[0] * area.width / 6
    y = focus[1] + step[1] * area.height / 6
    return min(max(x, area.x), area.x + area.width), min(max(y, area.y), area.y + area.height)
