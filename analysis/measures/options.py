"""The numbers that a question's options stand for."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

_YES = {"yes", "true", "ja", "oui", "sí", "si", "sì", "sim", "tak", "ano", "áno", "da", "igen", "kyllä"}
_YES |= {"evet", "ya", "ναι", "да", "так", "نعم", "כן", "はい", "是", "是的", "예", "네"}
_NO = {"no", "not", "false", "nein", "nee", "nej", "nei", "non", "não", "nie", "ne", "nu", "nem", "ei"}
_NO |= {"hayır", "tidak", "όχι", "нет", "не", "ні", "لا", "לא", "いいえ", "否", "不是", "아니요", "아니오"}
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def own_numbers(options: Sequence[str]) -> tuple[float, ...] | None:
    """The numbers that the options are written as, if they are. Ends may have words, as in "0 Not at all"."""
    texts = [
        unicodedata.normalize("NFKC", one).strip().replace("−", "-").replace("–", "-") for one in options
    ]
    found = [match for text in texts if (match := _NUMBER.match(text))]
    if len(found) < len(texts):
        return None
    numbers = tuple(float(match[0]) for match in found)
    if all(match[0] == match.string for match in found):
        return numbers if len(set(numbers)) == len(numbers) else None
    # Bands such as "18 to 24" begin with numbers too, but not with successive ones.
    return numbers if {after - before for before, after in pairwise(numbers)} in ({1}, {-1}) else None


def scale_values(options: Sequence[str]) -> tuple[float, ...]:
    """The options' own numbers, or else their places from 1."""
    return own_numbers(options) or tuple(float(place) for place in range(1, len(options) + 1))


def yes_place(options: Sequence[str]) -> int | None:
    """Which of two options says yes, from 0. None for any other choice, such as tea or coffee."""
    if len(options) != 2:
        return None
    words = [re.findall(r"\w+", unicodedata.normalize("NFKC", one).casefold()) or [""] for one in options]
    says_yes = [own[0] in _YES for own in words]
    if says_yes.count(True) != 1:
        return None
    place = says_yes.index(True)
    # "Da Vinci" begins with a yes, but its rival does not begin with a no.
    return place if len(words[place]) == 1 or words[1 - place][0] in _NO else None
