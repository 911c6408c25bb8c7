"""What the user is told when a person, or everyone, has to be left out."""

from collections.abc import Sequence
from pathlib import Path

from ...configs.study import Study
from ...core.errors import UserError


def why_left_out(error: Exception, paths: Sequence[Path]) -> str:
    """The error as a sentence that names one of the person's files."""
    return str(error) if any(path.name in str(error) for path in paths) else f"{paths[0].name}: {error}"


def nobody_left(study: Study, purpose: str, problems: Sequence[str]) -> UserError:
    """`purpose` ends the sentence "... holds no session"."""
    message = f"{study.sessions_folder} holds no session {purpose}."
    if not study.simulated and any(study.folder.glob("simulated/*.h5")):
        message += " Add --simulated for the simulated ones."
    return UserError("\n".join([message, *problems]))
