"""What the user is told when a person, or everyone, has to be left out."""

from collections.abc import Sequence
from pathlib import Path

from ...configs.study import Study
from ...core.errors import UserError
from .roll import take_roll


def why_left_out(error: Exception, paths: Sequence[Path]) -> str:
    """The error as a sentence that names one of the person's files."""
    return str(error) if any(path.name in str(error) for path in paths) else f"{paths[0].name}: {error}"


def nobody_left(study: Study, purpose: str, problems: Sequence[str]) -> UserError:
    """`purpose` ends the sentence "... holds no session"."""
    message = f"{study.sessions_folder} holds no session {purpose}."
    if screened_out := sum(record.status == "screened_out" for record in take_roll(study).records):
        message += f" Screening or a quota ended {screened_out}."
    if not study.simulated and any(study.folder.glob("simulated/*.h5")):
        remedy = "There are simulated sessions, which are used only when asked for."
        return UserError("\n".join([message, *problems, remedy]), arguments=["simulated"])
    return UserError("\n".join([message, *problems]))
