"""Names down the side of a figure, whole and clear of each other."""

from collections.abc import Iterable
from typing import Any

from .figures import wrapped

_LINE_IN, _GAP_IN = 0.15, 0.08


class RowLabels:
    def __init__(self, names: Iterable[str]) -> None:
        self._labels = [wrapped(name) for name in names]

    @property
    def height_in(self) -> float:
        """What the rows need."""
        lines = max((label.count("\n") + 1 for label in self._labels), default=1)
        return (_GAP_IN + _LINE_IN * lines) * len(self._labels)

    def put_on(self, axes: Any) -> None:
        """Row 0 is at the top."""
        axes.set_yticks(range(len(self._labels)), self._labels, parse_math=False)
        axes.set_ylim(len(self._labels) - 0.5, -0.5)
