"""A screen with nothing to enter, on which the participant goes on or goes back."""

from collections.abc import Iterator

from typing_extensions import override

from ....core.replies import Reply
from ....core.screen import Rect
from ..display import Input, Item
from ..widgets import part
from .form import NEXT, Form, Step


class LastChanceForm(Form):
    def __init__(self, area: Rect) -> None:
        self.prompt = part(area, 0.17, 0.08, 0.66, 0.7)

    @property
    @override
    def reply(self) -> Reply:
        return Reply()

    @property
    @override
    def is_blank(self) -> bool:
        return False

    @override
    def items(self) -> list[Item]:
        return []

    @override
    def wants(self, entry: Input) -> bool:
        return entry.kind == "key" and entry.value == "space"

    @override
    def take(self, entry: Input) -> bool:
        return True

    @override
    def steps(self, reply: Reply) -> Iterator[Step]:
        yield NEXT
