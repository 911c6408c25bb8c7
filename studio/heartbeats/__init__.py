"""The page that shows one person's heartbeats, and corrects them."""

from typing import Any

from pydantic import FiniteFloat
from starlette.routing import BaseRoute

from ...analysis.study.sessions import find_participants, participants
from ...configs.study import Study, load_study
from ...core.local_server import page_beside
from ...core.locking import study_lock
from ..opened import OpenStudy
from ..routing import action, reading
from ..sides import sides_with_sessions
from .editor import editor_of, recording_of
from .edits import Declined, Edit


def routes(opened: OpenStudy) -> list[BaseRoute]:
    def study(simulated: bool) -> Study:
        return load_study(opened.folder, simulated=simulated, need_files=False)

    def people(simulated: bool) -> list[str]:
        return participants(study(simulated))

    def state(simulated: bool, participant: str) -> dict[str, Any]:
        return editor_of(study(simulated), participant).state()

    def version(simulated: bool, participant: str) -> str:
        return editor_of(study(simulated), participant).version()

    def view(simulated: bool, participant: str, start_s: FiniteFloat, end_s: FiniteFloat) -> dict[str, Any]:
        return editor_of(study(simulated), participant).view(start_s, end_s)

    def correct(
        simulated: bool, participant: str, recording: str, edit: Edit, near_s: FiniteFloat | None = None
    ) -> dict[str, Any]:
        """`near_s` asks for a beat to be added. The reply settles the correction; after an error it waits."""
        try:
            with study_lock(opened.folder, "edit"):
                return {"saved": _correct(study(simulated), participant, recording, edit, near_s)}
        except Declined as reason:
            return {"declined": str(reason)}

    return [
        reading("/sides", lambda: sides_with_sessions(opened.folder)),
        *(reading(f"/{answer.__name__}", answer) for answer in (people, state, version, view)),
        action("/correct", correct),
        page_beside(__file__),
    ]


def _correct(study: Study, participant: str, recording: str, edit: Edit, near_s: float | None) -> Edit:
    paths = find_participants(study)[0].get(participant)
    if not paths or recording_of(paths) != recording:
        raise Declined(f"Not saved: the session of {participant} has been withdrawn or moved.")
    editor = editor_of(study, participant)
    if near_s is not None:
        edit = Edit(put=[("add", editor.snap(near_s), None)])
    editor.save(edit)
    return edit
