"""The Collect page's jobs. Each returns sentences for the user."""

import shutil
from contextlib import suppress
from pathlib import Path

from ...configs.study import Study
from ...core.errors import UserError
from ...core.locking import study_lock
from ...core.words import counted
from ...experiment.sides import side_of
from ..wording import all_in_studio_words


def simulate(folder: Path, people: int) -> list[str]:
    from ...experiment.cohort import simulate

    return [f"Added {counted(len(simulate(folder, people)), 'simulated session')}."]


def clear_rehearsals(folder: Path) -> list[str]:
    """Delete the simulated side and its results. Files that the user saved among those stay."""
    from ...experiment.erasure import delete_results, sort_results

    study = side_of(folder, simulated=True)
    with study_lock(folder, "withdrawal"):
        if misplaced := [path.name for path in study.session_paths if _is_real(path)]:
            raise UserError(
                f"The folder {study.sessions_folder.name} holds real data: {', '.join(misplaced)}. "
                f"Move that to the folder {side_of(folder).sessions_folder.name} first. Nothing was deleted."
            )
        derived, _ = sort_results(study, [], keep_exports=True)
        delete_results(study, derived)
        if study.sessions_folder.exists():
            shutil.rmtree(study.sessions_folder)
    return ["The rehearsals are cleared."]


def _is_real(path: Path) -> bool:
    from ...core.parts import read_part

    with suppress(UserError):  # a damaged rehearsal must not stand in the way
        return read_part(path).origin != "simulated"
    return False


def review(study: Study, participant: str) -> list[str]:
    from ...analysis.quality.review import review_session

    return review_session(study, participant)[1]


def withdraw(folder: Path, participant: str) -> list[str]:
    from ...experiment.withdrawal import withdraw

    notes = withdraw(folder, participant).sentences()
    return [f"{participant} is withdrawn.", *all_in_studio_words(notes, folder)]


def rename(folder: Path, participant: str, to: str, simulated: bool) -> list[str]:
    from ...experiment.rooms.renaming import rename

    notes = rename(folder, participant, to, simulated=simulated)
    return [f"{participant} is now {to}.", *all_in_studio_words(notes, folder)]


def merge(folder: Path, other: Path, accept_changes: bool) -> list[str]:
    from ...experiment.rooms.merge import merge

    return all_in_studio_words(merge(folder, other, accept_changes=accept_changes).sentences(), folder)


def recover(folder: Path) -> list[str]:
    from ...acquisition.recovery import recover_folder

    return [result.message for result in recover_folder(folder)] or ["There was nothing to recover."]


def back_up(folder: Path) -> list[str]:
    from ...experiment.rooms.backup import back_up_and_verify

    return all_in_studio_words(back_up_and_verify(folder), folder)
