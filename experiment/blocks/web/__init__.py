"""The web study of Ad Experience Research Group (2016): read, rate, and rank the ads."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ....configs.rig import Rig
from ....configs.study import Study
from ....core.errors import UserError
from ....stimuli.browser import find_browser
from ....stimuli.web.catalogue import AD_FREE, study_experiences, web_settings
from ....stimuli.web.content import Page, article_files, creative_folders, read_article
from ....stimuli.web.layouts import measure_pages
from ....stimuli.web.newsroom import view_of
from ...screen.questions import Question, ask, tell
from ...screen.stage import Stage, Trial
from .. import Finding
from . import survey
from .assignment import assign as assign
from .checks import check_design, refuse_flashing, study_reels
from .reading import read_page, start_browser


def stimulus_files(study: Study) -> list[Path]:
    articles = article_files(study)
    pictures = [path for name in articles if (path := read_article(study, name).picture)]
    ads = [path for _, reel in study_reels(study) for path in reel.files]
    return list(dict.fromkeys([*articles.values(), *pictures, *ads]))


def prepare(study: Study, rig: Rig, live: bool) -> None:
    check_design(study)
    refuse_flashing(study, rig.screen.geometry)
    if live:
        find_browser(rig.browser.path)
        if not rig.screen.fullscreen and not study.simulated:
            raise UserError(
                f"{study.folder / 'rig.toml'}: the browser fills the screen, so set screen.fullscreen = true."
            )
    measure_pages(study, rig)


def check(study: Study, rig: Rig) -> Iterator[Finding]:
    experiences = study_experiences(study)
    view = view_of(study, rig.screen.geometry, experiences[AD_FREE].device)
    yield Finding("ok", f"Web pages are shown at a scale of {view.scale:.0%}.")
    if view.scale < 1:
        yield Finding(
            "warning", "The screen is too small for web ads at their nominal size, so all is shrunk."
        )
    if rig.sound.device and any(one.sound for one in experiences.values()):
        yield Finding("warning", "Web videos play on the system's default sound device, not on sound.device.")


def screening(stage: Stage) -> bool:
    if any(one.motion != "still" for one in study_experiences(stage.study).values()):
        texts = web_settings(stage.study).texts
        question = Question("photosensitivity", texts.photosensitivity, texts.photosensitivity_options)
        if ask(stage, question, lambda _: 1).value != 1:
            return False
    start_browser(stage)
    return True


def plan(study: Study, assignment: dict[str, Any]) -> list[Trial]:
    settings, experiences = web_settings(study), study_experiences(study)
    pages = [Page(*page) for page in assignment["pages"]]
    present = {*experiences, *article_files(study), *creative_folders(study), ""}
    if gone := {name for page in pages for name in page} - present:
        raise UserError(f"This participant was assigned '{gone.pop()}', which is no longer in the study.")
    phone = settings.texts.phone_instructions * (experiences[AD_FREE].device == "mobile")
    instructions = f"{settings.texts.instructions}\n\n{phone}".strip()
    trials = [Trial("demographics", "demographics", survey.ask_background, expected_s=25)] * bool(
        settings.demographics
    )
    trials.append(Trial("text/instructions", "instructions", partial(tell, text=instructions), expected_s=15))
    for position, page in enumerate(pages, 1):
        name, details = f"page{position}", page._asdict() | {"position": position}
        read, rate = (partial(step, page=page) for step in (read_page, survey.rate_page))
        typical = page.experience != AD_FREE or len(pages) == 1
        trials += [
            Trial(
                name, "page", read, page.stimulus, details, starts_block=True, expected_s=110, typical=typical
            ),
            Trial(
                f"questions{position}",
                "questions",
                rate,
                page.stimulus,
                details | {"about": name},
                expected_s=45,
                typical=typical,
            ),
        ]
    with_ads = [page for page in pages if page.experience != AD_FREE]
    if len(with_ads) > 1:
        trials.append(Trial("ranking", "ranking", partial(survey.rank_pages, pages=with_ads), expected_s=20))
    return trials
