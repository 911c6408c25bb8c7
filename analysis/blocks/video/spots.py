"""The block's videos as the report needs them: their names, their pictures and their shots."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....configs.study import Study
from ....core.errors import UserError
from ....stimuli.catalogue import Catalogue
from ....stimuli.stimulus import VideoStimulus
from ....stimuli.video import Video
from ....stimuli.video.survey import survey_video


class Spot(NamedTuple):
    id: str
    label: str
    ad: str
    version: str = ""
    # None if the study has no file for it.
    video: Video | None = None


def find_spots(study: Study, ids: Collection[str]) -> dict[str, Spot]:
    catalogue = Catalogue(study)
    found = {name: catalogue.find(name) for name in ids}
    uses = Counter(one.label for one in found.values() if one)
    spots = {}
    for name, one in found.items():
        if isinstance(one, VideoStimulus):
            label = one.label if uses[one.label] == 1 else one.name
            spots[name] = Spot(name, label, one.ad or label, one.version, one.video)
        else:
            spots[name] = Spot(name, name, name)
    return spots


def shot_starts_s(study: Study, video: Video | None) -> NDArray:
    """When each shot begins. There are none if the video cannot be read."""
    if video is None:
        return np.empty(0)
    try:
        return video.frame_times_s[survey_video(video.path, study.cache_folder).shot_starts]
    except UserError:
        return np.empty(0)
