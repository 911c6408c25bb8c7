"""A study's two sides, its people and its rehearsals, for finding their files whatever the settings say."""

from pathlib import Path

from ..configs.study import Study, StudyConfig


def side_of(folder: Path, simulated: bool = False) -> Study:
    """The settings stay unread, since they may have a mistake."""
    return Study(folder, StudyConfig.model_construct(), simulated)
