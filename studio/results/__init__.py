"""The page of results: findings, scorecards, maps, timelines and people, kept up to date as things change."""

from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from starlette.responses import Response
from starlette.routing import BaseRoute

from ...configs.study import Study, load_study
from ...core.errors import UserError
from ...core.local_server import page_beside
from ..jobs import Job
from ..opened import OpenStudy
from ..routing import action, reading
from ..sides import side_name, sides_with_sessions
from . import saving

if TYPE_CHECKING:
    from .board import Board, Boards


def routes(opened: OpenStudy) -> list[BaseRoute]:
    page = _Page(opened)
    return [
        reading("/sides", page.sides),
        reading("/view", page.view),
        reading("/picture", page.picture),
        reading("/timelines", page.timelines),
        action("/analyze", page.analyze),
        action("/exclude", page.exclude),
        action("/include", page.include),
        action("/segment", page.segment),
        action("/recall", page.recall),
        *saving.routes(opened),
        page_beside(__file__),
    ]


class _Page:
    """The analysis is imported when figures are first asked for, so that the page itself opens at once."""

    def __init__(self, opened: OpenStudy) -> None:
        self._opened = opened

    def _study(self, simulated: bool) -> Study:
        return load_study(self._opened.folder, simulated=simulated)

    @cached_property
    def _boards(self) -> "Boards":
        from .board import Boards

        return Boards()

    def _board(self, simulated: bool, state: str) -> "Board":
        """For a part of what a page shows, which must be of the same results as the rest."""
        board = self._boards.latest(simulated)
        if board is None or board.current.state != state or board.current.results is None:
            raise UserError("The results have changed meanwhile. Try again.")
        return board

    def sides(self) -> dict[str, bool]:
        return sides_with_sessions(self._opened.folder)

    def view(
        self,
        simulated: bool = False,
        name: Literal["summary", "ads", "ad", "comparisons", "people", "recall", "save"] = "summary",
        ad: str = "",
        by: str = "",
        level: str = "",
        only: Literal["", "primary", "reliable", "all"] = "",
        known: str = "",
    ) -> dict[str, Any]:
        """What the page shows, unless the results are still in the state that it has."""
        sides = self.sides()
        if not sides[side_name(simulated)]:
            return {"state": f"empty-{any(sides.values())}", "stage": "empty", "sides": sides}
        from .board import Choice

        board = self._boards.current(self._study(simulated))
        if board.current.state == known:
            return {"state": known}
        return board.page(Choice(name, ad, by, level, only)) | {"sides": sides}

    def picture(
        self,
        state: str,
        number: int,
        kind: Literal["thumbnail", "regions", "heat-map", "opacity-map", "scan-path"],
        simulated: bool = False,
        by: str = "",
        level: str = "",
        full_size: bool = False,
    ) -> Response:
        from .pictures import picture

        content = picture(self._board(simulated, state), number, kind, by, level, full_size)
        return Response(content, media_type="image/jpeg")

    def timelines(self, state: str, ad: str, simulated: bool = False, by: str = "", level: str = "") -> Any:
        from .timelines import timelines

        return timelines(self._board(simulated, state), ad, by, level)

    def analyze(self, simulated: bool = False) -> Job:
        name = f"results-analysis-{side_name(simulated)}"
        return self._opened.jobs.start(
            name, "Analysing", saving.analyze_only, self._opened.folder, simulated, is_automatic=True
        )

    def exclude(self, participant: str, reason: str, simulated: bool = False) -> None:
        from ...analysis.study.decisions import exclude_participant

        exclude_participant(self._study(simulated), participant, reason)

    def include(self, participant: str, simulated: bool = False) -> None:
        from ...analysis.study.decisions import include_participant

        include_participant(self._study(simulated), participant)

    def segment(self, name: str, wanted: bool, simulated: bool = False) -> None:
        from ...analysis.study.decisions import add_segment, remove_segment

        if wanted:
            add_segment(self._study(simulated), name)
        else:
            remove_segment(self._study(simulated), name)

    def recall(
        self, coding: tuple[str, str, str, int, str, str], recalled: bool, simulated: bool = False
    ) -> None:
        from ...analysis.measures.recall_codes import Coding, correct_recall

        study = self._study(simulated)
        results = self._boards.current(study).current.results
        if results is None or "recall_codes" not in results.tables:
            raise UserError("The answers are being analysed again. Try again in a moment.")
        correct_recall(study, results.tables["recall_codes"], Coding(*coding), recalled)
