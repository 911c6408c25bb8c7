"""Proposes one picture as a region wherever a study shows it."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
from PIL import Image

from ...configs.regions import WHOLE, Region
from ...configs.study import Study
from ...core.errors import UserError, suggest
from ...core.progress import track
from ..catalogue import Catalogue
from ..stimulus import StillStimulus, VideoStimulus
from .boxes import COLUMNS, corners
from .finding import find_in_video, find_on_pages
from .keyframes import thin_keyframes
from .sought import Sought


def propose_picture(
    study: Study, picture: Image.Image | str | Path, name: str = "brand", only: Collection[str] | None = None
) -> dict[str, list[Region]]:
    """Regions of this name, by what regions.toml calls each video, page or still that shows the picture.

    `only` names those to look in. Nothing is saved.
    """
    if name.strip() in ("", WHOLE):
        raise UserError(f"Give the region a name, other than '{WHOLE}'.", arguments=["name"])
    catalogue = Catalogue(study)
    stimuli = {
        catalogue.marking_names[one.id]: one
        for one in catalogue.listed
        if isinstance(one, StillStimulus | VideoStimulus)
    }
    for key in only or ():
        if key not in stimuli:
            raise UserError(f"'{key}' is not one of the study's stimuli. {suggest(key, stimuli)}")
    wanted = [key for key in stimuli if only is None or key in only]
    sought = Sought(picture)
    stills: dict[str, StillStimulus] = {}
    videos: dict[str, VideoStimulus] = {}
    for key in wanted:
        stimulus = stimuli[key]
        if isinstance(stimulus, StillStimulus):
            stills[key] = stimulus
        else:
            videos[key] = stimulus
    found = {}
    if stills:
        for key, still in track(stills.items(), "Looking for the picture on pages and stills"):
            boxes = find_on_pages([still.page], sought)[COLUMNS].to_numpy()
            outlines = np.round(corners(boxes).reshape(-1, 2, 2) / still.size_px, 5)
            found[key] = [Region(name=name, points=points) for points in outlines.tolist()]
    # Each video has a progress bar of its own.
    for key, one in videos.items():
        appearances = find_in_video(one.video, sought).groupby("appearance")
        found[key] = [Region(name=name, keyframes=thin_keyframes(one.video, own)) for _, own in appearances]
    return {key: found[key] for key in wanted if found[key]}
