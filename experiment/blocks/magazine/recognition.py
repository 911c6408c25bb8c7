"""The questions: brand familiarity, the recognition tests and coders' ratings."""

from collections.abc import Sequence

from ....configs.blocks.magazine import MEASURES, RATING_POINTS
from ....core.scenes import Layer
from ....core.screen import Rect
from ....stimuli.still.magazine import Ad, Magazine
from ....stimuli.still.pages import Page
from ...screen.display import Item, Shape, Text
from ...screen.questions import Prompt, ask, in_reading_order, part
from ...screen.stage import Stage
from ...simulated import magazine_memory as memory
from .layout import lay_out, pictures

_FRAME = "#ffd400"
_SHORT_RUN_QUESTIONS = 2


def _areas(stage: Stage) -> tuple[Rect, Rect]:
    """For the pages, and for the question below them."""
    screen = stage.screen.rect
    above = Rect(*map(round, part(screen, 0.015, 0.015, 0.97, 0.79)))
    return above, part(screen, 0, 0.815, 1, 0.185)


def _some(stage: Stage, items: Sequence) -> Sequence:
    return items[:_SHORT_RUN_QUESTIONS] if stage.short else items


def _frame(stage: Stage, layers: Sequence[Layer]) -> Shape:
    line_px = max(3, round(stage.screen.height_px / 160))
    x, y, _, height = layers[0].rect
    width = sum(layer.rect.width for layer in layers)
    return Shape(
        Rect(x - line_px, y - line_px, width + 2 * line_px, height + 2 * line_px), _FRAME, False, line_px
    )


def ask_familiarity(stage: Stage, magazine: Magazine, brands: Sequence[str]) -> None:
    texts = magazine.settings.texts
    for brand in _some(stage, brands):
        text = texts.familiarity.replace("{brand}", brand)
        question = Prompt("familiarity", text, texts.familiarity_options, brand)
        ask(stage, question, lambda person, brand=brand: memory.familiarity(person, brand) + 1)


def ask_check(stage: Stage, magazine: Magazine, name: str) -> None:
    """A question about the reader and the issue, with a page of it as a reminder if one can be shown."""
    texts, (above, below) = magazine.settings.texts, _areas(stage)
    page = _reminder(magazine)
    beside = pictures(stage, magazine, lay_out((page,), above)) if page else []
    question = Prompt(name, getattr(texts, name), texts.answers)
    ask(stage, question, lambda _: 1 + (name == "recalls_issue"), beside=beside, area=below if page else None)


def _reminder(magazine: Magazine) -> Page | None:
    """The first page that no test shows: it is no ad, and faces none."""
    for spread in magazine.spreads:
        if not any(page.id in magazine.ad_of for page in spread):
            return spread[0]
    return None


def through_the_book(stage: Stage, magazine: Magazine, ad: Ad, condition: str) -> None:
    """The ad beside its facing page. Brand and text are asked about only if the ad was noted."""
    texts, (above, below) = magazine.settings.texts, _areas(stage)
    layers = lay_out(magazine.spread_of(ad.pages[0]), above)
    own = [layer for layer in layers if magazine.ad_of.get(layer.stimulus) is ad]
    beside = [*pictures(stage, magazine, layers), _frame(stage, own)]
    claims = memory.claims(stage.participant, magazine, ad, condition) if stage.participant else {}
    for measure in MEASURES:
        question = Prompt(measure, getattr(texts, measure), texts.answers, ad.id)
        answer = ask(stage, question, lambda _, m=measure: 1 + claims[m], beside=beside, area=below)
        if measure == "noted" and answer.value == 1:
            return


def old_or_new(stage: Stage, magazine: Magazine, test: str, page: Page, condition: str) -> None:
    """One page alone, since a facing page would give the old ads away."""
    texts, (above, below) = magazine.settings.texts, _areas(stage)
    options = texts.answers if test == "yes_no" else texts.confidence_options
    ask(
        stage,
        Prompt(test, getattr(texts, test), options, page.id),
        lambda person: memory.confidence(person, magazine, page, condition, len(options)),
        beside=pictures(stage, magazine, lay_out((page,), above)),
        area=below,
    )


def forced_choice(stage: Stage, magazine: Magazine, old: Page, pages: Sequence[Page], condition: str) -> None:
    above, below = _areas(stage)
    columns = len(pages) if len(pages) <= 4 and above.width > above.height else (len(pages) + 1) // 2
    rows = -(-len(pages) // columns)
    beside: list[Item] = []
    cells = [
        part(above, index % columns / columns, index // columns / rows, 1 / columns, 1 / rows)
        for index in range(len(pages))
    ]
    for index, (page, cell) in enumerate(zip(pages, in_reading_order(stage, cells), strict=True)):
        layers = lay_out((page,), Rect(*map(round, part(cell, 0.02, 0, 0.96, 0.92))))
        x, y, width, height = layers[0].rect
        label = Text(str(index + 1), Rect(x, y + height, width, 0.08 * cell.height), cell.height / 22)
        beside += [*pictures(stage, magazine, layers), label]
    numbers = [str(index + 1) for index in range(len(pages))]
    ask(
        stage,
        Prompt("forced_choice", magazine.settings.texts.forced_choice, numbers, old.id),
        lambda person: memory.choice(person, magazine, pages, condition),
        beside=beside,
        area=below,
    )


def rate(stage: Stage, magazine: Magazine, ad: Ad) -> None:
    """A coder's judgments of one ad."""
    above, below = _areas(stage)
    spread = tuple(page for page in magazine.spread_of(ad.pages[0]) if page in ad.pages)
    beside = pictures(stage, magazine, lay_out(spread, above))
    for name, item in _some(stage, list(magazine.settings.texts.rating_items.items())):
        options = [f"1  {item.low}", *map(str, range(2, RATING_POINTS)), f"{RATING_POINTS}  {item.high}"]
        ask(
            stage,
            Prompt(f"rating_{name}", item.question, options, ad.id),
            lambda person, name=name: memory.rating(person, ad, name),
            beside=beside,
            area=below,
        )
