"""A magazine's own questions: brand familiarity, the through-the-book test and coders' ratings."""

from collections.abc import Sequence

from ....configs.blocks.magazine import RATING_POINTS
from ....core.bar_paper import MEASURES
from ....core.screen import Rect
from ....stimuli.still.magazine import Ad, Magazine
from ....stimuli.still.pages import Page
from ...screen.display import Item, Picture, Shape
from ...screen.questions import Prompt, ask
from ...screen.stage import Stage
from ...simulated import magazine_memory as memory
from ..recognition.screens import Material, picture_and_question
from .layout import lay_out, pictures, rect_of

_FRAME = "#ffd400"
_SHORT_RUN_QUESTIONS = 2


def _some(stage: Stage, items: Sequence) -> Sequence:
    return items[:_SHORT_RUN_QUESTIONS] if stage.short else items


def ask_familiarity(stage: Stage, magazine: Magazine, brands: Sequence[str]) -> None:
    texts = magazine.settings.texts
    for brand in _some(stage, brands):
        text = texts.familiarity.replace("{brand}", brand)
        question = Prompt("familiarity", text, texts.familiarity_options, brand)
        ask(stage, question, lambda person, brand=brand: memory.familiarity(person, brand) + 1)


def ask_check(stage: Stage, magazine: Magazine, name: str) -> None:
    """A question about the reader and the issue, with a page of it as a reminder if one can be shown."""
    texts = magazine.settings.texts
    above, below = picture_and_question(stage)
    page = _reminder(magazine)
    beside = pictures(stage, magazine, lay_out((page,), above)) if page else []
    question = Prompt(name, getattr(texts, name), texts.answers)
    simulated_option = 2 if name == "recalls_issue" else 1
    ask(stage, question, lambda _: simulated_option, beside=beside, area=below if page else None)


def _reminder(magazine: Magazine) -> Page | None:
    """The first page that no test shows: it has no ad, and faces none."""
    for spread in magazine.spreads:
        if not any(piece.id in magazine.ad_of for page in spread for piece in magazine.pieces(page)):
            return spread[0]
    return None


def _first_sight(magazine: Magazine, ad: Ad) -> list[Page]:
    """The ad's pages and parts in its first spread, from left to right."""
    spread = magazine.spread_of(ad.pages[0])
    return [piece for page in spread for piece in magazine.pieces(page) if piece in ad.pages]


def ad_alone(stage: Stage, area: Rect, magazine: Magazine, ad: Ad) -> list[Picture]:
    """The ad with nothing else of the magazine."""
    return pictures(stage, magazine, lay_out(tuple(_first_sight(magazine, ad)), area))


def _ad_in_frame(stage: Stage, area: Rect, magazine: Magazine, ad: Ad) -> list[Item]:
    layers = lay_out(magazine.spread_of(ad.pages[0]), area)
    rects = [rect_of(piece, magazine, layers) for piece in _first_sight(magazine, ad)]
    if not any(piece.box for piece in ad.pages):
        rects = [rects[0]._replace(width=sum(rect.width for rect in rects))]
    line_px = max(3, round(stage.screen.height_px / 160))
    frames = []
    for x, y, width, height in rects:
        around = Rect(x - line_px, y - line_px, width + 2 * line_px, height + 2 * line_px)
        frames.append(Shape(around, _FRAME, line_px=line_px))
    return [*pictures(stage, magazine, layers), *frames]


def through_the_book(stage: Stage, magazine: Magazine, ad: Ad, condition: str) -> None:
    """The ad beside its facing page. Brand and text are asked about only if the ad was noted."""
    texts = magazine.settings.texts
    above, below = picture_and_question(stage)
    beside = _ad_in_frame(stage, above, magazine, ad)
    claims = memory.claims(stage.participant, magazine, ad, condition) if stage.participant else {}
    for measure in MEASURES:
        question = Prompt(measure, getattr(texts, measure), texts.answers, ad.id)
        simulated_option = 2 if claims.get(measure) else 1
        answer = ask(stage, question, lambda _, option=simulated_option: option, beside=beside, area=below)
        if measure == "noted" and answer.value == 1:
            return


def recognition_material(magazine: Magazine, condition: str) -> Material:
    """For the tests with distractors."""

    def picture(stage: Stage, stimulus: str, area: Rect) -> Picture:
        return pictures(stage, magazine, lay_out((magazine.by_id[stimulus],), area))[0]

    return Material(
        magazine.settings.texts,
        magazine.ad_of,
        picture,
        lambda _, person, stimulus: memory.strength(person, magazine, magazine.by_id[stimulus], condition),
    )


def rate(stage: Stage, magazine: Magazine, ad: Ad) -> None:
    """A coder's judgments of one ad."""
    above, below = picture_and_question(stage)
    beside = ad_alone(stage, above, magazine, ad)
    for name, item in _some(stage, list(magazine.settings.texts.rating_items.items())):
        options = [f"1  {item.low}", *map(str, range(2, RATING_POINTS)), f"{RATING_POINTS}  {item.high}"]
        ask(
            stage,
            Prompt(f"rating_{name}", item.question, options, ad.id),
            lambda person, name=name: memory.rating(person, ad, name),
            beside=beside,
            area=below,
        )
