"""The audience scores that a lab has for its video ads."""

from pathlib import PurePath

import pandas as pd

from ...configs.blocks.video import VideoBlock
from ...configs.study import Study
from ...core.errors import UserError, suggest
from ...core.tables import read_table
from ..names import file_id, meant
from . import VIDEO_SUFFIXES
from .block import block_videos


def read_audience_scores(study: Study, block: VideoBlock) -> pd.Series:
    """Scores by video id. A video may be named in any letter case, with or without its file ending."""
    path = block.audience_scores
    if path is None:
        return pd.Series(dtype=float)
    ids = {file_id(video.path): video.id for video in block_videos(study, block)[0].values()}
    table = read_table(path, numbers=["score"], text=["video"]).dropna(subset="score")
    scores = {}
    for name, score in zip(table["video"], table["score"], strict=True):
        video = meant(name, ids) or meant(_without_ending(name), ids)
        if video is None:
            raise UserError(f"{path}: '{name}' is not one of the study's ads. {suggest(name, ids)}")
        if ids[video] in scores:
            raise UserError(f"{path}: '{video}' has two scores. Keep one.")
        scores[ids[video]] = score
    return pd.Series(scores, dtype=float)


def _without_ending(name: str) -> str:
    """Only a video's ending, or the score of "spot v1.2" would go to "spot v1"."""
    return PurePath(name).stem if name.lower().endswith(VIDEO_SUFFIXES) else name
