"""The audience scores that a lab has for its video ads."""

from pathlib import PurePath

import pandas as pd

from ...configs.study import Study
from ...core.errors import UserError, suggest
from ...core.tables import read_table
from ..names import meant
from . import VIDEO_SUFFIXES
from .block import study_videos


def read_audience_scores(study: Study) -> pd.Series:
    """Scores by video id. A video may be named in any letter case, with or without its file ending."""
    assert study.config.video
    path = study.config.video.audience_scores
    if path is None:
        return pd.Series(dtype=float)
    ids = study_videos(study)[0]
    table = read_table(path, numbers=["score"], text=["video"]).dropna(subset="score")
    scores = {}
    for name, score in zip(table["video"], table["score"], strict=True):
        video = meant(name, ids) or meant(_without_ending(name), ids)
        if video is None:
            raise UserError(f"{path}: '{name}' is not one of the study's ads. {suggest(name, ids)}")
        if video in scores:
            raise UserError(f"{path}: '{video}' has two scores. Keep one.")
        scores[video] = score
    return pd.Series(scores, dtype=float)


def _without_ending(name: str) -> str:
    """Only a video's ending, or the score of "spot v1.2" would go to "spot v1"."""
    return PurePath(name).stem if name.lower().endswith(VIDEO_SUFFIXES) else name
