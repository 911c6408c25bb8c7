"""The videos of a video study."""

from collections import Counter

from ...configs.study import Study
from ...core.errors import UserError
from . import VIDEO_SUFFIXES, Video, find_videos


def study_videos(study: Study) -> tuple[dict[str, Video], dict[str, Video]]:
    """The ads and the fillers, by id."""
    settings, path = study.config.video, study.folder / "study.toml"
    assert settings
    # What was shown must stay open to analysis. `check` and `run` refuse a file that is cut off.
    ads, fillers = (find_videos(places, cut_ok=True) for places in (settings.ads, settings.fillers))
    if not ads:
        raise UserError(f"{path}: video.ads holds no video. Videos end in {', '.join(VIDEO_SUFFIXES)}.")
    name, uses = Counter(video.id.casefold() for video in ads + fillers).most_common(1)[0]
    if uses > 1:
        raise UserError(
            f"{path}: two videos are both called '{name}'. Rename one, so that results tell them apart."
        )
    return {video.id: video for video in ads}, {video.id: video for video in fillers}
