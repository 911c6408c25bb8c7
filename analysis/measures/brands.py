"""Finds the brands in a typed answer, with their near spellings."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from rapidfuzz.distance import OSA

from ...configs.questions import TextQuestion
from .spelling import Word, is_ordinary, is_unspaced, plain, sound, split_words

Match = Literal["exact", "near", "ordinary word", "ambiguous"]
# The other matches are only pointed out to the researcher.
COUNTING = ("exact", "near")
# A name of this many letters may have one slip, or two. A shorter one must at least sound the same.
_ONE_SLIP, _TWO_SLIPS = 5, 9
_SHORTEST_BY_SOUND = 4
# By more letters than this, nothing that was typed differs in length from the name that it means.
_MOST_LENGTH_GAP = 3


class Mention(NamedTuple):
    brand: str
    # As they were typed.
    words: str
    match: Match

    @property
    def counts(self) -> bool:
        return self.match in COUNTING


class _Spelling(NamedTuple):
    brand: str
    key: str
    sound: str
    word_count: int


class _Candidate(NamedTuple):
    # Letters matched, less a price for each slip. The best claims its words first.
    score: float
    first: int
    stop: int
    brand: str
    match: Match


def find_brands(answer: str, question: TextQuestion) -> list[Mention]:
    """A mention for each brand that the answer names or resembles, in the order in which they were typed."""
    codes = tuple((brand, name) for brand, others in question.codes.items() for name in (brand, *others))
    return list(_mentions(answer, codes, question.text))


# Everyone's answers are coded again whenever a result is asked for.
@lru_cache(20_000)
def _mentions(answer: str, codes: tuple[tuple[str, str], ...], question: str) -> list[Mention]:
    words = split_words(answer)
    candidates = list(_candidates(answer, words, _spellings(codes), question))
    candidates.sort(key=lambda one: (one.match == "ordinary word", -one.score))
    taken: set[int] = set()
    found = []
    for best in candidates:
        if taken.isdisjoint(range(best.first, best.stop)):
            taken.update(range(best.first, best.stop))
            typed = answer[words[best.first].start : words[best.stop - 1].stop]
            claim = best.score, best.first, best.stop
            ties = [one for one in candidates if (one.score, one.first, one.stop) == claim]
            brands = dict.fromkeys(one.brand for one in ties)
            # A spelling that the researcher lists for two brands counts for both.
            match = "ambiguous" if len(brands) > 1 and best.match == "near" else best.match
            found += [(best.first, Mention(brand, typed, match)) for brand in brands]
    by_brand: dict[str, tuple[int, Mention]] = {}
    for first, mention in sorted(found, key=lambda pair: (not pair[1].counts, pair[0])):
        by_brand.setdefault(mention.brand, (first, mention))
    return [mention for _, mention in sorted(by_brand.values())]


@lru_cache(64)
def _spellings(codes: tuple[tuple[str, str], ...]) -> list[_Spelling]:
    spellings = []
    for brand, name in codes:
        for written in {name, name.replace("&", " and "), name.replace("&", " n ")}:
            if key := plain(written):
                # A number may stand apart, as in 7 Up.
                words = split_words(re.sub(r"(\d+)", r" \1 ", written))
                spellings.append(_Spelling(brand, key, sound(key), len(words)))
    return spellings


def _candidates(
    answer: str, words: list[Word], spellings: list[_Spelling], question: str
) -> Iterator[_Candidate]:
    longest = max((len(one.key) for one in spellings), default=0) + _MOST_LENGTH_GAP
    for first in range(len(words)):
        for stop in range(first + 1, len(words) + 1):
            run = words[first:stop]
            key = "".join(word.key for word in run)
            if len(key) > longest or run[-1].item != run[0].item:
                break
            heard = sound(key)
            for spelling in spellings:
                slips = _slips(key, heard, spelling)
                splits = max(len(run) - spelling.word_count, 0)
                is_spelt_out = len(run) == len(key)
                if slips is None or (splits and len(key) < _ONE_SLIP and not is_spelt_out):
                    continue
                match: Match = "near" if slips else "exact"
                if slips and all(is_ordinary(answer[word.start : word.stop], question) for word in run):
                    match = "ordinary word"
                yield _Candidate(len(spelling.key) - 2 * (slips + splits), first, stop, spelling.brand, match)


def _slips(key: str, heard: str, spelling: _Spelling) -> float | None:
    """Letters added, dropped, changed or exchanged, or None if too many. Sounding alike counts a half."""
    if key == spelling.key:
        return 0
    length = len(spelling.key)
    if length < _SHORTEST_BY_SOUND or abs(len(key) - length) > _MOST_LENGTH_GAP:
        return None
    if heard == spelling.sound or key == f"{spelling.key}s":
        return None if is_unspaced(key) else 0.5
    allowed = sum(length >= least for least in (_ONE_SLIP, _TWO_SLIPS))
    slips = min(OSA.distance(key, spelling.key), OSA.distance(heard, spelling.sound) + 0.5)
    if int(slips) > allowed or is_unspaced(key):
        return None
    # People seldom get the first letter of a name wrong, and another number is another product.
    if heard[0] != spelling.sound[0] and (length < _TWO_SLIPS or slips > 1):
        return None
    return slips if re.findall(r"\d+", key) == re.findall(r"\d+", spelling.key) else None
