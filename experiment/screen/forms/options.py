"""Choosing one option, or ticking several: by a press, by the option's number, or with the arrow keys."""

import math
from collections.abc import Iterator, Sequence

from typing_extensions import override

from ....configs.questions import ListQuestion, OptionsQuestion, ScaleQuestion, SeveralQuestion
from ....core.presses import DOUBLE_PRESS_S
from ....core.replies import Reply
from ....core.screen import Rect
from ..display import Input, Item, Shape
from ..number_keys import is_unfinished, label_options, plain, type_on
from ..stage import Stage
from ..widgets import ATTENTION, BUTTON_TEXT, button, in_reading_order
from .form import NEXT, Form, Step
from .option_layout import lay_out_options

_ERASERS = ("backspace", "escape")
_NUMBER_SIGNS = {*"0123456789-+."}
# How long a typed 1 waits for the 0 of 10.
_NEXT_DIGIT_S = 1.5
_MOST_POINTS_IN_A_COLUMN = 7
# The place of the button that turns the page.
_MORE = -1


class ChoiceForm(Form):
    """An option's *place* is where it is shown, and its *index* where it is listed."""

    def __init__(
        self, stage: Stage, question: ListQuestion, area: Rect, order: Sequence[int], earlier: Reply
    ) -> None:
        """`order` has the index of the option at each place."""
        self._stage = stage
        self._order = list(order)
        listed = question.labels
        self._labels, self._keys = label_options([listed[index] for index in order])
        in_row = isinstance(question, ScaleQuestion) and (
            len(listed) > _MOST_POINTS_IN_A_COLUMN or "" in listed
        )
        self.prompt, cells, side = lay_out_options(area, self._labels, stage.screen.rect, in_row)
        self._cells = in_reading_order(stage, cells)
        self._per_page = len(cells) if len(cells) == len(order) else len(cells) - 1
        self._pages = math.ceil(len(order) / self._per_page)
        if stage.study.config.appearance.right_to_left:
            side = -side
        self._arrows = {"up": -1, "down": 1, "left": -side, "right": side}
        self._chosen = {self._order.index(index) for index in earlier.options}
        # The place that the keyboard is at.
        self._marked = min(self._chosen, default=None)
        self._page = (self._marked or 0) // self._per_page
        # The part of an option's number that has been typed, and when its first key came.
        self._typed, self._typed_s = "", math.nan
        self._after_digit_key = False
        # The place that was pressed last, and when.
        self._last_press = _MORE, -math.inf
        self.continues = bool(self._chosen)

    @property
    @override
    def reply(self) -> Reply:
        return Reply(options=tuple(sorted(self._order[place] for place in self._chosen)))

    def _shown(self) -> dict[int, Rect]:
        first = self._page * self._per_page
        places = range(first, min(first + self._per_page, len(self._order)))
        shown = dict(zip(places, self._cells, strict=False))
        if self._pages > 1:
            shown[_MORE] = self._cells[-1]
        return shown

    @override
    def items(self) -> list[Item]:
        items: list[Item] = []
        for place, rect in self._shown().items():
            if place == _MORE:
                label = f"{self._stage.study.config.texts.more} ({self._page + 1}/{self._pages})"
                _, text = button(self._stage, label, rect)
                items += [Shape(rect, ATTENTION), text]
            else:
                items += self._button(place, rect)
        return items

    def _button(self, place: int, rect: Rect) -> list[Item]:
        is_lit = place in self._chosen if self._marked is None else place == self._marked
        return button(self._stage, self._labels[place], rect, is_lit)

    def _place_at(self, entry: Input) -> int | None:
        shown = self._shown().items()
        return next((place for place, rect in shown if rect.contains(entry.x_px, entry.y_px)), None)

    @override
    def wants(self, entry: Input) -> bool:
        if entry.kind == "press":
            return self._place_at(entry) is not None
        is_command = entry.kind == "key" and entry.value in (*self._arrows, "space", *_ERASERS)
        return is_command or plain(entry.value) in _NUMBER_SIGNS

    @override
    def take(self, entry: Input) -> bool:
        # A digit comes as a key and then as text. Signs, and digits on a French keyboard, are only text.
        is_counted = self._after_digit_key and entry.kind == "text"
        self._after_digit_key = entry.kind == "key" and entry.value.isdecimal()
        if is_counted:
            return False
        if entry.kind == "press":
            self._mark(None)
            return self._press(self._place_at(entry), entry.time_s)
        if entry.value == "space":
            return self._press(self._marked, entry.time_s)
        if step := self._arrows.get(entry.value):
            self._move_mark(step)
            return False
        return self._type(entry)

    def _move_mark(self, step: int) -> None:
        """The first arrow marks the first option, or the last if it points backwards."""
        if self._marked is not None:
            self._mark((self._marked + step) % len(self._order))
        else:
            self._mark(0 if step > 0 else len(self._order) - 1)

    def _type(self, entry: Input) -> bool:
        """Take one sign of an option's number. Returns whether that ends the question."""
        begun_s = self._typed_s if self._typed else entry.time_s
        typed = type_on(self._typed, plain(entry.value), self._keys)
        self._mark(self._keys.get(typed))
        self._typed, self._typed_s = typed, begun_s
        if self._marked is None:
            return False
        if is_unfinished(typed, self._keys):
            self.deadline_s = entry.time_s + _NEXT_DIGIT_S
            return False
        return self._press(self._marked, entry.time_s)

    def _mark(self, place: int | None) -> None:
        """Move the keyboard there, and forget any number that was being typed."""
        self._marked = place
        self._typed = ""
        self.deadline_s = math.inf
        if place is not None:
            self._page = place // self._per_page

    @override
    def lapse(self) -> bool:
        return self._press(self._marked, self._stage.now())

    @override
    def proceed(self) -> None:
        if self._marked is not None:
            self._choose(self._marked)

    def _press(self, place: int | None, time_s: float) -> bool:
        if place is None:
            return False
        last_place, last_s = self._last_press
        # The second half of a double click would untick the option again, or pass over a page.
        if place == last_place and time_s < last_s + DOUBLE_PRESS_S:
            self._mark(self._marked)
            return False
        self._last_press = place, time_s
        if place == _MORE:
            self._page = (self._page + 1) % self._pages
            return False
        return self._choose(place)

    def _choose(self, place: int) -> bool:
        # A typed number's time is that of its first key.
        self.begun_s = self._typed_s if self._typed else None
        self._chosen, self._marked = {place}, place
        return True

    def _steps_to(self, index: int) -> Iterator[Step]:
        place = self._order.index(index)
        while place not in self._shown():
            yield self._shown()[_MORE].centre
        yield self._shown()[place].centre

    @override
    def steps(self, reply: Reply) -> Iterator[Step]:
        yield from self._steps_to(reply.options[0])


