"""What must hold before a block of stills is shown, and what is worth a warning."""

from collections.abc import Iterator, Sequence
from functools import cache

from ....configs.blocks import Block
from ....configs.blocks.stills import StillsBlock
from ....configs.rig import Rig
from ....configs.study import Study
from ....core.errors import UserError
from ....core.files import file_hash
from ....core.screen import Screen
from ....core.words import counted, with_ellipsis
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


def require_new(study: Study, block: StillsBlock, distractors: Sequence[StillStimulus]) -> None:
    """Nobody may have seen a distractor, or another version of it, by the time of the test."""
    if not distractors:
        return
    names = [one.name for one in study.blocks]
    before = study.blocks[: names.index(block.tests_after or block.name) + 1]
    met_before = {one.name for one in before if _may_get_both(one, block)}
    own = {one.id for one in distractors}
    seen = {}
    hash_of = cache(file_hash)  # once for all the pages of a PDF
    for one in Catalogue(study).stimuli:
        is_own = one.block == block.name and one.id in own
        if isinstance(one, StillStimulus) and one.block in met_before and not is_own:
            seen[hash_of(one.page.path), one.page.index] = one
    for one in distractors:
        if same := seen.get((hash_of(one.page.path), one.page.index)):
            fault = f"the same picture as '{same.name}', which the block '{same.block}' shows"
        elif one.version:
            fault = f"version {one.version} of the ad '{one.ad}'"
        else:
            continue
        raise UserError(
            f"{study.place_of(block)}: the distractor {one.page.path} is {fault}. "
            "Take it out of the distractors."
        )


def _may_get_both(one: Block, other: Block) -> bool:
    return all(set(levels) & set(other.only.get(factor, levels)) for factor, levels in one.only.items())


def findings(
    block: StillsBlock,
    rig: Rig,
    pictures: Sequence[StillStimulus],
    distractors: Sequence[StillStimulus],
) -> Iterator[Finding]:
    screen = rig.screen.geometry
    grid = Grid(block, screen, [one.page for one in pictures])
    counts = counted(len(pictures), "picture")
    if distractors:
        counts += f" and {counted(len(distractors), 'distractor')}"
    yield Finding("ok", f"The block '{block.name}' has {counts}.")
    warnings = {
        "These images have fewer pixels than the screen gives them, so they will look blurred": [
            one.name
            for one in pictures
            if one.page.index is None and one.page.size_px[1] < grid.size_px(one.page)[1]
        ],
        "The sign that gaze is being recorded will cover the lower left corner of these pictures": [
            one.name for one in pictures if _is_under_sign(block, screen, grid, one)
        ],
    }
    for text, names in warnings.items():
        if names:
            some = with_ellipsis(names, 5)
            yield Finding("warning", f"Block '{block.name}': {text} ({some}).")


def _is_under_sign(block: StillsBlock, screen: Screen, grid: Grid, stimulus: StillStimulus) -> bool:
    rects = grid.rects([stimulus.page] * block.per_screen, right_to_left=False)
    top_px = (1 - SIGN_SHARE) * screen.height_px
    return any(rect.y + rect.height > top_px and rect.x < screen.width_px / 4 for rect in rects)
