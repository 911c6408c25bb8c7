"""The Design page: study.toml as forms, who would get what, and every screen."""

import io
from contextlib import suppress
from typing import Annotated, Any

from pydantic import Field
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount

from ...configs.model import RawSettings, validate
from ...configs.question_sets import ready_made
from ...configs.rig import Rig, load_rig
from ...configs.study import Study, StudyConfig, load_study
from ...core.errors import UserError
from ...core.local_server import page_beside
from ..changed_settings import changes_in_studio_words
from ..jobs import Job
from ..opened import OpenStudy
from ..routing import action, reading
from ..settings import settings_routes
from ..wording import all_in_studio_words
from .articles import article_routes
from .planning import Expectation, plan

_MOST_EXAMPLES = 100
_Person = Annotated[int, Field(ge=0, lt=_MOST_EXAMPLES)]


def routes(opened: OpenStudy) -> list[BaseRoute]:
    design = _Design(opened)
    return [
        *settings_routes(lambda _: opened.folder / "study.toml", StudyConfig, design.to_confirm),
        Mount("/articles", routes=article_routes(opened)),
        reading("/offers", _offers),
        action("/starter", design.starter),
        action("/names", design.names),
        reading("/brands", design.brands),
        action("/poolable", design.poolable),
        action("/consequences", design.consequences),
        action("/examples", design.examples),
        action("/plan", design.plan),
        action("/screens", design.screens),
        reading("/picture", design.picture),
        action("/try", design.try_block),
        page_beside(__file__),
    ]


def _offers() -> dict[str, Any]:
    from ...stimuli.web.experiences import DEVICES, built_in

    experiences = {device: f"Every {device} experience" for device in DEVICES}
    experiences |= {name: f"{one.label} ({one.device})" for name, one in built_in().items()}
    return {"readyMade": ready_made(), "experiences": experiences}


class _Design:
    """Requests bring the values in the form, which may not be saved yet. Slow imports wait until needed."""

    def __init__(self, opened: OpenStudy) -> None:
        self._opened = opened
        self._pictures: dict[int, Any] = {}

    def _study(self, values: RawSettings) -> Study:
        folder = self._opened.folder
        return Study(folder, validate(values, StudyConfig, folder / "study.toml"))

    def _rig(self) -> Rig:
        return load_rig(self._opened.folder / "rig.toml")

    def to_confirm(self, config: StudyConfig) -> list[str]:
        from ...experiment.session.consequences import changes_for_participants

        return changes_in_studio_words(changes_for_participants(Study(self._opened.folder, config)), config)

    def consequences(self, values: RawSettings) -> list[str]:
        from ...experiment.session.consequences import consequences

        saved = load_study(self._opened.folder, need_files=False)
        return all_in_studio_words(consequences(saved, self._study(values).config), saved.folder)

    def names(self, values: RawSettings) -> dict[str, Any]:
        """The measures that these settings would give, to choose the primary ones from."""
        from ...analysis.measures.kinds import measure_kinds

        measures = {}
        with suppress(UserError):
            by_block = measure_kinds(self._study(values)).values()
            measures = {name: kind.title for kinds in by_block for name, kind in kinds.items()}
        return {"measures": measures}

    def brands(self) -> list[str]:
        """Those of the saved study's ads, to code recall by."""
        from ...stimuli.catalogue import Catalogue

        with suppress(UserError):
            stimuli = Catalogue(load_study(self._opened.folder)).stimuli
            return sorted({one.brand for one in stimuli if one.brand and one.use != "distractor"})
        return []

    def poolable(self, values: RawSettings) -> Any:
        from .same import poolable

        return poolable(self._study(values))

    def starter(self, kind: str) -> Job | None:
        """Example content for a new block that needs more than pictures and videos."""
        from ...stimuli.examples import feed, web

        add_example = {"web": web.add_example, "feed": feed.add_example}.get(kind)
        if not add_example:
            return None
        return self._opened.jobs.start("starter", "Adding example content", add_example, self._opened.folder)

    def examples(self, values: RawSettings, people: Annotated[int, Field(ge=1, le=_MOST_EXAMPLES)]) -> Any:
        from ...experiment.preview import example_sessions

        return example_sessions(self._study(values), self._rig(), people)

    def plan(self, values: RawSettings, expected: Expectation) -> Job:
        return self._opened.jobs.start("plan", "Working it out", plan, self._study(values), expected)

    def screens(self, values: RawSettings, person: _Person = 0, condition: str = "") -> dict[str, Any]:
        from ...experiment.preview import conditions_of, preview_screens
        from ...experiment.screen.display import Picture
        from ...experiment.screen.mirror import described, picture_id

        study, rig = self._study(values), self._rig()
        screens = []
        for trial in preview_screens(study, rig, person, condition):
            for items in trial.screens:
                self._pictures |= {picture_id(item): item for item in items if isinstance(item, Picture)}
                screens.append(
                    {"block": trial.block, "title": trial.title, "items": list(map(described, items))}
                )
        return {
            "screens": screens,
            "conditions": conditions_of(study),
            "size_px": (rig.screen.width_px, rig.screen.height_px),
            "appearance": study.config.appearance,
        }

    def picture(self, id: int) -> Response:
        if id not in self._pictures:
            raise UserError("That picture is no longer in the preview. Reload the page.")
        file = io.BytesIO()
        self._pictures[id].load().convert("RGBA").save(file, "WEBP", quality=85, method=0)
        return Response(file.getvalue(), media_type="image/webp")

    def try_block(self, values: RawSettings, block: str, person: _Person = 0, condition: str = "") -> Job:
        from ...experiment.preview import try_block

        arguments = self._study(values), self._rig(), block, person, condition
        return self._opened.jobs.start("try", f"Showing '{block}' on the screen", try_block, *arguments)
