"""What must hold before a block of stills is shown, and what is worth a warning."""

from collections.abc import Iterator, Sequence

from ....configs.blocks.stills import StillsBlock
from ....configs.rig import Rig
from ....configs.study import Study
from ....core.errors import UserError
from ....core.screen import Screen
from ....stimuli.catalogue import Catalogue
from ....stimuli.stimulus import StillStimulus
from ...session.findings import Finding
from .layout import SIGN_SHARE, Grid


def require_fit(grid: Grid, screen: Screen, pictures: Sequence[StillStimulus], place: str) -> None:
    def in_mm(width_px: float, height_px: float) -> str:
        width_mm = width_px * screen.width_mm / screen.width_px
        return f"{width_mm:.0f} x {height_px * screen.height_mm / screen.height_px:.0f} mm"

    for one in pictures:
        if not grid.fits(one.page):
            raise UserError(
                f"{place}: '{one.name}' does not fit. It would be {in_mm(*grid.size_px(one.page))}, and "
                f"this screen has room for {in_mm(grid.cell.width, grid.cell.height)}. Ask for a smaller "
                "size, or correct the screen's size and distance in rig.toml."
            )


def require_new(pictures: Sequence[StillStimulus], distractors: Sequence[StillStimulus], place: str) -> None:
    shown = {(one.content_hash, one.page.index): one for one in pictures} if distractors else {}
    for one in distractors:
        if same := shown.get((one.content_hash, one.page.index)):
            raise UserError(
                f"{place}: the distractor {one.page.path} is the same picture as '{same.name}', which the "
                "block shows. Take it out of the distractors."
            )


def require_later(study: Study, block: StillsBlock) -> None:
    names = [one.name for one in study.blocks]
    later = names[names.index(block.name) + 1 :]
    if block.tests_after and block.tests_after not in later:
        choices = f"Name one of {', '.join(later)}." if later else "There is none, so remove it."
        raise UserError(
            f"{study.place_of(block)}: tests_after is '{block.tests_after}', not a later block. {choices}"
        )


def findings(
    study: Study,
    block: StillsBlock,
    rig: Rig,
    pictures: Sequence[StillStimulus],
    distractors: Sequence[StillStimulus],
) -> Iterator[Finding]:
    screen = rig.screen.geometry
    grid = Grid(block, screen, [one.page for one in pictures])
    counts = f"{len(pictures)} picture(s)"
    if distractors:
        counts += f" and {len(distractors)} distractor(s)"
    yield Finding("ok", f"The block '{block.name}' has {counts}.")
    elsewhere = {one.source for one in Catalogue(study).stimuli if one.block != block.name}
    warnings = {
        "These images have fewer pixels than the screen gives them, so they will look blurred": [
            one.name
            for one in pictures
            if one.page.index is None and one.page.size_px[1] < grid.size_px(one.page)[1]
        ],
        "The sign that gaze is being recorded will cover the lower left corner of these pictures": [
            one.name for one in pictures if _is_under_sign(block, screen, grid, one)
        ],
        "These distractors are in another block too, and are not new to whoever has that first": [
            one.name for one in distractors if one.source in elsewhere
        ],
    }
    for text, names in warnings.items():
        if names:
            some = ", ".join(names[:5]) + (", ..." if len(names) > 5 else "")
            yield Finding("warning", f"Block '{block.name}': {text} ({some}).")


def _is_under_sign(block: StillsBlock, screen: Screen, grid: Grid, stimulus: StillStimulus) -> bool:
    rects = grid.rects([stimulus.page] * block.per_screen, right_to_left=False)
    top_px = (1 - SIGN_SHARE) * screen.height_px
    return any(rect.y + rect.height > top_px and rect.x < screen.width_px / 4 for rect in rects)
