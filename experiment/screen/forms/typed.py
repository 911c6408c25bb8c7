"""A field for text or for a number, typed on the real keyboard or on keys on the screen."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence

from typing_extensions import override

from ....configs.questions import NumberQuestion
from ....configs.texts import Texts, keys_in
from ....core.replies import Reply, number_text
from ....core.screen import Rect
from ..display import BACKSPACE_HELD, Input, Item
from ..number_keys import plain
from ..stage import Stage
from ..widgets import button, part
from .form import NEXT, Form, Step

MAX_CHARACTERS = 2000
# Of a longer answer the field shows the end, so that its letters stay large enough to read.
_SHOWN_CHARACTERS = 240
_MOST_SIGNS = 15
_ERASE, _SHIFT, _SPACE = "←", "↑", " "
_NUMBER = re.compile(r"[-+]?(\d+\.?|\d*\.(?P<decimals>\d+))")


class _TypingForm(Form):
    def __init__(self, stage: Stage, area: Rect, rows: Sequence[Sequence[str]], typed: str) -> None:
        """The keys stand at the foot of the area, under the field and the question."""
        self._stage = stage
        self._typed = typed
        self._is_shifted = False
        screen_px = stage.screen.height_px
        row_px = min(0.08 * screen_px, 0.5 * area.height / max(len(rows), 1))
        top_px = area.y + min(area.height - 0.05 * screen_px - len(rows) * row_px, 0.7 * area.height)
        field_px = min(0.12 * screen_px, 0.17 * area.height)
        column = part(area, 0.17, 0.05, 0.66, 0)
        self._field = column._replace(y=top_px - 1.2 * field_px, height=field_px)
        self.prompt = column._replace(height=self._field.y - column.y)
        self._keys: list[tuple[str, Rect]] = []
        spans = [[5 if key == _SPACE else 1 for key in row] for row in rows]
        key_px = min(0.06, 0.92 / max(map(sum, spans), default=1)) * area.width
        for number, row in enumerate(rows):
            x_px = area.centre[0] - key_px * (sum(spans[number]) - 0.1) / 2
            for key, span in zip(row, spans[number], strict=True):
                self._keys.append(
                    (key, Rect(x_px, top_px + number * row_px, (span - 0.1) * key_px, 0.9 * row_px))
                )
                x_px += span * key_px

    def _cased(self, key: str) -> str:
        return key.upper() if self._is_shifted and len(key.upper()) == len(key) else key

    @override
    def items(self) -> list[Item]:
        cut = "…" if len(self._typed) > _SHOWN_CHARACTERS else ""
        items = button(self._stage, f"{cut}{self._typed[-_SHOWN_CHARACTERS:]}_", self._field, chosen=True)
        for key, rect in self._keys:
            label = self._stage.study.config.texts.space if key == _SPACE else self._cased(key)
            items += button(self._stage, label, rect, key == _SHIFT and self._is_shifted)
        return items

    def _key_at(self, entry: Input) -> str:
        return next((key for key, rect in self._keys if rect.contains(entry.x_px, entry.y_px)), "")

    @override
    def wants(self, entry: Input) -> bool:
        # Only text says what a key means in the participant's layout. Its name does not.
        return (
            entry.kind == "text" or entry.value in ("backspace", BACKSPACE_HELD) or bool(self._key_at(entry))
        )

    @override
    def take(self, entry: Input) -> bool:
        key = self._key_at(entry)
        if key == _SHIFT:
            self._is_shifted = not self._is_shifted
        elif key == _ERASE or entry.kind == "key":
            self._typed = self._typed[:-1]
        else:
            self._typed = self._tidy(self._typed + (self._cased(key) or entry.value))
            self._is_shifted = False
        return False

    def _tidy(self, typed: str) -> str:
        """An accent that was typed after its letter becomes one with it."""
        return unicodedata.normalize("NFC", typed).lstrip()[:MAX_CHARACTERS]

    @property
    @override
    def is_blank(self) -> bool:
        return not self._typed


class TextForm(_TypingForm):
    def __init__(self, stage: Stage, area: Rect, earlier: Reply) -> None:
        texts = stage.study.config.texts
        rows = [keys_in(row) for row in texts.keyboard]
        if rows:
            has_capitals = any(row.upper() != row for row in texts.keyboard)
            rows.append([_SHIFT, _SPACE, _ERASE] if has_capitals else [_SPACE, _ERASE])
        super().__init__(stage, area, rows, earlier.text)
        self.hint = texts.typing_hint

    @property
    @override
    def reply(self) -> Reply:
        return Reply(text=self._typed.strip())

    @override
    def steps(self, reply: Reply) -> Iterator[Step]:
        yield Input("text", reply.text or "-")
        yield NEXT


class NumberForm(_TypingForm):
    """It takes the digits of any script, and a decimal point or comma."""

    def __init__(self, stage: Stage, question: NumberQuestion, area: Rect, earlier: Reply) -> None:
        keys = [*"1234567890"]
        if question.limits[0] < 0:
            keys.append("-")
        if question.decimals:
            keys.append(".")
        super().__init__(stage, area, [[*keys, _ERASE]], number_text(earlier.number))
        self._question = question
        self.hint = _number_hint(stage.study.config.texts, question)

    @override
    def _tidy(self, typed: str) -> str:
        # A sign that is not allowed is kept, and refused later. Dropping it would make 35 of 3.5.
        return "".join(sign for sign in typed if not sign.isspace())[:_MOST_SIGNS]

    @property
    @override
    def reply(self) -> Reply:
        number = plain(self._typed)
        if not _NUMBER.fullmatch(number):
            return Reply(number=math.nan)
        return Reply(number=float(number) + 0.0)  # -0 is stored as 0

    @override
    def problem(self) -> str:
        question, texts = self._question, self._stage.study.config.texts
        if self.is_blank:
            return ""
        match = _NUMBER.fullmatch(plain(self._typed))
        if match and len(match["decimals"] or "") > question.decimals:
            hint = texts.decimals_hint if question.decimals else texts.whole_hint
            return hint.replace("{decimals}", str(question.decimals))
        least, most = question.limits
        if least <= self.reply.number <= most:
            return ""
        return self.hint or texts.number_hint_any

    @override
    def steps(self, reply: Reply) -> Iterator[Step]:
        least, most = self._question.limits
        number = round(min(max(reply.number, least), most), self._question.decimals)
        yield Input("text", number_text(number))
        yield NEXT


def _number_hint(texts: Texts, question: NumberQuestion) -> str:
    """It gives the limits of what is accepted, and never those that end a session."""
    if question.min is None:
        hint = texts.number_hint_any if question.max is None else texts.number_hint_high
    else:
        hint = texts.number_hint_low if question.max is None else texts.number_hint
    least, most = map(number_text, question.limits)
    return hint.replace("{low}", least).replace("{high}", most)
