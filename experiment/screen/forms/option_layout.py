"""Where the buttons of a list of options go: in a row, a column, or a grid with pages."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ....core.screen import Rect
from ..widgets import part

_MOST_IN_A_LINE = 13
# How many characters fit on all the buttons of a row, and on two lines of a button that spans the screen.
_ROW_CHARACTERS, _WIDE_CHARACTERS = 450, 240
_MOST_COLUMNS = 4
# From one button of a column to the next, as a share of the screen's height.
_LEAST_STEP = 0.047


class OptionLayout(NamedTuple):
    prompt: Rect
    # The buttons of one page, in reading order for a study that reads from the left.
    cells: list[Rect]
    # How many options one step to the side passes.
    side_step: int = 1


def lay_out_options(area: Rect, labels: Sequence[str], screen: Rect, in_row: bool) -> OptionLayout:
    """If there are fewer cells than options, the last cell turns the page."""
    count, longest = len(labels), max(map(len, labels))
    is_low = area.height < 0.45 * screen.height
    if count <= _MOST_IN_A_LINE:
        if (is_low or in_row) and count * longest <= _ROW_CHARACTERS:
            return _row(area if is_low else part(area, 0, 0.2, 1, 0.45), count)
        has_room = 0.62 * area.height / count >= _LEAST_STEP * screen.height
        if not is_low and has_room and longest <= _WIDE_CHARACTERS / 2:
            return _column(area, count, screen)
    return _grid(area, count, longest, screen)


def _row(area: Rect, count: int) -> OptionLayout:
    width = min(0.94 / count, 0.22)
    left = (1 - width * count) / 2
    row = [part(area, left + (i + 0.04) * width, 0.5, 0.92 * width, 0.38) for i in range(count)]
    return OptionLayout(part(area, 0.05, 0.03, 0.9, 0.44), row)


def _column(area: Rect, count: int, screen: Rect) -> OptionLayout:
    step = min(0.085 * screen.height / area.height, 0.62 / count)
    top = min(0.58 if count < 4 else 0.42, 0.96 - step * count)
    width = min(0.9, 0.42 * screen.width / area.width)
    prompt_width = min(0.94, 0.66 * screen.width / area.width)
    column = [part(area, (1 - width) / 2, top + i * step, width, 0.84 * step) for i in range(count)]
    return OptionLayout(part(area, (1 - prompt_width) / 2, 0.05, prompt_width, top - 0.07), column)


def _grid(area: Rect, count: int, longest: int, screen: Rect) -> OptionLayout:
    """Filled column by column, with as few columns as hold every option."""
    across = _WIDE_CHARACTERS * area.width / screen.width
    # These are shares of the area's height.
    bottom = 1 - 0.05 * screen.height / area.height
    room, least_step = bottom - 0.24, 0.064 * screen.height * math.ceil(longest / across) / area.height
    most_rows = max(2, int(room / least_step))
    columns = max(1, min(_MOST_COLUMNS, int(across / longest), math.ceil(count / most_rows)))
    rows = min(most_rows, math.ceil(count / columns))
    step = min(room / rows, 1.4 * least_step)
    top, width = min(0.42, bottom - rows * step), 0.92 / columns
    cells = [
        part(area, 0.044 + column * width, top + row * step, width - 0.008, 0.9 * step)
        for column in range(columns)
        for row in range(rows)
    ]
    return OptionLayout(part(area, 0.08, 0.05, 0.84, top - 0.06), cells[:count], rows if columns > 1 else 1)