class SeveralForm(ChoiceForm):
    def __init__(
        self, stage: Stage, question: SeveralQuestion, area: Rect, order: Sequence[int], earlier: Reply
    ) -> None:
        super().__init__(stage, question, area, order, earlier)
        self.hint = stage.study.config.texts.several_hint
        self.continues = True
        self._marked = None
        self._exclusive = {self._order.index(index) for index in exclusive_indices(question)}

    @override
    def _button(self, place: int, rect: Rect) -> list[Item]:
        """With a box that is filled once it is ticked."""
        side = min(0.4 * rect.height, self._stage.screen.height_px / 45)
        margin = 1.8 * side
        box = Rect(rect.x + 0.5 * side, rect.centre[1] - side / 2, side, side)
        words = Rect(rect.x + margin, rect.y, rect.width - margin, rect.height)
        _, box, words = in_reading_order(self._stage, [rect, box, words])
        is_ticked = place in self._chosen
        face, text = button(self._stage, self._labels[place], words, is_ticked)
        assert isinstance(face, Shape)
        items = [
            face._replace(rect=rect),
            text,
            Shape(box, BUTTON_TEXT, line_px=0 if is_ticked else side / 10),
        ]
        if place == self._marked:
            items.append(Shape(rect, ATTENTION, line_px=side / 4))
        return items

    @override
    def proceed(self) -> None:
        if self._typed and self._marked is not None:
            self._choose(self._marked)

    @override
    def _choose(self, place: int) -> bool:
        if place in self._chosen:
            self._chosen.remove(place)
        elif place in self._exclusive:
            self._chosen = {place}
        else:
            self._chosen = (self._chosen - self._exclusive) | {place}
        self._mark(self._marked)
        return False

    @override
    def steps(self, reply: Reply) -> Iterator[Step]:
        # Someone to whom nothing applies still has to tick something.
        none_place = min(self._exclusive, default=len(self._order) - 1)
        for index in reply.options or [self._order[none_place]]:
            yield from self._steps_to(index)
        yield NEXT


def exclusive_indices(question: OptionsQuestion) -> list[int]:
    return [index for index, label in enumerate(question.labels) if label in question.exclusive]
