"""The videos of a video block."""

from collections import Counter
from dataclasses import replace

from ...configs.blocks.video import VideoBlock
from ...configs.study import Study
from ...core.errors import UserError
from ..ids import id_prefix
from ..shown.earlier import earlier_stimuli
from ..stimulus import VideoStimulus
from . import VIDEO_SUFFIXES, Video, find_videos


def block_videos(study: Study, block: VideoBlock) -> tuple[dict[str, Video], dict[str, Video]]:
    """The ads and the fillers, by id, with any that people saw and the study no longer holds."""
    path = study.settings_path
    # What was shown must stay open to analysis. `check` and `run` refuse a file that is cut off.
    ads, fillers = (find_videos(places, cut_ok=True) for places in (block.ads, block.fillers))
    kept = [one for one in earlier_stimuli(study, block) if isinstance(one, VideoStimulus)]
    if not ads and not kept:
        raise UserError(
            f"{path}: {block.name}.ads holds no video. Videos end in {', '.join(VIDEO_SUFFIXES)}."
        )
    for name, uses in Counter(video.id.casefold() for video in ads + fillers).items():
        if uses > 1:
            raise UserError(
                f"{path}: two videos are both called '{name}'. Rename one, so that results tell them apart."
            )
    if prefix := id_prefix(study, block):
        ads, fillers = ([replace(video, prefix=prefix) for video in group] for group in (ads, fillers))
    ads_by_id = {video.id: video for video in ads}
    fillers_by_id = {video.id: video for video in fillers}
    for one in kept:
        by_id = ads_by_id if one.use == "ad" else fillers_by_id
        by_id[one.id] = one.video
    return ads_by_id, fillers_by_id
