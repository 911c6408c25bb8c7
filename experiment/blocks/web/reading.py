"""The trial in which a page is read."""

from collections.abc import Callable

from ....stimuli.web.content import WebPage, article_files, creative_folders, reels
from ....stimuli.web.experiences import AD_FREE, WebContent, study_experiences
from ....stimuli.web.layouts import Layout, load_layout
from ....stimuli.web.site_server import page_request, view_of
from ....stimuli.web.virtual import VirtualPage
from ...screen.stage import Stage
from ...simulated import web_taste as taste
from ...simulated.web_reader import WebReader
from .visit import VirtualVisit, Visit


def page_layout(stage: Stage, web: WebContent, page: WebPage) -> Layout:
    view = view_of(web, stage.screen, study_experiences(web)[AD_FREE].device)
    return load_layout(web, view, page)


def was_read(stage: Stage, page: WebPage) -> bool:
    """With its ads, if it has any."""
    return page.stimulus in stage.memory.get("read", ())


def _visit(stage: Stage, web: WebContent, page: WebPage) -> Visit:
    layout = page_layout(stage, web, page)
    experience, view = study_experiences(web)[page.experience], layout.view
    limit_s = web.settings.reading_limit_s
    if stage.display.live:
        from .live_visit import LiveVisit  # a simulated cohort need not load Playwright

        visit = LiveVisit(stage, page.stimulus, view, page_request(web, view, page, experience), limit_s)
    else:
        shown = reels(experience, creative_folders(web)[page.creative]) if page.creative else {}
        visit = VirtualVisit(stage, page.stimulus, view, VirtualPage(layout, experience, shown), limit_s)
        visit.content = layout.content
    # Ads that float over the page or stand above the article are no share of it, so it has no density.
    ads = [part for part in layout.parts if part.region == "ad"]
    visit.details = {"in_content": not any(ad.fixed or ad.rect.y < layout.content.y for ad in ads)}
    return visit


def start_browser(stage: Stage, web: WebContent) -> None:
    """Before the recording, so that neither its opening window nor any fault falls into a trial."""
    visit = _visit(stage, web, WebPage(AD_FREE, next(iter(article_files(web))), prefix=web.prefix))
    visit.load()
    visit.end()


def read_page(stage: Stage, web: WebContent, page: WebPage) -> None:
    visit = _visit(stage, web, page)
    person = stage.participant
    if person is None:
        visit.run(None)
    else:
        experience = study_experiences(web)[page.experience]
        reader = WebReader(visit, page_layout(stage, web, page), person, experience)
        visit.run(reader.read)
        ability = taste.ability(person, page.experience, experience)
        stage.log_row(
            "truth_web", experience=page.experience, ability=ability, ad_looking_s=reader.ad_looking_s
        )
    if page.creative and not visit.showed_ad:
        stage.log("ad_not_shown")
    else:
        stage.memory["read"] = [*stage.memory.get("read", ()), page.stimulus]


def if_read(stage: Stage, page: WebPage, ask: Callable[[Stage], object]) -> None:
    """Nobody is asked about advertising that never came. A short rehearsal shows the questions anyway."""
    if stage.short or was_read(stage, page):
        ask(stage)
