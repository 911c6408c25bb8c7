"""The Collect page's jobs. Each returns sentences for the user."""

from pathlib import Path

from ...configs.study import Study
from ...core.words import counted


def simulate(folder: Path, people: int) -> list[str]:
    from ...experiment.cohort import simulate

    return [f"Added {counted(len(simulate(folder, people)), 'simulated session')}."]


def review(study: Study, participant: str) -> list[str]:
    from ...analysis.quality.review import review_session

    return review_session(study, participant)[1]


def withdraw(folder: Path, participant: str) -> list[str]:
    from ...experiment.withdrawal import withdraw

    return [f"{participant} is withdrawn.", *withdraw(folder, participant).sentences()]


def rename(folder: Path, participant: str, to: str, simulated: bool) -> list[str]:
    from ...experiment.rooms.renaming import rename

    return [f"{participant} is now {to}.", *rename(folder, participant, to, simulated=simulated)]


def merge(folder: Path, other: Path, accept_changes: bool) -> list[str]:
    from ...experiment.rooms.merge import merge

    return merge(folder, other, accept_changes=accept_changes).sentences()


def recover(folder: Path) -> list[str]:
    from ...acquisition.recovery import recover_folder

    return [result.message for result in recover_folder(folder)] or ["There was nothing to recover."]


def back_up(folder: Path) -> list[str]:
    from ...experiment.rooms.backup import back_up_and_verify

    return back_up_and_verify(folder)
