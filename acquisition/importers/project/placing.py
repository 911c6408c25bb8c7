"""Where on the screen a stimulus was."""

import math

from ....core.scenes import Layer
from ....core.screen import Rect, Screen
from ..export import Placement, Showing
from ..trials import PlacedStimulus
from .media import Medium, measure

# A file whose shape differs by more from what was drawn is hardly the one that was shown.
_SHAPE_TOLERANCE = 0.05
# Each with a place for the names of the stimuli.
DOUBTS = {
    "stretched": "The recordings drew {} in another shape than the file has. Check that it is the right one.",
    "actual": "The recordings do not say at what size they showed {}. That is taken to be pixel for pixel, "
    "in the centre. If it was as large as the screen allows, import again with the placement fit, and "
    "replace.",
    "fit": "The recordings do not say at what size they showed {}. That is taken to be as large as the "
    "screen allows. If it was pixel for pixel, import again with the placement actual, and replace.",
}


def place(
    showing: Showing, medium: Medium, screen: Screen, chosen: Placement | None
) -> tuple[PlacedStimulus, str]:
    """With a doubt about it, if there is one: a key of `DOUBTS`."""
    size_px, duration_s = measure(medium.path, medium.name)
    doubt = ""
    if rect := _stated_rect(showing, size_px, screen):
        if abs(math.log(rect.width / rect.height * size_px[1] / size_px[0])) > _SHAPE_TOLERANCE:
            doubt = "stretched"
    else:
        rects = {"fit": screen.rect.fit(*size_px), "actual": _centred(screen.rect.centre, size_px)}
        # Scripts draw a picture pixel for pixel unless told otherwise. What would not fit is shrunk.
        is_fitted = medium.kind == "video" or size_px[0] > rects["fit"].width
        placement = chosen or showing.placement or ("fit" if is_fitted else "actual")
        rect = rects[placement]
        fits_as_it_is = (rects["fit"].width, rects["fit"].height) == tuple(size_px)
        if not (chosen or showing.placement or fits_as_it_is):
            doubt = placement
    media_time_s = 0 if medium.kind == "video" else math.nan
    layer = Layer(medium.id, rect, size_px, rect.intersect(screen.rect), media_time_s=media_time_s)
    return PlacedStimulus(layer, medium.kind, duration_s), doubt


def _stated_rect(showing: Showing, size_px: tuple[float, float], screen: Screen) -> Rect | None:
    if showing.rect and min(showing.rect.width, showing.rect.height) > 0:
        return showing.rect.fit(*size_px) if showing.placement == "fit" else showing.rect
    drawn_px = showing.size_px if showing.size_px and min(showing.size_px) > 0 else None
    if showing.corner_px:
        return Rect(*showing.corner_px, *(drawn_px or size_px))
    if showing.centre_px or drawn_px:
        return _centred(showing.centre_px or screen.rect.centre, drawn_px or size_px)
    return None


def _centred(centre_px: tuple[float, float], size_px: tuple[float, float]) -> Rect:
    return Rect(
        math.floor(centre_px[0] - size_px[0] / 2), math.floor(centre_px[1] - size_px[1] / 2), *size_px
    )
