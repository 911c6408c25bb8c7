"""The simulated participant on a saved page: skims it a window at a time, and looks at some of its ads."""

from collections.abc import Sequence

import numpy as np

from ...core.screen import Rect
from ...stimuli.contexts.saved.layout import SavedLayout
from ...stimuli.stimulus import Stimulus
from ..blocks.web.visit import Visit
from .context_viewer import Viewer
from .effects import ad_of
from .participant import SimulatedParticipant

_NOTICING = 0.7
_GLANCES_PER_WINDOW = 8
# Of the window's height.
_SCROLL_SHARE = 0.45


def read(visit: Visit, person: SimulatedParticipant, layout: SavedLayout, ads: Sequence[Stimulus]) -> None:
    """Ends when the visit raises Over."""
    viewer = Viewer(visit, person)
    unmet = [ad.id for ad in ads]
    scale = visit.view.scale
    window = Rect(*(side * scale for side in visit.view.viewport))
    sheet = layout.page.parts["sheet"]
    column = Rect(window.x + sheet.x * scale, window.y, sheet.width * scale, window.height)
    while True:
        for ad in [ad for ad in unmet if _is_clear(viewer, ad)]:
            unmet.remove(ad)
            _meet(viewer, ad)
        _skim(viewer, column, 2 if visit.stage.short else _GLANCES_PER_WINDOW)
        finish = viewer.layer_of(layout.page.id, "finish")
        if finish and finish.rect.y + finish.rect.height <= window.y + window.height:
            viewer.press(finish.rect)
        visit.wheel(_SCROLL_SHARE * window.height)
        visit.wait(0.25)


def _skim(viewer: Viewer, column: Rect, glances: int) -> None:
    """From the top down, and never on an ad."""
    rng = viewer.person.rng
    for down in np.sort(rng.uniform(0.15, 0.85, glances)):
        spot = Rect(column.x + rng.uniform(0.1, 0.7) * column.width, column.y + down * column.height, 1, 1)
        under = viewer.visit.layer_at(spot.x, spot.y)
        if under and viewer.stage.catalogue[under.stimulus].use != "ad":
            viewer.glance(spot)


def _is_clear(viewer: Viewer, ad: str) -> bool:
    """Whether its top and its bottom can both be seen."""
    layer = viewer.layer_of(ad)
    if not layer:
        return False
    x_px = layer.rect.centre[0]
    _, top_px, _, height_px = layer.rect
    return all(viewer.visit.layer_at(x_px, top_px + share * height_px) is layer for share in (0.05, 0.95))


def _meet(viewer: Viewer, ad: str) -> None:
    stage, person = viewer.stage, viewer.person
    pull = 0.3 * person.trait("ad curiosity") + 0.3 * person.planted("appeal", ad_of(stage, ad))
    looking_s = person.rng.lognormal(0.4 + pull, 0.4) if person.rng.random() < _NOTICING else 0.0
    stage.log_row("truth_looking", stimulus=ad, looking_s=looking_s)
    if looking_s:
        viewer.view(ad, looking_s)
