"""Saves the report, the workbook, slides, a film or BIDS as jobs, and hands over what has been saved."""

import time
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import FileResponse
from starlette.routing import BaseRoute, Route

from ...configs.study import Study, load_study
from ...core.errors import UserError
from ...core.locking import StudyInUse, study_lock
from ...core.results_record import REPORT
from ...experiment.saved_exports import exports_folder, may_hold_withdrawn, record_export
from ..jobs import Job
from ..naming import new_path
from ..opened import OpenStudy
from ..routing import action, reading
from ..sides import side_name
from ..wording import all_in_studio_words

T = TypeVar("T")
ExportKind = Literal["report", "workbook", "slides", "film", "bids"]
_TITLES = {
    "report": "the report",
    "workbook": "the workbook",
    "slides": "the slides",
    "film": "the film",
    "bids": "the BIDS dataset",
}
# How the name of each kind of export ends.
_ENDINGS = {"workbook": ".xlsx", "slides": ".pptx", "film": ".mp4", "bids": "-bids"}


class Film(BaseModel):
    stimulus: str = ""
    participant: str = ""
    attention: bool = False
    regions: bool = False


@dataclass
class SavedFile:
    kind: str
    name: str
    # From the study's folder.
    path: str
    saved_s: float
    is_up_to_date: bool
    may_hold_withdrawn: bool


def routes(opened: OpenStudy) -> list[BaseRoute]:
    def study_of(simulated: bool) -> Study:
        return load_study(opened.folder, simulated=simulated, need_files=False)

    def start(kind: ExportKind, simulated: bool = False, film: Film | None = None) -> Job:
        name = f"results-{kind}-{side_name(simulated)}"
        title = f"Saving {_TITLES[kind]}"
        return opened.jobs.start(name, title, save, opened.folder, simulated, kind, film or Film())

    def within_results(path: str) -> Path:
        found = opened.inside(path)
        parts = found.relative_to(opened.folder).parts
        if parts[:1] != ("results",) or "cache" in parts[1:3] or not found.exists():
            raise UserError(f"{path} is not among the study's results. It may have been moved or deleted.")
        return found

    def file(request: Request) -> FileResponse:
        """By its path, so that the report's links to its figures hold."""
        found = within_results(request.path_params["path"])
        if not found.is_file():
            raise UserError(f"{found} is a folder.")
        return FileResponse(found)

    def reveal(path: str) -> None:
        found = within_results(path)
        folder = found if found.is_dir() else found.parent
        if not webbrowser.open(folder.as_uri()):
            raise UserError(f"The folder could not be opened. It is {folder}.")

    def saved(simulated: bool = False) -> list[SavedFile]:
        return saved_files(study_of(simulated))

    return [
        action("/save", start),
        reading("/saved", saved),
        action("/reveal", reveal),
        Route("/files/{path:path}", file),
    ]


def saved_files(study: Study) -> list[SavedFile]:
    """The latest first."""
    from ...analysis.export.updating import is_up_to_date
    from ...analysis.study.state import study_state

    state = study_state(study)
    kinds = {study.results_folder / REPORT: "report"}
    for kind, ending in _ENDINGS.items():
        kinds |= dict.fromkeys(exports_folder(study).glob(f"[!.~]*{ending}"), kind)
    files = []
    for path, kind in kinds.items():
        with suppress(FileNotFoundError):
            place = path.relative_to(study.folder).as_posix()
            saved_s = path.stat().st_mtime
            is_current = is_up_to_date(study, path, state)
            is_suspect = kind != "report" and may_hold_withdrawn(study, path)
            files.append(SavedFile(kind, path.name, place, saved_s, is_current, is_suspect))
    return sorted(files, key=lambda one: one.saved_s, reverse=True)


def analyze_only(folder: Path, simulated: bool) -> None:
    """Nothing is written but what the analysis remembers, which the page then reads."""
    from ...analysis.study.pipeline import analyze

    _in_turn(lambda: analyze(load_study(folder, simulated=simulated)))


def save(folder: Path, simulated: bool, kind: ExportKind, film: Film) -> list[str]:
    """Returns any notes on what was saved."""
    notes = _in_turn(lambda: _save(load_study(folder, simulated=simulated), kind, film))
    return all_in_studio_words(notes, folder)


def _in_turn(work: Callable[[], T]) -> T:
    """A job can be cancelled, so it waits for other work on the study for as long as that takes."""
    while True:
        with suppress(StudyInUse):
            return work()


def _save(study: Study, kind: ExportKind, film: Film) -> list[str]:
    from ... import analysis
    from ...analysis.export.updating import note_saved, update_results
    from ...analysis.study.state import study_state

    if kind == "report":
        return update_results(study).notes
    with study_lock(study.folder, "export"):
        state = study_state(study)
        title = film.stimulus if kind == "film" else study.config.title
        side = "-simulated" if study.simulated else ""
        out = new_path(exports_folder(study), title, side + time.strftime("-%Y-%m-%d"), _ENDINGS[kind])
        notes = []
        if kind == "film":
            notes = analysis.export_mp4(study, out, **film.model_dump())
        elif kind == "bids":
            notes = [f"Left out: {problem}" for problem in analysis.export_bids(study, out).problems]
        elif kind == "workbook":
            analysis.export_xlsx(study, out)
        else:
            analysis.export_pptx(study, out)
        record_export(study, out)
        note_saved(study, out, state)
    return notes
