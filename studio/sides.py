"""A study's two sides, for pages that show one at a time: its people, and its rehearsals."""

from pathlib import Path

from ..configs.study import Study, StudyConfig


def side_name(simulated: bool) -> str:
    return "simulated" if simulated else "real"


def side_of(folder: Path, simulated: bool = False) -> Study:
    """For finding a side's files. The settings stay unread, since they may have a mistake."""
    return Study(folder, StudyConfig.model_construct(), simulated)


def sides_with_sessions(folder: Path) -> dict[str, bool]:
    return {
        side_name(simulated): bool(side_of(folder, simulated).session_paths) for simulated in (False, True)
    }
