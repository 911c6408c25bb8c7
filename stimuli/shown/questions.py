"""Which questions are still the ones that were asked, and which option has become which."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ...configs.blocks import Block
from ...configs.blocks.judgments import JudgmentBlock, PairsBlock
from ...configs.blocks.magazine import RATING_POINTS, MagazineBlock
from ...configs.blocks.stills import StillsBlock
from ...configs.blocks.web import AD_RATINGS, PAGE_RATINGS, WebBlock
from ...configs.model import Model
from ...configs.questions import ChoiceQuestion, ListQuestion, Question, ScaleQuestion
from ...core.bar_paper import MEASURES

_MAGAZINE_CHECKS = ("recalls_issue", "seen_before", "expected_test")


class Recoding(NamedTuple):
    """What becomes of the answers to one question."""

    name: str
    # For each option as it was listed: its place, from 1, and its words. Empty if nothing changes.
    options: Sequence[tuple[int, str]] = ()

    @property
    def labels_in_order(self) -> list[str]:
        return [label for _, label in sorted(self.options)]


def questions_in(block: Block) -> dict[str, Question]:
    """The lab's own questions and the built-in ones, by the names that their answers have."""
    return {one.name: one for one in (*_built_in(block), *block.asked)}


def _scale(name: str, text: str, options: Sequence[str]) -> Question:
    return ScaleQuestion.model_construct(name=name, text=text, options=list(options))


def _choice(name: str, text: str, options: Sequence[str]) -> Question:
    return ChoiceQuestion.model_construct(name=name, text=text, options=list(options))


def judgment_question(block: JudgmentBlock) -> Question:
    options = () if isinstance(block, PairsBlock) else block.options
    return _scale(f"block/{block.name}", block.question, options)


def _built_in(block: Block) -> list[Question]:
    found = []
    if isinstance(block, WebBlock):
        texts = block.texts
        for name in PAGE_RATINGS + AD_RATINGS:
            found.append(_scale(name, getattr(texts, name), texts.options_of(name)))
        found.append(_scale("attitude", texts.attitude, texts.attitude_options))
        found.append(_choice("employment", texts.employment, texts.employment_options))
        found.append(_choice("income", texts.income, texts.income_options))
    if isinstance(block, MagazineBlock):
        texts = block.texts
        found.append(_scale("familiarity", texts.familiarity, texts.familiarity_options))
        found += [_choice(name, getattr(texts, name), texts.answers) for name in MEASURES + _MAGAZINE_CHECKS]
        for name, item in texts.rating_items.items():
            between = [str(point) for point in range(2, RATING_POINTS)]
            found.append(_scale(f"rating_{name}", item.question, [item.low, *between, item.high]))
    if isinstance(block, MagazineBlock | StillsBlock):
        texts = block.texts
        found.append(_choice("yes_no", texts.yes_no, texts.answers))
        found.append(_scale("confidence", texts.confidence, texts.confidence_options))
    return found


def _options(question: Question) -> list[str]:
    return question.labels if isinstance(question, ListQuestion) else []


def _plain(text: str) -> str:
    return " ".join(text.split()).casefold()


def _words(options: Sequence[str]) -> list[str]:
    return [_plain(option) for option in options]


def wording(question: Question) -> list[Any]:
    """All that gives an answer its meaning, but for the order of the options."""
    limits = [question.min, question.max, _words(question.ends)] if question.type == "slider" else []
    return [question.type, _plain(question.text), sorted(_words(_options(question))), *limits]


def recoding(old: Question, new: Question) -> Recoding | None:
    """Options go by their words, and reworded ones by their order. None if they cannot be paired."""
    before, after = _words(_options(old)), _words(_options(new))
    if old.type == "slider" and new.type == "slider" and (old.min, old.max) != (new.min, new.max):
        return None
    if old.type != new.type or (old.type == "scale" and len(before) != len(after)):
        return None
    if before == after:
        places = list(range(len(after)))
    elif before == after[::-1] or _swaps_its_ends(old, before, after):
        # Points without words of their own turn round with the ends of their scale.
        places = list(range(len(after)))[::-1]
    else:
        places = _paired(before, after)
    if places is None:
        return None
    options = [(place + 1, _options(new)[place]) for place in places]
    is_unchanged = options == list(enumerate(_options(old), 1))
    return Recoding(new.name, () if is_unchanged else options)


def _swaps_its_ends(question: Question, before: list[str], after: list[str]) -> bool:
    """As a scale does that has words at its ends, and numbers between them."""
    is_numbered = (
        question.type == "scale" and len(before) > 2 and all(word.isdecimal() for word in before[1:-1])
    )
    return is_numbered and after == [before[-1], *before[1:-1], before[0]]


def _paired(before: list[str], after: list[str]) -> list[int] | None:
    """For each word before, its place after. Those that are gone take the new ones' places, in order."""
    free = list(range(len(after)))
    places = {}
    for at, word in enumerate(before):
        place = next((one for one in free if after[one] == word), None)
        if place is not None:
            places[at] = place
            free.remove(place)
    reworded = [at for at in range(len(before)) if at not in places]
    if reworded and len(reworded) != len(free):
        return None
    places |= dict(zip(reworded, free, strict=False))
    return [places[at] for at in range(len(before))]


def with_meaningful_order(block: Block, earlier: Sequence[Block], stated: Sequence[Sequence[str]]) -> Block:
    """A built-in question's options mean something by their order, as when the second is yes.

    That order is the one stated, or the one that adgaze gives these words, or else the first that was used.
    """
    if isinstance(block, JudgmentBlock):
        return _reordered(block, earlier, stated)
    texts = getattr(block, "texts", None)
    if texts is None:
        return block
    ordered = _reordered(texts, [getattr(one, "texts", None) for one in earlier], stated)
    return block if ordered is texts else block.model_copy(update={"texts": ordered})


def _reordered(settings: Any, earlier: Sequence[Model | None], stated: Sequence[Sequence[str]]) -> Any:
    changes = {}
    for key, options in settings:
        if not (key.endswith("options") or key == "answers"):
            continue
        default = type(settings).model_fields[key].default
        orders = [*stated, default, *(getattr(one, key, ()) for one in earlier), options]
        words = _words(options)
        order = next(_words(one) for one in orders if sorted(_words(one)) == sorted(words))
        if order != words:
            changes[key] = tuple(options[place] for place in _paired(order, words) or ())
    return settings.model_copy(update=changes) if changes else settings
