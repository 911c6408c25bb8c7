"""Changes a settings file for someone, keeping its comments and whatever others changed meanwhile."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Generic

from ...core.errors import UserError
from ...core.files import replace_text
from ...core.locking import enclosing_study_lock
from ..model import MAX_TOML_BYTES, M, RawSettings, read_text, toml_data, validate
from ..problems import InvalidSettings, Place, Problem, invalid_settings
from ..rig import Rig, screen_problems
from ..study import StudyConfig
from .in_full import as_written, in_full, without_short_table
from .merging import merged
from .toml_text import with_values


@dataclass
class Revision(Generic[M]):
    """What a settings file would become."""

    path: Path
    earlier_text: str
    earlier: RawSettings
    values: RawSettings
    # Where someone else made another change to the same setting.
    conflicts: list[Place]
    problems: list[Problem] = field(default_factory=list)
    # These two only if there are no problems.
    settings: M | None = None
    text: str = ""

    def save(self) -> None:
        if self.problems:
            raise invalid_settings(self.path, self.problems)
        with enclosing_study_lock(self.path, "edit"):
            if read_text(self.path) != self.earlier_text:
                raise UserError(f"{self.path} was changed by another program just now. Try again.")
            if self.text != self.earlier_text:
                replace_text(self.path, self.text)


def read_values(path: Path, model: type[M]) -> RawSettings:
    """What the file holds, mistakes too. A study's blocks and questions are listed in full."""
    return _values(read_text(path), path, model)


def _values(text: str, path: Path, model: type[M]) -> RawSettings:
    written = toml_data(text, path)
    return in_full(written) if model is StudyConfig else written


def revise(
    path: Path, model: type[M], base: RawSettings, edited: RawSettings, give_way: bool = False
) -> Revision[M]:
    """Make, in the file as it is now, the changes that turned `base` into `edited`. Nothing is saved.

    Where someone else changed the same setting meanwhile, theirs stays only if these changes `give_way`.
    """
    text = read_text(path)
    earlier = _values(text, path, model)
    values, conflicts = merged(base, earlier, edited) if give_way else merged(base, edited, earlier)
    revision = Revision[M](path, text, earlier, values, conflicts)
    try:
        revision.settings = validate(revision.values, model, path)
    except InvalidSettings as error:
        revision.problems = error.problems
        return revision
    if isinstance(revision.settings, Rig):
        problems = list(screen_problems(revision.settings))
        if problems:
            return replace(revision, settings=None, problems=problems)
    written = revision.values
    if model is StudyConfig:
        written = as_written(written, toml_data(text, path))
        text = without_short_table(text, written)
    revision.text = with_values(text, written)
    if len(revision.text.encode()) > MAX_TOML_BYTES:
        raise UserError(f"{path} would be over the limit of {MAX_TOML_BYTES // 10**6} MB.")
    return revision


def change_settings(path: Path, model: type[M], change: Callable[[RawSettings], object]) -> None:
    """Let `change` edit the file's values in place, check them, and save them."""
    with enclosing_study_lock(path, "edit"):
        base = read_values(path, model)
        edited = copy.deepcopy(base)
        change(edited)
        revise(path, model, base, edited).save()
