"""The Collect page: who has taken part, and rehearsing, running, withdrawing and merging.

Each function imports its work, so that the page opens without waiting for all of it.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute

from ...configs.rig import Rig, load_rig
from ...configs.study import Study, load_study
from ...core.errors import UserError
from ...core.files import safe_name
from ...core.local_server import page_beside
from ...core.words import counted
from ...experiment.sides import side_of
from .. import sessions
from ..changed_settings import changes_in_studio_words
from ..jobs import Job
from ..opened import OpenStudy
from ..routing import action, reading
from ..sessions import SessionRequest, SessionState
from ..shell.folders import typed_path
from ..wording import all_in_studio_words
from . import work


def routes(opened: OpenStudy) -> list[BaseRoute]:
    collect = _Collect(opened)
    return [
        reading("/standing", collect.standing),
        reading("/session", lambda: sessions.latest_session(opened)),
        action("/dismiss", lambda: sessions.dismiss(opened)),
        action("/approval", collect.approval),
        action("/start", collect.start),
        action("/simulate", collect.simulate),
        action("/clear-rehearsals", collect.clear_rehearsals),
        action("/review", collect.review),
        reading("/quality-page", collect.quality_page),
        action("/withdrawal", collect.withdrawal),
        action("/withdraw", collect.withdraw),
        action("/rename", collect.rename),
        action("/merge", collect.merge),
        action("/recover", collect.recover),
        action("/back-up", collect.back_up),
        page_beside(__file__),
    ]


class _Collect:
    def __init__(self, opened: OpenStudy) -> None:
        self._opened = opened
        self._folder = opened.folder

    def _study(self, simulated: bool) -> Study:
        return load_study(self._folder, simulated=simulated, need_files=False)

    def _alone(self, title: str, *work: Any) -> Job:
        """Work that must not be cut short, since it changes who is in the study."""
        self._opened.jobs.cancel_automatic()
        return self._opened.jobs.start("people", title, *work, cancellable=False)

    def standing(self, simulated: bool = False) -> dict[str, Any]:
        """People are listed whatever is wrong with the settings, so that they can still be withdrawn."""
        from ...configs.design import cells
        from ...experiment.session.design import condition_name
        from ...experiment.session.keys import describe_keys
        from ...experiment.session.standing import standing

        study, rig, obstacles = side_of(self._folder, simulated), Rig(), []
        try:
            study = self._study(simulated)
        except UserError as error:
            obstacles.append(str(error))
        try:
            rig = load_rig(self._folder / "rig.toml")
        except UserError as error:
            obstacles.append(str(error))
        now = standing(study)
        return vars(now) | {
            "problems": all_in_studio_words(now.problems, self._folder),
            "obstacles": all_in_studio_words(obstacles, self._folder),
            "rig": {
                "is_simulated": rig.is_simulated,
                "is_real": rig.has_real_device,
                "backup": rig.backup.folder,
            },
            "chosen": [condition_name(cell) for cell in cells(study.config.chosen_factors) if cell],
            "factors": study.config.conditions,
            "keys": describe_keys(),
        }

    def approval(self, request: SessionRequest) -> list[str]:
        """Refuses an ID that cannot be used, and lists the edits that the session would have to accept."""
        from ...experiment.session.ledger import read_roll, refuse_used
        from ...experiment.session.resume import changes_to_approve

        sessions.refuse_during_session()
        is_rehearsal = request.dry_run or load_rig(self._folder / "rig.toml").is_simulated
        study = replace(load_study(self._folder), simulated=is_rehearsal)
        roll = read_roll(study)
        if not request.resume:
            refuse_used(study, request.participant, roll)
        resumed = roll.find(request.participant)
        entries = [resumed.entry] if resumed and resumed.entry else roll.ledger
        return changes_in_studio_words(changes_to_approve(study, entries), study.config)

    def start(self, request: SessionRequest) -> SessionState:
        return sessions.start_session(self._opened, request)

    def simulate(self, people: int) -> Job:
        title = f"Simulating {counted(people, 'person', 'people')}"
        return self._opened.jobs.start("simulate", title, work.simulate, self._folder, people)

    def clear_rehearsals(self) -> Job:
        job = self._alone("Clearing the rehearsals", work.clear_rehearsals, self._folder)
        latest = sessions.latest_session(self._opened)
        if latest and latest.outcome.get("is_rehearsal"):
            sessions.dismiss(self._opened)
        return job

    def review(self, participant: str, simulated: bool = False) -> Job:
        arguments = self._study(simulated), participant
        return self._opened.jobs.start(
            f"review {participant}", f"Reviewing {participant}", work.review, *arguments
        )

    def quality_page(self, participant: str, simulated: bool = False) -> Response:
        path = self._study(simulated).results_folder / "quality" / f"{safe_name(participant)}.html"
        return HTMLResponse(self._opened.inside(path).read_bytes())

    def withdrawal(self, participant: str) -> dict[str, Any]:
        from ...experiment.withdrawal import plan_withdrawal

        plan = plan_withdrawal(self._folder, participant)
        return {
            "own": list(map(self._shortened, plan.own)),
            "results": len(plan.derived),
            "exports": [path.name for path in plan.exports],
            "kept": list(map(self._shortened, plan.kept)),
        }

    def _shortened(self, path: Path) -> Path:
        return path.relative_to(self._folder) if path.is_relative_to(self._folder) else path

    def withdraw(self, participant: str) -> Job:
        sessions.refuse_during_session()
        self._opened.jobs.close()
        sessions.dismiss(self._opened)  # it may be about them
        return self._alone(f"Withdrawing {participant}", work.withdraw, self._folder, participant)

    def rename(self, participant: str, to: str, simulated: bool = False) -> Job:
        return self._alone("Changing the ID", work.rename, self._folder, participant, to.strip(), simulated)

    def merge(self, other: str, accept_changes: bool = False) -> Job:
        return self._alone("Merging", work.merge, self._folder, typed_path(other), accept_changes)

    def recover(self) -> Job:
        return self._alone("Recovering", work.recover, self._folder)

    def back_up(self) -> Job:
        return self._alone("Backing up", work.back_up, self._folder)
