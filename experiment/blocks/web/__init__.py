"""The web study of Ad Experience Research Group (2016): read, rate, and rank the ads."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from typing_extensions import override

from ....configs.blocks.web import WebBlock
from ....configs.rig import Rig
from ....stimuli.web.content import WebPage, article_files, creative_folders, read_article
from ....stimuli.web.experiences import AD_FREE, WebContent, study_experiences
from ....stimuli.web.layouts import measure_pages
from ....stimuli.web.site_server import view_of
from ...screen.questions import Prompt, ask
from ...screen.stage import Stage
from ...session.findings import Finding
from ..asking import questions_about
from ..demographics import demographics_trial
from ..protocol import Assignment, BlockProtocol, Request, Trial, instructions, require_present
from . import assignment as assigning
from . import survey
from .checks import check_design, refuse_flashing, study_reels
from .playback import prepare_creatives, require_browser
from .reading import if_read, read_page, start_browser


class WebProtocol(BlockProtocol[WebBlock]):
    @cached_property
    def web(self) -> WebContent:
        return WebContent(self.study, self.block)

    @override
    def files(self) -> list[Path]:
        articles = article_files(self.web)
        pictures = [path for name in articles if (path := read_article(self.web, name).picture)]
        ads = [path for _, reel in study_reels(self.web) for path in reel.files]
        return [*articles.values(), *pictures, *ads, *super().files()]

    @override
    def prepare(self, rig: Rig, live: bool) -> None:
        check_design(self.web)
        if live:
            require_browser(self.study, rig)
            prepare_creatives(self.web, rig)
        refuse_flashing(self.web, rig.screen.geometry)
        measure_pages(self.web, rig)

    @override
    def check(self, rig: Rig) -> Iterator[Finding]:
        experiences = study_experiences(self.web)
        view = view_of(self.web, rig.screen.geometry, experiences[AD_FREE].device)
        yield Finding("ok", f"Web pages are shown at a scale of {view.scale:.0%}.")
        if view.scale < 1:
            text = "The screen is too small for web ads at their nominal size, so all is shrunk."
            yield Finding("warning", text)
        if rig.sound.device and any(one.sound for one in experiences.values()):
            text = "Web videos play on the system's default sound device, not on sound.device."
            yield Finding("warning", text)

    @override
    def admits(self, stage: Stage) -> bool:
        if any(one.motion != "still" for one in study_experiences(self.web).values()):
            texts = self.block.texts
            prompt = Prompt("photosensitivity", texts.photosensitivity, texts.photosensitivity_options)
            if ask(stage, prompt, lambda _: 1).value != 1:
                return False
        return True

    @override
    def warm_up(self, stage: Stage) -> None:
        start_browser(stage, self.web)

    @override
    def assign(self, request: Request) -> Assignment:
        return assigning.assign(self.web, request)

    @override
    def plan(self, assignment: Assignment) -> Iterator[Trial]:
        web, texts, experiences = self.web, self.block.texts, study_experiences(self.web)
        present = {*experiences, *article_files(web), *creative_folders(web), ""}
        require_present((name for page in assignment["pages"] for name in page), present)
        pages = [WebPage(*page, prefix=web.prefix) for page in assignment["pages"]]
        if self.block.demographics:
            yield demographics_trial(self.block, expected_s=25)
        opening = texts.instructions
        if experiences[AD_FREE].device == "mobile":
            opening = f"{opening}\n\n{texts.phone_instructions}".strip()
        yield instructions("text/instructions", opening)
        for position, page in enumerate(pages, 1):
            yield from self._visit(page, position, typical=page.experience != AD_FREE or len(pages) == 1)
        with_ads = [page for page in pages if page.experience != AD_FREE]
        if len(with_ads) > 1:
            run = partial(survey.rank_pages, web=web, pages=with_ads)
            yield Trial("ranking", "questions", "ranking", run=run, expected_s=20)

    def _visit(self, page: WebPage, position: int, typical: bool) -> Iterator[Trial]:
        details = page.levels | {"position": position}
        reading = Trial(
            f"page{position}",
            "exposure",
            "page",
            page.stimulus,
            details=details,
            run=partial(read_page, web=self.web, page=page),
            checks_drift=True,
            expected_s=110,
            typical=typical,
        )
        yield reading
        rating = Trial(
            f"questions{position}",
            "questions",
            "questions",
            page.stimulus,
            about=reading.name,
            details=details,
            run=partial(survey.rate_page, web=self.web, page=page),
            expected_s=45,
            typical=typical,
        )
        for trial in (rating, *questions_about(reading, self.block)):
            yield replace(trial, run=partial(if_read, page=page, ask=trial.run))
