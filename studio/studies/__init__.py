"""The first page: recent studies, and new ones from a template or from other programs' recordings."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from pydantic import StringConstraints
from starlette.routing import BaseRoute

from ...core.errors import UserError
from ...core.local_server import page_beside
from ...core.windows import require_cpp_runtime
from ...experiment.sides import side_of
from .. import memory
from ..jobs import Job, Jobs
from ..naming import new_path
from ..opened import OpenStudy, study_title
from ..routing import action, reading
from ..shell.folders import default_folder, typed_path
from .importing import ImportForm, import_recordings, set_title

_Title = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500)]


def routes(open_study: Callable[[Path], OpenStudy], jobs: Jobs) -> list[BaseRoute]:
    def overview() -> dict[str, Any]:
        from ...experiment.new_study import TEMPLATES

        require_cpp_runtime()
        recent = memory.recent_studies()
        parent = next((one.parent for one in recent if one.is_dir()), default_folder() / "adgaze")
        return {"recent": list(map(_described, recent)), "templates": TEMPLATES, "parent": parent}

    def open_(folder: str, page: str = "design") -> str:
        return f"../{open_study(typed_path(folder)).page(page)}"

    def new(title: _Title, parent: str, template: str = "") -> Job:
        return jobs.start("new", f"Making '{title}'", _make, _new_folder(parent, title), title, template)

    def import_(form: ImportForm, title: _Title = "", parent: str = "", into: str = "") -> Job:
        if into:  # a study that keeps its title
            return jobs.start("import", "Importing", import_recordings, form, typed_path(into), "")
        return jobs.start("import", "Importing", import_recordings, form, _new_folder(parent, title), title)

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
        "recordings": len(side_of(folder).session_paths),
        "edited_s": settings.stat().st_mtime if is_there else None,
    }


def _new_folder(parent: str, title: str) -> Path:
    if not title:
        raise UserError("Give the study a title.")
    return new_path(typed_path(parent), title)


def _make(folder: Path, title: str, template: str) -> Path:
    from ...experiment.new_study import init_empty_study, init_study

    if not template:
        return init_empty_study(folder, title)
    init_study(folder, template)
    set_title(folder, title)
    return folder
