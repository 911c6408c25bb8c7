"""An image or a page of a PDF as a picture on the screen."""

from functools import partial

from ...core.scenes import Layer
from ...core.screen import Rect
from ...stimuli.still.judged import picture_of
from ...stimuli.still.pages import Page
from ..screen.display import Picture
from ..screen.stage import Stage


def page_picture(stage: Stage, stimulus: str, page: Page, rect: Rect) -> Picture:
    """Drawn at the size of `rect`, and logged as this stimulus."""
    size_px = int(rect.width), int(rect.height)
    load = partial(picture_of, stage.study, page, size_px)
    return Picture(Layer(stimulus, rect, page.size_px), (page, size_px), load)
