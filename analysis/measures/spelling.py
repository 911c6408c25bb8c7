"""Typed text as words that can be compared, whatever their case, accents and script."""

import re
import unicodedata
from functools import cache
from itertools import groupby
from typing import NamedTuple

from spellchecker import SpellChecker

# Scripts in which a name runs on into the next word: Thai and Lao, Khmer, kana, Han and Hangul.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
# Accents of Latin, Greek and Cyrillic letters, and vowel points of Hebrew and Arabic, which typists omit.
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_KATAKANA_TO_HIRAGANA = {code: code - 0x60 for code in range(0x30A1, 0x30F7)}
_LIST_MARKS = set(",;/|\n，、；،")
_SOUNDS = [("ph", "f"), ("ck", "k"), ("qu", "kw"), ("x", "ks"), ("c(?=[eiy])", "s"), ("c(?!h)", "k")]
_SOUNDS += [("z", "s"), ("y", "i"), (r"(\D)\1+", r"\1")]
# The dictionaries count each word's uses. With no more than these it is likelier a slip, or a name.
_RARE = 100
_OTHER_LANGUAGES = ("es", "de", "fr", "pt", "it", "nl", "ru")


class Word(NamedTuple):
    key: str
    # Its place in the text.
    start: int
    stop: int
    # Which item of a list it is in. No name reaches across a comma.
    item: int


def plain(text: str) -> str:
    """Letters and digits alone, without case or accents."""
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", re.sub("[™®©]", "", text)).casefold())
    letters = "".join(filter(_is_letter, unicodedata.normalize("NFC", bare)))
    return letters.translate(_PLAIN_LETTERS).translate(_KATAKANA_TO_HIRAGANA)


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LMN"


def is_unspaced(text: str) -> bool:
    return bool(_UNSPACED.search(text))


def split_words(text: str) -> list[Word]:
    """In a script that has no spaces, each character is a word."""
    words = []
    start = item = 0

    def sort_of(at: int) -> str | int:
        """Neighbours of one sort make a run. A character without spaces is a sort of its own."""
        if not _is_letter(text[at]):
            return "gap"
        return at if is_unspaced(text[at]) else "letter"

    for sort, run in groupby(range(len(text)), sort_of):
        stop = start + len(list(run))
        if sort == "gap":
            if _LIST_MARKS.intersection(text[start:stop]):
                item += 1
        elif key := plain(text[start:stop]):
            words.append(Word(key, start, stop, item))
        start = stop
    return words


def sound(key: str) -> str:
    """The same for spellings that are read alike, such as velox and vellocks."""
    for letters, read_as in _SOUNDS:
        key = re.sub(letters, read_as, key)
    return key


def is_ordinary(word: str, question: str) -> bool:
    """Whether it is a word of English, or of the language in which the question was asked."""
    return any(word.lower() in _common_words(language) for language in _languages(question))


@cache
def _common_words(language: str) -> frozenset[str]:
    uses = SpellChecker(language=language).word_frequency.dictionary
    return frozenset(word for word, count in uses.items() if count > _RARE)


@cache
def _languages(question: str) -> list[str]:
    """Some dictionaries lack inflected forms, so a language need have only a part of the question's words."""
    words = [question[word.start : word.stop].lower() for word in split_words(question) if len(word.key) > 2]

    def share_in(language: str) -> float:
        return sum(word in _common_words(language) for word in words) / max(len(words), 1)

    if share_in("en") >= 0.7:
        return ["en"]
    return ["en", *(language for language in _OTHER_LANGUAGES if share_in(language) >= 0.3)]
