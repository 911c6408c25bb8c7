"""The questions of the web study. Its ratings are stored from least (1) to most (5)."""

from functools import cache, partial
from typing import Literal

from ....configs.blocks.web import AD_RATINGS, PAGE_RATINGS
from ....core.presses import DOUBLE_PRESS_S
from ....core.scenes import Layer
from ....core.screen import Rect
from ....stimuli.web.content import WebPage, read_article
from ....stimuli.web.experiences import AD_FREE, WebContent, study_experiences
from ....stimuli.web.pictures import SCREENSHOT, PagePictures
from ...screen.display import Item, Picture, Text
from ...screen.questions import Prompt, any_option, ask
from ...screen.stage import Stage
from ...screen.widgets import in_reading_order, part
from ...simulated import web_taste as taste
from ...simulated.participant import SimulatedParticipant
from .assignment import ranking_key
from .reading import page_layout, was_read


def _screenshot(stage: Stage, web: WebContent, page: WebPage, area: Rect) -> Picture:
    pictures = PagePictures(web, page, page_layout(stage, web, page))
    size = pictures.screenshot_rect[2:]
    layer = Layer(page.stimulus + SCREENSHOT, area.fit(*size), size)
    return Picture(layer, layer.stimulus, cache(pictures.screenshot))


def rate_page(stage: Stage, web: WebContent, page: WebPage) -> None:
    texts, screen = web.settings.texts, stage.screen.rect
    experience = study_experiences(web)[page.experience]
    article = read_article(web, page.article)
    beside: list[Item] = []
    if page.experience != AD_FREE:
        picture = _screenshot(stage, web, page, part(screen, 0.03, 0.11, 0.58, 0.82))
        stage.display.preload([picture])
        beside = [picture, Text(texts.screenshot, part(screen, 0.03, 0.03, 0.58, 0.07), screen.height / 40)]

    # The click that ended the page went to the browser. Its double, if any, comes to this window.
    stage.show([], duration_s=DOUBLE_PRESS_S)
    right = article.options.index(article.answer) + 1
    answer = ask(
        stage,
        Prompt("comprehension", article.question, article.options, page.stimulus),
        lambda person: right if person.rng.random() < 0.6 else any_option(len(article.options), person),
    )
    stage.log("comprehension", correct=answer.value == right)
    ratings = PAGE_RATINGS + AD_RATINGS if beside else PAGE_RATINGS
    for name in ratings:
        options = texts.options_of(name)
        question = Prompt(name, getattr(texts, name), options, page.stimulus)
        simulate = partial(taste.rate, rating=name, name=page.experience, experience=experience)
        if name in PAGE_RATINGS:
            ask(stage, question, simulate)
        else:
            ask(stage, question, simulate, beside=beside, area=part(screen, 0.63, 0.05, 0.34, 0.9))


def _side_by_side(stage: Stage, web: WebContent, pages: dict[str, WebPage]) -> list[Item]:
    screen, items = stage.screen.rect, []
    lefts = [0.505 + 0.325 * (index - len(pages) / 2) for index in range(len(pages))]
    areas = in_reading_order(stage, [part(screen, left, 0.09, 0.315, 0.62) for left in lefts])
    for (letter, page), area in zip(pages.items(), areas, strict=True):
        picture = _screenshot(stage, web, page, area)
        label_px = 0.07 * screen.height
        label = picture.layer.rect._replace(y=picture.layer.rect.y - label_px, height=label_px)
        items += [picture, Text(letter, label, screen.height / 24)]
    return items


def rank_pages(stage: Stage, web: WebContent, pages: list[WebPage]) -> None:
    """The least preferred, then the most preferred of the others. Only pages that were read are offered."""
    pages = [page for page in pages if stage.short or was_read(stage, page)]
    if len(pages) < 2:
        return
    texts, experiences = web.settings.texts, study_experiences(web)
    unranked = dict(zip("ABC", pages, strict=False))

    def choose(name: Literal["least", "most"]) -> str:
        def simulate(person: SimulatedParticipant) -> int:
            names = [page.experience for page in unranked.values()]
            likings = [taste.liking(person, one, experiences[one]) for one in names]
            extreme = min(likings) if name == "least" else max(likings)
            return likings.index(extreme) + 1

        question = Prompt(name, getattr(texts, name), list(unranked))
        below = part(stage.screen.rect, 0, 0.72, 1, 0.26)
        answer = ask(stage, question, simulate, beside=_side_by_side(stage, web, unranked), area=below)
        return unranked.pop(answer.label).experience

    least = choose("least")
    best = [choose("most")] if len(unranked) > 1 else []
    ranking = [*best, *(page.experience for page in unranked.values()), least]
    stage.log("ranking", experiences=ranking)
    stage.memory[ranking_key(web)] = ranking
