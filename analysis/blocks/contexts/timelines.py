"""Each video ad second by second, in its own time, wherever and whenever it played for each person."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from ....configs.blocks.context import ContextBlock
from ....configs.study import Study
from ....core.progress import track
from ...report.parts import Heading, Part, Section, Summary
from ...study.epochs import epoch_divergence
from ..video.each_video import chance_synchrony, timeline_parts, timeline_table
from ..video.frames import shot_frames
from ..video.spots import find_spots, shot_starts_s
from ..video.timeline_table import video_timeline

_GUIDE = (
    "Time is the ad's own. Each second counts when it first played on a person's screen, so pauses, loops "
    "and time out of view add nothing. Every curve but the first is of those who were still watching, who "
    "become fewer and may be the more interested. “Eyes together” is among those who looked at the ad. "
    "Bands are 95% intervals over people, and timeline.csv has every figure, by second and by shot."
)
_METHODS = (
    "Timelines of video ads were taken in each ad's own time, from the first time that each frame played "
    "on the screen. A person counted in a second or shot of which at least half had played."
)


def timelines_summary(
    study: Study, block: ContextBlock, epochs: Mapping[str, pd.DataFrame], moments: Mapping[str, pd.DataFrame]
) -> Summary:
    spots, timelines = find_spots(study, list(moments)), []
    parts: list[Part] = []
    for spot in track(sorted(spots.values(), key=lambda one: one.label), "Following the video ads"):
        gaze, synchrony, chance = epochs.get(spot.id, pd.DataFrame()), None, np.nan
        if len(gaze):
            found = epoch_divergence(gaze, resamples=0)
            synchrony, chance = found.synchrony, chance_synchrony(found)
        shots_s = shot_starts_s(study, spot.video)
        timeline = video_timeline(moments[spot.id], synchrony, shots_s)
        timelines.append((spot, timeline))
        frames = shot_frames(spot.video, shots_s, gaze)
        parts += [Heading(spot.label, ad=spot.ad), *timeline_parts(spot, timeline, shots_s, frames, chance)]
    if not timelines:
        return Summary()
    section = Section(f"Timelines in the {block.setting}", [_GUIDE, *parts])
    return Summary({"timeline": timeline_table(timelines)}, [section], methods=[_METHODS])
