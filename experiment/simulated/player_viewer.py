"""The simulated participant in a video player: watches, and skips the ads that it does not like."""

import math
from collections.abc import Sequence

from scipy.special import expit

from ...stimuli.contexts.player.layout import Insertion
from ..blocks.web.visit import Visit
from .context_viewer import Viewer
from .effects import ad_of
from .participant import SimulatedParticipant

# It watches the programme in stretches of at most this long, so that it never runs far into a break.
_STRETCH_S = 4.0
_MOMENT_S = 0.04


def watch(visit: Visit, person: SimulatedParticipant, insertions: Sequence[Insertion]) -> None:
    """Ends when the visit raises Over."""
    viewer = Viewer(visit, person)
    waiting = list(insertions)
    while True:
        video = next(one for one in visit.layers if math.isfinite(one.media_time_s))
        if due := next((one for one in waiting if one.ad.id == video.stimulus), None):
            waiting = waiting[waiting.index(due) + 1 :]
            _watch_ad(viewer, due, video.media_time_s)
        elif visit.stage.catalogue[video.stimulus].use == "ad":  # its last frames
            visit.wait(_MOMENT_S)
        else:
            left_s = waiting[0].at_s - video.media_time_s if waiting else math.inf
            viewer.view(video.stimulus, min(max(left_s, _MOMENT_S), _STRETCH_S))


def _watch_ad(viewer: Viewer, insertion: Insertion, begun_s: float) -> None:
    stage, person, ad = viewer.stage, viewer.person, insertion.ad
    length_s = ad.video.duration_s
    # When it reaches for the button that skips.
    reach_s = math.inf
    impatience = 0.8 + 0.7 * person.trait("impatience") - person.planted("appeal", ad_of(stage, ad.id))
    if insertion.skip_after_s is not None and person.rng.random() < expit(impatience):
        reach_s = insertion.skip_after_s + person.rng.lognormal(-0.3, 0.8)
    start_s = stage.now() - begun_s
    viewer.view(ad.id, max(min(reach_s, length_s) - begun_s, _MOMENT_S))
    while reach_s < length_s and viewer.layer_of(ad.id):
        button = next((one.rect for one in viewer.visit.layers if one.region == "skip"), None)
        if not button:
            viewer.visit.wait(_MOMENT_S)
            continue
        viewer.glance(button)
        if viewer.layer_of(ad.id):
            stage.log_row("truth_skips", stimulus=ad.id, skip_s=stage.now() - start_s)
            viewer.visit.click(*button.centre)
        return
