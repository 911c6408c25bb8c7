"""A line on which a point is pressed, dragged, or moved with the arrow keys."""

import math
from collections.abc import Iterator

from typing_extensions import override

from ....configs.questions import SliderQuestion
from ....core.replies import Reply, number_text
from ....core.screen import Rect
from ..display import Input, Item, Shape, Text
from ..stage import Stage
from ..widgets import BUTTON, CHOSEN, in_reading_order, part
from .form import NEXT, Form, Step

# How often a drag is followed.
_FOLLOW_S = 0.03


class SliderForm(Form):
    """It has no handle until it is touched, since a starting point would pull answers towards itself."""

    def __init__(self, stage: Stage, question: SliderQuestion, area: Rect, earlier: Reply) -> None:
        self._stage, self._question = stage, question
        self.hint = stage.study.config.texts.slider_hint
        self._last_step = round((question.max - question.min) / question.step_size)
        self._step = None if earlier.is_blank else self._step_of(earlier.number)
        self._unit_px = unit = stage.screen.height_px / 100
        middle_px = area.y + min(0.62 * area.height, area.height - 14 * unit)
        self.prompt = part(area, 0.17, 0.05, 0.66, (middle_px - 9 * unit - area.y) / area.height - 0.05)
        self._line = part(area, 0.17, 0, 0.66, 0)._replace(y=middle_px - 0.5 * unit, height=unit)
        self._is_mirrored = stage.study.config.appearance.right_to_left
        forward = -1 if self._is_mirrored else 1
        tenth = max(1, self._last_step // 10)
        self._moves = {"right": forward, "left": -forward, "up": tenth, "down": -tenth}
        self._moves |= {"home": -self._last_step, "end": self._last_step}

    def _step_of(self, number: float) -> int:
        return self._within(round((number - self._question.min) / self._question.step_size))

    def _within(self, step: int) -> int:
        return min(max(step, 0), self._last_step)

    def _x_px(self, step: int) -> float:
        share = step / self._last_step
        return self._line.x + self._line.width * (1 - share if self._is_mirrored else share)

    def _move_to(self, x_px: float) -> None:
        share = (x_px - self._x_px(0)) / (self._x_px(self._last_step) - self._x_px(0))
        self._step = self._within(round(share * self._last_step))

    @property
    @override
    def reply(self) -> Reply:
        if self._step is None:
            return Reply()
        number = self._question.min + self._step * self._question.step_size
        # Without rounding noise, and with -0.0 as 0.0.
        return Reply(number=round(number, 9) + 0.0)

    @override
    def items(self) -> list[Item]:
        question, line, unit = self._question, self._line, self._unit_px
        items: list[Item] = [Shape(line, BUTTON)]
        width = 0.4 * line.width
        boxes = [
            Rect(x - width / 2, line.y + 4 * unit, width, 8 * unit) for x in (line.x, line.x + line.width)
        ]
        ends = zip(
            in_reading_order(self._stage, boxes), question.ends, (question.min, question.max), strict=True
        )
        for box, words, number in ends:
            items.append(Shape(Rect(box.centre[0] - unit / 4, line.y - unit, unit / 2, 3 * unit), BUTTON))
            items.append(Text(words or number_text(number), box, 2.5 * unit))
        if self._step is not None:
            x_px, y_px = self._x_px(self._step), line.centre[1]
            items.append(
                Shape(Rect(x_px - 2 * unit, y_px - 2 * unit, 4 * unit, 4 * unit), CHOSEN, round=True)
            )
            above = Rect(x_px - 15 * unit, y_px - 8 * unit, 30 * unit, 5 * unit)
            items.append(Text(number_text(self.reply.number), above, 3 * unit))
        return items

    @override
    def wants(self, entry: Input) -> bool:
        x, y, width, height = self._line
        margin_px = 6 * self._unit_px
        near = Rect(x - margin_px, y - margin_px, width + 2 * margin_px, height + 2 * margin_px)
        return near.contains(entry.x_px, entry.y_px) or (entry.kind == "key" and entry.value in self._moves)

    @override
    def take(self, entry: Input) -> bool:
        self.deadline_s = math.inf
        if entry.kind == "press":
            self._move_to(entry.x_px)
            self.lapse()
        elif self._step is None and entry.value not in ("home", "end"):
            self._step = self._last_step // 2
        else:
            self._step = self._within((self._step or 0) + self._moves[entry.value])
        return False

    @override
    def lapse(self) -> bool:
        """Follow a drag that began on the line."""
        drag = self._stage.display.drag()
        self.deadline_s = math.inf
        if drag and self.wants(Input("press", "", *drag.start_px)):
            self._move_to(drag.end_px[0])
            if not drag.is_over:
                self.deadline_s = self._stage.now() + _FOLLOW_S
        return False

    @override
    def steps(self, reply: Reply) -> Iterator[Step]:
        yield self._x_px(self._step_of(reply.number)), self._line.centre[1]
        yield NEXT
