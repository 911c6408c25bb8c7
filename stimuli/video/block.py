"""The videos of a video block."""

from collections import Counter
from dataclasses import replace

from ...configs.blocks.video import VideoBlock
from ...configs.study import Study
from ...core.errors import UserError
from ..ids import id_prefix
from . import VIDEO_SUFFIXES, Video, find_videos


def block_videos(study: Study, block: VideoBlock) -> tuple[dict[str, Video], dict[str, Video]]:
    """The ads and the fillers, by id."""
    path = study.settings_path
    # What was shown must stay open to analysis. `check` and `run` refuse a file that is cut off.
    ads, fillers = (find_videos(places, cut_ok=True) for places in (block.ads, block.fillers))
    if not ads:
        raise UserError(
            f"{path}: {block.name}.ads holds no video. Videos end in {', '.join(VIDEO_SUFFIXES)}."
        )
    name, uses = Counter(video.id.casefold() for video in ads + fillers).most_common(1)[0]
    if uses > 1:
        raise UserError(
            f"{path}: two videos are both called '{name}'. Rename one, so that results tell them apart."
        )
    if prefix := id_prefix(study, block):
        ads, fillers = ([replace(video, prefix=prefix) for video in group] for group in (ads, fillers))
    return {video.id: video for video in ads}, {video.id: video for video in fillers}
