"""One screen of pictures, after its fixation cross."""

import math
from collections.abc import Sequence
from functools import partial

from ....configs.blocks.stills import StillsBlock
from ....core.scenes import Layer
from ....core.screen import Rect
from ....stimuli.still.pages import load_exact
from ....stimuli.stimulus import StillStimulus
from ...screen.display import Input, Picture, Shape
from ...screen.stage import Stage
from ...simulated import stills_viewer
from ...simulated.participant import Behaviour, still_looks
from ..page_picture import page_picture
from .layout import Grid, centred, set_size_px

_GOING_ON_KEYS = ("space", "return", "pagedown")
_CROSS_DEG, _CROSS_LINE_DEG = 0.8, 0.08
# Of the next screen's pictures. With the present screen's they must be fewer than a display keeps.
_MOST_LOADED_AHEAD = 6
# The simulated participant waits this much past the least time, so that its key counts.
_PATIENCE_S = 0.2


def show_screen(
    stage: Stage,
    block: StillsBlock,
    everything: Sequence[StillStimulus],
    shown: Sequence[StillStimulus],
    following: Sequence[StillStimulus],
) -> None:
    grid = Grid(block, stage.screen, [one.page for one in everything])
    pictures = _pictures(stage, grid, shown)
    stage.display.preload([*pictures, *_pictures(stage, grid, following)[:_MOST_LOADED_AHEAD]])
    if block.fixation_s:
        looks = still_looks([0.15], [stage.screen.rect.centre])
        stage.show(_cross(stage), duration_s=block.fixation_s, simulate=lambda _: Behaviour(looks))
    if block.duration_s:
        _timed(stage, pictures, block.duration_s)
    else:
        _self_paced(stage, block, pictures)
    # At once, so that nothing that the next screen needs can lengthen this one.
    stage.present([])


def _pictures(stage: Stage, grid: Grid, stimuli: Sequence[StillStimulus]) -> list[Picture]:
    rects = grid.rects([one.page for one in stimuli], stage.study.config.appearance.right_to_left)
    pictures = []
    for one, rect in zip(stimuli, rects, strict=True):
        size_px = int(rect.width), int(rect.height)
        load = partial(load_exact, one.page, size_px, stage.study.cache_folder)
        layer = Layer(one.id, rect, one.page.size_px)
        pictures.append(Picture(layer, ("exact", one.page, size_px), load, pressable=False))
    return pictures


def _cross(stage: Stage) -> list[Shape]:
    screen, colour = stage.screen, stage.study.config.appearance.text
    length_px, line_px = (
        2 * max(1, round(size_deg * screen.px_per_deg / 2)) for size_deg in (_CROSS_DEG, _CROSS_LINE_DEG)
    )
    arms = [(length_px, line_px), (line_px, length_px)]
    return [Shape(centred(arm, screen.rect), colour, pressable=False) for arm in arms]


def _in_whole_frames(stage: Stage, duration_s: float) -> float:
    return stage.frames_in(stage.limited(duration_s)) * stage.display.frame_s


def _timed(stage: Stage, pictures: Sequence[Picture], duration_s: float) -> None:
    duration_s = _in_whole_frames(stage, duration_s)
    behaviour = Behaviour()
    if person := stage.participant:
        behaviour = Behaviour(stills_viewer.looks(stage, person, [one.layer for one in pictures], duration_s))
    stage.show(pictures, duration_s=duration_s, simulate=lambda _: behaviour)


def _self_paced(stage: Stage, block: StillsBlock, pictures: Sequence[Picture]) -> None:
    least_s = 0 if stage.short else block.least_s
    most_s = _in_whole_frames(stage, block.most_s) if block.most_s else math.inf
    onset_s = stage.present(pictures)
    if person := stage.participant:
        layers = [one.layer for one in pictures]
        seconds = max(stills_viewer.viewing_s(stage, person, layers), least_s + _PATIENCE_S)
        looks = stills_viewer.looks(stage, person, layers, min(seconds, most_s))
        stage.act(onset_s, Behaviour(looks, seconds, "space" if seconds < most_s else None))

    def goes_on(entry: Input) -> bool:
        is_meant = entry.kind == "press" or entry.value in _GOING_ON_KEYS
        return is_meant and entry.time_s >= onset_s + least_s

    entry = stage.wait(stage.last_moment_s(onset_s, most_s), goes_on, onset_s)
    if entry:
        stage.log("went_on", entry.time_s, by=entry.kind)
    else:
        stage.log("went_on", by="time")


def in_test(stage: Stage, block: StillsBlock, stimulus: StillStimulus, area: Rect) -> Picture:
    """As large as fits, up to any size that the block sets. Old and new pictures are drawn alike."""
    rect = area.fit(*stimulus.page.size_px)
    size_px = set_size_px(block, stage.screen, stimulus.page)
    if size_px and size_px[1] < rect.height:
        rect = centred(size_px, area)
    return page_picture(stage, stimulus.id, stimulus.page, rect)
