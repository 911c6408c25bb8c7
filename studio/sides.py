"""A study's two sides, for pages that show one at a time: its people, and its rehearsals."""

from pathlib import Path

from ..experiment.sides import side_of


def side_name(simulated: bool) -> str:
    return "simulated" if simulated else "real"


def sides_with_sessions(folder: Path) -> dict[str, bool]:
    return {
        side_name(simulated): bool(side_of(folder, simulated).session_paths) for simulated in (False, True)
    }
