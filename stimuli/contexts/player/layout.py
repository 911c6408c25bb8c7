"""A player as the browser lays it out: its page, its button to skip and the countdown before that."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ....configs.blocks.player import PlayerBlock
from ....configs.study import Study
from ....core.errors import UserError
from ....core.screen import Rect
from ...stimulus import VideoStimulus
from ...web.site_server import PageRequest
from ...web.view import View
from ..creatives import creative_spec, fitted_px
from ..layers import centred, moved
from ..surrounds import Surround, photograph

# From the picture's right and bottom edges to the button, on the desktop and on the phone.
_INSET_PX = 24
_PHONE_INSET_PX = 8


class Insertion(NamedTuple):
    ad: VideoStimulus
    # The time in the programme at which it plays.
    at_s: float
    # None if it cannot be skipped.
    skip_after_s: float | None


class PlayerLayout(NamedTuple):
    """Rectangles are on the screen, in CSS pixels."""

    view: View
    page: Surround
    skip: Surround | None
    # For 1 s left, for 2 s, and so on.
    countdowns: list[Surround]
    # What site/player.js makes them from.
    words: dict[str, Any]

    @property
    def buttons(self) -> list[Surround]:
        return [self.skip, *self.countdowns] if self.skip else []

    @property
    def surrounds(self) -> list[Surround]:
        return [self.page, *self.buttons]

    def part(self, name: str) -> Rect:
        return moved(self.page.parts[name], self.view.viewport.x, self.view.viewport.y)

    def video_rect(self, video: VideoStimulus) -> Rect:
        stage = self.part("stage")
        return centred(fitted_px(video, (stage.width, stage.height)), stage)

    def button_rect(self, button: Surround) -> Rect:
        stage = self.part("stage")
        inset = _PHONE_INSET_PX if self.view.phone else _INSET_PX
        width, height = button.size
        return Rect(
            stage.x + stage.width - inset - width, stage.y + stage.height - inset - height, width, height
        )


def lay_out(
    study: Study,
    block: PlayerBlock,
    view: View,
    program: Path | None,
    request: Callable[..., PageRequest],
    programme: VideoStimulus,
) -> PlayerLayout:
    texts = block.texts
    words = texts.model_dump(include={"site", "channel", "advertisement"})
    words["title"] = texts.title or programme.path.stem
    labels = _button_labels(block)
    requests = [request(words=words), *(request(button=label) for label in labels)]
    page, *buttons = photograph(study, view, program, requests)
    for button, label in zip(buttons, labels, strict=True):
        if button.size[0] > page.parts["stage"].width / 2:
            raise UserError(f"{study.place_of(block)}: '{label}' would cover half of the ad. Shorten it.")
    skip = buttons[0] if buttons else None
    return PlayerLayout(view, page, skip, buttons[1:], words)


def _button_labels(block: PlayerBlock) -> list[str]:
    """That of the button to skip, then the countdown's from 1 s up."""
    if block.skip_after_s is None:
        return []
    seconds = range(1, math.ceil(block.skip_after_s) + 1)
    return [block.texts.skip, *(block.texts.countdown.replace("{seconds}", str(left)) for left in seconds)]


def player_spec(
    study: Study,
    block: PlayerBlock,
    layout: PlayerLayout,
    programme: VideoStimulus,
    insertions: Sequence[Insertion],
    files: dict[str, Path],
) -> dict[str, Any]:
    """What site/player.js needs. The videos' files are added to `files`."""

    def video(one: VideoStimulus) -> dict[str, Any]:
        rect = layout.video_rect(one)
        return {"creative": creative_spec(study, files, one, rect[2:], layout.view.scale), "rect": rect}

    buttons = zip(layout.buttons, _button_labels(block), strict=True)
    return {
        "words": layout.words,
        "page_id": layout.page.id,
        "programme": video(programme),
        "ads": [video(one.ad) | {"at_s": one.at_s, "skip_after_s": one.skip_after_s} for one in insertions],
        "buttons": [
            {"id": one.id, "label": label, "rect": layout.button_rect(one)} for one, label in buttons
        ],
    }
