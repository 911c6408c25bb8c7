"""The first page: recent studies, and new ones from a template or from other programs' recordings."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from pydantic import StringConstraints
from starlette.routing import BaseRoute

from ...core.copies import first_free, numbered_names
from ...core.errors import UserError
from ...core.local_server import page_beside
from ...core.windows import require_cpp_runtime
from .. import memory
from ..jobs import Job, Jobs
from ..opened import OpenStudy, study_title
from ..routing import action, reading
from ..shell.folders import default_folder, typed_path
from .importing import ImportForm, import_recordings

_Title = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500)]
_LONGEST_FOLDER_NAME = 60


def routes(open_study: Callable[[Path], OpenStudy], jobs: Jobs) -> list[BaseRoute]:
    def overview() -> dict[str, Any]:
        from ...experiment.new_study import TEMPLATES

        require_cpp_runtime()
        recent = memory.recent_studies()
        beside = next((one.parent for one in recent if one.is_dir()), default_folder() / "adgaze")
        return {"recent": list(map(_described, recent)), "templates": TEMPLATES, "parent": beside}

    def open_(folder: str, page: str = "design") -> str:
        return f"../{open_study(typed_path(folder)).page(page)}"

    def new(title: _Title, parent: str, template: str = "") -> Job:
        return jobs.start("new", f"Making '{title}'", _make, _free_folder(parent, title), title, template)

    def import_(form: ImportForm, title: _Title = "", parent: str = "", into: str = "") -> Job:
        folder = typed_path(into) if into else _free_folder(parent, title)
        return jobs.start("import", "Importing", import_recordings, form, folder, "" if into else title)

    return [
        reading("/overview", overview),
        action("/open", open_),
        action("/forget", memory.forget),
        action("/new", new),
        action("/import", import_),
        page_beside(__file__),
    ]


def _described(folder: Path) -> dict[str, Any]:
    settings = folder / "study.toml"
    is_there = settings.is_file()
    return {
        "folder": folder,
        "title": study_title(folder),
        "is_there": is_there,
        "recordings": len(list((folder / "sessions").glob("[!.]*.h5"))),
        "edited_s": settings.stat().st_mtime if is_there else None,
    }


def _free_folder(parent: str, title: str) -> Path:
    """Named after the title, and not there yet."""
    name = re.sub(r"[^\w-]+", "-", title).strip("-")[:_LONGEST_FOLDER_NAME] or "study"
    if not title:
        raise UserError("Give the study a title.")
    return first_free(typed_path(parent) / one for one in numbered_names(name))


def _make(folder: Path, title: str, template: str) -> Path:
    from ...configs.editing import change_settings
    from ...configs.study import StudyConfig
    from ...experiment.new_study import init_empty_study, init_study

    if not template:
        return init_empty_study(folder, title)
    init_study(folder, template)
    change_settings(folder / "study.toml", StudyConfig, lambda values: values.update(title=title))
    return folder
