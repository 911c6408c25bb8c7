"""The form for importing other programs' recordings, and its outcome for the page."""

from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from ...configs.study import StudyConfig
from ...core.errors import UserError
from ..shell.folders import typed_path


class ImportForm(BaseModel):
    """The arguments of `import_project`, with paths as typed."""

    files: list[str]
    stimuli: str = ""
    columns: str = ""
    onsets: str = ""
    onset_pattern: str | None = None
    offset_pattern: str | None = None
    screen_px: tuple[float, float] | None = None
    screen_mm: tuple[float, float] | None = None
    distance_mm: float | None = None
    placement: Literal["fit", "actual"] | None = None
    replace: bool = False


def set_title(folder: Path, title: str) -> None:
    from ...configs.editing import change_settings

    change_settings(folder / "study.toml", StudyConfig, lambda values: values.update(title=title))


def import_recordings(form: ImportForm, folder: Path, title: str) -> dict[str, Any]:
    from ...acquisition import import_project

    arguments = form.model_dump(exclude={"files"})
    for name in ("stimuli", "columns", "onsets"):
        arguments[name] = typed_path(arguments[name]) if arguments[name] else None
    outcome = import_project([typed_path(path) for path in form.files], folder, **arguments)
    if title:
        with suppress(UserError):  # a study with nothing matched yet keeps the name of its folder
            set_title(folder, title)
    return vars(outcome) | {
        "recordings": [one._asdict() | {"signals": one.signals[0]._asdict()} for one in outcome.recordings],
        "stimuli": [one._asdict() for one in outcome.stimuli],
    }
