"""Where a block's pictures go on the screen, and how large. Everything lies on whole pixels."""

import math
from collections.abc import Sequence
from statistics import median

from ....configs.blocks.stills import StillsBlock
from ....core.screen import Rect, Screen
from ....stimuli.still.pages import Page

# The share of the screen's height that has the sign that gaze is being recorded.
SIGN_SHARE = 0.03
# The share that lies between pictures, so that a tracker's error does not give one's gaze to the next.
_GAP_SHARE = 0.04


def set_size_px(block: StillsBlock, screen: Screen, page: Page) -> tuple[int, int] | None:
    """The size that the block asks for. An angle is that of a picture in the middle of the screen."""
    if block.size is None:
        return None
    setting, value = block.size
    side, unit = setting.split("_")
    length_mm = value if unit == "mm" else 2 * screen.distance_mm * math.tan(math.radians(value / 2))
    if side == "height":
        return page.size_at(round(length_mm * screen.height_px / screen.height_mm))
    width_px = max(1, round(length_mm * screen.width_px / screen.width_mm))
    return width_px, max(1, round(width_px / page.aspect))


def centred(size_px: tuple[float, float], area: Rect) -> Rect:
    x, y = area.centre
    return Rect(math.floor(x - size_px[0] / 2), math.floor(y - size_px[1] / 2), *size_px)


class Grid:
    """A block's equal cells. A picture has one size, whichever cell it is in and whatever is beside it."""

    def __init__(self, block: StillsBlock, screen: Screen, pages: Sequence[Page]) -> None:
        self._block, self._screen = block, screen
        self._gap_px = 2 * round(_GAP_SHARE * screen.height_px / 2)
        sizes_px = [size_px for page in pages if (size_px := set_size_px(block, screen, page))]
        if sizes_px:
            width, height = (max(lengths) for lengths in zip(*sizes_px, strict=True))
        else:
            width, height = median(page.aspect for page in pages), 1

        def merit(columns: int) -> tuple[bool, bool, float]:
            cell = self._cell(columns)
            scale = min(cell.width / width, cell.height / height)
            return scale >= 1, block.per_screen % columns == 0, scale

        # The grid that holds the pictures, has no empty cell, and leaves them the most room, in that order.
        self._columns = max(range(1, block.per_screen + 1), key=merit)
        self.cell = self._cell(self._columns)

    def _cell(self, columns: int) -> Rect:
        rows, screen = math.ceil(self._block.per_screen / columns), self._screen
        margin_px = 0 if self._block.size else math.ceil(SIGN_SHARE * screen.height_px)
        width = (screen.width_px - (columns - 1) * self._gap_px) // columns
        height = (screen.height_px - 2 * margin_px - (rows - 1) * self._gap_px) // rows
        return Rect(0, 0, width, height)

    def size_px(self, page: Page) -> tuple[int, int]:
        fitted = self.cell.fit(*page.size_px)
        return set_size_px(self._block, self._screen, page) or (int(fitted.width), int(fitted.height))

    def fits(self, page: Page) -> bool:
        width, height = self.size_px(page)
        return width <= self.cell.width and height <= self.cell.height

    def rects(self, pages: Sequence[Page], right_to_left: bool) -> list[Rect]:
        """In reading order, around the middle of the screen."""
        rows = [pages[at : at + self._columns] for at in range(0, len(pages), self._columns)]
        step_x, step_y = self.cell.width + self._gap_px, self.cell.height + self._gap_px
        if right_to_left:
            step_x = -step_x
        rects = []
        for down, row in enumerate(rows):
            for across, page in enumerate(row):
                x = (across - (len(row) - 1) / 2) * step_x
                y = (down - (len(rows) - 1) / 2) * step_y
                rects.append(centred(self.size_px(page), self._screen.rect._replace(x=x, y=y)))
        return rects
